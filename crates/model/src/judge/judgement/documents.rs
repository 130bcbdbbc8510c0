//! Whether a claim's documents still make its promise.

use super::Judge;
use crate::{
    claims::Claim,
    evidence::{
        Execution, Passage, PathPattern, RepoPath, SourceDocument,
        text::{listed, nearest},
    },
    judge::{Finding, FindingKind},
};

impl Judge<'_> {
    fn passage(&self, file: &RepoPath, document: &SourceDocument) -> Passage {
        let (evidence, section) = (self.evidence, document.section.as_deref());
        evidence.lookup.passage(evidence.tree, file, section)
    }

    /// Whether only sections of this input count, and each is as it was in the row's run. `None`
    /// when that cannot be told, as the text is not at hand.
    pub(super) fn sections_are_unchanged(
        &self,
        claim: &Claim,
        row: &Execution,
        input: &PathPattern,
    ) -> Option<bool> {
        if !claim.watched_in_part.contains(input.pattern()) {
            return Some(false);
        }
        let documents = claim.documents.iter();
        for document in documents.filter(|document| document.file() == input.pattern()) {
            let Some(then) = row.code.sections.get(&document.name()) else {
                return Some(false);
            };
            match self.passage(document.file(), document) {
                Passage::Found(now) if now.fingerprint == *then => {}
                Passage::NotAtHand => return None,
                _ => return Some(false),
            }
        }
        Some(true)
    }

    /// The sections that are not there, and a quote that no document holds.
    pub(super) fn missing_passages(&self, claim: &Claim) -> Vec<Finding> {
        let snapshot = &self.evidence.tree.snapshot;
        let mut problems = Vec::new();
        let (mut is_quoted, mut unread) = (false, None);
        let is_read =
            |document: &&SourceDocument| document.section.is_some() || claim.quote.is_some();
        for document in claim.documents.iter().filter(is_read) {
            for (file, _) in snapshot.matching(&document.input) {
                match self.passage(file, document) {
                    Passage::Found(text) => {
                        is_quoted |= claim.quote.iter().any(|it| text.holds(it))
                    }
                    Passage::NoSuchSection(others) => problems.push(no_section(document, &others)),
                    Passage::NotAtHand => unread = Some(file),
                }
                if is_quoted || document.section.is_some() {
                    break;
                }
            }
        }
        if claim.quote.is_some() && !is_quoted && problems.is_empty() {
            problems.push(unread.map_or_else(|| no_quote(claim), quote_not_at_hand));
        }
        problems
    }
}

fn no_section(document: &SourceDocument, others: &[String]) -> Finding {
    let section = document.section.as_deref().unwrap_or_default();
    let reason = format!("{} has no section `#{section}`", document.file());
    let mut remedy = "restore the heading, or correct `source` in the claims file".to_owned();
    let near = nearest(section, others.iter().map(String::as_str));
    if !near.is_empty() {
        remedy += &format!("; the nearest are: {}", listed(&near));
    }
    let problem = Finding::new(FindingKind::MissingInput, reason).with_remedy(&remedy);
    problem.about_input(document.name())
}

fn no_quote(claim: &Claim) -> Finding {
    let names = Vec::from_iter(claim.documents.iter().map(SourceDocument::name));
    let reason = match &names[..] {
        [] => "the claim has a `quote`, and no file as its `source`".into(),
        names => format!(
            "the promise that the claim quotes is not in {}",
            listed(names)
        ),
    };
    Finding::new(FindingKind::MissingInput, reason)
        .with_remedy("restore the sentence, or correct `quote` or `source` in the claims file")
}

fn quote_not_at_hand(file: &RepoPath) -> Finding {
    let reason = format!("the text of {file} is not in this clone, so its `quote` cannot be found");
    let mut problem =
        Finding::new(FindingKind::MissingInput, reason).with_remedy("check that file out");
    problem.cause.is_a_guess = true;
    problem
}
