//! Environments, each of which has its own row for a test.

use std::{fmt, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::TestRef;

/// A label for where tests ran, such as `linux` or `gpu`. Unlabelled reports are in `default`.
#[derive(
    Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(from = "Option<String>")]
pub struct Environment(Option<Arc<str>>);

impl Environment {
    pub fn named(label: &str) -> Self {
        Self(
            Some(label.trim())
                .filter(|label| !matches!(*label, "" | "default"))
                .map(Arc::from),
        )
    }

    pub fn is_default(&self) -> bool {
        self.0.is_none()
    }
}

impl From<Option<String>> for Environment {
    fn from(label: Option<String>) -> Self {
        Self::named(&label.unwrap_or_default())
    }
}

impl fmt::Display for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_deref().unwrap_or("default"))
    }
}

/// What a ledger holds one row for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RowKey {
    pub test: TestRef,
    pub environment: Environment,
}

impl RowKey {
    pub fn new(test: &TestRef, environment: &Environment) -> Self {
        Self {
            test: test.clone(),
            environment: environment.clone(),
        }
    }
}

impl fmt::Display for RowKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.environment.is_default() {
            write!(f, "{}", self.test)
        } else {
            write!(f, "{} in {}", self.test, self.environment)
        }
    }
}
