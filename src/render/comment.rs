//! The pull request's comment and the job summary: one line of verdict, the findings, and the
//! rest folded.

use foldhash::HashSet;

use super::{
    escape::{code, html, markdown},
    links::Links,
    words,
};
use crate::{
    evidence::text::counted,
    judge::{ClaimProof, Comparison, EvidenceReport, Finding, Kind, Movement, ProofState},
};

/// Findings that are not folded.
const OPEN_FINDINGS: usize = 8;
/// A longer command is left to `claimgate plan`.
const LONGEST_COMMAND: usize = 600;
/// Room for the line that says what was left out.
const RESERVE: usize = 200;

pub struct Context<'a> {
    /// The gate's `name`.
    pub name: &'a str,
    pub links: &'a Links,
    /// In bytes.
    pub limit: usize,
}

/// Whether a reviewer needs to hear from the gate.
pub fn has_something_to_say(report: &EvidenceReport) -> bool {
    let weakened = words::movements(report).is_some_and(|moved| {
        !moved.population.withdrawn.is_empty()
            || !moved.edited_rows.is_empty()
            || words::for_review(moved)
                .iter()
                .any(|(_, list)| !list.is_empty())
    });
    weakened || !report.findings.is_empty()
}

struct Section {
    title: String,
    folded: bool,
    items: Vec<String>,
}

impl Section {
    fn open(title: &str, items: impl IntoIterator<Item = String>) -> Self {
        Self {
            title: title.into(),
            folded: false,
            items: items.into_iter().collect(),
        }
    }

    fn folded(title: &str, items: impl IntoIterator<Item = String>) -> Self {
        Self {
            folded: true,
            ..Self::open(title, items)
        }
    }

    /// Keeps the items that fit in `room`, and says how many did not.
    fn fit(&self, room: &mut usize) -> (String, usize) {
        let (start, end) = match self.title.as_str() {
            title if self.folded => (
                format!(
                    "<details><summary>{} ({})</summary>\n\n",
                    html(title),
                    self.items.len()
                ),
                "\n</details>\n\n",
            ),
            "" => (String::new(), "\n"),
            title => (format!("**{title}**\n\n"), "\n"),
        };
        let mut used = start.len() + end.len();
        let fitting = self.items.iter().take_while(|item| {
            used += item.len() + "- \n".len();
            used <= *room
        });
        let items: Vec<String> = fitting.map(|item| format!("- {item}\n")).collect();
        let text = if items.is_empty() {
            String::new()
        } else {
            format!("{start}{}{end}", items.concat())
        };
        *room -= text.len();
        (text, self.items.len() - items.len())
    }
}

fn link(text: &str, address: Option<String>) -> String {
    address.map_or(text.into(), |address| format!("[{text}]({address})"))
}

fn run_it(command: &str) -> String {
    if command.len() > LONGEST_COMMAND {
        "Run what `claimgate plan` prints".into()
    } else {
        format!("Run {}", code(command))
    }
}

struct Writer<'a> {
    report: &'a EvidenceReport,
    links: &'a Links,
}

impl Writer<'_> {
    fn heading(&self, label: &str, name: &str, line: u64) -> String {
        format!(
            "`{label}` **{}**",
            link(
                &markdown(name),
                self.links.file(&self.report.claims_file, Some(line))
            )
        )
    }

    fn finding(&self, finding: &Finding, claim: Option<&ClaimProof>) -> String {
        let heading = self.heading(
            finding.kind(),
            finding.claim.as_deref().unwrap_or("floor"),
            finding.line,
        );
        let promise = claim
            .map(|claim| format!(" · {}", markdown(&claim.claim)))
            .unwrap_or_default();
        let excuse = finding
            .excused
            .map(|excuse| format!(" _(warning: {})_", words::excuse(excuse)))
            .unwrap_or_default();
        let test = claim.and_then(|claim| {
            claim
                .tests
                .iter()
                .find(|test| Some(&test.test) == finding.cause.test.as_ref())
        });
        let run = test.and_then(|test| {
            test.executions()
                .find(|row| row.environment == finding.cause.environment)?
                .run
                .as_ref()
        });
        let addresses = [
            (
                "test",
                test.filter(|test| !test.runs.is_empty())
                    .and_then(|test| self.links.file(test.test.source.as_str(), None)),
            ),
            ("run", run.and_then(|run| self.links.run(run))),
        ];
        let addresses: String = addresses
            .into_iter()
            .filter_map(|(text, address)| Some(format!(" · {}", link(text, Some(address?)))))
            .collect();
        let lines = [
            Some(format!("{heading}{promise}{excuse}")),
            Some(format!(
                "{}{addresses}",
                markdown(&words::reason(finding, claim))
            )),
            finding
                .quote
                .as_ref()
                .map(|quote| format!("It said: <code>{}</code>", markdown(quote.as_str()))),
            finding
                .remedy
                .as_ref()
                .map(|remedy| format!("Fix: {}", advice(remedy))),
            finding.reproduce.as_deref().map(run_it),
        ];
        lines.into_iter().flatten().collect::<Vec<_>>().join("<br>")
    }

    fn unsupported(&self, claim: &ClaimProof) -> String {
        let heading = self.heading(claim.state().as_str(), &claim.id, claim.line);
        let command = claim
            .tests
            .first()
            .and_then(|test| test.reproduce.as_deref())
            .map(|command| format!("<br>{}", run_it(command)));
        format!(
            "{heading} ({}): {}{}",
            markdown(&words::status(claim)),
            markdown(&words::why(claim)),
            command.unwrap_or_default()
        )
    }

    /// In the order of the page.
    fn sections(&self) -> Vec<Section> {
        let report = self.report;
        let claims = report.claims_by_id();
        let mut findings = report.findings.iter().map(|finding| {
            self.finding(
                finding,
                finding
                    .claim
                    .as_deref()
                    .and_then(|id| claims.get(id).copied()),
            )
        });
        let labelled = |lists: Vec<(&'static str, &[Movement])>| -> Vec<String> {
            lists
                .iter()
                .flat_map(|(label, list)| {
                    list.iter().map(move |moved| {
                        format!(
                            "`{label}` **{}**: {}",
                            markdown(&moved.claim),
                            markdown(&moved.detail)
                        )
                    })
                })
                .collect()
        };
        let moved = words::movements(report);
        let with_finding: HashSet<&str> = report
            .findings
            .iter()
            .filter_map(|finding| finding.claim.as_deref())
            .collect();
        let others = report.claims.iter().filter(|claim| {
            !claim.state().supports()
                && claim.state() != ProofState::NoTest
                && !with_finding.contains(claim.id.as_str())
        });
        let recovered: HashSet<&str> = moved
            .iter()
            .flat_map(|moved| &moved.state.recovered)
            .map(|moved| moved.claim.as_str())
            .collect();
        // Repairs from before this change are not its news.
        let cards = report.cards.iter().filter(|card| {
            with_finding.contains(card.claim.as_str())
                || recovered.contains(card.claim.as_str())
                || !card.witnesses.is_empty()
        });
        let cards = cards.map(|card| {
            let lines: String = words::card(card)
                .iter()
                .map(|(label, text)| format!("<br>_{label}:_ {}", markdown(text)))
                .collect();
            format!(
                "**{}** ({}){lines}",
                markdown(&card.claim),
                markdown(&card.id)
            )
        });
        let missing = match &report.comparison {
            Some(Comparison::Missing { reason }) => Some(format!(
                "the baseline is missing, so nothing was compared: {reason}"
            )),
            _ => None,
        };
        let edits = moved
            .iter()
            .flat_map(|moved| &moved.edited_rows)
            .map(|edit| format!("{}: {}", markdown(&edit.row), markdown(&edit.detail)));
        let subjects = report
            .subjects
            .iter()
            .map(|subject| format!("`{}` {}", subject.state.as_str(), markdown(&subject.id)));
        vec![
            Section::open("", findings.by_ref().take(OPEN_FINDINGS)),
            Section::folded("More findings", findings),
            Section::open(
                "Withdrawn guarantees",
                labelled(Vec::from_iter(
                    moved.map(|moved| ("withdrawn", &moved.population.withdrawn[..])),
                )),
            ),
            Section::open(
                "Worth a look",
                labelled(moved.map(words::for_review).unwrap_or_default()),
            ),
            Section::folded("Ledger rows that this change edits", edits),
            Section::folded(
                "Other claims without support",
                others.map(|claim| self.unsupported(claim)),
            ),
            Section::folded(
                "Notes",
                missing
                    .into_iter()
                    .chain(words::notes(report))
                    .map(|note| advice(&note)),
            ),
            Section::folded(
                "Coverage",
                words::coverage(report)
                    .iter()
                    .map(|figure| markdown(figure)),
            ),
            Section::folded("Subjects", subjects),
            Section::folded(
                "What else moved",
                labelled(moved.map(words::other_movements).unwrap_or_default()),
            ),
            Section::folded("Evidence cards", cards),
        ]
    }
}

/// Claimgate's own advice marks settings with backticks. A fork's report could say anything
/// there, so what is between them is still escaped.
fn advice(text: &str) -> String {
    let text = super::escape::clipped(text, 1000);
    let pieces = text.split('`').enumerate().map(|(position, piece)| {
        if position % 2 == 1 {
            format!("<code>{}</code>", markdown(piece))
        } else {
            markdown(piece)
        }
    });
    pieces.collect()
}

pub fn render(report: &EvidenceReport, context: &Context<'_>) -> String {
    let mark = match report.holds() {
        false => "❌",
        true if has_something_to_say(report) => "⚠️",
        true => "✅",
    };
    let name = if context.name.is_empty() {
        String::new()
    } else {
        format!(" ({})", markdown(context.name))
    };
    let header = format!("### {mark} Claimgate{name}: {}\n\n", words::verdict(report));
    let run = report
        .run
        .as_ref()
        .and_then(|run| context.links.run(run))
        .map(|address| format!(" · [this run]({address})"));
    let waits_for_a_run = report
        .findings
        .iter()
        .any(|finding| matches!(finding.cause.kind, Kind::Stale | Kind::NotRun));
    let hint = if waits_for_a_run {
        "A run counts once this job reads its report, or `claimgate record` puts it in the committed ledger.<br>"
    } else {
        ""
    };
    let footer = format!(
        "<sub>{hint}{} · at {}{}</sub>\n",
        words::totals(&report.totals),
        markdown(report.commit.short()),
        run.unwrap_or_default()
    );

    let sections = Writer {
        report,
        links: context.links,
    }
    .sections();
    let mut room = context
        .limit
        .saturating_sub(header.len() + footer.len() + RESERVE);
    let mut fitted = vec![(String::new(), 0); sections.len()];
    // What is open gets its room before the long tail of findings does, and a third of it at most.
    for position in (0..sections.len())
        .filter(|&at| !sections[at].folded)
        .chain((0..sections.len()).filter(|&at| sections[at].folded))
    {
        let share = if sections[position].folded {
            room
        } else {
            room.min(context.limit / 3)
        };
        let mut left = share;
        fitted[position] = sections[position].fit(&mut left);
        room -= share - left;
    }
    let (findings, rest) = fitted.split_at(2);
    let left_out = [(findings, "finding"), (rest, "other item")]
        .map(|(parts, noun)| (parts.iter().map(|(_, count)| count).sum::<usize>(), noun));
    let left_out = left_out
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| counted(*count, noun))
        .reduce(|one, other| format!("{one} and {other}"));
    let left_out = left_out
        .map(|what| format!("_Left out for size: {what}. The JSON report has everything._\n\n"));
    let body: String = fitted.into_iter().map(|(text, _)| text).collect();
    format!("{header}{body}{}{footer}", left_out.unwrap_or_default())
}
