//! A workflow names paths as the runner's machine has them, and the Action runs in a container.
//!
//! The runner rewrites such a path only at the very start of an input, so later lines and
//! labelled ones arrive as they were written.

use std::path::{Path, PathBuf};

use anyhow::anyhow;

use crate::{gate::Request, github::event::variable};

/// A folder of the runner's machine, and where the container sees it.
struct Mount {
    host: PathBuf,
    here: PathBuf,
}

fn mounts() -> Vec<Mount> {
    let repository = variable("GITHUB_REPOSITORY").unwrap_or_default();
    let name = repository.rsplit('/').next().unwrap_or_default();
    // It is above the mounted folder, so the runner leaves it as the host has it.
    let pipeline = variable("RUNNER_WORKSPACE").unwrap_or(format!("/home/runner/work/{name}"));
    let pipeline = Path::new(&pipeline);
    let mount = |host: PathBuf, variable_name| {
        let here = variable(variable_name)?.into();
        (!host.exists()).then_some(Mount { host, here })
    };
    let workspace = mount(pipeline.join(name), "GITHUB_WORKSPACE");
    let temporary = mount(pipeline.with_file_name("_temp"), "RUNNER_TEMP");
    workspace.into_iter().chain(temporary).collect()
}

/// The label with its `=`, if there is one, and the path.
fn split_label(line: &str) -> (&str, &str) {
    match line.split_once('=') {
        Some((label, path)) if !label.contains('/') => (&line[..=label.len()], path.trim_start()),
        _ => ("", line),
    }
}

/// A line of an input, with a path of the host turned into the container's.
pub fn as_seen_here(line: &str) -> String {
    let (label, path) = split_label(line);
    let rewritten = mounts().into_iter().find_map(|mount| {
        let rest = Path::new(path).strip_prefix(&mount.host).ok()?;
        Some(format!("{label}{}", mount.here.join(rest).display()))
    });
    rewritten.unwrap_or_else(|| line.into())
}

/// Adds what a container can see, when the error is about a path outside that.
pub fn explain(error: anyhow::Error, request: &Request) -> anyhow::Error {
    let message = format!("{error:#}");
    let visible = ["GITHUB_WORKSPACE", "RUNNER_TEMP"].map(variable);
    let is_unseen = |path: &str| {
        let mut folders = visible.iter().flatten();
        path.starts_with('/') && !folders.any(|folder| Path::new(path).starts_with(folder))
    };
    let lines = [&request.reports, &request.coverage, &request.cards];
    let mut paths = lines.into_iter().flatten().map(|line| split_label(line).1);
    if !paths.any(|path| is_unseen(path) && message.contains(&format!("{path}: no file"))) {
        return error;
    }
    anyhow!(
        "{message}. The Action runs in a container, which sees only the workspace and, from runner \
         2.329 on, `runner.temp`; write the file there"
    )
}
