//! Finds the files that an import's name can mean.
//!
//! A tree has no `node_modules` and no build output, and the runner's conditions and order of
//! extensions are not known. So this gives every candidate, where a bundler's resolver gives one.

use claimgate_model::evidence::{RepoPath, text::pattern};
use serde_json::{Map, Value};

use super::{
    JavaScript,
    packages::PackageIndex,
    project::{CONVENTIONS, dependencies, manifest_in},
    tsconfig::CompilerSettings,
};
use crate::{
    ecosystems::Ecosystem,
    tree::{SourceTree, Unreadable},
};

type ResolvedPaths = Result<Vec<RepoPath>, Unreadable>;

pub fn resolve(tree: &SourceTree<'_>, importer: &RepoPath, name: &str) -> ResolvedPaths {
    let name = name.split('?').next().unwrap_or_default();
    if matches!(name.split('/').next(), Some("." | "..")) {
        let path = RepoPath::joined(importer.folder(), name);
        return path.map_or(Ok(Vec::new()), |path| files_or_output_at(tree, path));
    }
    let (mut found, mut is_installed) = (in_packages(tree, name)?, name.contains(':'));
    for folder in importer.folders() {
        let compiler = CompilerSettings::of(tree, folder)?;
        let aliased = compiler.aliased(name, folder);
        for path in &aliased {
            found.extend(files_at(tree, path)?);
        }
        // Where `*` is an alias, every outside package has a path that leads nowhere.
        let output = aliased
            .into_iter()
            .find(|path| !path.as_str().ends_with(name));
        if let Some(path) = output.filter(|_| found.is_empty()) {
            found = files_or_output_at(tree, path)?;
        }
        for base in &compiler.base_folders {
            found.extend(files_in(tree, base.as_str(), name)?);
        }
        let Some(manifest) = manifest_in(tree, folder)? else {
            continue;
        };
        is_installed |= dependencies(&manifest).any(|(own, _)| own == split_package(name).0);
        for target in mapped(&manifest["imports"], name) {
            match RepoPath::joined(folder, &target).filter(|_| target.starts_with('.')) {
                Some(path) => found.extend(files_or_output_at(tree, path)?),
                None => found.extend(in_packages(tree, &target)?),
            }
        }
    }
    if !is_installed {
        for folder in importer.folders() {
            let aliases = tree.remember(&runner_aliases, folder, || runner_aliases(tree, folder));
            for (key, target) in Result::as_ref(&aliases).map_err(Clone::clone)? {
                let rest = name.strip_prefix(&**key);
                let rest =
                    rest.filter(|rest| key.is_empty() || rest.is_empty() || rest.starts_with('/'));
                if let Some(rest) = rest {
                    found.extend(files_in(tree, target.as_str(), rest)?);
                }
            }
        }
    }
    // Frameworks define `@/x`, `~/x` and `$lib/x` without a setting.
    let by_custom = name.strip_prefix("@/").or(name.strip_prefix(['~', '$']));
    if let Some(rest) = by_custom.filter(|_| found.is_empty()) {
        let project = tree.project_of(importer);
        for inside in ["", "src", "app"] {
            found.extend(files_in(tree, project, &format!("{inside}/{rest}"))?);
        }
    }
    Ok(found)
}

fn files_in(tree: &SourceTree<'_>, folder: &str, relative: &str) -> ResolvedPaths {
    RepoPath::joined(folder, relative).map_or(Ok(Vec::new()), |path| files_at(tree, &path))
}

/// The files that a path may mean, with any extension or as a folder.
fn files_at(tree: &SourceTree<'_>, path: &RepoPath) -> ResolvedPaths {
    let path = tree.behind_links(path.clone());
    let mut found = with_any_extension(tree, &path);
    if tree.is_folder(path.as_str()) {
        let mut inside = entries(tree, path.as_str(), "")?;
        inside.extend(RepoPath::joined(path.as_str(), "index"));
        found.extend(inside.iter().flat_map(|it| with_any_extension(tree, it)));
    }
    Ok(found)
}

/// TypeScript finds `a.ts` for `a.js`, and React Native finds `a.ios.js` for `a`.
fn with_any_extension(tree: &SourceTree<'_>, path: &RepoPath) -> Vec<RepoPath> {
    let ending =
        pattern!(r"^(?:(?:d|ios|android|native|web)\.)?(?:[cm]?[jt]sx?|json|node|vue|svelte)$");
    let stem = format!("{}.", pattern!(r"\.[cm]?jsx?$").replace(path.as_str(), ""));
    let alike = tree.files_starting(&stem);
    let found = alike.filter(|file| ending.is_match(&file.as_str()[stem.len()..]));
    let exact = tree.snapshot.file(path.as_str());
    found.chain(exact).cloned().collect()
}

/// A path that leads to no file is a build's output, and `dist/a.js` is mostly built from `src/a.ts`.
fn files_or_output_at(tree: &SourceTree<'_>, path: RepoPath) -> ResolvedPaths {
    let mut found = files_at(tree, &path)?;
    if found.is_empty() {
        let output = pattern!(r"^(?:dist|build|lib|out)(?:/(?:esm?|cjs|src))?(/|$)");
        let project = tree.project_of(&path);
        let source = output.replace(path.within(project).unwrap_or_default(), "src$1");
        found = files_in(tree, project, &source)?;
        found.push(path);
    }
    Ok(found)
}

/// What a name means in the tree's own packages, with their folders.
pub fn in_packages(tree: &SourceTree<'_>, name: &str) -> ResolvedPaths {
    let (package, inside) = split_package(name);
    let mut found = Vec::new();
    for home in tree.index(PackageIndex::read).homes(package) {
        for path in entries(tree, home.as_str(), inside)? {
            found.extend(files_or_output_at(tree, path)?);
        }
        found.push(home.clone());
    }
    Ok(found)
}

/// The paths that a package offers for a name inside it, which is empty for the package itself.
fn entries(tree: &SourceTree<'_>, home: &str, inside: &str) -> ResolvedPaths {
    let manifest = manifest_in(tree, home)?.unwrap_or_default();
    let exports = &manifest["exports"];
    let mut keys = exports.as_object().into_iter().flat_map(Map::keys);
    let mut targets = match inside {
        "" if keys.any(|key| key.starts_with('.')) => mapped(exports, "."),
        "" => strings(exports).into_iter().map(String::from).collect(),
        _ => mapped(exports, &format!("./{inside}")),
    };
    if inside.is_empty() {
        let fields = [
            "main",
            "module",
            "browser",
            "source",
            "react-native",
            "svelte",
        ];
        let named = fields.iter().flat_map(|field| strings(&manifest[field]));
        targets.extend(named.map(String::from));
    }
    if targets.is_empty() {
        targets.push(if inside.is_empty() { "index" } else { inside }.into());
    }
    let paths = targets
        .iter()
        .filter_map(|path| RepoPath::joined(home, path));
    Ok(paths.collect())
}

/// The aliases in a folder's runner settings, each with the path that it stands for. The settings
/// may be a program, so any key with a path counts. A folder of modules has the empty key.
fn runner_aliases(
    tree: &SourceTree<'_>,
    folder: &str,
) -> Result<Vec<(String, RepoPath)>, Unreadable> {
    let mut found = Vec::new();
    for file in tree.runner_settings_in(&JavaScript, folder).iter() {
        let mut text = match tree.text(file) {
            Err(cause) if cause.is_missing() => return Err(cause),
            text => text.unwrap_or_default(),
        };
        if CONVENTIONS.is_manifest(file) {
            text = JavaScript.settings_in_manifest(file, &text);
        }
        if !pattern!("(?i-u)alias|module(?:NameMapper|Paths|Directories)").is_match(&text) {
            continue;
        }
        let pairs = pattern!(
            r#"(?x-u) (?: ["'/] \^? \\* ([\w@~\#$][\w@./-]*) (?u:[^"'\s])* ["'/] | \b ([A-Za-z_]\w*) )
            \s* (?: : | ,\s*replacement\s*: ) \s* (?: [\w.\x20(]+ \( [\w.,\x20()]* | \[\s* )?
            ( ["'`] (?u:[^"'`\n])* ["'`] (?: (?: ,\s* ["'] (?u:[^"'\n])* ["'] )+ \s* [)\]] )? )"#
        );
        let text = pattern!(r"find\s*:").replace_all(&text, "");
        for pair in pairs.captures_iter(&text) {
            let key = pair.get(1).or(pair.get(2)).map_or("", |key| key.as_str());
            let parts = pair[3].split(['"', '\'', '`']).skip(1).step_by(2);
            let parts = Vec::from_iter(parts.map(|part| {
                let part = pattern!(r"^(?:<rootDir>|\$\{[^}]*\})").replace(part, "");
                part.split('$').next().unwrap_or_default().to_owned()
            }));
            let (key, targets) = match key {
                "modulePaths" | "moduleDirectories" | "modules" => ("", parts),
                _ => (key.trim_end_matches(['/', '.']), vec![parts.join("/")]),
            };
            for base in [folder, file.folder()] {
                let paths = targets
                    .iter()
                    .filter_map(|path| RepoPath::joined(base, path));
                found.extend(paths.map(|path| (key.to_owned(), path)));
            }
        }
    }
    found.sort();
    found.dedup();
    Ok(found)
}

/// `@acme/till/lib/x` is `lib/x` in the package `@acme/till`.
fn split_package(name: &str) -> (&str, &str) {
    let mut slashes = name.match_indices('/');
    let slash = slashes.nth(usize::from(name.starts_with('@')));
    slash.map_or((name, ""), |(at, _)| (&name[..at], &name[at + 1..]))
}

/// Every string in a value. Which condition of `exports` holds is not known, so each does.
pub fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(entries) => entries.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

/// What a table such as `paths`, `imports` or `exports` turns a name into, by each key that fits.
pub fn mapped(table: &Value, name: &str) -> Vec<String> {
    let mut found = Vec::new();
    for (key, targets) in table.as_object().into_iter().flatten() {
        let targets = || strings(targets).into_iter();
        if let Some((start, end)) = key.split_once('*') {
            let rest = name.strip_prefix(start);
            if let Some(middle) = rest.and_then(|rest| rest.strip_suffix(end)) {
                found.extend(targets().map(|target| target.replace('*', middle)));
            }
        } else if let Some(rest) = name.strip_prefix(key.as_str())
            && (rest.is_empty() || key.ends_with('/'))
        {
            found.extend(targets().map(|target| format!("{target}{rest}")));
        }
    }
    found
}
