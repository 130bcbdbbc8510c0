//! Some runners write a test that never ran as an empty case, which looks like a pass. Each has
//! some other sign for it.

use std::ops::Range;

use claimgate_model::evidence::{Outcome, text::pattern};
use foldhash::HashSet;

use crate::{
    case_result::CaseResult,
    model::{Dialect, Report},
};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum NeverRanSign {
    #[default]
    None,
    /// vitest, after `--bail` or the death of a worker.
    ZeroTime,
    /// gtest, under `--gtest_list_tests`.
    NoTime,
}

#[derive(Default)]
pub struct NeverRan {
    sign: NeverRanSign,
    /// The positions of the cases that have the sign.
    marked: Vec<usize>,
    /// The first position of the suite that is open.
    suite_start: usize,
    /// A browser's clock steps by 0.1 ms or more, so a test that ran there can take no time.
    clock_is_coarse: bool,
}

impl NeverRan {
    pub fn open_root(&mut self, name: &str, has_a_time: bool) {
        self.sign = match name {
            "vitest tests" => NeverRanSign::ZeroTime,
            "AllTests" if !has_a_time => NeverRanSign::NoTime,
            _ => NeverRanSign::None,
        };
    }

    pub fn open_suite(&mut self, report: &Report, name: &str, has_a_host: bool) {
        self.suite_start = report.case_count();
        // vitest's `suiteName` option renames the root.
        if self.sign == NeverRanSign::None
            && has_a_host
            && report.dialect == Dialect::Junit
            && pattern!(r"\.(test|spec)\.[cm]?[jt]sx?$").is_match(name)
        {
            self.sign = NeverRanSign::ZeroTime;
        }
    }

    /// Takes the case that is stored next, with its `time` as it is written.
    pub fn case(&mut self, position: usize, class: &str, time: &str) {
        match self.sign {
            NeverRanSign::NoTime if time.is_empty() => self.marked.push(position),
            // The type checker's results have no time.
            NeverRanSign::ZeroTime if time == "0" && !class.contains("-d.") => {
                self.marked.push(position)
            }
            NeverRanSign::ZeroTime if position > self.suite_start => {
                let steps = time.parse::<f64>().map(|seconds| seconds * 1e4);
                self.clock_is_coarse |= self.marked.last() == Some(&(position - 1))
                    && steps
                        .is_ok_and(|steps| steps >= 0.5 && (steps - steps.round()).abs() < 1e-3);
            }
            _ => {}
        }
    }

    pub fn apply(self, report: &mut Report) {
        if !self.clock_is_coarse || report.failures() > 0 {
            let skip = CaseResult::because(Outcome::Skip, "it never ran");
            report.withdraw_passes(self.marked, &skip);
        }
    }
}

/// pytest and bats count the tests that ended, and list those that started. They do not say which
/// are which, so in a suite with more names than its total no pass counts. That is a run under
/// `--setup-only`, one interrupted in a retry, or one with a killed test.
pub fn check_total(report: &mut Report, suite: usize, cases: Range<usize>, total: usize) {
    let counts_ended =
        report.dialect == Dialect::Pytest || report.suite_name(suite).ends_with(".bats");
    if !counts_ended || cases.len() <= total {
        return;
    }
    // A retry repeats its test's name.
    let groups = (0..report.group_count()).rev();
    let groups = groups.take_while(|&group| report.positions(group).start >= cases.start);
    let listed = groups.flat_map(|group| report.cases_of(group));
    if HashSet::from_iter(listed.map(|case| (case.class, case.name))).len() > total {
        let reason = "its report counts fewer tests than it lists, so it may not have run";
        report.withdraw_passes(cases, &CaseResult::because(Outcome::Skip, reason));
    }
}
