//! `init`: a starter claims file and a workflow. Nothing is overwritten.

mod drafts;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use drafts::scalar;
use foldhash::HashSet;

use super::{args::Init, output, terminal::with_pipeline};
use crate::{
    claims::{DEFAULT_CLAIMS, Document},
    evidence::{
        RepoPath,
        command::{path_argument, quoted},
        text::{counted, pattern},
    },
    gate::{IndexedRevision, Loaded, Location, Pipeline, Project, Request},
    render::{escape, words},
    repo::files,
    runners::Recipe,
};

const WORKFLOW: &str = ".github/workflows/claimgate.yml";
const SCHEMA: &str = "claims.schema.json";
/// A release build knows where it was published.
const RELEASED_ACTION: Option<&str> = option_env!("CLAIMGATE_ACTION");
const UNKNOWN_ACTION: &str = "OWNER/claimgate@v1";

pub fn run(location: &Location, args: &Init) -> Result<()> {
    output::plain(&with_pipeline(location, |pipeline| init(pipeline, args))?)
}

/// Says what it did, and what to do next.
fn init(pipeline: &Pipeline<'_>, args: &Init) -> Result<String> {
    let project = pipeline.project;
    let action = args
        .action
        .as_deref()
        .or(RELEASED_ACTION)
        .unwrap_or(UNKNOWN_ACTION);
    ensure!(
        pattern!(r"^[A-Za-z0-9_./@:-]+$").is_match(action),
        "`--action` takes OWNER/REPO@REF, not `{action}`"
    );
    let request = Request {
        reports: args.reports.clone(),
        ..Request::default()
    };
    let Loaded { head, reports } = pipeline.load_with(&request, |project| {
        Ok(project
            .claims_if_present()
            .ok()
            .flatten()
            .unwrap_or_default())
    })?;
    let revision = head.indexed();
    let tests: Vec<RepoPath> = match reports.into_run(&revision, &head.ledger_file, true)? {
        Some(run) => {
            run.unplaced
                .iter()
                .for_each(|unplaced| pipeline.context.notes.add(words::unplaced(unplaced)));
            // Files that would be green at once come first.
            let mut ran: Vec<_> = run
                .tallies
                .iter()
                .map(|(key, tally)| {
                    (
                        !tally.outcome.proves(),
                        tally.counts.skipped > 0,
                        &key.test.source,
                    )
                })
                .collect();
            // A runner may count a helper script as a passing test.
            ran.retain(|(.., source)| !revision.index.is_a_helper(source));
            ran.sort();
            ran.dedup_by_key(|(.., source)| *source);
            ran.into_iter().map(|(.., source)| source.clone()).collect()
        }
        None => revision
            .tree
            .snapshot
            .files()
            .iter()
            .map(|(file, _)| file)
            .filter(|file| revision.index.is_test(file))
            .cloned()
            .collect(),
    };
    let recipe = revision.index.recipe(&tests);
    let mut said = write_claims(project, &revision, &tests, !args.reports.is_empty())?;
    let runs = recipe.as_ref().map_or(
        "no known test runner was found, so fill in its test step".into(),
        |recipe| format!("it runs {}", recipe.name),
    );
    said += &create(
        &project.checkout.root.join(WORKFLOW),
        WORKFLOW,
        &workflow(project, recipe.as_ref(), action),
        &runs,
    )?;
    Ok(escape::lines(&(said + &next_steps(project, recipe.as_ref(), action))) + "\n")
}

/// Says what it did.
fn create(path: &Path, name: &str, content: &str, remark: &str) -> Result<String> {
    if path.symlink_metadata().is_ok() {
        return Ok(format!("kept  {name}, which exists\n"));
    }
    files::replace(path, content).with_context(|| format!("{name}: cannot write it"))?;
    Ok(format!("wrote {name}: {remark}\n"))
}

fn write_claims(
    project: &Project,
    revision: &IndexedRevision<'_>,
    tests: &[RepoPath],
    from_reports: bool,
) -> Result<String> {
    let claimed: HashSet<&RepoPath> = revision
        .claims
        .by_test()
        .into_keys()
        .map(|test| &test.source)
        .collect();
    let unclaimed: Vec<RepoPath> = tests
        .iter()
        .filter(|test| !claimed.contains(test))
        .cloned()
        .collect();
    let entries = drafts::entries(
        revision,
        &unclaimed,
        revision.claims.claims.iter().map(|claim| claim.id.clone()),
    );
    let example =
        "  - id: example\n    claim: Say here what the project promises\n    status: planned\n";
    let text = format!(
        include_str!("claims.yaml"),
        schema = SCHEMA,
        entries = if entries.is_empty() {
            example.into()
        } else {
            entries.join("\n")
        }
        .trim_end()
    );
    let (path, name) = (&project.claims.on_disk, project.claims.name());
    let existed = path.symlink_metadata().is_ok();
    let mut said = create(
        path,
        &name,
        &text,
        &format!(
            "{} from {}",
            counted(entries.len(), "advisory claim"),
            counted(tests.len(), "test file")
        ),
    )?;
    if !existed {
        let schema = Path::new(&name)
            .with_file_name(SCHEMA)
            .display()
            .to_string();
        said += &create(
            &path.with_file_name(SCHEMA),
            &schema,
            &escape::json(&schemars::schema_for!(Document))?,
            "completion and checks for your editor",
        )?;
    } else if from_reports && !entries.is_empty() {
        said += &format!(
            "\nDrafts for tests that it does not name yet:\n\n{}\n",
            entries.join("\n")
        );
    }
    Ok(said)
}

fn reports_of(recipe: &Recipe) -> String {
    if recipe.folder.is_empty() {
        recipe.reports.into()
    } else {
        format!("{}/{}", recipe.folder, recipe.reports)
    }
}

fn workflow(project: &Project, recipe: Option<&Recipe>, action: &str) -> String {
    let step = |name: &str, commands: &[String]| {
        let folder = recipe
            .map(|recipe| &recipe.folder)
            .filter(|folder| !folder.is_empty())
            .map(|folder| format!("        working-directory: {}\n", scalar(folder)));
        let lines: String = commands
            .iter()
            .map(|command| format!("          {command}\n"))
            .collect();
        // With `shell: bash`, a failure before a pipe fails the step.
        if commands.is_empty() {
            lines
        } else {
            format!(
                "      - name: {name}\n        shell: bash\n{}        run: |\n{lines}",
                folder.unwrap_or_default()
            )
        }
    };
    let steps = match recipe {
        Some(recipe) => {
            step("Install", &recipe.setup) + &step("Test", std::slice::from_ref(&recipe.test))
        }
        None => step(
            "Test",
            &[
                "echo 'Run the tests here, so that they write junit.xml'".into(),
                "exit 1".into(),
            ],
        ),
    };
    let mut inputs = format!(
        "reports: {}",
        scalar(&recipe.map_or("junit.xml".into(), reports_of))
    );
    if project.claims.name() != DEFAULT_CLAIMS {
        inputs += &format!("\n          claims: {}", scalar(&project.claims.name()));
    }
    if project.ledger.is_chosen {
        inputs += &format!("\n          ledger: {}", scalar(&project.ledger.name()));
    }
    let branch = scalar(
        &project
            .checkout
            .default_branch()
            .unwrap_or_else(|| "main".into()),
    );
    format!(
        include_str!("workflow.yml"),
        branch = branch,
        steps = steps.trim_end(),
        action = action,
        inputs = inputs
    )
}

fn next_steps(project: &Project, recipe: Option<&Recipe>, action: &str) -> String {
    let test = recipe.map_or(
        "have your runner write JUnit XML to junit.xml".into(),
        |recipe| match recipe.folder.as_str() {
            "" => recipe.test.clone(),
            folder => format!("(cd {} && {})", path_argument(folder), recipe.test),
        },
    );
    let reports = quoted(&recipe.map_or("junit.xml".into(), reports_of));
    let owner = if action == UNKNOWN_ACTION {
        format!("In {WORKFLOW}, replace OWNER with the account that hosts Claimgate.\n     ")
    } else {
        String::new()
    };
    format!(
        "\nNext:\n  1. In {claims}, reword a claim and set its status to guaranteed.\n  2. With the dependencies \
         installed, run the tests:\n       {test}\n  3. Judge them:\n       claimgate check {reports}\n  4. \
         {owner}Check that the workflow installs what the tests need.\n  5. Add the report to .gitignore, commit the \
         new files, and make the `claims` job a required check.",
        claims = project.claims.name(),
    )
}
