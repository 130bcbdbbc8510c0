//! The command line.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, Parser, Subcommand, ValueEnum, builder::PossibleValue};

use super::pipeline::Request;
use crate::{
    evidence::{Environment, Input, Origin, RepoPath},
    judge::{FailOn, Policy, ProofState, Selection},
};

/// Fails the pull request when a guarantee has no passing run of this code.
#[derive(Parser)]
#[command(name = "claimgate", version, max_term_width = 100)]
#[command(
    after_help = "Exit codes: 0 done, and the gate holds; 1 findings; 2 could not judge.\n\nExamples:\n  \
                        claimgate init\n  claimgate check junit.xml\n  cargo test 2>&1 | claimgate check -"
)]
pub struct Cli {
    /// Run as if started in DIR
    #[arg(
        short = 'C',
        value_name = "DIR",
        global = true,
        help_heading = "Global options"
    )]
    pub folder: Option<PathBuf>,
    /// The claims file [default: docs/CLAIMS.yaml at the repository's root]
    #[arg(
        long,
        value_name = "FILE",
        global = true,
        help_heading = "Global options"
    )]
    pub claims: Option<PathBuf>,
    /// The ledger [default: .claimgate/ledger.json at the repository's root]
    #[arg(
        long,
        value_name = "FILE",
        global = true,
        help_heading = "Global options"
    )]
    pub ledger: Option<PathBuf>,
    /// Trace each step on standard error
    #[arg(short, long, global = true, help_heading = "Global options")]
    pub verbose: bool,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Judge the ledger plus these reports, and write nothing
    #[command(
        after_help = "Examples:\n  claimgate check junit.xml\n  claimgate check 'linux=linux/*.xml' \
                            'windows=windows/*.xml'\n  claimgate check junit.xml --base origin/main --fail-on new"
    )]
    Check(Check),
    /// Merge reports into the ledger, and decide nothing
    #[command(
        after_help = "Examples:\n  claimgate record junit.xml\n  claimgate record gpu=junit.xml --run-record run.json"
    )]
    Record(Record),
    /// Show every claim's state
    #[command(
        after_help = "Examples:\n  claimgate show --state stale\n  claimgate show --at v1.0\n  claimgate show \
                            --format html > guarantees.html"
    )]
    Show(Show),
    /// Say what backs a claim or a subject, or what a test backs
    #[command(
        after_help = "Examples:\n  claimgate explain refunds-once\n  claimgate explain tests/test_refund.py"
    )]
    Explain(Explain),
    /// Show how reports are read, and which file each case is credited to
    #[command(
        after_help = "Examples:\n  claimgate inspect junit.xml\n  claimgate inspect junit.xml --format json"
    )]
    Inspect(Inspect),
    /// Compare the working tree's judgement with a commit's
    #[command(
        after_help = "Examples:\n  claimgate diff origin/main\n  claimgate diff HEAD junit.xml"
    )]
    Diff(Diff),
    /// Print the fewest commands that would settle the findings
    #[command(
        after_help = "Examples:\n  claimgate plan\n  claimgate plan --only 'tests/slow/**' --format json"
    )]
    Plan(Plan),
    /// Bind reports to this checkout, for a gate that runs elsewhere
    #[command(after_help = "Examples:\n  claimgate stamp junit.xml --environment windows")]
    Stamp(Stamp),
    /// Write a starter claims file and workflow; nothing is overwritten
    #[command(after_help = "Examples:\n  claimgate init\n  claimgate init junit.xml")]
    Init(Init),
    /// Drop the ledger's rows of deleted tests and retired environments
    #[command(after_help = "Examples:\n  claimgate prune")]
    Prune,
    /// Merge two ledgers into OURS, as a git merge driver
    #[command(
        after_help = "Examples:\n  git config merge.claimgate.driver 'claimgate merge %O %A %B'\n  echo \
                            '.claimgate/ledger.json merge=claimgate' >> .gitattributes"
    )]
    Merge {
        /// Their common ancestor; merging ledgers does not need it
        base: PathBuf,
        /// Our ledger, which receives the result
        ours: PathBuf,
        /// Their ledger
        theirs: PathBuf,
    },
    /// Run as the GitHub Action, with inputs from INPUT_* variables
    #[command(after_help = "Examples:\n  INPUT_REPORTS=junit.xml claimgate action")]
    Action,
    /// Print a shell's completion script
    #[command(
        after_help = "Examples:\n  claimgate completions bash > ~/.local/share/bash-completion/completions/claimgate"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Gives the core's enums their words, so that the core need not know about clap.
macro_rules! words {
    ($type:ty: $($variant:ident $word:literal),+) => {
        impl ValueEnum for $type {
            fn value_variants<'a>() -> &'a [Self] {
                &[$(Self::$variant),+]
            }

            fn to_possible_value(&self) -> Option<PossibleValue> {
                [$((Self::$variant, $word)),+].into_iter().find(|(variant, _)| variant == self).map(|(_, word)| word.into())
            }
        }
    };
}

words!(FailOn: Any "any", New "new", Never "never");
words!(Selection: Complete "complete", Partial "partial");
words!(Origin: Local "local", Ci "ci", Release "release");
words!(ProofState: Proven "proven", InputsUnchanged "inputs_unchanged", Stale "stale", Failing "failing", NotRun "not_run", Unrunnable "unrunnable", NoTest "no_test");

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Surface {
    Text,
    Json,
    Markdown,
    Html,
    Badge,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Requirement {
    Proven,
}

/// The run in hand.
#[derive(Args, Default)]
pub struct RunArgs {
    /// Test reports: a path, a glob, LABEL=GLOB for an environment, or - for standard input
    #[arg(value_name = "REPORT")]
    pub reports: Vec<String>,
    /// The environment of reports that have no label or stamp
    #[arg(long, value_name = "LABEL")]
    pub environment: Option<String>,
    /// Untracked files, folders or globs that do not make the tree dirty
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// Admit a pattern that matches nothing, or a run with no cases, and record why
    #[arg(long, value_name = "REASON", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub allow_empty: Option<String>,
    /// Say that the reports are the whole suite, or a part of it on purpose
    #[arg(long)]
    pub selection: Option<Selection>,
    /// LCOV or Cobertura files, to judge the coverage floors
    #[arg(long, value_name = "FILE")]
    pub coverage: Vec<String>,
}

/// Everything that a judgement takes.
#[derive(Args, Default)]
pub struct JudgeArgs {
    #[command(flatten)]
    pub run: RunArgs,
    /// Evidence cards or proof bundles from ordeal
    #[arg(long, value_name = "FILE")]
    pub cards: Vec<String>,
    /// Run records, whose failures can lower a state
    #[arg(long, value_name = "FILE")]
    pub runs: Vec<String>,
    /// Accept only a pass of exactly this tree
    #[arg(long)]
    pub require: Option<Requirement>,
    /// Gate only the claims with such an id or test path
    #[arg(long, value_name = "GLOB")]
    pub only: Vec<String>,
}

pub fn inputs(patterns: &[String], option: &str) -> Result<Vec<Input>> {
    let input = |pattern: &String| {
        RepoPath::typed(pattern).map(Input::new).with_context(|| {
            format!("`{option}`: {pattern} is not relative to the repository's root")
        })
    };
    patterns.iter().map(input).collect()
}

impl RunArgs {
    pub fn request(&self) -> Result<Request> {
        Ok(Request {
            reports: self.reports.clone(),
            environment: Environment::from(self.environment.clone()),
            exclude: inputs(&self.exclude, "exclude")?,
            allow_empty: self.allow_empty.clone(),
            selection: self.selection.unwrap_or_default(),
            coverage: self.coverage.clone(),
            ..Request::default()
        })
    }
}

impl JudgeArgs {
    pub fn request(&self) -> Result<Request> {
        Ok(Request {
            cards: self.cards.clone(),
            runs: self.runs.clone(),
            ..self.run.request()?
        })
    }

    pub fn policy(&self) -> Result<Policy> {
        Ok(Policy {
            require_proven: self.require.is_some(),
            only: inputs(&self.only, "only")?,
            ..Policy::default()
        })
    }
}

#[derive(Args)]
pub struct Output {
    /// The form of the output
    #[arg(long, default_value = "text")]
    pub format: Format,
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub judge: JudgeArgs,
    /// Which findings make the exit code 1; `new` compares with --base
    #[arg(long, default_value = "any")]
    pub fail_on: FailOn,
    /// Judge the working tree as a change to this commit
    #[arg(long, value_name = "REV")]
    pub base: Option<String>,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
#[command(mut_arg("reports", |reports| reports.required(true)))]
pub struct Record {
    #[command(flatten)]
    pub run: RunArgs,
    /// Who records [default: ci inside GitHub Actions, otherwise local]
    #[arg(long)]
    pub origin: Option<Origin>,
    /// Write the local ledger in the git directory, whose failures count and whose passes do not
    #[arg(long)]
    pub local: bool,
    /// Also write the run record to FILE
    #[arg(long, value_name = "FILE")]
    pub run_record: Option<PathBuf>,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Show {
    #[command(flatten)]
    pub judge: JudgeArgs,
    /// Judge a commit with its own claims and ledger
    #[arg(long, value_name = "REV", conflicts_with_all = ["reports", "coverage"])]
    pub at: Option<String>,
    /// Show only claims in these states; the totals stay whole
    #[arg(long, value_delimiter = ',')]
    pub state: Vec<ProofState>,
    /// Show only claims with these statuses
    #[arg(long, value_delimiter = ',')]
    pub status: Vec<String>,
    /// Show only claims with a finding
    #[arg(long)]
    pub findings: bool,
    /// The form of the output
    #[arg(long, default_value = "text")]
    pub format: Surface,
}

#[derive(Args)]
pub struct Explain {
    /// A claim's id, a subject's id, or a test as FILE or FILE::CASE
    #[arg(value_name = "CLAIM|TEST|SUBJECT")]
    pub name: String,
    #[command(flatten)]
    pub judge: JudgeArgs,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Inspect {
    /// Test reports: a path, a glob, or - for standard input
    #[arg(value_name = "REPORT", required = true)]
    pub reports: Vec<String>,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Diff {
    /// The commit to compare with
    pub base: String,
    #[command(flatten)]
    pub judge: JudgeArgs,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Plan {
    #[command(flatten)]
    pub judge: JudgeArgs,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Stamp {
    /// Test reports or coverage files: a path, a glob or LABEL=GLOB
    #[arg(value_name = "REPORT", required = true)]
    pub reports: Vec<String>,
    /// The environment that the tests ran in
    #[arg(long, value_name = "LABEL")]
    pub environment: Option<String>,
    /// Untracked files, folders or globs that do not make the tree dirty
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// What ran the tests [default: the versions on PATH of the tools that the reports' files need]
    #[arg(long, value_name = "TEXT")]
    pub toolchain: Option<String>,
}

#[derive(Args)]
pub struct Init {
    /// Test reports to draft claims from [default: test files are found by their names]
    #[arg(value_name = "REPORT")]
    pub reports: Vec<String>,
    /// Where the workflow gets the Action [default: the release that this program is from]
    #[arg(long, value_name = "OWNER/REPO@REF")]
    pub action: Option<String>,
}
