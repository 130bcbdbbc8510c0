//! The command that reruns a test: the user's template, or its ecosystem's own.

use super::{Index, bats, cpp, go, javascript, jvm, php, python, ruby, rust};
use crate::evidence::{
    CommandTemplate, Runner, TestRef,
    command::{Command, path_argument, quoted},
    text::pattern,
};

impl Index<'_> {
    pub fn reproduce(&self, test: &TestRef) -> Option<Command> {
        let file = &test.source;
        if let Some(template) = self
            .settings()
            .commands
            .iter()
            .find(|template| template.tests.matches(file))
        {
            return Some(filled(template, test));
        }
        let case = test.case.as_ref().map(|case| self.selector(file, case));
        let case = case.as_deref();
        let particular = match self.runner(file) {
            Runner::Pytest => Some(python::reproduce(self, file, case)),
            Runner::Crate => rust::reproduce(self, file, case),
            Runner::Js => Some(javascript::reproduce(self, file, case)),
            Runner::Go => Some(go::reproduce(self, file, case)),
            Runner::Jvm => Some(jvm::reproduce(self, file, case)),
            Runner::Rspec => Some(ruby::reproduce(self, file, case)),
            Runner::Phpunit => Some(php::reproduce(self, file, case)),
            Runner::Cpp => cpp::reproduce(self, file, case),
            Runner::Bats => Some(bats::reproduce(self, file, case)),
            Runner::Suite | Runner::Other => None,
        };
        particular.or_else(|| self.settings().test_id(file).reproduce().map(Command::new))
    }
}

fn filled(template: &CommandTemplate, test: &TestRef) -> Command {
    let text = template
        .case
        .as_ref()
        .filter(|_| test.case.is_some())
        .unwrap_or(&template.file);
    let file = &test.source;
    let line = pattern!(r"\{(file|folder|name|case)\}").replace_all(
        text,
        |found: &regex::Captures<'_>| match &found[1] {
            "file" => path_argument(file.as_str()),
            "folder" => path_argument(if file.folder().is_empty() {
                "."
            } else {
                file.folder()
            }),
            "name" => quoted(file.stem()),
            _ => quoted(test.case.as_deref().unwrap_or_default()),
        },
    );
    Command::new(line)
}

/// Text as a regular expression that JavaScript, Ruby, PCRE, RE2 and POSIX all read alike.
pub fn literal(text: &str) -> String {
    let escaped = text.chars().flat_map(|character| {
        r"\.+*?()|[]{}^$"
            .contains(character)
            .then_some('\\')
            .into_iter()
            .chain([character])
    });
    escaped.collect()
}
