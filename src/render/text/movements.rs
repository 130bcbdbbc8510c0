//! What moved since the base, in the terminal.

use super::style::{BOLD, YELLOW, paragraph, styled};
use crate::{
    judge::{Comparison, Concern, Movements},
    render::{escape::line, words},
};

/// With `everything`, also the movements that need no review.
pub fn movements(comparison: &Comparison, everything: bool) -> String {
    match comparison {
        Comparison::Missing { reason } => {
            let label = styled(YELLOW, "the baseline is missing:");
            format!("{label} {}\n\n", line(reason))
        }
        Comparison::Present { base, moved } => {
            let rows = rows(moved, everything);
            if rows.is_empty() && everything {
                format!("nothing has moved since {}\n", line(base.short()))
            } else {
                paragraph(rows)
            }
        }
    }
}

fn rows(moved: &Movements, everything: bool) -> Vec<String> {
    let mut rows = Vec::new();
    for (kind, movement) in moved.all() {
        if everything || kind.concern() != Concern::Routine {
            let label = words::movement(kind);
            rows.push(row(label, &movement.claim, &movement.detail));
        }
    }
    for edit in &moved.edited_rows {
        rows.push(row("ledger edited", &edit.row, &edit.detail));
    }
    rows
}

fn row(label: &str, name: &str, detail: &str) -> String {
    let label = styled(YELLOW, &format!("{label:15}"));
    format!("{label} {}: {}", styled(BOLD, name), line(detail))
}
