# yaml-language-server: $schema=schemas/claims.schema.json
version: 2
claims:
  - id: no-false-green
    claim: A skipped, deselected or failing test never passes the gate
    status: guaranteed
    source: README.md
    test: tests/it/verdicts.rs::a_skipped_deselected_or_failing_test_never_passes_the_gate
    breaks:
      - file: crates/model/src/judge/policy.rs
        replace: 'let worst = problems.next()?;'
        with: 'let worst = problems.find(|it| it.cause.kind != super::FindingKind::Declined)?;'

  - id: this-code
    claim: A pass counts only for the code that it ran on, also when its report is old
    status: guaranteed
    source: docs/concepts.md
    test:
      - tests/it/old_reports.rs::a_pass_from_before_an_edit_is_stale_and_is_not_recorded_or_stamped
      - tests/it/repositories.rs::a_mode_is_part_of_an_input
    breaks:
      - file: src/gate/report_age.rs
        replace: 'if is_checked_out && self.committed_at <= Some(written) {'
        with: 'if is_checked_out || self.committed_at <= Some(written) {'

  - id: no-buried-failure
    claim: A failure is repaired only by a pass in the same browser, workflow and job
    status: guaranteed
    source: docs/concepts.md#which-run-counts
    test: tests/it/model.rs::check_and_attest_agree_and_bury_no_failure_of_a_variant_a_workflow_or_no_sure_file
    breaks:
      - file: crates/model/src/evidence/ledger/precedence.rs
        replace: 'recorders.is_none_or(|(ours, theirs)| ours == theirs)'
        with: 'recorders.is_none_or(|_| true)'

  - id: right-file
    claim: A result that fits several files is credited to none
    status: guaranteed
    source: docs/runners.md#results-that-cannot-be-placed
    quote: Claimgate never credits a guess.
    test: tests/it/attribution.rs::an_ambiguous_result_is_credited_only_once_a_root_is_set
    breaks:
      - file: crates/project/src/runner/placement.rs
        replace: 'Self::OneOf(_) => &[],'
        with: 'Self::OneOf(_) => self.candidates(),'

  - id: fails-closed
    claim: A failure holds back each claim that it could belong to, also when its name cannot be read
    status: guaranteed
    source: docs/runners.md#results-that-cannot-be-placed
    test:
      - tests/it/attribution.rs::a_failure_with_a_computed_title_withholds_the_files_that_could_have_it
      - tests/it/attribution.rs::a_failure_from_nowhere_withholds_stored_evidence
    breaks:
      - file: crates/model/src/judge/judgement/doubts.rs
        replace: 'if run.in_hand || !run.verdict.state.supports() {'
        with: 'if run.in_hand || run.verdict.state.supports() {'

  - id: reports-as-they-arrive
    claim: A report is read however it was saved
    status: guaranteed
    source: docs/reports.md
    test: tests/it/report_formats.rs::xml_reads_the_same_however_it_was_saved
    breaks:
      - file: crates/reports/src/plumbing/window.rs
        replace: '.bom_override(true)'
        with: '.bom_override(false)'

  - id: typos
    claim: A typo in the claims file cannot switch the gate off
    status: guaranteed
    source: docs/claims.md
    test: tests/it/claims_file.rs::a_mistake_is_refused_at_its_line_and_column
    breaks:
      - file: crates/model/src/claims/validate.rs
        replace: 'if self.statuses.contains(&status) {'
        with: 'if !status.is_empty() {'

  - id: says-why
    claim: A finding fails the pull request, and a comment says why and what settles it
    status: guaranteed
    source: README.md
    test: tests/it/action.rs::a_stale_guarantee_fails_annotates_and_comments
    breaks:
      - file: src/cli/action/mod.rs
        replace: 'Ok(checked.report.holds())'
        with: 'Ok(true)'

  - id: weakening-shows
    claim: A change that withdraws or weakens a guarantee is stopped until an amendment says why
    status: guaranteed
    source: docs/guard.md
    test:
      - tests/it/guard.rs::each_way_to_ask_less_of_a_claim_is_named
      - tests/it/guard.rs::an_amendment_covers_one_edit_in_one_change
    breaks:
      - file: src/cli/reading.rs
        replace: 'request.policy.judging_a_change = true;'
        with: 'request.policy.judging_a_change = false;'

  - id: reach
    claim: A stored pass goes stale when a file of its test's project changes, without anyone listing that file
    status: guaranteed
    source: docs/reach.md
    test: tests/it/reach.rs::a_shallow_clone_tells_a_reached_change_from_any_other
    breaks:
      - file: crates/model/src/claims/validate.rs
        replace: 'document.reach.unwrap_or(true)'
        with: 'document.reach.unwrap_or(false)'

  - id: attest
    claim: A commit is attested only when every guarantee passed on exactly its code
    status: guaranteed
    source: docs/releases.md#attest-a-commit
    quote: Missing evidence is never a pass
    test: tests/it/releases.rs::a_run_with_a_stray_file_proves_nothing_and_says_why
    breaks:
      - file: src/gate/past/attest.rs
        replace: 'require_proven: true,'
        with: 'require_proven: false,'

  - id: whole-ledger
    claim: After a kill, a full disk or parallel recordings, the ledger is the old one or the new one, whole
    status: guaranteed
    source: docs/formats.md
    test:
      - tests/it/faults.rs::a_killed_recording_leaves_a_whole_ledger
      - tests/it/faults.rs::parallel_recordings_lose_no_row
      - tests/it/faults.rs::a_write_that_runs_out_of_room_keeps_the_old_ledger
    breaks:
      - file: crates/git/src/ledger_file.rs
        replace: 'files::replace(&self.path, &ledger.to_text())'
        with: 'std::fs::write(&self.path, ledger.to_text())'

  - id: files-come-first
    claim: A break is never left in the user's file, and no uncommitted work is lost
    status: guaranteed
    source: docs/running.md#your-files-are-safe
    test:
      - tests/it/running.rs::uncommitted_work_outlives_any_signal
      - tests/it/running.rs::a_file_that_is_edited_during_a_trial_is_left_alone_and_its_original_is_kept
    breaks:
      - file: crates/git/src/swap.rs
        replace: 'if journal.exists() {'
        with: 'if false {'

  - id: write-back
    claim: Results are stored only by runs of the default branch
    status: guaranteed
    source: docs/action.md
    test: tests/it/write_back.rs::only_the_default_branch_writes_back
    breaks:
      - file: src/github/event.rs
        replace: 'default == Some(&branch) && self.payload.deleted != Some(true)'
        with: 'self.payload.deleted != Some(true)'

  - id: init
    claim: init overwrites nothing
    status: guaranteed
    source: README.md
    test: tests/it/init.rs::a_suggestion_becomes_a_green_guarantee_and_nothing_is_overwritten
    breaks:
      - file: src/cli/init/mod.rs
        replace: 'if path.symlink_metadata().is_ok() {'
        with: 'if false {'

  - id: stored-formats
    claim: What a release has stored opens in every later one
    status: guaranteed
    source: docs/formats.md
    test:
      - tests/it/frozen.rs::the_claims_file_and_ledger_still_give_their_verdict
      - tests/it/frozen.rs::a_ledger_keeps_its_other_runs_and_manual_checks
    breaks:
      - file: crates/model/src/claims/version.rs
        replace: '"1" => Ok(Self::One),'
        with: '"one" => Ok(Self::One),'

  - id: docs-work
    claim: The docs' commands work as written
    status: guaranteed
    source: README.md
    implementation: docs/*.md
    test: tests/it/docs.rs::every_command_in_the_docs_runs
    breaks:
      - file: docs/commands.md
        replace: 'claimgate history pay'
        with: 'claimgate past pay'
