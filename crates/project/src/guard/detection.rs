//! Production code that starts to ask whether a test is running.

use std::sync::Arc;

use claimgate_model::{
    evidence::RepoPath,
    judge::{CodeEdit, CodeEdits},
};
use foldhash::HashMap;

use super::files::{TreeSide, rules_of};
use crate::{
    ecosystems::language_of,
    tree::{SourceTree, Unreadable, is_test_side_by_path},
};

/// A place that asks.
struct TestDetection {
    /// What asks, without white space or quotes.
    words: String,
    line: u64,
    /// The whole line.
    text: String,
}

/// The places that ask beyond those that the base had, in this file or in one that is deleted.
pub fn new_detections(
    [base, head]: [TreeSide<'_>; 2],
    changed: &[RepoPath],
    is_reached: &dyn Fn(&RepoPath) -> bool,
) -> Result<CodeEdits, Unreadable> {
    let is_a_source = |file: &&RepoPath| rules_of(file).is_some() && !is_test_side_by_path(file);
    let sources = changed.iter().filter(is_a_source);
    let (kept, deleted): (Vec<_>, Vec<_>) = sources.partition(|file| head.has(file));
    let in_head = head
        .tree
        .in_parallel(&kept, |file| detections(head.tree, file));
    let mut asking = Vec::new();
    for (file, found) in kept.into_iter().zip(in_head) {
        // A file does not become test support by importing the test framework to ask it.
        let is_production = || !base.has(file) || !base.tree.role(file).is_test_side();
        if !found.as_ref().is_ok_and(Vec::is_empty) && is_production() && is_reached(file) {
            asking.push((file, found?));
        }
    }
    let mut moved: HashMap<String, usize> = HashMap::default();
    for file in deleted.into_iter().filter(|_| !asking.is_empty()) {
        for old in detections(base.tree, file)? {
            *moved.entry(old.words).or_default() += 1;
        }
    }
    let mut edits = CodeEdits::default();
    for (file, mut found) in asking {
        let mut before = detections(base.tree, file)?;
        // The lines that stay as they are go first, so that the new line is the one that is left.
        for may_be_edited in [false, true] {
            found.retain(|new| {
                let is_the_same = |old: &TestDetection| {
                    old.words == new.words && (may_be_edited || old.text == new.text)
                };
                let old = before.iter().position(is_the_same);
                old.map(|at| before.swap_remove(at)).is_none()
            });
        }
        for TestDetection { words, line, text } in found {
            if let Some(count @ 1..) = moved.get_mut(&words) {
                *count -= 1;
                continue;
            }
            edits.became += &format!("{file}\0{}\0", String::from_iter(text.split_whitespace()));
            let edit = CodeEdit::between(file, "production code", &[], &[(line, &text)]);
            edits.edits.push(Arc::new(edit));
        }
    }
    edits.edits.dedup();
    Ok(edits)
}

fn detections(tree: &SourceTree<'_>, file: &RepoPath) -> Result<Vec<TestDetection>, Unreadable> {
    /// A file with more is a test tool, and is told by the first ones.
    const MOST: usize = 200;
    let Some((language, asks)) =
        language_of(file).and_then(|language| Some((language, language.guard.test_detection()?)))
    else {
        return Ok(Vec::new());
    };
    let Some(text) = tree.text_if_any(file)?.filter(|text| asks.is_match(text)) else {
        return Ok(Vec::new());
    };
    let syntax = (language.parse)(file, &text);
    let found = asks.find_iter(&text).filter(|found| {
        let node = syntax
            .as_ref()
            .and_then(|syntax| syntax.covering(found.range()));
        node.is_none_or(|node| language.guard.detects_a_test(node))
    });
    let placed = found.take(MOST).map(|found| {
        let start = text[..found.start()].rfind('\n').map_or(0, |end| end + 1);
        let is_left_out = |character: char| character.is_whitespace() || "'\"".contains(character);
        TestDetection {
            words: found.as_str().replace(is_left_out, ""),
            line: text[..start].matches('\n').count() as u64 + 1,
            text: text[start..].lines().next().unwrap_or_default().into(),
        }
    });
    Ok(placed.collect())
}
