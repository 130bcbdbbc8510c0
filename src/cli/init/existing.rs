//! Finds a workflow that runs the tests already, and says what to add to it.

use std::path::Path;

use serde_json::Value;

use super::workflow::{CHECKOUT, PERMISSIONS, Setup};
use crate::{
    evidence::text::{pattern, yaml_scalar},
    repo::files,
};

const FOLDER: &str = ".github/workflows";

/// A job of one of the repository's workflows.
pub struct Job {
    pub workflow: String,
    pub id: String,
    definition: Value,
    runs_on_pull_requests: bool,
}

/// A workflow that cannot be read is not for `init` to judge, and is passed over.
pub fn jobs(root: &Path) -> Vec<Job> {
    let entries = walkdir::WalkDir::new(root.join(FOLDER))
        .max_depth(1)
        .sort_by_file_name();
    let mut jobs = Vec::new();
    for entry in entries.into_iter().flatten() {
        let name = entry.file_name().to_string_lossy();
        let text = files::read_text(entry.path())
            .ok()
            .filter(|_| name.ends_with(".yml") || name.ends_with(".yaml"));
        let Some(workflow) = text.and_then(|text| serde_saphyr::from_str::<Value>(&text).ok())
        else {
            continue;
        };
        for (id, definition) in workflow["jobs"].as_object().into_iter().flatten() {
            jobs.push(Job {
                workflow: format!("{FOLDER}/{name}"),
                id: id.clone(),
                definition: definition.clone(),
                runs_on_pull_requests: workflow["on"].to_string().contains("\"pull_request\""),
            });
        }
    }
    jobs
}

/// The job that is likeliest to run the whole suite on a pull request.
pub fn test_job(jobs: &[Job]) -> Option<&Job> {
    let testing = jobs.iter().filter(|job| job.runs_tests());
    testing.min_by_key(|job| {
        (
            !job.runs_on_pull_requests,
            !job.id.contains("test"),
            !job.has_a_matrix(),
        )
    })
}

impl Job {
    fn steps(&self, key: &'static str) -> impl Iterator<Item = &str> {
        let steps = self.definition["steps"].as_array().into_iter().flatten();
        steps.filter_map(move |step| step[key].as_str())
    }

    pub fn runs_claimgate(&self) -> bool {
        self.steps("uses")
            .any(|action| action.to_lowercase().contains("claimgate"))
    }

    fn runs_tests(&self) -> bool {
        let tests = pattern!(
            r"\b(pytest|tox|nox|unittest|nextest|gotestsum|vitest|jest|mocha|rspec|phpunit|ctest|bats|behave|prove|node --test|(mvnw?|gradlew?)\b.* (test|verify|check|build)|(cargo|go|npm|pnpm|yarn|bun|deno|dotnet|mix|dart|flutter|make|just|rake|playwright|hatch|pdm|manage\.py)( run| \+\S+| -\S+)* test)\b"
        );
        let other_work = pattern!(r"\b(install|add|echo|lint|typing|docs|style)\b|^\s*#");
        let mut commands = self
            .steps("run")
            .flat_map(|script| script.split(['\n', '&', ';']));
        commands.any(|command| tests.is_match(command) && !other_work.is_match(command))
    }

    fn has_a_matrix(&self) -> bool {
        !self.definition["strategy"]["matrix"].is_null()
    }

    /// The Action is a container, which only a Linux runner starts.
    fn can_hold_the_gate(&self) -> bool {
        let system = self.definition["runs-on"].to_string().to_lowercase();
        !self.has_a_matrix() && (system.contains("ubuntu") || system.contains("linux"))
    }

    /// What to add to this job's workflow.
    pub fn advice(&self, setup: &Setup<'_>, test_command: &str) -> String {
        let (workflow, id, reports) = (&self.workflow, &self.id, setup.reports());
        let mut advice = format!(
            "{workflow} runs your tests already, in the job `{id}`, so no workflow was \
             written.\nHave its test step write {reports}, as this command does:\n\n  \
             {test_command}\n\n"
        );
        advice += &if self.can_hold_the_gate() {
            gate_in_this_job(setup)
        } else {
            self.gate_in_its_own_job(setup)
        };
        advice +=
            "\nThe workflow must run on `pull_request`, and on `push` to the default branch.\n";
        advice
    }

    fn gate_in_its_own_job(&self, setup: &Setup<'_>) -> String {
        let reports = setup.reports();
        let file_name = reports.rsplit('/').next().unwrap_or(&reports);
        let (path, needs) = (yaml_scalar(&reports), yaml_scalar(&self.id));
        let gate = setup.gate_step(&format!("test-reports/**/{file_name}"));
        format!(
            "Add this as that job's last step:

      - uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        if: always()
        with:
          name: test-reports-${{{{ strategy.job-index }}}}
          path: {path}

Then add one job that judges all the reports:

  claims:
    needs: {needs}
    if: always()
    runs-on: ubuntu-latest
{PERMISSIONS}
    steps:
{CHECKOUT}
      - uses: actions/download-artifact@37930b1c2abaa49bbe596cd826c3c89aef350131 # v7.0.0
        with:
          pattern: test-reports-*
          path: test-reports
{gate}
"
        )
    }

    /// The job to make a required check.
    pub fn gate_job(&self) -> &str {
        if self.can_hold_the_gate() {
            &self.id
        } else {
            "claims"
        }
    }
}

fn gate_in_this_job(setup: &Setup<'_>) -> String {
    format!(
        "Give its checkout `fetch-depth: 2`, and the job these \
         permissions:\n\n{PERMISSIONS}\n\nThen add this as its last step:\n\n{}\n",
        setup.gate_step(&setup.reports())
    )
}
