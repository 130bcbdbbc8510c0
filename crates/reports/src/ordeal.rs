//! Imports ordeal's evidence cards and proof bundles.

use claimgate_model::evidence::{TestRef, Witness, text::ForeignText};
use serde::Deserialize;
use serde_json::Value;

const SCHEMA: &str = "ordeal.finding-evidence/v1";

/// Any field may be absent or null, and a field of the wrong type is an error.
struct CardFields<'a>(&'a Value);

impl CardFields<'_> {
    fn get<T: for<'de> Deserialize<'de>>(&self, pointer: &str) -> Result<Option<T>, String> {
        let value = self.0.pointer(pointer).unwrap_or(&Value::Null);
        Option::deserialize(value).map_err(|error| {
            let field = pointer[1..].replace('/', ".");
            format!("`{field}` of a card is malformed: {error}")
        })
    }

    fn json(&self, pointer: &str) -> Option<ForeignText> {
        let value = self.0.pointer(pointer).filter(|value| !value.is_null())?;
        Some(match value {
            Value::String(text) => ForeignText::new(text),
            other => ForeignText::new(&other.to_string()),
        })
    }
}

/// Reads a scan's `findings`, a bundle file's `entries`, a list of cards, or one card.
pub fn read(text: &str) -> Result<Vec<Witness>, String> {
    let document: Value =
        serde_json::from_str(text).map_err(|error| format!("it is not JSON: {error}"))?;
    let list = ["/findings", "/entries", ""]
        .into_iter()
        .find_map(|pointer| document.pointer(pointer)?.as_array());
    let entries = list.map_or(std::slice::from_ref(&document), Vec::as_slice);
    // A finding of a scan need not have a card.
    let with_cards = entries.iter().filter(|entry| {
        let card = entry.get("schema").or(entry.get("evidence"));
        list.is_none() || !entry.is_object() || card.is_some_and(|card| !card.is_null())
    });
    with_cards.map(witness).collect()
}

fn witness(entry: &Value) -> Result<Witness, String> {
    let card = CardFields(entry.get("evidence").unwrap_or(entry));
    let entry = CardFields(entry);
    let schema = card.get::<ForeignText>("/schema")?;
    let schema = schema
        .ok_or_else(|| format!("it holds something other than cards of the schema `{SCHEMA}`"))?;
    if schema.as_str() != SCHEMA {
        return Err(format!(
            "a card has the schema `{schema}`, and this Claimgate reads `{SCHEMA}`"
        ));
    }
    let regression = card
        .get::<String>("/regression/path")?
        .and_then(|path| TestRef::parse(&path));
    let case = card.get("/regression/test_name")?;
    let mut witness = Witness {
        finding_id: entry.get("/finding_id")?,
        regression: regression.map(|test| TestRef { case, ..test }),
        status: card.get("/status")?,
        statement: card.get("/claim")?,
        target: card.get("/subject/target")?,
        source_sha256: card.get("/subject/source_sha256")?,
        input: card.json("/witness/input"),
        input_sha256: card.get("/witness/sha256")?,
        error_type: card.get("/observation/error_type")?,
        message: card.get("/observation/message")?,
        replay_status: card.get("/replay/status")?,
        replay_attempts: card.get("/replay/attempts")?,
        replay_matches: card.get("/replay/exact_matches")?,
        match_basis: card.get("/replay/match_basis")?,
        minimization: card.get("/minimization/status")?,
        minimization_method: card.get("/minimization/method")?,
        harness: entry.json("/proof_bundle/minimal_reproduction/harness"),
        harness_replay_supported: entry
            .get("/proof_bundle/minimal_reproduction/harness_replay_supported")?,
        promoted: entry.get("/proof_bundle/verdict/promoted")?,
        demotion_reason: entry.get("/proof_bundle/verdict/demotion_reason")?,
        replay: None,
        not_established: card
            .get("/boundaries/does_not_establish")?
            .unwrap_or_default(),
    };
    let verified =
        |status: &Option<ForeignText>| status.as_ref().is_some_and(|it| it.as_str() == "verified");
    let was_replayed = witness.replay_attempts > Some(0);
    let exact = was_replayed && witness.replay_attempts == witness.replay_matches;
    let needs_harness = witness.harness.is_some()
        || entry.get("/proof_bundle/minimal_reproduction/direct_call_supported")? == Some(false);
    if verified(&witness.minimization)
        && verified(&witness.replay_status)
        && exact
        && (!needs_harness || witness.harness_replay_supported == Some(true))
    {
        // A command that was cut or cleaned would be another command.
        witness.replay = card
            .get::<String>("/replay/command")?
            .filter(|command| command.len() <= 2000 && !command.contains(char::is_control));
    }
    if witness.match_basis.is_none() && was_replayed {
        witness.match_basis = Some(ForeignText::new("exception type and message only"));
    }
    Ok(witness)
}
