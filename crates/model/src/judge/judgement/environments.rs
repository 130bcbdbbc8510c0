//! The state of one test, from what each environment says about it.

use std::{cmp::Reverse, collections::BTreeSet, sync::Arc};

use super::{
    Evidence, Judge,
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
        proof::{FindingKind, ProofState, RunProof, TestProof, Verdict},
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
        let Evidence { tree, lookup, .. } = self.evidence;
        if tree.snapshot.file(test.source.as_str()).is_none() {
            return unrunnable(test, problems);
        }
        let mut runs = self.runs(claim, test);
        let all_must_hold = !claim.terms.environments.is_empty();
        let reproduce = lookup.reproduce(test).map(|command| command.to_string());
        let is_doubted = runs
            .first()
            .is_some_and(|run| self.lowered(claim, test, run).is_some());
        for (position, run) in runs.iter_mut().enumerate() {
            let decides = position == 0 || all_must_hold || self.vetoes(claim, test, run);
            let mut found = if decides {
                self.problems(claim, test, run)
            } else {
                // A doubt about the test holds for its other passes too.
                if is_doubted && let Some(verdict) = self.lowered(claim, test, run) {
                    run.verdict = verdict;
                }
                Vec::new()
            };
            found.extend(self.dropped(claim, test, run));
            problems.extend(found.into_iter().map(|problem| Problem {
                reproduce: reproduce.clone(),
                ..problem.about(test, &run.environment)
            }));
        }
        if all_must_hold {
            // A doubt may have lowered one of them.
            worst_first(&mut runs);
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

    /// What each environment says. The one that decides comes first.
    fn runs(&self, claim: &Claim, test: &TestRef) -> Vec<RunProof> {
        let environments = self.environments(claim, test);
        let keys = environments.iter().map(|it| RowKey::new(test, it));
        let mut runs = Vec::from_iter(keys.map(|key| self.run(claim, &key)));
        if claim.terms.environments.is_empty() {
            let is_outweighed = |run: &RunProof| !self.vetoes(claim, test, run);
            runs.sort_by_key(|run| (is_outweighed(run), run.verdict.state, !run.in_hand));
        } else {
            worst_first(&mut runs);
        }
        runs
    }

    /// Whether no other environment's pass makes up for this run.
    fn vetoes(&self, claim: &Claim, test: &TestRef, run: &RunProof) -> bool {
        let Some(row) = &run.execution else {
            return false;
        };
        let passed_before = self
            .stored(test, run)
            .is_some_and(|stored| stored.outcome.proves() && !declines(claim, stored));
        row.outcome.is_failure()
            || self.failed_on_this_tree(row)
            || (passed_before && declines(claim, row))
    }

    pub(super) fn counts(&self, claim: &Claim, environment: &Environment) -> bool {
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
            let key = RowKey::new(test, environment);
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
        let verdict = match row {
            Some(row) => self.row(claim, row, digest_matches),
            None => Verdict {
                detail: self.absence(key),
                ..Verdict::new(ProofState::NotRun)
            },
        };
        let old = evidence
            .recording
            .and_then(|recording| recording.old.get(key));
        let verdict = match old {
            Some(old)
                if row.is_none_or(|row| row.outcome.proves()) && !verdict.state.supports() =>
            {
                Verdict {
                    changed: old.changed.clone().into(),
                    ..Verdict::because(ProofState::Stale, old.describe())
                }
            }
            _ => verdict,
        };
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

    /// Why a test has no row, where more is known than that.
    fn absence(&self, key: &RowKey) -> Option<String> {
        let recording = self.evidence.recording;
        if let Some(missing) = recording.and_then(|recording| recording.partial.get(key)) {
            return Some(format!("it has no complete run: {missing}"));
        }
        let reported = recording.and_then(|recording| recording.run.near_misses.get(key));
        if let Some(names) = reported.filter(|_| self.evidence.lookup.defines(&key.test)) {
            // A helper that wraps `it` may report `adds` as `adds (memory)`.
            let case = key.test.case.as_deref().unwrap_or_default();
            let title = case.rsplit([':', '>', '/']).next().unwrap_or(case).trim();
            let longer = Vec::from_iter(names.iter().filter(|name| name.as_str().contains(title)));
            let mut detail = "its file defines it, and this run left it out".to_owned();
            if !longer.is_empty() {
                detail += &format!("; if it ran as {}, name that in `test`", listed(&longer));
            }
            return Some(detail);
        }
        let names = reported.map_or_else(|| self.nearest_declared(&key.test), Vec::clone);
        let nearest = (!names.is_empty()).then(|| listed(&names))?;
        Some(format!(
            "no case of that name ran; the nearest are: {nearest}"
        ))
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
        let key = RowKey::new(test, &run.environment);
        self.evidence.stored.get(&key).map(Arc::as_ref)
    }
}

fn worst_first(runs: &mut [RunProof]) {
    runs.sort_by_key(|run| Reverse(run.verdict.state.severity()));
}

fn unrunnable(test: &TestRef, problems: &mut Vec<Problem>) -> TestProof {
    let detail = format!("{} is not a file of the tree", test.source);
    let problem = Problem::new(FindingKind::Unrunnable, &detail)
        .with_remedy("restore the test, or correct `test` in the claims file");
    problems.push(problem.about(test, &Environment::default()));
    TestProof {
        test: test.clone(),
        verdict: Verdict::because(ProofState::Unrunnable, detail),
        reproduce: None,
        runs: Vec::new(),
    }
}
