//! What is wrong with a test in one environment, and the way out.

use super::Judge;
use crate::{
    claims::Claim,
    evidence::{Execution, RowKey, TestRef, text::listed},
    judge::{
        age, manual,
        policy::Problem,
        proof::{FindingKind, ProofState, RunProof},
    },
};

impl Judge<'_> {
    /// What is wrong with a run that has a say in the test's state. A doubt lowers its verdict.
    pub(super) fn problems(
        &self,
        claim: &Claim,
        test: &TestRef,
        run: &mut RunProof,
    ) -> Vec<Problem> {
        let lowered = self.lowered(claim, test, run);
        let is_doubted = lowered.is_some();
        if let Some(verdict) = lowered {
            run.verdict = verdict;
        }
        let of_state = self.problem(claim, test, run).map(|problem| Problem {
            merely_waits: !is_doubted && self.merely_waits(claim, run),
            ..problem
        });
        of_state
            .into_iter()
            .chain(self.unplaced_failure(claim, test, run))
            .collect()
    }

    /// Whether nothing is wrong but that the test has not run on this code yet.
    fn merely_waits(&self, claim: &Claim, run: &RunProof) -> bool {
        run.execution.as_deref().is_none_or(|row| {
            run.verdict.state <= ProofState::Stale
                && age::expiry(claim, row, self.evidence.now).is_none()
        })
    }

    /// What to do about a pass in hand that does not count.
    fn uncounted_pass(&self, key: &RowKey, row: Option<&Execution>) -> Option<String> {
        let recording = self.evidence.recording?;
        if recording.old.contains_key(key) {
            return Some(
                "run the test again; if the run itself writes that file, put it in `.gitignore`, \
                 or `exclude` it"
                    .into(),
            );
        }
        let row = row?;
        if let Some(missing) = recording.partial.get(key) {
            return Some(format!(
                "the pass in hand does not count, as {missing}; run all of it, or use \
                 `--selection complete`"
            ));
        }
        let has_passed = recording.run.tallies.get(key)?.outcome.proves();
        let failed = row.variants().iter().filter(|(_, it)| it.failed > 0);
        let job = row
            .recorder()
            .map(|(workflow, job)| format!("the job {job} of {workflow}"));
        let places = Vec::from_iter(failed.map(|(name, _)| name.to_string()).chain(job));
        (has_passed && row.outcome.is_failure()).then(|| match &places[..] {
            [] => "the pass in hand is older than this failure; run the test again".into(),
            _ => format!(
                "the pass in hand does not repair this; it needs a later pass in {}",
                listed(&places)
            ),
        })
    }

    /// The problem that a run's state is, if it is one.
    fn problem(&self, claim: &Claim, test: &TestRef, run: &RunProof) -> Option<Problem> {
        let key = RowKey::new(test, &run.environment);
        let detail = run.verdict.detail.as_deref();
        let told = |opening: String| {
            detail.map_or(opening.clone(), |detail| format!("{opening}: {detail}"))
        };
        let row = run.execution.as_deref();
        let partial = self
            .evidence
            .recording
            .and_then(|recording| recording.partial.get(&key));
        let problem = match (run.verdict.state, row) {
            (ProofState::Proven, _) => return None,
            (ProofState::InputsUnchanged, _) if !self.policy.requires_proof(claim) => return None,
            (ProofState::InputsUnchanged, _) => Problem::new(
                FindingKind::NotProven,
                told("the claim requires a pass of exactly this tree".into()),
            ),
            (ProofState::Stale, _) if run.verdict.is_expired => Problem::new(
                FindingKind::Expired,
                told(format!("{key} has no recent pass")),
            ),
            (ProofState::Stale, _) => {
                let reason = told(format!("{key} has no pass of this code"));
                let mut problem = Problem::new(FindingKind::Stale, reason);
                problem.cause.is_a_guess = run.verdict.is_a_guess;
                problem
            }
            (ProofState::Failing, _) => Problem {
                quote: row.and_then(|row| row.details.failure.as_ref()?.symptom.message.clone()),
                ..Problem::new(FindingKind::Failing, told(format!("{key} does not pass")))
            },
            (_, Some(row)) if row.outcome.proves() && self.failed_on_this_tree(row) => {
                Problem::new(
                    FindingKind::Declined,
                    told(format!("{key} is not repaired")),
                )
                .with_remedy("make what failed pass")
            }
            (_, Some(row)) if row.outcome.proves() && !row.details.without_result.is_empty() => {
                Problem::new(FindingKind::NotRun, told(format!("{key} ran in part"))).with_remedy(
                    "run all of it, name only the cases that run with FILE::CASE, or set \
                     `allow_skips: true`",
                )
            }
            (_, Some(row)) => declined(claim, row),
            (_, None) if partial.is_some() => {
                Problem::new(FindingKind::NotRun, told(format!("{key} ran in part"))).with_remedy(
                    "run all of it, or say that this is the whole suite with `--selection \
                     complete`",
                )
            }
            (_, None) => Problem::new(
                FindingKind::NotRun,
                told(format!("{key} has no recorded run of this code")),
            ),
        };
        let environment = &run.environment;
        // An unlabelled report would be recorded, and settle nothing.
        let needs_its_label = (!environment.is_default() && !self.reported.contains(environment))
            .then(|| {
                format!(
                    "get a pass in {environment}, and give its report as `{environment}=REPORT`"
                )
            });
        let remedy = self
            .uncounted_pass(&key, row)
            .or_else(|| self.renamed(test, run))
            .or_else(|| manual::remedy(&key, row))
            .or(problem.remedy)
            .or(needs_its_label);
        Some(Problem {
            from_run: run.in_hand || self.suspected_failure(claim, test).is_some(),
            remedy,
            ..problem
        })
    }

    /// No run replaces the row of a case that its file has lost.
    fn renamed(&self, test: &TestRef, run: &RunProof) -> Option<String> {
        let edited_since = run.digest_matches == Some(false);
        let names = edited_since
            .then(|| self.nearest_declared(test))
            .filter(|names| !names.is_empty())?;
        Some(format!(
            "if the case was renamed, correct `test` in the claims file; the nearest are: {}",
            listed(&names)
        ))
    }

    pub(super) fn dropped(&self, claim: &Claim, test: &TestRef, run: &RunProof) -> Option<Problem> {
        let stored = self.stored(test, run)?;
        let recording = self.evidence.recording?;
        // A deferred test is expected to be missing from the run of a change or a push.
        if !recording.drops(stored, &self.reported) || self.policy.defers(claim) {
            return None;
        }
        let key = stored.key();
        let partial = recording.partial.get(&key);
        let now = partial.map_or("its reports now omit it".into(), |missing| {
            format!("now {missing}")
        });
        let otherwise = if partial.is_some() {
            ", or to `complete` if the file has fewer tests"
        } else if recording.rows.of_test(test).next().is_some() {
            "; if it moved to another environment, name that under `environments`"
        } else {
            ""
        };
        let remedy = self.renamed(test, run).unwrap_or_else(|| {
            format!(
                "run it again; or set `selection` to `partial` if this job runs a part on \
                 purpose{otherwise}"
            )
        });
        Some(
            Problem::new(
                FindingKind::Dropped,
                format!("this job ran {key} before, and {now}"),
            )
            .with_remedy(&remedy),
        )
    }
}

fn declined(claim: &Claim, row: &Execution) -> Problem {
    let remedy = if row.is_expected_to_fail() {
        "make it pass and remove its mark, or name only the cases that pass with FILE::CASE"
    } else if row.outcome.proves() {
        "remove the skip, name only the cases that run with FILE::CASE, or set `allow_skips: true`"
    } else if claim.terms.deferred {
        "remove the skip, or name the environment where the test runs under `environments`"
    } else {
        "remove the skip; or record a run from an environment where the test runs, and name it \
         under `environments`"
    };
    let problem = Problem::new(
        FindingKind::Declined,
        "the claim guarantees a behaviour whose test declined to run",
    );
    Problem {
        quote: row.details.skip_reason.clone(),
        ..problem.with_remedy(remedy)
    }
}
