//! A mistake in a typed file, shown at its line.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::evidence::text::pattern;

/// A longer line is generated, and showing it helps nobody.
const LONGEST_EXCERPT: usize = 200;

/// What is wrong, and where.
#[derive(Debug)]
pub(super) struct Mistake {
    pub line: u64,
    pub column: u64,
    pub message: String,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ClaimsError(String);

impl ClaimsError {
    pub(super) fn new(file: &str, text: &str, mistake: Mistake) -> Self {
        let mistake = false_space(text).unwrap_or(mistake);
        let (line, column) = (mistake.line, mistake.column);
        let mut told = format!("{file}:{line}:{column}: {}", mistake.message);
        told.extend(excerpt(text, &mistake).map(|excerpt| format!("\n{excerpt}")));
        Self(told)
    }
}

/// Text that is pasted from a web page has these where YAML needs a space. They look the same, and
/// the parser stumbles somewhere else.
fn false_space(text: &str) -> Option<Mistake> {
    let up_to_one = pattern!(r"^( *(?:- *)?(?:[\w-]+:)?)[\p{Zs}&&[^ ]]");
    text.lines().zip(1..).find_map(|(typed, line)| {
        Some(Mistake {
            line,
            column: up_to_one.captures(typed)?[1].chars().count() as u64 + 1,
            message: "this is a no-break space, or another that YAML does not take for a space; \
                      replace it with a plain one"
                .into(),
        })
    })
}

fn excerpt(text: &str, mistake: &Mistake) -> Option<String> {
    let line = text.lines().nth((mistake.line as usize).checked_sub(1)?);
    let line = line.filter(|line| line.len() <= LONGEST_EXCERPT)?;
    let character = line
        .char_indices()
        .nth((mistake.column as usize).saturating_sub(1));
    let start = character.map_or(line.len(), |(start, _)| start);
    let snippet = Snippet::source(line)
        .line_start(mistake.line as usize)
        .annotation(AnnotationKind::Primary.span(start..start));
    Some(Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)]))
}
