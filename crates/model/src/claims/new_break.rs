//! Adds a break to a claims file that a person keeps, and leaves every other byte as it was.

use serde::{Deserialize, de::IgnoredAny};

use super::{
    Break,
    insertion::{end_of_block, inserted},
    typed::At,
    yaml,
};
use crate::evidence::text::to_yaml;

#[derive(Deserialize)]
struct ClaimPlaces {
    claims: Vec<At<ClaimPlace>>,
}

#[derive(Deserialize)]
struct ClaimPlace {
    id: String,
    breaks: Option<At<Vec<IgnoredAny>>>,
}

impl Break {
    /// An item of `breaks:`, with `indent` before its dash.
    pub fn to_yaml(&self, indent: usize) -> String {
        let yaml = to_yaml(&[self].as_slice());
        let lines = yaml.lines().map(|line| format!("{:indent$}{line}\n", ""));
        lines.collect()
    }

    /// The text of the claims file with this break on the claim `id`. The caller reads it back,
    /// since an alias or a merge key can defeat this.
    pub fn added_to(&self, file: &str, id: &str) -> Option<String> {
        let body = file.trim_start_matches('\u{feff}');
        let places: ClaimPlaces = yaml::read(body).ok()?;
        let claim = places.claims.iter().find(|it| it.value.id.trim() == id)?;
        let in_brackets = serde_json::to_string(self).ok()?;
        let list = claim.value.breaks.as_ref();
        let start = list.map_or(claim.offset_in(body), |list| list.offset_in(body))?;
        let (at, text) = match (body[start..].chars().next()?, list) {
            ('{', None) => (start + 1, format!("\"breaks\": [{in_brackets}], ")),
            ('[', Some(list)) if list.value.is_empty() => (start + 1, in_brackets),
            ('[', Some(_)) => (start + 1, in_brackets + ", "),
            (_, None) => {
                let (end, indent) = end_of_block(body, start, |_| true);
                let items = self.to_yaml(indent + 2);
                (end, format!("{:indent$}breaks:\n{items}", ""))
            }
            (_, Some(_)) => {
                let dash = body[..=start].rfind('-')?;
                let (end, indent) = end_of_block(body, dash, |line| line.starts_with('-'));
                (end, self.to_yaml(indent))
            }
        };
        Some(inserted(file, at + file.len() - body.len(), &text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{claims::parse, evidence::RepoPath};

    #[test]
    fn a_break_joins_a_claim_of_any_layout() {
        let edit = Break::new(RepoPath::new("a.py"), "if a: # é\n  b", "");
        let old = "{file: b, replace: c, with: d}";
        let block = "  - id: one # é\n    claim: It\n    status: planned\n";
        for claim in [
            block.to_owned(),
            format!("{block}    breaks: []\n"),
            format!("{block}    breaks: [{old}]\n"),
            format!("{block}    breaks:\n      - {old}\n    note: x\n"),
            format!(
                "{block}    breaks:\n    - file: b\n      replace: c\n      with: d\n    note: x\n"
            ),
            "  - {id: one, claim: It, status: planned}\n".to_owned(),
        ] {
            for rest in [
                "",
                "\n# Two\n  - {id: two, claim: It, status: planned}\nreach: false\n",
            ] {
                let file = format!("version: 2\nclaims:\n{claim}{rest}");
                for file in [file.trim_end().to_owned(), file.replace('\n', "\r\n")] {
                    let added = edit.added_to(&format!("\u{feff}{file}"), "one").unwrap();
                    let [was, is] = [&file, &added[3..]].map(|it| parse("c", it).unwrap().claims);
                    assert!(is[0].breaks.contains(&edit), "{added}");
                    assert_eq!(
                        (is.len(), is[0].breaks.len()),
                        (was.len(), was[0].breaks.len() + 1)
                    );
                    assert_eq!(is[0].note, was[0].note);
                }
            }
        }
    }
}
