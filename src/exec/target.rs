//! The files under test, and changes to them.

use std::ops::Range;
use std::path::Path;

use bstr::BString;
use serde::{Deserialize, Serialize};

use crate::source::{Function, Kind, Source};
use crate::sys::lua::marks;

/// Two faults, of which every test runner notices one. `pcall` swallows an error, and a runner that is judged by what
/// it prints may say nothing of an exit.
const FATAL_FAULTS: [&str; 2] =
    [" do os.exit(97) end ", " do error('evalsuite planted this fault, which must die') end "];

/// A file whose code the tests are to check.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    /// From the suite's root, or absolute.
    pub file: &'a Path,
    pub source: &'a Source,
    /// `None` for the whole file.
    pub function: Option<&'a Function>,
}

/// A change to one target. It keeps the number of every line.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Patch {
    /// The index of its target.
    pub target: usize,
    /// In bytes.
    pub span: Range<usize>,
    pub replacement: Vec<u8>,
    /// The line of a statement that starts before the change can matter. `None`: as soon as the file loads.
    ///
    /// A patch with a reach leaves the upvalues and inner functions of every function as they are.
    pub reach: Option<u32>,
    /// The line of the statement that is changed, if any. A survivor is not covered if that never ran.
    pub line: Option<u32>,
    pub excerpt: Option<Excerpt>,
}

/// The changed function as a chunk of its own, so that the cost of a patch does not grow with its file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Excerpt {
    /// Of the function, among the file's outermost ones.
    pub index: usize,
    pub text: BString,
}

impl Patch {
    /// A patch that may matter as soon as its file loads.
    pub(crate) fn anywhere(target: usize, span: Range<usize>, replacement: Vec<u8>) -> Self {
        Self { target, span, replacement, reach: None, line: None, excerpt: None }
    }

    pub(super) fn apply(&self, bytes: &[u8]) -> Vec<u8> {
        [&bytes[..self.span.start], &self.replacement, &bytes[self.span.end..]].concat()
    }
}

/// What it means when a mark runs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Mark {
    /// A statement on this line of the target starts.
    Line { target: usize, line: u32 },
    /// The target's function is entered.
    Entry { target: usize },
}

/// A target as a trace runs it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Marked {
    pub text: BString,
    /// The offset in the original and the index of each mark, in order.
    pub indices: Vec<(usize, usize)>,
}

impl Target<'_> {
    /// Where each statement starts.
    fn statements(&self) -> impl Iterator<Item = usize> {
        let statements = self.source.root().descendants().filter(|node| node.is_statement());
        statements.filter(|node| node.kind() != Kind::Label).map(|node| node.span().start)
    }

    /// The lines of the function or the file on which a statement starts.
    pub(super) fn statement_lines(&self) -> Vec<u32> {
        let mut lines: Vec<_> = self.statements().map(|start| self.source.line(start)).collect();
        lines.dedup();
        if let Some(function) = self.function {
            // The statement that declares the function starts on its first line.
            let last = *function.lines.end();
            let first = (function.lines.start() + 1).min(last);
            lines.retain(|line| (first..=last).contains(line));
        }
        lines
    }

    /// The file with a mark before each statement and at the start of the function. The marks are added to `all`.
    pub(crate) fn marked(&self, target: usize, all: &mut Vec<Mark>) -> Marked {
        let entry = self.function.map(|function| (function.body_start(self.source), Mark::Entry { target }));
        let lines = self.statements().map(|start| (start, Mark::Line { target, line: self.source.line(start) }));
        let mut places: Vec<_> = entry.into_iter().chain(lines).collect();
        places.sort_by_key(|&(offset, _)| offset);
        let mut indices = Vec::new();
        for (offset, mark) in places {
            if all.last() != Some(&mark) {
                all.push(mark);
            }
            indices.push((offset, all.len() - 1));
        }
        let insertions = indices.iter().map(|&(offset, index)| (offset, marks::statement(index)));
        Marked { text: self.source.with_insertions(insertions).into(), indices }
    }

    /// Faults at the start of the function or the file. If tests run that code, one of them dies.
    pub(super) fn fatal_patches(&self, target: usize) -> [Patch; 2] {
        let start = match self.function {
            Some(function) => function.body_start(self.source),
            None => self.statements().next().unwrap_or(self.source.bytes().len()),
        };
        FATAL_FAULTS.map(|fault| Patch::anywhere(target, start..start, fault.into()))
    }
}
