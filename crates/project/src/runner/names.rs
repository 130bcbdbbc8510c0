//! A case's name in parts, and what `FILE::CASE` selects.

use std::{
    borrow::{Borrow, Cow},
    hash::Hash,
};

use claimgate_reports::model::RecordKind;
use foldhash::HashMap;
use itertools::Itertools;

/// One level of a name: a class, a module, a `describe` or the test itself.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NameSegment<'a> {
    /// As the source has it, which all parametrised instances share.
    pub base: Cow<'a, str>,
    /// As it ran.
    pub instance: Cow<'a, str>,
}

impl<'a> NameSegment<'a> {
    pub fn plain(text: impl Into<Cow<'a, str>>) -> Self {
        let text = text.into();
        Self {
            base: text.clone(),
            instance: text,
        }
    }

    pub fn new(base: impl Into<Cow<'a, str>>, instance: impl Into<Cow<'a, str>>) -> Self {
        Self {
            base: base.into(),
            instance: instance.into(),
        }
    }

    /// A name whose parameters start at the first of `openers`.
    pub fn with_parameters(text: &'a str, openers: &[char]) -> Self {
        let before = text.split(openers).next().unwrap_or_default().trim_end();
        Self::new(if before.is_empty() { text } else { before }, text)
    }
}

#[derive(Clone, Debug, Default)]
pub struct CaseName<'a> {
    /// Outermost first.
    pub parts: Vec<NameSegment<'a>>,
    /// What the name or the source shows the record to stand for.
    pub role: RecordKind,
    /// The source marks it as a todo or an expected failure, which its report may hide.
    pub not_a_pass: bool,
    /// The source does not say how the name splits, so the case may lie in other groups than
    /// `parts` show. If it did not pass, it holds back each of those.
    pub is_uncertain: bool,
}

impl<'a> CaseName<'a> {
    pub fn of(parts: impl IntoIterator<Item = NameSegment<'a>>) -> Self {
        Self {
            parts: parts.into_iter().collect(),
            ..Self::default()
        }
    }

    /// A name whose parts ran as they are written.
    pub fn plain(names: impl IntoIterator<Item = impl Into<Cow<'a, str>>>) -> Self {
        Self::of(names.into_iter().map(NameSegment::plain))
    }

    /// A record of the file itself, such as a failed hook or import.
    pub fn whole_file() -> Self {
        Self::default().whole_if(true)
    }

    /// Makes it stand for each test below it that has no result of its own.
    pub fn whole_if(mut self, is_whole: bool) -> Self {
        if is_whole {
            self.role = RecordKind::Whole;
        }
        self
    }

    pub fn uncertain_if(mut self, is_uncertain: bool) -> Self {
        self.is_uncertain |= is_uncertain;
        self
    }

    pub fn not_a_pass_if(mut self, not_a_pass: bool) -> Self {
        self.not_a_pass |= not_a_pass;
        self
    }
}

/// How much a selector takes in, seen from one case that it selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    /// A class, module or `describe` around the case.
    Group,
    /// The test, of which the case is one instance.
    Test,
    /// Just this case.
    Instance,
}

/// How a runner's users write names.
#[derive(Clone, Copy, Debug)]
pub struct NameStyle {
    /// What may stand between parts. The first is used to show a name.
    pub separators: &'static [&'static str],
    /// Whether a selector must start at the outermost part.
    pub anchored: bool,
    /// How many parts name a test; further ones are its subtests.
    pub test_depth: usize,
    /// A title or a selector, spelled so that the two are alike however the runner writes it.
    pub plain_name: fn(&str) -> Cow<'_, str>,
}

impl NameStyle {
    /// `module::test`, always from the outermost part.
    pub const PATH: Self = Self {
        anchored: true,
        ..Self::separated_by(&["::"])
    };
    /// `group > title`, or just `title`.
    pub const TITLES: Self = Self::separated_by(&[" > ", "::", " › ", " "]);
    /// `Class::method`, `Class.method`, or just `method`.
    pub const CLASSES: Self = Self::separated_by(&["::", ".", "#", "$"]);

    /// A selector may start at any part.
    pub const fn separated_by(separators: &'static [&'static str]) -> Self {
        Self {
            separators,
            anchored: false,
            test_depth: usize::MAX,
            plain_name: |name| name.into(),
        }
    }

    pub fn join<'a>(self, names: impl IntoIterator<Item = &'a str>) -> String {
        Vec::from_iter(names).join(self.separators[0])
    }

    pub fn show(self, parts: &[NameSegment<'_>]) -> String {
        self.join(parts.iter().map(|part| &*part.instance))
    }

    /// The name that all instances of a test share.
    pub fn show_bases(self, parts: &[NameSegment<'_>]) -> String {
        self.join(parts.iter().map(|part| &*part.base))
    }

    /// `Some` when `selector` names whole, consecutive parts. It never matches a piece of one.
    pub fn selects(self, parts: &[NameSegment<'_>], selector: &str) -> Option<Extent> {
        let starts = if self.anchored { 1 } else { parts.len() };
        (0..starts)
            .filter_map(|start| self.selects_from(&parts[start..], selector))
            .max()
    }

    /// The ends of a selector that may be the last part that it names.
    pub fn endings(self, selector: &str) -> Vec<&str> {
        let mut endings = vec![selector];
        for (at, _) in selector.char_indices() {
            let separators = self.separators.iter();
            endings.extend(separators.filter_map(|between| selector[at..].strip_prefix(between)));
        }
        endings
    }

    /// The positions that are filed under any of those ends, in order.
    pub fn positions_ending<Name: Borrow<str> + Eq + Hash>(
        self,
        selector: &str,
        by_name: &HashMap<Name, Vec<usize>>,
    ) -> Vec<usize> {
        let endings = self.endings(selector).into_iter();
        let positions = endings.filter_map(|ending| by_name.get(ending)).flatten();
        positions.copied().sorted_unstable().dedup().collect()
    }

    fn selects_from(self, parts: &[NameSegment<'_>], selector: &str) -> Option<Extent> {
        let (part, inner) = parts.split_first()?;
        let spelled_as = |spelling: &str, extent| match selector.strip_prefix(spelling)? {
            "" if inner.is_empty() => Some(extent),
            "" => Some(Extent::Group),
            rest => self.selects_from(inner, self.after_separator(rest)?),
        };
        let as_it_ran = spelled_as(&part.instance, Extent::Instance);
        if as_it_ran.is_some() || part.base == part.instance {
            return as_it_ran;
        }
        spelled_as(&part.base, Extent::Test)
    }

    fn after_separator(self, text: &str) -> Option<&str> {
        let mut separators = self.separators.iter();
        separators.find_map(|separator| text.strip_prefix(separator))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_selector_names_whole_parts() {
        let parts = [
            NameSegment::plain("Cart"),
            NameSegment::with_parameters("test_tax[7]", &['[']),
        ];
        let extent = |selector| NameStyle::PATH.selects(&parts, selector);
        assert_eq!(extent("Cart"), Some(Extent::Group));
        assert_eq!(extent("Cart::test_tax"), Some(Extent::Test));
        assert_eq!(extent("Cart::test_tax[7]"), Some(Extent::Instance));
        assert_eq!(extent("Cart::test"), None);
        assert_eq!(extent("test_tax"), None);
        let unanchored = NameStyle::CLASSES.selects(&parts, "test_tax");
        assert_eq!(unanchored, Some(Extent::Test));
    }
}
