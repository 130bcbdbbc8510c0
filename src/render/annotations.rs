//! Findings at their line in the claims file.

use super::{
    escape::{clipped, command_data, command_property, line, lines},
    words,
};
use crate::judge::EvidenceReport;

/// GitHub shows this many of each level for a step.
const SHOWN: usize = 10;

pub struct Annotation<'a> {
    pub file: &'a str,
    pub line: u64,
    pub blocks: bool,
    pub title: String,
    pub message: String,
}

/// The worst first.
pub fn all(report: &EvidenceReport) -> Vec<Annotation<'_>> {
    let claims = report.claims_by_id();
    let annotations = report.findings.iter().map(|finding| {
        let claim = finding
            .claim
            .as_deref()
            .and_then(|id| claims.get(id).copied());
        let message = [
            claim.map(|claim| format!("{}: {}", claim.id, claim.claim)),
            Some(words::reason(finding, claim)),
            finding
                .remedy
                .as_ref()
                .map(|remedy| format!("Fix: {remedy}")),
            finding
                .reproduce
                .as_ref()
                .map(|command| format!("Run: {command}")),
            finding
                .excused
                .map(|excuse| format!("Only a warning: {}", words::excuse(excuse))),
        ];
        let title = format!(
            "Claimgate: {} {}",
            finding.kind(),
            finding.claim.as_deref().unwrap_or_default()
        );
        let message = message
            .into_iter()
            .flatten()
            .map(|text| clipped(&text, 780))
            .collect::<Vec<_>>()
            .join("\n");
        Annotation {
            file: &report.claims_file,
            line: finding.line,
            blocks: finding.blocks(),
            title: clipped(line(&title).trim(), 255),
            message: lines(&message),
        }
    });
    annotations.collect()
}

/// Workflow commands for as many annotations as GitHub shows.
pub fn commands(annotations: &[Annotation<'_>]) -> String {
    let of_level = |blocks, level: &'static str| {
        annotations
            .iter()
            .filter(move |annotation| annotation.blocks == blocks)
            .take(SHOWN)
            .map(move |annotation| {
                let (file, title) = (
                    command_property(annotation.file),
                    command_property(&annotation.title),
                );
                format!(
                    "::{level} file={file},line={},title={title}::{}\n",
                    annotation.line,
                    command_data(&annotation.message)
                )
            })
    };
    of_level(true, "error")
        .chain(of_level(false, "warning"))
        .collect()
}

/// A workflow command about the step itself.
pub fn notice(level: &str, message: &str) -> String {
    format!(
        "::{level} title=Claimgate::{}\n",
        command_data(&clipped(message, 4000))
    )
}
