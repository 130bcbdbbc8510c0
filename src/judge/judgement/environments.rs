//! The state of one test, from what each environment says about it.

use std::collections::BTreeSet;

use super::{
    Judge,
    problems::PLACE_IT,
    row::{declines, some_skipped},
};
use crate::{
    claims::Claim,
    evidence::{
        Environment, Execution, RowKey, TestRef,
        text::{ForeignText, listed, nearest},
    },
    judge::{
        policy::Problem,
        proof::{Kind, ProofState, RunProof, TestProof, Verdict},
    },
};

impl Judge<'_> {
    /// Judges a test for a claim, and adds what is wrong with it to `problems`.
    pub(super) fn test(
        &self,
        claim: &Claim,
        test: &TestRef,
        problems: &mut Vec<Problem>,
    ) -> TestProof {
        if self
            .evidence
            .tree
            .snapshot
            .file(test.source.as_str())
            .is_none()
        {
            let detail = format!("{} is not a file of the tree", test.source);
            let problem = Problem::new(Kind::Unrunnable, &detail)
                .with_remedy("restore the test, or correct `test` in the claims file");
            problems.push(problem.about(test, &Environment::default()));
            let verdict = Verdict::because(ProofState::Unrunnable, detail);
            return TestProof {
                test: test.clone(),
                verdict,
                reproduce: None,
                runs: Vec::new(),
            };
        }
        let keys = self
            .environments(claim, test)
            .into_iter()
            .map(|environment| RowKey {
                test: test.clone(),
                environment,
            });
        let mut runs: Vec<RunProof> = keys.map(|key| self.run(claim, &key)).collect();
        let all_must_hold = !claim.terms.environments.is_empty();
        let vetoes = |run: &RunProof| {
            run.verdict.state == ProofState::Failing || self.newly_declined(claim, test, run)
        };
        if all_must_hold {
            runs.sort_by_key(|run| std::cmp::Reverse(run.verdict.state.severity()));
        } else {
            runs.sort_by_key(|run| (!vetoes(run), run.verdict.state, !run.in_hand));
        }
        let reproduce = self
            .evidence
            .lookup
            .reproduce(test)
            .map(|command| command.to_string());
        let mut found = Vec::new();
        for (position, run) in runs.iter_mut().enumerate() {
            if position == 0 || all_must_hold || vetoes(run) {
                let suspected = self.lower(claim, test, run);
                let problem = self.problem(claim, test, run).map(|problem| Problem {
                    from_run: problem.from_run || suspected,
                    ..problem
                });
                found.extend(
                    problem
                        .into_iter()
                        .chain(self.stray_failure(run))
                        .map(|problem| problem.about(test, &run.environment)),
                );
            }
            found.extend(
                self.dropped(claim, test, run)
                    .map(|problem| problem.about(test, &run.environment)),
            );
        }
        problems.extend(found.into_iter().map(|problem| Problem {
            reproduce: reproduce.clone(),
            ..problem
        }));
        if all_must_hold {
            runs.sort_by_key(|run| std::cmp::Reverse(run.verdict.state.severity()));
        }
        let verdict = runs
            .first()
            .map_or(Verdict::new(ProofState::NotRun), |run| run.verdict.clone());
        TestProof {
            test: test.clone(),
            verdict,
            reproduce,
            runs,
        }
    }

    fn counts(&self, claim: &Claim, environment: &Environment) -> bool {
        let required = &claim.terms.environments;
        !self.evidence.claims.retired.contains(environment)
            && (required.is_empty() || required.contains(environment))
    }

    /// The environments that have something to say. With none, the default one says `not_run`.
    fn environments(&self, claim: &Claim, test: &TestRef) -> BTreeSet<Environment> {
        let stored = self
            .evidence
            .stored
            .of_test(test)
            .map(|row| &row.environment);
        let in_hand = self.reported.iter().copied().filter(|&environment| {
            let key = RowKey {
                test: test.clone(),
                environment: environment.clone(),
            };
            self.evidence.recording.is_some_and(|recording| {
                recording.run.tallies.contains_key(&key)
                    || recording.run.near_misses.contains_key(&key)
            })
        });
        let all = claim.terms.environments.iter().chain(stored).chain(in_hand);
        let counted: BTreeSet<_> = all
            .filter(|environment| self.counts(claim, environment))
            .cloned()
            .collect();
        if counted.is_empty() {
            BTreeSet::from([Environment::default()])
        } else {
            counted
        }
    }

    fn run(&self, claim: &Claim, key: &RowKey) -> RunProof {
        let evidence = self.evidence;
        let in_hand = evidence
            .recording
            .and_then(|recording| recording.rows.get(key));
        let row = in_hand
            .or(evidence.stored.get(key))
            .filter(|_| self.counts(claim, &key.environment));
        let digest_matches = row.and_then(|row| {
            Some(evidence.lookup.digest(evidence.tree, &row.source)? == row.digest)
        });
        let verdict = row.map_or_else(
            || self.absence(key),
            |row| self.row(claim, row, digest_matches),
        );
        RunProof {
            environment: key.environment.clone(),
            verdict: self
                .skips_in_part(claim, key)
                .filter(|_| verdict.state.supports())
                .unwrap_or(verdict),
            in_hand: in_hand.is_some(),
            digest_matches,
            execution: row.cloned(),
        }
    }

    /// A partial pass displaces no row, but its skips still withhold support.
    fn skips_in_part(&self, claim: &Claim, key: &RowKey) -> Option<Verdict> {
        let recording = self
            .evidence
            .recording
            .filter(|recording| recording.partial.contains_key(key))?;
        let tally = recording
            .run
            .tallies
            .get(key)
            .filter(|tally| tally.counts.skipped > 0 && !claim.terms.allow_skips)?;
        Some(some_skipped(&tally.counts, tally.skip_reason.clone()))
    }

    fn absence(&self, key: &RowKey) -> Verdict {
        let recording = self.evidence.recording;
        if let Some(missing) = recording.and_then(|recording| recording.partial.get(key)) {
            return Verdict::because(
                ProofState::NotRun,
                format!("it has no complete run: {missing}"),
            );
        }
        let reported = recording.and_then(|recording| recording.run.near_misses.get(key));
        let names = reported
            .cloned()
            .unwrap_or_else(|| self.nearest_declared(&key.test));
        if names.is_empty() {
            return Verdict::new(ProofState::NotRun);
        }
        Verdict::because(
            ProofState::NotRun,
            format!(
                "no case of that name ran; the nearest are: {}",
                listed(&names)
            ),
        )
    }

    /// Empty unless the test's file does not seem to declare its case.
    pub(super) fn nearest_declared(&self, test: &TestRef) -> Vec<ForeignText> {
        let declared = self.evidence.lookup.other_cases(test);
        nearest(
            test.case.as_deref().unwrap_or_default(),
            declared.iter().map(String::as_str),
        )
    }

    pub(super) fn stored(&self, test: &TestRef, run: &RunProof) -> Option<&Execution> {
        self.evidence
            .stored
            .get(&RowKey {
                test: test.clone(),
                environment: run.environment.clone(),
            })
            .map(|row| &**row)
    }

    /// A skip in hand that replaces a pass of its own environment.
    fn newly_declined(&self, claim: &Claim, test: &TestRef, run: &RunProof) -> bool {
        run.execution
            .as_ref()
            .is_some_and(|row| declines(claim, row))
            && self
                .stored(test, run)
                .is_some_and(|stored| stored.outcome.proves() && !declines(claim, stored))
    }

    /// Withholds support because of an ambiguous failure, or a later one in supplementary
    /// evidence. Says whether the run in hand was the cause.
    fn lower(&self, claim: &Claim, test: &TestRef, run: &mut RunProof) -> bool {
        let suspects = self
            .evidence
            .recording
            .and_then(|recording| recording.run.suspects.get(&test.source));
        if let Some((_, name)) = suspects
            .into_iter()
            .flatten()
            .find(|(environment, _)| self.counts(claim, environment))
        {
            let detail = format!("the failure of {name} may belong to this file; {PLACE_IT}");
            let withheld_pass = self.evidence.recording.and_then(|recording| {
                recording.run.tallies.get(&RowKey {
                    test: test.clone(),
                    environment: run.environment.clone(),
                })
            });
            if run.verdict.state.supports() || (run.execution.is_none() && withheld_pass.is_some())
            {
                run.verdict = Verdict::because(ProofState::Stale, detail);
            }
            return true;
        }
        let Some(pass) = run
            .execution
            .as_deref()
            .filter(|_| run.verdict.state.supports() && !run.in_hand)
        else {
            return false;
        };
        let later = self
            .doubts
            .get(test)
            .into_iter()
            .flatten()
            .filter(|failure| {
                // A failure that its own environment has passed since is settled.
                let own = self
                    .evidence
                    .stored
                    .get(&failure.key())
                    .map_or(pass, |row| row);
                self.counts(claim, &failure.environment)
                    && (failure.at, failure.committed_at) >= (own.at, own.committed_at)
            });
        if let Some(failure) = later.max_by_key(|failure| failure.at) {
            let detail = format!(
                "it failed later, at {}, in a run that the ledger does not hold",
                failure.commit.short()
            );
            run.verdict = Verdict::because(ProofState::Stale, detail);
        }
        false
    }
}
