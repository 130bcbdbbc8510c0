//! The state of one test, from what each environment says about it.

use std::collections::BTreeSet;

use super::{
    Judge,
    row::{declines, some_skipped},
};
use crate::evidence::{
    claim::{Claim, TestRef},
    execution::{Environment, Execution, RowKey},
    gate::Problem,
    proof::{Kind, ProofState, RunProof, TestProof, Verdict},
    text::{listed, nearest},
};

const PLACE_IT: &str = "`claimgate inspect REPORT` names the runner option or setting that places it";

impl Judge<'_> {
    /// Judges a test for a claim, and adds what is wrong with it to `problems`.
    pub(super) fn test(&self, claim: &Claim, test: &TestRef, problems: &mut Vec<Problem>) -> TestProof {
        if self.evidence.tree.snapshot.file(test.source.as_str()).is_none() {
            let detail = format!("{} is not a file of the tree", test.source);
            let problem = Problem::new(Kind::Unrunnable, &detail)
                .with_remedy("restore the test, or correct `test` in the claims file");
            problems.push(problem.about(test, &Environment::default()));
            let verdict = Verdict::because(ProofState::Unrunnable, detail);
            return TestProof { test: test.clone(), verdict, reproduce: None, runs: Vec::new() };
        }
        let keys =
            self.environments(claim, test).into_iter().map(|environment| RowKey { test: test.clone(), environment });
        let mut runs: Vec<RunProof> = keys.map(|key| self.run(claim, &key)).collect();
        let all_must_hold = !claim.terms.environments.is_empty();
        let vetoes = |run: &RunProof| run.verdict.state == ProofState::Failing || self.newly_declined(claim, test, run);
        if all_must_hold {
            runs.sort_by_key(|run| std::cmp::Reverse(run.verdict.state.severity()));
        } else {
            runs.sort_by_key(|run| (!vetoes(run), run.verdict.state, !run.in_hand));
        }
        let reproduce = self.evidence.lookup.reproduce(test).map(|command| command.to_string());
        let mut found = Vec::new();
        for (position, run) in runs.iter_mut().enumerate() {
            if position == 0 || all_must_hold || vetoes(run) {
                let suspected = self.lower(claim, test, run);
                let problem = self
                    .problem(claim, test, run)
                    .map(|problem| Problem { from_run: problem.from_run || suspected, ..problem });
                found.extend(
                    problem
                        .into_iter()
                        .chain(self.stray_failure(run))
                        .map(|problem| problem.about(test, &run.environment)),
                );
            }
            found.extend(self.dropped(claim, test, run).map(|problem| problem.about(test, &run.environment)));
        }
        problems.extend(found.into_iter().map(|problem| Problem { reproduce: reproduce.clone(), ..problem }));
        if all_must_hold {
            runs.sort_by_key(|run| std::cmp::Reverse(run.verdict.state.severity()));
        }
        let verdict = runs.first().map_or(Verdict::new(ProofState::NotRun), |run| run.verdict.clone());
        TestProof { test: test.clone(), verdict, reproduce, runs }
    }

    fn counts(&self, claim: &Claim, environment: &Environment) -> bool {
        let required = &claim.terms.environments;
        !self.evidence.claims.retired.contains(environment) && (required.is_empty() || required.contains(environment))
    }

    /// The environments that have something to say. With none, the default one says `not_run`.
    fn environments(&self, claim: &Claim, test: &TestRef) -> BTreeSet<Environment> {
        let stored = self.evidence.stored.of_test(test).map(|row| &row.environment);
        let in_hand = self.reported.iter().copied().filter(|&environment| {
            let key = RowKey { test: test.clone(), environment: environment.clone() };
            self.evidence.recording.is_some_and(|recording| {
                recording.run.tallies.contains_key(&key) || recording.run.near_misses.contains_key(&key)
            })
        });
        let all = claim.terms.environments.iter().chain(stored).chain(in_hand);
        let counted: BTreeSet<_> = all.filter(|environment| self.counts(claim, environment)).cloned().collect();
        if counted.is_empty() { BTreeSet::from([Environment::default()]) } else { counted }
    }

    fn run(&self, claim: &Claim, key: &RowKey) -> RunProof {
        let evidence = self.evidence;
        let in_hand = evidence.recording.and_then(|recording| recording.rows.get(key));
        let row = in_hand.or(evidence.stored.get(key)).filter(|_| self.counts(claim, &key.environment));
        let digest_matches =
            row.and_then(|row| Some(evidence.lookup.digest(evidence.tree, &row.source)? == row.digest));
        let verdict = row.map_or_else(|| self.absence(key), |row| self.row(claim, row, digest_matches));
        RunProof {
            environment: key.environment.clone(),
            verdict: self.skips_in_part(claim, key).filter(|_| verdict.state.supports()).unwrap_or(verdict),
            in_hand: in_hand.is_some(),
            digest_matches,
            execution: row.cloned(),
        }
    }

    /// A partial pass displaces no row, but its skips still withhold support.
    fn skips_in_part(&self, claim: &Claim, key: &RowKey) -> Option<Verdict> {
        let recording = self.evidence.recording.filter(|recording| recording.partial.contains_key(key))?;
        let tally =
            recording.run.tallies.get(key).filter(|tally| tally.counts.skipped > 0 && !claim.terms.allow_skips)?;
        Some(some_skipped(&tally.counts, tally.skip_reason.clone()))
    }

    fn absence(&self, key: &RowKey) -> Verdict {
        let recording = self.evidence.recording;
        if let Some(missing) = recording.and_then(|recording| recording.partial.get(key)) {
            return Verdict::because(ProofState::NotRun, format!("it has no complete run: {missing}"));
        }
        let reported = recording.and_then(|recording| recording.run.near_misses.get(key));
        let declared = || {
            Some(nearest(
                key.test.case.as_ref()?,
                self.evidence.lookup.other_cases(&key.test).iter().map(String::as_str),
            ))
        };
        match reported.cloned().or_else(declared).filter(|names| !names.is_empty()) {
            Some(names) => Verdict::because(
                ProofState::NotRun,
                format!("no case of that name ran; the nearest are: {}", listed(&names)),
            ),
            None => Verdict::new(ProofState::NotRun),
        }
    }

    fn stored(&self, test: &TestRef, run: &RunProof) -> Option<&Execution> {
        self.evidence.stored.get(&RowKey { test: test.clone(), environment: run.environment.clone() }).map(|row| &**row)
    }

    /// A skip in hand that replaces a pass of its own environment.
    fn newly_declined(&self, claim: &Claim, test: &TestRef, run: &RunProof) -> bool {
        run.execution.as_ref().is_some_and(|row| declines(claim, row))
            && self.stored(test, run).is_some_and(|stored| stored.outcome.proves() && !declines(claim, stored))
    }

    /// Withholds support because of an ambiguous failure, or a later one in supplementary
    /// evidence. Says whether the run in hand was the cause.
    fn lower(&self, claim: &Claim, test: &TestRef, run: &mut RunProof) -> bool {
        let suspects = self.evidence.recording.and_then(|recording| recording.run.suspects.get(&test.source));
        if let Some((_, name)) = suspects.into_iter().flatten().find(|(environment, _)| self.counts(claim, environment))
        {
            let detail = format!("the failure of {name} may belong to this file; {PLACE_IT}");
            let withheld_pass = self.evidence.recording.and_then(|recording| {
                recording.run.tallies.get(&RowKey { test: test.clone(), environment: run.environment.clone() })
            });
            if run.verdict.state.supports() || (run.execution.is_none() && withheld_pass.is_some()) {
                run.verdict = Verdict::because(ProofState::Stale, detail);
            }
            return true;
        }
        let Some(pass) = run.execution.as_deref().filter(|_| run.verdict.state.supports() && !run.in_hand) else {
            return false;
        };
        let later = self.doubts.get(test).into_iter().flatten().filter(|failure| {
            // A failure that its own environment has passed since is settled.
            let own = self.evidence.stored.get(&failure.key()).map_or(pass, |row| row);
            self.counts(claim, &failure.environment) && (failure.at, failure.committed_at) >= (own.at, own.committed_at)
        });
        if let Some(failure) = later.max_by_key(|failure| failure.at) {
            let detail =
                format!("it failed later, at {}, in a run that the ledger does not hold", failure.commit.short());
            run.verdict = Verdict::because(ProofState::Stale, detail);
        }
        false
    }

    /// The problem that a run's state is, if it is one.
    fn problem(&self, claim: &Claim, test: &TestRef, run: &RunProof) -> Option<Problem> {
        let key = RowKey { test: test.clone(), environment: run.environment.clone() };
        let detail = run.verdict.detail.as_deref();
        let told = |opening: String| detail.map_or(opening.clone(), |detail| format!("{opening}: {detail}"));
        let row = run.execution.as_deref();
        let problem = match run.verdict.state {
            ProofState::Proven => return None,
            ProofState::InputsUnchanged if !self.policy.requires_proof(claim) => return None,
            ProofState::InputsUnchanged => {
                Problem::new(Kind::NotProven, told("the claim requires a pass of exactly this tree".into()))
            }
            ProofState::Stale => Problem::new(Kind::Stale, told(format!("{key} has no pass of this code"))),
            ProofState::Failing => Problem {
                quote: row.and_then(|row| row.failure.as_ref()?.symptom.message.clone()),
                ..Problem::new(Kind::Failing, told(format!("{key} does not pass")))
            },
            _ => match row {
                Some(row) => Problem {
                    quote: row.skip_reason.clone(),
                    ..Problem::new(Kind::Declined, "the claim guarantees a behaviour whose test declined to run")
                        .with_remedy(if row.outcome.proves() {
                            "remove the skip, name only the cases that run with FILE::CASE, or set `allow_skips: true`"
                        } else if claim.terms.deferred {
                            "remove the skip, or name the environment where the test runs under `environments`"
                        } else {
                            "remove the skip, or record a run from an environment where the test runs"
                        })
                },
                None if self.evidence.recording.is_some_and(|recording| recording.partial.contains_key(&key)) => {
                    Problem::new(Kind::NotRun, told(format!("{key} ran in part")))
                        .with_remedy("run all of it, or say that this is the whole suite with `--selection complete`")
                }
                None => Problem::new(Kind::NotRun, told(format!("{key} has no recorded run"))),
            },
        };
        let partial =
            self.evidence.recording.and_then(|recording| recording.partial.get(&key)).filter(|_| row.is_some());
        let problem = match partial {
            Some(missing) => problem.with_remedy(&format!(
                "the pass in hand does not count, as {missing}; run all of it, or use `--selection complete`"
            )),
            None => problem,
        };
        Some(Problem { from_run: run.in_hand, ..problem })
    }

    fn stray_failure(&self, run: &RunProof) -> Option<Problem> {
        let stray = self.evidence.recording?.run.stray_failures.get(&run.environment)?;
        (run.verdict.state.supports() && !run.in_hand).then(|| {
            let reason = "the claim rests on an earlier run, and this run has a failure that belongs to no known file";
            let problem =
                Problem::new(Kind::UnplacedFailure, reason).with_remedy(&format!("fix that failure; or {PLACE_IT}"));
            Problem { quote: Some(stray.clone()), from_run: true, ..problem }
        })
    }

    fn dropped(&self, claim: &Claim, test: &TestRef, run: &RunProof) -> Option<Problem> {
        let stored = self.stored(test, run)?;
        let recording = self.evidence.recording?;
        // A deferred test is expected to be missing from a change's run.
        (recording.drops(stored, &self.reported) && !self.policy.defers(claim)).then(|| {
            let key = stored.key();
            let now = recording
                .partial
                .get(&key)
                .map_or("its reports now omit it".into(), |missing| format!("now {missing}"));
            Problem::new(Kind::Dropped, format!("this job ran {key} before, and {now}")).with_remedy(
                "run it again; or set `selection` to `partial` if this job runs a part on purpose, or to `complete` \
                 if the file has fewer tests",
            )
        })
    }
}
