//! `prune` and `merge`.

use std::path::Path;

use anyhow::{Result, ensure};

use super::{
    output, pipeline,
    pipeline::{Gathered, Request},
    project::Project,
};
use crate::{
    evidence::text::counted,
    render::escape::line,
    repo::{ledger_file, ledger_file::Locked},
};

pub fn prune(project: &Project) -> Result<()> {
    let Gathered {
        basis, ledger_file, ..
    } = pipeline::gather(project, &Request::default(), || project.read_claims())?;
    let (view, claimed) = (basis.view(), basis.claims.by_test());
    let mut dropped = Vec::new();
    if ledger_file.len() > 0 {
        let locked = project.lock_ledger()?;
        let mut ledger = locked.current.clone();
        ledger.retain(|row| {
            let key = row.key();
            let is_gone = view.tree.snapshot.file(row.source.as_str()).is_none()
                || (!claimed.contains_key(&key.test)
                    && !view.index.other_cases(&key.test).is_empty())
                || view.claims.retired.contains(&row.environment);
            dropped.extend(is_gone.then(|| format!("dropped {}\n", line(&key.to_string()))));
            !is_gone
        });
        if !dropped.is_empty() {
            locked.store(&ledger)?;
        }
    }
    output::plain(&format!(
        "{}pruned {}\n",
        dropped.concat(),
        counted(dropped.len(), "row")
    ))
}

pub fn merge(ours: &Path, theirs: &Path) -> Result<()> {
    for side in [ours, theirs] {
        ensure!(side.exists(), "{}: there is no such file", side.display());
    }
    let theirs = ledger_file::load(theirs)?;
    let locked = Locked::open(ours)?;
    let mut merged = locked.current.clone();
    merged.merge(&theirs);
    locked.store(&merged)
}
