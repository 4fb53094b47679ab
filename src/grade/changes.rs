//! The lines that a diff changes, for `mutate --in-diff`.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use diffy::Line;
use diffy::patch_set::{FileOperation, ParseOptions, PatchSet};

use crate::source::Source;

/// For each file, by the path in the diff, the number and text of each line that is new or changed.
pub(crate) struct Changes(BTreeMap<PathBuf, Vec<(u32, Vec<u8>)>>);

impl Changes {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let diff = encoding_rs::UTF_8.decode(&crate::files::read(path)?).0.replace("\r\n", "\n");
        let mut files = BTreeMap::new();
        // A change of names or modes alone has no hunk.
        if diff.trim().is_empty() || diff.contains("diff --git ") && !diff.contains("\n@@ ") {
            return Ok(Self(files));
        }
        for file in PatchSet::parse_bytes(diff.as_bytes(), ParseOptions::unidiff()) {
            let file =
                file.with_context(|| format!("{} is no unified diff; make one with `git diff`", path.display()))?;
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

    pub(super) fn touch(&self, file: &Path) -> bool {
        self.of(file).is_some_and(|lines| !lines.is_empty())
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
