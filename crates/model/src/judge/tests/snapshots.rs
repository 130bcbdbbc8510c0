//! Inputs and fingerprints.

use super::world::*;
use crate::evidence::{Change, Entry, Outcome, Snapshot};

fn snapshot(paths: &[&str]) -> Snapshot {
    Snapshot::new(paths.iter().map(|name| (path(name), entry(name))).collect())
}

fn matching<'a>(snapshot: &'a Snapshot, pattern: &str) -> Vec<&'a str> {
    snapshot
        .matching(&input(pattern))
        .into_iter()
        .map(|(path, _)| path.as_str())
        .collect()
}

#[test]
fn an_input_is_a_file_a_folder_or_a_glob() {
    let tree = snapshot(&[
        "a.py",
        "app/[id]/page.js",
        "app/i/page.js",
        "src/a.py",
        "src/deep/b.py",
        "src2/c.py",
    ]);
    assert_eq!(matching(&tree, "a.py"), ["a.py"]);
    assert_eq!(matching(&tree, "src"), ["src/a.py", "src/deep/b.py"]);
    assert_eq!(matching(&tree, "src/**"), matching(&tree, "src"));
    assert_eq!(matching(&tree, "src/*.py"), ["src/a.py"]);
    assert_eq!(matching(&tree, "*/deep"), ["src/deep/b.py"]);
    assert_eq!(
        matching(&tree, "**/{b,c}.py"),
        ["src/deep/b.py", "src2/c.py"]
    );
    assert_eq!(matching(&tree, "app/[id]"), ["app/[id]/page.js"]);
    assert_eq!(
        (
            matching(&tree, "").len(),
            matching(&tree, "src/[").len(),
            matching(&tree, "a.py/x").len()
        ),
        (6, 0, 0)
    );
    assert!(
        !input("src").is_glob() && !input("src/**").is_glob() && input("src").matches(&path("src"))
    );
}

#[test]
fn the_index_finds_what_a_scan_finds() {
    let names: Vec<String> = (0..600)
        .map(|n| {
            format!(
                "src/area{}/part{}/m{n}.{}",
                n % 7,
                n % 11,
                ["py", "rs"][n % 2]
            )
        })
        .collect();
    let tree = snapshot(&Vec::from_iter(names.iter().map(String::as_str)));
    for pattern in [
        "**/m1*.py",
        "src/*/part3/*",
        "**/*.rs",
        "src/area1/**/m2?.py",
        "**/{area1/part1,area2}/**/*.py",
        "*/area[12]/part1",
    ] {
        let scanned: Vec<&str> = tree
            .files()
            .iter()
            .map(|(path, _)| path)
            .filter(|path| input(pattern).matches(path))
            .map(|path| path.as_str())
            .collect();
        assert!(!scanned.is_empty());
        assert_eq!(matching(&tree, pattern), scanned, "{pattern}");
    }
}

#[test]
fn a_path_in_a_submodule_follows_the_submodule() {
    let tree = Snapshot::new(vec![(
        path("vendor/lib"),
        Entry {
            mode: Entry::SUBMODULE,
            ..entry("1")
        },
    )]);
    assert_eq!(
        (
            matching(&tree, "vendor/lib/src/a.c"),
            tree.file("vendor/lib")
        ),
        (vec!["vendor/lib"], None)
    );

    let mut world = World::with(Vec::new());
    world.record("pay.py", tally(Outcome::Pass));
    world.commit("src/a", "new");
    world.claims.claims = vec![claim("pay", &["pay.py"], &["src/a/inside"])];
    assert_eq!(world.judge().changed(), ["src/a"]);
}

#[test]
fn a_fingerprint_sees_names_modes_and_content() {
    let tree = snapshot(&["a", "b"]);
    let with = |name, entry| {
        tree.with(
            &[(
                path(name),
                Change {
                    entry,
                    digest: None,
                },
            )]
            .into(),
        )
    };
    for changed in [
        with("a", Some(entry("new"))),
        with(
            "a",
            Some(Entry {
                mode: Entry::EXECUTABLE,
                ..entry("a")
            }),
        ),
        with("a", None),
        with("c", Some(entry("c"))),
    ] {
        assert_ne!(changed.fingerprint(), tree.fingerprint());
        assert_eq!(
            changed.fingerprint_of(&input("b")),
            tree.fingerprint_of(&input("b"))
        );
    }
    assert_eq!(
        (
            tree.fingerprint_of(&input("c")),
            tree.fingerprint().as_str().len()
        ),
        (None, 32)
    );
}

#[test]
fn an_input_follows_links_inside_the_tree() {
    let targets = [
        ("a/link", "../b/next"),
        ("b/next", "../real"),
        ("loop", "loop"),
        ("outside", "/real"),
        ("real/plain", "../a"),
    ];
    let mode = |name: &str| {
        if name == "real/plain" {
            Entry::FILE
        } else {
            Entry::LINK
        }
    };
    let mut tree = Snapshot::new(
        targets
            .map(|(name, _)| {
                (
                    path(name),
                    Entry {
                        mode: mode(name),
                        ..entry(name)
                    },
                )
            })
            .into(),
    );
    tree.follow_links(|link, _| {
        Some(
            targets
                .iter()
                .find(|(name, _)| *name == link.as_str())?
                .1
                .into(),
        )
    });
    assert_eq!(
        matching(&tree.with(&Default::default()), "a"),
        ["a/link", "b/next", "real/plain"]
    );
    assert_eq!(
        (matching(&tree, "loop"), matching(&tree, "outside")),
        (vec!["loop", "loop"], vec!["outside"])
    );
}

#[test]
fn two_trees_differ_in_what_is_edited_added_or_gone() {
    let (before, mut after) = (World::new(), World::new());
    after.commit("src/a", "new");
    after.commit("src/c", "new");
    after.commit_without("README");
    let differences = before.tree().snapshot.differences(&after.tree().snapshot);
    assert_eq!(differences, ["README", "src/a", "src/c"].map(path));
}
