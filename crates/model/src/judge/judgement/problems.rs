//! What is wrong with a test in one environment, and the way out.

use super::run::JudgedRun;
use crate::{
    claims::Claim,
    evidence::{Execution, text::listed},
    judge::{Finding, FindingKind, ProofState, manual},
};

impl JudgedRun<'_> {
    /// The problem that its state is, if it is one.
    pub fn problem(&self, is_doubted: bool) -> Option<Finding> {
        let mut problem = self.problem_of_state()?;
        let place = &self.key.environment;
        // An unlabelled report would be recorded, and settle nothing.
        let needs_its_label = (!place.is_default() && !self.judge.reported.contains(place))
            .then(|| format!("get a pass in {place}, and give its report as `{place}=REPORT`"));
        problem.remedy = (self.uncounted_pass())
            .or_else(|| self.renamed())
            .or_else(|| manual::remedy(&self.key, self.row()))
            .or(problem.remedy)
            .or(needs_its_label);
        let is_only_of_other_code =
            |row| self.state() <= ProofState::Stale && self.judge.expiry(self.claim, row).is_none();
        problem.merely_waits = !is_doubted && self.row().is_none_or(is_only_of_other_code);
        problem.from_run = self.proof.in_hand || self.suspected_failure().is_some();
        Some(problem)
    }

    fn problem_of_state(&self) -> Option<Finding> {
        let (judge, key, verdict) = (self.judge, &self.key, &self.proof.verdict);
        let told = |kind, opening: String| match &verdict.detail {
            Some(detail) => Finding::new(kind, format!("{opening}: {detail}")),
            None => Finding::new(kind, opening),
        };
        let ran_in_part = || told(FindingKind::NotRun, format!("{key} ran in part"));
        Some(match (verdict.state, self.row()) {
            (ProofState::Proven, _) => return None,
            (ProofState::InputsUnchanged, _) => {
                let reason = "the claim requires a pass of exactly this tree";
                let applies = judge.policy.requires_proof(self.claim);
                applies.then(|| told(FindingKind::NotProven, reason.into()))?
            }
            (ProofState::Stale, _) if verdict.is_expired => {
                told(FindingKind::Expired, format!("{key} has no recent pass"))
            }
            (ProofState::Stale, _) => {
                let mut stale = told(
                    FindingKind::Stale,
                    format!("{key} has no pass of this code"),
                );
                stale.cause.is_a_guess = verdict.is_a_guess;
                stale
            }
            (ProofState::Failing, row) => Finding {
                quote: row.and_then(|row| row.details.failure.as_ref()?.symptom.message.clone()),
                ..told(FindingKind::Failing, format!("{key} does not pass"))
            },
            (_, Some(row)) if row.outcome.proves() && judge.failed_on_this_tree(row) => {
                told(FindingKind::Declined, format!("{key} is not repaired"))
                    .with_remedy("make what failed pass")
            }
            (_, Some(row)) if row.outcome.proves() && !row.details.without_result.is_empty() => {
                ran_in_part().with_remedy(
                    "run all of it, name only the cases that run with FILE::CASE, or set \
                     `allow_skips: true`",
                )
            }
            (_, Some(row)) => declined(self.claim, row),
            (_, None) if self.in_hand.partial.is_some() => ran_in_part().with_remedy(
                "run all of it, or say that this is the whole suite with `--selection complete`",
            ),
            (_, None) => told(
                FindingKind::NotRun,
                format!("{key} has no recorded run of this code"),
            ),
        })
    }

    /// What to do about a pass in hand that does not count.
    fn uncounted_pass(&self) -> Option<String> {
        if self.in_hand.old.is_some() {
            return Some(
                "run the test again; if the run itself writes that file, put it in `.gitignore`, \
                 or `exclude` it"
                    .into(),
            );
        }
        let row = self.row()?;
        if let Some(missing) = self.in_hand.partial {
            return Some(format!(
                "the pass in hand does not count, as {missing}; run all of it, or use \
                 `--selection complete`"
            ));
        }
        let has_passed = self.in_hand.tally?.outcome.proves();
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

    /// No run replaces the row of a case that its file has lost.
    fn renamed(&self) -> Option<String> {
        let edited_since = self.proof.digest_matches == Some(false);
        let mut names = edited_since.then(|| self.nearest_declared())?;
        // Only a run shows the names of subtests.
        if names.is_empty() && !self.judge.evidence.lookup.defines(&self.key.test) {
            names.clone_from(self.in_hand.near_misses?);
        }
        let names = (!names.is_empty()).then(|| listed(&names))?;
        Some(format!(
            "if the case was renamed, correct `test` in the claims file; the nearest are: {names}"
        ))
    }

    pub fn dropped(&self) -> Option<Finding> {
        let (judge, key) = (self.judge, &self.key);
        let recording = judge.evidence.recording?;
        // A deferred test is expected to be missing from the run of a change or a push.
        if !recording.drops(self.stored?, &judge.reported) || judge.policy.defers(self.claim) {
            return None;
        }
        let (now, otherwise) = match self.in_hand.partial {
            Some(missing) => (
                format!("now {missing}"),
                ", or to `complete` if the file has fewer tests",
            ),
            None if recording.rows.of_test(&key.test).next().is_some() => (
                "its reports now omit it".into(),
                "; if it moved to another environment, name that under `environments`",
            ),
            None => ("its reports now omit it".into(), ""),
        };
        let remedy = self.renamed().unwrap_or_else(|| {
            format!(
                "run it again; or set `selection` to `partial` if this job runs a part on \
                 purpose{otherwise}"
            )
        });
        let reason = format!("this job ran {key} before, and {now}");
        Some(Finding::new(FindingKind::Dropped, reason).with_remedy(&remedy))
    }
}

fn declined(claim: &Claim, row: &Execution) -> Finding {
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
    let reason = "the claim guarantees a behaviour whose test declined to run";
    Finding {
        quote: row.details.skip_reason.clone(),
        ..Finding::new(FindingKind::Declined, reason).with_remedy(remedy)
    }
}
