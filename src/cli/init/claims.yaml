# yaml-language-server: $schema={schema}
#
# What this project promises, and the test behind each promise. Paths start at the repository's root.
# Only `guaranteed` claims are gated: reword a draft, check its implementation, then promote it.
# Helpers and lock files that every test depends on go in a top-level `inputs:` list.
# `test` takes a file or FILE::CASE; `claimgate inspect REPORT` lists the names.
version: 1
claims:
{entries}
