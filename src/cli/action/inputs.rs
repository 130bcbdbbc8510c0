//! The Action's inputs. An empty one means its default.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use claimgate_model::judge::FailOn;
use strum::{EnumIter, IntoStaticStr};

use super::host_paths;
use crate::{
    cli::args::{GateArgs, JudgeArgs, RunArgs, Words},
    gate::Location,
    github::event::variable,
};

#[derive(Clone, Copy, Default, PartialEq, Eq, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Commenting {
    #[default]
    Auto,
    Always,
    Never,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum WriteMode {
    #[default]
    Auto,
    Commit,
    Branch,
    None,
}

pub struct Inputs {
    pub judge: JudgeArgs,
    /// Its folder starts at the workspace.
    pub location: Location,
    pub name: String,
    pub fail_on: FailOn,
    pub comment: Commenting,
    pub check_name: Option<String>,
    pub write_back: WriteMode,
}

fn text(name: &str) -> Option<String> {
    variable(&format!("INPUT_{}", name.to_uppercase())).map(|value| value.trim().to_owned())
}

fn lines(name: &str) -> Vec<String> {
    let text = text(name).unwrap_or_default();
    text.lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(host_paths::as_seen_here)
        .collect()
}

fn choice<T: Words>(name: &str) -> Result<Option<T>> {
    let parsed = text(name).map(|value| {
        T::from_word(&value).ok_or_else(|| {
            let known = T::words().join(", ");
            anyhow!("the input `{name}` is `{value}`; it must be one of: {known}")
        })
    });
    parsed.transpose()
}

pub fn token() -> String {
    text("token").unwrap_or_default()
}

pub fn gate_name() -> String {
    text("name").unwrap_or_default()
}

pub fn check_name() -> Option<String> {
    text("check-name")
}

pub fn commenting() -> Result<Commenting> {
    Ok(choice("comment")?.unwrap_or_default())
}

impl Inputs {
    pub fn from_environment() -> Result<Self> {
        let run = RunArgs {
            reports: lines("reports"),
            environment: text("environment"),
            exclude: lines("exclude"),
            allow_empty: text("allow-empty"),
            selection: choice("selection")?,
            coverage: lines("coverage"),
        };
        Ok(Self {
            judge: JudgeArgs {
                run,
                gate: GateArgs {
                    cards: lines("cards"),
                    runs: Vec::new(),
                    require: choice("require")?,
                    only: lines("only"),
                },
            },
            location: Location {
                folder: text("working-directory").unwrap_or_default().into(),
                claims: text("claims").map(PathBuf::from),
                ledger: text("ledger").map(PathBuf::from),
                ledger_branch: text("ledger-branch"),
            },
            name: gate_name(),
            fail_on: choice("fail-on")?.unwrap_or_default(),
            comment: commenting()?,
            check_name: check_name(),
            write_back: choice("write-back")?.unwrap_or_default(),
        })
    }

    /// `STEM.json`, or `STEM-NAME.json` for a named gate.
    pub fn file_name(&self, stem: &str) -> String {
        let name = crate::render::links::encoded(&self.name).replace('/', "%2F");
        if name.is_empty() {
            format!("{stem}.json")
        } else {
            format!("{stem}-{name}.json")
        }
    }
}
