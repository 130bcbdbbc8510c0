//! An SVG badge for the guarantees. Each state has its own segment, so `proven` is never padded.

use crate::judge::{EvidenceReport, ProofState};

pub fn render(report: &EvidenceReport) -> String {
    let mut segments = vec![("guarantees".to_owned(), "#444")];
    for state in ProofState::ALL {
        let count = report
            .claims
            .iter()
            .filter(|claim| claim.is_guaranteed() && claim.state() == state)
            .count();
        let colour = match state {
            ProofState::Proven => "#1a7f37",
            ProofState::InputsUnchanged => "#0b62c4",
            ProofState::Stale | ProofState::NotRun => "#9a6700",
            ProofState::Failing | ProofState::Unrunnable | ProofState::NoTest => "#cf222e",
        };
        segments.extend((count > 0).then(|| {
            (
                format!("{count} {}", state.as_str().replace('_', " ")),
                colour,
            )
        }));
    }
    if segments.len() == 1 {
        segments.push(("none".into(), "#6e7781"));
    }
    // A finding can leave every state green, as a missing input does.
    if !report.findings.is_empty() {
        segments.push((
            crate::evidence::text::counted(report.findings.len(), "finding"),
            "#82071e",
        ));
    }
    let title = format!(
        "guarantees: {}",
        segments[1..]
            .iter()
            .map(|(text, _)| text.as_str())
            .collect::<Vec<_>>()
            .join(", ")
    );
    let (mut shapes, mut width) = (String::new(), 0);
    for (text, colour) in &segments {
        let length = text.len() * 13 / 2;
        shapes += &format!(
            r##"<rect x="{width}" width="{}" height="20" fill="{colour}"/><text x="{}" y="14" fill="#fff" textLength="{length}">{text}</text>"##,
            length + 12,
            width + 6
        );
        width += length + 12;
    }
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="20" role="img" aria-label="{title}"><title>{title}</title><clipPath id="round"><rect width="{width}" height="20" rx="3"/></clipPath><g clip-path="url(#round)" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">{shapes}</g></svg>
"#
    )
}
