//! How its projects and test files are told.

use claimgate_model::evidence::text::pattern;

use crate::ecosystems::Conventions;

pub static CONVENTIONS: Conventions = Conventions {
    name: "Shell",
    sources: &["sh", "bash", "zsh", "bats"],
    test_paths: Some(|| pattern!(r"\.bats$")),
    has_bare_words: true,
    ..Conventions::NONE
};
