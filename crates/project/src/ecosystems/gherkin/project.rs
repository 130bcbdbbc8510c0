//! How its projects and test files are told.

use claimgate_model::evidence::text::pattern;

use crate::ecosystems::Conventions;

pub static CONVENTIONS: Conventions = Conventions {
    name: "Gherkin",
    sources: &["feature"],
    test_paths: Some(|| pattern!(r"\.feature$")),
    is_read_by_other_tests: true,
    ..Conventions::NONE
};
