//! YAML to validated claims, with errors that point at a line and column.

mod additions;
mod amendment;
mod claim;
mod document;
mod floors;
mod keys;
mod max_age;
mod new_claim;
mod schema;
mod settings;
mod sources;
mod subjects;
mod typed;
mod validate;
mod version;

use std::fmt;

use serde::de::DeserializeOwned;

#[cfg(test)]
pub use self::claim::Subject;
pub use self::{
    amendment::{AMENDMENTS_FOLDER, Amendment},
    claim::{Claim, Claims, GUARANTEED, Relaxation, Terms},
    document::Document,
    floors::{FloorGroup, Floors},
    new_claim::NewClaim,
    version::Version,
};

/// Where the claims are kept unless an option says otherwise.
pub const DEFAULT_CLAIMS: &str = "docs/CLAIMS.yaml";
const MAX_BYTES: usize = 32 << 20;
const MAX_NODES: usize = 4_000_000;

/// What is wrong, and where.
#[derive(Debug)]
struct Mistake {
    line: u64,
    column: u64,
    message: String,
}

#[derive(Debug, thiserror::Error)]
pub struct ClaimsError {
    file: String,
    mistake: Mistake,
    excerpt: Option<String>,
}

impl fmt::Display for ClaimsError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Mistake {
            line,
            column,
            message,
        } = &self.mistake;
        write!(f, "{}:{line}:{column}: {message}", self.file)?;
        match &self.excerpt {
            Some(text) => write!(
                f,
                "\n{line:>5} | {text}\n      | {:>width$}",
                "^",
                width = *column as usize
            ),
            None => Ok(()),
        }
    }
}

impl ClaimsError {
    fn new(file: &str, text: &str, mistake: Mistake) -> Self {
        let line = text.lines().nth((mistake.line as usize).saturating_sub(1));
        let excerpt = line
            .filter(|line| line.len() <= 200 && mistake.column <= 200)
            .map(|line| line.replace('\t', " "));
        Self {
            file: file.into(),
            mistake,
            excerpt,
        }
    }
}

/// Reads the text of the claims file named `file`.
pub fn parse(file: &str, text: &str) -> Result<Claims, ClaimsError> {
    read(file, text).map_err(|mistake| ClaimsError::new(file, text, mistake))
}

fn read(file: &str, text: &str) -> Result<Claims, Mistake> {
    if text.len() > MAX_BYTES {
        return Err(Mistake {
            line: 1,
            column: 1,
            message: format!("the file is above the limit of {} MiB", MAX_BYTES >> 20),
        });
    }
    // Keys are read apart from values, because serde loses positions in flattened fields.
    let (keys, document) = rayon::join(|| yaml::<keys::Keys>(text), || yaml::<Document>(text));
    let keys = match keys {
        Ok(keys) => keys,
        Err(mistake) => return Err(document.err().unwrap_or(mistake)),
    };
    let version = match &document {
        Ok(document) => document.version,
        Err(_) => yaml::<keys::Versioned>(text)?.version,
    };
    keys.check(version)?;
    validate::claims(file, document?, keys)
}

fn yaml<T: DeserializeOwned>(text: &str) -> Result<T, Mistake> {
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_nodes: MAX_NODES,
            max_events: 2 * MAX_NODES,
            max_merge_keys: 100_000,
            max_aliases: 500_000,
            enforce_alias_anchor_ratio: false,
        },
        strict_booleans: true,
        with_snippet: false,
    };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let (line, column) = error
            .location()
            .map_or((1, 1), |at| (at.line().max(1), at.column().max(1)));
        let message = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
        let place = crate::evidence::text::pattern!(r" at line \d+,? column \d+");
        let hints = [
            (
                "expected sequence start",
                "a list is needed here, with a `- ` before each item, or `[]`",
            ),
            (
                "expected mapping start",
                "keys and values are needed here, as in `id: name`",
            ),
            (
                "reference to unknown value",
                "put quotes around a glob that starts with `*`",
            ),
        ];
        let hint = hints
            .iter()
            .find(|(said, _)| message.contains(said))
            .map(|(_, hint)| format!("; {hint}"));
        Mistake {
            line,
            column,
            message: place.replace_all(&message, "").into_owned() + &hint.unwrap_or_default(),
        }
    })
}
