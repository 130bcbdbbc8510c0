//! Builds a report from results that come in any order, as those of a parallel run do. It brings
//! the cases of each class together, so that the class is stored and placed once.

use foldhash::HashMap;

use super::{
    case::ReportCase,
    report::{CaseGroup, Report},
};

#[derive(Default)]
pub struct CaseGatherer {
    /// Until `finish` its cases are in the order given, and it has no groups.
    pub report: Report,
    groups: Vec<CaseGroup>,
    group_by_key: HashMap<Box<[u8]>, u32>,
    group_of_case: Vec<u32>,
    suite_by_key: HashMap<(usize, String), usize>,
    /// Reused for every look-up.
    key: Vec<u8>,
}

impl CaseGatherer {
    /// The innermost of these nested suites of a file, each opened once. Empty titles are left out.
    pub fn suite<'t>(&mut self, file: &str, titles: impl IntoIterator<Item = &'t str>) -> usize {
        let mut suite = 0;
        for title in titles.into_iter().filter(|title| !title.is_empty()) {
            let key = (suite, [file, title].join("\0"));
            let entry = self.suite_by_key.entry(key);
            suite = *entry.or_insert_with(|| self.report.open_suite(suite, title, ""));
        }
        suite
    }

    /// Returns the case's position, which holds until `finish`.
    pub fn push(&mut self, case: ReportCase<'_>) -> usize {
        let group = self.group_for(&case);
        self.group_of_case.push(group);
        self.report.store(&case);
        self.report.case_count() - 1
    }

    pub fn class_at(&self, position: usize) -> &str {
        let group = &self.groups[self.group_of_case[position] as usize];
        self.report.text(group.class)
    }

    /// Gives a case the suite, class, file, variant and name of `like`. Its result stays.
    pub fn identify(&mut self, position: usize, like: &ReportCase<'_>) {
        self.group_of_case[position] = self.group_for(like);
        if self.report.name_at(position) != like.name {
            self.report.cases[position].name = self.report.keep(like.name);
        }
    }

    fn group_for(&mut self, case: &ReportCase<'_>) -> u32 {
        self.key.clear();
        self.key.extend(case.suite.to_le_bytes());
        for part in [case.class, case.file, case.variant] {
            // No text holds this byte, so two keys cannot read the same.
            self.key.push(0xff);
            self.key.extend(part.as_bytes());
        }
        if let Some(&group) = self.group_by_key.get(self.key.as_slice()) {
            return group;
        }
        let previous = self.groups.last().copied().unwrap_or_default();
        self.groups.push(self.report.group_for(case, previous));
        let group = self.groups.len() as u32 - 1;
        self.group_by_key.insert(self.key.as_slice().into(), group);
        group
    }

    /// A counting sort, in place. The cases of one group keep their order.
    pub fn finish(mut self) -> Report {
        let mut sizes = vec![0; self.groups.len()];
        for &group in &self.group_of_case {
            sizes[group as usize] += 1;
        }
        let mut next_free = Vec::with_capacity(sizes.len());
        let mut first = 0;
        for (mut group, size) in self.groups.into_iter().zip(sizes) {
            next_free.push(first);
            if size > 0 {
                group.first = first;
                self.report.groups.push(group);
            }
            first += size;
        }
        let mut destinations = self.group_of_case;
        for slot in &mut destinations {
            let free = &mut next_free[*slot as usize];
            *slot = *free;
            *free += 1;
        }
        for position in 0..destinations.len() {
            while destinations[position] as usize != position {
                let destination = destinations[position] as usize;
                self.report.cases.swap(position, destination);
                destinations.swap(position, destination);
            }
        }
        self.report
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use claimgate_model::evidence::Outcome;

    fn case<'a>(class: &'a str, name: &'a str) -> ReportCase<'a> {
        ReportCase {
            class,
            ..ReportCase::new(0, name, Outcome::Pass)
        }
    }

    #[test]
    fn the_cases_of_a_class_come_together_in_their_order() {
        let mut gatherer = CaseGatherer::default();
        for (class, name) in [("A", "1"), ("B", "2"), ("C", "3"), ("A", "4"), ("B", "5")] {
            gatherer.push(case(class, name));
        }
        gatherer.identify(2, &case("A", "three"));
        let report = gatherer.finish();
        let cases: Vec<_> = report.cases().map(|case| (case.class, case.name)).collect();
        assert_eq!(
            cases,
            [
                ("A", "1"),
                ("A", "three"),
                ("A", "4"),
                ("B", "2"),
                ("B", "5")
            ]
        );
        assert_eq!(report.group_count(), 2);
    }
}
