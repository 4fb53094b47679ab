//! `rulings.csv`, which people edit in spreadsheets and this tool only ever adds to.

use std::fmt;
use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::files;
use crate::mutate::MutantId;
use crate::text::{self, Encoding, Table};

const COLUMNS: [&str; 7] = ["question", "mutant", "stage", "by", "verdict", "reason", "date"];
const REQUIRED: [&str; 4] = ["question", "mutant", "stage", "verdict"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Stage {
    Screen,
    Execution,
    Human,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum RulingVerdict {
    Killable,
    Equivalent,
    OriginalBug,
    /// Only of an execution.
    Survived,
    /// Only of a screen whose answer was not about this mutant. It is never used.
    BadRecord,
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for RulingVerdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Stage {
    /// Reads a verdict that this stage can give, in any letter case.
    pub(crate) fn verdict(self, word: &str) -> Result<RulingVerdict> {
        let allowed: &[_] = match self {
            Self::Screen => &["killable", "equivalent", "original-bug", "bad-record"],
            Self::Execution => &["killable", "survived"],
            Self::Human => &["killable", "equivalent", "original-bug"],
        };
        let plain = word.trim().to_lowercase().replace([' ', '_'], "-");
        if !allowed.contains(&&*plain) {
            bail!("`{word}` is not a verdict of the stage `{self}`; give {}", allowed.join(", "));
        }
        Ok(text::variant(&plain)?)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Ruling {
    pub question: String,
    pub mutant: MutantId,
    pub stage: Stage,
    pub by: String,
    pub verdict: RulingVerdict,
    pub reason: String,
}

/// Each ruling with its row. The order of rows decides, so a date is only ever kept as it is spelled.
pub(crate) fn parse(text: &str) -> Result<Vec<(u64, Ruling)>> {
    if text.trim().is_empty() {
        return Ok(Vec::new());
    }
    let table = Table::parse(text, &REQUIRED)?;
    let ruling = |row| -> Result<Ruling> {
        let [question, mutant, stage, by, verdict, reason, _] = COLUMNS.map(|column| table.get(row, column));
        let is_row = |line: &str| {
            line.to_lowercase()
                .split([table.delimiter as char, '"'])
                .any(|cell| cell.len() == mutant.len() && cell.starts_with("m-"))
        };
        let has_swallowed = table.columns.iter().any(|column| table.get(row, column).lines().skip(1).any(is_row));
        ensure!(!has_swallowed, "a quote is not closed, so the rows after it read as its text; close it");
        let stage: Stage = text::variant(&stage.to_lowercase())
            .map_err(|_| anyhow!("`{stage}` is not a stage; give screen, execution or human"))?;
        let (question, by, reason) = (question.to_owned(), by.to_owned(), reason.to_owned());
        Ok(Ruling {
            question,
            mutant: MutantId(mutant.to_lowercase()),
            stage,
            by,
            verdict: stage.verdict(verdict)?,
            reason,
        })
    };
    table.rows.iter().map(|row| Ok((row.number, ruling(row).with_context(|| format!("row {}", row.number))?))).collect()
}

/// A spreadsheet may save in the system's encoding, which is taken to be the benchset's `encoding`.
fn encoding_of(bytes: &[u8], benchsets: Encoding) -> &'static encoding_rs::Encoding {
    let unmarked = if str::from_utf8(bytes).is_ok() { encoding_rs::UTF_8 } else { benchsets.into() };
    encoding_rs::Encoding::for_bom(bytes).map_or(unmarked, |(marked, _)| marked)
}

pub(super) fn read(path: &Path, encoding: Encoding) -> Result<String> {
    let bytes = files::read(path)?;
    Ok(encoding_of(&bytes, encoding).decode(&bytes).0.into_owned())
}

/// Adds rows in the file's own delimiter, order of columns, line breaks and encoding.
pub(super) fn append(path: &Path, rulings: &[Ruling], encoding: Encoding) -> Result<()> {
    // Two curators may rule at once, and the file is replaced whole.
    let folder = File::open(path.parent().unwrap_or(path))?;
    folder.lock()?;
    let mut bytes = if path.exists() { files::read(path)? } else { Vec::new() };
    if encoding_rs::UTF_8.decode(&bytes).0.trim().is_empty() {
        bytes = (COLUMNS.join(",") + "\n").into();
    }
    // Without a mark, a spreadsheet that is used to another encoding would misread the first text that is not ASCII.
    let is_ascii = |ruling: &Ruling| ruling.by.is_ascii() && ruling.reason.is_ascii();
    if bytes.is_ascii() && !rulings.iter().all(is_ascii) && encoding != Encoding::default() {
        bytes.splice(..0, "\u{feff}".bytes());
    }
    let (old, encoding, is_garbled) = encoding_of(&bytes, encoding).decode(&bytes);
    let table = Table::parse(&old, &COLUMNS).with_context(|| path.display().to_string())?;
    let (terminator, line_break) =
        if old.contains("\r\n") { (csv::Terminator::CRLF, "\r\n") } else { (csv::Terminator::Any(b'\n'), "\n") };
    let start = if old.ends_with(['\n', '\r']) { "" } else { line_break };
    let mut rows =
        csv::WriterBuilder::new().delimiter(table.delimiter).terminator(terminator).from_writer(Vec::from(start));
    let today = jiff::ZonedDateTime::now().date().to_string();
    for Ruling { question, mutant, stage, by, verdict, reason } in rulings {
        let cells = [question, &mutant.0, &stage.to_string(), by, &verdict.to_string(), reason, &today];
        let cell = |column: &String| {
            COLUMNS.iter().position(|name| name == column).map_or(String::new(), |at| text::cell(cells[at]))
        };
        rows.write_record(table.columns.iter().map(cell))?;
    }
    let new = String::from_utf8(rows.into_inner()?)?;
    match encoding.name() {
        "UTF-16LE" => bytes.extend(new.encode_utf16().flat_map(u16::to_le_bytes)),
        "UTF-16BE" => bytes.extend(new.encode_utf16().flat_map(u16::to_be_bytes)),
        name => {
            let (encoded, _, is_unwritable) = encoding.encode(&new);
            let path = path.display();
            ensure!(
                !is_garbled || new.is_ascii(),
                "{path} is not in {name}, so new text would mix two encodings. Save it as CSV UTF-8, or name its \
                 encoding as `encoding` in benchset.yaml"
            );
            ensure!(
                !is_unwritable,
                "{path} is in {name}, which lacks a character of the new ruling. Save it as CSV UTF-8"
            );
            bytes.extend(&*encoded);
        }
    }
    parse(&encoding.decode(&bytes).0).with_context(|| path.display().to_string())?;
    files::write(path, bytes)
}
