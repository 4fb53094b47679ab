//! Reading, writing and digesting files, with errors that name them.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Reads UTF-8, or what a byte order mark announces. Bytes that are not text become U+FFFD.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    Ok(encoding_rs::UTF_8.decode(&read(path)?).0.into_owned())
}

/// Replaces `path` whole or not at all, whatever ends the process, and makes its folders.
pub(crate) fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let replace = || -> std::io::Result<()> {
        // Renaming over a link or over /dev/stdout would replace it instead of writing to it.
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return fs::write(path, &bytes);
        }
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder)?;
        let mode = path.metadata().map_or(Permissions::from_mode(0o666), |old| old.permissions());
        let mut file = tempfile::Builder::new().permissions(mode).tempfile_in(folder)?;
        file.write_all(bytes.as_ref())?;
        file.as_file().sync_data()?;
        file.persist(&path)?;
        Ok(())
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}

pub(crate) fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&read_text(path)?).with_context(|| format!("{} is not as evalsuite wrote it", path.display()))
}

pub(crate) fn write_json(path: &Path, value: &impl serde::Serialize) -> Result<()> {
    write(path, serde_json::to_string_pretty(value)? + "\n")
}

/// The files of a folder that is built into the binary, in the order of their paths.
pub(crate) fn embedded(folder: &'static include_dir::Dir) -> Vec<&'static include_dir::File<'static>> {
    let mut files: Vec<_> = folder.files().chain(folder.dirs().flat_map(embedded)).collect();
    files.sort_by_key(|file| file.path());
    files
}

/// SHA-256 in hexadecimal. Each part's length is hashed too, so that no two lists share a digest.
pub(crate) fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.as_ref().len() as u64).to_le_bytes());
        hash.update(part);
    }
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}
