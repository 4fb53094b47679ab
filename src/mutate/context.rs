//! What a subtle operator may ask about the code around its site.

use super::analysis::{self, Mask, Variables};
use super::{Edit, Observations, ignore};
use crate::source::{Class, Kind, LogCalls, Node, Source, Span};

pub(super) struct Context<'a> {
    source: &'a Source,
    /// Log calls and ignored lines, which no fault changes, moves or copies.
    untouchable: Mask,
    /// Code in which only an unreasonable test would notice a fault.
    unobservable: Mask,
    pub variables: Variables,
    pub observations: &'a Observations,
}

impl<'a> Context<'a> {
    pub(super) fn new(source: &'a Source, log_calls: &LogCalls, observations: &'a Observations) -> Self {
        let logs: Vec<_> =
            source.root().descendants().filter(|&node| log_calls.matches(node)).map(Node::span).collect();
        Self {
            source,
            untouchable: Mask::of(source, &[logs.clone(), ignore::spans(source)].concat()),
            unobservable: analysis::unobservable(source, &logs),
            variables: Variables::of(source),
            observations,
        }
    }

    /// Code outside functions is left to the classic operators: it is mostly data and `require`.
    pub(super) fn may_be_site(&self, node: Node) -> bool {
        // A statement may hold a log call that its fault leaves alone, while an expression is changed as a whole.
        let is_untouchable = !node.is_statement() && self.untouchable.touches(node.span());
        !is_untouchable && !self.unobservable.covers(node.span()) && node.enclosing_function() != self.source.root()
    }

    pub(super) fn may_apply(&self, edits: &[Edit]) -> bool {
        let is_untouchable = |span| self.untouchable.touches(span);
        !edits.iter().any(|edit| is_untouchable(edit.span) || is_untouchable(edit.token(self.source)))
    }

    /// The tokens of `node`, without those of log calls and error messages.
    pub(super) fn observable_code(&self, node: Node) -> Vec<Vec<u8>> {
        let observable = self.source.code(node.span()).filter(|&(span, _)| !self.unobservable.covers(span));
        observable.map(|(_, text)| text.into_owned()).collect()
    }

    /// The code of `node` on one line, if it can run where `place` starts: there its names mean the same variables,
    /// and no check for `nil` that it relies on is missing.
    pub(super) fn copy(&self, node: Node, place: Node) -> Option<String> {
        let is_portable = |inner: Node| match inner.kind() {
            Kind::Name(_) => place.lookup(inner.text()) == inner.declaration(),
            Kind::Declaration | Kind::Function | Kind::Goto | Kind::Label => false,
            // The `a:b` of `function a:b()` is no expression.
            _ => inner.parent().kind() != Kind::FunctionStatement,
        };
        // The statement before would take a leading bracket for a call.
        let would_join = node.is_statement() && node.text().starts_with(b"(");
        if would_join
            || self.untouchable.touches(node.span())
            || !node.descendants().all(is_portable)
            || analysis::lacks_nil_check(node, place)
        {
            return None;
        }
        on_one_line(self.source, node.span())
    }

    /// The fault that moves a statement up to just before `place`.
    pub(super) fn move_before(&self, statement: Node, place: Node) -> Option<Vec<Edit>> {
        let code = self.copy(statement, place)?;
        Some(vec![Edit::before(place, &code), Edit::replace(statement.span(), "do end")])
    }

    /// The fault that moves a statement down to just after `place`.
    pub(super) fn move_after(&self, statement: Node, place: Node) -> Option<Vec<Edit>> {
        if place.declarations().any(|local| statement.mentions(local)) {
            return None;
        }
        let code = self.copy(statement, place)?;
        Some(vec![Edit::replace(statement.span(), "do end"), Edit::after(place, &code)])
    }
}

/// The code without its comments. `None` if one of its tokens cannot be written as a line of text.
fn on_one_line(source: &Source, span: Span) -> Option<String> {
    let mut line = String::new();
    let mut previous_end = span.start;
    for token in source.tokens(span).iter().filter(|token| token.class != Class::Comment) {
        if previous_end < token.span.start {
            line.push(' ');
        }
        line += &as_text(source.text(token.span))?;
        previous_end = token.span.end;
    }
    (!line.contains(['\n', '\r'])).then_some(line)
}

/// A quoted string that is not UTF-8 gets escapes for its high bytes, unless a backslash in it could join one.
fn as_text(token: &[u8]) -> Option<String> {
    if let Ok(text) = str::from_utf8(token) {
        return Some(text.to_owned());
    }
    let can_escape = matches!(token[0], b'"' | b'\'') && !token.contains(&b'\\');
    let spell = |&byte: &u8| if byte.is_ascii() { char::from(byte).to_string() } else { format!("\\{byte}") };
    can_escape.then(|| token.iter().map(spell).collect())
}
