name: Claimgate

on:
  pull_request:
  merge_group:
  push:
    branches: [{branch}]

permissions: {{}}

jobs:
  claims:
    runs-on: ubuntu-latest
    permissions:
      contents: write # to commit the ledger from the default branch
      pull-requests: write # to comment
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
{steps}
      - name: Claimgate
        if: always()
        uses: {action} # zizmor: ignore[unpinned-uses]
        with:
          {inputs}
