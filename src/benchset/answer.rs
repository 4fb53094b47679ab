//! An answer: the files that a generator left.

use std::path::Path;

use anyhow::Result;
use bstr::ByteSlice;
use walkdir::WalkDir;

use crate::files;
use crate::project::{Files, ProjectPath, roles};

/// By their path from the project's root.
pub(crate) type Answer = Files;

/// Reads an answer that was stored with `folder` as its root. A folder that is not there holds an empty one.
pub(crate) fn read_answer(folder: &Path) -> Result<Answer> {
    let mut answer = Answer::new();
    for entry in WalkDir::new(folder).into_iter().flatten() {
        if entry.file_type().is_file() && roles::role(entry.path()).is_some() {
            answer.insert(ProjectPath::from_root(folder, entry.path())?, files::read(entry.path())?);
        }
    }
    Ok(answer)
}

/// Tells one answer from another. A replay renames files, and an editor or a checkout changes the ends of lines, so
/// neither counts.
pub(crate) fn answer_digest(answer: &Answer) -> String {
    let plain = |bytes: &Vec<u8>| {
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        bstr::join("\n", text.trim_ascii_end().lines().map(<[u8]>::trim_ascii_end))
    };
    let mut texts: Vec<_> = answer.values().map(plain).collect();
    texts.sort();
    files::digest(texts)
}
