//! An attestation as an in-toto statement, ready to be signed.
//!
//! The predicate's fields are fixed by in-toto, so what Claimgate adds is in the annotations of the
//! claims file.

use std::collections::{BTreeMap, BTreeSet};

use claimgate_model::judge::{
    Attestation, Background, BreakProof, ClaimProof, EvidenceReport, PastAmendment, TestProof,
};
use itertools::Itertools;
use serde::Serialize;

use super::{
    links::{RepositoryLinks, run_page},
    words,
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct InTotoStatement<'a> {
    #[serde(rename = "_type")]
    kind: &'static str,
    subject: [ResourceDescriptor<'a>; 1],
    predicate_type: &'static str,
    predicate: TestResultPredicate<'a>,
}

#[derive(Serialize)]
struct ResourceDescriptor<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    uri: Option<String>,
    /// By algorithm.
    digest: BTreeMap<&'static str, &'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    annotations: Option<StatementAnnotations<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TestResultPredicate<'a> {
    result: &'static str,
    configuration: [ResourceDescriptor<'a>; 1],
    /// The run, when all results are from one.
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<&'a str>,
    passed_tests: Vec<&'a str>,
    failed_tests: Vec<&'a str>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct StatementAnnotations<'a> {
    /// GitHub's signer takes the predicate without the subject.
    commit: &'a str,
    tags: &'a [String],
    runs: BTreeSet<&'a str>,
    /// For each guarantee with a manual check, who made it.
    manual: BTreeMap<&'a str, Vec<&'a str>>,
    /// For each guarantee that is not proven, the kind of its finding.
    findings: BTreeMap<&'a str, &'static str>,
    /// For each guarantee that passed with `allow_skips`, what did not run.
    allowed_skips: BTreeMap<&'a str, String>,
    /// For each guarantee with breaks, what became of each.
    breaks: BTreeMap<&'a str, &'a [BreakProof]>,
    amendments: &'a [PastAmendment],
    notes: Vec<String>,
}

pub fn of<'a>(attestation: &'a Attestation, background: &'a Background) -> InTotoStatement<'a> {
    let report = &attestation.report;
    let links = RepositoryLinks::to(report, background.address.as_deref());
    let commit = ResourceDescriptor {
        name: &background.project,
        uri: links.commit(&report.commit),
        digest: [("gitCommit", report.commit.as_str())].into(),
        annotations: None,
    };
    let annotations = annotations(report, background);
    let only_run = annotations.runs.iter().exactly_one().ok();
    let (proven, unproven) = attestation.guarantees();
    let ids = |claims: Vec<&'a ClaimProof>| claims.iter().map(|claim| claim.id.as_str()).collect();
    let digest = attestation.claims_digest.as_str();
    let predicate = TestResultPredicate {
        result: if report.holds() { "PASSED" } else { "FAILED" },
        url: only_run.copied(),
        configuration: [ResourceDescriptor {
            name: &report.claims_file,
            uri: links.claims_file(None),
            digest: [("sha256", digest.trim_start_matches("sha256:"))].into(),
            annotations: Some(annotations),
        }],
        passed_tests: ids(proven),
        failed_tests: ids(unproven),
    };
    InTotoStatement {
        kind: "https://in-toto.io/Statement/v1",
        subject: [commit],
        predicate_type: "https://in-toto.io/attestation/test-result/v0.1",
        predicate,
    }
}

fn annotations<'a>(
    report: &'a EvidenceReport,
    background: &'a Background,
) -> StatementAnnotations<'a> {
    let mut annotations = StatementAnnotations {
        commit: report.commit.as_str(),
        tags: &background.tags,
        amendments: &background.amendments,
        notes: words::notes_with_gaps(report, background),
        ..StatementAnnotations::default()
    };
    for claim in report.claims.iter().filter(|claim| claim.is_guaranteed()) {
        let rows = claim.tests.iter().flat_map(TestProof::executions);
        let pages = rows.filter_map(|row| run_page(row.run.as_ref()?));
        annotations.runs.extend(pages);
        let skips = words::allowed_skips(claim).map(|skips| (claim.id.as_str(), skips));
        annotations.allowed_skips.extend(skips);
        if !claim.breaks.is_empty() {
            annotations.breaks.insert(&claim.id, &claim.breaks);
        }
        for name in claim.checked_by() {
            let names = annotations.manual.entry(&claim.id).or_default();
            names.push(name.as_str());
        }
    }
    for finding in &report.findings {
        if let Some(claim) = &finding.claim {
            annotations.findings.insert(claim, finding.kind());
        }
    }
    annotations
}
