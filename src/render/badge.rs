//! An SVG badge for the guarantees. Each state has its own segment, so `proven` is never padded.

use askama::Template;

use crate::{
    evidence::text::counted,
    judge::{EvidenceReport, ProofState},
};

/// Pixels on each side of a segment's text.
const PADDING: usize = 6;

#[derive(Default, Template)]
#[template(path = "badge.svg", config = "src/render/askama.toml")]
struct Badge {
    title: String,
    segments: Vec<Segment>,
    width: usize,
}

struct Segment {
    text: String,
    colour: &'static str,
    left: usize,
    text_width: usize,
}

impl Badge {
    fn add(&mut self, text: String, colour: &'static str) {
        // An average for 11-pixel Verdana. The text is stretched to fit it.
        let text_width = text.len() * 13 / 2;
        self.segments.push(Segment {
            text,
            colour,
            left: self.width,
            text_width,
        });
        self.width += text_width + 2 * PADDING;
    }
}

pub fn render(report: &EvidenceReport) -> String {
    let mut badge = Badge::default();
    badge.add("guarantees".into(), "#444");
    for state in ProofState::ALL {
        let guarantees = report.claims.iter().filter(|claim| claim.is_guaranteed());
        let count = guarantees.filter(|claim| claim.state() == state).count();
        if count > 0 {
            let name = state.as_str().replace('_', " ");
            badge.add(format!("{count} {name}"), colour(state));
        }
    }
    if badge.segments.len() == 1 {
        badge.add("none".into(), "#6e7781");
    }
    // A finding can leave every state green, as a missing input does.
    if !report.findings.is_empty() {
        badge.add(counted(report.findings.len(), "finding"), "#82071e");
    }
    let figures = badge.segments[1..].iter();
    let figures: Vec<&str> = figures.map(|segment| segment.text.as_str()).collect();
    badge.title = format!("guarantees: {}", figures.join(", "));
    format!("{badge}\n")
}

fn colour(state: ProofState) -> &'static str {
    match state {
        ProofState::Proven => "#1a7f37",
        ProofState::InputsUnchanged => "#0b62c4",
        ProofState::Stale | ProofState::NotRun => "#9a6700",
        ProofState::Failing | ProofState::Unrunnable | ProofState::NoTest => "#cf222e",
    }
}
