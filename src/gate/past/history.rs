//! Everything that has been recorded about one claim, with the commits that added, reworded or
//! removed it.

use anyhow::{Result, bail};
use claimgate_git::{Commit, Log};
use claimgate_model::{
    claims::{self, Claim, Claims},
    evidence::{
        BlobId, RepoPath, TestRef,
        text::{listed, nearest},
    },
    judge::{ClaimEdit, ClaimHistory, PastEdit, PastRun, Reliability, newest_first},
};
use foldhash::HashMap;

use super::{
    Gaps,
    background::amendments_up_to,
    ledgers::{LedgerHistory, Stretch},
};
use crate::gate::{Pipeline, Project};

impl Pipeline<'_> {
    pub fn history(&self, id: &str) -> Result<ClaimHistory> {
        let claims = self.project.read_claims()?;
        let claim = find(&claims, id)?;
        let head = self.project.checkout.head()?;
        let mut gaps = Gaps::default();
        let runs = self.runs_of(claim, &mut gaps)?;
        let mut amendments = amendments_up_to(self.project, &head, &mut gaps);
        amendments.retain(|amendment| amendment.covers(id));
        Ok(ClaimHistory {
            schema: "claimgate.history/v1",
            id: claim.id.clone(),
            claim: claim.text.clone(),
            totals: Reliability::of(&runs),
            runs,
            amendments,
            edits: edits_of_claim(self.project, &head, id, &mut gaps),
            gaps: gaps.into_list(),
        })
    }

    /// The results of the tests that the claim names today.
    fn runs_of(&self, claim: &Claim, gaps: &mut Gaps) -> Result<Vec<PastRun>> {
        let is_its_test = |test: &TestRef| claim.tests.contains(test);
        let on_disk = self.project.read_ledger()?;
        let mut runs = Vec::from_iter(on_disk.executions().filter_map(PastRun::of));
        runs.retain(|run| is_its_test(&run.test));
        // A backslash means that JSON may spell the name differently.
        let may_be_its_row = |row: &str| {
            let mut tests = claim.tests.iter();
            tests.any(|test| row.contains(test.source.name())) || row.contains('\\')
        };
        let history = LedgerHistory::of(self.project, &[], Stretch::Whole);
        runs.extend(history.runs(is_its_test, may_be_its_row, gaps));
        Ok(newest_first(runs))
    }
}

fn find<'a>(claims: &'a Claims, id: &str) -> Result<&'a Claim> {
    if let Some(claim) = claims.claims.iter().find(|claim| claim.id == id) {
        return Ok(claim);
    }
    let names = nearest(id, claims.claims.iter().map(|claim| claim.id.as_str()));
    if names.is_empty() {
        bail!("{} has no claims", claims.file)
    }
    bail!(
        "no claim has the id `{id}`; the nearest are: {}",
        listed(&names)
    )
}

/// The newest first.
fn edits_of_claim(project: &Project, head: &Commit, id: &str, gaps: &mut Gaps) -> Vec<PastEdit> {
    let Some(path) = &project.claims.in_repository else {
        return Vec::new();
    };
    let checkout = &project.checkout;
    let mut reader = ClaimVersions {
        project,
        path,
        id,
        known: HashMap::default(),
        gaps,
    };
    let mut edits = Vec::new();
    for commit in Log::new(checkout, std::slice::from_ref(head)) {
        // Where a shallow clone ends, the claim may be much older than it seems.
        if let Some(parents) = checkout.parents(&commit) {
            edits.extend(reader.edits(&commit, &parents));
        }
    }
    edits
}

/// Reads one claim in many commits, and parses each version of the claims file once.
struct ClaimVersions<'a> {
    project: &'a Project,
    path: &'a RepoPath,
    id: &'a str,
    known: HashMap<BlobId, Option<Claim>>,
    gaps: &'a mut Gaps,
}

impl ClaimVersions<'_> {
    fn edits(&mut self, commit: &Commit, parents: &[Commit]) -> Vec<PastEdit> {
        let after = self.wording(commit);
        let before: Vec<_> = parents.iter().map(|parent| self.wording(parent)).collect();
        let since = |old: Option<&Claim>| ClaimEdit::between(old, after.as_ref());
        // A merge that takes one side's wording did not write it.
        if before.iter().any(|old| since(old.as_ref()).is_empty()) {
            return Vec::new();
        }
        let edits = since(before.first().and_then(Option::as_ref));
        let dated = edits.into_iter().map(|edit| PastEdit {
            edit,
            commit: commit.id.clone(),
            at: commit.committed_at,
        });
        dated.collect()
    }

    /// While the claims file is unreadable, the claim stays as it last was.
    fn wording(&mut self, commit: &Commit) -> Option<Claim> {
        let checkout = &self.project.checkout;
        let mut commit = commit.clone();
        let mut unreadable = Vec::new();
        let wording = loop {
            let read = self.read(&commit);
            if let Some(wording) = self.gaps.passing_over(read) {
                break wording;
            }
            unreadable.extend(checkout.blob_at(&commit, self.path).ok()?);
            let parent = commit.parents.first();
            match parent.and_then(|id| checkout.commit(id.as_str())) {
                Some(parent) => commit = parent,
                None => break None,
            }
        };
        let inherited = unreadable.into_iter().map(|blob| (blob, wording.clone()));
        self.known.extend(inherited);
        wording
    }

    fn read(&mut self, commit: &Commit) -> Result<Option<Claim>> {
        let Some(blob) = self.project.checkout.blob_at(commit, self.path)? else {
            return Ok(None);
        };
        if let Some(known) = self.known.get(&blob) {
            return Ok(known.clone());
        }
        let name = format!("{} at {}", self.path, commit.id.short());
        let text = self.project.committed_text(&name, blob)?;
        let claims = claims::parse(&name, &text)?.claims;
        let wording = claims.into_iter().find(|claim| claim.id == self.id);
        self.known.insert(blob, wording.clone());
        Ok(wording)
    }
}
