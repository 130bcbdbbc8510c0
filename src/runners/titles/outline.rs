//! The titles that a test file declares, and the filters that select them.

use crate::runners::{
    commands::literal,
    names::{Part, Reach, Style},
    tokens::HOLE,
};

/// Deeper titles are left out, which leaves their cases to be named by the report alone.
const MAX_DEPTH: usize = 64;

#[derive(Clone, Debug, Default)]
pub struct Title {
    /// As the source has it, such as `accepts %i scopes`.
    pub written: String,
    /// With a hole for each part that is filled in.
    pub pattern: String,
    pub parent: Option<usize>,
    pub is_group: bool,
    /// No space stands between it and its parent.
    pub glued: bool,
    /// A todo or an expected failure.
    pub not_a_pass: bool,
}

impl Title {
    pub fn new(written: String) -> Self {
        Self {
            pattern: written.clone(),
            written,
            ..Self::default()
        }
    }

    fn regex(&self) -> String {
        self.pattern
            .split(HOLE)
            .map(literal)
            .collect::<Vec<_>>()
            .join(".*")
    }
}

/// Runs of white space count as one space, since reports treat them differently.
pub fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[derive(Debug, Default)]
pub struct Outline {
    pub titles: Vec<Title>,
}

impl Outline {
    pub fn is_empty(&self) -> bool {
        self.titles.is_empty()
    }

    /// Returns the title's position, unless it is left out.
    pub fn push(&mut self, title: Title) -> Option<usize> {
        if title.pattern.trim().is_empty()
            || title
                .parent
                .is_some_and(|parent| self.path(parent).len() >= MAX_DEPTH)
        {
            return None;
        }
        let written = squeezed(&title.written).replace(HOLE, "…");
        self.titles.push(Title {
            written,
            pattern: squeezed(&title.pattern),
            ..title
        });
        Some(self.titles.len() - 1)
    }

    /// A title with those around it, outermost first.
    pub fn path(&self, node: usize) -> Vec<&Title> {
        let mut path: Vec<&Title> = std::iter::successors(self.titles.get(node), |title| {
            self.titles.get(title.parent?)
        })
        .collect();
        path.reverse();
        path
    }

    fn paths(&self) -> impl Iterator<Item = Vec<&Title>> {
        (0..self.titles.len()).map(|node| self.path(node))
    }

    pub fn names(&self) -> Vec<String> {
        self.paths()
            .map(|path| Style::TITLES.show(&parts(&path)))
            .collect()
    }

    /// The paths whose last title the selector ends on.
    fn selected(&self, selector: &str) -> Vec<Vec<&Title>> {
        self.paths()
            .filter(|path| Style::TITLES.reach(&parts(path), selector) == Some(Reach::Instance))
            .collect()
    }

    /// Matches the full names, joined by spaces, of just the cases that a selector names.
    pub fn regex(&self, selector: &str) -> String {
        let mut options: Vec<String> = (self.selected(selector).iter())
            .map(|path| {
                let joined: String = path
                    .iter()
                    .map(|title| format!("{}{}", if title.glued { "" } else { " " }, title.regex()))
                    .collect();
                let is_group = path.last().is_some_and(|title| title.is_group);
                format!(
                    "^{}{}",
                    joined.trim_start(),
                    if is_group { "[ #.:]" } else { "$" }
                )
            })
            .collect();
        options.dedup();
        // An instance of a parametrised title, or a title from another file.
        if options.is_empty() {
            format!("(^| ){}$", literal(&selector.replace("::", " ")))
        } else {
            options.join("|")
        }
    }

    /// Matches the own titles of the tests that a selector names, and of the tests around them.
    pub fn own_titles_regex(&self, selector: &str) -> String {
        let selected = self.selected(selector);
        let reaches = |path: &Vec<&Title>| {
            let related = |chosen: &Vec<&Title>| {
                path.iter()
                    .zip(chosen)
                    .all(|(one, other)| std::ptr::eq(*one, *other))
            };
            selected.iter().any(related)
        };
        let tests = self.paths().filter(reaches).filter_map(|path| {
            path.last()
                .filter(|title| !title.is_group)
                .map(|title| title.regex())
        });
        let titles: Vec<String> = tests.collect();
        format!(
            "^({})$",
            if titles.is_empty() {
                literal(selector)
            } else {
                titles.join("|")
            }
        )
    }
}

fn parts<'a>(path: &[&'a Title]) -> Vec<Part<'a>> {
    path.iter()
        .map(|title| Part::plain(title.written.as_str()))
        .collect()
}
