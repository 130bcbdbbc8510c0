//! Reading text, and replacing files whole.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    sync::LazyLock,
    time::{Duration, SystemTime},
};

use claimgate_model::evidence::Digest;
use same_file::Handle;
use sha2::{Digest as _, Sha256};
use walkdir::WalkDir;

/// Starts the name of a folder in which a file is being written. A killed process may leave one.
pub const TEMPORARY_PREFIX: &str = ".claimgate-tmp";
/// The largest ledger, claims file, stamp, card file or run record. GitHub stores no larger file.
const MAX_BYTES: u64 = 100 << 20;

pub fn ensure_within_limit(bytes: u64) -> io::Result<()> {
    if bytes > MAX_BYTES {
        let message = format!("it is above the limit of {} MiB", MAX_BYTES >> 20);
        return Err(io::Error::other(message));
    }
    Ok(())
}

/// UTF-8, or what the byte order mark says.
pub fn decode(bytes: Vec<u8>) -> io::Result<String> {
    let bytes = match String::from_utf8(bytes) {
        Ok(text) if !text.starts_with('\u{FEFF}') => return Ok(text),
        Ok(text) => text.into_bytes(),
        Err(error) => error.into_bytes(),
    };
    let (text, _, has_errors) = encoding_rs::UTF_8.decode(&bytes);
    if has_errors {
        let sound = text.split(char::REPLACEMENT_CHARACTER).next();
        let line = 1 + sound.unwrap_or_default().matches('\n').count();
        let message = format!("line {line} is not valid UTF-8; save the file as UTF-8");
        return Err(io::Error::other(message));
    }
    Ok(text.into_owned())
}

pub fn read_text(path: &Path) -> io::Result<String> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    ensure_within_limit(size)?;
    // A pipe has no size, and is measured as it is read.
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    ensure_within_limit(bytes.len() as u64)?;
    decode(bytes)
}

/// `None` when there is no such file.
pub fn read_if_present(path: &Path) -> io::Result<Option<String>> {
    match read_text(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// The absolute path with links resolved as far as it exists.
pub fn resolved(path: &Path) -> PathBuf {
    match (fs::canonicalize(path), path.parent().zip(path.file_name())) {
        (Ok(real), _) => real,
        (Err(_), Some((folder, name))) => resolved(or_current(folder)).join(name),
        (Err(_), None) => path.into(),
    }
}

/// Whether the shell has redirected this file to or from this process.
pub fn is_redirected(path: &Path) -> bool {
    static FILES: LazyLock<Vec<Handle>> = LazyLock::new(|| {
        let is_a_file = |it: &Handle| it.as_file().metadata().is_ok_and(|file| file.is_file());
        let streams = [Handle::stdin(), Handle::stdout(), Handle::stderr()];
        streams.into_iter().flatten().filter(is_a_file).collect()
    });
    !FILES.is_empty()
        && path.symlink_metadata().is_ok_and(|file| file.is_file())
        && Handle::from_path(path).is_ok_and(|file| FILES.contains(&file))
}

/// The file that the shell has redirected to this process.
pub fn standard_input() -> Option<fs::Metadata> {
    let metadata = Handle::stdin().ok()?.as_file().metadata().ok();
    metadata.filter(fs::Metadata::is_file)
}

/// When a path became what it is. A submodule is dated by its newest file, and a deletion by the
/// nearest folder that is left.
pub fn changed_at(path: &Path) -> Option<SystemTime> {
    if !path.symlink_metadata().is_ok_and(|it| it.is_dir()) {
        let nearest = path.ancestors().find_map(|it| it.symlink_metadata().ok());
        return nearest?.modified().ok();
    }
    let inside = WalkDir::new(path).into_iter();
    let inside = inside.filter_entry(|it| it.file_name() != ".git").flatten();
    let files = inside.filter(|it| !it.file_type().is_dir());
    files
        .filter_map(|it| it.metadata().ok()?.modified().ok())
        .max()
}

/// An empty path means the current folder, which the system calls `.`.
pub fn or_current(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() {
        Path::new(".")
    } else {
        folder
    }
}

pub(super) fn folder_of(path: &Path) -> &Path {
    or_current(path.parent().unwrap_or(Path::new("")))
}

pub fn create_folder(folder: &Path) -> io::Result<()> {
    if !folder.is_dir() {
        create_folder(folder_of(folder))?;
        fs::create_dir_all(folder)?;
        hand_over(folder);
    }
    Ok(())
}

/// Waits for the right to rewrite a file, which is held until the result is dropped. Each write
/// replaces the file, so its folder is what is locked.
pub fn lock(file: &Path) -> io::Result<File> {
    let folder = folder_of(file);
    create_folder(folder)?;
    let lock = lockable(folder)?;
    lock.lock()?;
    Ok(lock)
}

/// What stands for a folder in a lock. Windows cannot lock the folder itself.
pub(super) fn lockable(folder: &Path) -> io::Result<File> {
    if cfg!(windows) {
        File::create(folder.join(format!("{TEMPORARY_PREFIX}.lock")))
    } else {
        File::open(folder)
    }
}

pub fn replace(path: &Path, content: &str) -> io::Result<()> {
    replace_with(path, |file| file.write_all(content.as_bytes()))
}

/// Readers see the old file or the new one, whole, whatever happens meanwhile.
pub fn replace_with(
    path: &Path,
    write: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    let folder = folder_of(path);
    create_folder(folder)?;
    let scratch = tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .tempdir_in(folder)?;
    // git adds nothing of this name, so what a killed process leaves cannot get committed.
    let draft = scratch.path().join(".git");
    let mut file = File::create_new(&draft)?;
    write(&mut file)?;
    if let Ok(old) = fs::metadata(path) {
        file.set_permissions(old.permissions())?;
    }
    file.sync_all()?;
    drop(file);
    hand_over(scratch.path());
    hand_over(&draft);
    fs::rename(draft, path)
}

/// Removes what killed writers left beside `ledger`, whose lock the caller holds.
pub(super) fn remove_leftovers(ledger: &Path) {
    /// Another kind of file may be on its way into the same folder.
    const IN_USE: Duration = Duration::from_secs(3600);
    let entries = fs::read_dir(folder_of(ledger)).into_iter().flatten();
    for found in entries.flatten() {
        let name = found.file_name().to_string_lossy().into_owned();
        if !name.starts_with(TEMPORARY_PREFIX) || name.ends_with(".lock") {
            continue;
        }
        let Ok(metadata) = found.metadata() else {
            continue;
        };
        let age = metadata.modified().ok().and_then(|at| at.elapsed().ok());
        // Release 1.0 left plain files, which git would add. A failure to tidy fails nothing.
        if metadata.is_file() {
            let _ = fs::remove_file(found.path());
        } else if age.is_some_and(|age| age > IN_USE) {
            let _ = fs::remove_dir_all(found.path());
        }
    }
}

/// A container Action runs as root in another user's workspace, and must leave that user's files.
#[cfg(unix)]
fn hand_over(path: &Path) {
    use std::os::unix::fs::{MetadataExt, lchown};
    if let (Ok(new), Ok(folder)) = (fs::symlink_metadata(path), fs::metadata(folder_of(path)))
        && new.uid() == 0
        && let Err(error) = lchown(path, Some(folder.uid()), Some(folder.gid()))
    {
        tracing::debug!(%error, path = %path.display(), "the file stays root's");
    }
}

#[cfg(not(unix))]
fn hand_over(_: &Path) {}

pub fn digest_file(path: &Path) -> io::Result<Digest> {
    let (mut file, mut hasher, mut buffer) = (File::open(path)?, Sha256::new(), vec![0; 1 << 16]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(Digest::finish(hasher)),
            read => hasher.update(&buffer[..read]),
        }
    }
}
