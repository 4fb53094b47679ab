//! The twin: a function in other text and bytecode, with the same behaviour. Tests that are red on it check form.

use crate::source::{Function, Source};

const DEAD_LOCAL: &str = " do local twin = 'twin' end ";

/// The file with the function respaced and given a dead local.
pub(crate) fn twin(source: &Source, function: &Function) -> Vec<u8> {
    let body = function.body_start(source);
    let after = |end| (end, if end == body { DEAD_LOCAL } else { " " });
    source.with_insertions(source.code(function.span).map(|(token, _)| after(token.end)))
}
