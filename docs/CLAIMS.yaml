# yaml-language-server: $schema=schemas/claims.schema.json
version: 1
inputs: [Cargo.lock]
claims:
  - id: no-false-green
    claim: A skipped, deselected or failing test never passes the gate
    status: guaranteed
    source: README.md
    implementation: [src/judge, src/runners]
    test:
      - tests/it/gate.rs::a_skipped_deselected_or_failing_test_never_passes_the_gate
      - src/evidence/tests/states.rs

  - id: this-code
    claim: A pass counts only for the code that it ran on, also in a shallow clone and after a squash merge
    status: guaranteed
    source: docs/concepts.md
    implementation: [src/evidence, src/repo]
    test:
      - tests/it/model.rs
      - tests/it/git.rs

  - id: right-file
    claim: Each result of a supported runner is credited to its own file and case with no configuration, and a guess is never credited
    status: guaranteed
    source: docs/runners.md
    implementation: [src/runners]
    test:
      - tests/it/corpus.rs
      - tests/it/attribution.rs

  - id: reports-as-they-arrive
    claim: JUnit XML, cargo test output, go test -json, TAP and TSV are read however they were saved, and a broken report is refused
    status: guaranteed
    source: docs/formats.md
    implementation: [src/formats]
    test: tests/it/formats.rs

  - id: typos
    claim: A typo in the claims file cannot switch the gate off
    status: guaranteed
    source: docs/claims.md
    implementation: [src/claims]
    test: tests/it/claims_file.rs

  - id: says-why
    claim: A finding fails the pull request, and says why and what settles it
    status: guaranteed
    source: README.md
    implementation: [src/cli/action, src/github, src/render]
    test: tests/it/action.rs

  - id: weakening-shows
    claim: A change that withdraws or weakens a guarantee is pointed out to its reviewer
    status: guaranteed
    source: docs/action.md
    implementation: [src/judge/compare.rs, src/render/comment.rs]
    test: tests/it/changes.rs

  - id: whole-ledger
    claim: After a kill, a full disk or parallel recordings, the ledger is the old one or the new one, whole
    status: guaranteed
    source: docs/formats.md
    implementation: [src/repo/files.rs, src/repo/ledger_file.rs]
    test: tests/it/faults.rs

  - id: write-back
    claim: Write-back loses no row, and happens only on the default branch
    status: guaranteed
    source: docs/action.md
    implementation: [src/github, src/evidence/ledger.rs]
    test:
      - tests/it/write_back.rs
      - src/evidence/tests/merging.rs

  - id: init
    claim: init finds the test runner, drafts claims that can go green, and overwrites nothing
    status: guaranteed
    source: README.md
    implementation: [src/cli/init]
    test: tests/it/init.rs

  - id: stored-formats
    claim: What a release has stored opens in every later one
    status: guaranteed
    source: docs/formats.md
    implementation: [src/evidence, fixtures/formats]
    test: tests/it/frozen.rs

  - id: docs-work
    claim: The demo, and the docs' commands and claims examples, work as written
    status: guaranteed
    source: README.md
    implementation: [docs/*.md, action.yml, fixtures/example]
    test:
      - tests/it/docs.rs
      - tests/it/gate.rs::the_example_shows_proven_then_stale_then_not_run
