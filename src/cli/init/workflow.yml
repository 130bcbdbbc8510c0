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
{permissions}
    steps:
{checkout}
{steps}
{gate}
