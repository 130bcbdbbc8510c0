//! The Action's inputs. An empty one means its default.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use strum::{EnumIter, IntoStaticStr};

use super::host_paths;
use crate::{
    cli::args::{CheckoutArgs, GateArgs, Words},
    gate::{Location, Request},
    github::event::variable,
    render::links::encoded,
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

pub fn write_mode() -> Result<WriteMode> {
    Ok(choice("write-back")?.unwrap_or_default())
}

pub fn request() -> Result<Request> {
    let checkout = CheckoutArgs {
        environment: text("environment"),
        exclude: lines("exclude"),
    };
    let gate = GateArgs {
        cards: lines("cards"),
        runs: Vec::new(),
        require: choice("require")?,
        only: lines("only"),
    };
    let mut request = gate.apply(Request {
        allow_empty: text("allow-empty"),
        selection: choice("selection")?.unwrap_or_default(),
        coverage: lines("coverage"),
        ..checkout.request(&lines("reports"))?
    })?;
    request.policy.fail_on = choice("fail-on")?.unwrap_or_default();
    Ok(request)
}

pub fn location(workspace: &Path) -> Location {
    Location {
        folder: workspace.join(text("working-directory").unwrap_or_default()),
        claims: text("claims").map(PathBuf::from),
        ledger: text("ledger").map(PathBuf::from),
        ledger_branch: text("ledger-branch"),
    }
}

/// `STEM.json`, or `STEM-NAME.json` for a named gate.
pub fn file_name(stem: &str) -> String {
    match encoded(&gate_name()).replace('/', "%2F").as_str() {
        "" => format!("{stem}.json"),
        name => format!("{stem}-{name}.json"),
    }
}
