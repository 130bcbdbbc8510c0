//! The output of `prove -v`: for each file a heading, its TAP, and prove's own verdict.

use claimgate_model::evidence::{Outcome, text::pattern};

use crate::{
    case_result::{CaseResult, FAILED_RUN},
    error::ReadError,
    format::{Opening, ReportFormat},
    model::{Dialect, Report, ReportCase},
    plumbing::{InputWindow, LogLines},
    tap::TapStream,
};

impl Dialect {
    /// The file is the test script, the name is the description, and a suite is a subtest. A
    /// script that died or was skipped has a nameless record for the whole of it.
    pub const Prove: Self = Self::new("prove -v");
}

pub const FORMAT: ReportFormat = ReportFormat {
    dialect: Dialect::Prove,
    recognises,
    read,
};

fn recognises(opening: &Opening<'_>) -> bool {
    let heading = ScriptHeading::of(opening.line());
    heading.is_some_and(|heading| heading.file.ends_with(".t") || heading.file.starts_with("t/"))
}

fn read(input: InputWindow<'_>) -> Result<Report, ReadError> {
    let mut lines = LogLines::new(input);
    let mut script = ProveScript::new(Report::default(), "");
    let mut has_result = false;
    let mut failures_of_earlier_runs = 0;
    while let Some(line) = lines.next()? {
        let line = line.trim_end();
        let mut text = line;
        if let Some(heading) = ScriptHeading::of(line) {
            script = ProveScript::new(script.finish()?, heading.file);
            (text, has_result) = (heading.rest, false);
        } else if let Some(result) = line.strip_prefix("Result: ") {
            let mut report = script.finish()?;
            if !matches!(result, "PASS" | "NOTESTS")
                && report.failures() == failures_of_earlier_runs
            {
                report.admit(FAILED_RUN);
            }
            failures_of_earlier_runs = report.failures();
            (script, has_result) = (ProveScript::new(report, ""), true);
        }
        script.line(text).map_err(|cause| lines.malformed(cause))?;
        script.stream.report.within_limits()?;
    }
    let report = script.finish()?;
    if !has_result && !report.suites[0].filtered {
        return Err(ReadError::Truncated("it has no `Result:` line".into()));
    }
    Ok(report)
}

/// `t/pay.t .... `, which `--timer` starts with the time.
struct ScriptHeading<'a> {
    file: &'a str,
    rest: &'a str,
}

impl<'a> ScriptHeading<'a> {
    fn of(line: &'a str) -> Option<Self> {
        let heading = pattern!(r"^(?:\[[0-9:]{8}\] )?([^\s#]\S*\.\w+) \.{2,}(?: |$)(.*)$");
        let (_, [file, rest]) = heading.captures(line)?.extract();
        Some(Self { file, rest })
    }
}

struct ProveScript {
    /// Empty outside of the scripts.
    file: String,
    stream: TapStream,
    cases_before: usize,
    failures_before: usize,
    verdict: Option<CaseResult>,
    /// Of a script that exited with an error. Test::More exits with the number of its failures.
    exit_code: Option<usize>,
}

impl ProveScript {
    fn new(report: Report, file: &str) -> Self {
        Self {
            file: file.into(),
            cases_before: report.case_count(),
            failures_before: report.failures(),
            stream: TapStream::new(report, file),
            verdict: None,
            exit_code: None,
        }
    }

    fn line(&mut self, line: &str) -> Result<(), String> {
        let passed = pattern!(r"^ok( +[0-9.]+ m?s( \(.*)?)?$");
        let failed = pattern!(
            r"^(?:Dubious, test returned ([0-9]+)|Failed [0-9]+/[0-9]+ subtests|All [0-9]+ subtests passed|No subtests run)"
        );
        let outcome = self.verdict.as_ref().map(|verdict| verdict.outcome);
        if self.file.is_empty() || outcome.is_some_and(Outcome::is_failure) {
            return Ok(());
        }
        if let Some(reason) = line.strip_prefix("skipped: ") {
            self.verdict = Some(CaseResult::because(Outcome::Skip, reason));
        } else if passed.is_match(line) && !self.stream.awaits_more() {
            self.verdict = Some(CaseResult::PASS);
        } else if let Some(found) = failed.captures(line) {
            self.exit_code = found.get(1).and_then(|code| code.as_str().parse().ok());
            self.verdict = Some(CaseResult::because(Outcome::Error, line));
        } else if line.starts_with("Bailout called.") {
            self.stream.line(&format!("Bail out! {line}"))?;
        } else {
            self.stream.line(line)?;
        }
        Ok(())
    }

    fn finish(self) -> Result<Report, ReadError> {
        let is_whole = self.stream.flaw(true).is_none();
        let mut report = self.stream.finish();
        let cases = report.case_count() - self.cases_before;
        let failures = report.failures() - self.failures_before;
        let verdict = match self.verdict {
            _ if self.file.is_empty() => return Ok(report),
            None => CaseResult::unfinished(),
            Some(verdict) if verdict.outcome.proves() && cases == 0 => {
                let cause = "the results have no names; run `prove` with `-v`";
                return Err(ReadError::Refused(cause.into()));
            }
            Some(verdict) => verdict,
        };
        let died = self
            .exit_code
            .is_some_and(|code| code == 255 || code > cases);
        let cases_explain_it = failures > 0 && is_whole && !died;
        if !verdict.outcome.proves() && !cases_explain_it {
            report.push(ReportCase {
                file: &self.file,
                ..verdict.whole(0)
            });
        }
        Ok(report)
    }
}

#[cfg(test)]
mod tests {
    use crate::tests::{refusal, results, sample};

    #[test]
    fn each_script_has_its_own_plan_and_verdict() {
        assert_eq!(
            results(&sample("prove.tap")),
            [
                "pass t/pay.t pays",
                "skip t/pay.t",
                "fail t/cart.t adds tax",
                "pass t/cart.t empties",
                "pass t/exit.t flushes",
                "error whole t/exit.t",
                "skip whole t/win.t",
            ]
        );
    }

    #[test]
    fn a_script_without_a_verdict_is_an_error() {
        let log = "t/a.t .. \n1..1\nok 1 - a\nResult: PASS\n";
        assert_eq!(results(log), ["pass t/a.t a", "error whole t/a.t"]);
    }

    #[test]
    fn the_log_must_be_verbose_and_whole() {
        assert!(refusal("t/a.t .. ok\nResult: PASS\n").contains("with `-v`"));
        assert!(refusal("t/a.t .. \n1..1\nok 1\nok\n").contains("no `Result:`"));
    }
}
