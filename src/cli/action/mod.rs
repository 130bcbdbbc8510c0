//! `action`: the pipeline, then every surface that GitHub has. The exit code is the required check.

mod fork;
mod inputs;
mod publish;
mod step;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use inputs::Inputs;

use super::{
    Ending,
    baseline::{Baseline, Revision},
    judging,
    judging::Grounds,
    output, pipeline,
    pipeline::Gathered,
    project::{OUTPUT_FOLDER, Project},
};
use crate::{
    evidence::{CommitId, LEDGER_BRANCH, Ledger},
    github::{
        client::{ApiError, Client},
        contents, event,
        event::Event,
    },
    judge::{EvidenceReport, Policy, RunRecord},
    render::{annotations, escape},
    repo::{Commit, files},
};

/// An output may hold 1 MB, counted in UTF-16.
const MAX_OUTPUT: usize = 450_000;

pub fn run() -> Result<Ending> {
    let result = Inputs::from_environment().and_then(|inputs| {
        let event = Event::from_environment()?;
        match event.name.as_str() {
            "workflow_run" => fork::comment(&inputs, &event).map(|()| true),
            "pull_request_target" => bail!(
                "under `pull_request_target` the checkout is not the change, so nothing can be judged; run the gate \
                 on `pull_request`, and comment on forks from a `workflow_run` workflow (docs/workflows.md)"
            ),
            _ => gate(&inputs, &event).inspect_err(|error| {
                if !error.chain().any(|cause| cause.is::<ApiError>()) {
                    publish::retract(&inputs, &event, &stopped(error));
                }
            }),
        }
    });
    step::output(
        "verdict",
        if matches!(result, Ok(true)) {
            "pass"
        } else {
            "fail"
        },
    )?;
    if let Err(error) = &result {
        output::plain(&annotations::notice("error", &format!("{error:#}")))?;
        step::summary(&stopped(error))?;
    }
    result.map(Ending::of)
}

fn stopped(error: &anyhow::Error) -> String {
    let cause = format!("{error:#}");
    format!(
        "\n### ❌ Claimgate stopped\n\n{}\n",
        escape::markdown(cause.lines().next().unwrap_or_default())
    )
}

/// One run of the gate.
struct Job<'a> {
    inputs: &'a Inputs,
    event: &'a Event,
    client: Client,
    project: Project,
    head: Commit,
}

/// Says whether the gate holds.
fn gate(inputs: &Inputs, event: &Event) -> Result<bool> {
    let workspace = PathBuf::from(event::required("GITHUB_WORKSPACE")?);
    let project = Project::open(
        &workspace.join(&inputs.working_directory),
        inputs.claims.as_deref(),
        inputs.ledger.as_deref(),
    )?;
    let job = Job {
        inputs,
        event,
        client: Client::new(&inputs.token)?,
        head: project.checkout.head()?,
        project,
    };
    let project = &job.project;
    let request = inputs.judge.request()?;
    let policy = Policy {
        fail_on: inputs.fail_on,
        judging_a_change: event.is_a_change(),
        ..inputs.judge.policy()?
    };

    let Gathered {
        basis,
        ledger_file,
        reports,
    } = pipeline::gather(project, &request, || project.read_claims())?;
    let view = basis.view();
    let coverage = reports.coverage(&view)?;
    let branch = job.ledger_branch()?;
    let stored = ledger_file.with_branch(&branch, &view.tree.snapshot);
    let run = reports.run(&view, &stored, true)?;
    let recording = run
        .map(|run| pipeline::recording(&view, &request, run, &stored))
        .transpose()?;

    let current_run = event::current_run();
    let base = event.base(&job.head.parents).map(|base| {
        let base = job.revision(&base.map_err(anyhow::Error::msg)?)?;
        Ok(Baseline::new(
            base,
            &branch,
            &policy,
            &job.head.id,
            current_run.as_ref(),
        ))
    });
    // An earlier step may have recorded, which is no edit of the change's.
    let committed = if base.is_some() {
        project.ledger_at(&job.head)?
    } else {
        Ledger::empty()
    };
    let grounds = Grounds {
        recording: recording.as_ref(),
        coverage: coverage.as_ref(),
        comparison: base.map(|base| (base, &committed)),
        ..Grounds::default()
    };
    let report = EvidenceReport {
        run: current_run,
        ..judging::judged(project, &view, &request, policy, &stored, grounds)?
    };

    if recording.is_some() || branch.len() > 0 {
        let locked = project.lock_ledger()?;
        let mut ledger = locked.current.with_branch(&branch, &view.tree.snapshot);
        recording
            .iter()
            .for_each(|recording| ledger.replace(&recording.rows));
        ledger.drop_environments(&view.claims.retired);
        locked.store(&ledger)?;
    }
    let record = recording.as_ref().map(|recording| {
        RunRecord::new(
            recording,
            view.claims,
            &stored,
            view.tree,
            report.coverage.clone(),
        )
    });
    job.write_outputs(&workspace, &report, record.as_ref())?;
    job.publish(&report)?;
    if let Some(recording) = &recording {
        job.write_back(recording, &view.claims.retired)?;
    }
    Ok(report.holds())
}

impl Job<'_> {
    /// It may hold a failure, so the gate does not go on without it.
    fn ledger_branch(&self) -> Result<Ledger> {
        let Some(path) = &self.project.ledger.in_repository else {
            return Ok(Ledger::empty());
        };
        let bytes = contents::file(&self.client, LEDGER_BRANCH, path).map_err(anyhow::Error::from);
        let ledger = bytes.and_then(|bytes| {
            bytes.map_or(Ok(Ledger::empty()), |bytes| {
                Ledger::from_bytes(&bytes).map_err(anyhow::Error::msg)
            })
        });
        ledger.with_context(|| {
            format!(
                "{path} on the branch {LEDGER_BRANCH} cannot be read, and it may hold a failure"
            )
        })
    }

    fn revision(&self, commit: &CommitId) -> Result<Revision> {
        let project = &self.project;
        // A partial clone can have the commit and lack its files.
        let cloned = project
            .checkout
            .commit(commit.as_str())
            .and_then(|commit| Revision::from_clone(project, &commit).ok());
        cloned.map_or_else(|| Revision::from_api(project, &self.client, commit), Ok)
    }

    fn write_outputs(
        &self,
        workspace: &Path,
        report: &EvidenceReport,
        record: Option<&RunRecord>,
    ) -> Result<()> {
        let folder = workspace.join(OUTPUT_FOLDER);
        ensure!(
            !folder.is_symlink(),
            "{OUTPUT_FOLDER}: it is a link, and the report is written only inside the workspace"
        );
        let write = |name: &str, text: &str| {
            files::replace(&folder.join(name), text)
                .with_context(|| format!("{OUTPUT_FOLDER}/{name}: cannot write it"))
        };
        // Later steps that look for changes should find none here.
        write(".gitignore", "*\n")?;
        write(&self.inputs.file_name("report"), &escape::json(report)?)?;
        if let Some(record) = record {
            write(&self.inputs.file_name("run"), &escape::json(record)?)?;
        }
        step::output("findings", report.findings.len())?;
        report
            .totals
            .by_state()
            .try_for_each(|(state, count)| step::output(state.as_str(), count))?;
        step::output(
            "report",
            format!("{OUTPUT_FOLDER}/{}", self.inputs.file_name("report")),
        )?;
        let mut size = 0;
        let fitting = report.rerun.iter().take_while(|command| {
            size += serde_json::Value::from(command.as_str()).to_string().len() + 1;
            size <= MAX_OUTPUT
        });
        let commands: Vec<&String> = fitting.collect();
        if commands.len() < report.rerun.len() {
            step::warn(&format!(
                "the `rerun` output holds {} of {} commands; the JSON report has all",
                commands.len(),
                report.rerun.len()
            ))?;
        }
        step::output("rerun", serde_json::json!({"commands": commands}))
    }
}
