//! The snapshots of cases, and the golden files and other test data that they open.

use std::{collections::BTreeMap, sync::Arc};

use claimgate_model::evidence::{RepoPath, text::pattern};
use foldhash::HashMap;
use itertools::Itertools;

use super::{
    cases::GuardedCase,
    declaration::ItemKind,
    digest::{CodeDigest, StringLiteral},
    file_items::ItemRef,
    files::rules_of,
    flow::{CaseSet, union_of},
    language::SnapshotFile,
};
use crate::{
    ecosystems::{CodeLoading, language_of},
    outline::HOLE,
    tree::{SourceTree, Unreadable, is_named_as_a_test, is_test_data, is_test_side_by_path},
};

/// A file on the test's side, which a test can open by a string.
pub struct DataFile {
    pub path: RepoPath,
    /// The nearest folder above it that has tests.
    pub owner: String,
    /// Only code in this folder opens it without spelling out the way there. `go test` and
    /// `cargo test` run in a package's folder, so to them `testdata` is never another package's.
    home: String,
}

impl DataFile {
    pub fn at(path: &RepoPath, tree: &SourceTree<'_>) -> Option<Self> {
        let has_tests = |folder: &&str| {
            *tree.remember(&Self::at, folder, || {
                tree.files_under(folder).any(is_named_as_a_test)
            })
        };
        is_test_side_by_path(path).then(|| {
            let owner = path.folders().find(has_tests).unwrap_or_default();
            let project = &tree.projects().all[tree.projects().holding(path)];
            let mut loadings = project.ecosystems.iter().map(|it| it.conventions().loading);
            let is_a_package = loadings.all(|loading| loading == CodeLoading::Compiled);
            let package = Some(project.folder.as_str())
                .filter(|folder| is_a_package && folder.len() > owner.len());
            Self {
                path: path.clone(),
                owner: owner.into(),
                home: package.unwrap_or(owner).into(),
            }
        })
    }

    /// False for a helper, which a string does not open by chance.
    pub fn is_data(&self) -> bool {
        language_of(&self.path).is_none() || is_test_data(self.path.as_str())
    }
}

/// A string that may be a path, in the guarded code of some cases.
struct PathString<'a> {
    /// Without `./` and `../`, and for a glob or a format, the folder before what varies.
    path: &'a str,
    written: &'a StringLiteral,
    item: &'a ItemRef,
    cases: &'a CaseSet,
}

/// The strings in the guarded code of some cases, arranged to tell who opens a file.
pub struct CaseStrings<'a> {
    tree: &'a SourceTree<'a>,
    cases: Vec<&'a GuardedCase>,
    items: Vec<(&'a ItemRef, &'a CaseSet)>,
    by_last_segment: HashMap<&'a str, Vec<PathString<'a>>>,
    /// The cases that have each string, segment of a path, or name of their own.
    words: HashMap<&'a str, CaseSet>,
    own_names: HashMap<&'a str, CaseSet>,
    /// The cases that have a list of this name with this string, as in `fixtures = ["orders"]`.
    listed: HashMap<(&'a str, &'a str), CaseSet>,
    /// For each folder, the cases that name something in it.
    narrowed: HashMap<String, CaseSet>,
}

/// `refund` for `refund.golden`, `shop__tests__refund-2.snap` and `PayTest.refund.verified.txt`.
fn words_of(name: &str) -> impl Iterator<Item = &str> {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let parts = pattern!(r"-[0-9]+(\.|$)|\.|__|[\[@]").split(stem);
    parts.chain([stem, name]).filter(|word| !word.is_empty())
}

/// What [`PathString::path`] has of a string.
fn fixed_part(written: &str) -> &str {
    let path = written.trim_start_matches(['.', '/']);
    let fixed = match path.find(['*', '%', '{']) {
        Some(varying) => &path[..path[..varying].rfind('/').unwrap_or(0)],
        None if written.contains('/') => path,
        // `.env` keeps its dot.
        None => written,
    };
    fixed.trim_end_matches('/')
}

fn last_segment(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub(crate) fn ends_with_segments(path: &str, end: &str) -> bool {
    path.strip_suffix(end)
        .is_some_and(|start| start.is_empty() || start.ends_with('/'))
}

impl<'a> CaseStrings<'a> {
    pub fn new(
        tree: &'a SourceTree<'a>,
        cases: Vec<&'a GuardedCase>,
        items: Vec<(&'a ItemRef, &'a CaseSet)>,
    ) -> Self {
        let [mut words, mut own_names]: [HashMap<&str, CaseSet>; 2] = Default::default();
        let mut by_last_segment: HashMap<&str, Vec<PathString<'_>>> = HashMap::default();
        let mut listed: HashMap<_, CaseSet> = HashMap::default();
        for &(item, cases) in &items {
            let is_a_list = item.declared.kind == ItemKind::Variable && !item.text().contains('{');
            for written in &item.code.strings {
                let (text, imports) = (&*written.text, &item.code.imports);
                if imports.iter().any(|import| import.specifier == text) {
                    continue;
                }
                for word in text.split('/').filter(|_| written.is_a_path).chain([text]) {
                    words.entry(word).or_default().union_with(cases);
                }
                if is_a_list {
                    listed
                        .entry((item.declared.name(), text))
                        .or_default()
                        .union_with(cases);
                }
                let path = fixed_part(text);
                if written.is_a_path || path.contains('.') {
                    let namesakes = by_last_segment.entry(last_segment(path)).or_default();
                    namesakes.push(PathString {
                        path,
                        written,
                        item,
                        cases,
                    });
                }
            }
        }
        for (number, &case) in cases.iter().enumerate() {
            let Some(name) = case.name.last() else {
                continue;
            };
            // insta leaves out the `test_`.
            for name in [name, name.trim_start_matches("test_")] {
                own_names.entry(name).or_default().grow_and_insert(number);
                words.entry(name).or_default().grow_and_insert(number);
            }
        }
        Self {
            tree,
            cases,
            items,
            by_last_segment,
            words,
            own_names,
            listed,
            narrowed: HashMap::default(),
        }
    }

    fn cases_where(&self, is_wanted: impl Fn(&RepoPath) -> bool) -> CaseSet {
        let tests = self.cases.iter().map(|case| case.path());
        tests.positions(is_wanted).collect()
    }

    fn cases_naming(&self, word: &regex::Regex) -> CaseSet {
        let names_it = |item: &ItemRef| item.code.names().any(|name| word.is_match(name));
        let naming = self.items.iter().filter(|(item, _)| names_it(item));
        union_of(naming.map(|&(_, cases)| cases))
    }

    /// The strings that end as `path` does, each with the cases for which it can mean that path.
    fn strings_for(&self, path: &str, home: &str) -> Vec<(&PathString<'a>, CaseSet)> {
        let namesakes = self.by_last_segment.get(last_segment(path));
        let mut found = Vec::new();
        for string in namesakes.into_iter().flatten() {
            if !ends_with_segments(path, string.path) {
                continue;
            }
            let is_spelled_out = string.item.file().folders().any(|folder| {
                RepoPath::joined(folder, string.path).is_some_and(|joined| joined.as_str() == path)
            });
            let mut cases = string.cases.clone();
            if !is_spelled_out && string.item.file().within(home).is_none() {
                // A helper there may read it for a test elsewhere.
                let helpers = self
                    .items
                    .iter()
                    .filter(|(item, _)| item.file().within(home).is_some());
                let helped = union_of(helpers.map(|&(_, cases)| cases));
                cases &= &self.cases_where(|test| test.within(home).is_some()) | &helped;
            }
            found.push((string, cases));
        }
        found
    }

    pub fn open_in_any_way(&mut self, file: &DataFile) -> CaseSet {
        let (by_path, by_name) = (self.open_by_path(file), self.open_by_own_name(file));
        let entry = (last_segment(file.path.folder()), file.path.stem());
        let by_list = union_of(self.listed.get(&entry).filter(|_| file.is_data()));
        union_of(&[by_path, by_name, by_list, self.open_by_folder(file)])
    }

    /// The cases that open a file by a path that is written out.
    pub fn open_by_path(&self, file: &DataFile) -> CaseSet {
        let mut cases = CaseSet::new();
        let (path, folder) = (file.path.as_str(), file.path.folder());
        let above = folder.rsplit_once('/').map_or("", |(above, _)| above);
        let is_at_the_top = folder == file.owner
            || (is_test_data(&format!("{folder}/")) && !is_test_data(&format!("{above}/")));
        for (string, mut found) in self.strings_for(path, &file.home) {
            if !string.written.is_a_path {
                let opens_files = pattern!("(?i-u)^(open|read|load)|path|dir|file|resource");
                found &= self.cases_naming(opens_files);
            }
            // Many folders of fixtures may hold a `package.json`.
            if !is_at_the_top && !string.path.contains('/') && string.item.file().folder() != folder
            {
                let name = last_segment(folder);
                let is_named_so =
                    |test: &RepoPath| test.stem() == name || last_segment(test.folder()) == name;
                found &= &self.cases_where(is_named_so) | &union_of(self.words.get(name));
            }
            if string.written.is_a_path || file.is_data() {
                cases |= found;
            }
        }
        &cases & &self.cases_where(|test| *test != file.path)
    }

    /// The cases for which a snapshot library names the file.
    fn open_by_own_name(&self, file: &DataFile) -> CaseSet {
        let path = file.path.as_str();
        let is_a_snapshot =
            pattern!(r"(?i-u)snap|golden|\.(verified|approved)\.|cassette|baseline").is_match(path);
        if !is_a_snapshot && language_of(&file.path).is_some() {
            return CaseSet::new();
        }
        let names = words_of(file.path.name())
            .filter(|word| is_a_snapshot || word.to_lowercase().starts_with("test"));
        let mut cases = union_of(names.filter_map(|name| self.own_names.get(name)));
        // `a.spec.ts-snapshots/` and `a.test.js.snapshot` do not say whose each snapshot is.
        let holds_all = |test: &RepoPath| {
            path.split('/')
                .any(|segment| segment != test.name() && segment.starts_with(test.name()))
        };
        let of_its_file = self.cases_where(|test| is_a_snapshot && holds_all(test));
        if !of_its_file.is_clear() {
            cases |= &of_its_file & &self.cases_naming(pattern!("napshot|Screenshot"));
        }
        let is_told_apart = |test: &RepoPath| {
            snapshots_of(self.tree, test)
                .is_ok_and(|found| found.is_some_and(|found| found.file == file.path))
        };
        let opens_it = |&case: &usize| {
            let test = self.cases[case].path();
            test.within(&file.home).is_some() && !is_told_apart(test)
        };
        cases.ones().filter(opens_it).collect()
    }

    /// The cases that open a folder above the file, and name either the file or nothing in there.
    fn open_by_folder(&mut self, file: &DataFile) -> CaseSet {
        let mut cases = CaseSet::new();
        let is_data = file.is_data();
        let folders = file.path.folders();
        for folder in folders.take_while(|folder| is_data && *folder != file.owner) {
            let rest = file.path.within(folder).unwrap_or_default();
            let strings = self.strings_for(folder, &file.home).into_iter();
            let openers = strings.map(|(string, found)| (string.written, found));
            let openers = Vec::from_iter(openers.filter(|(written, _)| written.is_a_path));
            for (written, mut found) in openers {
                match written.text.rsplit_once('*') {
                    Some((_, ending))
                        if rest.ends_with(ending) || ending.contains(['{', '[', '?']) => {}
                    Some(_) => continue,
                    None => {
                        let mut others = self.narrowed(folder);
                        others.difference_with(&self.naming(rest));
                        found.difference_with(&others);
                    }
                }
                cases.union_with(&found);
            }
        }
        cases
    }

    /// The cases that have a word for the first segment of a path.
    fn naming(&self, path: &str) -> CaseSet {
        let words = words_of(path.split('/').next().unwrap_or(path));
        union_of(words.filter_map(|word| self.words.get(word)))
    }

    fn narrowed(&mut self, folder: &str) -> CaseSet {
        if !self.narrowed.contains_key(folder) {
            let mut cases = CaseSet::new();
            for file in self.tree.files_under(folder) {
                cases |= self.naming(file.within(folder).unwrap_or_default());
            }
            self.narrowed.insert(folder.into(), cases);
        }
        self.narrowed[folder].clone()
    }
}

/// A file that holds the snapshots of many cases.
pub struct SnapshotEntries {
    pub file: RepoPath,
    /// Sorted by key. Of two with one key, the later one counts.
    entries: Vec<(String, ItemRef)>,
    /// What is no entry and no comment. jest runs it.
    pub rest: Option<ItemRef>,
}

pub fn snapshots_of(
    tree: &SourceTree<'_>,
    test: &RepoPath,
) -> Result<Option<Arc<SnapshotEntries>>, Unreadable> {
    let read = || {
        let Some(found) = rules_of(test).and_then(|rules| rules.snapshots(test, tree)) else {
            return Ok(None);
        };
        let text = tree.text_if_any(&found.file)?;
        let text = text.filter(|text| !text.contains('\0'));
        Ok(text.map(|text| Arc::new(SnapshotEntries::read(found, &text))))
    };
    (*tree.remember(&snapshots_of, test.as_str(), read)).clone()
}

impl SnapshotEntries {
    fn read(snapshots: SnapshotFile, text: &str) -> Self {
        let file = snapshots.file;
        let item = |title: &str, compared: &str, shown: (u64, &str)| {
            let code = CodeDigest::of_words(compared.lines());
            ItemRef::alone(&file, ItemKind::Snapshot, title, code, shown)
        };
        let (mut line, mut counted) = (1, 0);
        let mut entries = BTreeMap::new();
        for found in snapshots.entry.captures_iter(text) {
            let whole = found.get_match();
            line += text[counted..whole.start()].matches('\n').count() as u64;
            counted = whole.start();
            let entry = item(&found[1], &found[2], (line, whole.as_str()));
            entries.insert((snapshots.plain_key)(&found[1]), entry);
        }
        let rest = snapshots.entry.replace_all(text, "");
        let rest = pattern!(r"(?m)^(//|#).*").replace_all(&rest, "");
        let rest = Some(rest.trim()).filter(|rest| !rest.is_empty());
        Self {
            entries: entries.into_iter().collect(),
            rest: rest.map(|rest| item("file", rest, (1, rest))),
            file,
        }
    }

    /// The snapshots of the case whose names fit this pattern, each with the rest of its key.
    pub fn of(&self, pattern: &str) -> Vec<(&str, &ItemRef)> {
        let pattern = pattern.replace(" > ", " ");
        let (start, computed) = pattern
            .split_once(HOLE)
            .map_or((&*pattern, None), |(start, rest)| (start, Some(rest)));
        let is_own = |rest: &str| match computed {
            Some(parts) => parts.split(HOLE).all(|part| rest.contains(part)),
            None => {
                start.is_empty()
                    || pattern!(r"^($|\[|\.[0-9]|: | [0-9]+$| [^ ]+ [0-9]+$)").is_match(rest)
            }
        };
        let first = self.entries.partition_point(|(key, _)| **key < *start);
        let later = self.entries[first..].iter();
        let candidates = later.map_while(|(key, item)| Some((key.strip_prefix(start)?, item)));
        candidates.filter(|(rest, _)| is_own(rest)).collect()
    }
}
