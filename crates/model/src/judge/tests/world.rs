//! A project in memory, with a history, a ledger and a clock.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use jiff::Timestamp;
use sha2::{Digest as _, Sha256};

use crate::{
    claims::{self, Break, Claim, Claims},
    evidence::{
        BlobId, BreakResult, CaseCounts, Change, ChangedPaths, CommitId, Digest, Entry,
        Environment, Execution, FileList, Fingerprint, Ledger, Measured, Observed, Origin, Outcome,
        Passage, PathPattern, Reach, Reaches, RepoPath, ReportOrigin, RowKey, Run, RunRef,
        Snapshot, Symptom, Tally, TestRef, Tree, Trial, Witness, Wording, command::TestCommand,
        digest_of, text::ForeignText,
    },
    judge::{
        judgement::{Evidence, judge},
        lookup::Lookup,
        policy::Policy,
        proof::ProofState,
        recording::{Provenance, Recording, SuiteScope},
        report::{EvidenceReport, ReportPurpose},
    },
};

pub fn path(text: &str) -> RepoPath {
    RepoPath::new(text)
}

pub fn input(pattern: &str) -> PathPattern {
    PathPattern::new(path(pattern))
}

pub fn test(text: &str) -> TestRef {
    TestRef::parse(text).unwrap()
}

pub fn text(text: &str) -> Option<ForeignText> {
    Some(ForeignText::new(text))
}

/// `TEST` or `TEST@ENVIRONMENT`.
pub fn key(text: &str) -> RowKey {
    let (name, environment) = text.split_once('@').unwrap_or((text, ""));
    RowKey {
        test: test(name),
        environment: Environment::named(environment),
    }
}

pub fn entry(content: &str) -> Entry {
    Entry {
        blob: BlobId::invented(content.as_bytes()),
        mode: Entry::FILE,
    }
}

pub fn claim(id: &str, tests: &[&str], implementation: &[&str]) -> Claim {
    let tests: Vec<TestRef> = tests.iter().map(|name| test(name)).collect();
    let implementation: Vec<PathPattern> = implementation
        .iter()
        .map(|pattern| input(pattern))
        .collect();
    let inputs = implementation
        .iter()
        .cloned()
        .chain(
            tests
                .iter()
                .map(|test| PathPattern::new(test.source.clone())),
        )
        .collect();
    Claim {
        id: id.into(),
        text: format!("Promise {id}"),
        status: "guaranteed".into(),
        tests,
        implementation,
        inputs,
        ..Claim::default()
    }
}

pub fn ci(id: &str, attempt: u32, job: &str) -> Option<RunRef> {
    let (workflow, job) = (Some("ci".into()), Some(job.into()));
    Some(RunRef {
        provider: "github_actions".into(),
        id: id.into(),
        attempt,
        workflow,
        job,
        url: None,
        event: None,
        head_sha: None,
    })
}

/// Two tests with this outcome.
pub fn tally(outcome: Outcome) -> Tally {
    let two = |applies: bool| 2 * usize::from(applies);
    let counts = CaseCounts {
        variants: BTreeMap::new(),
        tests: 2,
        instances: None,
        passed: two(outcome.proves()),
        failed: two(outcome.is_failure()),
        skipped: two(outcome == Outcome::Skip),
        skipped_names: Vec::new(),
    };
    let symptom = Symptom {
        message: text("boom"),
        ..Symptom::default()
    };
    Tally {
        outcome,
        millis: Some(1500),
        counts,
        flaky: false,
        skip_reason: text("no GPU").filter(|_| outcome == Outcome::Skip),
        failure: outcome.is_failure().then_some(Observed {
            case: text("one"),
            symptom,
            replays: None,
        }),
        case_failure: None,
        filtered: false,
        skips_unlisted: false,
        failed_names: Vec::new(),
        failures_omitted: Vec::new(),
        without_result: Vec::new(),
        reports: vec![0],
    }
}

pub fn partly_skipped() -> Tally {
    let counts = CaseCounts {
        variants: BTreeMap::new(),
        tests: 3,
        instances: None,
        passed: 2,
        failed: 0,
        skipped: 1,
        skipped_names: vec![ForeignText::new("third")],
    };
    Tally {
        counts,
        ..tally(Outcome::Pass)
    }
}

pub fn one_test(outcome: Outcome) -> Tally {
    let whole = tally(outcome);
    Tally {
        counts: CaseCounts {
            variants: BTreeMap::new(),
            tests: 1,
            ..whole.counts.clone()
        },
        ..whole
    }
}

type Files = BTreeMap<RepoPath, Entry>;

#[derive(Clone)]
pub struct World {
    pub claims: Claims,
    pub ledger: Ledger,
    pub policy: Policy,
    pub run: Option<RunRef>,
    pub selection: SuiteScope,
    pub supplementary: Vec<Execution>,
    pub coverage: Option<Measured>,
    pub witnesses: Vec<Witness>,
    /// No earlier commit is at hand.
    pub shallow: bool,
    /// No file's content is at hand.
    pub blobless: bool,
    pub clock: i64,
    /// Who makes the checks, when they are manual.
    pub by: Option<ForeignText>,
    texts: HashMap<BlobId, String>,
    files: Files,
    commits: Vec<Files>,
}

impl World {
    /// One guarantee, `pay`, tested by `pay.py` and kept by `src`.
    pub fn new() -> Self {
        Self::with(vec![claim("pay", &["pay.py"], &["src"])])
    }

    pub fn with(claims: Vec<Claim>) -> Self {
        let files: Files = ["README", "pay.py", "ship.py", "src/a", "src/b"]
            .map(|name| (path(name), entry(name)))
            .into();
        Self {
            claims: Claims {
                claims,
                ..Claims::default()
            },
            ledger: Ledger::empty(),
            policy: Policy::default(),
            run: None,
            selection: SuiteScope::Unstated,
            supplementary: Vec::new(),
            coverage: None,
            witnesses: Vec::new(),
            shallow: false,
            blobless: false,
            clock: 1000,
            by: None,
            texts: HashMap::new(),
            commits: vec![files.clone()],
            files,
        }
    }

    /// One guarantee, `pay`, read from a claims file with default settings. `keys` are added to the
    /// claim and `settings` to the file.
    pub fn typed(keys: &str, settings: &str) -> Self {
        let claim = format!("{{id: pay, claim: Once, status: guaranteed, test: pay.py, {keys}}}");
        let file = format!("version: 2\nclaims: [{claim}]\n{settings}");
        Self {
            claims: claims::parse("CLAIMS.yaml", &file).unwrap(),
            ..Self::new()
        }
    }

    /// With a pass of `pay.py` in the ledger.
    pub fn proven() -> Self {
        let mut world = Self::new();
        world.record("pay.py", tally(Outcome::Pass));
        world
    }

    pub fn with_a_break() -> Self {
        let mut world = Self::new();
        world.claim().breaks = vec![Break::new(path("README"), "once", "twice")];
        world
    }

    pub fn claim(&mut self) -> &mut Claim {
        &mut self.claims.claims[0]
    }

    pub fn edit(&mut self, file: &str, content: &str) {
        self.files.insert(path(file), entry(content));
        self.texts.insert(entry(content).blob, content.into());
    }

    pub fn commit_without(&mut self, file: &str) {
        self.files.remove(file);
        self.commits.push(self.files.clone());
    }

    /// Of a file that was edited.
    pub fn text_of(&self, file: &RepoPath) -> Option<String> {
        let text = self.texts.get(&self.files.get(file)?.blob);
        text.filter(|_| !self.blobless).cloned()
    }

    pub fn commit(&mut self, file: &str, content: &str) {
        self.edit(file, content);
        self.commits.push(self.files.clone());
    }

    pub fn tree(&self) -> Arc<Tree> {
        let committed = self.commits.last().unwrap();
        let changed = self
            .files
            .iter()
            .filter(|(path, entry)| committed.get(*path) != Some(entry));
        Arc::new(Tree {
            commit: CommitId::new(format!("{:07}00", self.commits.len())),
            committed_at: Timestamp::from_second(self.commits.len() as i64).ok(),
            snapshot: Snapshot::new(self.files.clone().into_iter().collect()),
            changes: changed
                .map(|(path, entry)| {
                    (
                        path.clone(),
                        Change {
                            entry: Some(*entry),
                            digest: None,
                        },
                    )
                })
                .collect(),
        })
    }

    /// A run of these tests, each written `TEST` or `TEST@ENVIRONMENT`.
    pub fn ran(&self, results: &[(&str, Tally)]) -> Run {
        let origin = |(name, _): &(&str, Tally)| ReportOrigin {
            name: "report".into(),
            environment: key(name).environment,
            tree: self.tree(),
            stamp: None,
            written_at: None,
            changed_after: Arc::default(),
        };
        let tallies = results
            .iter()
            .map(|(name, tally)| (key(name), tally.clone()))
            .collect();
        Run {
            reports: results.iter().map(origin).collect(),
            tallies,
            ..Run::default()
        }
    }

    pub fn recording(&self, run: Run) -> Recording {
        let provenance = Provenance {
            only_judged_on: None,
            at: Timestamp::from_second(self.clock).unwrap(),
            origin: Origin::Local,
            run: self.run.clone(),
            selection: self.selection,
            by: self.by.clone(),
        };
        Recording::new(run, provenance, &self.claims, &self.ledger, self).unwrap()
    }

    /// The row that this result would be stored as.
    pub fn row(&self, name: &str, tally: Tally) -> Execution {
        Execution::clone(
            self.recording(self.ran(&[(name, tally)]))
                .rows
                .get(&key(name))
                .unwrap(),
        )
    }

    pub fn record(&mut self, name: &str, tally: Tally) {
        self.clock += 10;
        self.ledger
            .replace(&self.recording(self.ran(&[(name, tally)])).rows);
    }

    /// Like `record`, in a job that cannot see the ledger, and whose own is then merged into it.
    pub fn record_apart(&mut self, name: &str, tally: Tally) {
        let before = std::mem::replace(&mut self.ledger, Ledger::empty());
        self.record(name, tally);
        self.ledger.merge(&before);
    }

    /// The rows that `trying` makes, a little later.
    pub fn tried(&mut self, name: &str, outcome: Outcome, result: BreakResult) -> Ledger {
        self.clock += 10;
        self.recording(self.trying(name, outcome, result)).rows
    }

    /// A run of `name` that is followed by a trial of the first break.
    pub fn trying(&self, name: &str, outcome: Outcome, result: BreakResult) -> Run {
        let edit = &self.claims.claims[0].breaks[0];
        let trial = Trial {
            of_break: edit.id(),
            blob: self.files[&edit.file].blob,
            result,
            case: None,
            message: None,
        };
        let mut run = self.ran(&[(name, tally(outcome))]);
        run.trials.push((key(name), trial));
        run
    }

    pub fn stored(&self, name: &str) -> Execution {
        Execution::clone(self.ledger.get(&key(name)).unwrap())
    }

    pub fn judge_with(&self, run: Option<Run>) -> EvidenceReport {
        let recording = run.map(|run| self.recording(run));
        let evidence = Evidence {
            claims: &self.claims,
            tree: &self.tree(),
            lookup: self,
            stored: &self.ledger,
            recording: recording.as_ref(),
            supplementary: &self.supplementary,
            run_records: &[],
            coverage: self.coverage.as_ref(),
            witnesses: &self.witnesses,
            now: Timestamp::from_second(self.clock).unwrap(),
        };
        let judgement = judge(&evidence, &self.policy);
        EvidenceReport::new(
            judgement,
            (evidence.claims, evidence.tree),
            evidence.recording,
            ReportPurpose::Tree,
        )
    }

    pub fn judge(&self) -> EvidenceReport {
        self.judge_with(None)
    }

    pub fn check(&self, results: &[(&str, Tally)]) -> EvidenceReport {
        self.judge_with(Some(self.ran(results)))
    }
}

impl Lookup for World {
    fn obstacle_to(&self, _: &Claim, edit: &Break) -> Option<String> {
        (!self.files.contains_key(&edit.file)).then(|| "it is gone".into())
    }

    fn digest(&self, tree: &Tree, path: &RepoPath) -> Option<Digest> {
        tree.snapshot
            .get(path.as_str())
            .filter(|_| !self.blobless)
            .map(|(_, entry)| digest_of(entry.blob.as_bytes()))
    }

    fn changed_since(&self, commit: &CommitId) -> Option<Arc<ChangedPaths>> {
        let then = self
            .commits
            .get(commit.short().parse::<usize>().ok()? - 1)
            .filter(|_| !self.shallow)?;
        let paths = BTreeSet::from_iter(then.keys().chain(self.files.keys()));
        let differs = |path: &&RepoPath| then.get(*path) != self.files.get(*path);
        Some(Arc::new(
            paths.into_iter().filter(differs).cloned().collect(),
        ))
    }

    /// Every test reaches the project `lib`, and nothing else.
    fn reaches(&self, tree: &Tree, tests: &[&RepoPath]) -> Reaches {
        let files = tree.snapshot.files();
        let list = FileList::new(files, [path("lib")]);
        let mut members = list.empty_set();
        members.insert(files.len(), &list);
        for (position, (file, _)) in files.iter().enumerate() {
            if file.within("lib").is_some() {
                members.insert(position, &list);
            }
        }
        let mut reach = Reach::new(Arc::new(list), Arc::new(members));
        reach.unread = self.blobless.then(|| path("lib/manifest"));
        (tests.iter().map(|&test| (test.clone(), reach.clone()))).collect()
    }

    /// A document has a line `SECTION: WORDS` for each section.
    fn passage(&self, _: &Tree, file: &RepoPath, section: Option<&str>) -> Passage {
        let Some(text) = self.text_of(file) else {
            return Passage::NotAtHand;
        };
        let sections = BTreeMap::from_iter(text.lines().filter_map(|line| line.split_once(':')));
        match section.map_or(Some(&*text), |name| sections.get(name).copied()) {
            Some(words) => Passage::Found(Arc::new(Wording {
                fingerprint: Fingerprint::finish(Sha256::new_with_prefix(words)),
                spellings: vec![words.split_whitespace().collect()],
            })),
            None => Passage::NoSuchSection(sections.into_keys().map(String::from).collect()),
        }
    }

    fn reproduce(&self, test: &TestRef) -> Option<TestCommand> {
        Some(TestCommand::new("run").on(test.to_string()))
    }

    fn defines(&self, test: &TestRef) -> bool {
        test.case.as_deref() == Some("declared")
    }

    fn other_cases(&self, test: &TestRef) -> Vec<String> {
        Vec::from_iter((test.case.as_deref() == Some("typo")).then(|| "declared".into()))
    }
}

/// Short ways to read a report about its first claim.
pub trait Reading {
    fn state(&self) -> ProofState;
    fn said(&self) -> (ProofState, &str);
    fn kinds(&self) -> Vec<&str>;
    fn changed(&self) -> Vec<&str>;
}

impl Reading for EvidenceReport {
    fn state(&self) -> ProofState {
        self.claims[0].state()
    }

    fn said(&self) -> (ProofState, &str) {
        (self.state(), self.claims[0].detail().unwrap_or_default())
    }

    fn kinds(&self) -> Vec<&str> {
        self.findings.iter().map(|finding| finding.kind()).collect()
    }

    fn changed(&self) -> Vec<&str> {
        self.claims[0]
            .changed()
            .iter()
            .map(RepoPath::as_str)
            .collect()
    }
}
