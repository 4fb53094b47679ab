//! Changes to whole tokens, spliced in so that no tokens fuse and no line moves.

use super::analysis::gives_several_values;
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
        if must_stay(statement) { Self::disable(statement) } else { vec![Self::replace(statement.span(), "do end")] }
    }

    pub(super) fn disable(statement: Node) -> Vec<Self> {
        Self::around(statement, "if false then ", " end")
    }

    pub(super) fn before(node: Node, text: &str) -> Self {
        Self::replace(Span::at(node.span().start), format!("{text} "))
    }

    pub(super) fn after(node: Node, text: &str) -> Self {
        Self::replace(Span::at(node.span().end), format!(" {text}"))
    }

    /// Puts a literal in the place of an expression, which stays as dead code if it must.
    pub(super) fn substitute(expression: Node, literal: &str) -> Vec<Self> {
        if !must_stay(expression) {
            return vec![Self::replace(expression.span(), literal)];
        }
        match literal {
            "nil" | "false" if expression.operator() == b"or" => {
                Self::around(expression, &format!("({literal} and ("), "))")
            }
            "nil" | "false" => Self::around(expression, &format!("({literal} and "), ")"),
            _ => Self::around(expression, &format!("({literal} or "), ")"),
        }
    }

    /// Takes the last value off a list of arguments or results. Where that would change more, the value becomes `nil`.
    pub(super) fn drop_last(value: Node) -> Vec<Self> {
        match value.earlier_siblings().last() {
            Some(previous) if !previous.is_prefix() && !gives_several_values(previous) && !must_stay(value) => {
                vec![Self::replace(Span { start: previous.span().end, end: value.span().end }, "")]
            }
            _ => Self::substitute(value, "nil"),
        }
    }

    /// The first token that it replaces, or the one that it is attached to. An insertion that starts with a space or a
    /// closing bracket is attached to the token before it, and any other to the token after it.
    pub(super) fn token(&self, source: &Source) -> Span {
        let token = if self.span.start == self.span.end && self.text.starts_with([' ', ')']) {
            source.tokens(Span { start: 0, end: self.span.start }).last().map(|token| token.span)
        } else {
            source.code(Span { start: self.span.start, end: source.bytes().len() }).next().map(|(span, _)| span)
        };
        token.unwrap_or(self.span)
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

/// The code of `within` as a person would write the fault: without what the edits only make dead, and with no care for
/// the numbers of lines.
pub(super) fn plainly_applied(source: &Source, within: Span, edits: &[Edit]) -> Vec<u8> {
    let mut text: Vec<u8> = Vec::new();
    let mut add = |piece: &[u8]| {
        if text.last().zip(piece.first()).is_some_and(|(&left, &right)| left != b'\r' && would_fuse(left, right)) {
            text.push(b' ');
        }
        text.extend(piece);
    };
    let mut at = within.start;
    let mut rest = edits;
    while !rest.is_empty() {
        let edit;
        (edit, rest) = plain_edit(source, rest);
        add(&source.bytes()[at.min(edit.span.start)..edit.span.start]);
        add(edit.text.as_bytes());
        at = edit.span.end;
        let is_spaced = |offset: usize| source.bytes().get(offset) == Some(&b' ');
        if edit.text.is_empty() && is_spaced(at) && is_spaced(edit.span.start.saturating_sub(1)) {
            at += 1;
        }
    }
    add(&source.bytes()[at..within.end.max(at)]);
    text
}

/// What the first of the edits means, alone or with the next one, and the edits after those.
fn plain_edit<'a>(source: &Source, edits: &'a [Edit]) -> (Edit, &'a [Edit]) {
    if let [open, close, rest @ ..] = edits
        && open.span.start == open.span.end
        && close.span.start == close.span.end
    {
        let words: Vec<_> = open.text.split(' ').collect();
        let plain = match words[..] {
            ["if", "false", "then", ""] => Some(""),
            ["true", "or", "("] => Some("true"),
            ["(nil" | "(false", "and", "" | "("] => Some(&words[0][1..]),
            _ => open.text.strip_prefix('(').and_then(|text| text.strip_suffix(" or ")),
        };
        if let Some(plain) = plain {
            return (Edit::replace(Span { start: open.span.start, end: close.span.end }, plain), rest);
        }
    }
    let first = &edits[0];
    let plain = match first.text.as_str() {
        "do end" => Edit::replace(first.span, ""),
        "nil and " => {
            let mut around = source.node_around(first.token(source)).ancestors();
            let choice = around.find(|node| node.operator() == b"or" && node.last().span().start == first.span.start);
            let default = choice.map(|choice| Span { start: choice.first().span().end, end: choice.span().end });
            default.map_or(first.clone(), |default| Edit::replace(default, ""))
        }
        // Only a label at the end of a loop needs the block that these two make.
        "do " => Edit::replace(first.span, ""),
        "end break " => Edit::replace(first.span, "break "),
        _ => first.clone(),
    };
    (plain, &edits[1..])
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
