//! What the CMake files say in plain words. Names that need CMake to run are not followed.

use claimgate_model::evidence::{RepoPath, text::pattern};
use foldhash::HashMap;

use crate::runner::RunnerView;

pub const EXTENSIONS: &[&str] = &["c", "cc", "cpp", "cxx", "cu"];
pub const SCRIPT: &str = "CMakeLists.txt";

#[derive(Default)]
pub struct CmakeBuild {
    /// For a source, the programs that it is part of.
    pub programs: HashMap<RepoPath, Vec<CmakeProgram>>,
    /// For a test's name, the source with its program's `main`.
    pub tests: HashMap<String, Vec<RepoPath>>,
}

pub struct CmakeProgram {
    pub name: String,
    /// The CMake file that adds it.
    pub script: RepoPath,
}

impl CmakeBuild {
    pub fn read(repository: &RunnerView<'_>) -> Self {
        let mut build = Self::default();
        let mut sources: HashMap<String, Vec<&RepoPath>> = HashMap::default();
        let mut programs_of_tests = Vec::new();
        for script in repository.files_named(SCRIPT) {
            for call in calls(&repository.text(script)) {
                match &Vec::from_iter(call.iter().map(String::as_str))[..] {
                    ["add_executable", name, files @ ..] => {
                        for file in source_files(repository, script, files) {
                            let (name, script) = (name.to_string(), script.clone());
                            sources.entry(name.clone()).or_default().push(file);
                            let programs = build.programs.entry(file.clone()).or_default();
                            programs.push(CmakeProgram { name, script });
                        }
                    }
                    ["add_test", "NAME", test, "COMMAND", program, ..]
                    | ["add_test", test, program, ..] => {
                        let program = program.trim_start_matches("$<TARGET_FILE:");
                        let program = program.trim_end_matches('>');
                        programs_of_tests.push((test.to_string(), program.to_owned()));
                    }
                    _ => {}
                }
            }
        }
        for (test, program) in programs_of_tests {
            let files = sources.get(&program).map_or(&[][..], Vec::as_slice);
            let has_main = |file: &&RepoPath| {
                files.len() == 1 || pattern!(r"\bmain\s*\(").is_match(&repository.text(file))
            };
            let mains = files.iter().copied().filter(has_main).cloned();
            build.tests.entry(test).or_default().extend(mains);
        }
        build
    }

    /// `None` when no program is known to have the file.
    pub fn is_part_of(&self, file: &RepoPath, program: &str) -> Option<bool> {
        let mut programs = self.programs.get(file)?.iter();
        Some(programs.any(|own| own.name == program))
    }
}

fn source_files<'a>(
    repository: &RunnerView<'a>,
    script: &RepoPath,
    words: &[&str],
) -> Vec<&'a RepoPath> {
    words
        .iter()
        .map(|word| word.trim_start_matches("${CMAKE_CURRENT_SOURCE_DIR}"))
        .filter_map(|path| repository.file_in(script.folder(), path))
        .filter(|file| EXTENSIONS.contains(&file.extension()))
        .collect()
}

/// A script's calls, each as its command and its arguments. A `foreach` over plain words is unrolled.
fn calls(script: &str) -> Vec<Vec<String>> {
    let script = pattern!(r"(?m)#.*$").replace_all(script, "");
    let mut calls = Vec::new();
    let mut loop_words: Vec<String> = Vec::new();
    for found in pattern!(r"([A-Za-z_]+)\s*\(([^()]*)\)").captures_iter(&script) {
        let mut call = vec![found[1].to_ascii_lowercase()];
        call.extend(
            found[2]
                .split_whitespace()
                .map(|word| word.trim_matches('"').into()),
        );
        match (call[0].as_str(), loop_words.split_first()) {
            ("foreach", _) => loop_words = call.split_off(1),
            ("endforeach", _) => loop_words.clear(),
            (_, None) => calls.push(call),
            (_, Some((variable, values))) => {
                let variable = format!("${{{variable}}}");
                for value in values {
                    let words = call.iter().map(|word| word.replace(&variable, value));
                    calls.push(words.collect());
                }
            }
        }
    }
    calls
}
