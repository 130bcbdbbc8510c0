//! Puts other content in a user's file for a while, and never loses the file.
//!
//! The original is first linked into the git directory, with a journal beside it. Every step is a
//! rename, so a kill at any point leaves a state from which the next command can put it back. That
//! needs no free space.

use std::{
    collections::BTreeMap,
    fs::{self, File, TryLockError},
    io::{self, Write},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result, bail, ensure};
use claimgate_model::evidence::{Digest, RepoPath, digest_of};
use serde::{Deserialize, Serialize};

use super::{checkout::Checkout, files, status::modified};

#[derive(Serialize, Deserialize)]
struct SwapJournal {
    file: RepoPath,
    original: Digest,
    swapped: Digest,
    /// When the original was written.
    written: SystemTime,
}

/// For each file that was put back: the time that it got then, and the time that it had before.
#[derive(Default, Serialize, Deserialize)]
pub struct RememberedTimes(BTreeMap<RepoPath, (SystemTime, SystemTime)>);

impl RememberedTimes {
    /// When a file that says `written` really became what it is.
    pub fn of(&self, file: &RepoPath, written: SystemTime) -> SystemTime {
        match self.0.get(file) {
            Some(&(put_back, before)) if put_back == written => before,
            _ => written,
        }
    }
}

/// Every command holds this, and one that swaps files holds it alone.
pub struct CheckoutLock(Option<File>);

impl Checkout {
    /// Refuses while another command has a file swapped, and mends what a killed one left.
    pub fn enter(&self) -> Result<CheckoutLock> {
        // Where nothing can be locked, as in a read-only clone, nothing can be swapped either.
        let lock = files::lockable(&self.git_folder()).ok();
        if let Some(Err(TryLockError::WouldBlock)) = lock.as_ref().map(File::try_lock_shared) {
            bail!("another Claimgate is trying a break in this checkout; wait until it has ended");
        }
        self.mend_after_a_kill()?;
        Ok(CheckoutLock(lock))
    }

    fn swap_file(&self, name: &str) -> PathBuf {
        self.git_folder().join("claimgate/trial").join(name)
    }

    fn save_swap_file(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let text = serde_json::to_string(value)?;
        Ok(files::replace(&self.swap_file(name), &text)?)
    }

    fn mend_after_a_kill(&self) -> Result<()> {
        let journal = self.swap_file("journal.json");
        if journal.exists() {
            let _alone = files::lock(&journal)?;
            // Its old time is not remembered, since tests may have run on the other content meanwhile.
            if let Some(SwapJournal { file, .. }) = self.put_back(&mut WrittenVersions::default())?
            {
                tracing::warn!("{file} was put back, as a run was killed while it tried a break");
            }
        }
        Ok(())
    }

    /// Gives the journal, if its file had to be put back.
    fn put_back(&self, versions: &mut WrittenVersions) -> Result<Option<SwapJournal>> {
        let (path, saved) = (self.swap_file("journal.json"), self.swap_file("original"));
        let Some(text) = files::read_if_present(&path)? else {
            return Ok(None);
        };
        let way_out = || {
            let (saved, folder) = (saved.display(), files::folder_of(&saved).display());
            format!("its original is {saved}; make the file right, then delete {folder}")
        };
        let journal: SwapJournal = serde_json::from_str(&text)
            .with_context(|| format!("a file may still hold a break; {}", way_out()))?;
        let (file, on_disk) = (&journal.file, self.on_disk(&journal.file));
        let now = files::digest_file(&on_disk).ok();
        let is_swapped = now.as_ref() == Some(&journal.swapped);
        ensure!(
            is_swapped || now.as_ref() == Some(&journal.original),
            "{file} was edited while a break was in it, and may still hold that break; {}",
            way_out()
        );
        if is_swapped {
            restore(&saved, &on_disk, versions)
                .with_context(|| format!("{file} still holds a break; {}", way_out()))?;
        }
        fs::remove_file(path)?;
        let _ = fs::remove_file(saved);
        Ok(is_swapped.then_some(journal))
    }

    pub fn remembered_times(&self) -> RememberedTimes {
        let text = files::read_text(&self.swap_file("times.json")).unwrap_or_default();
        serde_json::from_str(&text).unwrap_or_default()
    }

    fn remember(&self, file: &RepoPath, before: SystemTime) -> Result<()> {
        let mut times = self.remembered_times();
        let put_back = self.on_disk(file).metadata()?.modified()?;
        let before = times.of(file, before);
        times.0.insert(file.clone(), (put_back, before));
        self.save_swap_file("times.json", &times)
    }
}

fn restore(saved: &Path, file: &Path, versions: &mut WrittenVersions) -> io::Result<()> {
    let content = fs::read(saved)?;
    let time = versions.time_for(file, &content)?;
    let dated = open_saved(saved).and_then(|it| it.set_modified(time));
    let moved = dated.and_then(|()| fs::rename(saved, file));
    // The git directory may be on another disk.
    moved.or_else(|_| write_dated(file, &content, time))
}

/// Windows dates or flushes a file only when it is open for writing.
fn open_saved(saved: &Path) -> io::Result<File> {
    File::options().read(true).write(cfg!(windows)).open(saved)
}

fn write_dated(path: &Path, content: &[u8], time: SystemTime) -> io::Result<()> {
    files::replace_with(path, |file| {
        file.write_all(content)?;
        file.set_modified(time)
    })
}

/// The second, size and digest of each content that a swapped file has had.
#[derive(Default)]
struct WrittenVersions(Vec<(u64, u64, Digest)>);

impl WrittenVersions {
    /// The present, since make and cargo rebuild what is newer. Python's bytecode cache goes by size
    /// and whole seconds, so this waits until those differ from any other content's.
    fn time_for(&mut self, file: &Path, content: &[u8]) -> io::Result<SystemTime> {
        let old = file.metadata()?;
        self.0.push((
            modified(&old).as_secs(),
            old.len(),
            files::digest_file(file)?,
        ));
        let (size, digest) = (content.len() as u64, digest_of(content));
        loop {
            let now = SystemTime::now();
            let since = now
                .duration_since(SystemTime::UNIX_EPOCH)
                .unwrap_or_default();
            let is_alike =
                |it: &(u64, u64, Digest)| (it.0, it.1) == (since.as_secs(), size) && it.2 != digest;
            if !self.0.iter().any(is_alike) {
                return Ok(now);
            }
            std::thread::sleep(Duration::from_secs(since.as_secs() + 1) - since);
        }
    }
}

/// The sole right to swap files of a checkout, until this is dropped.
pub struct FileSwapper<'a> {
    checkout: &'a Checkout,
    lock: &'a File,
    versions: WrittenVersions,
}

impl<'a> FileSwapper<'a> {
    /// Waits for the other commands in this checkout, and calls `wait` meanwhile.
    pub fn new(
        checkout: &'a Checkout,
        lock: &'a CheckoutLock,
        wait: impl Fn() -> Result<()>,
    ) -> Result<Self> {
        const UNLOCKABLE: &str = "the git directory cannot be locked";
        let lock = lock.0.as_ref().context(UNLOCKABLE)?;
        // Two runs that both kept their share would wait for each other.
        lock.unlock()?;
        while let Err(refusal) = lock.try_lock() {
            match refusal {
                TryLockError::WouldBlock => wait()?,
                TryLockError::Error(error) => return Err(error).context(UNLOCKABLE),
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        checkout.mend_after_a_kill()?;
        Ok(Self {
            checkout,
            lock,
            versions: WrittenVersions::default(),
        })
    }

    /// Does `work` while `file`, which must hold `original`, holds `swapped`.
    pub fn with_content<T>(
        &mut self,
        file: &RepoPath,
        (original, swapped): (&[u8], &[u8]),
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let begun = self.swap(file, original, swapped);
        let result = begun
            .with_context(|| format!("{file}: it cannot be edited"))
            .and_then(|()| work());
        if let Some(journal) = self.checkout.put_back(&mut self.versions)? {
            // Without this a report seems older than the file, which is no loss.
            let _ = self.checkout.remember(file, journal.written);
        }
        result
    }

    fn swap(&mut self, file: &RepoPath, original: &[u8], swapped: &[u8]) -> Result<()> {
        let on_disk = self.checkout.on_disk(file);
        let saved = self.checkout.swap_file("original");
        let metadata = on_disk.symlink_metadata()?;
        let is_inside = self.checkout.relative(&files::resolved(&on_disk)).as_ref() == Some(file);
        ensure!(metadata.is_file() && is_inside, "it is behind a link");
        files::create_folder(files::folder_of(&saved))?;
        let _ = fs::remove_file(&saved);
        if fs::hard_link(&on_disk, &saved).is_err() {
            fs::copy(&on_disk, &saved)?;
            open_saved(&saved)?.sync_all()?;
        }
        let time = self.versions.time_for(&on_disk, swapped)?;
        let journal = SwapJournal {
            file: file.clone(),
            original: digest_of(original),
            swapped: digest_of(swapped),
            written: metadata.modified()?,
        };
        let is_as_read = |path: &Path| fs::read(path).is_ok_and(|content| content == original);
        ensure!(
            is_as_read(&saved) && is_as_read(&on_disk),
            "it has just changed; run this again"
        );
        self.checkout.save_swap_file("journal.json", &journal)?;
        Ok(write_dated(&on_disk, swapped, time)?)
    }

    /// Gives `file` this content for good.
    pub fn overwrite(&mut self, file: &RepoPath, (old, new): (&[u8], &[u8])) -> Result<()> {
        let on_disk = self.checkout.on_disk(file);
        let time = self.versions.time_for(&on_disk, new)?;
        ensure!(
            fs::read(&on_disk)? == old,
            "{file} has been edited meanwhile, and is left as it is"
        );
        write_dated(&on_disk, new, time).with_context(|| format!("{file}: cannot write it"))
    }
}

impl Drop for FileSwapper<'_> {
    fn drop(&mut self) {
        // Only a panic leaves anything to put back, and the next command tries again.
        let _ = self.checkout.put_back(&mut self.versions);
        let _ = self.lock.unlock().and_then(|()| self.lock.lock_shared());
    }
}
