//! The judgement. One pure function decides every state, and every surface renders its answer.

mod breaks;
mod documents;
mod doubts;
mod environments;
mod inputs;
mod problems;
mod reach;
mod row;
mod run;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use itertools::{Itertools, chain};
use jiff::Timestamp;
use rayon::prelude::*;

use self::reach::ReachChanges;
use super::{
    Card, ClaimProof, Finding, FindingKind, Lookup, Policy, ProofState, Recording, RunRecord,
    SubjectProof, TestProof, Verdict,
    card::{self},
    coverage::CoverageSummary,
};
use crate::{
    claims::{Claim, Claims},
    evidence::{
        Environment, Execution, Ledger, Measured, PathPattern, RepoPath, TestRef, Tree, Witness,
        WorkingTree, command, command::TestCommand, text::listed,
    },
};

/// Everything that a judgement rests on.
pub struct Evidence<'a> {
    pub claims: &'a Claims,
    pub tree: &'a Tree,
    pub lookup: &'a dyn Lookup,
    /// The ledger before the run in hand.
    pub stored: &'a Ledger,
    pub recording: Option<&'a Recording>,
    /// Rows that can lower a state and never raise one.
    pub supplementary: &'a [Execution],
    /// Their rows are supplementary too, and their coverage is shown when none is given.
    pub run_records: &'a [RunRecord],
    pub coverage: Option<&'a Measured>,
    pub witnesses: &'a [Witness],
    /// The time that ages are counted to.
    pub now: Timestamp,
}

struct Judge<'a> {
    evidence: &'a Evidence<'a>,
    policy: &'a Policy,
    /// The environments that the reports in hand come from.
    reported: BTreeSet<&'a Environment>,
    /// Recorded doubts, and supplementary failures on a clean tree.
    doubts: HashMap<TestRef, Vec<&'a Execution>>,
    reach: ReachChanges,
}

/// What the evidence says about each claim. It has no verdict yet, since a change may add findings.
pub struct Judgement {
    /// In the claims file's order.
    pub claims: Vec<ClaimProof>,
    pub findings: Vec<Finding>,
    pub(super) subjects: Vec<SubjectProof>,
    pub(super) cards: Vec<Card>,
    pub(super) coverage: Option<CoverageSummary>,
    pub(super) rerun: Vec<String>,
    pub(super) warnings: Vec<String>,
}

pub fn judge(evidence: &Evidence<'_>, policy: &Policy) -> Judgement {
    let Evidence { claims, tree, .. } = *evidence;
    let reported = evidence.recording.map(|it| it.run.environments());
    let judge = Judge {
        evidence,
        policy,
        reported: reported.unwrap_or_default(),
        doubts: doubts(evidence),
        reach: reach::changes(evidence, policy.lists_every_change),
    };
    let judged = claims.claims.par_iter().map(|claim| judge.claim(claim));
    let (proofs, findings): (Vec<_>, Vec<_>) = judged.unzip();

    let card =
        |(proof, finding): (_, &Option<_>)| card::card(proof, finding.as_ref(), evidence.witnesses);
    let cards = proofs.iter().zip(&findings).filter_map(card).collect();
    let mut findings: Vec<Finding> = findings.into_iter().flatten().collect();
    let mut warnings = Vec::new();
    let coverage = match evidence.coverage {
        Some(measured) => {
            let summary = measured.summary(&claims.coverage, tree);
            findings.extend(summary.findings(claims, &tree.snapshot, policy));
            warnings = measured.unexecuted(claims, &tree.snapshot);
            Some(summary)
        }
        None => recorded_coverage(evidence.run_records, tree),
    };
    warnings.extend(claims.warnings.iter().cloned());
    warnings.extend(card::unattached(evidence.witnesses, &proofs));

    let commands = settling_commands(&findings, &proofs, evidence.lookup);
    let mut rerun = command::plan(commands);
    rerun.extend(break_command(&findings));
    Judgement {
        subjects: subjects(claims, &proofs),
        claims: proofs,
        findings,
        cards,
        coverage,
        rerun,
        warnings,
    }
}

/// Prefers a measurement of this very tree, and then the latest.
fn recorded_coverage(records: &[RunRecord], tree: &Tree) -> Option<CoverageSummary> {
    let all = records
        .iter()
        .filter_map(|it| Some((it.at, it.coverage.as_ref()?.seen_from(tree))));
    let best = all.max_by_key(|(at, coverage)| (coverage.current, *at));
    best.map(|(_, coverage)| coverage)
}

impl Judge<'_> {
    fn claim(&self, claim: &Claim) -> (ClaimProof, Option<Finding>) {
        let mut problems = self.missing_inputs(claim);
        problems.extend(self.missing_passages(claim));
        let judged = |test| self.test(claim, test, &mut problems);
        let mut tests = Vec::from_iter(claim.tests.iter().map(judged));
        tests.sort_by_key(|test| std::cmp::Reverse(test.verdict.state.severity()));
        if tests.is_empty() {
            let reason = "the claim guarantees a behaviour but names no test";
            let remedy = "name its `test`, or set its status to `advisory` or `planned`";
            problems.push(Finding::new(FindingKind::NoTest, reason).with_remedy(remedy));
        }
        let breaks = self.breaks(claim, &mut problems);
        let gated = self.policy.gates(claim);
        let rows = || tests.iter().flat_map(TestProof::executions);
        let flaky = rows().any(|row| row.details.flaky);
        let manual = rows().any(|row| row.details.by.is_some());
        let patterns = |inputs: &[PathPattern]| {
            Vec::from_iter(inputs.iter().map(PathPattern::pattern).cloned())
        };
        let deciding = tests.first().map(|test| test.verdict.clone());
        let proof = ClaimProof {
            id: claim.id.clone(),
            claim: claim.text.clone(),
            status: claim.status.clone(),
            verdict: deciding.unwrap_or(Verdict::new(ProofState::NoTest)),
            gated,
            line: claim.line,
            flaky,
            manual,
            source: claim.sources.clone(),
            implementation: patterns(&claim.implementation),
            quote: claim.quote.clone(),
            owner: claim.owner.clone(),
            note: claim.note.clone(),
            inputs: patterns(&claim.inputs),
            terms: claim.terms.clone(),
            tests,
            breaks,
            fields: claim.fields.clone(),
        };
        let finding = gated.then(|| self.policy.finding(claim, problems));
        (proof, finding.flatten())
    }

    fn missing_inputs(&self, claim: &Claim) -> Vec<Finding> {
        let missing: Vec<&RepoPath> = claim
            .inputs
            .iter()
            .filter(|input| self.evidence.tree.snapshot.fingerprint_of(input).is_none())
            .map(|input| input.pattern())
            // A missing test file is `unrunnable` already.
            .filter(|pattern| !claim.tests.iter().any(|test| test.source == **pattern))
            .collect();
        let problems = missing.iter().map(|&pattern| {
            let all = listed(&missing);
            let reason = format!("no file matches {all}, so a change there would go unseen");
            Finding::new(FindingKind::MissingInput, reason)
                .with_remedy("correct the path in the claims file; ignored files do not count")
                .about_input(pattern.clone())
        });
        problems.collect()
    }
}

fn doubts<'a>(evidence: &Evidence<'a>) -> HashMap<TestRef, Vec<&'a Execution>> {
    let is_a_clean_failure =
        |row: &&Execution| row.outcome.is_failure() && row.code.working_tree == WorkingTree::Clean;
    let recorded = evidence.run_records.iter().flat_map(|it| &it.executions);
    let supplementary = chain(evidence.supplementary, recorded).filter(is_a_clean_failure);
    let all = evidence.stored.doubts().chain(supplementary);
    all.into_group_map_by(|row| row.key().test)
}

fn subjects(claims: &Claims, proofs: &[ClaimProof]) -> Vec<SubjectProof> {
    let mut states = HashMap::<&str, _>::from_iter(proofs.iter().map(|it| (&*it.id, it.state())));
    let judged = claims.subjects.iter().map(|subject| {
        let members = subject.members.iter().filter_map(|id| states.get(&**id));
        let worst = members.copied().max_by_key(|state| state.severity());
        let state = worst.unwrap_or(ProofState::NoTest);
        states.insert(&subject.id, state);
        SubjectProof {
            id: subject.id.clone(),
            state,
            members: subject.members.clone(),
        }
    });
    judged.collect()
}

fn settling_commands(
    findings: &[Finding],
    proofs: &[ClaimProof],
    lookup: &dyn Lookup,
) -> Vec<TestCommand> {
    // The run of one case would pass for the first run of its file, and prove claims on all of it.
    let tests = proofs.iter().flat_map(|proof| &proof.tests);
    let unsupported = tests.filter(|test| !test.verdict.state.supports());
    let waiting: BTreeSet<&TestRef> = unsupported.map(|test| &test.test).collect();
    let causes = findings.iter().flat_map(Finding::causes);
    let causes = causes.filter(|cause| cause.kind != FindingKind::Unrunnable);
    let tests = causes.filter_map(|cause| cause.test.as_ref());
    let waiting_file = |test: &TestRef| waiting.get(&TestRef::file(&test.source)).copied();
    let tests = BTreeSet::from_iter(tests.flat_map(|test| chain(waiting_file(test), [test])));
    let commands: BTreeMap<&TestRef, TestCommand> = tests
        .into_iter()
        .filter_map(|test| Some((test, lookup.reproduce(test)?)))
        .collect();
    // Running a file runs its cases.
    let needed = commands.iter().filter(|(test, _)| {
        test.case.is_none() || !commands.contains_key(&TestRef::file(&test.source))
    });
    needed.map(|(_, command)| command.clone()).collect()
}

/// One command that tries every break that is waited for.
fn break_command(findings: &[Finding]) -> Option<String> {
    let waiting = findings
        .iter()
        .filter(|it| it.cause.kind == FindingKind::BreakUntried);
    let ids = waiting.filter_map(|it| it.claim.as_deref());
    let ids = ids.map(command::quoted).join(" ");
    (!ids.is_empty()).then(|| format!("claimgate run {ids}"))
}
