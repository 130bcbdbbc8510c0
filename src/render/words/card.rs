//! An evidence card as labelled lines. What is unknown has no line.

use claimgate_model::{
    evidence::{Replays, Witness, text::ForeignText},
    judge::Card,
};

/// Each line's label and text.
pub fn card(card: &Card) -> Vec<(&'static str, String)> {
    let control = card.post_fix_control.map(|control| control.describe());
    let own = [
        ("Shows", Some(card.statement.clone())),
        ("Digest", digest(card)),
        ("Failure", failure(card)),
        ("Replays", card.replays.map(replays)),
        ("Control", control.map(String::from)),
        ("Guard", card.guard.clone()),
        (
            "Does not establish",
            Some(card.does_not_establish.join("; ")),
        ),
    ];
    let witnessed = card.witnesses.iter().flat_map(witness);
    let all = own.into_iter().chain(witnessed);
    Vec::from_iter(all.filter_map(|(label, text)| Some((label, text?))))
}

fn digest(card: &Card) -> Option<String> {
    Some(card.subject.as_ref()?.digest.as_ref()?.as_str().into())
}

fn failure(card: &Card) -> Option<String> {
    let seen = card.observation.as_ref()?;
    let symptom = &seen.symptom;
    let said = joined([&seen.case, &symptom.kind, &symptom.message], ": ");
    let said = said.as_deref().unwrap_or("no details");
    let commit = seen.commit.short();
    Some(match &symptom.location {
        Some(location) => format!("at {commit}, {said} ({location})"),
        None => format!("at {commit}, {said}"),
    })
}

fn replays(Replays { attempts, matched }: Replays) -> String {
    format!("{matched} of {attempts} attempts matched on type, message and location")
}

fn witness(witness: &Witness) -> [(&'static str, Option<String>); 9] {
    let statement = joined([&witness.status, &witness.statement], ": ");
    let input = joined([&witness.input, &witness.input_sha256], ", sha256 ");
    let error = joined([&witness.error_type, &witness.message], ": ");
    let minimisation = joined([&witness.minimization, &witness.minimization_method], ", ");
    let limits = join_any(witness.not_established.iter(), "; ");
    [
        ("Imported card", statement),
        ("Witness", input),
        ("Witness raises", error),
        ("Witness replays", witness_replays(witness)),
        ("Minimisation", minimisation),
        ("Harness", harness(witness)),
        ("Demoted", demotion(witness).map(String::from)),
        ("Replay, as the card gives it", witness.replay.clone()),
        ("Witness does not establish", limits),
    ]
}

fn witness_replays(witness: &Witness) -> Option<String> {
    let (matched, attempts) = (witness.replay_matches?, witness.replay_attempts?);
    Some(match &witness.match_basis {
        Some(basis) => format!("{matched} of {attempts} matched: {basis}"),
        None => format!("{matched} of {attempts} matched"),
    })
}

fn harness(witness: &Witness) -> Option<String> {
    let harness = witness.harness.as_ref()?;
    Some(match witness.harness_replay_supported {
        Some(false) => format!("{harness}; cannot be replayed"),
        _ => harness.to_string(),
    })
}

fn demotion(witness: &Witness) -> Option<&str> {
    let reason = witness.demotion_reason.as_ref().map(ForeignText::as_str);
    (witness.promoted == Some(false)).then_some(reason.unwrap_or("no reason given"))
}

/// The parts that are known, if any is.
fn joined<const N: usize>(parts: [&Option<ForeignText>; N], separator: &str) -> Option<String> {
    join_any(parts.into_iter().flatten(), separator)
}

fn join_any<'a>(parts: impl Iterator<Item = &'a ForeignText>, separator: &str) -> Option<String> {
    let parts: Vec<&str> = parts.map(ForeignText::as_str).collect();
    (!parts.is_empty()).then(|| parts.join(separator))
}
