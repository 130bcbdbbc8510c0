//! A folder of shell scripts, with a `run.sh` beside it that prints a row for each.

use claimgate_model::evidence::{
    RepoPath,
    command::{ReportPlace, Reporting, TestCommand, plain_path},
};
use claimgate_reports::model::{Dialect, ReportCase};

use crate::runner::{Ownership, Placement, ReportContext, TestRunner};

const REMEDY: &str = "no such script is in the suite's folder; set `runners.suite_folder` in the \
                      claims file, or add a rule under `runners.rules`";

pub static SHELL_SUITE: TestRunner = TestRunner {
    extensions: &["sh"],
    owns: |repository, file| {
        (file.folder() == repository.settings.suite_folder()).then_some(Ownership::Certain)
    },
    is_test: |_, _| true,
    rerun: |test| {
        let script = plain_path(RepoPath::joined(test.file.folder(), "../run.sh")?.as_str());
        let command = TestCommand::new("bash").arguments([&script, test.file.stem()]);
        Some(command.reporting(Reporting::to(ReportPlace::Output, &[])))
    },
    wrote: |reading, _| reading.report.dialect == Dialect::Suite,
    place,
    ..TestRunner::PLAIN
};

fn place(reading: &ReportContext<'_>, case: &ReportCase<'_>) -> Option<Placement> {
    let repository = reading.repository;
    let folder = repository.settings.suite_folder();
    let file = repository
        .file_in(folder, &format!("{}.sh", case.name))
        .or_else(|| repository.file_in(folder, case.name))
        .or_else(|| repository.file_in("", case.name));
    let basis = "the suite's folder";
    Some(Placement::among(file.cloned(), basis, REMEDY))
}
