//! RSpec. Its reports give the file, and join the titles into one name.

use super::{
    Index,
    titles::{Outline, Title},
    tokens::HOLE,
};
use crate::evidence::{
    RepoPath,
    command::{Command, path_argument},
    text::pattern,
};

/// The file's groups and examples, nested as they are indented.
pub fn outline(source: &str) -> Outline {
    let calls = pattern!(
        r#"(?:^\s*|\{ *)(?<prefix>(?:RSpec\.)?[xf]?)(?<call>describe|context|feature|it_behaves_like|include_examples|it|specify|example|scenario)(?:[ (]+|$)(?:(?<constant>[A-Z][A-Za-z0-9_:]*)(?:, *)?)?(?:"(?<double>(?:[^"\\]|\\.)*)"|'(?<single>(?:[^'\\]|\\.)*)')?"#
    );
    let mut outline = Outline::default();
    // Indentation, node, and whether the title is a constant.
    let mut open: Vec<(usize, usize, bool)> = Vec::new();
    for found in source.lines().flat_map(|line| calls.captures_iter(line)) {
        let (Some(prefix), Some(call)) = (found.name("prefix"), found.name("call")) else {
            continue;
        };
        let column = prefix.start();
        while open.pop_if(|(outer, ..)| *outer >= column).is_some() {}
        let (constant, text) = (
            found.name("constant").map(|name| name.as_str()),
            found.name("double").or(found.name("single")),
        );
        let text = text.map(|text| {
            pattern!(r"\\(.)")
                .replace_all(
                    &pattern!(r"#\{[^}]*\}").replace_all(text.as_str(), "\0"),
                    "$1",
                )
                .into_owned()
        });
        // RSpec puts no space between a class and `#method` or `.method`.
        let is_method = text
            .as_ref()
            .is_some_and(|text| text.starts_with(['#', '.']) || text.starts_with("::"));
        let written = match (call.as_str(), constant, &text) {
            ("it_behaves_like", _, Some(text)) => format!("behaves like {text}"),
            ("include_examples", ..) | (_, None, None) => HOLE.into(),
            (_, Some(constant), Some(text)) => {
                format!("{constant}{}{text}", if is_method { "" } else { " " })
            }
            (_, Some(constant), None) => constant.into(),
            (_, None, Some(text)) => text.clone(),
        };
        let parent = open.last().copied();
        let is_group = matches!(
            call.as_str(),
            "describe" | "context" | "feature" | "it_behaves_like"
        );
        let glued =
            is_method && constant.is_none() && parent.is_some_and(|(.., is_constant)| is_constant);
        let node = outline.push(Title {
            parent: parent.map(|(_, node, _)| node),
            is_group,
            glued,
            ..Title::new(written)
        });
        if call.as_str() == "it_behaves_like" {
            // The shared examples' titles are in another file.
            outline.push(Title {
                parent: node,
                ..Title::new(HOLE.into())
            });
        } else if is_group {
            open.extend(node.map(|node| (column, node, constant.is_some() && text.is_none())));
        }
    }
    outline
}

pub fn reproduce(index: &Index<'_>, file: &RepoPath, case: Option<&str>) -> Command {
    let project = index.project_of(file, &[".rspec", "Gemfile"]);
    let program = if index.above(file, &["Gemfile"]).is_empty() {
        "rspec"
    } else {
        "bundle exec rspec"
    };
    let path = path_argument(file.within(project).unwrap_or_default());
    let command = match case {
        Some(case) => Command::new(format!("{program} {path} --example-matches "))
            .listing(index.outline(file).regex(case), "|"),
        None => Command::new(program).on(path),
    };
    command.in_folder(project)
}
