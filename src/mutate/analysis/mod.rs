//! What operators need to know about code. Lua has no declared types or effects, so most answers are guesses: a wrong
//! one makes a dull mutant or loses one, but never makes one that breaks a rule.

mod calls;
mod conditions;
mod statements;
mod unobservable;
mod variables;

pub(super) use calls::{calls_beyond_library, is_library_call, is_outgoing_call};
pub(super) use conditions::{
    clauses, exclude_each_other, is_comparison, is_condition, is_decided_at, is_logic, is_tested, lacks_nil_check,
    without_not,
};
pub(super) use statements::{is_effect, is_exit, is_guard, may_refuse, statements_after};
pub(super) use unobservable::{Mask, unobservable};
pub(super) use variables::{Type, Variables, is_in_capitals};

use crate::source::{Kind, Node};

/// How many pieces of code around a site are looked at, so that a long function does not make more mutants a site.
const NEIGHBOURS: usize = 12;

/// The wanted nodes of the function that holds `site`, nearest first. No two are the same code, nor the site's.
pub(super) fn nearest<'a>(site: Node<'a>, is_wanted: impl Fn(Node<'a>) -> bool) -> Vec<Node<'a>> {
    let mut wanted: Vec<_> = site.enclosing_function().own_descendants().filter(|&node| is_wanted(node)).collect();
    wanted.sort_by_key(|node| node.id().abs_diff(site.id()));
    let mut nearest: Vec<Node> = Vec::new();
    for node in wanted {
        if !node.is_same_code(site) && !nearest.iter().any(|known| known.is_same_code(node)) {
            nearest.push(node);
        }
        if nearest.len() == NEIGHBOURS {
            break;
        }
    }
    nearest
}

/// Whether the expression's value is used as a whole: it is not indexed, called, assigned to or thrown away.
pub(super) fn is_read(expression: Node) -> bool {
    !expression.is_prefix() && !expression.is_target() && expression.parent().kind() != Kind::CallStatement
}

/// Whether `code` already stands beside `node`, so that in its place it would give nonsense like `a - a` or `a = a`.
pub(super) fn stands_beside(code: Node, node: Node) -> bool {
    node.parent().children().any(|sibling| sibling.is_same_code(code))
}

/// Whether it is the `x` of `x or 0`.
pub(super) fn has_default(value: Node) -> bool {
    value.parent().operator() == b"or" && value.parent().first() == value
}

/// Whether it is the value of a named field in a table constructor.
pub(super) fn is_field_value(node: Node) -> bool {
    node.parent().kind() == Kind::Entry && node.parent().first().kind() == Kind::Key && node.kind() != Kind::Key
}

/// The outermost of the nested table constructors that hold `node` as a value; else the node itself.
pub(super) fn outermost_table(mut node: Node) -> Node {
    while node.parent().kind() == Kind::Entry {
        node = node.parent().parent();
    }
    node
}

pub(super) fn gives_several_values(expression: Node) -> bool {
    expression.kind() == Kind::Call || expression.text() == b"..."
}

/// Whether a call in the place of `expression` might have more than its first result used.
pub(super) fn takes_several_values(expression: Node) -> bool {
    let list = expression.parent();
    match list.kind() {
        Kind::Return | Kind::Call => list.last() == expression,
        Kind::Local | Kind::Assign(_) => list.children().count() > 2,
        Kind::Entry => list.first() == expression,
        kind => kind == Kind::For,
    }
}
