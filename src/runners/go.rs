//! Go. A report gives the package; the test's file is the one there that declares it.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::{
    Index, Placement,
    commands::literal,
    index::Memo,
    names::{CaseName, Part, Style},
    placer::Context,
};
use crate::{
    evidence::{
        RepoPath,
        command::{Command, quoted},
        text::pattern,
    },
    formats::model::Case,
};

pub const STYLE: Style = Style {
    separators: &["/", "::"],
    anchored: true,
    test_depth: 1,
};
pub const REMEDY: &str = "no single `_test.go` file under a go.mod declares it; run `go test` on packages and not \
                          files, or add a rule under `runners.rules`";

#[derive(Default)]
pub struct Cache {
    /// The folders of each module path.
    modules: OnceLock<HashMap<String, Vec<String>>>,
    /// For an import path, the files that declare each test.
    packages: Memo<HashMap<String, Vec<RepoPath>>>,
}

fn modules(index: &Index<'_>) -> HashMap<String, Vec<String>> {
    let mut modules: HashMap<_, Vec<_>> = HashMap::default();
    for manifest in index.files_named("go.mod") {
        if let Some(found) =
            pattern!(r#"(?m)^\s*module\s+"?([^\s"]+)"#).captures(&index.text(manifest))
        {
            modules
                .entry(found[1].to_owned())
                .or_default()
                .push(manifest.folder().to_owned());
        }
    }
    modules
}

fn test_files<'a>(index: &Index<'a>, package: &str) -> Vec<&'a RepoPath> {
    let modules = index.caches.go.modules.get_or_init(|| modules(index));
    let mut ends = [package.len()]
        .into_iter()
        .chain(package.rmatch_indices('/').map(|(at, _)| at));
    let Some((roots, rest)) =
        ends.find_map(|end| Some((modules.get(&package[..end])?, &package[end..])))
    else {
        return Vec::new();
    };
    let folders = roots.iter().filter_map(|root| RepoPath::joined(root, rest));
    let files = folders.flat_map(|folder| {
        let below = index
            .snapshot
            .under(folder.as_str())
            .iter()
            .map(|(file, _)| file);
        below.filter(move |file| {
            file.folder() == folder.as_str() && file.name().ends_with("_test.go")
        })
    });
    files.collect()
}

pub fn place(context: &Context<'_>, case: &Case<'_>) -> Option<Placement> {
    let index = context.index;
    if index
        .caches
        .go
        .modules
        .get_or_init(|| modules(index))
        .is_empty()
    {
        return None;
    }
    [case.class, context.report.suite_name(case.suite)]
        .into_iter()
        .find_map(|package| {
            if is_package_failure(case) {
                // A file behind a build tag may not have been part of this build.
                let built = test_files(index, package)
                    .into_iter()
                    .filter(|file| !index.text(file).contains("//go:build"));
                let files = built
                    .map(|file| (file.clone(), index.declared(file).to_vec()))
                    .filter(|(_, tests)| !tests.is_empty());
                return context.crashed(case.suite, files.collect()).found();
            }
            let tests = index.caches.go.packages.get(package, || {
                let mut tests: HashMap<_, Vec<_>> = HashMap::default();
                for file in test_files(index, package) {
                    index
                        .declared(file)
                        .iter()
                        .for_each(|test| tests.entry(test.clone()).or_default().push(file.clone()));
                }
                tests
            });
            let files = tests.get(case.name.split('/').next()?)?;
            Some(Placement::among(
                files.clone(),
                "its package, and the file that declares it",
                REMEDY,
            ))
        })
}

/// gotestsum and go-junit-report give a package's own failure these names.
fn is_package_failure(case: &Case<'_>) -> bool {
    case.outcome.is_failure()
        && matches!(
            case.name,
            "" | "TestMain" | "Failure" | "[build failed]" | "[setup failed]"
        )
}

pub fn name<'r>(case: &Case<'r>) -> CaseName<'r> {
    if is_package_failure(case) {
        return CaseName::default().whole_if(true);
    }
    // Go numbers subtests that share a name: `x`, `x#01`.
    let numbered = |part: &'r str| {
        part.rsplit_once('#')
            .filter(|(_, number)| number.len() > 1 && number.parse::<u32>().is_ok())
    };
    CaseName::of(
        case.name
            .split('/')
            .map(|part| Part::new(numbered(part).map_or(part, |(base, _)| base), part)),
    )
}

pub fn selector(case: &str) -> String {
    case.replace(' ', "_").replace("::", "/")
}

pub fn declared(source: &str) -> Vec<String> {
    let functions =
        pattern!(r"(?m)^func +((?:Test|Example|Fuzz)[^\s(\[]*) *\(").captures_iter(source);
    functions
        .map(|found| found[1].to_owned())
        .filter(|name| name != "TestMain")
        .collect()
}

pub fn reproduce(index: &Index<'_>, file: &RepoPath, case: Option<&str>) -> Command {
    let module = index.project_of(file, &["go.mod"]);
    let package = file
        .within(module)
        .and_then(|path| path.rsplit_once('/'))
        .map_or(".".into(), |(folder, _)| format!("./{folder}"));
    let tests = match case {
        Some(case) => {
            let level = |(depth, part)| {
                format!(
                    "^{}{}$",
                    literal(part),
                    if depth == 0 { "" } else { "(#[0-9]+)?" }
                )
            };
            case.split('/')
                .enumerate()
                .map(level)
                .collect::<Vec<_>>()
                .join("/")
        }
        None => format!("^({})$", index.declared(file).join("|")),
    };
    let source = index.text(file);
    let tag = pattern!(r"(?m)^//go:build ([A-Za-z0-9_]+)\s*$")
        .captures(&source)
        .map(|found| format!(" -tags {}", &found[1]));
    Command::new(format!(
        "go test -count=1{} {} -run ",
        tag.unwrap_or_default(),
        quoted(&package)
    ))
    .listing(tests, "|")
    .in_folder(module)
}
