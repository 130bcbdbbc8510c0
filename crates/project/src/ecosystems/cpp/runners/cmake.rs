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

struct CmakeCall {
    command: String,
    words: Vec<String>,
}

impl CmakeBuild {
    pub fn read(repository: &RunnerView<'_>) -> Self {
        let mut build = Self::default();
        let mut sources: HashMap<String, Vec<&RepoPath>> = HashMap::default();
        let mut programs_of_tests = Vec::new();
        for script in repository.files_named(SCRIPT) {
            for CmakeCall { command, words } in calls(&repository.text(script)) {
                let words = Vec::from_iter(words.iter().map(String::as_str));
                match (command.as_str(), words.as_slice()) {
                    ("add_executable", [program, files @ ..]) => {
                        let files = source_files(repository, script, files);
                        build.add_program(program, script, &files);
                        let known = sources.entry(program.to_string()).or_default();
                        known.extend(files);
                    }
                    ("add_test", ["NAME", test, "COMMAND", program, ..] | [test, program, ..]) => {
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

    fn add_program(&mut self, name: &str, script: &RepoPath, files: &[&RepoPath]) {
        for &file in files {
            let program = CmakeProgram {
                name: name.into(),
                script: script.clone(),
            };
            self.programs.entry(file.clone()).or_default().push(program);
        }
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

/// A script's calls. A `foreach` over plain words is unrolled.
fn calls(script: &str) -> Vec<CmakeCall> {
    let script = pattern!(r"(?m)#.*$").replace_all(script, "");
    let mut calls = Vec::new();
    let mut loop_words: Vec<String> = Vec::new();
    for found in pattern!(r"([A-Za-z_]+)\s*\(([^()]*)\)").captures_iter(&script) {
        let command = found[1].to_ascii_lowercase();
        let words = found[2].split_whitespace();
        let words = Vec::from_iter(words.map(|word| word.trim_matches('"').to_owned()));
        match (command.as_str(), loop_words.split_first()) {
            ("foreach", _) => loop_words = words,
            ("endforeach", _) => loop_words.clear(),
            (_, None) => calls.push(CmakeCall { command, words }),
            (_, Some((variable, values))) => {
                let variable = format!("${{{variable}}}");
                for value in values {
                    let words = words.iter().map(|word| word.replace(&variable, value));
                    let (command, words) = (command.clone(), words.collect());
                    calls.push(CmakeCall { command, words });
                }
            }
        }
    }
    calls
}
