//! Finds the code that only logs, or only words an error for people. No reasonable test pins that down.

use std::collections::HashSet;

use super::calls::{calls_beyond_library, library_function};
use crate::source::{Kind, Node, Source, Span};

/// A set of a file's bytes.
pub(in crate::mutate) struct Mask(Vec<bool>);

impl Mask {
    pub(in crate::mutate) fn of(source: &Source, spans: &[Span]) -> Self {
        let mut mask = Self(vec![false; source.bytes().len()]);
        spans.iter().for_each(|&span| mask.add(span));
        mask
    }

    fn add(&mut self, span: Span) {
        self.0[span.range()].fill(true);
    }

    pub(in crate::mutate) fn touches(&self, span: Span) -> bool {
        self.0[span.range()].contains(&true)
    }

    pub(in crate::mutate) fn covers(&self, span: Span) -> bool {
        !self.0[span.range()].contains(&false)
    }
}

/// The log calls, the error messages, and the statements that serve nothing else.
pub(in crate::mutate) fn unobservable(source: &Source, log_calls: &[Span]) -> Mask {
    let mut mask = Mask::of(source, log_calls);
    for message in source.root().descendants().filter(|&node| is_error_message(node)) {
        mask.add(message.span());
    }
    // Each statement that is found may leave another local without a use.
    loop {
        let needed = needed_locals(source, &mask);
        let is_new = |node: &Node| node.is_statement() && !mask.covers(node.span());
        let statements = source.root().descendants().filter(is_new);
        let found: Vec<_> = statements.filter(|&statement| is_needless(statement, &mask, &needed)).collect();
        if found.is_empty() {
            return mask;
        }
        found.iter().for_each(|statement| mask.add(statement.span()));
    }
}

/// Tables and fields are taken for codes that a caller reads, and so is a returned string of one word.
fn is_error_message(node: Node) -> bool {
    let list = node.parent();
    if matches!(node.kind(), Kind::Table | Kind::Field(_)) || node == list.first() {
        return false;
    }
    if list.kind() == Kind::Return {
        let is_prose =
            |part: Node| part.kind() == Kind::String && (part.text().contains(&b' ') || !part.text().is_ascii());
        return matches!(list.first().text(), b"nil" | b"false") && node.descendants().any(is_prose);
    }
    match library_function(list).as_deref() {
        Some("error") => true,
        Some("assert") => list.children().nth(1) != Some(node),
        _ => false,
    }
}

/// The ids of the declarations that are read outside the mask, other than to update themselves.
fn needed_locals(source: &Source, mask: &Mask) -> HashSet<usize> {
    let mut needed = HashSet::new();
    for name in source.root().descendants() {
        let Some(local) = name.declaration() else { continue };
        let statement = name.statement();
        let updates_itself = statement.kind() == Kind::Assign(1) && statement.first().declaration() == Some(local);
        if !updates_itself && !mask.covers(name.span()) {
            needed.insert(local.id());
        }
    }
    needed
}

fn is_needless(statement: Node, mask: &Mask, needed: &HashSet<usize>) -> bool {
    let is_unneeded = |local: Node| !needed.contains(&local.id());
    let has_only_needless_results = match statement.kind() {
        Kind::Local => statement.declarations().all(is_unneeded),
        Kind::Assign(_) => statement.targets().all(|target| target.declaration().is_some_and(is_unneeded)),
        kind => matches!(kind, Kind::If | Kind::For | Kind::Do),
    };
    let does_nothing_else = |part: Node| match part.kind() {
        Kind::Block => part.children().all(|inner| mask.covers(inner.span())),
        _ => !calls_beyond_library(part) && part.descendants().all(|inner| inner.kind() != Kind::Function),
    };
    has_only_needless_results && statement.children().all(does_nothing_else)
}
