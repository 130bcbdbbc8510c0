//! `explain`: picks the part of the report that a name means.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use claimgate_model::{
    claims::Claim,
    evidence::{
        Ledger, RepoPath, TestRef,
        text::{listed, nearest},
    },
    judge::{ClaimProof, Finding},
};
use foldhash::HashSet;

use super::{args::ExplainArgs, with_pipeline};
use crate::{
    gate::{CheckedTree, Location, Revision},
    render::explain::{self, ExplainDocument, FileDependence, KnownExecution},
};

pub fn run(location: &Location, args: &ExplainArgs) -> Result<()> {
    let mut request = args.judge.request()?;
    request.policy.lists_every_change = true;
    let (checked, file) = with_pipeline(location, |pipeline| {
        let checked = pipeline.check(&request)?;
        let file = pipeline
            .project
            .typed_file(&checked.head.tree.snapshot, &args.name);
        Ok((checked, file))
    })?;
    let ledger = checked.ledger();
    let explanation = explanation(&args.name, file, &checked, &ledger)?;
    args.output
        .print(&explanation, || explain::text(&explanation))
}

fn explanation<'a>(
    name: &'a str,
    file: Option<RepoPath>,
    checked: &'a CheckedTree,
    ledger: &'a Ledger,
) -> Result<ExplainDocument<'a>> {
    let CheckedTree { report, head, .. } = checked;
    let mut ids = HashSet::from_iter([name]);
    // Members come before their subjects, so going backwards reaches every level.
    for subject in report.subjects.iter().rev() {
        if ids.contains(subject.id.as_str()) {
            ids.extend(subject.members.iter().map(String::as_str));
        }
    }
    let subjects = report.subjects.iter().rev();
    let subjects = Vec::from_iter(subjects.filter(|subject| ids.contains(&*subject.id)));
    let claims_that = |is_meant: &dyn Fn(&ClaimProof) -> bool| {
        Vec::from_iter(report.claims.iter().filter(|claim| is_meant(claim)))
    };
    let mut claims = claims_that(&|claim| ids.contains(&*claim.id));
    let mut kind = if subjects.is_empty() {
        "claim"
    } else {
        "subject"
    };
    let mut executions = Vec::new();
    if claims.is_empty() {
        let path = file.as_ref().map(TestRef::file).or(TestRef::parse(name));
        let is_meant = |test: &TestRef| {
            path.as_ref().is_some_and(|path| {
                path.source == test.source && (path.case.is_none() || path.case == test.case)
            }) || head.claims.runners.test_id(&test.source).as_string() == name
        };
        kind = "test";
        claims = claims_that(&|claim| claim.tests.iter().any(|test| is_meant(&test.test)));
        let rows = ledger.executions();
        for execution in rows.filter(|row| is_meant(&row.key().test) || row.test == name) {
            let digest = head.sources.digest(&head.tree, &execution.source);
            let digest_matches = digest.map(|digest| digest == execution.digest);
            executions.push(KnownExecution {
                execution,
                digest_matches,
            });
        }
    }
    let mut rests_on = BTreeMap::new();
    if claims.is_empty() && executions.is_empty() {
        let Some(file) = file else {
            let claims = report.claims.iter().map(|claim| &*claim.id);
            let ids = claims.chain(report.subjects.iter().map(|subject| &*subject.id));
            bail!(
                "`{name}` is no claim, subject, file or recorded test; the nearest ids are: {}",
                listed(&nearest(name, ids))
            );
        };
        kind = "file";
        rests_on = dependents(head, &file);
        claims = claims_that(&|claim| rests_on.contains_key(&*claim.id));
        claims.sort_by_key(|claim| rests_on[&*claim.id]);
    }
    let ids: HashSet<&String> = claims.iter().map(|claim| &claim.id).collect();
    let is_theirs = |finding: &&Finding| finding.claim.as_ref().is_some_and(|id| ids.contains(id));
    let cards = report.cards.iter().filter(|card| ids.contains(&card.claim));
    let accounts = match rests_on.is_empty() {
        true => head.reach_accounts(&claims),
        false => Vec::new(),
    };
    Ok(ExplainDocument {
        schema: "claimgate.explain/v1",
        kind,
        name,
        claims_file: &report.claims_file,
        findings: report.findings.iter().filter(is_theirs).collect(),
        cards: cards.collect(),
        reach: accounts.iter().flat_map(|it| it.files.clone()).collect(),
        reach_by_claim: accounts,
        rests_on,
        subjects,
        claims,
        executions,
    })
}

/// The claims whose stored pass an edit of this file would make stale, by id.
fn dependents<'a>(head: &'a Revision, file: &RepoPath) -> BTreeMap<&'a str, FileDependence> {
    let dependence = |claim: &'a Claim| {
        let inputs = claim.inputs.iter();
        let mut listed = inputs.flat_map(|input| head.tree.snapshot.matching(input));
        if listed.any(|(path, _)| path == file) {
            Some((&*claim.id, FileDependence::Listed))
        } else {
            let is_reached = head.reaches_of(claim).any(|reach| reach.holds(file));
            is_reached.then_some((&*claim.id, FileDependence::Reached))
        }
    };
    head.claims.claims.iter().filter_map(dependence).collect()
}
