//! gtest and ctest. gtest gives the file; ctest gives a name, found in a `TEST` macro or by
//! following `add_test` to its program's source.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::{
    Index, Placement,
    commands::literal,
    names::{CaseName, Part, Style},
    rules::ADD_A_RULE,
};
use crate::{
    evidence::{
        Outcome, RepoPath, Runner,
        command::{Command, path_argument, quoted},
        text::pattern,
    },
    formats::model::Case,
};

pub const STYLE: Style = Style {
    separators: &[".", "::"],
    ..Style::CLASSES
};

#[derive(Default)]
pub struct Cache {
    macros: OnceLock<HashMap<String, Vec<RepoPath>>>,
    build: OnceLock<Build>,
}

/// What the CMake files say in plain words. Names that need CMake to run are not followed.
#[derive(Default)]
struct Build {
    /// For a source, its program and the CMake file that adds it.
    programs: HashMap<RepoPath, (String, RepoPath)>,
    /// For a test's name, the source with its program's `main`.
    tests: HashMap<String, Vec<RepoPath>>,
}

impl Build {
    fn read(index: &Index<'_>) -> Self {
        let mut build = Self::default();
        let mut sources: HashMap<String, Vec<&RepoPath>> = HashMap::default();
        let mut tests = Vec::new();
        for script in index.files_named("CMakeLists.txt") {
            for (command, words) in commands(&index.text(script)) {
                match (
                    command.as_str(),
                    &Vec::from_iter(words.iter().map(String::as_str))[..],
                ) {
                    ("add_executable", [program, files @ ..]) => {
                        let files = files.iter().filter_map(|file| {
                            index.file_in(
                                script.folder(),
                                file.trim_start_matches("${CMAKE_CURRENT_SOURCE_DIR}"),
                            )
                        });
                        for file in files.filter(|file| Runner::of(file) == Runner::Cpp) {
                            sources.entry(program.to_string()).or_default().push(file);
                            build
                                .programs
                                .insert(file.clone(), (program.to_string(), script.clone()));
                        }
                    }
                    ("add_test", ["NAME", name, "COMMAND", program, ..] | [name, program, ..]) => {
                        tests.push((
                            name.to_string(),
                            program
                                .trim_start_matches("$<TARGET_FILE:")
                                .trim_end_matches('>')
                                .to_owned(),
                        ));
                    }
                    _ => {}
                }
            }
        }
        for (name, program) in tests {
            let files = sources.get(&program).map_or(&[][..], Vec::as_slice);
            let mains = files.iter().filter(|file| {
                files.len() == 1 || pattern!(r"\bmain\s*\(").is_match(&index.text(file))
            });
            build
                .tests
                .entry(name)
                .or_default()
                .extend(mains.map(|&file| file.clone()));
        }
        build
    }
}

/// A script's commands with their words. A `foreach` over plain words is unrolled.
fn commands(script: &str) -> Vec<(String, Vec<String>)> {
    let script = pattern!(r"(?m)#.*$").replace_all(script, "");
    let mut repeated: Option<(String, Vec<String>)> = None;
    let mut commands = Vec::new();
    for found in pattern!(r"([A-Za-z_]+)\s*\(([^()]*)\)").captures_iter(&script) {
        let command = found[1].to_ascii_lowercase();
        let words: Vec<String> = found[2]
            .split_whitespace()
            .map(|word| word.trim_matches('"').to_owned())
            .collect();
        match (command.as_str(), &repeated) {
            ("foreach", _) => {
                repeated = words
                    .split_first()
                    .map(|(variable, values)| (format!("${{{variable}}}"), values.to_vec()))
            }
            ("endforeach", _) => repeated = None,
            (_, Some((variable, values))) => {
                commands.extend(values.iter().map(|value| {
                    (
                        command.clone(),
                        words
                            .iter()
                            .map(|word| word.replace(variable, value))
                            .collect(),
                    )
                }));
            }
            (_, None) => commands.push((command, words)),
        }
    }
    commands
}

pub fn place(index: &Index<'_>, case: &Case<'_>) -> Option<Placement> {
    let cache = &index.caches.cpp;
    let macros = cache.macros.get_or_init(|| {
        let mut macros: HashMap<_, Vec<_>> = HashMap::default();
        for file in index.test_files(Runner::Cpp) {
            index
                .declared(file)
                .iter()
                .for_each(|test| macros.entry(test.clone()).or_default().push(file.clone()));
        }
        macros
    });
    let is_ctest = case.class == case.name;
    let declared = bases(case);
    if let Some(files) = macros
        .get(&declared)
        .or(macros.get(case.name).filter(|_| is_ctest))
    {
        return Some(Placement::among(
            files.clone(),
            "the one file with that test macro",
            ADD_A_RULE,
        ));
    }
    let files = is_ctest.then(|| {
        cache
            .build
            .get_or_init(|| Build::read(index))
            .tests
            .get(case.name)
    })??;
    Placement::among(
        files.clone(),
        "its `add_test`, and that program's source",
        ADD_A_RULE,
    )
    .found()
}

/// `Small/Scopes.ArePositive/0` and `Ttl/0.StartsAtZero<int>` are instances of `Suite.Test`.
pub fn name<'r>(case: &Case<'r>) -> CaseName<'r> {
    let is_gtest = |text: &str| pattern!(r"^[A-Za-z0-9_/]+(<.*>)?$").is_match(text);
    let (suite, test) = match case.name.split_once('.') {
        Some(parts) if case.class == case.name && is_gtest(parts.0) => parts,
        _ if case.class != case.name && is_gtest(case.class) => (case.class, case.name),
        _ => return CaseName::of([Part::plain(case.name)]),
    };
    let part = |base: Option<&str>, instance: &str| Part {
        base: base.unwrap_or(instance).replace("DISABLED_", "").into(),
        instance: instance.replace("DISABLED_", "").into(),
    };
    let named: Vec<&str> = suite
        .split('/')
        .filter(|word| word.parse::<u32>().is_err())
        .collect();
    CaseName::of([
        part(named.get(1).or(named.first()).copied(), suite),
        part(test.split(['/', '<', ' ']).next(), test),
    ])
}

/// gtest's `Suite.Test`, and the titles of Catch2 and doctest.
pub fn declared(source: &str) -> Vec<String> {
    let macros = pattern!(
        r#"(?m)^\s*(?:(?:TYPED_)?TEST(?:_F|_P)?\s*\(\s*([A-Za-z0-9_]+)\s*,\s*([A-Za-z0-9_]+)|TEST_CASE\s*\(\s*"([^"\n]+)")"#
    );
    let names = macros
        .captures_iter(source)
        .map(|found| match found.get(3) {
            Some(title) => title.as_str().to_owned(),
            None => format!("{}.{}", &found[1], &found[2]).replace("DISABLED_", ""),
        });
    names.collect()
}

/// `Suite.Test` for an instance's name.
fn declared_name(instance: &str) -> String {
    bases(&Case {
        class: instance,
        ..Case::new(0, instance, Outcome::Pass)
    })
}

fn bases(case: &Case<'_>) -> String {
    name(case)
        .parts
        .iter()
        .map(|part| &*part.base)
        .collect::<Vec<_>>()
        .join(".")
}

pub fn reproduce(index: &Index<'_>, file: &RepoPath, case: Option<&str>) -> Option<Command> {
    let build = index.caches.cpp.build.get_or_init(|| Build::read(index));
    let top = index
        .above(file, &["CMakeLists.txt"])
        .last()
        .map_or("", |script| script.folder());
    let selected = |test: &&String| {
        case.is_none_or(|case| {
            *test == case
                || test.split('.').any(|part| part == case)
                || declared_name(case) == **test
        })
    };
    let declared = index.declared(file);
    let tests: Vec<&String> = declared.iter().filter(selected).collect();
    let gtests: Option<Vec<(&str, &str)>> = tests
        .iter()
        .map(|test| test.split_once('.').filter(|_| !test.contains(' ')))
        .collect();
    let pattern = match (
        gtests.filter(|tests| !tests.is_empty()),
        build.programs.get(file),
    ) {
        (Some(gtests), Some((program, script))) => {
            let filters: Vec<String> = gtests
                .iter()
                .map(|(suite, test)| {
                    format!("{suite}.{test}:{suite}/*.{test}:*/{suite}.{test}/*:*/{suite}/*.{test}")
                })
                .collect();
            let program = RepoPath::joined(
                "build",
                &script.within(top)?.replace("CMakeLists.txt", program),
            )?;
            return Some(
                Command::new(format!(
                    "{} --gtest_filter={}",
                    path_argument(program.as_str()),
                    quoted(&filters.join(":"))
                ))
                .in_folder(top),
            );
        }
        (Some(gtests), None) => gtests
            .iter()
            .map(|(suite, test)| format!(r"(.*/)?{suite}\.{test}([/<].*)?"))
            .collect::<Vec<_>>(),
        (None, _) => {
            let added = build
                .tests
                .iter()
                .filter(|(name, files)| files.contains(file) && selected(name))
                .map(|(name, _)| name);
            let mut names: Vec<String> = tests
                .into_iter()
                .chain(added)
                .map(|name| literal(name))
                .collect();
            names.sort();
            names
        }
    };
    (!pattern.is_empty()).then(|| {
        Command::new(format!(
            "ctest --test-dir build -R {}",
            quoted(&format!("^({})$", pattern.join("|")))
        ))
        .in_folder(top)
    })
}
