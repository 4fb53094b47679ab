//! Keeps users' text as text in terminals and spreadsheets, and reads tables as spreadsheets save them.

use std::path::Path;

use anyhow::{Context, Result, bail};

/// How a project's bytes are shown. Lua itself never decodes them.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Encoding(&'static encoding_rs::Encoding);

impl Encoding {
    /// Keeps a byte order mark, so that offsets hold.
    pub(crate) fn decode(self, bytes: &[u8]) -> String {
        self.0.decode_without_bom_handling(bytes).0.into_owned()
    }

    /// Text as the project's files have it.
    pub(crate) fn encode(self, text: &str) -> Vec<u8> {
        self.0.encode(text).0.into_owned()
    }
}

impl From<Encoding> for &'static encoding_rs::Encoding {
    fn from(encoding: Encoding) -> Self {
        encoding.0
    }
}

impl Default for Encoding {
    fn default() -> Self {
        Self(encoding_rs::UTF_8)
    }
}

impl std::str::FromStr for Encoding {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = encoding_rs::Encoding::for_label(name.as_bytes()).filter(|found| found.is_ascii_compatible());
        known
            .map(Self)
            .ok_or_else(|| format!("`{name}` is not a known encoding of Lua source; give one such as utf-8 or gbk"))
    }
}

impl TryFrom<String> for Encoding {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

/// Spells out what a terminal would obey: escape codes, other controls and direction overrides. Keeps `\n` and tabs.
pub(crate) fn terminal(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        match c {
            '\n' | '\t' => safe.push(c),
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => safe.extend(c.escape_default()),
            _ if c.is_control() => safe.extend(c.escape_default()),
            _ => safe.push(c),
        }
    }
    safe
}

/// "1 mutant", "2 mutants".
pub(crate) fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// "; did you mean `x`?" for the one of `known` that is nearest to `word`, or nothing if none is near.
pub(crate) fn suggest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let scored = known.into_iter().map(|name| (strsim::jaro_winkler(word, name), name));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, name)) if likeness > 0.75 => format!("; did you mean `{name}`?"),
        _ => String::new(),
    }
}

/// At most `most` characters, and a mark if there were more.
pub(crate) fn shorten(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or(text.to_owned(), |(end, _)| format!("{}...", &text[..end]))
}

/// The variant of an enum that has this name in files.
pub(crate) fn variant<'a, T: serde::Deserialize<'a>>(name: &str) -> Result<T, serde::de::value::Error> {
    T::deserialize(serde::de::value::StrDeserializer::new(name))
}

fn is_formula(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r'])
}

/// A CSV cell that a spreadsheet shows as text, not as a formula. [`Table`] undoes it.
pub(crate) fn cell(text: &str) -> String {
    if is_formula(text) { format!("'{text}") } else { text.to_owned() }
}

/// A CSV file, whatever its delimiter, title rows, blank rows and order of columns.
pub(crate) struct Table {
    pub delimiter: u8,
    /// Trimmed and in lower case.
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
}

pub(crate) struct Row {
    /// As a spreadsheet numbers it, from 1.
    pub number: u64,
    cells: Vec<String>,
}

impl Table {
    pub(crate) fn read(path: &Path, required: &[&str]) -> Result<Self> {
        Self::parse(&crate::files::read_text(path)?, required).with_context(|| path.display().to_string())
    }

    /// The header is the first row that has all the `required` columns.
    pub(crate) fn parse(text: &str, required: &[&str]) -> Result<Self> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        for delimiter in *b",;\t|" {
            let mut rows = rows(&text, delimiter)?.into_iter();
            let mut headers = rows.by_ref().map(|row| row.cells.iter().map(|name| name.to_lowercase()).collect());
            let has_all = |names: &Vec<String>| required.iter().all(|name| names.iter().any(|found| found == name));
            if let Some(columns) = headers.find(has_all) {
                return Ok(Self { delimiter, columns, rows: rows.collect() });
            }
        }
        bail!("no row is a header with the columns {}; add or fix the header", required.join(", "))
    }

    /// Empty where the row or the table lacks the column.
    pub(crate) fn get<'a>(&self, row: &'a Row, column: &str) -> &'a str {
        let index = self.columns.iter().position(|name| name == column);
        index.and_then(|index| row.cells.get(index)).map_or("", String::as_str)
    }
}

fn rows(text: &str, delimiter: u8) -> Result<Vec<Row>> {
    let mut format = csv::ReaderBuilder::new();
    let mut reader = format.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let (mut rows, mut number) = (Vec::new(), 0);
    for record in reader.records() {
        let record = record?;
        // The reader skips empty lines, which a spreadsheet numbers.
        let start = record.position().map_or(0, |at| at.byte() as usize);
        number += 1 + text.bytes().skip(start).take_while(|&byte| byte == b'\n').count() as u64;
        let plain = |cell: &str| cell.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(cell).to_owned();
        let cells: Vec<String> = record.iter().map(|cell| plain(cell.trim())).collect();
        if cells.iter().any(|cell| !cell.is_empty()) {
            rows.push(Row { number, cells });
        }
    }
    Ok(rows)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_reads_the_same_under_a_title_with_semicolons_and_blank_rows() {
        let table = Table::parse("Rulings\r\n\r\n B ;A\r\n;\r\n\r\n\"x\ny\";'=1\r\n2;3\r\n", &["a", "b"]).unwrap();
        let read: Vec<_> =
            table.rows.iter().map(|row| (row.number, table.get(row, "a"), table.get(row, "b"))).collect();
        assert_eq!(read, [(6, "=1", "x\ny"), (7, "3", "2")]);
    }

    #[test]
    fn a_guarded_cell_reads_back_as_it_was() {
        for text in ["=1+1", "'=quoted", "'tis", "-1", "plain"] {
            let table = Table::parse(&format!("a\n{}\n", cell(text)), &["a"]).unwrap();
            assert_eq!(table.get(&table.rows[0], "a"), text);
            assert!(!cell(text).starts_with(['=', '-']));
        }
    }

    #[test]
    fn escape_codes_are_spelled_out() {
        assert_eq!(terminal("a\x1b[2J\rb\r\n金"), "a\\u{1b}[2J\\rb\n金");
    }
}
