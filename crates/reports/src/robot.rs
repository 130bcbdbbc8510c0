//! Robot Framework's `output.xml`.

use claimgate_model::evidence::Outcome;

use crate::{
    case_result::{CaseResult, FailureText},
    error::ReadError,
    format::ReportFormat,
    model::{Dialect, Report, ReportCase},
    plumbing::{
        Excerpt,
        numbers::{count, millis_of_seconds},
        xml::{self, XmlElement, XmlHandler},
    },
};

impl Dialect {
    /// The suites are the folders and files, the file is the `source` of the innermost, and the
    /// name is the test's. There is no class.
    pub const Robot: Self = Self::new("Robot Framework XML");
}

pub const FORMAT: ReportFormat = ReportFormat {
    dialect: Dialect::Robot,
    recognises: |opening| opening.has_root(RobotReader::ROOTS),
    read: |input| Ok(xml::walk::<RobotReader>(input)?.report),
};

enum RobotElement {
    Suite,
    SuiteTeardown,
    Test,
    Keyword,
    Status { of: StatusOwner, word: String },
    Totals,
    Other,
}

/// Whose `<status>` it is.
enum StatusOwner {
    Suite,
    SuiteTeardown,
    Test,
}

struct RobotSuite {
    position: usize,
    source: String,
    cases_before: usize,
    failures_before: usize,
}

#[derive(Default)]
struct RobotTest {
    name: String,
    verdict: Option<CaseResult>,
    millis: Option<u32>,
    /// Whether any keyword of a library ran, and any did not. None runs in a dry run.
    ran_a_keyword: bool,
    left_out_a_keyword: bool,
}

#[derive(Default)]
struct RobotReader {
    report: Report,
    /// Those that are open, outermost first.
    suites: Vec<RobotSuite>,
    test: RobotTest,
    message: Excerpt,
    /// The open keyword has called no other.
    is_innermost_keyword: bool,
}

impl XmlHandler for RobotReader {
    type Open = RobotElement;

    const ROOTS: &[&str] = &["robot"];

    fn open(
        &mut self,
        element: &XmlElement<'_>,
        parent: Option<&RobotElement>,
    ) -> Result<RobotElement, ReadError> {
        Ok(match (element.name(), parent) {
            ("suite", _) => self.open_suite(element)?,
            ("test", _) => {
                self.test = RobotTest {
                    name: element.attribute("name")?.into(),
                    ..RobotTest::default()
                };
                RobotElement::Test
            }
            ("kw", Some(RobotElement::Suite)) => {
                match element.attribute("type")?.eq_ignore_ascii_case("teardown") {
                    true => RobotElement::SuiteTeardown,
                    false => RobotElement::Other,
                }
            }
            ("kw", _) => {
                self.is_innermost_keyword = true;
                RobotElement::Keyword
            }
            ("status", Some(parent)) => self.open_status(element, parent)?,
            ("total", _) => RobotElement::Totals,
            ("stat", Some(RobotElement::Totals)) => {
                let admitted = count(&element.attribute("fail")?);
                self.report.check_totals(admitted, self.report.failures());
                RobotElement::Other
            }
            _ => RobotElement::Other,
        })
    }

    fn close(&mut self, open: RobotElement) -> Result<(), ReadError> {
        match open {
            RobotElement::Status { of, word } => self.close_status(&of, &word),
            RobotElement::Keyword => self.is_innermost_keyword = false,
            RobotElement::Test => self.close_test(),
            RobotElement::Suite => drop(self.suites.pop()),
            _ => {}
        }
        self.report.within_limits()
    }

    fn text(&mut self, within: &RobotElement, piece: &[u8]) {
        if let RobotElement::Status { .. } = within {
            self.message.push(piece);
        }
    }
}

impl RobotReader {
    fn open_suite(&mut self, element: &XmlElement<'_>) -> Result<RobotElement, ReadError> {
        let [name, source] = element.attributes(["name", "source"])?;
        let parent = self.suites.last().map_or(0, |suite| suite.position);
        self.suites.push(RobotSuite {
            position: self.report.open_suite(parent, &name, ""),
            source: source.into(),
            cases_before: self.report.case_count(),
            failures_before: self.report.failures(),
        });
        Ok(RobotElement::Suite)
    }

    fn open_status(
        &mut self,
        element: &XmlElement<'_>,
        parent: &RobotElement,
    ) -> Result<RobotElement, ReadError> {
        let [word, elapsed] = element.attributes(["status", "elapsed"])?;
        let of = match parent {
            RobotElement::Suite => StatusOwner::Suite,
            RobotElement::SuiteTeardown => StatusOwner::SuiteTeardown,
            RobotElement::Test => {
                self.test.millis = millis_of_seconds(&elapsed);
                StatusOwner::Test
            }
            RobotElement::Keyword if self.is_innermost_keyword => {
                let ran = !matches!(&*word, "NOT RUN" | "NOT_RUN");
                self.test.ran_a_keyword |= ran;
                self.test.left_out_a_keyword |= !ran;
                return Ok(RobotElement::Other);
            }
            _ => return Ok(RobotElement::Other),
        };
        let word = word.into();
        Ok(RobotElement::Status { of, word })
    }

    fn close_status(&mut self, of: &StatusOwner, word: &str) {
        let message = xml::take_text(&mut self.message);
        let verdict = CaseResult::of_word(word, FailureText::message(&message));
        match (of, self.suites.last()) {
            (StatusOwner::Test, _) => self.test.verdict = Some(verdict),
            // The tests still say PASS, and Robot Framework counts them as their teardown went.
            (StatusOwner::SuiteTeardown, Some(suite))
                if !verdict.outcome.proves() && word != "NOT RUN" =>
            {
                let outcome = match verdict.outcome {
                    Outcome::Skip => Outcome::Skip,
                    _ => Outcome::Error,
                };
                let cases = suite.cases_before..self.report.case_count();
                self.report
                    .withdraw_passes(cases, &CaseResult { outcome, ..verdict });
            }
            (StatusOwner::Suite, Some(suite))
                if verdict.outcome.is_failure()
                    && self.report.failures() == suite.failures_before =>
            {
                self.report.push(ReportCase {
                    file: &suite.source,
                    ..verdict.whole(suite.position)
                });
            }
            _ => {}
        }
    }

    fn close_test(&mut self) {
        let test = &mut self.test;
        let mut verdict = test.verdict.take().unwrap_or_else(CaseResult::unfinished);
        if test.left_out_a_keyword && !test.ran_a_keyword {
            let reason = "none of its keywords ran";
            verdict.add(CaseResult::because(Outcome::Skip, reason));
        }
        let suite = self.suites.last();
        self.report.push(ReportCase {
            file: suite.map_or("", |suite| &suite.source),
            millis: test.millis,
            ..verdict.case(suite.map_or(0, |suite| suite.position), &test.name)
        });
    }
}

#[cfg(test)]
mod tests {
    use crate::tests::{results, sample, unplaced_failure};

    #[test]
    fn a_test_has_its_own_status_unless_its_suite_teardown_fails() {
        let xml = sample("robot.xml");
        assert_eq!(
            results(&xml),
            [
                "pass /ci/tests/pay.robot Rejects A Bad Card",
                "fail /ci/tests/pay.robot Rounds",
                "skip /ci/tests/pay.robot Refunds",
                "error /ci/tests/cart.robot Empties",
            ]
        );
        assert_eq!(unplaced_failure(&xml), None);
    }

    #[test]
    fn a_dry_run_and_a_test_without_a_status_are_no_pass() {
        let xml = "<robot><test name='a'><kw><kw><status status='NOT RUN'/></kw>
            <status status='PASS'/></kw><status status='PASS'/></test><test name='b'/></robot>";
        assert_eq!(results(xml), ["skip a", "error b"]);
    }

    #[test]
    fn totals_may_admit_what_no_case_shows() {
        let xml = "<robot><statistics><total><stat fail='1'/></total></statistics></robot>";
        assert!(unplaced_failure(xml).is_some());
    }
}
