//! The lines that a diff changes, for `mutate --in-diff`.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use bstr::ByteSlice;
use diffy::Line;
use diffy::patch_set::{FileOperation, ParseOptions, PatchSet};

use crate::files;
use crate::source::Source;

const NOT_UNIFIED: &str = "it is not a unified diff; make one with `git diff`";

/// For each file, by the path in the diff, the number and text of each line that is new or changed.
pub(crate) struct Changes(BTreeMap<PathBuf, Vec<(u32, Vec<u8>)>>);

impl Changes {
    /// The path `-` is standard input.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        let mut name = "the diff on standard input".to_owned();
        if path == Path::new("-") {
            std::io::copy(&mut std::io::stdin(), &mut bytes).context("cannot read standard input")?;
        } else {
            bytes = files::read(path)?;
            name = path.display().to_string();
        }
        let diff = encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n");
        Self::parse(&diff).context(name)
    }

    fn parse(diff: &str) -> Result<Self> {
        refuse_unreadable(diff)?;
        let mut files = BTreeMap::new();
        let has_line = |start: &str| diff.lines().any(|line| line.starts_with(start));
        if !has_line("@@ ") {
            // A change of names or modes alone has no hunk.
            ensure!(diff.trim().is_empty() || has_line("diff --git "), NOT_UNIFIED);
            return Ok(Self(files));
        }
        for file in PatchSet::parse_bytes(diff.as_bytes(), ParseOptions::unidiff()) {
            let file = file.context(NOT_UNIFIED)?;
            let (FileOperation::Create(name) | FileOperation::Modify { modified: name, .. }) = file.operation() else {
                continue;
            };
            let lines: &mut Vec<_> = files.entry(OsStr::from_bytes(name).into()).or_default();
            for hunk in file.patch().as_text().iter().flat_map(|patch| patch.hunks()) {
                let present = hunk.lines().iter().filter(|line| !matches!(line, Line::Delete(_)));
                for (number, line) in (hunk.new_range().start() as u32..).zip(present) {
                    if let Line::Insert(text) = line {
                        lines.push((number, text.to_vec()));
                    }
                }
            }
        }
        for (named, _) in files.iter().filter(|(named, lines)| is_lua(named) && !lines.is_empty()) {
            ensure!(
                is_in_sight(named),
                "it changes {}, which is neither here nor in a folder above; make it again in this checkout",
                named.display()
            );
        }
        Ok(Self(files))
    }

    /// A diff's paths start at the repository's root, usually behind a prefix such as `b/`.
    fn of(&self, file: &Path) -> Option<&[(u32, Vec<u8>)]> {
        let file = std::path::absolute(file).ok()?;
        let names_it = |named: &Path| {
            let unprefixed: PathBuf = named.iter().skip(1).collect();
            let is_this = |name: &Path| {
                file.ends_with(name) && (!name.is_file() || file == std::path::absolute(name).unwrap_or_default())
            };
            is_this(named) || !named.is_file() && unprefixed.file_name().is_some() && is_this(&unprefixed)
        };
        let longest = self.0.iter().filter(|(named, _)| names_it(named)).max_by_key(|(named, _)| named.iter().count());
        longest.map(|(_, lines)| lines.as_slice())
    }

    pub(super) fn include(&self, file: &Path) -> bool {
        self.of(file).is_some()
    }

    /// Refuses a diff that was made for another version of the file, as it would pick the wrong lines.
    pub(super) fn lines(&self, file: &Path, source: &Source) -> Result<Vec<u32>> {
        let ascii = |text: &[u8]| text.iter().copied().filter(u8::is_ascii_graphic).collect::<Vec<_>>();
        let present: Vec<_> = source.bytes().lines().collect();
        let check = |(number, text): &(u32, Vec<u8>)| {
            let same = present.get((*number as usize).wrapping_sub(1)).is_some_and(|line| ascii(line) == ascii(text));
            ensure!(same, "{}:{number}: the diff is of another version of this file; make it again", file.display());
            Ok(*number)
        };
        self.of(file).unwrap_or_default().iter().map(check).collect()
    }
}

/// A parser skips what it does not know, so each of these forms would read as a diff that changes nothing.
fn refuse_unreadable(diff: &str) -> Result<()> {
    let has_changes = diff.lines().any(is_change);
    for line in diff.lines() {
        if line.starts_with('\x1b') {
            bail!("it is coloured; make it with `git diff --no-color`");
        } else if ["diff --cc ", "diff --combined ", "@@@ "].iter().any(|start| line.starts_with(start)) {
            bail!("it is the combined diff of a merge; compare with one parent, as in `git diff HEAD^ HEAD`");
        } else if is_word_diff(line) && !has_changes {
            bail!("it marks words, and no lines; make it without `--word-diff`");
        } else if line.starts_with("Binary files ") && line.ends_with(".lua differ") {
            bail!("it has no lines for a Lua file ({line}); make it with `git diff --text`");
        }
    }
    Ok(())
}

fn is_word_diff(line: &str) -> bool {
    line.contains("{+") && line.contains("+}") || line.contains("[-") && line.contains("-]")
}

fn is_change(line: &str) -> bool {
    line.starts_with(['+', '-']) && !line.starts_with("+++ ") && !line.starts_with("--- ")
}

fn is_lua(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "lua")
}

/// Whether a path of the diff leads to a file from the working folder or one above, with or without its prefix.
fn is_in_sight(named: &Path) -> bool {
    let here = std::env::current_dir().unwrap_or_default();
    let unprefixed: PathBuf = named.iter().skip(1).collect();
    here.ancestors().any(|folder| folder.join(named).is_file() || folder.join(&unprefixed).is_file())
}
