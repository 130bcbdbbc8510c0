//! `init`: a starter claims file, and a workflow or the lines to add to one. Nothing is overwritten.

mod existing;
mod workflow;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use claimgate_git::files;
use claimgate_model::{
    claims::{AMENDMENTS_FOLDER, ClaimsYaml},
    evidence::{command::path_argument, text::pattern},
};

use self::workflow::GateSetup;
use super::{add, args::InitArgs, output, with_pipeline};
use crate::{
    gate::{Location, OfferedTest, Pipeline, Project},
    render::escape,
};

const WORKFLOW: &str = ".github/workflows/claimgate.yml";
/// GitHub reads only the first of these that exists.
const CODE_OWNERS: [&str; 3] = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"];
const SCHEMA: &str = "claims.schema.json";
/// A release build knows where it was published.
const RELEASED_ACTION: Option<&str> = option_env!("CLAIMGATE_ACTION");
const UNKNOWN_ACTION: &str = "OWNER/claimgate@v2";

pub fn run(location: &Location, args: &InitArgs) -> Result<()> {
    let said = with_pipeline(location, |pipeline| init(pipeline, args))?;
    output::plain(&(escape::lines(&said) + "\n"))
}

/// Says what it did, and what to do next.
fn init(pipeline: &Pipeline<'_>, args: &InitArgs) -> Result<String> {
    let action = args.action.as_deref().or(RELEASED_ACTION);
    let action = action.unwrap_or(UNKNOWN_ACTION);
    ensure!(
        pattern!(r"^[A-Za-z0-9_./@:-]+$").is_match(action),
        "`--action` takes OWNER/REPO@REF, not `{action}`"
    );
    let survey = pipeline.survey(&args.reports)?;
    let setup = GateSetup {
        project: pipeline.project,
        recipe: survey.recipe.as_ref(),
        action,
    };
    let claims = write_claims(pipeline.project)?;
    let (workflow, gate_job) = provide_workflow(&setup)?;
    let next = next_steps(&setup, &survey.suggestions, &gate_job);
    Ok(format!("{claims}{workflow}\n{next}"))
}

/// Says what it did.
fn create(path: &Path, name: &str, content: &str, remark: &str) -> Result<String> {
    if path.symlink_metadata().is_ok() {
        return Ok(format!("kept  {name}, which exists\n"));
    }
    files::replace(path, content).with_context(|| format!("{name}: cannot write it"))?;
    Ok(format!("wrote {name}: {remark}\n"))
}

fn write_claims(project: &Project) -> Result<String> {
    let (path, name) = (&project.claims.on_disk, project.claims.name());
    let existed = path.symlink_metadata().is_ok();
    let text = format!(include_str!("claims.yaml"), schema = SCHEMA);
    let mut said = create(path, &name, &text, "your guarantees go here")?;
    if !existed {
        let schema = serde_json::to_string_pretty(&schemars::schema_for!(ClaimsYaml))? + "\n";
        let [path, name] = [path, Path::new(&name)].map(|it| it.with_file_name(SCHEMA));
        let remark = "completion and checks for your editor";
        said += &create(&path, &name.to_string_lossy(), &schema, remark)?;
    }
    Ok(said)
}

/// Says what it did, and names the job that holds the gate.
fn provide_workflow(setup: &GateSetup<'_>) -> Result<(String, String)> {
    let root = &setup.project.checkout.root;
    let jobs = existing::jobs(root);
    if let Some(job) = jobs.iter().find(|job| job.runs_claimgate()) {
        let said = format!("kept  {}, which runs Claimgate\n", job.workflow);
        return Ok((said, job.id.clone()));
    }
    if let Some(job) = existing::test_job(&jobs, setup) {
        let said = format!("\n{}", job.advice(setup, &test_command(setup)));
        return Ok((said, job.gate_job().into()));
    }
    let remark = match setup.recipe {
        Some(recipe) => format!(
            "it runs {}; check that it installs what the tests need",
            recipe.name
        ),
        None => "no known test runner was found, so fill in its test step".into(),
    };
    let said = create(&root.join(WORKFLOW), WORKFLOW, &setup.workflow(), &remark)?;
    Ok((said, "claims".into()))
}

fn test_command(setup: &GateSetup<'_>) -> String {
    match setup.recipe {
        None => "(your runner, with the option that writes JUnit XML to junit.xml)".into(),
        Some(recipe) if recipe.folder.is_empty() => recipe.test.clone(),
        Some(recipe) => format!("(cd {} && {})", path_argument(&recipe.folder), recipe.test),
    }
}

fn next_steps(setup: &GateSetup<'_>, suggestions: &[OfferedTest], gate_job: &str) -> String {
    let mut suggested = String::new();
    if !suggestions.is_empty() {
        suggested +=
            "\n     These sound like promises. Take those that users rely on, in your own words:";
    }
    for offered in suggestions {
        suggested += &format!(
            "\n       {}",
            add::command("", &offered.test, &offered.wording)
        );
    }
    let owner = match setup.action {
        UNKNOWN_ACTION => " In the workflow, replace OWNER with the account that hosts Claimgate.",
        _ => "",
    };
    let root = &setup.project.checkout.root;
    let in_force = CODE_OWNERS
        .into_iter()
        .find(|file| root.join(file).is_file());
    let code_owners = in_force.unwrap_or(CODE_OWNERS[0]);
    format!(
        "Next:
  1. Choose a few guarantees. `claimgate add` lets you search the tests.{suggested}
  2. With the dependencies installed, `claimgate run` runs their tests and says whether they hold.
  3. Commit the new files.{owner}
  4. Make the job `{gate_job}` a required check.
  5. To keep the check from being edited away, add these lines to {code_owners}, at its end.
     Then require a review from code owners, and have stale approvals dismissed.
       /{AMENDMENTS_FOLDER}/ @your-org/maintainers
       /.github/ @your-org/maintainers"
    )
}
