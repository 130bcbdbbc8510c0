//! ExUnit, with junit_formatter. A report gives the module, and `test DESCRIBE TITLE`.

use claimgate_model::evidence::{
    RepoPath,
    command::{ReportPlace, Reporting, TestCommand},
};
use claimgate_reports::model::{Dialect, ReportCase};
use itertools::Itertools;

use crate::runner::{
    CaseName, CaseNaming, FilesByName, HOLE, NameStyle, PlacedCase, Placement, Recipe,
    ReportContext, RunnerView, SET_A_ROOT, TestRunner, Toolchain, WantedTest,
    own_titles::OwnTitles,
};

const REPORTS: &str = "_build/test/lib/*/test-junit-report.xml";
const FORMATTERS: &[&str] = &[
    "--formatter",
    "ExUnit.CLIFormatter",
    "--formatter",
    "JUnitFormatter",
];

pub static EXUNIT: TestRunner = TestRunner {
    extensions: &["exs"],
    manifests: super::project::CONVENTIONS.manifests,
    rerun,
    reports_the_unselected_as_skipped: true,
    wrote: |reading, _| reading.report.dialect == Dialect::ExUnit,
    place,
    recognise: place,
    naming: CaseNaming::new(name, NameStyle::TITLES).on_one_line(),
    recipe: |_, _| {
        let test = format!("mix test {}", FORMATTERS.join(" "));
        let recipe = Recipe::new("ExUnit, with the junit_formatter package", test, REPORTS);
        Some(recipe.after([
            "sudo apt-get update && sudo apt-get install -y elixir erlang",
            "mix local.hex --force && mix deps.get",
        ]))
    },
    toolchain: Some(Toolchain::version_of("elixir")),
    ..TestRunner::PLAIN
};

fn rerun(test: &WantedTest<'_>) -> Option<TestCommand> {
    let project = test.project();
    let target = test.path_with_lines_from(project)?;
    let reports = ReportPlace::InCheckout(RepoPath::joined(project, REPORTS)?.to_string());
    let command = TestCommand::new("mix test")
        .reporting(Reporting::to(reports, FORMATTERS))
        .in_folder(project);
    // Before Elixir 1.16, lines can be given for one file only.
    Some(match test.case {
        Some(_) => command.argument(target),
        None => command.on(target),
    })
}

fn place(reading: &ReportContext<'_>, case: &ReportCase<'_>) -> Option<Placement> {
    let module = case.class.strip_prefix("Elixir.")?;
    let mut files = reading.repository.look_up(files_by_module, module);
    files.retain(|file| reading.is_under_its_root(file));
    let found = Placement::among(files, "the file that defines its module", SET_A_ROOT);
    Some(found.found()?.for_whole_class())
}

fn name<'r>(repository: &RunnerView<'_>, placed: &PlacedCase<'_, 'r>) -> CaseName<'r> {
    let ReportCase { class, name, .. } = placed.case;
    let module = class.trim_start_matches("Elixir.");
    let Some(title) = name
        .strip_prefix("test ")
        .or(name.strip_prefix("property "))
    else {
        // A doc test, which a `describe` may hold.
        return CaseName::plain([module, name]).uncertain_if(true);
    };
    let titles = repository.per_file(placed.file, titles);
    let found = titles.fitting(&format!("{module} {title}"));
    let tests = || found.iter().map(|fit| titles.declared(fit));
    let own = tests().find_map(|test| match &test.path[..] {
        [_, .., describe, _] => title.strip_prefix(&*describe.pattern),
        _ => None,
    });
    let has_instances = tests().all(|test| test.own_pattern().contains(HOLE));
    titles.name(&found, title, has_instances.then_some(own.unwrap_or(title)))
}

/// `MODULE DESCRIBE TITLE`. Modules nest and `describe`s do not, so only the last group may be either.
fn titles(repository: &RunnerView<'_>, file: &RepoPath) -> OwnTitles {
    OwnTitles::new(repository.declared(file), |_, test| {
        let path = Vec::from_iter(test.path.iter().map(|title| &*title.pattern));
        let name = |modules| {
            format!(
                "{} {}",
                path[..modules].join("."),
                path[modules..].join(" ")
            )
        };
        (1..path.len()).rev().take(2).map(name).collect()
    })
}

fn files_by_module(repository: &RunnerView<'_>) -> FilesByName {
    repository.by_name(repository.files_with(&["exs"]), |file| {
        let all = repository.declared(file);
        let groups = all.iter().filter(|declared| declared.is_group);
        groups.map(|group| group.names().join(".")).collect()
    })
}

#[cfg(test)]
mod tests {
    use crate::placement::testing::SampleProject;

    const FILES: &[(&str, &str)] = &[
        ("apps/shop/mix.exs", ""),
        (
            "apps/shop/pay_test.exs",
            r#"defmodule Shop.PayTest do
  describe "pay/1" do
    @tag :slow
    test "takes #{n} coins", do: :ok
  end
  defmodule Inner do
    test "opens", do: :ok
  end
end"#,
        ),
    ];

    fn read(module: &str, name: &str) -> Vec<String> {
        let case = format!(r#"<testcase classname="Elixir.{module}" name="{name}"/>"#);
        SampleProject::new(FILES).read(&format!(
            r#"<testsuite name="Elixir.{module}">{case}</testsuite>"#
        ))
    }

    #[test]
    fn the_source_says_where_the_describe_ends() {
        let expected = ["apps/shop/pay_test.exs::Shop.PayTest > pay/1 > takes 2 coins pass"];
        assert_eq!(read("Shop.PayTest", "test pay/1 takes 2 coins"), expected);
        assert_eq!(
            read("Shop.PayTest.Inner", "test opens"),
            ["apps/shop/pay_test.exs::Shop.PayTest > Inner > opens pass"]
        );
        assert_eq!(read("PayTest", "test opens"), ["? test opens pass"]);
    }

    #[test]
    fn a_test_is_rerun_by_the_line_of_its_title() {
        let command = SampleProject::new(FILES).rerun("apps/shop/pay_test.exs::takes 2 coins");
        assert_eq!(command, "(cd apps/shop && mix test pay_test.exs:4)");
    }
}
