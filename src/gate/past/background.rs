//! What pages and attestations show besides the report: the project, its tags, amendments and
//! recent runs.

use anyhow::{Result, anyhow};
use claimgate_git::{Checkout, Commit, Log};
use claimgate_model::{
    claims::{AMENDMENTS_FOLDER, Amendment},
    evidence::{BlobId, RepoPath, TestRef},
    judge::{Background, EvidenceReport, PastAmendment, PastRun},
};
use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use jiff::Timestamp;

use super::{
    Gaps,
    ledgers::{LedgerHistory, Stretch},
};
use crate::gate::{Pipeline, Project, pipeline::now};

/// The versions of the ledger that recent results are taken from.
const RECENT_LEDGERS: usize = 20;

impl Pipeline<'_> {
    /// For a report of an earlier commit, the past ends at that commit. Only the evidence page
    /// shows recent runs, and reading them is the costly part.
    pub fn background(&self, report: &EvidenceReport, with_runs: bool) -> Result<Background> {
        let checkout = &self.project.checkout;
        let commit = checkout.resolve(report.commit.as_str())?;
        let folder = checkout.root.file_name().unwrap_or_default();
        let (project, address) = match checkout.origin() {
            Some(origin) => (origin.name, Some(origin.address)),
            None => (folder.to_string_lossy().into_owned(), None),
        };
        let is_checked_out = commit.id == checkout.head()?.id;
        let until = commit.committed_at.filter(|_| !is_checked_out);
        let mut gaps = Gaps::default();
        let mut runs: HashMap<TestRef, Vec<PastRun>> = HashMap::default();
        if with_runs {
            let tests = report.claims.iter().flat_map(|claim| &claim.tests);
            let claimed = HashSet::from_iter(tests.map(|test| &test.test));
            let (count, until) = (RECENT_LEDGERS, until.unwrap_or(Timestamp::MAX));
            let history = LedgerHistory::of(self.project, &[], Stretch::Latest { count, until });
            for run in history.runs(|test| claimed.contains(test), |_| true, &mut gaps) {
                runs.entry(run.test.clone()).or_default().push(run);
            }
        }
        Ok(Background {
            project,
            address,
            tags: checkout.tags_of(&commit.id),
            now: now(),
            runs,
            amendments: amendments_up_to(self.project, &commit, &mut gaps),
            gaps: gaps.into_list(),
        })
    }
}

/// Each version of each amendment in a commit's history, the newest first. A later edit or deletion
/// hides nothing.
pub fn amendments_up_to(project: &Project, tip: &Commit, gaps: &mut Gaps) -> Vec<PastAmendment> {
    let checkout = &project.checkout;
    let (mut amendments, mut seen) = (Vec::new(), HashSet::default());
    let mut log = Log::new(checkout, std::slice::from_ref(tip));
    for commit in log.by_ref() {
        let written = gaps.passing_over(written_by(checkout, &commit));
        for (file, blob) in written.unwrap_or_default() {
            let is_the_last = seen.insert(file.clone());
            let read = read_amendment(project, &commit, file, blob);
            // A draft, such as one without a reason, covered nothing.
            if is_the_last || read.is_ok() {
                amendments.extend(gaps.passing_over(read));
            }
        }
    }
    gaps.cut_at(&log.cut_at);
    let meaning = |it: &PastAmendment| (it.file.clone(), it.reason.clone(), it.claims.clone());
    let mut distinct = Vec::from_iter(amendments.into_iter().rev().unique_by(meaning));
    distinct.reverse();
    distinct
}

/// The files of the folder that none of the commit's parents has like this.
fn written_by(checkout: &Checkout, commit: &Commit) -> Result<Vec<(RepoPath, BlobId)>> {
    let path = RepoPath::new(AMENDMENTS_FOLDER);
    let Some(folder) = checkout.blob_at(commit, &path)? else {
        return Ok(Vec::new());
    };
    let mut earlier: Vec<BlobId> = Vec::new();
    for parent in checkout.parents(commit).unwrap_or_default() {
        earlier.extend(checkout.blob_at(&parent, &path)?);
    }
    if earlier.contains(&folder) {
        return Ok(Vec::new());
    }
    let mut written = checkout.files_written(&path, folder, earlier.pop())?;
    for other in earlier {
        let also_new = HashSet::from_iter(checkout.files_written(&path, folder, Some(other))?);
        written.retain(|file| also_new.contains(file));
    }
    written.retain(|(file, _)| Amendment::is_at(file));
    Ok(written)
}

fn read_amendment(
    project: &Project,
    commit: &Commit,
    file: RepoPath,
    blob: BlobId,
) -> Result<PastAmendment> {
    let name = format!("{file} at {}", commit.id.short());
    let text = project.committed_text(&name, blob)?;
    let amendment = Amendment::parse(&file, &text)
        .map_err(|error| anyhow!("at {}, {error}", commit.id.short()))?;
    Ok(PastAmendment {
        reason: amendment.reason,
        claims: amendment.covers.into_keys().collect(),
        file,
        commit: commit.id.clone(),
        at: commit.committed_at,
    })
}
