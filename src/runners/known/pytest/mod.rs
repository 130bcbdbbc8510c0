//! pytest. A report gives the dotted module, with the classes in it.

mod recipe;
mod roots;

use crate::{
    evidence::{
        RepoPath,
        command::{Command, ReportHint, path_argument},
    },
    formats::model::{Case, Dialect},
    runners::kit::{
        CaseName, Naming, Ownership, Part, PathNames, PlacedCase, Placement, Reading, Recipe,
        Repository, Runner, Style, Target, Toolchain,
    },
};

const CONFIGURATIONS: [&str; 4] = ["pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"];

pub struct Pytest;

impl Runner for Pytest {
    fn owns(&self, _: &Repository<'_>, file: &RepoPath) -> Option<Ownership> {
        Ownership::Usual.of(file, &["py"])
    }

    fn rerun(
        &self,
        repository: &Repository<'_>,
        file: &RepoPath,
        case: Option<&str>,
    ) -> Option<Command> {
        let node = case.map_or(file.to_string(), |case| format!("{file}::{case}"));
        let is_unknown = |case| !PathNames::of(repository, file).contains(without_parameters(case));
        // One unknown name makes pytest run nothing, so it is not joined with the others.
        let project = if case.is_some_and(is_unknown) {
            &node
        } else {
            repository.project_of(file, &CONFIGURATIONS)
        };
        let command = Command::new("pytest").of_project(project);
        Some(command.on(path_argument(&node)))
    }

    fn wrote(&self, reading: &Reading<'_>, case: &Case<'_>) -> bool {
        reading.report.dialect == Dialect::Pytest || reading.stated_file(case).ends_with(".py")
    }

    fn place(&self, reading: &Reading<'_>, case: &Case<'_>) -> Option<Placement> {
        if self.wrote(reading, case) {
            return place_own_case(reading, case);
        }
        if reading.report.dialect != Dialect::Junit {
            return None;
        }
        let found = roots::place_by_module(reading, case)?;
        let mut candidates = found.target.candidates().iter();
        let is_borne_out = candidates.any(|file| roots::holds(reading.repository, file, case));
        is_borne_out.then_some(found)
    }

    fn naming(&self) -> &dyn Naming {
        self
    }

    fn manifests(&self) -> &'static [&'static str] {
        &[
            "pyproject.toml",
            "pytest.ini",
            "setup.py",
            "setup.cfg",
            "tox.ini",
            "requirements.txt",
        ]
    }

    fn recipe(&self, repository: &Repository<'_>, folder: &str) -> Option<Recipe> {
        Some(recipe::recipe(repository, folder))
    }

    fn report_hint(&self) -> Option<ReportHint> {
        Some(ReportHint::Saved {
            command: "COMMAND --junitxml=junit.xml",
            file: "junit.xml",
        })
    }

    fn toolchain(&self) -> Option<Toolchain> {
        let program = if cfg!(windows) { "python" } else { "python3" };
        Some(Toolchain::version_of(program))
    }
}

/// The module comes first, because `file` is the base class's for an inherited test.
fn place_own_case(reading: &Reading<'_>, case: &Case<'_>) -> Option<Placement> {
    let Some(by_module) = roots::place_by_module(reading, case) else {
        let gives_a_path = !reading.stated_file(case).is_empty() || case.class.ends_with(".py");
        return (!gives_a_path).then(|| Placement::nowhere(roots::REMEDY));
    };
    if let Target::OneOf(files) = &by_module.target
        && let Some(by_path) = reading.place_by_stated_file(case)
        && matches!(&by_path.target, Target::File(file) if files.binary_search(file).is_ok())
    {
        return Some(by_path);
    }
    Some(by_module)
}

impl Naming for Pytest {
    fn name<'r>(&self, _: &Repository<'_>, placed: &PlacedCase<'_, 'r>) -> CaseName<'r> {
        let case = &placed.case;
        if stands_for_the_module(case, placed.file) {
            return CaseName::whole_file();
        }
        let mut parts = Vec::from_iter(classes(placed).into_iter().map(Part::plain));
        let name = without_xdist_group(case.name);
        parts.push(Part::with_parameters(name, &['[', '(']));
        CaseName::of(parts).whole_if(is_an_uncollected_class(case))
    }

    fn style(&self) -> Style {
        Style::PATH
    }

    fn selector(&self, repository: &Repository<'_>, file: &RepoPath, case: &str) -> String {
        let name = without_parameters(case);
        let mut selector = PathNames::of(repository, file).completed(name);
        selector.extend(case[name.len()..].chars().map(escaped));
        selector
    }
}

fn without_parameters(name: &str) -> &str {
    name.split('[').next().unwrap_or(name)
}

/// `--dist loadgroup` appends `@GROUP`.
fn without_xdist_group(name: &str) -> &str {
    let after_parameters = name.rfind(']').unwrap_or(0);
    match name[after_parameters..].find('@') {
        Some(at) => &name[..after_parameters + at],
        None => name,
    }
}

/// pytest escapes what is not ASCII in a parameter's id.
fn escaped(character: char) -> String {
    match u32::from(character) {
        ..0x80 => character.to_string(),
        code @ ..0x100 => format!(r"\x{code:02x}"),
        code @ ..0x1_0000 => format!(r"\u{code:04x}"),
        code => format!(r"\U{code:08x}"),
    }
}

fn stands_for_the_module(case: &Case<'_>, file: &RepoPath) -> bool {
    let is_module = case.class.is_empty() && case.name.rsplit('.').next() == Some(file.stem());
    let is_fixture = matches!(
        case.name.split(' ').next(),
        Some("setUpClass" | "tearDownClass" | "setUpModule" | "tearDownModule")
    );
    is_module || is_fixture
}

/// A class that cannot be collected is reported like a test.
fn is_an_uncollected_class(case: &Case<'_>) -> bool {
    let message = case.note.and_then(|note| note.symptom.message.as_ref());
    case.outcome.is_failure() && message.is_some_and(|text| text.as_str() == "collection failure")
}

fn classes<'r>(placed: &PlacedCase<'_, 'r>) -> Vec<&'r str> {
    let class = placed.case.class;
    let module_length = placed.placement.module_length;
    match class.get(module_length..) {
        Some(after_module) if module_length > 0 => after_module.split('.').skip(1).collect(),
        _ => {
            let is_a_module =
                |part: &&str| !part.starts_with(char::is_uppercase) || *part == placed.file.stem();
            class.split('.').skip_while(is_a_module).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::runners::testing::Project;

    fn report(class: &str, name: &str) -> String {
        let case = format!(r#"<testcase classname="{class}" name="{name}"/>"#);
        format!(r#"<testsuite name="pytest">{case}</testsuite>"#)
    }

    #[test]
    fn the_sources_choose_between_roots_that_fit_equally() {
        let project = Project::new(&[
            ("a/tests/test_x.py", "def test_a(): pass"),
            ("b/tests/test_x.py", "def test_b(): pass"),
        ]);
        let results = project.read(&report("tests.test_x", "test_b"));
        assert_eq!(results, ["b/tests/test_x.py::test_b pass"]);
        let results = project.read(&report("tests.test_x", "test_c"));
        assert_eq!(
            results,
            ["a/tests/test_x.py or b/tests/test_x.py? test_c pass"]
        );
    }

    #[test]
    fn an_xdist_group_is_cut_off_and_an_address_in_a_parameter_is_not() {
        let project = Project::new(&[("t.py", "")]);
        let results = project.read(&report("t.TestA", "test_b[a@b.c]@db"));
        assert_eq!(results, ["t.py::TestA::test_b[a@b.c] pass"]);
    }
}
