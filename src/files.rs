//! Reading, writing and digesting files, with errors that name them.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result};
use bstr::ByteSlice;
use sha2::{Digest, Sha256};

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Reads UTF-8, or what a byte order mark announces. Bytes that are not text become U+FFFD.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    Ok(encoding_rs::UTF_8.decode(&read(path)?).0.into_owned())
}

/// A diff with plain line breaks. Without a byte order mark its bytes stay as they are, in its project's encoding.
pub(crate) fn read_diff(path: &Path) -> Result<Vec<u8>> {
    let bytes = read(path)?;
    let has_mark = encoding_rs::Encoding::for_bom(&bytes).is_some();
    Ok(if has_mark { read_text(path)?.into_bytes() } else { bytes }.replace("\r\n", "\n"))
}

/// Replaces `path` whole or not at all, whatever ends the process, and makes its folders.
pub(crate) fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let replace = || -> io::Result<()> {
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
    serde_json::from_str(&read_text(path)?).with_context(|| format!("{} is damaged", path.display()))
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
    hexadecimal(hash)
}

/// The [`digest`] of a name and a file's bytes, which it never holds all at once.
pub(crate) fn digest_file(name: &Path, mut file: File) -> io::Result<String> {
    let name = name.as_os_str().as_encoded_bytes();
    let mut hash = Sha256::new();
    hash.update((name.len() as u64).to_le_bytes());
    hash.update(name);
    hash.update(file.metadata()?.len().to_le_bytes());
    let mut piece = [0; 16 << 10];
    loop {
        match file.read(&mut piece)? {
            0 => return Ok(hexadecimal(hash)),
            length => hash.update(&piece[..length]),
        }
    }
}

fn hexadecimal(hash: Sha256) -> String {
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}
