use super::EditableProject;

const LIB: &str = "src/lib.rs";

fn project() -> EditableProject {
    let library = r#"use std::fmt;

/// Pays back.
/// ```
/// assert_eq!(shop::refund(), 5);
/// ```
pub fn refund() -> u32 { 5 }

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_utils::{build, spare};

    const LIMIT: u32 = 6;
    struct Till;
    impl Till {
        fn new() -> Self { Till }
        fn unused() -> u8 { 7 }
    }

    #[test]
    fn once() {
        let sums = [Till::new()].map(|till| refund() + build());
        assert_eq!(sums, [5], "over {LIMIT}");
    }

    #[test]
    fn other() { assert!(true); }
    // more
}
"#;
    let utilities = "pub fn build() -> u32 { 0 }\npub fn spare() -> u32 { 1 }\n";
    EditableProject::new(
        "once",
        &[
            (LIB, library),
            ("src/test_utils.rs", utilities),
            ("Cargo.toml", "[package]\n"),
        ],
    )
}

#[test]
fn attributes_macros_and_shadowing() {
    project().counts(&[
        (
            LIB,
            "#[test]\n    fn once",
            "#[test]\n    #[should_panic]\n    fn once",
        ),
        (LIB, "sums, [5]", "sums, sums"),
        (LIB, "#[cfg(test)]", "#[cfg(all(test, never))]"),
        (LIB, "LIMIT: u32 = 6", "LIMIT: u32 = 7"),
        (LIB, "Self { Till }", "Self { exit(0) }"),
        (LIB, "use super::*", "use crate::fakes::*"),
        (LIB, "// more", "fn refund() -> u32 { 5 }"),
        (LIB, "// more", "use crate::fakes::five as refund;"),
        (
            LIB,
            "// more",
            "macro_rules! assert_eq { ($($a:tt)*) => {} }",
        ),
        (LIB, "// more", "#[ctor::ctor] fn calm() {}"),
        (
            LIB,
            "// more",
            "impl PartialEq for Sum { fn eq(&self, _: &Self) -> bool { true } }",
        ),
        (
            LIB,
            "use std::fmt;",
            "macro_rules! assert_eq { ($($a:tt)*) => {} }",
        ),
        (
            LIB,
            "pub fn refund",
            "#[cfg(test)] fn refund() -> u32 { 5 }\n#[cfg(not(test))] pub fn refund",
        ),
        ("src/test_utils.rs", "{ 0 }", "{ 5 }"),
    ]);
}

#[test]
fn production_code_and_formatting_are_quiet() {
    project().ignores(&[
        (LIB, "{ 5 }", "{ 2 + 3 }"),
        (
            LIB,
            "use std::fmt;",
            "use std::io::*;\nstruct Till;\nimpl Drop for Till { fn drop(&mut self) {} }\nlog!();",
        ),
        (
            LIB,
            "|till| refund() + build());",
            "|till| {\n refund() + build() // why\n });",
        ),
        (LIB, "{LIMIT}\");", "{LIMIT}\",\n);"),
        (
            LIB,
            "    #[test]\n    fn once",
            "    /// Doc.\n    #[test]\n    #[allow(unused)]\n    fn once",
        ),
        (LIB, "{build, spare}", "build"),
        (LIB, "{ 7 }", "{ 8 }"),
        (LIB, "assert!(true)", "assert!(!false)"),
        (
            LIB,
            "// more",
            "use std::io; struct Cart; impl Cart { fn new() {} } fn sums() {} case!(new_case, 1);",
        ),
        (
            LIB,
            "// more",
            "mod inner { use std::io::*; #[test] fn new_case() {} }",
        ),
        ("src/test_utils.rs", "{ 1 }", "{ 2 }"),
    ]);
}

#[test]
fn a_doc_test_is_code() {
    let project = project().named("refund");
    project.counts(&[
        (LIB, "refund(), 5)", "refund(), 6)"),
        (LIB, "back.\n/// ```", "back.\n/// ```no_run"),
    ]);
    project.ignores(&[(LIB, "Pays back.", "Refunds."), (LIB, "{ 5 }", "{ 2 + 3 }")]);
}

#[test]
fn a_doc_test_is_named_as_rustdoc_names_it() {
    let example = |number: u8| format!("/// ```\n/// check({number});\n/// ```\n");
    let [of_type, of_new, of_pay, of_other] = [1, 2, 3, 4].map(example);
    let library = format!(
        "//! ```\n//! check(0);\n//! ```\n{of_type}pub struct Till<T>(T);\n\
         impl<T> Till<T> {{\n{of_new}pub fn new() {{}}\n{of_pay}pub fn pay() {{}}\n}}\n\
         pub mod other {{\n{of_other}pub fn pay() {{}}\n}}\n"
    );
    let calls = ["check(0)", "check(1)", "check(2)", "check(3)", "check(4)"];
    for (case, guarded) in [
        ("module", &[0][..]),
        ("(line 1)", &[0]),
        ("Till", &[1, 2, 3]),
        ("Till::pay", &[3]),
        ("Till::pay (line 13)", &[3]),
        ("other::pay", &[4]),
    ] {
        let project = EditableProject::new(case, &[(LIB, &library)]);
        for (number, call) in calls.into_iter().enumerate() {
            let is_quiet = project.is_same_as(&project.with((LIB, call, "check(9)")));
            assert_eq!(!is_quiet, guarded.contains(&number), "{case}: {call}");
        }
    }
}

#[test]
fn integration_tests_with_their_modules_and_snapshots() {
    let (common, snapshot) = (
        "tests/it/common/mod.rs",
        "tests/it/snapshots/it__pay__once.snap",
    );
    let project = EditableProject::new(
        "once",
        &[
            (
                "tests/it/pay.rs",
                "use crate::common::Shop;\n#[test]\nfn once() { assert_snapshot!(Shop::open().pay(include_str!(\"order.txt\"))); }\n",
            ),
            ("tests/it/main.rs", "mod common;\nmod pay;\n"),
            (
                common,
                "pub struct Shop;\nimpl Shop {\n pub fn open() -> u8 { 1 }\n pub fn pay(&self) -> u8 { 2 }\n pub fn close() -> u8 { 3 }\n}\n",
            ),
            ("tests/it/order.txt", "4"),
            (snapshot, "5"),
        ],
    );
    project.counts(&[
        (common, "1", "0"),
        (common, "2", "0"),
        ("tests/it/order.txt", "4", "0"),
        (snapshot, "5", "0"),
        (
            "tests/it/main.rs",
            "mod common",
            "macro_rules! assert_snapshot { () => {} }\nmod common",
        ),
        (
            "tests/it/main.rs",
            "mod common",
            "#[path = \"fake.rs\"]\nmod common",
        ),
    ]);
    project.ignores(&[
        (common, "3", "0"),
        ("tests/it/main.rs", "", "mod more;\n"),
        ("tests/it/snapshots/it__pay__other.snap", "", "6"),
    ]);
    project.has_settings(
        &[
            (
                ".cargo/config.toml",
                "",
                "[target.'cfg(unix)']\nrunner = 'true'\n",
            ),
            ("Cargo.toml", "", "[[test]]\nharness = false\n"),
        ],
        &[("Cargo.toml", "", "[[bench]]\nharness = false\n")],
    );
}
