//! Holds the imports of `src/` to the layout in `docs/architecture.md`.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
};

use regex::Regex;

use crate::support::project;

/// Each folder with those that it may use. It may also use whatever they may.
const ARROWS: &[(&str, &[&str])] = &[
    ("evidence", &[]),
    ("claims", &["evidence"]),
    ("judge", &["claims"]),
    ("formats", &["evidence"]),
    ("languages", &["evidence"]),
    ("runners", &["formats", "languages"]),
    ("repo", &["evidence"]),
    ("gate", &["judge", "runners", "repo"]),
    ("render", &["judge"]),
    ("github", &["render"]),
    ("cli", &["gate", "github"]),
];

/// A module's path, as in `["judge", "report"]`. The crate's root is empty.
type Module = Vec<String>;

/// A path that a file names, and the name by which the file then knows it.
struct Import {
    path: Vec<String>,
    name: String,
}

struct Crate(BTreeMap<Module, Vec<Import>>);

impl Crate {
    fn read() -> Self {
        let root = project("src");
        let mut files = Vec::new();
        for entry in walkdir::WalkDir::new(&root) {
            let path = entry.unwrap().into_path();
            if path.extension().is_some_and(|extension| extension == "rs") {
                let name = path.strip_prefix(&root).unwrap().to_str().unwrap();
                files.push((name.replace('\\', "/"), fs::read_to_string(&path).unwrap()));
            }
        }
        Self::of(files.iter().map(|(name, text)| (&**name, &**text)))
    }

    fn of<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut modules = BTreeMap::new();
        for (name, text) in files {
            let mut module: Module = name
                .trim_end_matches(".rs")
                .split('/')
                .map(From::from)
                .collect();
            module.pop_if(|last| last == "mod" || name == "lib.rs");
            if name != "main.rs" && !module.iter().any(|part| part == "tests") {
                modules.insert(module, imports(text));
            }
        }
        Self(modules)
    }

    /// The file that defines what `path` names inside `from`, if it is one of this crate's.
    fn definition(&self, from: &Module, path: &[String]) -> Option<Module> {
        let mut module = from.clone();
        for (position, segment) in path.iter().enumerate() {
            let child = [&module[..], std::slice::from_ref(segment)].concat();
            match segment.as_str() {
                "crate" => module.clear(),
                "super" => drop(module.pop()),
                "self" => {}
                _ if self.0.contains_key(&child) => module = child,
                _ if position == 0 => return None,
                _ => return self.item(module, segment),
            }
        }
        Some(module)
    }

    /// Sees through a re-export.
    fn item(&self, module: Module, name: &str) -> Option<Module> {
        let mut imports = self.0.get(&module)?.iter();
        match imports.find(|import| import.name == name) {
            Some(import) => self.definition(&module, &import.path).or(Some(module)),
            None => Some(module),
        }
    }

    fn uses(&self, module: &Module) -> BTreeSet<Module> {
        let paths = self.0[module].iter().map(|import| &import.path);
        let used = paths.filter_map(|path| self.definition(module, path));
        used.filter(|used| used != module).collect()
    }

    fn forbidden_arrows(&self) -> Vec<String> {
        let mut found = Vec::new();
        for module in self.0.keys().filter(|module| !module.is_empty()) {
            for used in self.uses(module) {
                if !used.first().is_some_and(|to| may_use(&module[0], to)) {
                    found.push(format!(
                        "{} uses crate::{}",
                        module.join("::"),
                        used.join("::")
                    ));
                }
            }
        }
        found
    }

    /// Each set of files that import each other, a parent and its own children aside.
    fn circles(&self) -> BTreeSet<Vec<String>> {
        let unrelated = |module: &Module| {
            let mut used = self.uses(module);
            used.retain(|used| !used.starts_with(module) && !module.starts_with(used));
            (module.clone(), used)
        };
        let graph: BTreeMap<_, _> = self.0.keys().map(unrelated).collect();
        let reach: BTreeMap<_, _> = graph
            .keys()
            .map(|from| (from, reachable(&graph, from)))
            .collect();
        let circle_of = |module: &Module| {
            let members = reach[module]
                .iter()
                .filter(|other| reach[**other].contains(module));
            Vec::from_iter(members.map(|member| member.join("::")))
        };
        graph
            .keys()
            .map(circle_of)
            .filter(|circle| !circle.is_empty())
            .collect()
    }
}

fn reachable<'a>(
    graph: &'a BTreeMap<Module, BTreeSet<Module>>,
    from: &Module,
) -> BTreeSet<&'a Module> {
    let mut seen = BTreeSet::new();
    let mut waiting = Vec::from_iter(&graph[from]);
    while let Some(module) = waiting.pop() {
        if seen.insert(module) {
            waiting.extend(&graph[module]);
        }
    }
    seen
}

fn may_use(from: &str, to: &str) -> bool {
    let arrows = ARROWS.iter().find(|(folder, _)| *folder == from);
    let (_, allowed) = arrows.unwrap_or_else(|| panic!("src/{from} has no place in the layout"));
    from == to || allowed.iter().any(|next| may_use(next, to))
}

/// What the `use` lines name, and the paths from `crate` or `super` that are written out in code.
fn imports(text: &str) -> Vec<Import> {
    let pattern = |pattern| Regex::new(pattern).unwrap();
    let unit_tests = pattern(r"(?s)#\[cfg\(test\)\]\s*mod \w+ \{.*");
    let use_line = pattern(r"(?m)^\s*(?:pub(?:\(.*?\))? )?use ([^;]+);");
    let written_out = pattern(r"\b(?:crate|super)(?:::\w+)+");
    let not_code = pattern(r"(?m)^\s*//.*|pub\(in .*?\)");

    let code = not_code
        .replace_all(&unit_tests.replace(text, ""), "")
        .into_owned();
    let mut found = Vec::new();
    for line in use_line.captures_iter(&code) {
        found.extend(expand(&line[1]));
    }
    for path in written_out.find_iter(&use_line.replace_all(&code, "")) {
        found.push(Import {
            path: path.as_str().split("::").map(From::from).collect(),
            name: String::new(),
        });
    }
    found
}

/// `a::{b, c::{d as e}}` is `a::b` and `a::c::d`.
fn expand(tree: &str) -> Vec<Import> {
    let mut found = Vec::new();
    let mut prefixes = vec![String::new()];
    for piece in format!("{tree},").split_inclusive(['{', '}', ',']) {
        let (text, mark) = piece.split_at(piece.len() - 1);
        let whole = prefixes.concat() + text.trim();
        if mark == "{" {
            prefixes.push(text.trim().into());
        } else if !text.trim().is_empty() {
            let (path, alias) = whole.split_once(" as ").unwrap_or((&whole, &whole));
            found.push(Import {
                path: path.split("::").map(From::from).collect(),
                name: alias.rsplit("::").next().unwrap().into(),
            });
        }
        if mark == "}" {
            prefixes.pop();
        }
    }
    found
}

#[test]
fn folders_use_only_what_the_layout_allows() {
    let forbidden = Crate::read().forbidden_arrows();
    assert!(forbidden.is_empty(), "{forbidden:#?}");
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let circles = Crate::read().circles();
    assert!(circles.is_empty(), "{circles:#?}");
}

#[test]
fn a_wrong_arrow_and_a_circle_are_seen_through_re_exports() {
    let sample = Crate::of([
        ("lib.rs", "pub struct Error;"),
        (
            "judge/mod.rs",
            "pub use self::{\n    a::A,\n    b::{Inner as B},\n};",
        ),
        ("judge/a.rs", "use crate::judge::B;"),
        ("judge/b.rs", "fn b(_: super::A) {}"),
        ("judge/c.rs", "use super::{A, B};\n// crate::Error"),
        ("repo/mod.rs", "use crate::{Error, judge::A};"),
    ]);
    assert_eq!(
        sample.forbidden_arrows(),
        ["repo uses crate::", "repo uses crate::judge::a"]
    );
    assert_eq!(Vec::from_iter(sample.circles()), [["judge::a", "judge::b"]]);
}

#[test]
fn the_pipeline_neither_prints_nor_reads_the_environment() {
    let outside = Regex::new(r"print(ln)?!|io::std(out|err)|env::var|Timestamp::now").unwrap();
    for entry in walkdir::WalkDir::new(project("src/gate")) {
        let path = entry.unwrap().into_path();
        let text = fs::read_to_string(&path).unwrap_or_default();
        let code = text.split("#[cfg(test)]").next().unwrap();
        assert!(!outside.is_match(code), "{}", path.display());
    }
}
