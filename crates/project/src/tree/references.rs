//! What a file imports, and the paths that it names. This needs no parser, so it serves every
//! language, and files that do not parse.

use std::sync::Arc;

use claimgate_model::evidence::{RepoPath, text::pattern};
use foldhash::HashSet;
use itertools::Itertools;

use super::{SourceTree, Unreadable};
use crate::ecosystems::{CodeLoading, ecosystem_of};

const MAX_PATH_BYTES: usize = 300;

#[derive(Default)]
pub(crate) struct FileReferences {
    pub imports: Vec<String>,
    /// What may be a path. A pattern is cut to its folder, unless it has none, as `*.md`.
    pub paths: Vec<WrittenPath>,
    /// Words that may name a test file, each as [`name_key`] gives it.
    pub test_names: Vec<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct WrittenPath {
    pub text: String,
    /// It is written from its file's folder, as with `../` or after `__dirname`.
    pub is_anchored: bool,
}

impl From<String> for WrittenPath {
    fn from(text: String) -> Self {
        let is_anchored = text.trim_start_matches("./").starts_with("../");
        Self { text, is_anchored }
    }
}

impl FileReferences {
    fn read(file: &RepoPath, text: &str) -> Self {
        let ecosystem = ecosystem_of(file);
        let settings = ecosystem
            .filter(|own| own.conventions().is_manifest(file))
            .map(|own| own.settings_in_manifest(file, text));
        let text = settings.as_deref().unwrap_or(text);
        let imports = sorted(ecosystem.map_or_else(Vec::new, |own| own.imports(file, text)));
        let conventions = ecosystem.map(|own| own.conventions());
        let quotes_paths =
            conventions.is_some_and(|own| own.is_source(file) && !own.has_bare_words);
        let mut paths = paths_in(text, quotes_paths);
        // `./pay` in an import has one meaning, while a path is tried from several folders.
        paths.retain(|path| !path.text.contains('/') || imports.binary_search(&path.text).is_err());
        let mut test_names = Vec::new();
        if conventions.is_some_and(|own| own.loading == CodeLoading::Named) {
            let words = pattern!(r"(?-u)\w*(?:[Tt]est|[Ss]pec|IT\b)\w*").find_iter(text);
            test_names.extend(words.map(|word| name_key(word.as_str())));
        }
        Self {
            imports,
            paths,
            test_names: sorted(test_names),
        }
    }
}

/// What `PayTest` and `pay_test` have in common.
pub(crate) fn name_key(name: &str) -> String {
    let letters = name.chars().filter(|letter| letter.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}

fn sorted<T: Ord>(mut words: Vec<T>) -> Vec<T> {
    words.sort_unstable();
    words.dedup();
    words
}

/// Where paths are quoted, a word without a slash counts only on a line with a string.
fn paths_in(text: &str, quotes_paths: bool) -> Vec<WrittenPath> {
    let mut found = Vec::new();
    for line in text.lines().map(str::trim_start) {
        let has_a_string = memchr::memchr3(b'"', b'\'', b'`', line.as_bytes()).is_some();
        if quotes_paths && !has_a_string && !line.contains('/') || is_a_comment(line) {
            continue;
        }
        let line = match line.contains(r"..\") {
            true => &line.replace(r"\\", "/").replace('\\', "/"),
            false => line,
        };
        let mut start = 0;
        for word in line.as_bytes().split(|byte| !is_in_a_path(*byte)) {
            let end = start + word.len();
            if word.contains(&b'/') || word.contains(&b'.') && (has_a_string || !quotes_paths) {
                found.extend(path_at(&line[..start], &line[start..end], &line[end..]));
            }
            start = end + 1;
        }
        if has_a_string {
            let is_a_name = |string: &&str| {
                let extension = string.rsplit_once('.').map_or("", |(_, end)| end);
                (1..5).contains(&extension.len())
                    && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
                    && string.contains(' ')
            };
            found.extend(line.split(['"', '\'']).filter(is_a_name).map(String::from));
        }
    }
    let all = found
        .into_iter()
        .map(WrittenPath::from)
        .chain(joined_paths(text));
    let may_be_one =
        |path: &str| path.len() <= MAX_PATH_BYTES && path.contains(char::is_alphanumeric);
    sorted(all.filter(|path| may_be_one(&path.text)).collect())
}

fn is_in_a_path(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_-./@*+".contains(&byte)
}

/// A comment that a compiler obeys, such as `//go:embed`, counts as code.
fn is_a_comment(line: &str) -> bool {
    let starts = ["//", "# ", "* ", "/*", "<!--"];
    let orders = [
        "#include",
        "#cgo",
        "//go:",
        "<reference",
        "-environment",
        "include \"",
    ];
    starts.iter().any(|start| line.starts_with(start))
        && !orders.iter().any(|order| line.contains(order))
}

fn path_at(before: &str, word: &str, after: &str) -> Option<String> {
    let follows_a_folder = || {
        let near = &before.as_bytes()[before.len().saturating_sub(24)..];
        pattern!(r"(?i-u)dir|folder|root|pwd|cwd|\b(repo|here)\b")
            .is_match(&String::from_utf8_lossy(near))
    };
    let path = match word {
        _ if after.starts_with('(') => return None,
        _ if before.ends_with("file:") => format!("./{}", word.trim_start_matches('/')),
        // `$ROOT/x` and `%(here)s/x`.
        _ if before.ends_with(['$', ')']) && !word.starts_with(['.', '/']) => {
            format!("./{}", word.split_once('/')?.1)
        }
        _ if word.starts_with("//") => return None,
        _ if word.starts_with("/.") || word.starts_with('/') && follows_a_folder() => {
            format!(".{word}")
        }
        _ => word
            .trim_start_matches("-I")
            .trim_start_matches("-L")
            .into(),
    };
    // In `libs/{name}` and `libs/%s`, the path goes on with a value.
    let goes_on = after.starts_with(['{', '%', '$', '?']);
    let Some(varying) = path.find('*').or(goes_on.then_some(path.len())) else {
        return Some(path);
    };
    Some(match path[..varying].rfind('/') {
        Some(slash) if path[..slash].contains(char::is_alphanumeric) => path[..=slash].into(),
        _ => format!("*.{}", path.rsplit_once("*.")?.1),
    })
}

/// Strings in a row that a function or `/` makes one path of. Even one bare word is a path there,
/// and so is a working folder, and `docs` as the argument of any function but `get`.
fn joined_paths(text: &str) -> impl Iterator<Item = WrittenPath> {
    let joined = pattern!(
        r#"(?x) (?: (?: [jJ]oin(?:path)? | path\.resolve | Path(?:Buf)?(?:::[a-z]+|s?\.(?:get|of|Combine))? | expand_path
                | listdir | [wW]alk(?:Dir)? | [rR]ead_?[dD]ir(?:Sync)? | DirFS | File | [cC]hdir | current_dir )
            \( [^"'()\[]* (?: \([^"')]*\)+ [^"'()\[]* )?
            | resolve\( [A-Za-z_.]+ , \s* | [A-Za-z_)\]] \s*/\x20 | (?: cwd | \.Dir ) \x20?[=:]\x20? )
        (?: ["'][^"'\s]*["'] (?: \s*[,/]\s* | \)\s*/\s* | \)\s*\.join\( )? )+ | \( ["']docs["']"#
    );
    joined.find_iter(text).filter_map(|call| {
        let before = &text[..call.start() + call.as_str().find(['"', '\''])?];
        if call.as_str().starts_with('(') && before.ends_with("get(") {
            return None;
        }
        let parts = call.as_str().split(['"', '\'']).skip(1).step_by(2);
        let path = format!("./{}", Vec::from_iter(parts).join("/"));
        let end = path.find(['{', '%', '$']).unwrap_or(path.len());
        let mut path = WrittenPath::from(path_at("", &path[..end], &path[end..])?);
        let mut anchors = ["(__dirname,", "(__file__).parent /", "(__file__),"].iter();
        path.is_anchored |= anchors.any(|anchor| before.trim_end().ends_with(anchor));
        Some(path)
    })
}

/// The names of a tree's files and folders, to dismiss most words at one look.
fn names_in(tree: &SourceTree<'_>) -> HashSet<Box<str>> {
    let mut names = HashSet::default();
    for name in tree.files().flat_map(|file| file.as_str().split('/')) {
        if !names.contains(name) {
            names.insert(name.into());
        }
    }
    names
}

impl SourceTree<'_> {
    /// Of a manifest, only the runner's settings are looked at.
    pub(crate) fn references(&self, file: &RepoPath) -> Result<Arc<FileReferences>, Unreadable> {
        self.parsed(file, FileReferences::read)
    }

    /// What the paths in some text of a manifest or settings file lead to.
    pub(crate) fn paths_named_in(&self, file: &RepoPath, text: &str) -> Vec<RepoPath> {
        let paths = paths_in(text, false);
        let found = paths
            .iter()
            .flat_map(|path| self.paths_named(file, &path.text, true));
        found.collect()
    }

    /// The files and folders that a path in `file` may mean. Code can be run from anywhere, so each
    /// folder above it is tried. An anchored path is meant from the file's own folder, if it is there.
    /// In another project, a path that is not there may be a build's output.
    pub(crate) fn paths_named(
        &self,
        file: &RepoPath,
        written: &str,
        is_anchored: bool,
    ) -> Vec<RepoPath> {
        let names = written.split('/');
        let mut names = names.skip_while(|name| matches!(*name, "" | "." | ".."));
        let known = self.names.get_or_init(|| names_in(self));
        if !names.clone().next().is_some_and(|it| known.contains(it)) {
            return Vec::new();
        }
        let downwards = names.join("/");
        // `/api` is more likely an address than the folder `api`, and `a.b` is no folder at all.
        let is_deep = downwards.trim_end_matches('/').contains('/');
        let may_be_a_folder = written.contains('/') && (is_deep || !written.starts_with('/'));
        let exists = |path: &RepoPath| {
            self.snapshot.get(path.as_str()).is_some()
                || may_be_a_folder && self.is_folder(path.as_str())
        };
        let is_in_another_project = |path: &RepoPath| {
            let is_plainly_a_path = written.starts_with('.') || !path.extension().is_empty();
            is_plainly_a_path && file.within(self.project_of(path)).is_none()
        };
        let beside = RepoPath::joined(file.folder(), written).filter(|_| is_anchored);
        if let Some(path) = beside.clone().filter(exists) {
            return vec![path];
        }
        let paths = file.folders();
        let paths = paths.filter_map(|base| RepoPath::joined(base, &downwards));
        let (mut found, mut absent): (Vec<_>, Vec<_>) = paths.partition(exists);
        if !found.is_empty() {
            absent = Vec::from_iter(beside);
        }
        found.extend(absent.into_iter().filter(is_in_another_project));
        found
    }
}
