//! The sentences that the surfaces share, as plain text.

use crate::{
    evidence::{
        Execution, Unplaced, Witness,
        text::{ForeignText, counted, some_of},
    },
    judge::{
        Card, ClaimProof, EvidenceReport, Excuse, Finding, Gate, Kind, Movement, Movements,
        ProofState, Totals,
    },
};

/// Each state has its own shape, so that none is told by colour alone.
pub fn symbol(state: ProofState) -> &'static str {
    match state {
        ProofState::Proven => "✔",
        ProofState::InputsUnchanged => "≈",
        ProofState::Stale => "↻",
        ProofState::Failing => "✘",
        ProofState::NotRun => "○",
        ProofState::Unrunnable => "⊘",
        ProofState::NoTest => "–",
    }
}

pub fn meaning(state: ProofState) -> &'static str {
    match state {
        ProofState::Proven => "it passed on exactly this code",
        ProofState::InputsUnchanged => "it passed earlier, and none of its inputs has changed",
        ProofState::Stale => "it passed on other code",
        ProofState::Failing => "its test fails",
        ProofState::NotRun => "its test has not run, or was skipped",
        ProofState::Unrunnable => "its test is not a file of the tree",
        ProofState::NoTest => "it names no test",
    }
}

pub fn why(claim: &ClaimProof) -> String {
    let why = claim.detail().unwrap_or(meaning(claim.state()));
    if claim.flaky {
        format!("{why} (flaky: it passed on a retry)")
    } else {
        why.into()
    }
}

/// A claim's status, and whether this job leaves it to another.
pub fn status(claim: &ClaimProof) -> String {
    if claim.is_guaranteed() && !claim.gated {
        format!("{}, not gated here", claim.status)
    } else {
        claim.status.clone()
    }
}

pub fn verdict(report: &EvidenceReport) -> String {
    let Gate {
        gated,
        blocking,
        excused,
    } = report.gate;
    let verdict = match (blocking, excused) {
        (0, 0) if gated == 0 => "the gate holds, but no claim is guaranteed yet".into(),
        (0, 0) => format!("the gate holds for {}", counted(gated, "guarantee")),
        (0, warnings) => format!("the gate holds, with {}", counted(warnings, "warning")),
        (blocking, 0) => format!("the gate fails with {}", counted(blocking, "finding")),
        (blocking, warnings) => {
            format!(
                "the gate fails with {} and {}",
                counted(blocking, "finding"),
                counted(warnings, "warning")
            )
        }
    };
    match movements(report).map_or(0, |moved| moved.population.withdrawn.len()) {
        0 => verdict,
        withdrawn => format!("{verdict}; {} withdrawn", counted(withdrawn, "guarantee")),
    }
}

pub fn movements(report: &EvidenceReport) -> Option<&Movements> {
    report.comparison.as_ref()?.movements()
}

/// `3 claims: 2 proven, 1 stale`.
pub fn totals(totals: &Totals) -> String {
    let states = totals
        .by_state()
        .filter(|(_, count)| *count > 0)
        .map(|(state, count)| format!("{count} {}", state.as_str()));
    let states = states
        .reduce(|list, state| format!("{list}, {state}"))
        .map(|list| format!(": {list}"));
    counted(totals.claims, "claim") + &states.unwrap_or_default()
}

pub fn excuse(excuse: Excuse) -> &'static str {
    match excuse {
        Excuse::Deferred => "deferred until after merging",
        Excuse::Old => "the base has it too",
        Excuse::NotEnforced => "not enforced",
    }
}

/// The finding's reason, with what only its claim knows.
pub fn reason(finding: &Finding, claim: Option<&ClaimProof>) -> String {
    let test = claim.and_then(|claim| {
        claim
            .tests
            .iter()
            .find(|test| Some(&test.test) == finding.cause.test.as_ref())
    });
    let run = test.and_then(|test| {
        test.runs
            .iter()
            .find(|run| run.environment == finding.cause.environment)
    });
    let partly_skipped = run.filter(|run| {
        finding.cause.kind == Kind::Declined
            && run
                .execution
                .as_ref()
                .is_some_and(|row| row.outcome.proves())
    });
    let environment = &finding.cause.environment;
    let place = (finding.cause.kind == Kind::Declined && !environment.is_default())
        .then(|| format!(" in {environment}"));
    let which = partly_skipped
        .and_then(|run| run.verdict.detail.as_ref())
        .map(|detail| format!(" ({detail})"));
    let also: Vec<String> = (finding.also.iter())
        .filter_map(|cause| {
            let environment = if cause.environment.is_default() {
                String::new()
            } else {
                format!(" in {}", cause.environment)
            };
            Some(format!(
                "{} {}{environment}",
                cause.kind.as_str(),
                cause
                    .test
                    .as_ref()
                    .filter(|_| (&cause.test, &cause.environment)
                        != (&finding.cause.test, &finding.cause.environment))?
            ))
        })
        .collect();
    let also = (!also.is_empty()).then(|| format!("; also {}", some_of(&also, also.len())));
    format!(
        "{}{}{}{}",
        finding.reason,
        place.unwrap_or_default(),
        which.unwrap_or_default(),
        also.unwrap_or_default()
    )
}

/// When and where a test ran.
pub fn occasion(row: &Execution) -> String {
    let run = row.run.as_ref();
    let facts = [
        Some(row.at.strftime("%Y-%m-%d %H:%M UTC").to_string()),
        Some(format!("commit {}", row.commit.short())),
        Some(run.map_or(row.origin.word().into(), |run| {
            format!(
                "{} run {}, attempt {}",
                row.origin.word(),
                run.id,
                run.attempt
            )
        })),
        run.and_then(|run| run.job.as_ref())
            .map(|job| format!("job {job}")),
        (!row.environment.is_default()).then(|| format!("environment {}", row.environment)),
        row.standing.host.as_ref().map(ForeignText::to_string),
        row.standing.toolchain.as_ref().map(ForeignText::to_string),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

/// The changes that can weaken the gate without failing it, each with its label.
pub fn for_review(moved: &Movements) -> Vec<(&'static str, &[Movement])> {
    let population = &moved.population;
    vec![
        ("edited test", &moved.passes_with_edited_test),
        ("inputs narrowed", &population.inputs_narrowed),
        ("test moved", &population.tests_moved),
        ("relaxed", &population.relaxed),
    ]
}

pub fn other_movements(moved: &Movements) -> Vec<(&'static str, &[Movement])> {
    let population = &moved.population;
    vec![
        ("regressed", &moved.state.regressed),
        ("recovered", &moved.state.recovered),
        ("added", &population.added),
        ("reworded", &population.reworded),
        ("removed", &population.removed),
        ("standing", &moved.standing),
    ]
}

pub fn coverage(report: &EvidenceReport) -> Vec<String> {
    let Some(coverage) = &report.coverage else {
        return Vec::from_iter(report.coverage_floors_set.then(|| "not measured".into()));
    };
    let age = if coverage.current {
        String::new()
    } else {
        format!(" (at {}; not current)", coverage.commit.short())
    };
    coverage
        .figures
        .iter()
        .map(|figure| figure.describe() + &age)
        .collect()
}

pub fn unplaced(unplaced: &Unplaced) -> String {
    let failing = if unplaced.failures > 0 {
        format!(", {} failing,", unplaced.failures)
    } else {
        String::new()
    };
    let cases = counted(unplaced.cases, "case");
    format!(
        "{}: {cases}{failing} not placed: {} ({})",
        unplaced.report,
        unplaced.remedy,
        some_of(&unplaced.names, unplaced.cases)
    )
}

/// What a reader should know about the run, besides its findings.
pub fn notes(report: &EvidenceReport) -> Vec<String> {
    let unplaced = report.unplaced.iter().map(unplaced);
    let empty = report
        .allowed_empty
        .iter()
        .map(|reason| format!("missing or empty reports were allowed: {reason}"));
    let flaky = report
        .claims
        .iter()
        .filter(|claim| claim.flaky)
        .map(|claim| format!("{} is flaky: it passed only on a retry", claim.id));
    report
        .warnings
        .iter()
        .cloned()
        .chain(empty)
        .chain(unplaced)
        .chain(flaky)
        .collect()
}

fn joined<T: ToString>(
    parts: impl IntoIterator<Item = Option<T>>,
    separator: &str,
) -> Option<String> {
    parts
        .into_iter()
        .flatten()
        .map(|part| part.to_string())
        .reduce(|text, part| format!("{text}{separator}{part}"))
}

/// A card as labelled lines. What is unknown has no line.
pub fn card(card: &Card) -> Vec<(&'static str, String)> {
    let observation = card.observation.as_ref().map(|seen| {
        let symptom = &seen.symptom;
        let said = joined(
            [&seen.case, &symptom.kind, &symptom.message].map(Option::as_ref),
            ": ",
        )
        .unwrap_or_else(|| "no details".into());
        let place = symptom
            .location
            .as_ref()
            .map(|location| format!(" ({location})"));
        format!(
            "at {}, {said}{}",
            seen.commit.short(),
            place.unwrap_or_default()
        )
    });
    let lines = [
        ("Shows", Some(card.statement.clone())),
        (
            "Digest",
            card.subject
                .as_ref()
                .and_then(|subject| Some(subject.digest.as_ref()?.as_str().into())),
        ),
        ("Failure", observation),
        (
            "Replays",
            card.replays.map(|replays| {
                format!(
                    "{} of {} attempts matched on type, message and location",
                    replays.matched, replays.attempts
                )
            }),
        ),
        (
            "Control",
            card.post_fix_control
                .map(|control| control.describe().into()),
        ),
        ("Guard", card.guard.clone()),
        (
            "Does not establish",
            Some(card.does_not_establish.join("; ")),
        ),
    ];
    let all = lines
        .into_iter()
        .chain(card.witnesses.iter().flat_map(witness));
    all.filter_map(|(label, text)| Some((label, text?)))
        .collect()
}

fn witness(witness: &Witness) -> [(&'static str, Option<String>); 9] {
    let of =
        |parts: [&Option<ForeignText>; 2], separator| joined(parts.map(Option::as_ref), separator);
    let replays = witness
        .replay_matches
        .zip(witness.replay_attempts)
        .map(|(matches, attempts)| format!("{matches} of {attempts} matched"));
    let unsupported =
        (witness.harness_replay_supported == Some(false)).then_some("cannot be replayed");
    let demotion = (witness.promoted == Some(false)).then(|| {
        witness
            .demotion_reason
            .as_ref()
            .map_or("no reason given".into(), ForeignText::to_string)
    });
    [
        (
            "Imported card",
            of([&witness.status, &witness.statement], ": "),
        ),
        (
            "Witness",
            of([&witness.input, &witness.input_sha256], ", sha256 "),
        ),
        (
            "Witness raises",
            of([&witness.error_type, &witness.message], ": "),
        ),
        (
            "Witness replays",
            replays.and_then(|replays| {
                joined(
                    [
                        Some(replays),
                        witness.match_basis.as_ref().map(ForeignText::to_string),
                    ],
                    ": ",
                )
            }),
        ),
        (
            "Minimisation",
            of([&witness.minimization, &witness.minimization_method], ", "),
        ),
        (
            "Harness",
            witness
                .harness
                .as_ref()
                .and_then(|harness| joined([Some(harness.as_str()), unsupported], "; ")),
        ),
        ("Demoted", demotion),
        ("Replay, as the card gives it", witness.replay.clone()),
        (
            "Witness does not establish",
            joined(witness.not_established.iter().map(Some), "; "),
        ),
    ]
}
