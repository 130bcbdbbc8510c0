//! A program written against release 1.0 of the library, using all that it made public. It must
//! compile and pass as it stands, so never edit it.

use std::{
    borrow::Borrow,
    fmt::{Debug, Display},
    hash::Hash,
    panic::{RefUnwindSafe, UnwindSafe},
    path::{Path, PathBuf},
    process::ExitCode,
};

use claimgate::{
    ClaimProof, CommitId, Digest, Error, EvidenceReport, Execution, Finding, Ledger, Origin,
    Outcome, ProofState, RepoPath, RunRef, Runner, TestId, digest_of,
};
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};

use crate::support::{LEDGER, PAY, Repo, red};

fn value<T: Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>() {}
fn stored<T: Serialize + DeserializeOwned + JsonSchema>() {}
fn compared<T: Eq>() {}
fn hashed<T: Eq + Hash>() {}
fn sorted<T: Ord>() {}
fn copied<T: Copy>() {}
fn shown<T: Display>() {}
fn made<T: Default>() {}
fn text<T: Borrow<str>>() {}
fn error<T: std::error::Error + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>() {}

macro_rules! bounds {
    ($($type:ty: $($bound:ident)+;)+) => { $($($bound::<$type>();)+)+ };
}

const _: fn() = || {
    bounds! {
        ClaimProof: value stored;
        CommitId: value stored hashed shown;
        Digest: value stored compared;
        Error: error;
        EvidenceReport: value stored;
        Execution: value stored compared;
        Finding: value stored;
        Ledger: value made;
        Origin: value stored compared copied;
        Outcome: value stored hashed copied;
        ProofState: value stored hashed sorted copied;
        RepoPath: value stored hashed sorted shown text;
        RunRef: value stored compared;
        Runner: value hashed copied;
        TestId: value hashed;
    }
    let _: fn() -> ExitCode = claimgate::main;
    let _: fn(PathBuf, &[&str], Origin) -> Result<Ledger, Error> = claimgate::record;
    let _: fn(String) -> Result<EvidenceReport, Error> = claimgate::report;
    let _: fn(&'static Path, &str) -> Result<EvidenceReport, Error> = claimgate::report_at;
    let _: fn(&[u8]) -> Digest = digest_of;
    let _: fn(&CommitId) -> &str = CommitId::as_str;
    let _: fn(&Digest) -> &str = Digest::as_str;
    let _: fn(&RepoPath) -> &str = RepoPath::as_str;
    let _: fn(&str) -> Outcome = Outcome::parse;
    let _: fn(Outcome) -> bool = Outcome::proves;
    let _: fn(ProofState) -> bool = ProofState::supports;
    let _: fn(ProofState) -> &'static str = ProofState::as_str;
    let _: fn(Runner) -> &'static str = Runner::as_str;
    let _: fn(&str) -> Option<TestId> = TestId::of;
    let _: fn(&TestId) -> String = TestId::as_string;
    let _: fn(&TestId) -> Runner = TestId::runner;
    let _: fn(&TestId) -> &RepoPath = TestId::source;
    let _: fn(&TestId) -> Option<String> = TestId::reproduce;
    let _: fn(&Execution, &[u8]) -> bool = Execution::digest_matches;
    let _: fn() -> Ledger = Ledger::empty;
    let _: fn(PathBuf) -> Result<Ledger, Error> = Ledger::load;
    let _: fn(&Ledger, PathBuf) -> Result<(), Error> = Ledger::save;
    let _: fn(&mut Ledger, &Ledger) = Ledger::merge;
    let _: for<'a> fn(&'a Ledger, &str) -> Option<&'a Execution> = Ledger::latest;
    let _: fn(&ClaimProof) -> ProofState = ClaimProof::state;
    let _: fn(&ClaimProof) -> Option<&str> = ClaimProof::detail;
    let _: fn(&ClaimProof) -> &[RepoPath] = ClaimProof::changed;
    let _: fn(&Finding) -> &'static str = Finding::kind;
    let _: fn(&EvidenceReport) -> bool = EvidenceReport::holds;
};

// Every public field can be taken by value, with its type.
const _: fn(Execution, RunRef, ClaimProof, Finding, EvidenceReport) =
    |row, run, proof, finding, report| {
        let _: (String, RepoPath, Option<String>) = (row.test, row.source, row.case);
        let _: (Outcome, Option<u64>, CommitId) = (row.outcome, row.seconds, row.commit);
        let _: (Digest, Origin) = (row.digest, row.origin);
        let _: (Option<String>, Option<RunRef>) = (row.command, row.run);
        let _: (String, String, u32) = (run.provider, run.id, run.attempt);
        let _: [Option<String>; 4] = [run.workflow, run.job, run.url, run.event];
        let _: Option<CommitId> = run.head_sha;
        let _: [String; 3] = [proof.id, proof.claim, proof.status];
        let _: [Option<String>; 2] = [finding.claim, finding.reproduce];
        let _: (String, CommitId) = (finding.reason, report.commit);
        let _: (Vec<ClaimProof>, Vec<Finding>) = (report.claims, report.findings);
    };

fn outcome_word(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Pass => "pass",
        Outcome::Fail => "fail",
        Outcome::Skip => "skip",
        Outcome::Timeout => "timeout",
        Outcome::Error => "error",
    }
}

fn state_rank(state: ProofState) -> u8 {
    match state {
        ProofState::Proven => 0,
        ProofState::InputsUnchanged => 1,
        ProofState::Stale => 2,
        ProofState::Failing => 3,
        ProofState::NotRun => 4,
        ProofState::Unrunnable => 5,
        ProofState::NoTest => 6,
    }
}

#[test]
fn a_program_for_1_0_records_and_judges() -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    let repo = Repo::shop();
    repo.write("junit.xml", red());
    let ledger = claimgate::record(&repo.path, &["junit.xml"], Origin::Release)?;
    std::fs::remove_file(repo.path.join("junit.xml"))?;
    let rows: Vec<&Execution> = ledger.executions().collect();
    let outcomes: Vec<_> = rows.iter().map(|row| outcome_word(row.outcome)).collect();
    assert_eq!(outcomes, ["fail", "pass"]);
    assert_eq!(ledger.latest(PAY), Some(rows[0]));
    assert!(rows[0].digest_matches(repo.read(PAY).as_bytes()));
    assert_eq!(rows[0].commit.to_string(), repo.head());
    assert!(![Origin::Local, Origin::Ci].contains(&rows[0].origin));
    assert!(Ledger::load(repo.path.join(LEDGER))?.executions().eq(rows));

    let report = claimgate::report(&repo.path)?;
    let states = report.claims.iter().map(ClaimProof::state);
    assert_eq!(Vec::from_iter(states.clone().map(state_rank)), [3, 0]);
    assert!(
        states
            .into_iter()
            .all(|state| state as u8 == state_rank(state))
    );
    assert_eq!(report.findings[0].kind(), "failing");
    assert!(!claimgate::report_at(&repo.path, "HEAD")?.holds());
    assert!(claimgate::report_at(&repo.path, "nowhere").is_err());
    Ok(())
}

#[test]
fn a_program_for_1_0_names_every_runner() {
    let runners = [
        ("test/cases/a.sh", Runner::Suite),
        ("tests/a.rs", Runner::Crate),
        ("tests/test_a.py", Runner::Pytest),
        ("a.test.js", Runner::Js),
        ("a_test.go", Runner::Go),
        ("ATest.java", Runner::Jvm),
        ("spec/a_spec.rb", Runner::Rspec),
        ("ATest.php", Runner::Phpunit),
        ("a_test.cc", Runner::Cpp),
        ("a.bats", Runner::Bats),
        ("a.txt", Runner::Other),
    ];
    for (path, runner) in runners {
        assert_eq!(TestId::of(path).map(|test| test.runner()), Some(runner));
    }
}
