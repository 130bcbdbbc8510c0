//! What a runner is built from: its description, the repository and report that it is given, and the
//! values that it returns. Nothing here knows any particular runner.

mod declared;
mod methods;
mod names;
mod naming;
pub mod own_titles;
pub mod paths;
mod placement;
mod selection;
mod test_runner;
pub mod titles;
mod view;
mod wanted;

pub use self::{
    declared::{DeclaredTest, HOLE, PathNames},
    methods::{TestMethods, before_arguments},
    names::{CaseName, Extent, NameSegment, NameStyle},
    naming::{CaseNaming, PlacedCase},
    paths::SuffixIndex,
    placement::{ADD_A_RULE, Candidates, PlacedIn, Placement, SET_A_ROOT, candidates, narrow},
    selection::FileTests,
    test_runner::{Ownership, Recipe, TestRunner, TitleSearch, Toolchain},
    view::{FilesByName, ReportContext, RunnerView, TestsOfFile},
    wanted::WantedTest,
};

/// Text as a regular expression that JavaScript, Ruby, PCRE, RE2 and POSIX all read alike.
pub fn literal(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if r"\.+*?()|[]{}^$".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
