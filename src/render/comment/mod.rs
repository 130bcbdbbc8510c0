//! The pull request's comment and the job summary: one line of verdict, the findings, and the
//! rest folded.

mod guard;
mod items;
mod layout;

use std::hash::Hash;

use claimgate_model::judge::{
    ClaimProof, Comparison, Concern, EvidenceReport, Finding, FindingKind, MovementKind, ProofState,
};
use foldhash::HashSet;

use self::layout::CommentSection;
use super::{
    escape::markdown, grouped, linked::LinkedFinding, links::RepositoryLinks,
    weakenings::untold_movements, words,
};

pub use self::items::break_result;

/// GitHub allows 65,536 characters; the rest is room for the comment's hidden markers.
pub const LIMIT: usize = 64_000;
/// As many as fit one screen. The rest are folded.
const OPEN_CAUSES: usize = 5;

pub struct CommentContext<'a> {
    /// The gate's `name`.
    pub name: &'a str,
    /// `SERVER/OWNER/NAME`, for links.
    pub repository: Option<String>,
    /// The page that adds a file to the pull request's branch.
    pub new_file: Option<String>,
    /// In bytes.
    pub limit: usize,
}

pub fn render(report: &EvidenceReport, context: &CommentContext<'_>) -> String {
    let links = &RepositoryLinks::to(report, context.repository.as_deref());
    let (header, footer) = (header(report, context.name), footer(report, links));
    let mut sections = guard::sections(report, links, context.new_file.as_deref(), context.limit);
    sections.extend(other_sections(report, links));
    let body = layout::fit(&sections, context.limit, header.len() + footer.len());
    format!("{header}{body}{footer}")
}

/// The comment as a pull request would get it, without links, and safe to print in a CI log.
pub fn preview(report: &EvidenceReport) -> String {
    let context = CommentContext {
        name: "",
        repository: None,
        new_file: None,
        limit: LIMIT,
    };
    let comment = render(report, &context);
    let lines = comment.split_inclusive('\n');
    lines.map(super::escape::without_commands).collect()
}

fn header(report: &EvidenceReport, name: &str) -> String {
    let mark = if !report.holds() {
        "❌"
    } else if report.needs_review() {
        "⚠️"
    } else {
        "✅"
    };
    let verdict = words::verdict(report);
    if name.is_empty() {
        format!("### {mark} Claimgate: {verdict}\n\n")
    } else {
        format!("### {mark} Claimgate ({}): {verdict}\n\n", markdown(name))
    }
}

fn footer(report: &EvidenceReport, links: &RepositoryLinks) -> String {
    let mut footer = String::new();
    if report.findings.iter().any(waits_for_a_run) {
        footer += "A run counts once this job reads its report, or `claimgate record` puts it in \
                   the committed ledger.<br>";
    }
    footer += &words::totals(&report.totals);
    footer += &format!(" · at {}", markdown(report.commit.short()));
    if let Some(address) = report.run.as_ref().and_then(|run| links.run(run)) {
        footer += &format!(" · [this run]({address})");
    }
    format!("<sub>{footer}</sub>\n")
}

fn waits_for_a_run(finding: &Finding) -> bool {
    matches!(
        finding.cause.kind,
        FindingKind::Stale | FindingKind::Expired | FindingKind::NotRun
    )
}

/// Those below the guard's, in the order of the page. A section without items is not shown.
fn other_sections(report: &EvidenceReport, links: &RepositoryLinks) -> Vec<CommentSection> {
    let (mut findings, mut more_findings) = (Vec::new(), Vec::new());
    let mut news = LinkedFinding::of_states(report);
    news.retain(|linked| !linked.finding.waited_at_base);
    let keyed = news.into_iter().map(|it| (what_it_says(it), it));
    for (_, cause) in grouped(keyed) {
        let alone = each(&cause, |linked| items::finding(*linked, links));
        match (findings.len() < OPEN_CAUSES, cause.len()) {
            (true, 1) => findings.extend(alone),
            (true, _) => {
                findings.push(items::common_cause(&cause, links));
                more_findings.extend(alone);
            }
            (false, _) => more_findings.extend(alone),
        }
    }
    let unsupported_subjects = report.subjects.iter().filter(|it| !it.state.supports());
    let unsupported = each(unsupported(report), |claim| {
        items::unsupported(claim, links)
    });
    let coverage = each(words::coverage(report), |figure| markdown(&figure));
    vec![
        CommentSection::open("", findings).of_findings(),
        CommentSection::folded("More findings, one by one", more_findings).of_findings(),
        CommentSection::open("Withdrawn guarantees", moved(report, Concern::Withdrawal)),
        CommentSection::open("Worth a look", moved(report, Concern::Weakening)),
        CommentSection::folded("Ledger rows that this change edits", edited_rows(report)),
        CommentSection::folded("Other claims without support", unsupported),
        CommentSection::folded("Breaks that the tests catch", caught_breaks(report)),
        CommentSection::folded("Notes", notes(report)),
        CommentSection::folded("Coverage", coverage),
        CommentSection::folded(
            "Subjects without support",
            each(unsupported_subjects, items::subject),
        ),
        CommentSection::folded("What else moved", moved(report, Concern::Routine)),
    ]
}

/// Equal for findings that say the same but for their test's name.
fn what_it_says(linked: LinkedFinding<'_>) -> impl Hash + Eq {
    let finding = linked.finding;
    (
        finding.cause.kind,
        finding.blocks(),
        items::shared_reason(linked),
        finding.remedy.as_deref(),
        finding.quote.as_ref().map(|it| it.as_str()),
    )
}

fn each<T>(things: impl IntoIterator<Item = T>, item: impl Fn(T) -> String) -> Vec<String> {
    things.into_iter().map(item).collect()
}

fn claims_with_a_finding(report: &EvidenceReport) -> HashSet<&str> {
    let findings = report.findings.iter();
    findings
        .filter_map(|finding| finding.claim.as_deref())
        .collect()
}

/// Claims that name a test and lack support, but are not gated.
fn unsupported(report: &EvidenceReport) -> impl Iterator<Item = &ClaimProof> {
    let with_finding = claims_with_a_finding(report);
    report.claims.iter().filter(move |claim| {
        !claim.state().supports()
            && claim.state() != ProofState::NoTest
            && !with_finding.contains(claim.id.as_str())
    })
}

fn moved(report: &EvidenceReport, concern: Concern) -> Vec<String> {
    let with_finding = claims_with_a_finding(report);
    let wanted = untold_movements(report).filter(|(kind, movement)| {
        let is_a_finding =
            *kind == MovementKind::Regressed && with_finding.contains(&*movement.claim);
        kind.concern() == concern && !is_a_finding
    });
    each(wanted, |(kind, movement)| items::movement(kind, movement))
}

fn caught_breaks(report: &EvidenceReport) -> Vec<String> {
    let of_claim = |claim: &ClaimProof| {
        each(claim.breaks.iter().filter(|it| it.is_caught()), |proof| {
            let (id, result) = (markdown(&claim.id), break_result(proof));
            format!("**{id}**: {result}")
        })
    };
    report.claims.iter().flat_map(of_claim).collect()
}

fn edited_rows(report: &EvidenceReport) -> Vec<String> {
    let Some(moved) = report.movements() else {
        return Vec::new();
    };
    each(&moved.edited_rows, |edit| {
        format!("{}: {}", markdown(&edit.row), markdown(&edit.detail))
    })
}

fn notes(report: &EvidenceReport) -> Vec<String> {
    let mut notes = words::notes(report);
    if let Some(Comparison::Missing { reason }) = &report.comparison {
        let missing = format!("the baseline is missing, so nothing was compared: {reason}");
        notes.insert(0, missing);
    }
    each(notes, |note| items::advice(&note))
}
