//! The Maven or Gradle command for a class or method.

use super::{classes::classes, methods::Methods};
use crate::{
    evidence::{
        RepoPath,
        command::{Command, path_argument, quoted},
    },
    languages::Kind,
    runners::kit::Repository,
};

const BUILDS: [&str; 5] = [
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "settings.gradle",
    "settings.gradle.kts",
];

pub fn command(repository: &Repository<'_>, file: &RepoPath, case: Option<&str>) -> Command {
    let selection = Selection::new(repository, file, case);
    let builds = repository.above(file, &BUILDS);
    let top = builds.last().map_or("", |build| build.folder());
    let nearest = builds.first();
    let module = nearest.and_then(|build| Some(build.within(top)?.rsplit_once('/')?.0));
    let command = if nearest.is_some_and(|build| build.name() != "pom.xml") {
        gradle(gradle_program(repository, top), module, &selection)
    } else {
        maven(module, &selection)
    };
    command.in_folder(top)
}

pub fn gradle_program(repository: &Repository<'_>, folder: &str) -> &'static str {
    if repository.has(folder, "gradlew") {
        "./gradlew"
    } else {
        "gradle"
    }
}

fn gradle(program: &str, module: Option<&str>, selection: &Selection) -> Command {
    let task = match module {
        Some(module) => format!(":{}:test", module.replace('/', ":")),
        None => ":test".into(),
    };
    let filters = selection.filters(".");
    let options = filters.iter().map(|one| format!("--tests {}", quoted(one)));
    Command::new(format!("{program} {}", quoted(&task))).on(Vec::from_iter(options).join(" "))
}

fn maven(module: Option<&str>, selection: &Selection) -> Command {
    let module = module.map_or(String::new(), |module| {
        let module = path_argument(module);
        format!(" -pl {module} -am -Dsurefire.failIfNoSpecifiedTests=false")
    });
    Command::new(format!("mvn test{module} -Dtest=")).listing(selection.filters("#").join(","), ",")
}

struct Selection {
    /// With their package, and `*` for any nested class.
    classes: Vec<String>,
    method: Option<String>,
}

impl Selection {
    fn new(repository: &Repository<'_>, file: &RepoPath, case: Option<&str>) -> Self {
        let outline = repository.outline(file);
        let groups = || {
            outline
                .definitions
                .iter()
                .filter(|one| one.kind == Kind::Group)
        };
        let top_level = repository.per_file(file, classes);
        let last = case.map(|case| last_name(repository, file, case));
        let own_name = |class: &String| class.rsplit('.').next() == last.as_deref();
        let (mut classes, method) = match &last {
            Some(_) if top_level.iter().any(own_name) => (
                top_level
                    .iter()
                    .filter(|class| own_name(class))
                    .cloned()
                    .collect(),
                None,
            ),
            Some(nested) if groups().any(|group| group.name == *nested) => {
                let inside = |outer| [format!("{outer}${nested}"), format!("{outer}$*${nested}")];
                (top_level.iter().flat_map(inside).collect(), None)
            }
            _ => (top_level.to_vec(), last.clone()),
        };
        if outline
            .tests()
            .any(|(position, _)| outline.path(position).len() > 2)
        {
            let nested = Vec::from_iter(classes.iter().map(|outer| format!("{outer}$*")));
            classes.extend(nested);
        }
        Self { classes, method }
    }

    fn filters(&self, separator: &str) -> Vec<String> {
        let filter = |class: &String| match &self.method {
            Some(method) => format!("{class}{separator}{method}"),
            None => class.clone(),
        };
        self.classes.iter().map(filter).collect()
    }
}

/// The method or class that a claim's case ends with.
fn last_name(repository: &Repository<'_>, file: &RepoPath, case: &str) -> String {
    let methods = repository.per_file(file, Methods::read);
    let shown = case.rsplit("::").next().unwrap_or(case);
    let name = methods.behind(shown).unwrap_or(case);
    let without_parameters = name.split(['(', '{', '[']).next().unwrap_or_default();
    let last = without_parameters.rsplit([':', '.', '#', '$']).next();
    last.unwrap_or_default().into()
}
