//! One function as a chunk of its own, so that the cost of a mutant does not grow with its file.

use super::Mutant;
use crate::source::{Function, Kind, Node, Source, Span};

/// An outermost function that compiles alone to the code, lines and upvalue names that it has in its file.
pub(crate) struct Excerpt<'a> {
    source: &'a Source,
    function: &'a Function,
    /// Among the file's outermost functions, from 0.
    pub index: usize,
    /// Up to and with the bracket before the parameters.
    head: Vec<u8>,
}

impl<'a> Excerpt<'a> {
    /// Of the function whose body holds `span`, if it can stand alone.
    pub(crate) fn around(source: &'a Source, span: Span) -> Option<Self> {
        // In Lua 5.5 a function may compile alone, and not under the `global` declarations of its file.
        if cfg!(feature = "lua55") {
            return None;
        }
        let mut end = 0;
        let outermost = source.functions().iter().filter(|function| {
            let is_outermost = function.span.start >= end;
            end = end.max(function.span.end);
            is_outermost
        });
        let (index, function) = outermost.enumerate().find(|(_, function)| function.span.holds(span))?;
        let (node, line) = (function.node(source), source.line(function.span.start));
        let in_body = function.body_start(source) <= span.start && span.end <= function.span.end - "end".len();
        // A local `_ENV` is captured without being named.
        let mut outer_locals =
            node.ancestors().skip(1).flat_map(Node::children).filter(|statement| statement.kind() == Kind::Local);
        if !in_body
            || line != function.defined.0
            || outer_locals.any(|local| local.children().any(|name| name.text() == b"_ENV"))
        {
            return None;
        }
        let (mut head, mut captured) = (Vec::new(), Vec::new());
        for local in node.descendants().filter_map(Node::declaration).filter(|local| !node.span().holds(local.span())) {
            if !captured.contains(&local) {
                captured.push(local);
                head.extend(declare(local)?);
            }
        }
        head.extend("\n".repeat(line as usize - 1).bytes().chain(*b" return function("));
        if node.parent().kind() == Kind::FunctionStatement && node.parent().first().path().contains(':') {
            let has_parameters = source.code(function.span).nth(1).is_some_and(|(_, text)| *text != *b")");
            head.extend(if has_parameters { &b"self,"[..] } else { b"self" });
        }
        Some(Self { source, function, index, head })
    }

    pub(crate) fn with(&self, mutant: &Mutant) -> Vec<u8> {
        self.replacing(mutant.span, &mutant.replacement)
    }

    pub(super) fn replacing(&self, span: Span, text: &[u8]) -> Vec<u8> {
        let (bytes, whole) = (self.source.bytes(), self.function.span);
        [&self.head, &bytes[whole.start + 1..span.start], text, &bytes[span.end..whole.end]].concat()
    }
}

/// The compiler puts the value of a `<const>` into the code that uses it, so that must come along.
fn declare(local: Node) -> Option<Vec<u8>> {
    let has_attribute = local.has_attribute();
    let value = match local.initial_value().filter(|_| has_attribute) {
        None if !has_attribute => &b""[..],
        Some(value) if matches!(value.kind(), Kind::Table | Kind::Function | Kind::Call) => b"",
        // Only the last of a list can be folded.
        Some(value)
            if matches!(value.kind(), Kind::Number | Kind::String) && local.parent().children().count() == 2 =>
        {
            value.text()
        }
        _ => return None,
    };
    let parts: &[&[u8]] = if value.is_empty() {
        &[b"local ", local.text(), b" "]
    } else {
        &[b"local ", local.text(), b" <const> = ", value, b" "]
    };
    Some(parts.concat()).filter(|text| !text.iter().any(|byte| b"\r\n".contains(byte)))
}
