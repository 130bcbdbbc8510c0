//! What the `CASE` of `FILE::CASE` selects in a file's source. It is the rule by which results are
//! selected, [`NameStyle::selects`], except that one instance or subtest of a test selects that test.

use std::sync::Arc;

use claimgate_model::evidence::RepoPath;
use foldhash::HashMap;
use itertools::Itertools;

use super::{
    DeclaredTest, Extent, HOLE, NameSegment, NameStyle, RunnerView, declared::DeclaredTitle, titles,
};

/// A file's groups and tests, arranged so that a selector is tried on few of them.
pub struct FileTests {
    pub all: Arc<Vec<DeclaredTest>>,
    pub style: NameStyle,
    /// Positions in `all`, under each title on their paths.
    by_title: HashMap<Arc<str>, Vec<usize>>,
    /// The positions of those with a computed title on their paths.
    computed: Vec<usize>,
    /// The tests whose titles the runner spells otherwise, under each start of their paths.
    by_plain_path: HashMap<String, Vec<usize>>,
}

/// How well consecutive titles around a test explain a name. The greatest does it best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct NameFit {
    /// Not any name fits.
    is_spelled: bool,
    titles: usize,
    /// The name ends in a title that is written out.
    is_sure: bool,
}

impl FileTests {
    pub fn of(repository: &RunnerView<'_>, file: &RepoPath, style: NameStyle) -> Arc<Self> {
        repository.remember(&Self::new, file.as_str(), || {
            Self::new(repository.declared(file), style)
        })
    }

    fn new(all: Arc<Vec<DeclaredTest>>, style: NameStyle) -> Self {
        let mut by_title: HashMap<_, Vec<_>> = HashMap::default();
        let mut by_plain_path: HashMap<_, Vec<_>> = HashMap::default();
        for (position, declared) in all.iter().enumerate() {
            for title in &declared.path {
                let name = Arc::clone(&title.name);
                by_title.entry(name).or_default().push(position);
            }
            let plain = Vec::from_iter(declared.names().map(style.plain_name));
            if !declared.names().eq(&plain) {
                for end in 1..=plain.len() {
                    let start = plain[..end].join(style.separators[0]);
                    by_plain_path.entry(start).or_default().push(position);
                }
            }
        }
        let is_computed = |it: &DeclaredTest| it.path.iter().any(DeclaredTitle::is_computed);
        Self {
            computed: all.iter().positions(is_computed).collect(),
            all,
            style,
            by_title,
            by_plain_path,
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

    /// Whether it names a test or group that is written out, as the source or the runner spells it.
    pub fn writes_out(&self, selector: &str) -> bool {
        !self.named(selector).is_empty() || self.by_plain_path.contains_key(selector)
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

    /// What it names, and the tests that it may mean as they run: `in eur > pays` under
    /// `describe.each(…)('in %s')`, Go's `TestPay/in_euros`, or gtest's `Small/Rows.Pays/0`.
    pub fn selected(&self, selector: &str) -> Vec<usize> {
        let plain = (self.style.plain_name)(selector);
        let mut selected = self.named(&plain);
        selected.extend(self.named(selector));
        selected.extend(self.by_plain_path.get(&*plain).into_iter().flatten());
        if selected.is_empty() {
            selected = self.fitting(selector, &plain);
        } else if plain != selector {
            // Go's `zero#01` may also be a table's row.
            selected.extend(self.running_as(selector));
        }
        selected.into_iter().sorted_unstable().dedup().collect()
    }

    /// The tests that a selector may mean when no written titles spell it.
    fn fitting(&self, selector: &str, plain: &str) -> Vec<usize> {
        let fit = |&position: &usize| Some((position, self.best_fit(position, plain)?));
        let fits = self.computed.iter().filter_map(fit);
        let best = fits.max_set_by_key(|(_, fit)| (fit.is_spelled, fit.titles));
        let mut tests = self.running_as(selector);
        if !best.is_empty() && best.iter().all(|(_, fit)| fit.is_sure) {
            // A title that is wholly computed is no rival of one that is written out.
            tests.retain(|&at| {
                !self.all[at]
                    .path
                    .last()
                    .is_some_and(DeclaredTitle::is_blank)
            });
        } else if !tests.is_empty() && best.iter().any(|(_, fit)| fit.is_spelled && fit.titles > 1)
        {
            // Nor is one that is written in another group than that which the name spells.
            tests.retain(|&at| {
                let (own, is_spelled) = (&self.all[at], |fit: NameFit| fit.is_spelled);
                let groups = own.path.split_last().map_or(&[][..], |(_, groups)| groups);
                // A function that is written around that group may be called in it.
                let is_around = |&(named, _): &(usize, NameFit)| {
                    let mut titles = groups.iter().zip(self.all[named].names());
                    titles.all(|(group, name)| group.is_computed() || *group.name == *name)
                };
                best.iter().any(is_around) || self.best_fit(at, plain).is_none_or(is_spelled)
            });
        } else if tests.is_empty() {
            // A helper may make it inside another test.
            tests = self.with_an_instance(selector);
        }
        let is_likely = |(_, fit): &&(usize, NameFit)| fit.is_spelled || !tests.is_empty();
        let likely = Vec::from_iter(best.iter().filter(is_likely).map(|(position, _)| *position));
        tests.extend(likely);
        if !tests.is_empty() {
            // A function may declare it, and be called in any group.
            let endings = self.style.endings(selector);
            let mut shared = self.style.positions_ending(selector, &self.by_title);
            shared.retain(|&at| {
                let test = &self.all[at];
                test.may_repeat && endings.contains(&&*self.style.join(test.names()))
            });
            tests.extend(shared);
        }
        tests
    }

    /// Whether it names something, or an instance or a subtest of that.
    pub fn selects_as_written(&self, selector: &str) -> bool {
        let ways = [Self::named, Self::running_as, Self::with_an_instance];
        ways.iter().any(|find| !find(self, selector).is_empty())
    }

    /// The tests of which it names an instance or a subtest.
    fn with_an_instance(&self, selector: &str) -> Vec<usize> {
        let cuts = selector.rmatch_indices(['[', '(', '/', '<', ':', '>']);
        let starts = cuts.map(|(cut, _)| selector[..cut].trim_end());
        let mut tests = starts.chain(selector.split(" with ").next()).map(|start| {
            let mut named = self.named_with(start, |extent| extent > Extent::Group);
            named.retain(|&position| !self.all[position].is_group);
            named
        });
        tests.find(|tests| !tests.is_empty()).unwrap_or_default()
    }

    /// As [`Self::selected`], without the groups.
    pub fn selected_tests(&self, selector: &str) -> Vec<usize> {
        let mut positions = self.selected(selector);
        positions.retain(|&position| !self.all[position].is_group);
        positions
    }

    /// Those whose own title is computed, and can become what a selector names.
    fn running_as(&self, selector: &str) -> Vec<usize> {
        let endings = self.style.endings(selector);
        let runs_as = |&position: &usize| {
            let path = self.all[position].path.split_last();
            let Some((own, around)) = path.filter(|(own, _)| own.is_computed()) else {
                return false;
            };
            endings.iter().any(|&ending| {
                let groups = around.iter().map(|title| NameSegment::plain(&*title.name));
                let parts = Vec::from_iter(groups.chain([NameSegment::plain(ending)]));
                titles::fits(&own.pattern, ending) && self.style.selects(&parts, selector).is_some()
            })
        };
        self.computed.iter().copied().filter(runs_as).collect()
    }

    fn best_fit(&self, position: usize, name: &str) -> Option<NameFit> {
        let test = Some(&self.all[position]).filter(|it| !it.is_group)?;
        let (style, separator) = (self.style, self.style.separators[0]);
        let titles = Vec::from_iter(test.path.iter().map(|it| (style.plain_name)(&it.pattern)));
        let fit = |(start, end): (usize, usize)| {
            let pattern = titles[start..=end].join(separator);
            let is_all_of_it = titles::fits(&pattern, name);
            let is_its_start = || titles::fits(&format!("{pattern}{separator}{HOLE}"), name);
            let fit = NameFit {
                is_spelled: pattern.contains(char::is_alphanumeric),
                titles: end + 1 - start,
                is_sure: is_all_of_it && !titles[end].contains(HOLE),
            };
            (is_all_of_it || end + 1 == titles.len() && is_its_start()).then_some(fit)
        };
        let starts = 0..if style.anchored { 1 } else { titles.len() };
        let runs = starts.flat_map(|start| (start..titles.len()).map(move |end| (start, end)));
        runs.filter_map(fit).max()
    }
}
