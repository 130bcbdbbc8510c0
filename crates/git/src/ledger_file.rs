//! The ledger on disk.

use std::{
    fs::File,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow};
use claimgate_model::evidence::Ledger;

use super::files;

/// `name` says where the text is from.
pub fn parse(name: &str, text: Option<&str>) -> Result<Ledger> {
    text.map_or(Ok(Ledger::empty()), Ledger::parse)
        .map_err(|cause| anyhow!("{name}: {cause}"))
}

pub fn load(path: &Path) -> Result<Ledger> {
    let name = path.display().to_string();
    let text = files::read_if_present(path).context(name.clone())?;
    parse(&name, text.as_deref())
}

/// The right to change a ledger, held until this is dropped.
pub struct Locked {
    path: PathBuf,
    _lock: File,
    /// The ledger as it was once the lock was held.
    pub current: Ledger,
}

impl Locked {
    /// Waits for other writers. An unreadable ledger is refused, and so never overwritten.
    pub fn open(path: &Path) -> Result<Self> {
        let path = files::resolved(path);
        let lock =
            files::lock(&path).with_context(|| format!("{}: cannot lock it", path.display()))?;
        Ok(Self {
            current: load(&path)?,
            path,
            _lock: lock,
        })
    }

    /// Stores the current ledger as `edit` leaves it.
    pub fn edit(mut self, edit: impl FnOnce(&mut Ledger)) -> Result<()> {
        let mut ledger = std::mem::take(&mut self.current);
        edit(&mut ledger);
        self.store(&ledger)
    }

    pub fn store(self, ledger: &Ledger) -> Result<()> {
        files::remove_leftovers(&self.path);
        files::replace(&self.path, &ledger.to_text())
            .with_context(|| format!("{}: cannot write it", self.path.display()))
    }
}
