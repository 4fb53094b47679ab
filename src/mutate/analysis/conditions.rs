//! Conditions, their clauses, and which of those are already decided at a place.

use super::is_guard;
use crate::source::{Kind, Node};

pub(in crate::mutate) fn is_logic(node: Node) -> bool {
    matches!(node.operator(), b"and" | b"or")
}

pub(in crate::mutate) fn is_comparison(node: Node) -> bool {
    matches!(node.operator(), b"==" | b"~=" | b"<" | b"<=" | b">" | b">=")
}

/// Whether it is the whole condition of a branch or loop.
pub(in crate::mutate) fn is_condition(node: Node) -> bool {
    matches!(node.parent().kind(), Kind::If | Kind::While | Kind::Repeat) && node.kind() != Kind::Block
}

/// Whether only the truth of the expression matters.
pub(in crate::mutate) fn is_tested(mut node: Node) -> bool {
    loop {
        let parent = node.parent();
        if is_condition(node) || parent.operator() == b"not" || parent.operator() == b"and" && parent.first() == node {
            return true;
        }
        if !is_logic(parent) && parent.kind() != Kind::Parentheses {
            return false;
        }
        node = parent;
    }
}

/// The parts that `and` and `or` join in a condition.
pub(in crate::mutate) fn clauses(condition: Node) -> Vec<Node> {
    let mut clauses = Vec::new();
    let mut pending = vec![condition];
    while let Some(node) = pending.pop() {
        if is_logic(node) {
            pending.extend([node.last(), node.first()]);
        } else if node.kind() == Kind::Parentheses {
            pending.push(node.first());
        } else {
            clauses.push(node);
        }
    }
    clauses
}

/// Whether the way to `place` has already settled if `clause` is true.
pub(in crate::mutate) fn is_decided_at(clause: Node, place: Node) -> bool {
    let clause = without_not(clause);
    let decides = |fact: &Fact| {
        fact.expression.is_same_code(clause) || fact.is_true && exclude_each_other(fact.expression, clause)
    };
    facts_at(place).iter().any(decides)
}

pub(in crate::mutate) fn without_not(clause: Node) -> Node {
    if clause.operator() == b"not" { clause.first() } else { clause }
}

/// Whether the two conditions are like `x == 1` and `x == 2`.
pub(in crate::mutate) fn exclude_each_other(one: Node, other: Node) -> bool {
    one.operator() == b"==" && other.operator() == b"==" && one.first().is_same_code(other.first())
}

/// Whether `node` uses a value that is known to be there where it stands, but not at `place`.
pub(in crate::mutate) fn lacks_nil_check(node: Node, place: Node) -> bool {
    let checked_at = |place| facts_at(place).into_iter().filter_map(Fact::present_value).collect::<Vec<_>>();
    let still_checked = checked_at(place);
    let is_lost = |value: Node| !still_checked.iter().any(|other| other.is_same_code(value));
    checked_at(node).into_iter().any(|value| node.mentions(value) && is_lost(value))
}

/// The outcome of a test.
#[derive(Clone, Copy)]
struct Fact<'a> {
    expression: Node<'a>,
    is_true: bool,
}

impl<'a> Fact<'a> {
    /// The `x` that it shows to be there, by `x`, `x ~= nil` or `type(x) == "table"`.
    fn present_value(self) -> Option<Node<'a>> {
        let is_equal = match self.expression.operator() {
            b"==" => self.is_true,
            b"~=" => !self.is_true,
            _ => return self.is_true.then_some(self.expression),
        };
        let left = self.expression.first();
        if left.kind() == Kind::Call && left.first().text() == b"type" {
            return is_equal.then(|| left.last());
        }
        (!is_equal && self.expression.last().text() == b"nil").then_some(left)
    }
}

/// What the branches around `place`, the guards before it and the operands to its left have found. Assignments since
/// are not followed.
fn facts_at(place: Node) -> Vec<Fact> {
    let mut facts = Vec::new();
    for node in place.ancestors().take_while(|node| node.kind() != Kind::Function) {
        let parent = node.parent();
        for earlier in node.earlier_siblings() {
            if is_logic(parent) {
                facts.push(Fact { expression: earlier, is_true: parent.operator() == b"and" });
            } else if is_condition(earlier) {
                facts.push(Fact { expression: earlier, is_true: earlier.later_siblings().next() == Some(node) });
            } else if is_guard(earlier) {
                facts.push(Fact { expression: earlier.first(), is_true: false });
            }
        }
    }
    take_apart(facts)
}

/// Replaces each fact by what it says of its parts: a true `a and not b` makes `a` true and `b` false.
fn take_apart(mut pending: Vec<Fact>) -> Vec<Fact> {
    let mut simple = Vec::new();
    while let Some(fact @ Fact { expression, is_true }) = pending.pop() {
        let part = |expression| Fact { expression, is_true };
        match (expression.operator(), is_true) {
            (b"not", _) => pending.push(Fact { expression: expression.first(), is_true: !is_true }),
            (b"and", true) | (b"or", false) => pending.extend(expression.children().map(part)),
            _ if expression.kind() == Kind::Parentheses => pending.push(part(expression.first())),
            _ => simple.push(fact),
        }
    }
    simple
}
