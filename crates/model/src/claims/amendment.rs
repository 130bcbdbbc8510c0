//! An amendment: a file that signs for the weakenings of one change.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{ClaimsError, Mistake, typed::At, yaml};
use crate::evidence::{
    CommitId, RepoPath,
    text::{on_one_line, pattern, to_yaml},
};

pub const AMENDMENTS_FOLDER: &str = ".claimgate/amendments";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Amendment {
    pub file: RepoPath,
    pub reason: String,
    /// For a claim's id, or for `settings`, the `covers` of its findings.
    pub covers: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AmendmentYaml {
    reason: At<Option<String>>,
    covers: At<BTreeMap<String, At<String>>>,
}

impl Amendment {
    /// The folder may hold other files, such as a README.
    pub fn is_at(file: &RepoPath) -> bool {
        file.within(AMENDMENTS_FOLDER).is_some() && matches!(file.extension(), "yaml" | "yml")
    }

    /// The file's name holds the commit that was judged, so that no two changes pick one name.
    pub fn new(reason: &str, covers: BTreeMap<String, String>, commit: &CommitId) -> Self {
        let subject = covers.keys().next().map_or("", String::as_str);
        let name = pattern!("[^A-Za-z0-9]+").replace_all(subject, "-");
        let name = name[..name.len().min(40)].trim_matches('-');
        let file = format!(
            "{AMENDMENTS_FOLDER}/{}-{}.yaml",
            if name.is_empty() { "claim" } else { name },
            commit.short()
        );
        Self {
            file: RepoPath::new(&file),
            reason: on_one_line(reason),
            covers,
        }
    }

    pub fn parse(file: &RepoPath, text: &str) -> Result<Self, ClaimsError> {
        Self::read(file, text).map_err(|mistake| ClaimsError::new(file.as_str(), text, mistake))
    }

    fn read(file: &RepoPath, text: &str) -> Result<Self, Mistake> {
        let document: AmendmentYaml = yaml::read(text)?;
        let reason = on_one_line(document.reason.value.as_deref().unwrap_or_default());
        if reason.is_empty() {
            let message = "an amendment needs a `reason`: say why the guarantee changes";
            return Err(document.reason.mistake(message));
        }
        if document.covers.value.is_empty() {
            return Err(document.covers.mistake("`covers` names no claim"));
        }
        let mut covers = BTreeMap::new();
        for (subject, typed) in document.covers.value {
            let digest = typed.value.trim().to_ascii_lowercase();
            if !pattern!("^[0-9a-f]{12}$").is_match(&digest) {
                return Err(typed.mistake(
                    "this is not the `covers` of a finding, which has 12 hexadecimal digits",
                ));
            }
            covers.insert(subject.trim().to_owned(), digest);
        }
        Ok(Self {
            file: file.clone(),
            reason,
            covers,
        })
    }

    /// Without a reason, it is a form to fill in.
    pub fn to_text(&self) -> String {
        let reason = match self.reason.as_str() {
            "" => "reason: # say why the guarantee changes\n".to_owned(),
            reason => to_yaml(&BTreeMap::from([("reason", reason)])),
        };
        reason + &to_yaml(&BTreeMap::from([("covers", &self.covers)]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_written_reads_back() {
        for (reason, subject, digest) in [
            ("Refunds round half to even", "refunds-once", "3f9a1c0b22d4"),
            ("why: #1 is \"odd\"", "a/b.py::c d", "012345678901"),
            ("no", "true", "12e345678901"),
            ("é", "123", "0b0101010101"),
            ("a\u{7f}b\u{fffe}\u{feff}", "<<", "1e1000000000"),
            ("~", &"long".repeat(300), "000000000000"),
            ("- [x] %", "? \u{9f}*a", "123456789012"),
        ] {
            let written = Amendment::new(
                reason,
                [(subject.into(), digest.into())].into(),
                &CommitId::new("1234567"),
            );
            assert!(Amendment::is_at(&written.file) && written.file.folder() == AMENDMENTS_FOLDER);
            assert_eq!(
                Amendment::parse(&written.file, &written.to_text()).unwrap(),
                written
            );
        }
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        let form = Amendment::new(
            "",
            [("pay".into(), "3f9a1c0b22d4".into())].into(),
            &CommitId::new("1234567"),
        );
        for (text, line, cause) in [
            (&*form.to_text(), 1, "needs a `reason`"),
            (
                "reason: Why\ncovers:\n  pay: 3f9a\n",
                3,
                "12 hexadecimal digits",
            ),
            ("reason: Why\ncovers: {}\n", 2, "names no claim"),
            ("reason: Why\ncover: {}\n", 2, "cover"),
        ] {
            let error = Amendment::parse(&RepoPath::new("a.yaml"), text)
                .unwrap_err()
                .to_string();
            assert!(
                error.contains(&format!("a.yaml:{line}:")) && error.contains(cause),
                "{error}"
            );
        }
    }
}
