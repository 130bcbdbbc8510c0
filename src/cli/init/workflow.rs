//! The workflow that `init` writes, and the pieces that it offers for an existing one.

use claimgate_model::{
    claims::DEFAULT_CLAIMS,
    evidence::{LEDGER_BRANCH, command::quoted, text::yaml_scalar},
};
use claimgate_project::placement::Recipe;

use crate::gate::Project;

pub const PERMISSIONS: &str = "    permissions:
      contents: write # to keep the ledger on its own branch
      pull-requests: write # to comment";
pub const CHECKOUT: &str =
    "      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 2 # so that the pull request's base is in the clone
          persist-credentials: false";

/// Where the step that tries the breaks leaves its results.
pub const RESULTS: &str = "claimgate-results";

/// How a repository's tests and its gate are run.
pub struct GateSetup<'a> {
    pub project: &'a Project,
    pub recipe: Option<&'a Recipe>,
    /// `OWNER/REPO@REF`.
    pub action: &'a str,
}

impl GateSetup<'_> {
    /// A path or glob from the repository's root.
    pub fn reports(&self) -> String {
        match self.recipe {
            None => "junit.xml".into(),
            Some(recipe) if recipe.folder.is_empty() => recipe.reports.into(),
            Some(recipe) => format!("{}/{}", recipe.folder, recipe.reports),
        }
    }

    pub fn workflow(&self) -> String {
        let branch = self.project.checkout.default_branch();
        format!(
            include_str!("workflow.yml"),
            branch = serde_json::Value::from(branch.as_deref().unwrap_or("main")),
            permissions = PERMISSIONS,
            checkout = CHECKOUT,
            steps = self.test_steps().trim_end(),
            breaks = self.break_steps(&self.reports()),
            gate = self.gate_step(&self.reports(), RESULTS),
        )
    }

    /// The gate's container starts no tests, so without these steps a break would stay untried.
    pub fn break_steps(&self, reports: &str) -> String {
        let setup = match self.action.rsplit_once('@') {
            Some((repository, version)) => format!("{repository}/setup@{version}"),
            None => format!("{}/setup", self.action.trim_end_matches('/')),
        };
        let mut command = format!(
            "claimgate run --report {} --out {RESULTS} --fail-on never",
            quoted(reports)
        );
        for (name, value) in self.locations() {
            command += &format!(" --{name} {}", quoted(&value));
        }
        format!(
            "      - uses: {setup} # zizmor: ignore[unpinned-uses]
        if: always()
      - name: Try the breaks
        if: always()
        shell: bash
        run: {}",
            yaml_scalar(&command)
        )
    }

    pub fn gate_step(&self, reports: &str, results: &str) -> String {
        let mut step = format!(
            "      - name: Claimgate
        if: always()
        uses: {} # zizmor: ignore[unpinned-uses]
        with:
          reports: {}",
            self.action,
            two_lines(reports, results)
        );
        for (name, value) in self.locations() {
            step += &format!("\n          {name}: {}", yaml_scalar(&value));
        }
        step
    }

    /// The files and the branch that are not the usual ones, by the name of their input and option.
    fn locations(&self) -> Vec<(&'static str, String)> {
        let project = self.project;
        let mut locations = Vec::new();
        if project.claims.name() != DEFAULT_CLAIMS {
            locations.push(("claims", project.claims.name()));
        }
        if project.ledger_branch != LEDGER_BRANCH {
            locations.push(("ledger-branch", project.ledger_branch.clone()));
        }
        if project.ledger.is_chosen {
            locations.push(("ledger", project.ledger.name()));
        }
        locations
    }

    fn test_steps(&self) -> String {
        let Some(recipe) = self.recipe else {
            let stand_in = [
                "echo 'Run the tests here, so that they write junit.xml'".into(),
                "exit 1".into(),
            ];
            return step("Test", "", &stand_in);
        };
        step("Install", &recipe.folder, &recipe.setup)
            + &step("Test", &recipe.folder, std::slice::from_ref(&recipe.test))
    }
}

/// The value of a step's input that takes a path on each line.
pub fn two_lines(first: &str, second: &str) -> String {
    let needs_quotes = |path: &str| path.starts_with(' ') || path.contains(char::is_control);
    match needs_quotes(first) || needs_quotes(second) {
        true => yaml_scalar(&format!("{first}\n{second}")),
        false => format!("|\n            {first}\n            {second}"),
    }
}

fn step(name: &str, folder: &str, commands: &[String]) -> String {
    if commands.is_empty() {
        return String::new();
    }
    // With `shell: bash`, a failure before a pipe fails the step.
    let mut step = format!("      - name: {name}\n        shell: bash\n");
    if !folder.is_empty() {
        step += &format!("        working-directory: {}\n", yaml_scalar(folder));
    }
    step += "        run: |\n";
    for command in commands {
        step += &format!("          {command}\n");
    }
    step
}
