//! Exits, guards and effects, and what runs after a statement.

use super::calls::library_function;
use crate::source::{Kind, Node};

/// Whether the statement leaves its function, by `return` or `error`.
pub(in crate::mutate) fn is_exit(statement: Node) -> bool {
    let raises = statement.kind() == Kind::CallStatement && statement.first().first().text() == b"error";
    raises || statement.kind() == Kind::Return
}

/// Whether it is an `if` with one branch, which leaves by `return`, `error` or `goto`.
pub(in crate::mutate) fn is_guard(node: Node) -> bool {
    if node.kind() != Kind::If || node.children().count() != 2 {
        return false;
    }
    let last = node.last().last();
    is_exit(last) || last.kind() == Kind::Goto
}

/// Whether it is an `if` that can leave in any of its branches, however deep.
pub(in crate::mutate) fn may_refuse(statement: Node) -> bool {
    let leaves = |inner: Node| is_exit(inner) || inner.kind() == Kind::Goto;
    statement.kind() == Kind::If && statement.own_descendants().any(leaves)
}

/// Whether it is a write or a call whose effect outlasts the function.
pub(in crate::mutate) fn is_effect(statement: Node) -> bool {
    match statement.kind() {
        Kind::Assign(_) => statement.targets().any(|target| match target.kind() {
            Kind::Name(_) => own_local(target).is_none(),
            _ => is_shared_table(target),
        }),
        Kind::CallStatement => {
            let call = statement.first();
            match library_function(call).as_deref() {
                Some("table.insert" | "table.remove") => call.children().nth(1).is_some_and(is_shared_table),
                Some(_) => false,
                None => true,
            }
        }
        _ => false,
    }
}

/// Whether the chain of fields starts at something other than a table that its function made.
fn is_shared_table(chain: Node) -> bool {
    let made_from = own_local(chain.base()).and_then(Node::initial_value);
    made_from.is_none_or(|value| value.kind() != Kind::Table)
}

fn own_local(name: Node) -> Option<Node> {
    name.declaration().filter(|local| local.function() == name.function())
}

/// The statements that follow this one in its block and in the blocks around it, as far as the first exit.
pub(in crate::mutate) fn statements_after(statement: Node) -> Vec<Node> {
    let enclosing = statement.ancestors().take_while(|node| node.kind() != Kind::Function);
    let mut after = Vec::new();
    for later in enclosing.filter(|node| node.is_statement()).flat_map(Node::later_siblings) {
        after.push(later);
        if is_exit(later) {
            break;
        }
    }
    after
}
