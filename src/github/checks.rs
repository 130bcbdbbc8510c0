//! A check run that carries every annotation, where a step can show only ten.

use claimgate_model::evidence::CommitId;
use http::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use super::client::{ApiError, Client};
use crate::render::{annotations::FindingAnnotation, links::encoded};

/// GitHub allows 65,535 bytes.
pub const SUMMARY_LIMIT: usize = 65_000;
const BATCH: usize = 50;

#[derive(Deserialize)]
struct Made {
    id: u64,
    external_id: Option<String>,
}

pub struct CheckRun<'a> {
    pub name: &'a str,
    pub head: &'a CommitId,
    pub holds: bool,
    pub title: &'a str,
    pub summary: &'a str,
    pub annotations: &'a [FindingAnnotation<'a>],
}

impl CheckRun<'_> {
    fn output(&self, batch: &[FindingAnnotation<'_>]) -> Value {
        let annotations = batch.iter().map(|annotation| {
            json!({
                "path": annotation.file,
                "start_line": annotation.line,
                "end_line": annotation.line,
                "annotation_level": if annotation.blocks { "failure" } else { "warning" },
                "title": annotation.title,
                "message": annotation.message,
            })
        });
        json!({"title": self.title, "summary": self.summary, "annotations": annotations.collect::<Vec<_>>()})
    }

    pub fn publish(&self, client: &Client) -> Result<(), ApiError> {
        let mut batches = self.annotations.chunks(BATCH);
        let external_id = format!("claimgate-{:x}", fastrand::u64(..));
        let body = json!({
            "name": self.name,
            "head_sha": self.head,
            "external_id": external_id,
            "status": "completed",
            "conclusion": if self.holds { "success" } else { "failure" },
            "output": self.output(batches.next().unwrap_or_default()),
        });
        let made = client.create("check-runs", &body, || {
            let (head, name) = (encoded(self.head.as_str()), encoded(self.name));
            let route = format!("commits/{head}/check-runs?check_name={name}&per_page=100");
            let listed: Vec<Made> = client.get(&route)?.field("/check_runs")?;
            let is_ours = |made: &Made| made.external_id.as_ref() == Some(&external_id);
            Ok(listed.into_iter().find(is_ours))
        })?;
        // Each update appends, so none is sent twice.
        for batch in batches {
            let body = json!({"output": self.output(batch)});
            client.write_once(Method::PATCH, &format!("check-runs/{}", made.id), &body)?;
        }
        Ok(())
    }
}
