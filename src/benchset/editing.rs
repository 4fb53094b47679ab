//! Adds to a `benchset.yaml` as a person would: its comments, its layout and its line breaks stay.

use std::path::Path;

use anyhow::{Result, ensure};
use bstr::ByteSlice;

use super::file::File;
use super::{Question, yaml};
use crate::files;

/// The file's lines, each with its line break.
struct Lines {
    lines: Vec<Vec<u8>>,
    line_break: &'static str,
}

impl Lines {
    fn read(path: &Path) -> Result<Self> {
        let mut bytes = files::read(path)?;
        let line_break = if bytes.contains_str("\r\n") { "\r\n" } else { "\n" };
        if !bytes.ends_with(b"\n") {
            bytes.extend(line_break.bytes());
        }
        Ok(Self { lines: bytes.lines_with_terminator().map(<[u8]>::to_vec).collect(), line_break })
    }

    /// The index of the line that starts a setting. One that is missing is added at the end, with no value.
    fn setting(&mut self, name: &str) -> usize {
        let key = format!("{name}:");
        let is_it = |line: &Vec<u8>| line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).starts_with_str(&key);
        self.lines.iter().position(is_it).unwrap_or_else(|| {
            self.insert(self.lines.len(), &key);
            self.lines.len() - 1
        })
    }

    fn insert(&mut self, index: usize, line: &str) {
        self.lines.insert(index, format!("{line}{}", self.line_break).into_bytes());
    }

    /// The new file, if it reads as it should. It may not, as YAML has more forms than these edits know.
    fn checked(self, path: &Path, addition: &str, is_right: impl Fn(File) -> bool) -> Result<Vec<u8>> {
        let bytes = self.lines.concat();
        let is_right = yaml::from_text(&encoding_rs::UTF_8.decode(&bytes).0).is_ok_and(is_right);
        ensure!(is_right, "{} is in a form that cannot be added to, so add this by hand:\n{addition}", path.display());
        Ok(bytes)
    }
}

/// The file's bytes with a setting that had no value.
pub(crate) fn with_setting(path: &Path, name: &str, value: &str) -> Result<Vec<u8>> {
    let (mut lines, setting) = (Lines::read(path)?, format!("{name}: {value}"));
    let index = lines.setting(name);
    lines.lines[index] = lines.lines[index].replacen(format!("{name}:"), &setting, 1);
    lines.checked(path, &setting, |_| true)
}

/// The file's bytes with these questions after the `known` ones.
pub(crate) fn with_questions(path: &Path, known: usize, questions: &[Question]) -> Result<Vec<u8>> {
    let mut lines = Lines::read(path)?;
    let head = lines.setting("questions");
    if known == 0 {
        lines.lines[head] = lines.lines[head].replacen(" []", "", 1);
    }
    let is_code = |index: &usize| !matches!(lines.lines[*index].trim_ascii().first(), None | Some(b'#'));
    let is_inside = |index: &usize| lines.lines[*index].starts_with(b" ") || lines.lines[*index].starts_with(b"- ");
    let list: Vec<_> = (head + 1..lines.lines.len()).filter(is_code).take_while(is_inside).collect();
    let indent = list.first().map_or(2, |&first| lines.lines[first].find_not_byteset(" ").unwrap_or(0));

    let addition = yaml::to_text(&questions)?;
    for (index, line) in (list.last().unwrap_or(&head) + 1..).zip(addition.lines()) {
        lines.insert(index, &(" ".repeat(indent) + line));
    }
    lines.checked(path, &addition, |file| file.questions.len() == known + questions.len())
}
