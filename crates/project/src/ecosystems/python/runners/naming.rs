//! `Class::test_x[1]`, whether pytest or unittest ran it, and the records that stand in for a module
//! or a class: load errors, skipped modules and failed hooks.

use std::borrow::Cow;

use claimgate_model::evidence::{RepoPath, text::pattern};
use claimgate_reports::model::ReportCase;

use crate::runner::{
    CaseName, CaseNaming, NameSegment, NameStyle, PathNames, PlacedCase, RunnerView,
};

pub const BY_FUNCTION: CaseNaming = CaseNaming {
    selector,
    are_all_tests,
    is_a_function_name: |name| name.starts_with("test_") && !name.contains(' '),
    ..CaseNaming::new(name, NameStyle::PATH)
};

fn name<'r>(_: &RunnerView<'_>, placed: &PlacedCase<'_, 'r>) -> CaseName<'r> {
    let case = &placed.case;
    if let Some(subject) = of_unittest(case) {
        let classes = classes(&subject, placed).into_iter().map(str::to_owned);
        return CaseName::plain(classes).whole_if(true);
    }
    if stands_for_the_module(case, placed.file) {
        return CaseName::whole_file();
    }
    let classes = classes(case.class, placed).into_iter();
    let own = NameSegment::with_parameters(without_xdist_group(case.name), &['[', '(']);
    let parts = classes.map(NameSegment::plain).chain([own]);
    CaseName::of(parts).whole_if(is_an_uncollected_class(case))
}

/// An inherited test has a result and no `def`, so only those that the module plainly defines count.
fn are_all_tests(
    repository: &RunnerView<'_>,
    module: &RepoPath,
    tests: &[&[NameSegment<'_>]],
) -> bool {
    let defined = repository.per_file(module, functions);
    let is_defined = |parts: &&&[NameSegment<'_>]| {
        let is_a_test = parts.last().is_some_and(|own| own.base.starts_with("test"));
        is_a_test && defined.contains(&NameStyle::PATH.show_bases(parts))
    };
    let definition = pattern!(r"def[\s\\]+(test|runTest)");
    tests.iter().filter(is_defined).count()
        >= definition.find_iter(&repository.text(module)).count()
}

fn selector(repository: &RunnerView<'_>, file: &RepoPath, case: &str) -> String {
    let name = case.split(['[', '(']).next().unwrap_or(case).trim_end();
    let parameters = &case[name.len()..];
    let mut selector = match is_a_function_of(repository, file, name) {
        true => name.into(),
        false => PathNames::of(repository, file).completed(name),
    };
    if parameters.starts_with('[') {
        selector.extend(parameters.chars().map(escaped));
    } else {
        selector += parameters;
    }
    selector
}

/// Whether the module plainly defines `test_x` or `Class::test_x`. Most claims name such a test, and
/// need no parser then.
pub fn is_a_function_of(repository: &RunnerView<'_>, module: &RepoPath, name: &str) -> bool {
    repository.per_file(module, functions).contains(name)
}

fn functions(repository: &RunnerView<'_>, module: &RepoPath) -> foldhash::HashSet<String> {
    fn defined(line: &str) -> Option<&str> {
        let rest = line.trim_start_matches("async ").strip_prefix("def ")?;
        Some(function_of(rest))
    }
    let (text, mut class) = (repository.text(module), None);
    let mut found = foldhash::HashSet::default();
    for line in text.lines() {
        if let Some(member) = line.strip_prefix("    ") {
            let method = class.zip(defined(member));
            found.extend(method.map(|(class, method)| format!("{class}::{method}")));
        } else if pattern!(r"^(?:async|class|def|for|if|try|while|with)[ :]").is_match(line) {
            let header = line.strip_prefix("class ");
            class = header.and_then(|rest| rest.split([':', '(']).next());
            found.extend(defined(line).map(String::from));
        }
    }
    found
}

/// A name without its parameters, its subtest or its xdist group.
pub fn function_of(name: &str) -> &str {
    let end = name.bytes().position(|byte| b"[ (@".contains(&byte));
    end.map_or(name, |end| &name[..end])
}

/// `--dist loadgroup` appends `@GROUP`. Parameters and subtests may hold an `@` of their own.
fn without_xdist_group(name: &str) -> &str {
    let function = function_of(name);
    if name[function.len()..].starts_with('@') {
        return function;
    }
    if name.ends_with([']', ')']) {
        return name;
    }
    name.rfind("]@").map_or(name, |at| &name[..=at])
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

fn stands_for_the_module(case: &ReportCase<'_>, file: &RepoPath) -> bool {
    let is_module = case.class.is_empty() && case.name.rsplit('.').next() == Some(file.stem());
    let is_hook = matches!(
        function_of(case.name),
        "setUpClass" | "tearDownClass" | "setUpModule" | "tearDownModule"
    );
    is_module || is_hook
}

/// A class that cannot be collected is reported like a test.
fn is_an_uncollected_class(case: &ReportCase<'_>) -> bool {
    let message = case.note.and_then(|note| note.symptom.message.as_ref());
    case.outcome.is_failure() && message.is_some_and(|text| text.as_str() == "collection failure")
}

/// What follows the module in a dotted name.
fn classes<'d>(dotted: &'d str, placed: &PlacedCase<'_, '_>) -> Vec<&'d str> {
    let module_length = placed.placement.module_length;
    match dotted.get(module_length..) {
        Some(after_module) if module_length > 0 => after_module.split('.').skip(1).collect(),
        _ => {
            let is_a_module =
                |part: &&str| !part.starts_with(char::is_uppercase) || *part == placed.file.stem();
            dotted.split('.').skip_while(is_a_module).collect()
        }
    }
}

/// The dotted module of a case, with its classes.
pub fn dotted<'a>(case: &ReportCase<'a>) -> Cow<'a, str> {
    match of_unittest(case) {
        Some(subject) => subject,
        // pytest gives a collection error no class, and the module as its name.
        None if case.class.is_empty() => case.name.into(),
        None => case.class.into(),
    }
}

/// The module or class that one of unittest's own records is about. Its `file` is no guide: that
/// is the standard library's, or that of whichever test ran last.
pub fn of_unittest<'a>(case: &ReportCase<'a>) -> Option<Cow<'a, str>> {
    if !may_be_unittests(case.class) {
        return None;
    }
    let hook = pattern!(r"^(?:setUp|tearDown)(?:Class|Module) \((.+)\)$");
    if let Some(found) = hook.captures(case.name) {
        return Some(found.get(1)?.as_str().into());
    }
    // The module's package may have been moved to the class.
    Some(match case.class.strip_prefix(LOADER)?.split_once('.') {
        Some((_, package)) => format!("{package}.{}", case.name).into(),
        None => case.name.into(),
    })
}

/// The cases of such a class have nothing to do with each other.
pub fn may_be_unittests(class: &str) -> bool {
    class.is_empty() || class.starts_with(LOADER) || class.starts_with("unittest.suite.")
}

const LOADER: &str = "unittest.loader.";

#[cfg(test)]
mod tests {
    use crate::placement::testing::SampleProject;

    #[test]
    fn a_method_is_named_with_every_class_around_it_however_the_file_is_laid_out() {
        let source = "class TestA(\n    Base,\n):\n    def test_a(self): pass\n\
            class TestB:\n    class TestA:\n        def test_b(self): pass\n\
            class TestC: pass\nif LINUX:\n    def test_c(): pass\n\
            class TestD:\n  class TestC:\n    def test_d(self): pass\n";
        let project = SampleProject::new(&[("test_x.py", source)]);
        for (claimed, whole) in [
            ("TestA::test_a", "TestA::test_a"),
            ("test_a", "TestA::test_a"),
            ("TestA::test_b", "TestB::TestA::test_b"),
            ("test_c", "test_c"),
            ("TestC::test_d", "TestD::TestC::test_d"),
        ] {
            assert_eq!(
                project.rerun(&format!("test_x.py::{claimed}")),
                format!("python -m pytest test_x.py::{whole}")
            );
        }
    }
}
