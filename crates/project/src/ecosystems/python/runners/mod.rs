//! What the Python runners share: how a dotted name finds its file, how cases are named, and how a
//! project installs and starts its tools.

pub mod django;
mod install;
mod naming;
mod project;
pub mod pytest;
pub mod pytest_bdd;
mod roots;
pub mod unittest;

pub use self::{install::python_recipe, project::PythonProject};
use self::{naming::BY_FUNCTION, project::MANIFESTS};
use crate::runner::{TestRunner, Toolchain};

/// Also for the runners of other kinds of file, such as behave.
pub const UNDER_PYTHON: TestRunner = TestRunner {
    extensions: &["py"],
    manifests: MANIFESTS,
    naming: BY_FUNCTION,
    toolchain: Some(Toolchain::version_of(PYTHON)),
    ..TestRunner::PLAIN
};

const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
