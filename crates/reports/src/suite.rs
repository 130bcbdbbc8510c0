//! Suite TSV: `name`, `result`, and optionally `seconds` and `phase`.

use claimgate_model::evidence::Outcome;

use crate::{
    error::ReadError,
    format::{Opening, ReportFormat},
    model::{Dialect, Report, ReportCase},
    plumbing::{InputWindow, LogLines, numbers::millis_of_seconds},
};

impl Dialect {
    /// The name is a script of the suite. There is no class, file or suite.
    pub const Suite: Self = Self::new("suite TSV");
}

pub const FORMAT: ReportFormat = ReportFormat {
    dialect: Dialect::Suite,
    recognises,
    read,
};

/// A title may stand above a header row. Without a header, only the first line can tell.
fn recognises(opening: &Opening<'_>) -> bool {
    let Opening::Line { text, is_first } = opening else {
        return false;
    };
    let cells = cells(text);
    TsvColumns::of_header(&cells).is_some() || (*is_first && is_a_row(&cells))
}

fn read(input: InputWindow<'_>) -> Result<Report, ReadError> {
    let mut report = Report::default();
    let mut columns = TsvColumns::USUAL;
    let mut lines = LogLines::new(input);
    while let Some(line) = lines.next()? {
        let cells = cells(&line);
        if cells.iter().all(|cell| cell.is_empty()) || line.starts_with('#') {
            continue;
        } else if let Some(header) = TsvColumns::of_header(&cells) {
            columns = header;
        } else if let Some(case) = columns.case(&cells) {
            report.push(case);
            report.within_limits()?;
        } else {
            let cause = "a row needs a name and a result, with a tab between them";
            return Err(lines.malformed(cause));
        }
    }
    Ok(report)
}

/// Spreadsheets quote and pad cells.
fn cells(line: &str) -> Vec<&str> {
    let cells = line.split('\t');
    cells
        .map(|cell| cell.trim().trim_matches('"').trim())
        .collect()
}

fn is_a_row(cells: &[&str]) -> bool {
    match cells {
        // Plain `go test` prints `ok<TAB>package<TAB>time`.
        ["" | "ok" | "FAIL" | "?", ..] => false,
        [_, result, ..] => !result.is_empty(),
        _ => false,
    }
}

struct TsvColumns {
    name: usize,
    result: usize,
    seconds: Option<usize>,
}

impl TsvColumns {
    const USUAL: Self = Self {
        name: 0,
        result: 1,
        seconds: Some(2),
    };

    fn of_header(cells: &[&str]) -> Option<Self> {
        let position = |title: &str| cells.iter().position(|it| it.eq_ignore_ascii_case(title));
        let first_of = |titles: [&str; 3]| titles.into_iter().find_map(position);
        let columns = Self {
            name: first_of(["name", "test", "case"])?,
            result: first_of(["result", "status", "outcome"])?,
            seconds: first_of(["seconds", "time", "duration"]),
        };
        // The other titles count only in the usual order, since a test may be called `status` and
        // its phase `test`.
        let has_usual_order = columns.name == 0 && columns.result == 1;
        let has_usual_titles = position("name").is_some() && position("result").is_some();
        (has_usual_order || has_usual_titles).then_some(columns)
    }

    fn case<'a>(&self, cells: &[&'a str]) -> Option<ReportCase<'a>> {
        let cell = |column: usize| cells.get(column).copied().filter(|cell| !cell.is_empty());
        Some(ReportCase {
            millis: self.seconds.and_then(cell).and_then(millis_of_seconds),
            ..ReportCase::new(0, cell(self.name)?, Outcome::parse(cell(self.result)?))
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::tests::{refusal, results};

    #[test]
    fn it_may_have_a_header_blank_lines_and_quotes() {
        for tsv in [
            "a\tOK\t1\tserial\nb\tokay",
            "Nightly results\rname\tresult\ra\tok\rb\t❌\r",
            "\u{feff}Name\tResult\r\n\r\n\"a\"\t ok \r\n\t\r\nb\tokay\r\n",
            "Test\tStatus\tDuration\na\tok\t1\nb\tokay\n",
            "# run 1\nseconds\tresult\tname\n1,5\tok\ta\n\tokay\tb\n",
        ] {
            assert_eq!(results(tsv), ["pass a", "error b"]);
        }
        assert_eq!(results("status\terror\t1\ttest\n"), ["error status"]);
    }

    #[test]
    fn what_is_no_row_is_refused() {
        assert!(refusal("# run\na\tok\nb ok\n").contains("line 3"));
        assert!(refusal("ok  \texample.com/a\t0.1s\n").contains("none of"));
    }
}
