//! JUnit under Surefire, Gradle or the console launcher, for Java and Kotlin.

mod methods;

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use methods::Methods;

use super::{
    Index, Placement,
    index::Memo,
    names::{CaseName, Part},
    placer::Context,
};
use crate::{
    evidence::{
        RepoPath, Runner,
        command::{Command, path_argument, quoted},
        text::pattern,
    },
    formats::model::Case,
};

#[derive(Default)]
pub struct Cache {
    by_stem: OnceLock<HashMap<String, Vec<RepoPath>>>,
    /// Needs every source read, so it is built only for a class that has no file of its name.
    by_class: OnceLock<HashMap<String, Vec<RepoPath>>>,
    classes: Memo<Vec<String>>,
    methods: Memo<Methods>,
}

fn methods(index: &Index<'_>, file: &RepoPath) -> Arc<Methods> {
    index
        .caches
        .jvm
        .methods
        .get(file.as_str(), || Methods::of(&index.text(file)))
}

/// A file's top-level classes, with their package.
fn classes(index: &Index<'_>, file: &RepoPath) -> Arc<Vec<String>> {
    index.caches.jvm.classes.get(file.as_str(), || {
        let source = index.text(file);
        let package = pattern!(r"(?m)^\s*package\s+([^\s;]+)")
            .captures(&source)
            .map(|found| format!("{}.", found[1].replace('`', "")));
        let names = pattern!(r"(?m)^(?:[@a-z][^\n{]*\s)?(?:class|object)\s+([^\s<({:;]+)")
            .captures_iter(&source)
            .map(|found| found[1].to_owned());
        let mut names: Vec<String> = names.collect();
        if names.is_empty() {
            names.push(file.stem().into());
        }
        names
            .iter()
            .map(|name| format!("{}{name}", package.as_deref().unwrap_or_default()))
            .collect()
    })
}

fn grouped(
    index: &Index<'_>,
    keys: impl Fn(&RepoPath) -> Vec<String>,
) -> HashMap<String, Vec<RepoPath>> {
    let mut groups: HashMap<_, Vec<_>> = HashMap::default();
    for file in index.files_of(Runner::Jvm) {
        keys(file)
            .into_iter()
            .for_each(|key| groups.entry(key).or_default().push(file.clone()));
    }
    groups
}

fn files_of_class(index: &Index<'_>, class: &str) -> Vec<RepoPath> {
    let cache = &index.caches.jvm;
    let by_stem = cache
        .by_stem
        .get_or_init(|| grouped(index, |file| vec![file.stem().into()]));
    let named = by_stem
        .get(class.rsplit('.').next().unwrap_or(class))
        .into_iter()
        .flatten();
    let files: Vec<RepoPath> = named
        .filter(|file| classes(index, file).iter().any(|own| own == class))
        .cloned()
        .collect();
    if !files.is_empty() {
        return files;
    }
    cache
        .by_class
        .get_or_init(|| grouped(index, |file| classes(index, file).to_vec()))
        .get(class)
        .cloned()
        .unwrap_or_default()
}

const BUILD_FILES: [&str; 3] = ["pom.xml", "build.gradle", "build.gradle.kts"];

pub fn place(context: &Context<'_>, case: &Case<'_>) -> Option<Placement> {
    let index = context.index;
    // Surefire 3 can give a display name as the class, and the class as the suite.
    let suite = (!case.class.contains('.'))
        .then(|| context.report.suite_name(case.suite))
        .filter(|suite| suite.contains('.'));
    let mut found = [Some(case.class), suite]
        .into_iter()
        .flatten()
        .map(|class| files_of_class(index, class.split('$').next().unwrap_or(class)));
    let mut files = found.find(|files| !files.is_empty())?;
    if files.len() > 1 {
        // Several modules have the class. Maven and Gradle write reports inside the module.
        let report = format!("/{}", context.name.replace('\\', "/"));
        let wrote = |file: &RepoPath| match index.root_for(context.name) {
            Some(root) => file.within(root).is_some(),
            None => ["target", "build"].iter().any(|output| {
                report.contains(&format!(
                    "/{}/{output}/",
                    index.project_of(file, &BUILD_FILES)
                ))
            }),
        };
        if files.iter().any(wrote) {
            files.retain(wrote);
        }
    }
    Some(Placement::among(
        files,
        "its class, in its package",
        super::paths::SET_A_ROOT,
    ))
}

pub fn name<'r>(index: &Index<'_>, file: &RepoPath, case: &Case<'r>) -> CaseName<'r> {
    let classes = case
        .class
        .rsplit('.')
        .next()
        .unwrap_or_default()
        .split('$')
        .map(Part::plain);
    let is_class = case.name == case.class
        || case.class.rsplit(['.', '$']).next() == Some(case.name)
        || matches!(
            case.name,
            "" | "initializationError" | "classMethod" | "executionError"
        );
    if is_class && !case.outcome.proves() {
        return CaseName::of(classes).whole_if(true);
    }
    // Gradle names a parametrised instance `[1] value`, without its method.
    let method = match case.name.strip_suffix("()").unwrap_or(case.name) {
        _ if let Some(method) = methods(index, file).behind(case.name) => Part {
            base: method.to_owned().into(),
            instance: case.name.into(),
        },
        instance if instance.starts_with('[') => Part::new("[…]", instance),
        method => Part::with_parameters(method, &['(', '{', '[']),
    };
    CaseName::of(classes.chain([method]))
}

pub fn declared(index: &Index<'_>, file: &RepoPath) -> Vec<String> {
    methods(index, file).names.clone()
}

pub fn reproduce(index: &Index<'_>, file: &RepoPath, case: Option<&str>) -> Command {
    let source = index.text(file);
    let methods = methods(index, file);
    let case = case.map(|case| {
        methods
            .behind(case.rsplit("::").next().unwrap_or(case))
            .unwrap_or(case)
    });
    let last = case.and_then(|case| {
        case.split(['(', '{', '['])
            .next()?
            .rsplit([':', '.', '#', '$'])
            .next()
    });
    let is_class = |name: &&str| {
        pattern!(r"class\s+([^\s<({:;]+)")
            .captures_iter(&source)
            .any(|found| &found[1] == *name)
    };
    let (class, method) = (last.filter(is_class), last.filter(|name| !is_class(name)));
    let own = classes(index, file);
    let mut chosen: Vec<String> = own
        .iter()
        .filter(|own| class.is_none_or(|class| own.rsplit('.').next() == Some(class)))
        .cloned()
        .collect();
    if let Some(nested) = class.filter(|_| chosen.is_empty()) {
        chosen = own
            .iter()
            .flat_map(|outer| [format!("{outer}${nested}"), format!("{outer}$*${nested}")])
            .collect();
    }
    if source.contains("@Nested") {
        chosen.extend(chosen.clone().iter().map(|outer| format!("{outer}$*")));
    }
    let filters = |separator: &'static str| {
        chosen.iter().map(move |class| {
            method.map_or(class.clone(), |method| {
                format!("{class}{separator}{method}")
            })
        })
    };

    let builds = index.above(
        file,
        &[
            "pom.xml",
            "build.gradle",
            "build.gradle.kts",
            "settings.gradle",
            "settings.gradle.kts",
        ],
    );
    let top = builds.last().map_or("", |build| build.folder());
    let module = builds
        .first()
        .and_then(|build| build.within(top)?.rsplit_once('/'))
        .map(|(module, _)| module);
    if builds
        .first()
        .is_some_and(|build| build.name() != "pom.xml")
    {
        let gradle = if index.file_in(top, "gradlew").is_some() {
            "./gradlew"
        } else {
            "gradle"
        };
        let task = module.map_or(":test".into(), |module| {
            format!(":{}:test", module.replace('/', ":"))
        });
        let tests: Vec<String> = filters(".")
            .map(|filter| format!("--tests {}", quoted(&filter)))
            .collect();
        return Command::new(format!("{gradle} {}", quoted(&task)))
            .in_folder(top)
            .on(tests.join(" "));
    }
    let module = module.map(|module| {
        format!(
            " -pl {} -am -Dsurefire.failIfNoSpecifiedTests=false",
            path_argument(module)
        )
    });
    Command::new(format!("mvn test{} -Dtest=", module.unwrap_or_default()))
        .listing(filters("#").collect::<Vec<_>>().join(","), ",")
        .in_folder(top)
}
