//! The modules that a Python source names, and their files.

use claimgate_model::evidence::{RepoPath, text::pattern};
use foldhash::HashMap;

use crate::tree::{SourceTree, is_test_data, is_test_side_by_path};

/// The standard library comes before any installed module of these names, which projects also use.
const STANDARD: &str = "abc array ast asyncio base64 calendar cmd code collections concurrent contextlib copy csv \
    dataclasses datetime decimal email enum functools glob hashlib html http importlib inspect io itertools json \
    locale logging math numbers operator os pathlib pickle platform profile queue random re resource secrets select \
    signal socket ssl statistics string struct subprocess sys tempfile test threading time token trace types typing \
    unittest urllib uuid warnings xml";

/// Each name that an import may load, so `from a.b import c` gives `a`, `a.b` and `a.b.c`.
/// Imports in doctests and in strings of code count too.
pub fn imports(text: &str) -> Vec<String> {
    let statements = pattern!(
        r#"(?mx) (?: ^ | [;:"'] | >>> | \\n ) [\x20\t]* (?: from[\x20\t]+[^\s"']+ (?:\x20|\t|\\\r?\n)+ )?
            import (?: [\x20\t]*\([^()]*\) | (?: [\x20\t](?:[^\n;\#"'\\]|\\\r?\n)+ ) )"#
    );
    let mut found = Vec::new();
    for statement in statements.find_iter(text).map(|found| found.as_str()) {
        let code = statement.trim_start_matches(r"\n").lines();
        let code = code.filter_map(|line| line.split('#').next());
        let is_in_a_name = |letter: char| letter.is_alphanumeric() || "_.".contains(letter);
        let mut words = code
            .flat_map(|line| line.split(move |letter| !is_in_a_name(letter)))
            .filter(|word| !word.is_empty());
        let package = match words.next() {
            Some("from") => words.next().unwrap_or_default(),
            _ => "",
        };
        add_with_packages(package, &mut found);
        let dot = if package.is_empty() || package.ends_with('.') {
            ""
        } else {
            "."
        };
        while let Some(word) = words.next() {
            match word {
                "as" => drop(words.next()),
                "import" => {}
                _ => add_with_packages(&format!("{package}{dot}{word}"), &mut found),
            }
        }
    }
    // `mock.patch("shop.pay.send")`. A bare word names a module only where something loads by name.
    let loads_by_name =
        pattern!(r#"import_module|__import__|importorskip|_APPS|pytest_plugins|["' ]-m["' ]"#);
    let strings = match loads_by_name.is_match(text) {
        true => pattern!(r#"(?-u)(?:["']|-m )[A-Za-z_][\w.]*["': ]"#),
        false => pattern!(r#"(?-u)["'][A-Za-z_]\w*(?:\.\w+)+["':]|["'][A-Za-z_]\w*:[A-Za-z_]"#),
    };
    // `"shop.json"` is a file, and `shop` may be another project's package.
    let file_name = pattern!(
        r"\.(?:py|json|ya?ml|toml|txt|md|rst|csv|html|xml|ini|cfg|log|db|sql|js|sh|com|org)$"
    );
    for string in strings.find_iter(text) {
        let string = string.as_str().trim_start_matches("-m");
        let name = string.split(['"', '\'', ':', ' ']).nth(1).unwrap_or("");
        if !file_name.is_match(name) {
            add_with_packages(name, &mut found);
        }
    }
    found
}

fn add_with_packages(name: &str, found: &mut Vec<String>) {
    let dots = name.len() - name.trim_start_matches('.').len();
    let ends = name
        .match_indices('.')
        .map(|(at, _)| at)
        .filter(|&at| at > dots);
    let ends = ends.take(32).chain([name.len()]).filter(|&end| end > 0);
    found.extend(ends.map(|end| name[..end].to_owned()));
}

/// The search path is not known. It usually holds a folder above the importer, or its `src`. Failing
/// those, the module may be installed from anywhere in the tree.
pub fn resolve(tree: &SourceTree<'_>, importer: &RepoPath, name: &str) -> Vec<RepoPath> {
    let dotted = name.trim_start_matches('.');
    let path = dotted.replace('.', "/");
    if let Some(levels) = (name.len() - dotted.len()).checked_sub(1) {
        let package = importer.folders().nth(levels);
        return package.map_or_else(Vec::new, |package| module_in(tree, package, &path));
    }
    let by_name = tree.index(modules_by_name);
    // A link may give a module's package another name, so only its own name rules it out.
    if !by_name.contains_key(last_parts(&path, 1)) {
        return Vec::new();
    }
    let namesakes = by_name.get(last_parts(&path, 2)).into_iter().flatten();
    let near = tree.remember(&near_folders, importer.folder(), || {
        near_folders(tree, importer)
    });
    let found = Vec::from_iter(near.iter().flat_map(|home| module_in(tree, home, &path)));
    let is_own = |file: &RepoPath| tree.project_of(file) == tree.project_of(importer);
    let is_a_near_namespace = || {
        let folders = near.iter().filter_map(|home| RepoPath::joined(home, &path));
        let mut files = folders.flat_map(|folder| tree.files_under(folder.as_str()));
        files.any(|file| file.extension() == "py" && is_own(file))
    };
    let first = dotted.split('.').next().unwrap_or(dotted);
    if !found.is_empty() || STANDARD.split(' ').any(|own| own == first) || is_a_near_namespace() {
        return found;
    }
    let is_importable = |file: &&RepoPath| {
        let home = module_path(file).strip_suffix(&*path);
        let home = home.and_then(|home| home.strip_suffix('/').or(home.is_empty().then_some("")));
        // Settings often put a package of tests on the search path.
        home.is_some_and(|home| {
            !is_test_data(&format!("{home}/"))
                && (!is_package(tree, home) || is_test_side_by_path(file) && is_own(file))
        })
    };
    let mut found = Vec::from_iter(namesakes.filter(is_importable).cloned());
    if found.iter().any(is_own) {
        found.retain(is_own);
    }
    found
}

fn near_folders(tree: &SourceTree<'_>, importer: &RepoPath) -> Vec<String> {
    let above = importer
        .folders()
        .filter(|folder| !is_package(tree, folder));
    let homes = above.flat_map(|folder| ["", "src"].map(|inner| RepoPath::joined(folder, inner)));
    let existing = homes.flatten().filter(|home| tree.is_folder(home.as_str()));
    existing.map(|home| home.to_string()).collect()
}

fn module_in(tree: &SourceTree<'_>, folder: &str, path: &str) -> Vec<RepoPath> {
    let endings = [".py", "/__init__.py"].into_iter();
    let paths = endings.filter_map(|ending| RepoPath::joined(folder, &format!("{path}{ending}")));
    let real = paths.map(|path| tree.behind_links(path));
    real.filter(|path| tree.snapshot.file(path.as_str()).is_some())
        .collect()
}

pub fn is_package(tree: &SourceTree<'_>, folder: &str) -> bool {
    !folder.is_empty() && tree.has(folder, "__init__.py")
}

fn module_path(file: &RepoPath) -> &str {
    match file.stem() {
        "__init__" => file.folder(),
        _ => file.as_str().trim_end_matches(".py"),
    }
}

fn last_parts(path: &str, count: usize) -> &str {
    let slash = path.rmatch_indices('/').nth(count - 1);
    slash.map_or(path, |(at, _)| &path[at + 1..])
}

/// By the last part of their names, and by the last two, as every Django app has a `models`.
/// A link is there under its own name, whatever it leads to.
fn modules_by_name(tree: &SourceTree<'_>) -> HashMap<String, Vec<RepoPath>> {
    let mut by_name: HashMap<_, Vec<_>> = HashMap::default();
    for file in tree.files() {
        if file.extension() == "py" || tree.snapshot.link_target(file).is_some() {
            let [own, longer] = [1, 2].map(|count| last_parts(module_path(file), count));
            for name in [own].into_iter().chain((longer != own).then_some(longer)) {
                by_name.entry(name.into()).or_default().push(file.clone());
            }
        }
    }
    by_name
}
