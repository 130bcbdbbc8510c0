# yaml-language-server: $schema={schema}
#
# What this project promises, and the test behind each promise. Paths start at the repository's root.
# Only `guaranteed` claims are gated. The drafts below are `advisory`: keep those that users rely on,
# put each in your own words, and make it `guaranteed`. `claimgate add` appends more.
version: 2
claims:
{entries}
