//! A result for people, said once and shown in a terminal, as Markdown or in a page.

use comfy_table::{CellAlignment, Table, presets};
use serde::Serialize;

use crate::text;

#[derive(Debug, Serialize)]
#[serde(tag = "kind", content = "body", rename_all = "kebab-case")]
pub(crate) enum Block {
    Heading(String),
    /// The one line to read first.
    Headline(String),
    Text(String),
    Warning(String),
    Code(String),
    /// The first row is the header.
    Table(Vec<Vec<String>>),
}

#[derive(Debug, Default, Serialize)]
pub(crate) struct Document(pub Vec<Block>);

/// A table's row, of anything that can be shown.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}
pub(crate) use row;

/// What could not be measured is a word, never a zero.
pub(crate) fn known(value: Option<impl ToString>) -> String {
    value.map_or("unknown".to_owned(), |value| value.to_string())
}

impl Document {
    pub(crate) fn add(&mut self, block: Block) -> &mut Self {
        self.0.push(block);
        self
    }

    pub(crate) fn text(&mut self, text: impl Into<String>) -> &mut Self {
        self.add(Block::Text(text.into()))
    }

    pub(crate) fn warnings(&mut self, warnings: impl IntoIterator<Item = String>) -> &mut Self {
        self.0.extend(warnings.into_iter().map(Block::Warning));
        self
    }

    /// A table without rows is left out.
    pub(crate) fn table(&mut self, header: Vec<String>, rows: impl IntoIterator<Item = Vec<String>>) -> &mut Self {
        let table: Vec<_> = [header].into_iter().chain(rows).collect();
        if table.len() > 1 { self.add(Block::Table(table)) } else { self }
    }

    pub(crate) fn terminal(&self) -> String {
        let mut out = String::new();
        for block in &self.0 {
            let (text, stands_apart) = match block {
                Block::Heading(text) => (format!("\n{text}"), false),
                Block::Headline(text) | Block::Text(text) => (text.clone(), false),
                Block::Warning(text) => (format!("Warning: {text}"), false),
                Block::Code(code) => (code.lines().map(|line| format!("    {line}\n")).collect(), false),
                Block::Table(rows) => (columns(rows), true),
            };
            let gap = if stands_apart { "\n" } else { "" };
            out += &format!("{}{}\n{gap}", if out.ends_with("\n\n") { "" } else { gap }, text.trim_end());
        }
        out.replace("\n\n\n", "\n\n").trim_matches('\n').to_owned()
    }

    pub(crate) fn markdown(&self) -> String {
        let line = |cells: &Vec<String>| {
            format!("| {} |\n", cells.iter().map(|cell| escape(cell)).collect::<Vec<_>>().join(" | "))
        };
        let block = |block: &Block| match block {
            Block::Heading(text) => format!("### {}\n", escape(text)),
            Block::Headline(text) => format!("**{}**\n", escape(text)),
            Block::Text(text) => format!("{}\n", escape(text)),
            Block::Warning(text) => format!("> **Warning:** {}\n", escape(text)),
            Block::Code(code) => text::terminal(code).lines().map(|line| format!("    {line}\n")).collect(),
            Block::Table(rows) => {
                format!(
                    "{}|{}\n{}",
                    line(&rows[0]),
                    " --- |".repeat(rows[0].len()),
                    rows[1..].iter().map(line).collect::<String>()
                )
            }
        };
        self.0.iter().map(block).collect::<Vec<_>>().join("\n")
    }
}

fn one_line(text: &str) -> String {
    text::terminal(text).replace(['\n', '\t'], " ")
}

fn columns(rows: &[Vec<String>]) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).add_rows(rows.iter().map(|row| row.iter().map(|cell| one_line(cell))));
    for (index, column) in table.column_iter_mut().enumerate() {
        let is_figure =
            |cell: &str| cell == "unknown" || cell.chars().all(|c| c.is_ascii_digit() || "+-.%/$".contains(c));
        column.set_padding((0, 2));
        if rows[1..].iter().all(|row| row.get(index).is_none_or(|cell| is_figure(cell))) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

/// Keeps text from becoming markup, HTML or a mention. An underscore within a word is none.
fn escape(text: &str) -> String {
    let chars: Vec<_> = one_line(text).chars().collect();
    let in_word = |at: usize| {
        [at.wrapping_sub(1), at + 1].iter().all(|&near| chars.get(near).is_some_and(|c| c.is_alphanumeric()))
    };
    let escaped = |(at, &c): (usize, &char)| match c {
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '@' => "@&#8203;".to_owned(),
        '_' if in_word(at) => c.to_string(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' => format!("\\{c}"),
        _ => c.to_string(),
    };
    chars.iter().enumerate().map(escaped).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_in_a_markdown_table() {
        let mut document = Document::default();
        document.table(row!["a_b"], [row!["x|y\n<b>[l](u) `c` _d_ \x1b"]]);
        assert_eq!(document.markdown(), "| a_b |\n| --- |\n| x\\|y &lt;b&gt;\\[l\\](u) \\`c\\` \\_d\\_ \\\\u{1b} |\n");
    }
}
