//! Suite TSV: `name`, `result`, and optionally `seconds` and `phase`.

use super::{
    LineReader, ReadError, millis,
    model::{Case, Dialect, Report},
};
use crate::evidence::Outcome;

impl Dialect {
    /// The name is a script of the suite.
    pub const Suite: Self = Self::new("suite TSV");
}

/// Spreadsheets quote and pad cells.
fn cells(line: &str) -> impl Iterator<Item = &str> {
    line.split('\t')
        .map(|cell| cell.trim().trim_matches('"').trim())
}

/// Where `name`, `result` and `seconds` are.
type Columns = [Option<usize>; 3];

fn header(cells: &[&str]) -> Option<Columns> {
    let titles = [
        ["name", "test", "case"],
        ["result", "status", "outcome"],
        ["seconds", "time", "duration"],
    ];
    let column = |title: &&str| {
        cells
            .iter()
            .position(|cell| cell.eq_ignore_ascii_case(title))
    };
    let columns = titles.map(|titles| titles.iter().find_map(column));
    // The other titles count only in the usual order, since a test may be called `status` and its phase `test`.
    let is_usual = columns[..2] == [Some(0), Some(1)];
    (is_usual
        || ["name", "result"]
            .iter()
            .all(|title| column(title).is_some()))
    .then_some(columns)
}

/// A title may stand above a header row. Without a header, only the first line can tell.
pub fn recognises(line: &str, is_first: bool) -> bool {
    let cells: Vec<&str> = cells(line).collect();
    // Plain `go test` prints `ok<TAB>package<TAB>time`.
    let is_a_row = matches!(cells[..], [name, result, ..] if !matches!(name, "" | "ok" | "FAIL" | "?") && !result.is_empty());
    header(&cells).is_some() || (is_first && is_a_row)
}

pub struct Reader {
    report: Report,
    columns: Columns,
}

impl Reader {
    pub fn new() -> Self {
        Self {
            report: Report::new(Dialect::Suite),
            columns: [Some(0), Some(1), Some(2)],
        }
    }
}

impl LineReader for Reader {
    fn line(&mut self, line: &str) -> Result<(), String> {
        let cells: Vec<&str> = cells(line).collect();
        if cells.iter().all(|cell| cell.is_empty()) || line.starts_with('#') {
            return Ok(());
        }
        if let Some(columns) = header(&cells) {
            self.columns = columns;
            return Ok(());
        }
        let [name, result, seconds] = self
            .columns
            .map(|column| cells.get(column?).copied().filter(|cell| !cell.is_empty()));
        let (name, result) = name
            .zip(result)
            .ok_or("a row needs a name and a result, with a tab between them")?;
        self.report.push(Case {
            millis: seconds.and_then(millis),
            ..Case::new(0, name, Outcome::parse(result))
        });
        Ok(())
    }

    fn report(&self) -> &Report {
        &self.report
    }

    fn finish(self: Box<Self>, _: bool) -> Result<Report, ReadError> {
        Ok(self.report)
    }
}
