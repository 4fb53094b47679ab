//! The check that a fault leaves every closure its shape: the same upvalues in the same order, and the same inner
//! functions.
//!
//! Only then can the engine swap a mutant's code into a loaded module, and only then does a test that reads an upvalue
//! by its number earn no kill by accident. Lua numbers upvalues in the order in which the source first names them.

use super::Edit;
use crate::source::{self, Class, Kind, Node};

/// A declaration, or `None` for the `_ENV` through which all globals are reached.
type Variable<'a> = Option<Node<'a>>;

/// The edits are in the function that encloses `site`, and their text declares nothing. The functions further out
/// capture what that one captures, so they need no check of their own.
pub(super) fn are_kept(site: Node, edits: &[Edit]) -> bool {
    let function = site.enclosing_function();
    let is_replaced = |node: Node| edits.iter().any(|edit| edit.span.holds(node.span()));
    let mut old_uses = Vec::new();
    let mut new_uses = Vec::new();
    for node in function.descendants() {
        match node.kind() {
            Kind::Function if is_replaced(node) => return false,
            // Past such a local, a global is no longer reached through an upvalue.
            Kind::Declaration if node.text() == b"_ENV" => return false,
            Kind::Name(_) => {
                let name_use = (node.span().start, node.declaration());
                old_uses.push(name_use);
                if !is_replaced(node) {
                    new_uses.push(name_use);
                }
            }
            _ => {}
        }
    }
    for edit in edits {
        let place = function.source.node_around(edit.token(function.source));
        if may_fold_captured_constant(place) {
            return false;
        }
        let index = new_uses.partition_point(|&(offset, _)| offset < edit.span.end);
        let added = variable_names(&edit.text).into_iter().map(|name| (edit.span.start, place.lookup(name.as_bytes())));
        new_uses.splice(index..index, added);
    }
    upvalues(function, &old_uses) == upvalues(function, &new_uses)
}

/// `uses` holds the offset and the variable of each name, in the order of the source.
fn upvalues<'a>(function: Node, uses: &[(usize, Variable<'a>)]) -> Vec<Variable<'a>> {
    let mut upvalues = Vec::new();
    for (_, variable) in uses {
        let is_own = variable.is_some_and(|local| function.span().holds(local.span()));
        if !is_own && !upvalues.contains(variable) {
            upvalues.push(*variable);
        }
    }
    upvalues
}

/// The names in `code`, but for those of fields and keys.
fn variable_names(code: &str) -> Vec<&str> {
    let tokens = source::tokens(code.as_bytes());
    let text = |index: usize| tokens.get(index).map_or("", |token| &code[token.span.range()]);
    let mut names = Vec::new();
    let mut open_tables = 0;
    for (index, token) in tokens.iter().enumerate() {
        let is_field = index > 0 && matches!(text(index - 1), "." | ":");
        let is_key = open_tables > 0 && text(index + 1) == "=";
        match text(index) {
            "{" => open_tables += 1,
            "}" => open_tables -= 1,
            name if token.class == Class::Name && !is_field && !is_key => names.push(name),
            _ => {}
        }
    }
    names
}

/// A `<const>` whose value becomes a literal is compiled away, which changes what inner functions capture.
fn may_fold_captured_constant(place: Node) -> bool {
    let statement = place.statement();
    statement.kind() == Kind::Local
        && statement.declarations().any(Node::has_attribute)
        && statement.later_siblings().flat_map(Node::descendants).any(|node| node.kind() == Kind::Function)
}
