//! The fuzz target that `.ci/fuzz` builds. `READER` says what the input is. Nothing may panic or hang.
#![no_main]
#![allow(dead_code, unused_imports, unfulfilled_lint_expectations)]

mod claims;
mod evidence;
mod reports;

use std::sync::LazyLock;

use evidence::{
    claim::{Claims, TestRef},
    ids::BlobId,
    ledger::Ledger,
    path::RepoPath,
    snapshot::{Entry, Snapshot},
};
use reports::attribution::{Index, Sources, attribute};

static READER: LazyLock<String> = LazyLock::new(|| std::env::var("READER").expect("READER is set"));

const FILES: [&str; 12] = [
    "Cargo.toml", "CMakeLists.txt", "go.mod", "src/lib.rs", "tests/api.rs", "tests/test_db.py", "test/marks.test.js",
    "spec/db_spec.rb", "test/db.bats", "auth/token_test.go", "DbTest.java", "tests/gpu_test.cc",
];

/// Every source has the same text.
struct Same<'a>(&'a str);

impl Sources for Same<'_> {
    fn text(&self, path: &RepoPath) -> String {
        match path.as_str() {
            "Cargo.toml" => "[package]\nname = 'demo'".into(),
            "go.mod" => "module example.com/demo/v2".into(),
            _ => self.0.into(),
        }
    }
}

/// Reads a report, then places and names its cases among sources with this text.
fn place(report: &[u8], source: &str) {
    let entry = Entry { blob: BlobId([0; 20]), mode: Entry::FILE };
    let snapshot = Snapshot::new(FILES.map(|file| (RepoPath::new(file), entry)).into());
    let (sources, claims) = (Same(source), Claims::default());
    let index = Index::new(&snapshot, &sources, &claims, "/checkout");
    if let Ok(report) = reports::formats::read(report) {
        let attributed = attribute(&index, "report", report);
        for placed in &attributed.placed {
            for file in placed.placement.target.candidates() {
                reports::repeats::resolve(&index, file, &[(0, &attributed.report, placed)]);
            }
        }
    }
    for file in FILES.iter().filter(|_| !source.is_empty()) {
        index.reproduce(&TestRef { source: RepoPath::new(file), case: Some("a".into()) });
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    match READER.as_str() {
        "claims" => drop(claims::parse("claims", &text).map_err(|error| error.to_string())),
        "coverage" => drop(reports::coverage::read(bytes)),
        "cards" => drop(reports::ordeal::read(&text)),
        "ledger" => {
            if let Ok(ledger) = Ledger::from_bytes(bytes) {
                assert!(Ledger::parse(&ledger.to_text()).expect("it reads what it writes").executions().eq(ledger.executions()));
            }
        }
        "sources" => place(b"1..2\nok 1 auth accepts 1 scopes\nnot ok 2 a > b\n", &text),
        _ => place(bytes, ""),
    }
});
