//! Regular expressions that make a runner run just the titles that a claim names.

use std::sync::Arc;

use itertools::Itertools;

use crate::runner::{DeclaredTest, Extent, HOLE, NameStyle, declared::DeclaredTitle, literal};

/// What a selector names among a file's titles.
pub struct TitleFilter<'a> {
    all: Arc<Vec<DeclaredTest>>,
    selector: &'a str,
    /// Those whose own title the selector ends on.
    selected: Vec<DeclaredTest>,
}

impl<'a> TitleFilter<'a> {
    pub fn new(all: Arc<Vec<DeclaredTest>>, selector: &'a str) -> Self {
        let is_named = |declared: &&DeclaredTest| {
            NameStyle::TITLES.selects(&declared.parts(), selector) == Some(Extent::Instance)
        };
        Self {
            selected: all.iter().filter(is_named).cloned().collect(),
            all,
            selector,
        }
    }

    /// Matches full names whose titles are joined by spaces.
    pub fn full_names(&self) -> String {
        if self.selected.is_empty() {
            // An instance of a parametrised title, or a title from another file.
            // RSpec puts no space before `#pay` or `.pay`, and its classes have `::` in their names.
            let title = |title: &str| {
                let is_glued = title.starts_with(['#', '.']);
                let words = title.split("::").map(literal).join("( |::)");
                (is_glued, words)
            };
            let titles = self.selector.split(" > ").map(title).enumerate();
            let titles = titles.map(|(at, (is_glued, words))| match (at, is_glued) {
                (0, true) => words,
                (0, false) => format!("(^| ){words}"),
                (_, true) => format!(" ?{words}"),
                (_, false) => format!(" {words}"),
            });
            return String::from_iter(titles) + "$";
        }
        let option = |declared: &DeclaredTest| {
            let end = if declared.is_group { "[ #.:]" } else { "$" };
            format!("^{}{end}", full_name(declared))
        };
        self.selected.iter().map(option).dedup().join("|")
    }

    /// Matches the own titles of the selected tests, and of the tests around and inside them.
    pub fn own_titles(&self) -> String {
        let is_related = |test: &&DeclaredTest| {
            let mut selected = self.selected.iter();
            selected.any(|chosen| chosen.encloses(test) || test.encloses(chosen))
        };
        let tests = self.all.iter().filter(|declared| !declared.is_group);
        self.any_of(tests.filter(is_related).filter_map(|test| test.path.last()))
    }

    /// Matches the outermost titles above the selection. `None` when the source has no such title.
    pub fn outermost_titles(&self) -> Option<String> {
        let outermost = self.selected.iter().filter_map(|test| test.path.first());
        (!self.selected.is_empty()).then(|| self.any_of(outermost))
    }

    /// Matches the selected titles as whole words of a longer text.
    pub fn titles_anywhere(&self) -> String {
        format!("(^| )({})( |$)", self.alternatives(self.titles()))
    }

    /// The first selected title with its holes, or else the selector.
    pub fn first_title(&self) -> &str {
        self.titles()
            .next()
            .map_or(self.selector, |title| &title.pattern)
    }

    fn titles(&self) -> impl Iterator<Item = &DeclaredTitle> {
        self.selected.iter().filter_map(|test| test.path.last())
    }

    fn any_of<'t>(&self, titles: impl Iterator<Item = &'t DeclaredTitle>) -> String {
        format!("^({})$", self.alternatives(titles))
    }

    fn alternatives<'t>(&self, titles: impl Iterator<Item = &'t DeclaredTitle>) -> String {
        let mut options = Vec::from_iter(titles.map(regex));
        options.dedup();
        if options.is_empty() {
            let own_title = self.selector.rsplit(" > ").next().unwrap_or_default();
            options.push(literal(own_title));
        }
        options.join("|")
    }
}

fn full_name(declared: &DeclaredTest) -> String {
    let mut name = String::new();
    for title in &declared.path {
        if !name.is_empty() && !title.is_glued {
            name.push(' ');
        }
        name += &regex(title);
    }
    name
}

/// White space stays exactly as the source has it. Line breaks are escaped, to keep a command on
/// one line.
fn regex(title: &DeclaredTitle) -> String {
    let mut stretches = title.pattern.split(HOLE).map(literal);
    stretches
        .join(".*")
        .replace('\n', r"\n")
        .replace('\r', r"\r")
        .replace('\t', r"\t")
}
