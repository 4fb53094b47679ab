//! A block that writes one field also clears another: `state.misses = 0` gains `state.used = nil`.

use super::{Context, Edit, Operator, Rule};
use crate::mutate::analysis::{
    calls_beyond_library, has_default, is_decided_at, is_effect, is_tested, nearest, statements_after,
};
use crate::source::{Kind, Node};

pub(super) const OPERATOR: Operator = Operator {
    name: "neighbour-field-cleared",
    habit: "Fill in the state that a call should leave alone, and assert that it is still there afterwards.",
    rule: Rule::Subtle(faults),
};

const FIELDS_PER_SITE: usize = 3;

fn faults(write: Node, context: &Context) -> Vec<Vec<Edit>> {
    let Some(object) = written_object(write).filter(|_| is_effect(write)) else { return Vec::new() };
    // A block gets these faults once for each object, after its last write.
    if write.later_siblings().filter_map(written_object).any(|other| other.is_same_code(object)) {
        return Vec::new();
    }
    let is_neighbour =
        |field: Node| field.field_name().is_some() && field.base().is_same_code(object) && !calls_beyond_library(field);
    let written: Vec<_> = write.parent().children().flat_map(Node::targets).collect();
    // A later write would undo the fault, and a later read would mostly just crash.
    let later = statements_after(write);
    let is_in_use = |field| written.iter().chain(&later).any(|code| code.mentions(field));
    nearest(write, |field| is_neighbour(field) && may_be_cleared(field))
        .into_iter()
        .filter(|&field| !is_in_use(field) && !is_decided_at(field, write))
        .filter_map(|field| context.copy(field, write))
        .take(FIELDS_PER_SITE)
        .map(|field| vec![Edit::after(write, &format!("{field} = nil"))])
        .collect()
}

/// `a` for the statement `a.b[c] = 1`.
fn written_object(statement: Node) -> Option<Node> {
    statement.targets().find(|target| matches!(target.kind(), Kind::Field(_) | Kind::Index)).map(Node::base)
}

/// Nobody clears a field that is fixed and always there, such as an id.
fn may_be_cleared(field: Node) -> bool {
    field.is_target() || is_tested(field) || has_default(field)
}
