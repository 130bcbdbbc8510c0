//! Drafts advisory claims from real test files.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::{
    evidence::{RepoPath, Runner, text::pattern},
    gate::IndexedRevision,
};

/// More drafts than this are a chore, not a start.
const MOST: usize = 20;

/// `refund` for `test_refund.py`, `refund.test.ts` and `RefundTest.java`.
fn subject(test: &RepoPath) -> String {
    let stem =
        pattern!(r"^tests?_|[._-](test|spec|unittest)s?$|Tests?$").replace_all(test.stem(), "");
    let folder = test
        .folder()
        .rsplit('/')
        .find(|folder| !matches!(*folder, "" | "src" | "test" | "tests" | "__tests__"));
    match (&*stem, folder) {
        ("index" | "mod" | "main" | "lib" | "test" | "tests", Some(folder)) => folder.into(),
        _ => stem.into(),
    }
}

/// The file with the test's name that is nearest to it, or else the project's source folder.
fn implementation(
    revision: &IndexedRevision<'_>,
    by_name: &HashMap<String, Vec<&RepoPath>>,
    test: &RepoPath,
) -> Option<String> {
    let runner = Runner::of(test);
    if runner == Runner::Crate
        && test.folder().split('/').any(|folder| folder == "src")
        && !test.stem().contains("test")
    {
        return Some(test.to_string());
    }
    let shared = |file: &RepoPath| {
        file.folder()
            .split('/')
            .filter(|folder| test.folder().split('/').any(|own| own == *folder))
            .count()
    };
    let namesakes = by_name
        .get(&subject(test).to_lowercase())
        .into_iter()
        .flatten()
        .filter(|file| Runner::of(file) == runner);
    if let Some(nearest) =
        namesakes.max_by_key(|file| (shared(file), std::cmp::Reverse(file.as_str().len())))
    {
        return Some(nearest.to_string());
    }
    let snapshot = &revision.tree.snapshot;
    let beside = test
        .folders()
        .flat_map(|folder| {
            ["src/main", "src", "lib", "index.js"].map(|name| RepoPath::joined(folder, name))
        })
        .flatten();
    let mut existing = beside.filter(|path| {
        snapshot.file(path.as_str()).is_some() || !snapshot.under(path.as_str()).is_empty()
    });
    let package = || {
        snapshot
            .files()
            .iter()
            .map(|(file, _)| file)
            .find(|file| file.name() == "__init__.py" && !file.as_str().contains("test"))
    };
    existing.next().map(|path| path.to_string()).or_else(|| {
        Some(
            package()
                .filter(|_| runner == Runner::Pytest)?
                .folder()
                .into(),
        )
    })
}

/// Plain where YAML reads it as the same text, and otherwise quoted.
pub fn scalar(text: &str) -> String {
    let is_plain = pattern!(r"^[A-Za-z_][A-Za-z0-9_./-]*$").is_match(text)
        && !pattern!(r"(?i)^(null|true|false|yes|no|on|off|y|n|nan|inf)$").is_match(text);
    if is_plain {
        text.into()
    } else {
        serde_json::Value::from(text).to_string()
    }
}

/// The entries of `claims:`, one for each of the first few tests.
pub fn entries(
    revision: &IndexedRevision<'_>,
    tests: &[RepoPath],
    taken: impl IntoIterator<Item = String>,
) -> Vec<String> {
    let mut by_name: HashMap<String, Vec<&RepoPath>> = HashMap::default();
    for (file, _) in revision
        .tree
        .snapshot
        .files()
        .iter()
        .filter(|(file, _)| !pattern!(r"(?i)test|spec|example|docs/").is_match(file.as_str()))
    {
        let name = if file.stem() == "__init__" {
            file.folder().rsplit('/').next().unwrap_or_default().into()
        } else {
            subject(file)
        };
        by_name
            .entry(name.trim_start_matches('_').to_lowercase())
            .or_default()
            .push(file);
    }
    let mut ids = BTreeSet::from_iter(taken);
    let entries = tests.iter().take(MOST).map(|test| {
        let stem = pattern!(r"[^a-z0-9]+").replace_all(&subject(test).to_lowercase(), "-").trim_matches('-').to_owned();
        let stem = if stem.is_empty() { "claim".into() } else { stem };
        let mut id = stem.clone();
        for number in 2.. {
            if ids.insert(id.clone()) {
                break;
            }
            id = format!("{stem}-{number}");
        }
        let implementation = implementation(revision, &by_name, test)
            .map_or("  # the files that keep this promise".into(), |path| format!(" {}", scalar(&path)));
        let text = scalar(&format!("{} behaves as its tests describe", subject(test)));
        format!(
            "  - id: {}\n    claim: {text}\n    status: advisory\n    implementation:{implementation}\n    test: {}\n",
            scalar(&id),
            scalar(test.as_str())
        )
    });
    entries.collect()
}
