//! Changes to whole tokens, spliced in so that no tokens fuse and no line moves.

use crate::source::{Kind, Node, Source, Span, line_starts};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Edit {
    /// Whole tokens, or the empty span at the start or end of one.
    pub span: Span,
    /// On one line.
    pub text: String,
}

impl Edit {
    pub(super) fn replace(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    pub(super) fn around(node: Node, before: &str, after: &str) -> Vec<Self> {
        vec![Self::replace(Span::at(node.span().start), before), Self::replace(Span::at(node.span().end), after)]
    }

    /// `do end` keeps the statement before from joining one after that starts with `(`.
    pub(super) fn remove(statement: Node) -> Vec<Self> {
        if must_stay(statement) {
            Self::around(statement, "if false then ", " end")
        } else {
            vec![Self::replace(statement.span(), "do end")]
        }
    }
}

/// Whether removing `node` would change its function's upvalues or inner functions. Such code is made dead instead,
/// since a test that reaches an upvalue by its number would otherwise kill the mutant without checking behaviour.
pub(super) fn must_stay(node: Node) -> bool {
    let function = node.function();
    let is_first_capture = |name: Node| {
        let declared = name.declaration();
        let is_same = |other: &Node| matches!(other.kind(), Kind::Name(_)) && other.declaration() == declared;
        function != node.source.root()
            && declared.is_none_or(|declared| declared.function() != function)
            && function.descendants().find(is_same) == Some(name)
    };
    node.descendants()
        .any(|inner| inner.kind() == Kind::Function || matches!(inner.kind(), Kind::Name(_)) && is_first_capture(inner))
}

/// The span from the first edit to the last, and what replaces it.
pub(super) fn splice(source: &Source, edits: &[Edit]) -> (Span, Vec<u8>) {
    let (bytes, span) = (source.bytes(), Span { start: edits[0].span.start, end: edits[edits.len() - 1].span.end });
    let mut text = Vec::new();
    let separate = |text: &mut Vec<u8>, next: Option<&u8>| {
        if text.last().or(bytes[..span.start].last()).zip(next).is_some_and(|(&left, &right)| would_fuse(left, right)) {
            text.push(b' ');
        }
    };
    let mut at = span.start;
    for edit in edits {
        for piece in [&bytes[at..edit.span.start], edit.text.as_bytes()] {
            separate(&mut text, piece.first());
            text.extend(piece);
        }
        let removed = source.text(edit.span);
        let line_break: &[u8] = if removed.windows(2).any(|pair| pair == b"\r\n") { b"\r\n" } else { b"\n" };
        let breaks = line_starts(removed).len() - 1;
        separate(&mut text, line_break.first().filter(|_| breaks > 0));
        text.extend(line_break.repeat(breaks));
        at = edit.span.end;
    }
    separate(&mut text, bytes.get(span.end));
    (span, text)
}

fn would_fuse(left: u8, right: u8) -> bool {
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || b"_.".contains(&byte) || byte >= 0x80;
    let is_sign = |byte: u8| b"-/<>=~[:".contains(&byte);
    is_word(left) && is_word(right)
        || is_sign(left) && is_sign(right)
        || matches!([left, right], [b'\r', b'\n'] | [b'\n', b'\r'])
}
