use super::*;
use crate::evidence::ids::BlobId;

fn entry(content: &str, mode: u32) -> Entry {
    let blob = BlobId::invented(content.as_bytes());
    Entry { blob, mode }
}

/// `a -> b` is a link, and `a/` a submodule.
fn tree(lines: &[&str]) -> Snapshot {
    let file = |line: &&str| match (line.split_once(" -> "), line.strip_suffix('/')) {
        (Some((path, _)), _) => (RepoPath::new(path), entry(line, Entry::LINK)),
        (_, Some(path)) => (RepoPath::new(path), entry(line, Entry::SUBMODULE)),
        _ => (RepoPath::new(line), entry(line, Entry::FILE)),
    };
    let mut tree = Snapshot::new(lines.iter().map(file).collect());
    tree.follow_links(|path, _| {
        let mut targets = lines
            .iter()
            .filter_map(|line| line.strip_prefix(&format!("{path} -> ")));
        targets.next().map(String::from)
    });
    tree
}

#[test]
fn an_untracked_link_does_not_make_the_changes_seem_committed() {
    let committed = tree(&["a.py"]);
    let link = Change {
        entry: Some(entry("a.py", Entry::LINK)),
        digest: None,
    };
    let mut dirty = committed.with(&[(RepoPath::new("latest"), link)].into());
    dirty.follow_links(|_, _| Some("a.py".into()));
    assert!(dirty.is_uncommitted("latest"));
    assert_eq!(dirty.committed_fingerprint(), committed.fingerprint());
    assert_ne!(dirty.fingerprint(), committed.fingerprint());
    assert_eq!(dirty.matching(&input("latest")).len(), 2);
}

fn input(pattern: &str) -> PathPattern {
    PathPattern::new(RepoPath::new(pattern))
}

fn names<'a>(tree: &'a Snapshot, pattern: &str) -> Vec<&'a str> {
    let files = tree.matching(&input(pattern)).into_iter();
    files.map(|(path, _)| path.as_str()).collect()
}

#[test]
fn a_glob_sees_through_links_and_into_submodules() {
    let tree = tree(&[
        "shop/pay.py",
        "shop/shared -> ../lib[1]",
        "shop/vendor/",
        "lib[1]/tax.py",
        "lib[1]/tax.md",
        "lib[1]/deep -> ../more",
        "more/rates.py",
    ]);
    assert_eq!(
        names(&tree, "shop/**/*.py"),
        [
            "shop/pay.py",
            "lib[1]/deep",
            "lib[1]/tax.py",
            "more/rates.py",
            "shop/shared",
            "shop/vendor"
        ]
    );
    assert_eq!(
        names(&tree, "shop/*/t*.md"),
        ["lib[1]/tax.md", "shop/shared", "shop/vendor"]
    );
    assert_eq!(
        names(&tree, "shop/shared/deep/rates.py"),
        ["lib[1]/deep", "more/rates.py", "shop/shared"]
    );
    assert_eq!(names(&tree, "shop/*.py"), ["shop/pay.py"]);
    assert!(names(&tree, "shop/shared/missing.py").is_empty());
}

#[test]
fn links_with_nothing_behind_them_leave_a_fingerprint_as_it_was() {
    let plain = ["README", "assets/logo.png", "shop/pay.py"];
    let links = [
        "shop/README -> ../README",
        "shop/img -> ../assets",
        "shop/x -> /usr",
        "shop/y -> gone",
    ];
    let glob = input("shop/**/*.py");
    assert_eq!(
        tree(&[&plain[..], &links].concat()).fingerprint_of(&glob),
        tree(&plain).fingerprint_of(&glob)
    );
}

#[test]
fn links_that_lead_into_themselves_come_to_an_end() {
    let tree = tree(&["a -> a/b", "c/up -> ..", "c/d.py", "e -> f", "f -> e"]);
    assert_eq!(names(&tree, "c/**/*.py"), ["c/d.py", "c/up"]);
    assert!(names(&tree, "a/x").is_empty());
}

#[test]
fn changed_paths_include_deleted_files_behind_a_link_and_submodules() {
    let tree = tree(&["shop/shared -> ../lib", "shop/vendor/", "lib/tax.py"]);
    let changed = ["lib/gone.py", "lib/notes.md", "other.py", "shop/vendor"];
    let changed = ChangedPaths::from_iter(changed.map(RepoPath::new));
    assert_eq!(
        *changed.of_input(&input("shop/**/*.py"), &tree),
        ["lib/gone.py", "shop/vendor"].map(RepoPath::new)
    );
}

#[test]
fn an_edited_snapshot_answers_like_one_that_was_listed_whole() {
    let base = tree(&["a/1", "a/2", "a/l -> ../b", "b/1", "c", "s/"]);
    let paths = ["0", "a/1", "a/3", "b/1", "b/2", "c", "s", "z"].map(RepoPath::new);
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..300 {
        let mut changes = Changes::new();
        for _ in 0..random.usize(..4) {
            let entry = random.bool().then(|| entry("new", Entry::FILE));
            let path = paths[random.usize(..paths.len())].clone();
            changes.insert(
                path,
                Change {
                    entry,
                    digest: None,
                },
            );
        }
        let mut files = BTreeMap::from_iter(base.files().iter().cloned());
        files.retain(|path, _| !changes.contains_key(path));
        files.extend(
            changes
                .iter()
                .filter_map(|(path, it)| Some((path.clone(), it.entry?))),
        );
        let whole = Snapshot {
            shared: FileListing::new(Vec::from_iter(files), base.shared.links.clone()).into(),
            ..Snapshot::default()
        };
        assert_eq!(base.with(&changes).fingerprint(), whole.fingerprint());
        for input in ["a", "a/**/2", "a/l/2", "b/*", "c", "s/x", "z"].map(input) {
            assert_eq!(
                base.with(&changes).fingerprint_of(&input),
                whole.fingerprint_of(&input)
            );
        }
    }
}

#[test]
fn a_stray_file_does_not_make_a_copy_of_the_list() {
    let entry = Some(entry("log", Entry::FILE));
    let changes = [(
        RepoPath::new("shard.log"),
        Change {
            entry,
            digest: None,
        },
    )];
    let edited = tree(&["a/1", "a/l -> ../b", "b/1"]).with(&changes.into());
    edited.fingerprint();
    edited.fingerprint_of(&input("a"));
    assert!(edited.edited.get().is_none());
}
