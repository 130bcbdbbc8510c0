//! One file or folder for each surface. Each is a pure function of the report, and decides nothing.
//!
//! The sentences that surfaces share are in [`words`], as plain text. Each surface passes them
//! through [`escape`], so that what users wrote stays text.

pub mod annotations;
pub mod badge;
pub mod comment;
pub mod escape;
pub mod explain;
pub mod history;
pub mod html;
mod linked;
pub mod links;
pub mod markdown;
pub mod spreadsheet;
pub mod statement;
#[cfg(test)]
mod tests;
pub mod text;
mod weakenings;
pub mod words;

use std::hash::Hash;

/// The values of each key, in the order in which the keys first come.
fn grouped<K: Hash + Eq, V>(pairs: impl IntoIterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let mut groups = foldhash::HashMap::default();
    for (position, (key, value)) in pairs.into_iter().enumerate() {
        let (_, values) = groups.entry(key).or_insert((position, Vec::new()));
        values.push(value);
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(_, (first, _))| *first);
    Vec::from_iter(groups.into_iter().map(|(key, (_, values))| (key, values)))
}
