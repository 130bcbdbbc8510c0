//! For runners that report a test under a name which its source spells out: finds the declared
//! tests behind a reported name.

use std::sync::Arc;

use claimgate_model::evidence::text::on_one_line;
use foldhash::HashMap;
use itertools::Itertools;

use super::{CaseName, DeclaredTest, HOLE, NameSegment, titles::fits};

/// The tests of one file.
pub struct OwnTitles {
    all: Arc<Vec<DeclaredTest>>,
    /// Positions in `all`, by the names that are spelled out.
    spelled: HashMap<String, Vec<usize>>,
    /// Names with a part that is computed, each with its position.
    computed: Vec<(String, usize)>,
}

/// A test that a name may stand for.
#[derive(Clone, Copy)]
pub struct DeclaredFit {
    /// Among the file's declarations, and so among the definitions of its outline.
    pub position: usize,
    /// How many bytes of the name the source spells out.
    pub spelled: usize,
}

impl OwnTitles {
    /// `reported_as` gives a test's names in reports, with a `HOLE` for each computed part.
    pub fn new(
        all: Arc<Vec<DeclaredTest>>,
        reported_as: impl Fn(usize, &DeclaredTest) -> Vec<String>,
    ) -> Self {
        let (mut spelled, mut computed) = (HashMap::<_, Vec<_>>::default(), Vec::new());
        for (position, test) in all.iter().enumerate().filter(|(_, one)| !one.is_group) {
            for name in reported_as(position, test) {
                if name.contains(HOLE) {
                    computed.push((name, position));
                } else {
                    let namesakes = spelled.entry(on_one_line(&name)).or_default();
                    namesakes.push(position);
                }
            }
        }
        Self {
            all,
            spelled,
            computed,
        }
    }

    pub fn declared(&self, fit: &DeclaredFit) -> &DeclaredTest {
        &self.all[fit.position]
    }

    pub fn fitting(&self, name: &str) -> Vec<DeclaredFit> {
        let name = on_one_line(name);
        let exact = self.spelled.get(&name).into_iter().flatten();
        let mut found = Vec::from_iter(exact.map(|&position| DeclaredFit {
            position,
            spelled: name.len(),
        }));
        let computed = self.computed.iter().filter(|(own, _)| fits(own, &name));
        found.extend(computed.map(|(own, position)| DeclaredFit {
            position: *position,
            spelled: own.replace(HOLE, "").len(),
        }));
        found
    }

    /// Names a case after the test that explains it best. `instance` is how its own title ran, if
    /// that may differ from the source. When no one test is the best, the name has only the groups
    /// that they share.
    pub fn name(
        &self,
        found: &[DeclaredFit],
        reported: &str,
        instance: Option<&str>,
    ) -> CaseName<'static> {
        let best = found.iter().max_set_by_key(|fit| fit.spelled);
        let best = Vec::from_iter(best.into_iter().map(|fit| self.declared(fit)));
        let as_reported = || NameSegment::plain(on_one_line(reported));
        let Some((own, groups)) = best.first().and_then(|first| first.path.split_last()) else {
            return CaseName::of([as_reported()]).uncertain_if(true);
        };
        let mut parts = Vec::new();
        for (depth, group) in groups.iter().enumerate() {
            if best.iter().any(|test| test.path.get(depth) != Some(group)) {
                break;
            }
            parts.push(NameSegment::plain(group.name.to_string()));
        }
        let as_it_ran = on_one_line(instance.unwrap_or(&own.name));
        parts.push(match best.iter().map(|test| test.own_name()).all_equal() {
            true => NameSegment::new(own.name.to_string(), as_it_ran),
            false => as_reported(),
        });
        let mut paths = found.iter().map(|fit| &self.declared(fit).path);
        CaseName::of(parts)
            .not_a_pass_if(best.iter().any(|test| test.not_a_pass))
            .uncertain_if(!paths.all_equal())
    }
}
