//! Options that several commands and the Action share, the words that they take, and the request
//! that they make.

use anyhow::{Context, Result};
use claimgate_model::{
    evidence::{Environment, PathPattern, RepoPath},
    judge::{Policy, SuiteScope},
};
use clap::{
    Args, ValueEnum,
    builder::{PossibleValuesParser, TypedValueParser},
};
use serde::Serialize;
use strum::{EnumIter, IntoEnumIterator, IntoStaticStr};

use crate::{cli::output, gate::Request};

/// Where the tests ran, and what they left behind.
#[derive(Args)]
pub struct CheckoutArgs {
    /// Where the tests ran, such as linux, for reports that have no label or stamp
    #[arg(long, value_name = "LABEL")]
    pub environment: Option<String>,
    /// Untracked files, folders or globs that do not count as uncommitted changes
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
}

/// The run in hand.
#[derive(Args)]
pub struct RunArgs {
    /// Test reports: a path, a glob, LABEL=GLOB for an environment, or - for standard input
    #[arg(value_name = "REPORT")]
    pub reports: Vec<String>,
    #[command(flatten)]
    pub checkout: CheckoutArgs,
    /// Accept missing or empty reports, for this reason
    #[arg(long, value_name = "REASON", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub allow_empty: Option<String>,
    /// Say that the reports are the whole suite, or a part of it on purpose
    #[arg(long, value_parser = SuiteScope::parser())]
    pub selection: Option<SuiteScope>,
    /// LCOV or Cobertura files, to judge the coverage floors
    #[arg(long, value_name = "FILE")]
    pub coverage: Vec<String>,
}

/// Everything that a judgement takes.
#[derive(Args)]
pub struct JudgeArgs {
    #[command(flatten)]
    pub run: RunArgs,
    #[command(flatten)]
    pub gate: GateArgs,
}

/// What is gated, how strictly, and with what evidence besides the run.
#[derive(Args, Default)]
pub struct GateArgs {
    /// Evidence cards or proof bundles from ordeal
    #[arg(long, value_name = "FILE")]
    pub cards: Vec<String>,
    /// Files from `record --run-record`; their failures count, and their passes do not
    #[arg(long, value_name = "FILE")]
    pub runs: Vec<String>,
    /// Accept only a pass of exactly this code, not an earlier one
    #[arg(long)]
    pub require: Option<RequiredState>,
    /// Gate only the claims with such an id or test path
    #[arg(long, value_name = "GLOB")]
    pub only: Vec<String>,
}

pub fn inputs(patterns: &[String], option: &str) -> Result<Vec<PathPattern>> {
    let input = |pattern: &String| {
        let path = RepoPath::typed(pattern).with_context(|| {
            format!("`{option}`: {pattern} is not relative to the repository's root")
        })?;
        PathPattern::within_limits(path).with_context(|| format!("`{option}`"))
    };
    patterns.iter().map(input).collect()
}

impl CheckoutArgs {
    pub fn request(&self, reports: &[String]) -> Result<Request> {
        Ok(Request {
            reports: reports.to_vec(),
            environment: Environment::from(self.environment.clone()),
            exclude: inputs(&self.exclude, "exclude")?,
            ..Request::default()
        })
    }
}

impl RunArgs {
    pub fn request(&self) -> Result<Request> {
        Ok(Request {
            allow_empty: self.allow_empty.clone(),
            selection: self.selection.unwrap_or_default(),
            coverage: self.coverage.clone(),
            ..self.checkout.request(&self.reports)?
        })
    }
}

impl GateArgs {
    pub fn apply(&self, request: Request) -> Result<Request> {
        Ok(Request {
            cards: self.cards.clone(),
            runs: self.runs.clone(),
            policy: Policy {
                require_proven: self.require.is_some(),
                only: inputs(&self.only, "only")?,
                judging_a_push: crate::github::event::is_a_push_to_a_branch(),
                ..Policy::default()
            },
            ..request
        })
    }
}

impl JudgeArgs {
    pub fn request(&self) -> Result<Request> {
        self.gate.apply(self.run.request()?)
    }
}

#[derive(Args)]
pub struct Output {
    /// The form of the output
    #[arg(long, default_value = "text")]
    format: Format,
}

impl Output {
    pub fn print(&self, json: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        match self.format {
            Format::Text => output::coloured(&text()),
            Format::Json => output::json(json),
        }
    }
}

/// An enum whose variants are typed as words. The model's enums do not know about clap.
pub trait Words: IntoEnumIterator + Into<&'static str> + Copy + Send + Sync + 'static {
    fn words() -> Vec<&'static str> {
        Self::iter().map(Into::into).collect()
    }

    fn from_word(word: &str) -> Option<Self> {
        Self::iter().find(|variant| word.eq_ignore_ascii_case((*variant).into()))
    }

    fn parser() -> impl TypedValueParser<Value = Self> {
        let parse = |word: String| Self::from_word(&word).ok_or("it is not a known word");
        PossibleValuesParser::new(Self::words()).try_map(parse)
    }
}

impl<T: IntoEnumIterator + Into<&'static str> + Copy + Send + Sync + 'static> Words for T {}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum CheckFormat {
    Text,
    Json,
    Markdown,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Surface {
    Text,
    Json,
    Markdown,
    Html,
    Badge,
    Csv,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum AttestFormat {
    Text,
    Json,
    Markdown,
    Html,
    Csv,
}

#[derive(Clone, Copy, ValueEnum, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum RequiredState {
    Proven,
}
