//! Finds an input's paths in a sorted list, without trying every glob on every path.

use std::{
    ops::Range,
    sync::{
        OnceLock,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use foldhash::HashMap;

use super::{
    PathPattern,
    glob_text::{alternatives, literal_parts, literal_start},
};
use crate::evidence::RepoPath;

/// Up to this many paths, trying a glob on each is quicker than asking the index.
const FEW: usize = 64;
/// Building the index costs about as much as trying this many globs on every path.
const SCANS_BEFORE_INDEXING: usize = 8;

/// For every three bytes in a row, the positions of the paths that hold them.
type Trigrams = HashMap<[u8; 3], Vec<u32>>;

/// Belongs to one list, which every call must pass again.
#[derive(Debug, Default)]
pub struct Search {
    scanned: AtomicUsize,
    trigrams: OnceLock<Trigrams>,
}

/// An item of a list that is sorted by path.
pub trait HasPath {
    fn path(&self) -> &RepoPath;
}

impl HasPath for RepoPath {
    fn path(&self) -> &RepoPath {
        self
    }
}

impl<T> HasPath for (RepoPath, T) {
    fn path(&self) -> &RepoPath {
        &self.0
    }
}

pub fn position(sorted: &[impl HasPath], path: &str) -> Option<usize> {
    sorted
        .binary_search_by(|item| item.path().as_str().cmp(path))
        .ok()
}

pub fn starting_with(sorted: &[impl HasPath], prefix: &str) -> Range<usize> {
    let start = sorted.partition_point(|item| item.path().as_str() < prefix);
    start..start + sorted[start..].partition_point(|item| item.path().as_str().starts_with(prefix))
}

/// The paths in a folder and below it.
pub fn under(sorted: &[impl HasPath], folder: &str) -> Range<usize> {
    match folder {
        "" => 0..sorted.len(),
        _ => starting_with(sorted, &format!("{folder}/")),
    }
}

/// The paths that the input names when it is read as a plain file or folder.
pub fn named_literally(sorted: &[impl HasPath], input: &PathPattern) -> Vec<usize> {
    let file = position(sorted, input.literal());
    file.into_iter()
        .chain(under(sorted, input.literal()))
        .collect()
}

impl Search {
    /// The paths that the input names when it is read as a glob, in order.
    pub fn named_as_a_glob(&self, sorted: &[impl HasPath], input: &PathPattern) -> Vec<usize> {
        if !input.is_glob() {
            return Vec::new();
        }
        let mut found = self.candidates(sorted, input.pattern().as_str());
        // A copy, so that thousands of compiled globs are not all kept.
        let input = PathPattern::new(input.pattern().clone());
        found.retain(|&position| input.matches(sorted[position].path()));
        found
    }

    fn candidates(&self, sorted: &[impl HasPath], glob: &str) -> Vec<usize> {
        let mut found = Vec::new();
        for glob in alternatives(glob) {
            let range = starting_with(sorted, literal_start(&glob));
            let narrowed = self
                .trigrams_for(sorted, range.len())
                .and_then(|trigrams| holding_all(trigrams, &literal_parts(&glob), &range));
            found.extend(narrowed.unwrap_or_else(|| range.collect()));
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// `None` while a scan of this many paths is the cheaper way.
    fn trigrams_for(&self, sorted: &[impl HasPath], scan: usize) -> Option<&Trigrams> {
        let pays_off = scan > FEW
            && self.scanned.fetch_add(scan, Relaxed) > SCANS_BEFORE_INDEXING * sorted.len();
        pays_off.then(|| self.trigrams.get_or_init(|| index(sorted)))
    }
}

fn index(sorted: &[impl HasPath]) -> Trigrams {
    let mut trigrams = Trigrams::default();
    for (position, item) in (0..).zip(sorted) {
        for trigram in format!("/{}/", item.path()).as_bytes().array_windows() {
            let positions = trigrams.entry(*trigram).or_default();
            if positions.last() != Some(&position) {
                positions.push(position);
            }
        }
    }
    trigrams
}

/// The positions in `range` that may hold every part. `None` when no part is long enough to tell.
fn holding_all(trigrams: &Trigrams, parts: &[String], range: &Range<usize>) -> Option<Vec<usize>> {
    let mut lists: Vec<&[u32]> = parts
        .iter()
        .flat_map(|part| part.as_bytes().array_windows::<3>())
        .map(|trigram| trigrams.get(trigram).map_or(&[][..], Vec::as_slice))
        .collect();
    lists.sort_unstable_by_key(|list| list.len());
    let (rarest, others) = lists.split_first()?;
    let is_in_all = |position: &&u32| {
        others
            .iter()
            .all(|list| list.binary_search(position).is_ok())
    };
    let positions = rarest.iter().filter(is_in_all).map(|&it| it as usize);
    Some(
        positions
            .filter(|position| range.contains(position))
            .collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn input(pattern: &str) -> PathPattern {
        PathPattern::new(RepoPath::new(pattern))
    }

    fn joined(random: &mut fastrand::Rng, pieces: &[&str], most: usize) -> String {
        let count = random.usize(1..=most);
        (0..count)
            .map(|_| pieces[random.usize(..pieces.len())])
            .collect()
    }

    #[test]
    fn the_index_finds_what_trying_every_path_finds() {
        let mut random = fastrand::Rng::with_seed(7);
        let names = ["ab", "b", "a/", "bc/", ".py", "_1"];
        let paths = (0..400).filter_map(|_| RepoPath::typed(&joined(&mut random, &names, 6)));
        let paths = Vec::from_iter(std::collections::BTreeSet::from_iter(paths));
        let pieces = [
            "ab",
            "b",
            "a/",
            "/",
            ".py",
            "_1",
            "*",
            "*",
            "**/",
            "/**",
            "?",
            "[ab]",
            "[!/]",
            "{a/,b}",
            "{**/b,_1}",
        ];
        let (search, mut found) = (Search::default(), 0);
        for _ in 0..1500 {
            let input = input(&format!("*{}", joined(&mut random, &pieces, 5)));
            if !input.is_glob() {
                continue;
            }
            let expected = Vec::from_iter((0..paths.len()).filter(|&at| input.matches(&paths[at])));
            assert_eq!(
                search.named_as_a_glob(&paths, &input),
                expected,
                "{input:?}"
            );
            found += usize::from(!expected.is_empty());
        }
        assert!(found > 300 && search.trigrams.get().is_some());
    }

    #[test]
    fn a_suffix_or_braces_leave_few_candidates() {
        let mut paths =
            Vec::from_iter((0..2000).map(|n| RepoPath::new(&format!("src/core_{n}_impl.py"))));
        paths.sort();
        let search = Search::default();
        for _ in 0..=SCANS_BEFORE_INDEXING {
            search.candidates(&paths, "**/*.py");
        }
        assert_eq!(search.candidates(&paths, "src/**/*_1234_impl.py").len(), 1);
        assert_eq!(
            search.candidates(&paths, "{src,lib}/*_{170,180}_*").len(),
            2
        );
    }
}
