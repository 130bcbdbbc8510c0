//! `action`: the pipeline, then every surface that GitHub has. The exit code is the required check.

mod fork;
mod host_paths;
mod inputs;
mod publish;
mod step;
mod write_back;

use std::{path::PathBuf, sync::Arc};

use anyhow::{Result, bail, ensure};

use super::{output, with_context};
use crate::{
    gate::{Pipeline, Project},
    github::{
        client::Client,
        event::{self, Event},
        reviews,
    },
    render::annotations,
};

pub fn run() -> Result<bool> {
    let result = Event::from_environment().and_then(|event| match event.name.as_str() {
        "workflow_run" => fork::comment(&event).map(|()| true),
        "pull_request_target" => bail!(
            "under `pull_request_target` the checkout is not the change, so nothing can be \
             judged; run the gate on `pull_request`, and comment on forks from a \
             `workflow_run` workflow (docs/workflows.md)"
        ),
        _ => {
            let client = Arc::new(Client::new(&inputs::token())?);
            gate(&client, &event).inspect_err(|error| publish::retract(&client, &event, error))
        }
    });
    let holds = matches!(result, Ok(true));
    step::output("verdict", if holds { "pass" } else { "fail" })?;
    if let Err(error) = &result {
        output::plain(&annotations::notice("error", &format!("{error:#}")))?;
        step::summary(&publish::stopped(error))?;
    }
    result
}

/// Says whether the gate holds.
fn gate(client: &Arc<Client>, event: &Event) -> Result<bool> {
    // A mistaken input stops the gate before it has written anything.
    let (mut request, write_mode) = (inputs::request()?, inputs::write_mode()?);
    inputs::commenting()?;
    let workspace = PathBuf::from(event::required("GITHUB_WORKSPACE")?);
    let mut project = Project::open(&inputs::location(&workspace))?;
    project.remote = client.clone();
    let head = project.checkout.head()?;
    ensure!(
        !event.is_at_the_base(&project.checkout, &head),
        "the checkout is at the base {}, which does not hold the change, so nothing can be judged; check \
         out the commit of the event, as `actions/checkout` does without `ref`",
        head.id.short()
    );
    request.stores_rows = true;
    request.policy.judging_a_change = event.is_a_change();
    request.base = event.base(&head);
    request.is_on_the_default_branch = event.writable_branch().is_some();
    if let Some(pull) = event.payload.pull_request.clone() {
        let (client, sender) = (Arc::clone(client), event.payload.sender.clone());
        request.backers = Some(Arc::new(move || {
            reviews::backers(&client, &pull, sender.as_ref())
        }));
    }
    let checked = with_context(|context| {
        let pipeline = Pipeline {
            project: &project,
            context,
        };
        let mut checked = pipeline
            .check(&request)
            .map_err(|error| host_paths::explain(error, &request))?;
        checked.report.run.clone_from(&context.ci_run);
        checked.report.pull_request = event.payload.pull_request.as_ref().map(|it| it.number);
        pipeline.store(&checked)?;
        Ok(checked)
    })?;
    let shown = step::write_outputs(&workspace, &checked)
        .and_then(|()| publish::report(client, event, &checked.report));
    // A failure is stored even when it could not be shown.
    let stored = write_back::run(client, write_mode, event, &project, &checked);
    shown.and(stored)?;
    Ok(checked.report.holds())
}
