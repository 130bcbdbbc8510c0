//! `run` and `break`: the one part of Claimgate that starts tests.

mod breaks;
mod process;
pub mod results;
mod session;

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result, ensure};
use claimgate_git::files;
use claimgate_model::{
    claims::{Break, Claim},
    evidence::{Environment, PathPattern, TestRef},
    judge::{ClaimProof, Finding, Policy, ProofState, TestProof, WeakeningKind, manual},
};
use itertools::Itertools;
use jiff::Timestamp;

use self::session::TestSession;
use super::{CheckedTree, Pipeline, Request, pipeline::now, working_copy::WorkingCopy};

pub use self::breaks::{BreakRefusal, obstacle_to};

/// Hears what a run is doing, and can stop it.
pub trait RunWatcher {
    fn step(&self, what: &str);
    /// The end of what a command wrote, when it failed.
    fn show_output(&self, command: &str, output: &str);
    fn is_interrupted(&self) -> bool;
}

pub struct RunOptions<'a> {
    /// Ids of claims, or paths of their tests. Empty means those that need a run.
    pub claims: Vec<PathPattern>,
    /// Also the guarantees that have a current pass.
    pub all: bool,
    /// Where the results are kept.
    pub out: Option<PathBuf>,
    /// For each command.
    pub timeout: Option<Duration>,
    pub watcher: &'a dyn RunWatcher,
}

impl Pipeline<'_> {
    /// Starts the tests that are needed, tries their breaks, and judges the results.
    pub fn run_tests(&self, mut request: Request, options: &RunOptions<'_>) -> Result<CheckedTree> {
        let scratch = tempfile::Builder::new().prefix("claimgate-").tempdir()?;
        let out = match &options.out {
            Some(out) => self.project.folder.join(out),
            None => scratch.path().join("results"),
        };
        results::clear(&out).with_context(|| format!("{}: cannot write there", out.display()))?;
        let before = self.check(&request)?;
        // The final check makes the same notes.
        self.context.take_notes();
        let wanted = WantedWork::of(&before, &request, options)?;
        let indexed = before.head.indexed();
        let mut session = TestSession::new(self, &indexed, options, scratch.path());
        let (start, exact_start) = (now(), SystemTime::now());
        let mut kept = session.run(&wanted.tests)?;
        self.try_breaks(&wanted.breaks, &mut session, &mut kept)?;
        if !wanted.tests.is_empty() {
            self.outlast_the_last_edit(start)?;
        }
        self.keep(kept, &out, &request, (&before.head.tree, exact_start))?;
        request.reports.push(absolute(&out)?);
        self.check(&request)
    }

    /// Python would take a file's next edit for the last one, if both had one size and one second.
    fn outlast_the_last_edit(&self, start: Timestamp) -> Result<()> {
        if now() > start {
            return Ok(());
        }
        let status = WorkingCopy::scan(self.project, self.context)?.status;
        let date = |path| files::changed_at(&self.project.checkout.on_disk(path));
        let tracked = status.written.iter().map(|(_, at)| *at);
        let times = tracked.chain(status.untracked.iter().filter_map(date));
        let mut times = times.filter_map(|at| Timestamp::try_from(at).ok());
        if times.any(|at| at.as_second() == start.as_second()) {
            let passed = start.duration_until(Timestamp::now()).unsigned_abs();
            std::thread::sleep(Duration::from_millis(1020).saturating_sub(passed));
        }
        Ok(())
    }
}

fn absolute(folder: &Path) -> Result<String> {
    let folder = std::path::absolute(folder)?.into_os_string().into_string();
    folder
        .ok()
        .context("the name of the folder for the results is not UTF-8")
}

/// Which tests a run starts, and which breaks it tries.
#[derive(Default)]
struct WantedWork<'a> {
    tests: BTreeSet<TestRef>,
    breaks: Vec<(&'a Claim, &'a Break)>,
}

impl<'a> WantedWork<'a> {
    fn of(checked: &'a CheckedTree, request: &Request, options: &RunOptions<'_>) -> Result<Self> {
        let (claims, here) = (&checked.head.claims.claims, &request.environment);
        for name in &options.claims {
            ensure!(
                claims.iter().any(|claim| Policy::selects(name, claim)),
                "no claim's id or test matches {}; `claimgate show` lists them",
                name.pattern()
            );
        }
        let findings = checked.report.findings.iter();
        let findings = findings.into_group_map_by(|it| it.claim.as_deref().unwrap_or_default());
        let mut wanted = Self::default();
        for (claim, proof) in claims.iter().zip(&checked.report.claims) {
            let is_named = options.claims.iter().any(|it| Policy::selects(it, claim));
            if is_named || (options.claims.is_empty() && runs_here(proof, here)) {
                let findings = findings.get(&*claim.id).map_or(&[][..], Vec::as_slice);
                wanted.add(claim, proof, findings, here, is_named || options.all);
            }
        }
        Ok(wanted)
    }

    fn add(
        &mut self,
        claim: &'a Claim,
        proof: &ClaimProof,
        findings: &[&Finding],
        here: &Environment,
        whatever_its_state: bool,
    ) {
        let mut weakenings = findings.iter().flat_map(|finding| &finding.weakening);
        let is_self_certified = weakenings.any(|it| it.kind == WeakeningKind::SelfCertified);
        let breaks = claim.breaks.iter().zip(&proof.breaks);
        let open = Vec::from_iter(breaks.filter(|(_, it)| is_self_certified || !it.is_caught()));
        let needs_all = whatever_its_state || is_self_certified || !open.is_empty();
        let lacks_a_pass = |test: &TestProof| {
            let mut causes = findings.iter().flat_map(|finding| finding.causes());
            causes.any(|cause| {
                cause.test.as_ref() == Some(&test.test)
                    && (claim.terms.environments.is_empty() || cause.environment == *here)
            })
        };
        let tests = proof.tests.iter().filter(|test| {
            test.verdict.state != ProofState::Unrunnable
                && !manual::is_manual(&test.test, test.executions())
                && (needs_all || lacks_a_pass(test))
        });
        self.tests.extend(tests.map(|test| test.test.clone()));
        self.breaks
            .extend(open.into_iter().map(|(edit, _)| (claim, edit)));
    }
}

fn runs_here(proof: &ClaimProof, here: &Environment) -> bool {
    let required = &proof.terms.environments;
    proof.gated && !proof.terms.deferred && (required.is_empty() || required.contains(here))
}
