//! The fuzz target that `.ci/fuzz` builds. `READER` says what the input is. Nothing may panic or hang.
#![no_main]
#![allow(dead_code, unused_imports, unfulfilled_lint_expectations)]

mod claims;
mod evidence;
mod formats;
mod languages;
mod runners;

use std::sync::LazyLock;

use evidence::{BlobId, Entry, Ledger, RepoPath, RunnerSettings, Snapshot, TestRef};
use languages::Sources;
use runners::{ClaimsFile, Index};

static READER: LazyLock<String> = LazyLock::new(|| std::env::var("READER").expect("READER is set"));

const FILES: [&str; 16] = [
    "Cargo.toml",
    "CMakeLists.txt",
    "go.mod",
    "src/lib.rs",
    "tests/api.rs",
    "tests/test_db.py",
    "test/marks.test.js",
    "spec/db_spec.rb",
    "test/db.bats",
    "auth/token_test.go",
    "DbTest.java",
    "tests/gpu_test.cc",
    "Shop.Tests/PayTests.cs",
    "features/pay.feature",
    "tests/pay.robot",
    "t/pay.t",
];

/// A repository in which every source has the same text.
struct Project<'a> {
    source: &'a str,
    files: Vec<RepoPath>,
    settings: RunnerSettings,
}

impl Sources for Project<'_> {
    fn text(&self, path: &RepoPath) -> String {
        match path.as_str() {
            "Cargo.toml" => "[package]\nname = 'demo'".into(),
            "go.mod" => "module example.com/demo/v2".into(),
            _ => self.source.into(),
        }
    }
}

impl ClaimsFile for Project<'_> {
    fn runner_settings(&self) -> &RunnerSettings {
        &self.settings
    }

    fn test_files(&self) -> impl Iterator<Item = &RepoPath> {
        self.files.iter()
    }
}

/// Reads a report, then places and names its cases among sources with this text.
fn place(report: &[u8], source: &str) {
    let project = Project {
        source,
        files: FILES.map(RepoPath::new).into(),
        settings: RunnerSettings::default(),
    };
    let entry = Entry {
        blob: BlobId([0; 20]),
        mode: Entry::FILE,
    };
    let entries = project.files.iter().map(|file| (file.clone(), entry));
    let snapshot = Snapshot::new(entries.collect());
    let index = Index::new(&snapshot, &project, &project, "/checkout");
    if let Ok(report) = formats::read(report) {
        let attributed = runners::attribute(&index, "report", report);
        runners::resolve(&index, &attributed).into_iter().count();
    }
    for file in project.files.iter().filter(|_| !source.is_empty()) {
        index.reproduce(&TestRef {
            source: file.clone(),
            case: Some("a".into()),
        });
    }
}

fn read_ledger(bytes: &[u8]) {
    if let Ok(ledger) = Ledger::from_bytes(bytes) {
        let again = Ledger::parse(&ledger.to_text()).expect("it reads what it writes");
        assert!(again.executions().eq(ledger.executions()));
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    match READER.as_str() {
        "claims" => drop(claims::parse("claims", &text).map_err(|error| error.to_string())),
        "coverage" => drop(formats::coverage::read(bytes)),
        "cards" => drop(formats::ordeal::read(&text)),
        "ledger" => read_ledger(bytes),
        "sources" => place(b"1..2\nok 1 auth accepts 1 scopes\nnot ok 2 a > b\n", &text),
        _ => place(bytes, ""),
    }
});
