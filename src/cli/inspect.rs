//! `inspect`: prints how reports were read.

use anyhow::Result;
use claimgate_model::evidence::text::{counted, listed};

use super::{args::InspectArgs, with_context};
use crate::{
    gate::{self, InspectedCase, Inspection, Location},
    render::{
        escape::line,
        text::{BOLD, DIM, styled},
    },
};

pub fn run(location: &Location, args: &InspectArgs) -> Result<()> {
    let inspection = with_context(|context| gate::inspect(location, context, &args.reports))?;
    args.output.print(&inspection, || text(&inspection))
}

fn text(inspection: &Inspection) -> String {
    let mut out = String::new();
    for report in &inspection.reports {
        out += &format!("{}: {}\n", styled(BOLD, &report.name), report.format);
        if let Some(failure) = &report.hidden_failure {
            out += &format!("  note: {}\n", line(failure.as_str()));
        }
        for together in inspection.cases[report.cases.clone()].chunk_by(have_one_place) {
            out += &place(&together[0]);
            out.extend(together.iter().map(result));
        }
    }
    let cases = &inspection.cases;
    let unplaced = cases.iter().filter(|case| case.source.is_none()).count();
    out + &format!(
        "\n{}, {unplaced} not placed\n",
        counted(cases.len(), "case")
    )
}

fn have_one_place(one: &InspectedCase, other: &InspectedCase) -> bool {
    one.source == other.source
        && one.placed_by == other.placed_by
        && one.candidates == other.candidates
        && one.remedy == other.remedy
}

fn place(case: &InspectedCase) -> String {
    if let Some(source) = &case.source {
        let how = format!("found by {}", case.placed_by.unwrap_or_default());
        return format!(
            "  {}  {}\n",
            styled(BOLD, source.as_str()),
            styled(DIM, &how)
        );
    }
    let heading = if case.candidates.is_empty() {
        "not placed:".into()
    } else {
        format!("not placed, may be {}:", listed(&case.candidates))
    };
    let remedy = case.remedy.unwrap_or_default();
    format!("  {}  {remedy}\n", styled(BOLD, &heading))
}

fn result(case: &InspectedCase) -> String {
    let mut name = case.name.to_string();
    if let Some(class) = &case.class
        && case.source.is_none()
        && *class != case.name
    {
        name += &format!("  ({class})");
    }
    if case.flaky {
        name += "  (flaky)";
    }
    format!("    {:7} {}\n", case.outcome.word(), line(&name))
}
