//! Versions of a file that are no mutants: each answers one question about the tests or the compiler.

use crate::source::{Function, Kind, Source};

/// Compiles to instructions on its own line, and needs no name, local or upvalue.
const MARK: &[u8] = b" if #'' then end ";
const DEAD_LOCAL: &[u8] = b" do local twin = 'twin' end ";
/// An exit, which `pcall` cannot swallow, and an error where there is no exit.
const FATAL: &[u8] = b" do os.exit(97) error('evalsuite planted this fault, which must die') end ";

pub(crate) struct Marked {
    pub bytes: Vec<u8>,
    /// The lines on which statements start.
    pub lines: Vec<u32>,
}

fn insert<'a>(source: &Source, insertions: impl IntoIterator<Item = (usize, &'a [u8])>) -> Vec<u8> {
    let (mut bytes, mut done) = (Vec::new(), 0);
    for (at, text) in insertions {
        bytes.extend(&source.bytes()[done..at]);
        bytes.extend(text);
        done = at;
    }
    bytes.extend(&source.bytes()[done..]);
    bytes
}

/// The file with a mark before each statement, so that a line hook sees even those that compile to nothing.
pub(crate) fn marked(source: &Source) -> Marked {
    let statements = source.root().descendants().filter(|node| node.is_statement() && node.kind() != Kind::Label);
    let starts: Vec<_> = statements.map(|statement| statement.span().start).collect();
    let mut lines: Vec<_> = starts.iter().map(|&start| source.line(start)).collect();
    lines.dedup();
    Marked { bytes: insert(source, starts.into_iter().map(|start| (start, MARK))), lines }
}

/// The file with the function respaced and given a dead local.
pub(crate) fn twin(source: &Source, function: &Function) -> Vec<u8> {
    let body = function.body_start(source);
    let after = |end| (end, if end == body { DEAD_LOCAL } else { b" " });
    insert(source, source.code(function.span).map(|(token, _)| after(token.end)))
}

/// The file with a fault that no test can miss, at the start of the function or of the file.
pub(crate) fn must_die(source: &Source, function: Option<&Function>) -> Vec<u8> {
    let first_statement = source.root().children().next().map(|statement| statement.span().start);
    insert(source, function.map(|function| function.body_start(source)).or(first_statement).map(|at| (at, FATAL)))
}
