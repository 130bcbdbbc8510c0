//! The signs by which a file or a project shows its JavaScript runner.

use std::sync::Arc;

use claimgate_model::evidence::RepoPath;

use super::package::JsProject;
use crate::{
    ecosystems::javascript::project::import_specifiers,
    runner::{Ownership, RunnerView},
};

pub struct JsFramework {
    /// A test file that imports one of these is certainly its.
    imports: &'static [&'static str],
    /// The packages that a project which uses it depends on.
    packages: &'static [&'static str],
    /// How the names of its configuration files start.
    configurations: &'static [&'static str],
    /// The words of a `test` script that runs it.
    script: &'static [&'static str],
    /// The options of that script without which a test may not run, with spaces between them. One
    /// that takes a value ends in `=`.
    pub kept_options: &'static str,
}

impl JsFramework {
    pub fn owns(&self, repository: &RunnerView<'_>, file: &RepoPath) -> Option<Ownership> {
        let imports = repository.per_file(file, imports);
        if imports.iter().any(|name| self.imports.contains(&&**name)) {
            return Some(Ownership::Certain);
        }
        Some(match self.project(repository, file) {
            Some(project) => Ownership::Project {
                depth: project.depth(),
                is_default: self.is_in(project.test_script()),
            },
            None => Ownership::Possible,
        })
    }

    /// The nearest project around a file that uses it.
    pub fn project(&self, repository: &RunnerView<'_>, file: &RepoPath) -> Option<Arc<JsProject>> {
        let mut around = JsProject::around(repository, file).into_iter();
        around.find(|package| self.is_used_by(package))
    }

    pub fn is_used_by(&self, package: &JsProject) -> bool {
        self.is_in(package.test_script())
            || self.packages.iter().any(|name| package.uses(name))
            || self.configuration(package).is_some()
    }

    pub fn configuration<'p>(&self, package: &'p JsProject) -> Option<&'p RepoPath> {
        let mut starts = self.configurations.iter();
        starts.find_map(|start| package.file_starting(start))
    }

    pub fn is_in(&self, script: &str) -> bool {
        let words = script.split([' ', '/', '&', ';', '"']);
        let has = |wanted: &&str| words.clone().any(|word| word == *wanted);
        !self.script.is_empty() && self.script.iter().all(has)
    }
}

/// What a file imports by a literal name. A glance at the text is enough to tell its runner, and
/// spares parsing each claimed file.
fn imports(repository: &RunnerView<'_>, file: &RepoPath) -> Vec<String> {
    import_specifiers(&repository.text(file))
        .map(String::from)
        .collect()
}

pub const UNKNOWN: JsFramework = JsFramework {
    imports: &[],
    packages: &[],
    configurations: &[],
    script: &[],
    kept_options: "",
};

pub const VITEST: JsFramework = JsFramework {
    imports: &["vitest"],
    packages: &["vitest"],
    configurations: &["vitest.config.", "vitest.workspace."],
    script: &["vitest"],
    kept_options: "--config= -c= --environment= --mode= --pool= --globals --dom",
};

pub const JEST: JsFramework = JsFramework {
    imports: &["@jest/globals"],
    packages: &["jest"],
    configurations: &["jest.config."],
    script: &["jest"],
    kept_options: "--config= -c= --env= --runInBand -i --forceExit",
};

pub const MOCHA: JsFramework = JsFramework {
    imports: &["mocha"],
    packages: &["mocha"],
    configurations: &[".mocharc."],
    script: &["mocha"],
    kept_options: "--config= --require= -r= --import= --loader= --file= --ui= -u= --timeout= \
                   -t= --exit",
};

pub const NODE: JsFramework = JsFramework {
    imports: &["node:test"],
    script: &["node", "--test"],
    kept_options: "--import= --require= -r= --loader= --experimental-loader= --conditions= \
                   --env-file= --experimental-strip-types --experimental-transform-types \
                   --experimental-vm-modules --experimental-test-module-mocks",
    ..UNKNOWN
};

pub const KARMA: JsFramework = JsFramework {
    packages: &["karma"],
    configurations: &["karma.conf."],
    script: &["karma"],
    ..UNKNOWN
};

pub const JASMINE: JsFramework = JsFramework {
    imports: &["jasmine"],
    packages: &["jasmine", "jasmine-reporters"],
    script: &["jasmine"],
    kept_options: "--config= --require= --helper=",
    ..UNKNOWN
};

pub const AVA: JsFramework = JsFramework {
    imports: &["ava"],
    packages: &["ava"],
    configurations: &["ava.config."],
    script: &["ava"],
    kept_options: "--config= --serial --timeout=",
};

pub const NODE_TAP: JsFramework = JsFramework {
    imports: &["tap"],
    packages: &["tap"],
    configurations: &[".taprc"],
    script: &["tap"],
    ..UNKNOWN
};

pub const BUN: JsFramework = JsFramework {
    imports: &["bun:test"],
    script: &["bun", "test"],
    kept_options: "--preload= --timeout=",
    ..UNKNOWN
};

pub const DENO: JsFramework = JsFramework {
    imports: &["@std/testing/bdd", "jsr:@std/testing/bdd"],
    configurations: &["deno.json"],
    script: &["deno", "test"],
    ..UNKNOWN
};

pub const PLAYWRIGHT: JsFramework = JsFramework {
    imports: &["@playwright/test", "playwright/test"],
    packages: &["@playwright/test"],
    configurations: &["playwright.config."],
    script: &["playwright"],
    kept_options: "--config= -c=",
};

pub const CYPRESS: JsFramework = JsFramework {
    packages: &["cypress"],
    configurations: &["cypress.config."],
    script: &["cypress"],
    ..UNKNOWN
};
