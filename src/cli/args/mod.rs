//! The command line: the global options and the list of commands.

mod commands;
mod shared;

use std::path::PathBuf;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

pub use self::{commands::*, shared::*};

/// Fails the pull request when a guarantee has no passing run of this code.
#[derive(Parser)]
#[command(name = "claimgate", version, max_term_width = 100)]
#[command(next_help_heading = "Global options")]
pub struct Cli {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    pub folder: Option<PathBuf>,
    /// The claims file [default: docs/CLAIMS.yaml at the repository's root]
    #[arg(long, value_name = "FILE", global = true)]
    pub claims: Option<PathBuf>,
    /// The ledger, which is the file of stored results [default: .claimgate/ledger.json at the repository's root]
    #[arg(long, value_name = "FILE", global = true)]
    pub ledger: Option<PathBuf>,
    /// The branch of origin where CI stores results [default: claimgate/ledger]
    #[arg(long, value_name = "BRANCH", global = true)]
    pub ledger_branch: Option<String>,
    /// Trace each step on standard error
    #[arg(short, long, global = true)]
    pub verbose: bool,
    #[command(subcommand)]
    pub command: Command,
}

/// The headings of `--help`, from everyday to rare, each with the first command under it.
const HELP_HEADINGS: [(&str, &str); 5] = [
    ("Every day", "init"),
    ("Look closer", "show"),
    ("Run the tests yourself", "check"),
    ("Release", "attest"),
    ("Upkeep", "prune"),
];

impl Cli {
    /// clap has no headings for commands, so their list is written here.
    pub fn from_arguments() -> Self {
        let command = Self::command();
        let styles = command.get_styles();
        let (heading, literal) = (styles.get_header(), styles.get_literal());
        let mut list = String::new();
        for it in command.get_subcommands() {
            let (name, about) = (it.get_name(), it.get_about().cloned().unwrap_or_default());
            if let Some((title, _)) = HELP_HEADINGS.iter().find(|(_, first)| *first == name) {
                list += &format!("\n{heading}{title}:{heading:#}\n");
            }
            list += &format!("  {literal}{name:12}{literal:#} {about}\n");
        }
        let template = format!(
            "{{about}}\n\n{{usage-heading}} {{usage}}\n{list}\n{heading}Options:{heading:#}\n{{options}}\n\n\
             Exit codes: 0 every guarantee holds; 1 there are findings; 2 it could not tell.\n\
             `claimgate COMMAND --help` gives examples.\n"
        );
        let matches = command.help_template(template).get_matches();
        Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Set up this repository, and get suggestions for guarantees
    #[command(after_help = "Examples:\n  claimgate init\n  claimgate init junit.xml")]
    Init(InitArgs),
    /// Make a guarantee: pick a test, and say what it promises
    #[command(
        after_help = "Examples:\n  claimgate add\n  claimgate add 'refund once' 'A refund is never paid twice'\n  claimgate add tests/test_refund.py 'Refunds add up'"
    )]
    Add(AddArgs),
    /// Run the tests that the guarantees need, and see whether they hold
    #[command(
        after_help = "Examples:\n  claimgate run\n  claimgate run refunds-once\n  claimgate run --all --out ../results"
    )]
    Run(RunTestsArgs),
    /// Keep your edit that makes a promise false, to see on every change that its test notices
    #[command(after_help = "Examples:\n  claimgate break refunds-once shop/refund.py")]
    Break(BreakArgs),
    /// Tell the reviewer why you changed a guarantee or its test
    #[command(
        after_help = "Examples:\n  claimgate amend --base origin/main --reason 'Refunds now round half to even'"
    )]
    Amend(AmendArgs),
    /// List every claim with its state, or make a page, spreadsheet or badge
    #[command(
        after_help = "Examples:\n  claimgate show --state stale\n  claimgate show --at v1.0\n  claimgate show \
                            --format html > ../guarantees.html"
    )]
    Show(ShowArgs),
    /// See what backs a claim, or which claims rest on a file
    #[command(
        after_help = "Examples:\n  claimgate explain refunds-once\n  claimgate explain tests/test_refund.py"
    )]
    Explain(ExplainArgs),
    /// See what your change does to the guarantees of a branch
    #[command(
        after_help = "Examples:\n  claimgate diff origin/main\n  claimgate diff HEAD junit.xml"
    )]
    Diff(DiffArgs),
    /// List a claim's results, amendments and edits, the newest first
    #[command(after_help = "Examples:\n  claimgate history refunds-once")]
    History(HistoryArgs),
    /// See which file and name each result of a report gets
    #[command(
        after_help = "Examples:\n  claimgate inspect junit.xml\n  claimgate inspect junit.xml --format json"
    )]
    Inspect(InspectArgs),
    /// See whether every guarantee holds, from test reports and stored results
    #[command(
        after_help = "Examples:\n  claimgate check junit.xml\n  claimgate check 'linux=linux/*.xml' \
                            'windows=windows/*.xml'\n  claimgate check junit.xml --base origin/main --fail-on new"
    )]
    Check(CheckArgs),
    /// Print the test commands that are still needed
    #[command(
        after_help = "Examples:\n  claimgate plan\n  claimgate plan --only 'tests/slow/**' --format json"
    )]
    Plan(PlanArgs),
    /// Keep the results of test reports, so that later checks can rely on them
    #[command(
        after_help = "Examples:\n  claimgate record junit.xml\n  claimgate record gpu=junit.xml --run-record run.json\n  \
                            claimgate record --manual checks/till.md=pass --by 'Night shift'"
    )]
    Record(RecordArgs),
    /// Note which code a report ran, so that another machine can check it
    #[command(after_help = "Examples:\n  claimgate stamp junit.xml --environment windows")]
    Stamp(StampArgs),
    /// Get evidence that every guarantee passed on exactly one commit or tag
    #[command(
        after_help = "Examples:\n  claimgate attest v1.2\n  claimgate attest HEAD junit.xml\n  claimgate attest v1.2 \
                            --format json > ../statement.json"
    )]
    Attest(AttestArgs),
    /// Forget the stored results of deleted tests and retired environments
    #[command(after_help = "Examples:\n  claimgate prune")]
    Prune,
    /// Let git merge two versions of the stored results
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
