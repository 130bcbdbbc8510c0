//! `stamp`: a test job measures its own checkout, for a gate that runs elsewhere.

use std::{collections::BTreeSet, env::consts, process};

use anyhow::{Context, Result, ensure};

use super::{
    args, args::inputs, output, pipeline, project::Project, report_files, report_files::GivenFile,
};
use crate::{
    evidence::{
        Environment, RepoPath, Runner, Stamp, StampSchema, Standing, WorkingTree,
        text::{ForeignText, listed},
    },
    formats::coverage,
    github::event,
    render::escape,
    repo::files,
    runners,
};

pub fn run(project: &Project, args: &args::Stamp) -> Result<()> {
    let given = report_files::find(&project.folder, &args.reports)?.all()?;
    ensure!(
        given.iter().all(|file| file.path.is_some()),
        "standard input cannot be stamped; save the report to a file"
    );
    let is_coverage = |file: &&GivenFile| {
        file.open()
            .map_err(Into::into)
            .and_then(coverage::read)
            .is_ok_and(|read| read.len() > 0)
    };
    let (coverage, others): (Vec<&GivenFile>, Vec<&GivenFile>) =
        given.iter().partition(is_coverage);
    let (reports, read): (Vec<_>, Vec<_>) =
        report_files::read(&Vec::from_iter(others.into_iter().cloned()))?
            .into_iter()
            .unzip();
    let stamped: Vec<&GivenFile> = reports.iter().chain(coverage).collect();
    ensure!(
        !stamped.is_empty(),
        "{}: there is no test report or coverage file",
        listed(&args.reports)
    );

    let (survey, exclude) = (project.survey()?, inputs(&args.exclude, "exclude")?);
    let paths: BTreeSet<RepoPath> = given
        .iter()
        .filter_map(|file| project.checkout.relative(file.path.as_ref()?))
        .collect();
    let mut changes = project.changes(&survey, |path| {
        paths.contains(path) || exclude.iter().any(|input| input.matches(path))
    })?;
    for file in &stamped {
        pipeline::take_as_output(project, &survey, &mut changes, file)?;
    }
    let basis = project.basis(
        project.claims_if_present()?.unwrap_or_default(),
        project.tree(&survey.head.id, None, &survey.committed, changes.clone()),
    );
    let toolchain = args.toolchain.clone().unwrap_or_else(|| {
        let view = basis.view();
        let placed = reports
            .iter()
            .zip(read)
            .flat_map(|(file, report)| runners::attribute(&view.index, &file.name, report).placed);
        let tools: BTreeSet<_> = placed
            .filter_map(|placed| tool(Runner::of(placed.placement.target.candidates().first()?)))
            .collect();
        tools
            .into_iter()
            .filter_map(|tool| version(project, tool))
            .collect::<Vec<_>>()
            .join("; ")
    });
    for file in stamped {
        let (path, stamp_path) = file
            .path
            .as_ref()
            .zip(file.stamp_path())
            .context("standard input cannot be stamped")?;
        let stamp = Stamp {
            schema: StampSchema::V1,
            commit: survey.head.id.clone(),
            working_tree: WorkingTree::of(changes.is_empty()),
            changes: changes.clone(),
            report_digest: files::digest_file(path).context(file.name.clone())?,
            environment: file
                .label
                .clone()
                .unwrap_or_else(|| Environment::from(args.environment.clone())),
            standing: Standing {
                host: ForeignText::nonempty(&format!("{}-{}", consts::OS, consts::ARCH)),
                toolchain: ForeignText::nonempty(&toolchain),
            },
            run: event::current_run(),
            at: pipeline::now(),
        };
        files::replace(&stamp_path, &escape::json(&stamp)?)
            .with_context(|| format!("{}: cannot write it", stamp_path.display()))?;
        output::plain(&format!(
            "stamped {} at {}\n",
            escape::line(&file.name),
            survey.head.id.short()
        ))?;
    }
    if !changes.is_empty() {
        output::note(&format!(
            "the tree has uncommitted changes, so these reports cannot prove a claim: {}",
            listed(&Vec::from_iter(changes.keys()))
        ));
    }
    Ok(())
}

/// The program behind a runner, and how to ask for its version.
fn tool(runner: Runner) -> Option<(&'static str, &'static str)> {
    Some(match runner {
        Runner::Crate => ("rustc", "--version"),
        Runner::Pytest => (
            if cfg!(windows) { "python" } else { "python3" },
            "--version",
        ),
        Runner::Js => ("node", "--version"),
        Runner::Go => ("go", "version"),
        Runner::Jvm => ("java", "--version"),
        Runner::Rspec => ("ruby", "--version"),
        Runner::Phpunit => ("php", "--version"),
        Runner::Bats => ("bats", "--version"),
        // Which compiler built a test, PATH does not say.
        Runner::Cpp | Runner::Suite | Runner::Other => return None,
    })
}

fn version(project: &Project, (program, argument): (&str, &str)) -> Option<String> {
    let output = process::Command::new(program)
        .arg(argument)
        .current_dir(project.folder.join("."))
        .output()
        .ok()
        .filter(|output| output.status.success())?;
    let line = String::from_utf8_lossy(&output.stdout)
        .lines()
        .next()?
        .trim()
        .to_owned();
    Some(if line.starts_with('v') {
        format!("{program} {line}")
    } else {
        line
    })
}
