//! `run` and `break`, with their progress, and the signals that stop them.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use anyhow::{Context, Result};
use claimgate_model::evidence::{RepoPath, text::without_colour};
use indicatif::{ProgressBar, ProgressStyle};

use super::{
    args::{BreakArgs, RunTestsArgs, inputs},
    output, reading, with_pipeline,
};
use crate::{
    gate::{BreakRefusal, Location, RunOptions, RunWatcher},
    render::escape,
};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// indicatif draws only on a terminal.
struct Spinner(ProgressBar);

impl Spinner {
    /// From here on a signal ends the run in good order, with every file put back.
    fn start() -> Result<Self> {
        ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::Relaxed))?;
        let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}")?;
        let bar = ProgressBar::new_spinner().with_style(style);
        bar.enable_steady_tick(Duration::from_millis(100));
        Ok(Self(bar))
    }

    fn options(&self, timeout: Option<u64>) -> RunOptions<'_> {
        RunOptions {
            claims: Vec::new(),
            all: false,
            out: None,
            timeout: timeout.map(Duration::from_secs),
            watcher: self,
        }
    }
}

impl RunWatcher for Spinner {
    fn step(&self, what: &str) {
        tracing::debug!("{}", escape::line(what));
        self.0.set_message(escape::line(what));
    }

    fn show_output(&self, command: &str, output: &str) {
        // A runner on GitHub obeys a line that starts with `::`, also after spaces.
        let lines = without_colour(output);
        let lines: String = lines.lines().map(|line| format!("\n│ {line}")).collect();
        let command = escape::clipped(command, 300);
        self.0
            .suspend(|| output::note(&format!("`{command}` failed{lines}\n")));
    }

    fn is_interrupted(&self) -> bool {
        INTERRUPTED.load(Ordering::Relaxed)
    }
}

pub fn run(location: &Location, args: &RunTestsArgs) -> Result<bool> {
    let request = args.checkout.request(&args.reports)?;
    let request = args.verdict.apply(args.gate.apply(request)?);
    let spinner = Spinner::start()?;
    let options = RunOptions {
        claims: inputs(&args.ids, "CLAIM")?,
        all: args.all,
        out: args.out.clone(),
        ..spinner.options(args.timeout)
    };
    let checked = with_pipeline(location, |pipeline| {
        let checked = pipeline.run_tests(request, &options);
        spinner.0.finish_and_clear();
        checked
    })?;
    reading::print_verdict(checked, args.verdict.format)
}

pub fn keep_break(location: &Location, args: &BreakArgs) -> Result<bool> {
    let spinner = Spinner::start()?;
    let kept = with_pipeline(location, |pipeline| {
        let project = pipeline.project;
        let from_here = Some(project.folder.join(&args.file)).filter(|path| path.exists());
        let file = from_here.map_or_else(
            || RepoPath::typed(&args.file),
            |path| project.checkout.relative(&path),
        );
        let file = file.with_context(|| format!("{}: it is not in the repository", args.file))?;
        let kept = pipeline.keep_break(&args.id, &file, &spinner.options(args.timeout));
        spinner.0.finish_and_clear();
        kept
    });
    let text = match kept {
        Ok((ref edit, ref trial)) => format!(
            "The test fails with this edit{}\nAdded to the breaks of {}:\n{}The edit is taken back, so {} is as committed.",
            (trial.message.as_ref()).map_or(".".into(), |it| format!(": {it}")),
            args.id,
            edit.to_yaml(2),
            edit.file
        ),
        Err(ref reason) if reason.is::<BreakRefusal>() => {
            format!("No break was added, and nothing was changed: {reason}.")
        }
        Err(error) => return Err(error),
    };
    output::plain(&(escape::lines(&text) + "\n"))?;
    Ok(kept.is_ok())
}
