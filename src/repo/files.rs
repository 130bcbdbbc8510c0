//! Reading text, and replacing files whole.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    sync::LazyLock,
};

use same_file::Handle;
use sha2::{Digest as _, Sha256};

use crate::evidence::Digest;

/// Starts the name of a file that is being written. A killed process may leave one.
pub const TEMPORARY_PREFIX: &str = ".claimgate-tmp";
/// The largest ledger, claims file, stamp, card file or run record.
const MAX_BYTES: u64 = 512 << 20;

/// UTF-8, or what the byte order mark says.
pub fn decode(bytes: &[u8]) -> io::Result<String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, ..) => {
            let line = 1 + text
                .chars()
                .take_while(|c| *c != char::REPLACEMENT_CHARACTER)
                .filter(|c| *c == '\n')
                .count();
            Err(io::Error::other(format!(
                "line {line} is not valid UTF-8; save the file as UTF-8"
            )))
        }
    }
}

pub fn read_text(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(MAX_BYTES + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(io::Error::other(format!(
            "it is above the limit of {} MiB",
            MAX_BYTES >> 20
        )));
    }
    decode(&bytes)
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
    static STREAMS: LazyLock<Vec<Handle>> = LazyLock::new(|| {
        [Handle::stdin(), Handle::stdout(), Handle::stderr()]
            .into_iter()
            .flatten()
            .collect()
    });
    path.symlink_metadata().is_ok_and(|file| file.is_file())
        && Handle::from_path(path).is_ok_and(|file| STREAMS.contains(&file))
}

/// An empty path means the current folder, which the system calls `.`.
pub fn or_current(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() {
        Path::new(".")
    } else {
        folder
    }
}

pub fn folder_of(path: &Path) -> &Path {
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

/// Readers see the old file or the new one, whole, whatever happens meanwhile.
pub fn replace(path: &Path, content: &str) -> io::Result<()> {
    let folder = folder_of(path);
    create_folder(folder)?;
    // Made like any other file, so that it gets the usual permissions.
    let mut file = tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .make_in(folder, |path| File::create_new(path))?;
    file.write_all(content.as_bytes())?;
    if let Ok(old) = fs::metadata(path) {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_all()?;
    hand_over(file.path());
    file.persist(path)
        .map(drop)
        .map_err(|failure| failure.error)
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
