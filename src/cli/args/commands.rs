//! Each command's own arguments.

use std::path::PathBuf;

use claimgate_model::{
    evidence::{Origin, Outcome, TestRef, text::ForeignText},
    judge::{FailOn, ProofState},
};
use clap::Args;

use super::{
    AttestFormat, CheckFormat, CheckoutArgs, GateArgs, JudgeArgs, Output, RunArgs, Surface, Words,
};

#[derive(Args)]
pub struct CheckArgs {
    #[command(flatten)]
    pub judge: JudgeArgs,
    #[command(flatten)]
    pub verdict: VerdictArgs,
}

#[derive(Args)]
#[command(mut_arg("environment", |it| it.help("Where the tests run, such as linux")))]
pub struct RunTestsArgs {
    /// Claims to run, by id or by a glob of ids or test files [default: the guarantees that need it]
    #[arg(value_name = "CLAIM")]
    pub ids: Vec<String>,
    /// Also run the guarantees that have a current pass
    #[arg(long, conflicts_with = "ids")]
    pub all: bool,
    /// A report of tests that have run already, so that only the rest and the breaks are run
    #[arg(long = "report", value_name = "FILE", value_parser = report_file)]
    pub reports: Vec<String>,
    /// Keep the results in DIR, to give to `check`, `record` or the Action
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Stop each test command after this long
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..))]
    pub timeout: Option<u64>,
    #[command(flatten)]
    pub checkout: CheckoutArgs,
    #[command(flatten)]
    pub gate: GateArgs,
    #[command(flatten)]
    pub verdict: VerdictArgs,
}

/// A run reads its reports before the tests and after them.
fn report_file(typed: &str) -> Result<String, &'static str> {
    match typed == "-" || typed.ends_with("=-") {
        true => Err("save the report in a file"),
        false => Ok(typed.into()),
    }
}

#[derive(Args)]
pub struct BreakArgs {
    /// The claim whose promise your edit makes false
    #[arg(value_name = "CLAIM")]
    pub id: String,
    /// The file with that edit, uncommitted
    pub file: String,
    /// Stop each test command after this long
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..))]
    pub timeout: Option<u64>,
}

/// What `check` and `run` make of their findings.
#[derive(Args)]
pub struct VerdictArgs {
    /// Which findings make the exit code 1; `new` compares with --base
    #[arg(long, default_value = "any", value_parser = FailOn::parser())]
    pub fail_on: FailOn,
    /// Also stop what weakens a guarantee of this branch or commit, as a pull request would
    #[arg(long, value_name = "REV")]
    pub base: Option<String>,
    /// The form of the output; `markdown` previews the pull request's comment
    #[arg(long, default_value = "text")]
    pub format: CheckFormat,
}

#[derive(Args)]
#[command(mut_arg("reports", |reports| reports.required_unless_present("manual")))]
pub struct RecordArgs {
    #[command(flatten)]
    pub run: RunArgs,
    /// The result of a check that a person made: pass, fail or skip
    #[arg(long, value_name = "TEST=RESULT", value_parser = manual_result)]
    #[arg(requires = "by", conflicts_with_all = ["reports", "coverage"])]
    pub manual: Vec<(TestRef, Outcome)>,
    /// Who made the manual checks
    #[arg(long, value_name = "NAME", value_parser = checker_name, requires = "manual")]
    #[arg(conflicts_with = "reports")]
    pub by: Option<ForeignText>,
    /// Who records [default: ci inside GitHub Actions, otherwise local]
    #[arg(long, value_parser = Origin::parser())]
    pub origin: Option<Origin>,
    /// Keep the results privately in the git directory; only their failures then count
    #[arg(long)]
    pub local: bool,
    /// Also write a JSON account of the run to FILE
    #[arg(long, value_name = "FILE")]
    pub run_record: Option<PathBuf>,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct ShowArgs {
    #[command(flatten)]
    pub judge: JudgeArgs,
    /// Show a commit in place of the working tree
    #[arg(long, value_name = "REV", conflicts_with_all = ["reports", "coverage"])]
    pub at: Option<String>,
    /// Show only claims in these states; the totals stay whole
    #[arg(long, value_delimiter = ',', value_parser = ProofState::parser())]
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
pub struct ExplainArgs {
    /// A claim's id, any file, a test as FILE::CASE, or a subject's id
    #[arg(value_name = "CLAIM|FILE|SUBJECT")]
    pub name: String,
    #[command(flatten)]
    pub judge: JudgeArgs,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct InspectArgs {
    /// Test reports: a path, a glob, or - for standard input
    #[arg(value_name = "REPORT", required = true)]
    pub reports: Vec<String>,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct DiffArgs {
    /// The commit to compare with
    pub base: String,
    /// Exit with 1 when a guarantee is weakened without an amendment, as for a git hook
    #[arg(long)]
    pub exit_code: bool,
    #[command(flatten)]
    pub judge: JudgeArgs,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct PlanArgs {
    #[command(flatten)]
    pub judge: JudgeArgs,
    /// Plan for a pull request to this branch or commit
    #[arg(long, value_name = "REV")]
    pub base: Option<String>,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
#[command(mut_arg("environment", |it| it.help("The environment that the tests ran in")))]
pub struct StampArgs {
    /// Test reports or coverage files: a path, a glob or LABEL=GLOB
    #[arg(value_name = "REPORT", required = true)]
    pub reports: Vec<String>,
    #[command(flatten)]
    pub checkout: CheckoutArgs,
    /// What ran the tests [default: the versions on PATH of the tools that the reports' files need]
    #[arg(long, value_name = "TEXT")]
    pub toolchain: Option<String>,
}

#[derive(Args)]
pub struct InitArgs {
    /// Test reports, so that only tests that passed are suggested
    #[arg(value_name = "REPORT")]
    pub reports: Vec<String>,
    /// Where the workflow gets the Action [default: the release that this program is from]
    #[arg(long, value_name = "OWNER/REPO@REF")]
    pub action: Option<String>,
}

#[derive(Args)]
pub struct AmendArgs {
    /// The claims to sign for, or `settings` [default: everything that is weakened]
    #[arg(value_name = "CLAIM")]
    pub ids: Vec<String>,
    /// The commit or branch that the change will be merged into
    #[arg(long, value_name = "REV")]
    pub base: String,
    /// Why the guarantees change
    #[arg(long, value_name = "TEXT")]
    pub reason: String,
    /// A test report or LABEL=GLOB, as the gate gets it; needed when fewer cases run
    #[arg(long = "report", value_name = "FILE")]
    pub reports: Vec<String>,
    /// The gate's `only`, if it has one
    #[arg(long, value_name = "GLOB")]
    pub only: Vec<String>,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct AddArgs {
    /// FILE, FILE::CASE, or a few words to search for [default: pick from a list]
    pub test: Option<String>,
    /// What the project promises, in a sentence [default: edit the test's own words]
    pub promise: Option<String>,
    /// A test report, so that the test gets the name that it really ran under
    #[arg(long = "report", value_name = "FILE")]
    pub reports: Vec<String>,
    /// The claim's id [default: the first words of the promise]
    #[arg(long)]
    pub id: Option<String>,
    /// The claim's status
    #[arg(long, default_value = "guaranteed")]
    pub status: String,
    /// A file, folder or glob that the promise depends on, and that lies outside the test's project
    #[arg(long, value_name = "GLOB")]
    pub implementation: Vec<String>,
}

#[derive(Args)]
#[command(mut_arg("environment", |it| {
    it.help("The environment of reports that have no label or stamp")
}))]
pub struct AttestArgs {
    /// A commit or tag
    #[arg(value_name = "REV")]
    pub revision: String,
    /// Further test reports of that code, which must then be checked out
    #[arg(value_name = "REPORT")]
    pub reports: Vec<String>,
    #[command(flatten)]
    pub checkout: CheckoutArgs,
    /// The form of the output; json is an in-toto statement
    #[arg(long, default_value = "text")]
    pub format: AttestFormat,
}

#[derive(Args)]
pub struct HistoryArgs {
    /// A claim's id
    pub claim: String,
    #[command(flatten)]
    pub output: Output,
}

fn manual_result(typed: &str) -> Result<(TestRef, Outcome), &'static str> {
    let (test, word) = typed.rsplit_once('=').ok_or("write it as TEST=RESULT")?;
    let test =
        TestRef::parse(test.trim()).ok_or("the test is a path from the repository's root")?;
    match Outcome::parse(word) {
        Outcome::Error => Err("the result is pass, fail or skip"),
        outcome => Ok((test, outcome)),
    }
}

fn checker_name(typed: &str) -> Result<ForeignText, &'static str> {
    ForeignText::nonempty(typed).ok_or("the name is empty")
}
