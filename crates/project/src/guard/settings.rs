//! Picks the settings that can turn a failure into a pass out of a runner's configuration.

use std::sync::{Arc, OnceLock};

use claimgate_model::evidence::{RepoPath, text::pattern};
use itertools::Itertools;
use regex::Regex;
use serde_json::Value;

use super::{
    declaration::ItemKind,
    digest::{CodeDigest, StringLiteral},
    file_items::ItemRef,
};
use crate::tree::{SourceTree, Unreadable};

/// A key of a configuration file, after the keys around it, with its value.
pub struct ConfigEntry<'a> {
    pub keys: Vec<&'a str>,
    value: &'a Value,
}

impl ConfigEntry<'_> {
    pub fn key(&self) -> &str {
        self.keys.last().copied().unwrap_or_default()
    }

    /// A string as it is, and a list with spaces between its entries.
    pub fn words(&self) -> String {
        let plain = |value: &Value| match value {
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        match self.value {
            Value::Array(entries) => entries.iter().map(plain).join(" "),
            value => plain(value),
        }
    }

    /// Its words, as the one setting that [`RunnerConfig::picked`] makes of it, or else nothing.
    pub fn words_if(&self, is_guarded: bool) -> Vec<String> {
        Vec::from_iter(is_guarded.then(|| self.words()))
    }
}

/// A configuration file that has been read.
pub struct RunnerConfig {
    pub file: RepoPath,
    pub text: String,
    /// `None` when it does not parse.
    value: OnceLock<Option<Value>>,
}

impl RunnerConfig {
    /// The files that may hold settings for a test file, nearest first.
    pub fn all_for(test: &RepoPath, tree: &SourceTree<'_>) -> Result<Vec<Arc<Self>>, Unreadable> {
        let files = tree.runner_settings(test).into_iter();
        files.map(|file| Self::read(file, tree)).collect()
    }

    /// The [matches](Self::matches) in all of those files.
    pub fn matches_for(
        test: &RepoPath,
        tree: &SourceTree<'_>,
        guarded: &Regex,
    ) -> Result<Vec<ItemRef>, Unreadable> {
        let configs = Self::all_for(test, tree)?.into_iter();
        Ok(configs.flat_map(|config| config.matches(guarded)).collect())
    }

    /// The tests of many folders share one.
    pub fn read(file: &RepoPath, tree: &SourceTree<'_>) -> Result<Arc<Self>, Unreadable> {
        let read = || {
            let text = tree.text_if_any(file)?.unwrap_or_default();
            Ok(Arc::new(Self {
                file: file.clone(),
                text,
                value: OnceLock::new(),
            }))
        };
        (*tree.remember(&Self::read, file.as_str(), read)).clone()
    }

    /// A setting for each match outside comments. The first group that takes part is its key.
    pub fn matches(&self, guarded: &Regex) -> Vec<ItemRef> {
        let comments = pattern!(r"(?m)<!--(?s:.*?)-->|^[ \t]*(//|#).*");
        let text = comments.replace_all(&self.text, "");
        let setting = |found: regex::Captures<'_>| {
            let key = found.iter().skip(1).flatten().next();
            self.setting(key.map_or("", |key| key.as_str()), found[0].trim())
        };
        guarded.captures_iter(&text).map(setting).collect()
    }

    /// The settings that `pick` makes of its keys, at any depth. A file that does not parse counts whole.
    pub fn picked(&self, pick: impl Fn(&ConfigEntry<'_>) -> Vec<String>) -> Vec<ItemRef> {
        let Some(value) = self.value.get_or_init(|| self.parsed()) else {
            return vec![self.setting("file", &self.text)];
        };
        let mut settings = Vec::new();
        let mut pending = vec![(Vec::new(), value)];
        while let Some((keys, value)) = pending.pop() {
            let with = |key| [&keys[..], &[key]].concat();
            match value {
                Value::Object(members) => pending.extend(
                    members
                        .iter()
                        .map(|(key, value)| (with(key.as_str()), value)),
                ),
                Value::Array(entries) => {
                    let tables = entries.iter().filter(|entry| entry.is_object());
                    pending.extend(tables.map(|table| (with(""), table)));
                }
                _ => {}
            }
            let entry = ConfigEntry { keys, value };
            let key = entry.key();
            for words in pick(&entry) {
                settings.push(self.setting(key, &format!("{key}: {words}")));
            }
        }
        settings
    }

    /// One that is shown and compared as `text`. Its words may name files to load.
    pub fn setting(&self, key: &str, text: &str) -> ItemRef {
        let before = self.text.find(key).map_or("", |start| &self.text[..start]);
        let words = pattern!(r"[A-Za-z0-9_.@*/<>-]+").find_iter(text);
        let word = |word: regex::Match<'_>| StringLiteral {
            text: word.as_str().into(),
            is_a_path: true,
        };
        let code = CodeDigest {
            strings: words.map(word).collect(),
            ..CodeDigest::of_words(text.split_whitespace())
        };
        let line = before.matches('\n').count() as u64 + 1;
        ItemRef::alone(&self.file, ItemKind::Setting, key, code, (line, text))
    }

    fn parsed(&self) -> Option<Value> {
        match self.file.extension() {
            "toml" => toml::from_str(&self.text).ok(),
            "ini" | "cfg" | "properties" => Some(ini(&self.text)),
            "json" | "jsonc" | "babelrc" => {
                let mut text = self.text.clone();
                json_strip_comments::strip(&mut text).ok()?;
                serde_json::from_str(&text).ok()
            }
            "opts" => Some(self.text.as_str().into()),
            _ => serde_saphyr::from_str(&self.text).ok(),
        }
    }
}

/// Sections of keys, whose values go on over indented lines.
fn ini(text: &str) -> Value {
    let text = pattern!(r"(?m)^[ \t]*[#;].*").replace_all(text, "");
    let entry = pattern!(r"(?m)^\[([^\]\n]*)\]|^([^ \t\r\n=:]+)[ \t]*[=:](.*(?:\n[ \t\r].*|\n$)*)");
    let mut sections = Value::Object(serde_json::Map::new());
    let mut section = String::new();
    for found in entry.captures_iter(&text) {
        match found.get(1) {
            Some(name) => section = name.as_str().to_owned(),
            None => sections[&section][&found[2]] = found[3].trim().into(),
        }
    }
    sections
}
