//! What the `CASE` of `FILE::CASE` selects in a file's source. It is the rule by which results are
//! selected, [`NameStyle::selects`], except that one instance or subtest of a test selects that test.

use std::sync::Arc;

use claimgate_model::evidence::RepoPath;
use foldhash::HashMap;
use itertools::Itertools;

use super::{DeclaredTest, Extent, HOLE, NameSegment, NameStyle, RunnerView, titles};

/// A file's groups and tests, arranged so that a selector is tried on few of them.
pub struct FileTests {
    pub all: Arc<Vec<DeclaredTest>>,
    pub style: NameStyle,
    /// Positions in `all`, under each title on their paths.
    by_title: HashMap<Arc<str>, Vec<usize>>,
    /// The positions of those that run under other titles than the source shows.
    renamed: Vec<usize>,
}

/// How well consecutive titles around a test explain a name. The greatest does it best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct NameFit {
    /// The name ends with a title that is not computed, so no other test can be meant.
    is_sure: bool,
    /// Not any name fits.
    is_spelled: bool,
    titles: usize,
}

impl FileTests {
    pub fn of(repository: &RunnerView<'_>, file: &RepoPath, style: NameStyle) -> Arc<Self> {
        repository.remember(&Self::new, file.as_str(), || {
            Self::new(repository.declared(file), style)
        })
    }

    fn new(all: Arc<Vec<DeclaredTest>>, style: NameStyle) -> Self {
        let mut by_title: HashMap<_, Vec<_>> = HashMap::default();
        let mut renamed = Vec::new();
        for (position, declared) in all.iter().enumerate() {
            for title in &declared.path {
                let name = Arc::clone(&title.name);
                by_title.entry(name).or_default().push(position);
            }
            let mut titles = declared.path.iter();
            if titles.any(|it| it.is_computed() || (style.plain_name)(&it.pattern) != *it.name) {
                renamed.push(position);
            }
        }
        Self {
            all,
            style,
            by_title,
            renamed,
        }
    }

    /// The positions of what a selector names, and of all inside that.
    pub fn named(&self, selector: &str) -> Vec<usize> {
        self.named_with(selector, |_| true)
    }

    fn named_with(&self, selector: &str, is_wanted: fn(Extent) -> bool) -> Vec<usize> {
        let mut positions = self.style.positions_ending(selector, &self.by_title);
        positions.retain(|&position| {
            let extent = self.style.selects(&self.all[position].parts(), selector);
            extent.is_some_and(is_wanted)
        });
        positions
    }

    /// Whether the source declares exactly this path.
    pub fn has(&self, parts: &[NameSegment<'_>]) -> bool {
        self.count(parts) > 0
    }

    /// How often the source declares exactly this path.
    pub fn count(&self, parts: &[NameSegment<'_>]) -> usize {
        let bases = || parts.iter().map(|part| &*part.base);
        let namesakes = bases().next_back().and_then(|own| self.by_title.get(own));
        // A path such as `pays > pays` is filed twice under its title.
        let namesakes = namesakes.into_iter().flatten().dedup();
        namesakes
            .filter(|&&position| self.all[position].names().eq(bases()))
            .count()
    }

    /// Whether a joined name starts with the title of an outermost group.
    pub fn has_a_group_starting(&self, name: &str) -> bool {
        name.match_indices(' ').any(|(end, _)| {
            let first = self.by_title.get(&name[..end]).and_then(|all| all.first());
            first.is_some_and(|&position| self.all[position].path.len() == 1)
        })
    }

    /// What it names, or else the tests that it means as they run: `in eur > pays` under
    /// `describe.each(…)('in %s')`, Go's `TestPay/in_euros`, or gtest's `Small/Rows.Pays/0`.
    pub fn selected(&self, selector: &str) -> Vec<usize> {
        let plain = (self.style.plain_name)(selector);
        let mut named = [selector, &plain].into_iter().map(|name| self.named(name));
        if let Some(named) = named.find(|named| !named.is_empty()) {
            return named;
        }
        let mut selected = self.selected_as_written(selector);
        let fit = |&position: &usize| Some((position, self.best_fit(&self.all[position], &plain)?));
        let best = self
            .renamed
            .iter()
            .filter_map(fit)
            .max_set_by_key(|it| it.1);
        match best.first() {
            Some((_, fit)) if fit.is_sure => selected.clear(),
            Some((_, fit)) if fit.is_spelled || !selected.is_empty() => {}
            _ => return selected,
        }
        let fitting = best.into_iter().map(|(position, _)| position);
        fitting.chain(selected).sorted_unstable().dedup().collect()
    }

    /// What it names, or else the tests of which it names an instance or a subtest.
    pub fn selected_as_written(&self, selector: &str) -> Vec<usize> {
        let named = self.named(selector);
        if !named.is_empty() {
            return named;
        }
        let mut selected = self.renamed.clone();
        selected.retain(|&position| self.runs_as(&self.all[position], selector));
        let cuts = selector.rmatch_indices(['[', '(', '/', '<', ':', '>']);
        let starts = cuts.map(|(cut, _)| selector[..cut].trim_end());
        for start in starts.chain(selector.split(" with ").next()) {
            if !selected.is_empty() {
                break;
            }
            selected = self.named_with(start, |extent| extent > Extent::Group);
            selected.retain(|&position| !self.all[position].is_group);
        }
        selected
    }

    /// As [`Self::selected`], without the groups.
    pub fn selected_tests(&self, selector: &str) -> Vec<usize> {
        let mut positions = self.selected(selector);
        positions.retain(|&position| !self.all[position].is_group);
        positions
    }

    /// Whether a selector names what a computed title can become.
    fn runs_as(&self, declared: &DeclaredTest, selector: &str) -> bool {
        let computed = declared.path.split_last().filter(|it| it.0.is_computed());
        let Some((own, around)) = computed else {
            return false;
        };
        self.style.endings(selector).into_iter().any(|ending| {
            let groups = around.iter().map(|title| NameSegment::plain(&*title.name));
            let parts = Vec::from_iter(groups.chain([NameSegment::plain(ending)]));
            titles::fits(&own.pattern, ending) && self.style.selects(&parts, selector).is_some()
        })
    }

    fn best_fit(&self, test: &DeclaredTest, name: &str) -> Option<NameFit> {
        let (style, separator) = (self.style, self.style.separators[0]);
        let titles = Vec::from_iter(test.path.iter().map(|it| (style.plain_name)(&it.pattern)));
        let fit = |(start, end): (usize, usize)| {
            let (ends_with_the_test, titles) = (end + 1 == titles.len(), &titles[start..=end]);
            let pattern = titles.join(separator);
            let is_all_of_it = titles::fits(&pattern, name);
            let is_its_start = || titles::fits(&format!("{pattern}{separator}{HOLE}"), name);
            (is_all_of_it || ends_with_the_test && is_its_start()).then(|| NameFit {
                is_sure: is_all_of_it && titles.last().is_some_and(|last| !last.contains(HOLE)),
                is_spelled: pattern.contains(char::is_alphanumeric),
                titles: titles.len(),
            })
        };
        let starts = 0..if style.anchored { 1 } else { titles.len() };
        let runs = starts.flat_map(|start| (start..titles.len()).map(move |end| (start, end)));
        runs.filter(|_| !test.is_group).filter_map(fit).max()
    }
}
