//! The anchors of a page, by the names that its text has for them.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::document::{Block, Document};
use crate::mutate::MutantId;

/// The table that has a row for every kind.
pub(super) const KINDS: &str = "kinds";

#[derive(Default)]
pub(super) struct Links {
    /// The index of each question or file.
    sections: HashMap<String, usize>,
    /// By the section that they are in, if any, and their name.
    anchors: HashMap<(Option<usize>, String), String>,
}

pub(super) fn section(index: usize) -> String {
    format!("q{index}")
}

pub(super) fn mutant(section: usize, id: &MutantId) -> String {
    format!("q{section}-{id}")
}

pub(super) fn line(section: usize, number: u32) -> String {
    format!("q{section}-line-{number}")
}

pub(super) fn attempt(section: usize, number: u32) -> String {
    format!("q{section}-attempt-{number}")
}

pub(super) fn loss(index: usize) -> String {
    format!("loss-{index}")
}

impl Links {
    pub(super) fn add_section(&mut self, name: &str, index: usize) {
        self.sections.insert(name.to_owned(), index);
        self.add(None, name, section(index));
    }

    /// The first anchor of a name stays.
    pub(super) fn add(&mut self, section: Option<usize>, name: &str, anchor: String) {
        self.anchors.entry((section, name.to_owned())).or_insert(anchor);
    }

    pub(super) fn section(&self, name: &str) -> usize {
        self.sections.get(name).copied().unwrap_or_default()
    }

    pub(super) fn get(&self, section: Option<usize>, name: &str) -> Option<&String> {
        self.anchors.get(&(section, name.to_owned())).or(self.anchors.get(&(None, name.to_owned())))
    }

    /// The document with each cell of a table as its text, and the anchor of what it names.
    pub(super) fn document(&self, document: &Document) -> Value {
        let row = |cells: &Vec<String>| {
            let section = cells.iter().find_map(|cell| self.sections.get(cell)).copied();
            cells.iter().map(|cell| json!([cell, self.get(section, cell)])).collect::<Value>()
        };
        let block = |block: &Block| match block {
            Block::Table(rows) => {
                let anchor = (rows[0][0] == "kind").then_some(KINDS);
                json!({"kind": "table", "anchor": anchor, "head": rows[0], "rows": rows[1..].iter().map(row).collect::<Value>()})
            }
            other => json!(other),
        };
        document.0.iter().map(block).collect()
    }
}
