//! Converts a `version: 1` file as it is read. Nothing after this knows that it was one.

use serde_json::Value;

use super::{
    Claims, ClaimsYaml, Keyed, Mistake, OtherKeys, keys::KeyLevel, likely_cause, validate, yaml,
};

/// Every key that release 1.0 did not know is the user's own, and a `#fragment` is only a link.
pub fn convert(file: &str, text: &str) -> Result<Claims, Mistake> {
    let mut top: Keyed<ClaimsYaml<true>, true> =
        yaml::read(text).map_err(|met| likely_cause::of(met, text, refuse_typos))?;
    for entry in &mut top.known.claims {
        entry.known.fragments_are_links = true;
    }
    let mut warnings = Vec::new();
    for keys in top.all_other_keys() {
        refuse_typos(keys)?;
        warnings.extend(without_effect(file, keys));
    }
    Ok(Claims {
        warnings,
        ..validate::claims(file, top.known)?
    })
}

/// `KeyLevel::keys` lists these first.
pub fn keys_of_version_1(level: KeyLevel) -> &'static [&'static str] {
    let first_later = match level {
        KeyLevel::Top => "guard",
        KeyLevel::Claim => "quote",
        KeyLevel::Status | KeyLevel::Subject => "",
    };
    let mut parts = level.keys().split(|key| *key == first_later);
    parts.next().unwrap_or_default()
}

fn refuse_typos(keys: &OtherKeys) -> Result<(), Mistake> {
    let known = keys_of_version_1(keys.level);
    let catches_typos = matches!(keys.level, KeyLevel::Top | KeyLevel::Claim);
    // An indent of no-break spaces makes a key of a line, which can hide a whole claim.
    keys.refuse(known, |key, is_a_typo| {
        (is_a_typo && catches_typos) || key.starts_with(char::is_whitespace)
    })
}

/// Keys that look like settings, and are the user's own here.
fn without_effect(file: &str, keys: &OtherKeys) -> impl Iterator<Item = String> {
    keys.entries.iter().filter_map(move |(key, value)| {
        let (line, key) = (key.line, key.value.as_str());
        if matches!((key, value), ("guard" | "reach", Value::Bool(false))) {
            return Some(format!("{file}:{line}: `{key}: false` needs `version: 2`"));
        }
        let advice = keys.level.advice_on_misplaced(key)?;
        Some(format!(
            "{file}:{line}: `{key}` has no effect here; {advice}"
        ))
    })
}
