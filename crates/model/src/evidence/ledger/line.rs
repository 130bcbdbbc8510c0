//! One line of a ledger.

use std::{ops::Deref, sync::Arc};

use crate::evidence::Execution;

#[derive(Clone, Debug)]
pub struct LedgerLine {
    pub execution: Arc<Execution>,
    /// The line as it was read, so that its bytes and unknown fields survive a rewrite.
    pub stored: Option<Arc<str>>,
}

impl LedgerLine {
    pub fn new(execution: Execution) -> Self {
        Self {
            execution: Arc::new(execution),
            stored: None,
        }
    }

    pub fn text(&self) -> Arc<str> {
        // Serialising cannot fail: every map key is a string.
        let written = || {
            serde_json::to_string(&self.execution)
                .unwrap_or_default()
                .into()
        };
        self.stored.clone().unwrap_or_else(written)
    }
}

impl Deref for LedgerLine {
    type Target = Execution;

    fn deref(&self) -> &Execution {
        &self.execution
    }
}
