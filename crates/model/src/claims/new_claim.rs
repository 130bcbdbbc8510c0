//! A claim that Claimgate writes, and how it joins a file that a person keeps.

use super::insertion::{end_of_block, inserted};
use crate::evidence::{
    TestRef,
    text::{pattern, yaml_scalar},
};

pub struct NewClaim {
    pub id: String,
    pub text: String,
    pub status: String,
    pub test: TestRef,
    pub implementation: Vec<String>,
    /// A comment for a claim whose inputs cannot be worked out.
    pub asks_for_implementation: bool,
}

impl NewClaim {
    /// An entry of `claims:`, with `indent` before its dash.
    pub fn to_yaml(&self, indent: &str) -> String {
        let mut lines = vec![
            format!("- id: {}", yaml_scalar(&self.id)),
            format!("  claim: {}", yaml_scalar(&self.text)),
            format!("  status: {}", yaml_scalar(&self.status)),
            format!("  test: {}", yaml_scalar(&self.test.to_string())),
        ];
        if !self.implementation.is_empty() {
            lines.push("  implementation:".into());
            for path in &self.implementation {
                lines.push(format!("    - {}", yaml_scalar(path)));
            }
        } else if self.asks_for_implementation {
            lines.push("  # implementation: the files that keep this promise".into());
        }
        String::from_iter(lines.iter().map(|line| format!("{indent}{line}\n")))
    }

    /// The file's text with this claim after its last, and every other byte as it was. `None`
    /// when `claims:` is not a list with a line for each dash.
    pub fn appended_to(&self, file: &str) -> Option<String> {
        let heading = pattern!(
            r#"(?m)^(\x{feff}?["']?claims["']?:)([\s--\n]*\[[\s--\n]*\])?([\s--\n]*(?:#.*)?)$"#
        );
        let start = heading.find(file)?.start();
        let file = heading.replace(file, "$1$3");
        let is_an_item = |line: &str| line.starts_with('-') && !line.starts_with("---");
        let (end, _) = end_of_block(&file, start, is_an_item);
        let mut list = file[start..end].lines();
        let is_spaced = list.clone().any(|line| line.trim().is_empty());
        let first_dash = list.find(|line| line.trim_start().starts_with('-'));
        let indent = first_dash.and_then(|line| line.split('-').next());
        let gap = if is_spaced { "\n" } else { "" };
        let entry = gap.to_owned() + &self.to_yaml(indent.unwrap_or("  "));
        Some(inserted(&file, end, &entry))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn appended(file: &str) -> Option<String> {
        let claim = NewClaim {
            id: "b".into(),
            text: "Rule: once".into(),
            status: "guaranteed".into(),
            test: TestRef::parse("t.py::test_b").unwrap(),
            implementation: Vec::new(),
            asks_for_implementation: false,
        };
        let text = claim.appended_to(file)?;
        let entry =
            pattern!(r#"- id: b\s+claim: "Rule: once"\s+status: guaranteed\s+test: t.py::test_b"#);
        Some(entry.replace(&text, "NEW").into_owned())
    }

    #[test]
    fn the_file_keeps_its_comments_and_layout() {
        for (before, after) in [
            (
                "claims:\n- id: a # why\n\n# Floors\ncoverage: {}\n",
                "claims:\n- id: a # why\nNEW\n\n# Floors\ncoverage: {}\n",
            ),
            (
                "claims:\r\n    - id: a\r\n\r\n    - id: c",
                "claims:\r\n    - id: a\r\n\r\n    - id: c\r\n\r\n    NEW\r\n",
            ),
            (
                "\u{feff}claims: [] # none\nversion: 2\n",
                "\u{feff}claims: # none\n  NEW\nversion: 2\n",
            ),
            (
                "claims:\n  - id: a\n# old\n  - id: c\n...\n",
                "claims:\n  - id: a\n# old\n  - id: c\n  NEW\n...\n",
            ),
        ] {
            assert_eq!(appended(before).unwrap(), after);
        }
        assert_eq!(appended("claims: [{id: a}]\n"), None);
    }
}
