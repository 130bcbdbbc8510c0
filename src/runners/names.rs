//! A case's name in parts, and what `FILE::CASE` selects.

use std::borrow::Cow;

use crate::formats::model::Role;

/// One level of a name: a class, a module, a `describe` or the test itself.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Part<'a> {
    /// As the source has it, which all parametrised instances share.
    pub base: Cow<'a, str>,
    /// As it ran.
    pub instance: Cow<'a, str>,
}

impl<'a> Part<'a> {
    pub fn plain(text: impl Into<Cow<'a, str>>) -> Self {
        let text = text.into();
        Self {
            base: text.clone(),
            instance: text,
        }
    }

    pub fn new(base: &'a str, instance: &'a str) -> Self {
        Self {
            base: base.into(),
            instance: instance.into(),
        }
    }

    /// A name whose parameters start at the first of `openers`.
    pub fn with_parameters(text: &'a str, openers: &[char]) -> Self {
        let base = text
            .split(openers)
            .next()
            .map(str::trim_end)
            .filter(|base| !base.is_empty());
        Self::new(base.unwrap_or(text), text)
    }
}

#[derive(Clone, Debug, Default)]
pub struct CaseName<'a> {
    pub parts: Vec<Part<'a>>,
    /// What the name or the source shows the record to stand for.
    pub role: Role,
    /// The source marks it as a todo or an expected failure, which its report may hide.
    pub not_a_pass: bool,
}

impl<'a> CaseName<'a> {
    pub fn of(parts: impl IntoIterator<Item = Part<'a>>) -> Self {
        Self {
            parts: parts.into_iter().collect(),
            ..Self::default()
        }
    }

    pub fn whole_if(self, is_whole: bool) -> Self {
        Self {
            role: if is_whole { Role::Whole } else { self.role },
            ..self
        }
    }
}

/// How far into a name a selector reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// A class, module or `describe` around the case.
    Group,
    /// The test, of which the case is one instance.
    Test,
    Instance,
}

/// How an ecosystem writes names.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    /// What may stand between parts. The first is used to show a name.
    pub separators: &'static [&'static str],
    /// Whether a selector must start at the outermost part.
    pub anchored: bool,
    /// How many parts name a test; further ones are its subtests.
    pub test_depth: usize,
}

impl Style {
    pub const PATH: Self = Self {
        separators: &["::"],
        anchored: true,
        test_depth: usize::MAX,
    };
    pub const TITLES: Self = Self {
        separators: &[" > ", "::", " "],
        anchored: false,
        ..Self::PATH
    };
    pub const CLASSES: Self = Self {
        separators: &["::", ".", "#", "$"],
        anchored: false,
        ..Self::PATH
    };

    pub fn show(self, parts: &[Part<'_>]) -> String {
        parts
            .iter()
            .map(|part| &*part.instance)
            .collect::<Vec<_>>()
            .join(self.separators[0])
    }

    /// Whether `selector` names whole, consecutive parts. It never matches a piece of one.
    pub fn reach(self, parts: &[Part<'_>], selector: &str) -> Option<Reach> {
        let starts = if self.anchored { 0..1 } else { 0..parts.len() };
        starts
            .filter_map(|start| self.reach_from(&parts[start..], selector))
            .max()
    }

    /// The ends of a selector that may be the last part that it names.
    pub fn endings(self, selector: &str) -> impl Iterator<Item = &str> {
        let tails = selector.char_indices().map(|(at, _)| &selector[at..]);
        let after_a_separator = tails.flat_map(move |tail| {
            self.separators
                .iter()
                .filter_map(move |separator| tail.strip_prefix(separator))
        });
        after_a_separator.chain([selector])
    }

    fn reach_from(self, parts: &[Part<'_>], selector: &str) -> Option<Reach> {
        let (part, inner) = parts.split_first()?;
        let forms = [(&part.instance, Reach::Instance), (&part.base, Reach::Test)];
        forms
            .into_iter()
            .take(if part.base == part.instance { 1 } else { 2 })
            .find_map(|(form, reach)| match selector.strip_prefix(&**form)? {
                "" if inner.is_empty() => Some(reach),
                "" => Some(Reach::Group),
                rest => self.reach_from(
                    inner,
                    self.separators
                        .iter()
                        .find_map(|separator| rest.strip_prefix(separator))?,
                ),
            })
    }
}

/// The one declared name that a shortened selector ends, such as `tests::adds` for `adds`.
pub fn completed(name: &str, declared: &[String]) -> Option<String> {
    let is_known = |full: &String| {
        full.strip_prefix(name)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
    };
    let mut prefixes = declared.iter().filter_map(|full| {
        full.strip_suffix(name)
            .filter(|prefix| prefix.ends_with("::"))
    });
    let only = prefixes
        .next()
        .filter(|_| prefixes.next().is_none() && !declared.iter().any(is_known))?;
    Some(format!("{only}{name}"))
}
