//! pytest and unittest. A class name is a module's dotted path from a root that the report
//! does not give, so one root is chosen for the whole run.

use foldhash::HashMap;

use super::{
    Index, Placement,
    names::{CaseName, Part, completed},
    paths::SET_A_ROOT,
    placer::Context,
    suffix::SuffixIndex,
};
use crate::{
    evidence::{
        RepoPath, Runner, TestRef,
        command::{Command, path_argument},
        text::pattern,
    },
    formats::model::{Case, Dialect, Report},
};

pub const REMEDY: &str = "no file fits its module under this run's root; commit the file, or set `runners.roots` or \
                          `runners.rules` in the claims file";

/// Cases that are checked against the sources to choose between roots that fit equally well.
const TIE_BREAKERS: usize = 2000;

/// A file that a dotted name may mean.
struct Reading<'a> {
    root: &'a str,
    file: &'a RepoPath,
    module_length: usize,
}

pub struct Roots<'a> {
    readings: HashMap<&'a str, Vec<Reading<'a>>>,
    /// The roots that fit best, for each run in the report.
    best: HashMap<usize, Vec<&'a str>>,
}

/// A collection error has no class, and the module as its name.
fn dotted<'a>(case: &Case<'a>) -> &'a str {
    if case.class.is_empty() {
        case.name
    } else {
        case.class
    }
}

/// pytest writes one suite for a run, so a merged report may hold several.
fn run_of(report: &Report, case: &Case<'_>) -> usize {
    if report.dialect == Dialect::Pytest {
        case.suite
    } else {
        0
    }
}

impl<'a> Roots<'a> {
    pub fn choose(context: &Context<'a>) -> Self {
        let Context {
            index,
            report,
            name,
            ..
        } = *context;
        let fixed = index.root_for(name);
        let mut readings: HashMap<&str, Vec<Reading<'_>>> = HashMap::default();
        let mut votes: HashMap<usize, HashMap<&str, usize>> = HashMap::default();
        for case in report.samples() {
            for reading in readings
                .entry(dotted(&case))
                .or_insert_with(|| readings_of(index, dotted(&case), fixed))
            {
                *votes
                    .entry(run_of(report, &case))
                    .or_default()
                    .entry(reading.root)
                    .or_default() += 1;
            }
        }
        let best = votes.into_iter().map(|(run, votes)| {
            let mut roots = leaders(votes);
            if roots.len() > 1 {
                let cases: Vec<Case<'_>> = if run == 0 {
                    report.cases().take(TIE_BREAKERS).collect()
                } else {
                    context.cases_of_suite(run).take(TIE_BREAKERS).collect()
                };
                let mut held: HashMap<&str, usize> = roots.iter().map(|&root| (root, 0)).collect();
                for case in &cases {
                    for reading in readings.get(dotted(case)).into_iter().flatten() {
                        held.entry(reading.root).and_modify(|count| {
                            *count += usize::from(holds(index, reading.file, case))
                        });
                    }
                }
                roots = leaders(held);
            }
            (run, roots)
        });
        Self {
            best: best.collect(),
            readings,
        }
    }

    pub fn place(&self, report: &Report, case: &Case<'_>) -> Option<Placement> {
        let (all, roots) = (
            self.readings.get(dotted(case))?,
            self.best.get(&run_of(report, case))?,
        );
        let fitting: Vec<&Reading<'_>> = all
            .iter()
            .filter(|reading| roots.binary_search(&reading.root).is_ok())
            .collect();
        match fitting[..] {
            [only] if roots.len() == 1 => Some(
                Placement::among(
                    vec![only.file.clone()],
                    "its module, from the root that fits the whole run",
                    SET_A_ROOT,
                )
                .after_module(only.module_length),
            ),
            [] if case.outcome.is_failure() => Placement::doubting(
                all.iter().map(|reading| reading.file.clone()).collect(),
                REMEDY,
            )
            .found(),
            _ => Placement::doubting(
                fitting.iter().map(|reading| reading.file.clone()).collect(),
                SET_A_ROOT,
            )
            .found(),
        }
    }
}

/// The roots with the highest count, sorted.
fn leaders(counts: HashMap<&str, usize>) -> Vec<&str> {
    let most = counts.values().copied().max();
    let mut leaders: Vec<&str> = counts
        .into_iter()
        .filter(|(_, count)| Some(*count) == most)
        .map(|(root, _)| root)
        .collect();
    leaders.sort_unstable();
    leaders
}

/// Under each root, the longest start of the name that is a file.
fn readings_of<'a>(index: &'a Index<'a>, dotted: &str, fixed: Option<&str>) -> Vec<Reading<'a>> {
    // Folder names may hold dots, so slashes become dots and not the reverse.
    let key = |file: &RepoPath| {
        file.as_str()
            .strip_suffix(".py")
            .unwrap_or_default()
            .replace('/', ".")
    };
    let modules = index
        .caches
        .modules
        .get_or_init(|| SuffixIndex::new(index.files_of(Runner::Pytest), key));
    let mut readings: Vec<Reading<'_>> = Vec::new();
    let ends = [dotted.len()]
        .into_iter()
        .chain(dotted.rmatch_indices('.').map(|(at, _)| at));
    for module_length in ends.filter(|&end| end > 0).take(32) {
        let class = dotted[module_length..].split('.').nth(1);
        let longer = readings.len();
        for (root, file) in modules.ending_with(&dotted[..module_length]) {
            // `tests.test_x` is not a class `test_x` of some `tests.py`.
            let is_class = |class: &str| {
                !class.starts_with(char::is_lowercase)
                    || index
                        .declared(file)
                        .iter()
                        .any(|test| test.split("::").next() == Some(class))
            };
            let allowed = fixed.is_none_or(|fixed| root.trim_end_matches('/') == fixed);
            if allowed
                && class.is_none_or(is_class)
                && !readings[..longer].iter().any(|known| known.root == root)
            {
                readings.push(Reading {
                    root,
                    file,
                    module_length,
                });
            }
        }
    }
    readings
}

/// Whether the source defines the case's function or class.
pub fn holds(index: &Index<'_>, file: &RepoPath, case: &Case<'_>) -> bool {
    let function = case.name.split(['[', ' ', '(']).next().unwrap_or_default();
    let class = case.class.rsplit('.').next().unwrap_or_default();
    index.declared(file).iter().any(|test| {
        test.rsplit("::")
            .take(2)
            .any(|part| part == function || part == class)
    })
}

pub fn name<'r>(file: &RepoPath, case: &Case<'r>, module_length: usize) -> CaseName<'r> {
    let is_module = case.class.is_empty() && case.name.rsplit('.').next() == Some(file.stem());
    let is_fixture = matches!(
        case.name.split(' ').next(),
        Some("setUpClass" | "tearDownClass" | "setUpModule" | "tearDownModule")
    );
    if is_module || is_fixture {
        return CaseName::default().whole_if(true);
    }
    let classes: Vec<&str> = match case
        .class
        .get(module_length..)
        .filter(|_| module_length > 0)
    {
        Some(classes) => classes.split('.').skip(1).collect(),
        None => case
            .class
            .split('.')
            .skip_while(|part| !part.starts_with(char::is_uppercase) || *part == file.stem())
            .collect(),
    };
    // A class that cannot be collected is reported like a test.
    let uncollected = case
        .note
        .and_then(|note| note.symptom.message.as_ref())
        .is_some_and(|message| message.as_str() == "collection failure");
    let parts = classes
        .into_iter()
        .map(Part::plain)
        .chain([Part::with_parameters(case.name, &['[', '('])]);
    CaseName::of(parts).whole_if(uncollected && case.outcome.is_failure())
}

/// pytest escapes what is not ASCII in a parameter's id.
pub fn selector(index: &Index<'_>, file: &RepoPath, case: &str) -> String {
    let (name, parameters) = case.split_at(case.find('[').unwrap_or(case.len()));
    let escaped = parameters
        .chars()
        .map(|character| match u32::from(character) {
            ..0x80 => character.to_string(),
            code @ ..0x100 => format!(r"\x{code:02x}"),
            code @ ..0x1_0000 => format!(r"\u{code:04x}"),
            code => format!(r"\U{code:08x}"),
        });
    completed(name, &index.declared(file)).unwrap_or_else(|| name.into())
        + &escaped.collect::<String>()
}

/// `test_x` and `Class::test_x`, and each class, by indentation.
pub fn declared(source: &str) -> Vec<String> {
    let mut around: Vec<(usize, &str)> = Vec::new();
    let mut tests = Vec::new();
    for found in pattern!(r"(?m)^([ \t]*)(class|def|async def) +([^\s(:\[]+)").captures_iter(source)
    {
        let (_, [indent, keyword, name]) = found.extract();
        around.retain(|(outer, _)| *outer < indent.len());
        around.push((indent.len(), name));
        if keyword == "class" || name.starts_with("test") {
            tests.push(
                around
                    .iter()
                    .map(|(_, name)| *name)
                    .collect::<Vec<_>>()
                    .join("::"),
            );
        }
    }
    tests
}

pub fn reproduce(index: &Index<'_>, file: &RepoPath, case: Option<&str>) -> Command {
    let node = case.map_or(file.to_string(), |case| format!("{file}::{case}"));
    let project = index.project_of(
        file,
        &["pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"],
    );
    // One unknown name makes pytest run nothing, so a doubtful one is not joined with the others.
    let is_doubtful = !index
        .other_cases(&TestRef {
            source: file.clone(),
            case: case.map(String::from),
        })
        .is_empty();
    Command::new("pytest")
        .of_project(if is_doubtful { &node } else { project })
        .on(path_argument(&node))
}
