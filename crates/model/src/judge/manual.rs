//! Checks that a person carries out by following a written procedure.

use itertools::Itertools;

use super::{ClaimProof, TestProof};
use crate::evidence::{
    CaseCounts, Execution, Outcome, RowKey, Tally, TestRef, command::quoted, text::ForeignText,
};

/// A test with such a name is a procedure, since no runner could run it.
const DOCUMENTS: [&str; 7] = ["md", "txt", "rst", "adoc", "pdf", "docx", "odt"];

/// The result of one check, as if it were the only case of the run's first report.
pub fn tally(outcome: Outcome) -> Tally {
    let counts = CaseCounts {
        tests: 1,
        passed: outcome.proves().into(),
        failed: outcome.is_failure().into(),
        skipped: (outcome == Outcome::Skip).into(),
        ..CaseCounts::default()
    };
    Tally {
        outcome,
        millis: None,
        counts,
        flaky: false,
        skip_reason: None,
        failure: None,
        case_failure: None,
        filtered: false,
        skips_unlisted: false,
        failed_names: Vec::new(),
        failures_omitted: Vec::new(),
        without_result: Vec::new(),
        reports: vec![0],
    }
}

pub fn is_manual<'a>(test: &TestRef, mut rows: impl Iterator<Item = &'a Execution>) -> bool {
    DOCUMENTS.contains(&test.source.extension()) || rows.any(|row| row.details.by.is_some())
}

/// How to get a new result of a test that a person carries out. It is advice and never a command
/// of the plan, since a script would then record a check that nobody made.
pub(super) fn remedy(key: &RowKey, last: Option<&Execution>) -> Option<String> {
    if !is_manual(&key.test, last.into_iter()) {
        return None;
    }
    let mut command = format!(
        "claimgate record --manual {}=pass --by NAME",
        quoted(&key.test.to_string())
    );
    if !key.environment.is_default() {
        command += &format!(" --environment {}", quoted(&key.environment.to_string()));
    }
    Some(format!("carry out the manual check, then `{command}`"))
}

impl ClaimProof {
    /// Who made the manual checks among the claim's results, each once.
    #[doc(hidden)]
    pub fn checked_by(&self) -> Vec<&ForeignText> {
        let rows = self.tests.iter().flat_map(TestProof::executions);
        let names = rows.filter_map(|row| row.details.by.as_ref());
        names.sorted().dedup().collect()
    }
}
