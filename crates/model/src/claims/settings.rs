//! Checks the `coverage` and `runners` settings.

use std::collections::BTreeMap;

use super::{
    FloorGroup, Floors, Mistake,
    claim::Guard,
    document::{CoverageEntry, GuardEntry, RunnersEntry},
    typed::{At, inputs, path},
};
use crate::evidence::{
    CommandTemplate, Metric, NameRule, PathPattern, ReportRoot, RunnerSettings, glob,
};

pub fn floors(entry: At<CoverageEntry>) -> Result<Floors, Mistake> {
    let (typed, mut floors) = (entry.value, Floors::default());
    floors.line = entry.line;
    floors.overall.floors = percentages([typed.lines, typed.functions, typed.branches])?;
    for (name, group) in typed.groups.unwrap_or_default() {
        let paths = inputs(&group.value.paths)?;
        if paths.is_empty() {
            return Err(group.mistake(format!("the group `{name}` has no paths")));
        }
        let typed = group.value;
        floors.groups.push(FloorGroup {
            name: Some(name),
            paths,
            floors: percentages([typed.lines, typed.functions, typed.branches])?,
        });
    }
    Ok(floors)
}

fn percentages(typed: [Option<At<f64>>; 3]) -> Result<BTreeMap<Metric, f64>, Mistake> {
    let mut floors = BTreeMap::new();
    for (metric, floor) in Metric::ALL.into_iter().zip(typed) {
        let Some(floor) = floor else { continue };
        if !(0.0..=100.0).contains(&floor.value) {
            let message = format!("a floor is a percentage from 0 to 100, not {}", floor.value);
            return Err(floor.mistake(message));
        }
        floors.insert(metric, floor.value);
    }
    Ok(floors)
}

pub fn runners(entry: RunnersEntry) -> Result<RunnerSettings, Mistake> {
    let commands = entry.commands.into_iter().flatten().map(|command| {
        Ok(CommandTemplate {
            tests: PathPattern::new(path(&command.tests)?),
            file: command.file,
            case: command.case,
        })
    });
    let rules = entry.rules.into_iter().flatten().map(|rule| {
        let pattern = regex::Regex::new(&rule.pattern.value)
            .map_err(|error| rule.pattern.mistake(error.to_string()))?;
        Ok(NameRule {
            pattern,
            file: path(&rule.file)?.to_string(),
        })
    });
    let roots = entry.roots.into_iter().flatten().map(|root| {
        let end = root.reports.value.trim_start_matches("./");
        let reports = glob(&format!("**/{end}"));
        Ok(ReportRoot {
            reports: reports.map_err(|error| root.reports.mistake(error.to_string()))?,
            root: path(&root.root)?,
        })
    });
    Ok(RunnerSettings {
        suite_folder: entry.suite_folder.as_ref().map(path).transpose()?,
        commands: commands.collect::<Result<_, Mistake>>()?,
        rules: rules.collect::<Result<_, Mistake>>()?,
        roots: roots.collect::<Result<_, Mistake>>()?,
        repeats_are_retries: entry.repeats_are_retries.unwrap_or_default(),
        variants_are_environments: entry.variants_are_environments.unwrap_or_default(),
    })
}

/// `None` when it is switched off.
pub fn guard(entry: Option<At<GuardEntry>>) -> Result<Option<Guard>, Mistake> {
    let Some(entry) = entry else {
        return Ok(Some(Guard::default()));
    };
    let patterns = match &entry.value {
        GuardEntry::Switch(false) => return Ok(None),
        GuardEntry::Switch(true) => &[],
        GuardEntry::OneMore { also } => std::slice::from_ref(also),
        GuardEntry::More { also } => also,
    };
    let input = |pattern: &String| path(&entry.holding(pattern.clone())).map(PathPattern::new);
    let also = patterns.iter().map(input).collect::<Result<_, _>>()?;
    Ok(Some(Guard { also }))
}
