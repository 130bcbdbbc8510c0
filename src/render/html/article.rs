//! One claim on the evidence page.

use std::{cmp::Reverse, collections::BTreeMap};

use askama::Template;
use claimgate_model::{
    evidence::{Environment, Execution, GLOB_CHARACTERS, RepoPath, text::ForeignText},
    judge::{
        BreakProof, Card, ClaimProof, PastAmendment, PastRun, ProofState, RunProof, TestProof,
    },
};

use super::{PageContext, PageLink, claim_anchor, subject_anchor};
use crate::render::{
    escape, grouped,
    linked::{LinkedFinding, by_claim},
    links::{encoded, is_a_web_page, run_page},
    words,
};

/// The results in one strip.
const RECENT_RUNS: usize = 10;

#[derive(Template)]
#[template(path = "claim.html", config = "src/render/askama.toml")]
pub struct ClaimArticle<'a> {
    site: &'a PageContext<'a>,
    pub claim: &'a ClaimProof,
    findings: Vec<LinkedFinding<'a>>,
    card: Option<&'a Card>,
    /// The subjects that list it as a member.
    subjects: Vec<&'a str>,
    amendments: Vec<&'a PastAmendment>,
}

/// What is known of one test in one environment.
#[derive(Template)]
#[template(path = "result.html", config = "src/render/askama.toml")]
struct EnvironmentResult<'a> {
    site: &'a PageContext<'a>,
    environment: Environment,
    /// Absent where only other code has run.
    judged: Option<&'a RunProof>,
    /// The newest first.
    recent: Vec<PastRun>,
}

impl EnvironmentResult<'_> {
    fn row(&self) -> Option<&Execution> {
        self.judged?.execution.as_deref()
    }

    fn state(&self) -> ProofState {
        let state = self.judged.map(|run| run.verdict.state);
        state.unwrap_or(ProofState::NotRun)
    }

    fn origin(&self, row: &Execution) -> PageLink {
        let address = row.run.as_ref().and_then(run_page);
        PageLink {
            text: words::origin(row),
            address: address.map(String::from),
        }
    }

    /// What the state alone does not say.
    fn remarks(&self) -> Vec<String> {
        let (Some(run), Some(row)) = (self.judged, self.row()) else {
            return Vec::new();
        };
        let mut remarks = Vec::new();
        if run.verdict.state.supports() {
            remarks.extend(words::left_out(row));
        } else if row.outcome.proves() {
            remarks.extend(run.verdict.detail.clone());
        }
        if row.details.flaky {
            remarks.push("it passed only on a retry".into());
        }
        remarks
    }

    /// A strip of one result only repeats the line above it.
    fn has_a_strip(&self) -> bool {
        self.recent.len() > usize::from(self.row().is_some())
    }

    fn recent_in_words(&self) -> String {
        let is_a_whole_pass = |run: &&PastRun| run.outcome.proves() && run.skipped == 0;
        let passes = self.recent.iter().filter(is_a_whole_pass).count();
        let count = format!("{passes} of the last {} passed in full", self.recent.len());
        match self.recent.first().filter(|_| self.row().is_none()) {
            Some(latest) => format!("{count}, the latest run at {}", latest.commit.short()),
            None => count,
        }
    }
}

impl<'a> ClaimArticle<'a> {
    /// An article for each claim, the worst first.
    pub(super) fn all(site: &'a PageContext<'a>) -> Vec<Self> {
        let PageContext {
            report, background, ..
        } = *site;
        let findings = LinkedFinding::all(report);
        let mut findings = by_claim(findings, |linked| linked.finding.claim.as_slice());
        let mut cards = by_claim(&report.cards, |card| std::slice::from_ref(&card.claim));
        let mut subjects = by_claim(&report.subjects, |subject| &subject.members);
        let mut amendments = by_claim(&background.amendments, |amendment| &amendment.claims);

        let mut articles = Vec::new();
        for claim in &report.claims {
            let subjects = subjects.remove(&claim.id).unwrap_or_default();
            articles.push(Self {
                site,
                claim,
                findings: findings.remove(&claim.id).unwrap_or_default(),
                card: cards.remove(&claim.id).and_then(|mut cards| cards.pop()),
                subjects: subjects.iter().map(|subject| subject.id.as_str()).collect(),
                amendments: amendments.remove(&claim.id).unwrap_or_default(),
            });
        }
        articles.sort_by_key(Self::rank);
        articles
    }

    /// Findings in the report's order, then the other guarantees, then the other claims, each with
    /// the worst state first.
    fn rank(&self) -> impl Ord + use<> {
        let finding = self.findings.first().map(|linked| linked.finding);
        let order = finding.map(|finding| (finding.excused, finding.cause.kind));
        let is_guaranteed = self.claim.is_guaranteed();
        let state = self.claim.state();
        let severity = (!state.supports()).then(|| state.severity());
        (order.is_none(), order, Reverse((is_guaranteed, severity)))
    }

    /// `error` or `warning` when the claim has a finding.
    fn level(&self) -> &'static str {
        match self.findings.first() {
            Some(linked) if linked.finding.blocks() => "error",
            Some(_) => "warning",
            None => "none",
        }
    }

    fn definition(&self) -> PageLink {
        let (file, line) = (&self.site.report.claims_file, self.claim.line);
        self.site.file(&format!("{file}:{line}"), file, Some(line))
    }

    /// A source is a web address, or a path with an optional `#fragment`.
    fn source(&self, source: &str) -> PageLink {
        if is_a_web_page(source) {
            return PageLink {
                text: source.into(),
                address: Some(source.into()),
            };
        }
        let (path, fragment) = source.split_once('#').unwrap_or((source, ""));
        let mut link = self.path(source, path);
        if let Some(address) = link.address.as_mut().filter(|_| !fragment.is_empty()) {
            *address += &format!("#{}", encoded(fragment));
        }
        link
    }

    fn implementation(&self, pattern: &RepoPath) -> PageLink {
        self.path(pattern.as_str(), pattern.as_str())
    }

    fn test(&self, proof: &TestProof) -> PageLink {
        let test = &proof.test;
        let mut link = self
            .site
            .file(&test.to_string(), test.source.as_str(), None);
        let is_missing = proof.verdict.state == ProofState::Unrunnable;
        link.address.take_if(|_| is_missing);
        link
    }

    /// A glob has no page.
    fn path(&self, text: &str, path: &str) -> PageLink {
        let mut link = self.site.file(text, path, None);
        link.address.take_if(|_| path.contains(GLOB_CHARACTERS));
        link
    }

    /// The markup of each distinct result, with the environments that have it. The default
    /// environment goes unnamed where it is the only one.
    fn grouped_results(&self, test: &'a TestProof) -> Vec<(Vec<String>, String)> {
        let results = self.results(test);
        let named = |result: &EnvironmentResult<'_>| {
            let is_named = results.len() > 1 || !result.environment.is_default();
            let name = is_named.then(|| result.environment.to_string());
            (result.to_string(), name)
        };
        let groups = grouped(results.iter().map(named)).into_iter();
        Vec::from_iter(
            groups.map(|(markup, names)| (names.into_iter().flatten().collect(), markup)),
        )
    }

    /// The environment that decided comes first.
    fn results(&self, test: &'a TestProof) -> Vec<EnvironmentResult<'a>> {
        let mut recent: BTreeMap<Environment, Vec<PastRun>> = BTreeMap::new();
        for run in self.site.background.recent_runs(test) {
            let strip = recent.entry(run.environment.clone()).or_default();
            strip.extend(Some(run).filter(|_| strip.len() < RECENT_RUNS));
        }
        let has_only_a_past = test.executions().next().is_none()
            && self.claim.terms.environments.is_empty()
            && !recent.is_empty();
        if has_only_a_past {
            let past = |(environment, recent)| EnvironmentResult {
                site: self.site,
                environment,
                judged: None,
                recent,
            };
            return recent.into_iter().map(past).collect();
        }
        let judged = |run: &'a RunProof| EnvironmentResult {
            site: self.site,
            environment: run.environment.clone(),
            judged: Some(run),
            recent: recent.remove(&run.environment).unwrap_or_default(),
        };
        test.runs.iter().map(judged).collect()
    }

    /// A finding's quote, unless it stands beside a result already.
    fn quote(&self, linked: &LinkedFinding<'a>) -> Option<&'a ForeignText> {
        let quote = linked.finding.quote.as_ref();
        quote.filter(|_| quote != linked.row().and_then(words::own_words))
    }
}

fn break_result(proof: &BreakProof) -> String {
    words::break_in_markup(proof, |text| {
        format!(r#"<code class="own">{}</code>"#, escape::html(text))
    })
}
