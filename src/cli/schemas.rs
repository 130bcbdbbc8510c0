//! Holds `docs/schemas` to the types. `CLAIMGATE_BLESS=1 cargo test schemas` rewrites them.

use std::{fs, path::Path};

use claimgate_model::{
    claims::ClaimsYaml,
    evidence::{LedgerSchema, Stamp},
    judge::{Card, EvidenceReport, RunRecord},
};
use schemars::schema_for;

#[test]
fn the_published_schemas_match_the_types() {
    let schemas = [
        ("claims", schema_for!(ClaimsYaml)),
        ("ledger", schema_for!(LedgerSchema)),
        ("report", schema_for!(EvidenceReport)),
        ("stamp", schema_for!(Stamp)),
        ("run", schema_for!(RunRecord)),
        ("results", schema_for!(crate::gate::RunSummary)),
        ("card", schema_for!(Card)),
    ];
    for (name, schema) in schemas {
        let path =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("docs/schemas/{name}.schema.json"));
        let mut schema = serde_json::to_value(schema).unwrap();
        drop_examples(&mut schema);
        let generated = serde_json::to_string_pretty(&schema).unwrap() + "\n";
        if std::env::var_os("CLAIMGATE_BLESS").is_some() {
            fs::write(&path, &generated).unwrap();
        }
        assert!(
            fs::read_to_string(&path).unwrap() == generated,
            "{} has drifted; run with CLAIMGATE_BLESS=1",
            path.display()
        );
    }
}

/// Descriptions come from doc comments, whose Rust examples mean nothing in a schema.
fn drop_examples(value: &mut serde_json::Value) {
    match value {
        serde_json::Value::String(text) => {
            text.truncate(text.find("\n\n```").unwrap_or(text.len()))
        }
        serde_json::Value::Array(items) => items.iter_mut().for_each(drop_examples),
        serde_json::Value::Object(fields) => fields.values_mut().for_each(drop_examples),
        _ => {}
    }
}
