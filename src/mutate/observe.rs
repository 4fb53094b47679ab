//! A version of a file that shows which values its expressions have, which the operator `usual-value` needs.

use super::context::Context;
use super::{Edit, edit, operators, replacing};
use crate::exec::{OBSERVER, Observations};
use crate::source::{self, Function, LogCalls, Source};

/// The file, on the same lines, with each candidate of a function or of the whole file wrapped in a call of
/// the [`OBSERVER`]. `target` is the file's index for the engine, and an expression's index is its node's id.
///
/// Nothing is wrapped in a file that would then pass one of Lua's limits, such as that on nesting.
pub(crate) fn observed(target: usize, source: &Source, function: Option<&Function>, log_calls: &LogCalls) -> Vec<u8> {
    let none_yet = Observations::default();
    let context = Context::new(source, log_calls, &none_yet);
    let mut edits = Vec::new();
    for node in function.map_or(source.root(), |function| function.node(source)).descendants() {
        if context.may_be_site(node) && operators::is_worth_observing(node, &context) {
            edits.extend(Edit::around(node, &format!("{OBSERVER}({target}, {}, ", node.id()), ")"));
        }
    }
    if edits.is_empty() {
        return source.bytes().to_owned();
    }
    edits.sort_by_key(|edit| edit.span);
    let (span, text) = edit::splice(source, &edits);
    let wrapped = replacing(source, span, &text);
    if source::compile("=", &wrapped, true).is_ok() { wrapped } else { source.bytes().to_owned() }
}
