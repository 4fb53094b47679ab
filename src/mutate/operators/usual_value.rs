//! An expression becomes the value that it most often has under the tests: `player.id` becomes `7`.

use super::{Context, Edit, Operator, Rule};
use crate::mutate::analysis::{
    Type, gives_several_values, is_in_capitals, is_library_call, is_read, is_tested, takes_several_values,
};
use crate::source::{Kind, Node};

pub(super) const OPERATOR: Operator = Operator {
    name: "usual-value",
    habit: "Vary every input between tests, even ids, clocks and settings that one fixture could hold constant.",
    rule: Rule::Subtle(faults),
};

/// A value is usual if the expression has it at least once in this many times.
const RAREST: u64 = 3;

fn faults(node: Node, context: &Context) -> Vec<Vec<Edit>> {
    let Some(seen) = context.observations.usual_value(node.id() as u32) else { return Vec::new() };
    let literal = seen.literal;
    // In a test of its presence, any other value only means `true`.
    let fits = !is_tested(node) || matches!(literal, "true" | "false");
    if seen.count.saturating_mul(RAREST) < seen.total || !fits || !is_candidate(node, context) {
        return Vec::new();
    }
    if literal.starts_with('-') && node.parent().operator() == b"^" {
        return vec![Edit::substitute(node, &format!("({literal})"))];
    }
    vec![Edit::substitute(node, literal)]
}

/// Whether the expression gives one value, which a literal could stand for and which can differ between calls.
pub(in crate::mutate) fn is_candidate(node: Node, context: &Context) -> bool {
    let fetches_value =
        matches!(node.kind(), Kind::Name(_) | Kind::Field(_) | Kind::Index | Kind::Call) || node.operator() == b"#";
    fetches_value
        && is_read(node)
        && !(gives_several_values(node) && takes_several_values(node))
        && !matches!(context.variables.type_of(node), Some(Type::Table | Type::Function))
        && !node.field_name().is_some_and(is_in_capitals)
        && node.descendants().any(|part| varies(part, context))
}

fn varies(part: Node, context: &Context) -> bool {
    match part.kind() {
        Kind::Name(_) => context.variables.varies(part),
        Kind::Call => !is_library_call(part),
        _ => false,
    }
}
