//! Coverage measurements, and the floors that they are held to.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Finding, FindingKind, Policy};
use crate::{
    claims::{Claims, Floors},
    evidence::{
        CommitId, Measured, Metric, PathPattern, Ratio, RepoPath, Snapshot, Tree, text::listed,
    },
};

/// One metric of one group of files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CoverageFigure {
    /// Null for the whole project.
    pub group: Option<String>,
    pub metric: Metric,
    /// Null when the coverage files do not measure it.
    pub measured: Option<Ratio>,
    pub floor: Option<f64>,
}

impl CoverageFigure {
    pub fn describe(&self) -> String {
        let group = self.group.as_ref().map(|name| format!("{name}: "));
        let measured = self.measured.map_or("not measured".into(), |ratio| {
            let Ratio { covered, total } = ratio;
            format!("{}% ({covered} of {total})", ratio.percent())
        });
        let floor = self.floor.map(|floor| format!(", floor {floor}%"));
        let [group, floor] = [group, floor].map(Option::unwrap_or_default);
        format!("{group}{} {measured}{floor}", self.metric.word())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CoverageSummary {
    pub commit: CommitId,
    /// Whether it was measured at the judged commit, on a clean tree.
    pub current: bool,
    pub figures: Vec<CoverageFigure>,
}

impl CoverageSummary {
    /// This earlier measurement, as seen from `tree`.
    pub fn seen_from(&self, tree: &Tree) -> Self {
        Self {
            current: self.current && self.commit == tree.commit && tree.is_clean(),
            ..self.clone()
        }
    }

    pub fn findings(&self, claims: &Claims, snapshot: &Snapshot, policy: &Policy) -> Vec<Finding> {
        // Under `only`, a group with no file of a gated claim is another job's to measure.
        let is_left_to_others = |name: &Option<String>| {
            let mut groups = claims.coverage.groups.iter();
            let Some(group) = groups.find(|group| group.name == *name) else {
                return false;
            };
            let gated = claims.claims.iter().filter(|claim| policy.gates(claim));
            let mut files = gated
                .flat_map(|claim| &claim.inputs)
                .flat_map(|input| snapshot.matching(input));
            !policy.only.is_empty() && !files.any(|(file, _)| group.holds(file))
        };
        let missed = self.figures.iter().filter_map(|figure| {
            let floor = figure.floor?;
            let remedy = match figure.measured {
                Some(ratio) if ratio.reaches(floor) => return None,
                Some(_) => "cover more, or lower the floor in the claims file",
                None if is_left_to_others(&figure.group) => return None,
                None => {
                    "have the coverage tool measure it, or remove the floor from the claims file"
                }
            };
            let reason = format!("a coverage floor is missed: {}", figure.describe());
            Some(Finding {
                line: claims.coverage.line,
                excused: policy.blanket_excuse(),
                ..Finding::new(FindingKind::Coverage, reason).with_remedy(remedy)
            })
        });
        missed.collect()
    }
}

impl Measured {
    fn sum<'a>(&self, files: impl Iterator<Item = &'a RepoPath>, metric: Metric) -> Option<Ratio> {
        let ratios = files.filter_map(|file| self.files.get(file)?.get(&metric));
        let sum = ratios.fold(Ratio::default(), |sum, ratio| Ratio {
            covered: sum.covered + ratio.covered,
            total: sum.total + ratio.total,
        });
        (sum.total > 0).then_some(sum)
    }

    pub fn summary(&self, floors: &Floors, tree: &Tree) -> CoverageSummary {
        let mut figures = Vec::new();
        for group in floors.all() {
            let in_group = |file: &&RepoPath| group.holds(file);
            for metric in Metric::ALL {
                let measured = self.sum(self.files.keys().filter(in_group), metric);
                let floor = group.floors.get(&metric).copied();
                if measured.is_some() || floor.is_some() {
                    figures.push(CoverageFigure {
                        group: group.name.clone(),
                        metric,
                        measured,
                        floor,
                    });
                }
            }
        }
        CoverageSummary {
            commit: tree.commit.clone(),
            current: tree.is_clean() && !self.is_of_other_code,
            figures,
        }
    }

    /// Warnings for claims whose implementation was measured and never entered.
    pub fn unexecuted(&self, claims: &Claims, snapshot: &Snapshot) -> Vec<String> {
        let warnings = claims.claims.iter().filter_map(|claim| {
            let idle = claim.implementation.iter().filter(|input| {
                let files = snapshot.matching(input).into_iter().map(|(path, _)| path);
                self.sum(files, Metric::Lines)
                    .is_some_and(|lines| lines.covered == 0)
            });
            let idle = Vec::from_iter(idle.map(PathPattern::pattern));
            let id = &claim.id;
            let idle = (!idle.is_empty()).then(|| listed(&idle))?;
            Some(format!(
                "{id}: no line of {idle} was executed, so its test cannot be testing it"
            ))
        });
        warnings.collect()
    }
}
