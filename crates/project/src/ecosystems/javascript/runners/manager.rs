//! The package manager that a project uses.

use std::sync::Arc;

use claimgate_model::evidence::{RepoPath, text::pattern};

use super::package::JsProject;
use crate::runner::{Recipe, RunnerView};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum NodeTool {
    #[default]
    Npm,
    Pnpm,
    Yarn1,
    /// Yarn 2 and later.
    Yarn,
    Bun,
}

#[derive(Default)]
pub struct NodeManager {
    tool: NodeTool,
    version: String,
    has_a_lock_file: bool,
}

impl NodeManager {
    /// That of the nearest project, at or above `folder`, which names one or has its lock file.
    pub fn of(repository: &RunnerView<'_>, folder: &str) -> Arc<Self> {
        repository.per_name(folder, Self::find)
    }

    fn find(repository: &RunnerView<'_>, folder: &str) -> Self {
        let manifest = RepoPath::joined(folder, "package.json");
        let around = manifest.map(|file| JsProject::around(repository, &file));
        let nearest = around.into_iter().flatten().find_map(|package| {
            let locked = by_lock_file(repository, &package.folder);
            let (tool, version) = package.manager().and_then(named).or(locked)?;
            Some(Self {
                tool,
                version: version.into(),
                has_a_lock_file: locked.is_some(),
            })
        });
        nearest.unwrap_or_default()
    }

    /// The start of a command that runs a dependency's program.
    pub fn exec(&self, program: &str) -> String {
        let launcher = match self.tool {
            NodeTool::Npm => "npx",
            NodeTool::Pnpm => "pnpm exec",
            NodeTool::Yarn1 => "yarn --silent exec --",
            NodeTool::Yarn => "yarn exec",
            NodeTool::Bun => "bunx",
        };
        format!("{launcher} {program}")
    }

    /// Yarn 2 and later may keep dependencies where only its own node finds them.
    pub fn node(&self) -> &'static str {
        match self.tool {
            NodeTool::Yarn => "yarn node",
            _ => "node",
        }
    }

    /// The start of a command that passes arguments to the `test` script.
    pub fn test_script(&self) -> &'static str {
        match self.tool {
            NodeTool::Npm => "npm test --",
            NodeTool::Pnpm => "pnpm test",
            NodeTool::Yarn1 | NodeTool::Yarn => "yarn test",
            NodeTool::Bun => "bun run test",
        }
    }

    /// The lines that install it and the project's dependencies on a machine with node and npm.
    pub fn setup(&self) -> Vec<String> {
        let (package, install, when_locked) = match self.tool {
            NodeTool::Npm if self.has_a_lock_file => return vec!["npm ci".into()],
            NodeTool::Npm => return vec!["npm install --no-package-lock".into()],
            NodeTool::Pnpm => ("pnpm", "pnpm install", " --frozen-lockfile"),
            NodeTool::Yarn1 => ("yarn", "yarn install", " --frozen-lockfile"),
            NodeTool::Yarn => ("@yarnpkg/cli-dist", "yarn install", " --immutable"),
            NodeTool::Bun => ("bun", "bun install", " --frozen-lockfile"),
        };
        let mut lines = Self::installing(&format!("{package}@{}", self.version));
        let option = self.has_a_lock_file.then_some(when_locked);
        lines.push(format!("{install}{}", option.unwrap_or_default()));
        lines
    }

    pub fn is_bun(&self) -> bool {
        self.tool == NodeTool::Bun
    }

    /// The lines that put an npm package's program on the path, for this step and the later ones.
    pub fn installing(package: &str) -> Vec<String> {
        vec![
            format!(r#"npm install --global --prefix "$RUNNER_TEMP/tools" {package}"#),
            r#"export PATH="$RUNNER_TEMP/tools/bin:$PATH""#.into(),
            r#"echo "$RUNNER_TEMP/tools/bin" >> "$GITHUB_PATH""#.into(),
        ]
    }
}

/// Completes a recipe whose `test` starts with a dependency's program.
pub fn node_recipe(
    repository: &RunnerView<'_>,
    folder: &str,
    mut recipe: Recipe,
) -> Option<Recipe> {
    let manager = NodeManager::of(repository, folder);
    recipe.test = manager.exec(&recipe.test);
    Some(recipe.after(manager.setup()))
}

/// The tool and the version in a `packageManager` field.
fn named(field: &str) -> Option<(NodeTool, &str)> {
    let found = pattern!(r"^([a-z]+)@([0-9][0-9A-Za-z.-]*)").captures(field)?;
    let (_, [name, version]) = found.extract();
    let tool = match name {
        "npm" => NodeTool::Npm,
        "pnpm" => NodeTool::Pnpm,
        "yarn" if version.starts_with("1.") => NodeTool::Yarn1,
        "yarn" => NodeTool::Yarn,
        "bun" => NodeTool::Bun,
        _ => return None,
    };
    Some((tool, version))
}

/// The tool of a folder's lock file, with a major version that takes the file as it is.
fn by_lock_file(repository: &RunnerView<'_>, folder: &str) -> Option<(NodeTool, &'static str)> {
    let has = |name| repository.has(folder, name);
    let format_of = |name| {
        let lock = repository.text(repository.file_in(folder, name)?);
        let format = pattern!(r"(?m)^(?:lockfileVersion: '?|__metadata:\s+version: )([0-9]+)");
        format.captures(&lock)?[1].parse::<u32>().ok()
    };
    Some(if has("package-lock.json") || has("npm-shrinkwrap.json") {
        (NodeTool::Npm, "")
    } else if has("pnpm-lock.yaml") {
        match format_of("pnpm-lock.yaml") {
            Some(5) => (NodeTool::Pnpm, "7"),
            Some(6) => (NodeTool::Pnpm, "8"),
            _ => (NodeTool::Pnpm, "10"),
        }
    } else if has("bun.lock") || has("bun.lockb") {
        (NodeTool::Bun, "1")
    } else {
        match format_of("yarn.lock") {
            None if !has("yarn.lock") => return None,
            None => (NodeTool::Yarn1, "1"),
            Some(4) => (NodeTool::Yarn, "2"),
            Some(5 | 6) => (NodeTool::Yarn, "3"),
            Some(_) => (NodeTool::Yarn, "4"),
        }
    })
}

#[cfg(test)]
mod tests {
    use crate::placement::testing::SampleProject;

    #[test]
    fn a_workspace_member_is_run_with_the_manager_of_the_workspace() {
        for (file, content, launcher, install) in [
            ("package-lock.json", "", "npx", "npm ci"),
            (
                "pnpm-lock.yaml",
                "lockfileVersion: '6.0'",
                "pnpm exec",
                "pnpm@8",
            ),
            (
                "yarn.lock",
                "# yarn lockfile v1",
                "yarn --silent exec --",
                "yarn@1",
            ),
            (
                "yarn.lock",
                "__metadata:\n  version: 8",
                "yarn exec",
                "cli-dist@4",
            ),
            ("bun.lock", "", "bunx", "bun install --frozen-lockfile"),
            (
                "package.json",
                r#"{"packageManager": "pnpm@9.1.0+sha1.f"}"#,
                "pnpm exec",
                "pnpm@9.1.0\n",
            ),
        ] {
            let project = SampleProject::new(&[
                ("package.json", "{}"),
                (file, content),
                (
                    "web/package.json",
                    r#"{"devDependencies": {"mocha": "11"}}"#,
                ),
                ("web/a.test.js", "it('a', f)"),
            ]);
            let expected = format!("(cd web && {launcher} mocha a.test.js)");
            assert_eq!(project.rerun("web/a.test.js"), expected);
            assert!(
                project.workflow().contains(install),
                "{}",
                project.workflow()
            );
        }
    }
}
