//! A finding in the terminal, and the hint that follows the findings.

use super::style::{BOLD, DIM, RED, YELLOW, labelled, paragraph, styled};
use crate::render::{escape::line, linked::LinkedFinding, words};

/// How to hand Claimgate the report of a command that contains these words.
const WAYS_TO_REPORT: [(&str, &str); 5] = [
    (
        "pytest ",
        "COMMAND --junitxml=junit.xml; claimgate check junit.xml",
    ),
    ("cargo test", "COMMAND 2>&1 | claimgate check -"),
    (
        "go test",
        "(export GOFLAGS=-json; COMMAND) | claimgate check -",
    ),
    (
        "node --test",
        "(export NODE_OPTIONS=--test-reporter=tap; COMMAND) | claimgate check -",
    ),
    ("run.sh", "COMMAND | claimgate check -"),
];
const ANY_OTHER_WAY: &str = "have the command write one, and give it to `claimgate check`";

pub fn finding(linked: LinkedFinding<'_>, claims_file: &str) -> String {
    let finding = linked.finding;
    let mut out = heading(linked, claims_file);
    out += &labelled("why", &words::reason(linked));
    if let Some(quote) = &finding.quote {
        out += &labelled("said", quote.as_str());
    }
    if let Some(remedy) = &finding.remedy {
        out += &labelled("fix", remedy);
    }
    if let Some(command) = &finding.reproduce {
        out += &labelled("run", command);
    }
    out + "\n"
}

/// `✘ failing  pay: A payment is made once  (docs/CLAIMS.yaml:3)`.
fn heading(LinkedFinding { finding, claim }: LinkedFinding<'_>, claims_file: &str) -> String {
    let mut heading = if finding.blocks() {
        styled(RED, &format!("✘ {}", finding.kind()))
    } else {
        styled(YELLOW, &format!("! {}", finding.kind()))
    };
    if let Some(claim) = claim {
        heading += &format!("  {}: {}", styled(BOLD, &claim.id), line(&claim.claim));
    }
    let mut place = format!("{claims_file}:{}", finding.line);
    if let Some(excuse) = finding.excused {
        place += &format!("; {}", words::excuse(excuse));
    }
    format!("{heading}  {}\n", styled(DIM, &format!("({place})")))
}

/// A test run settles nothing until Claimgate has read its report.
pub fn how_a_run_counts(command: &str) -> String {
    let way = WAYS_TO_REPORT
        .into_iter()
        .find(|(runner, _)| command.contains(runner))
        .map_or(ANY_OTHER_WAY, |(_, way)| way);
    let lines = [
        &format!("A run counts once its report is read: {way}"),
        "Use `record` in place of `check` to keep the result in the ledger.",
    ];
    paragraph(lines.map(|text| styled(DIM, text)))
}
