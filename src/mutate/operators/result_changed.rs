//! A result becomes that of a nearby `return`, such as another error code; or a computed number is one too high.

use super::{Context, Edit, Operator, Rule};
use crate::mutate::analysis::{Type, calls_beyond_library, is_field_value, nearest, outermost_table};
use crate::source::{Kind, Node};

pub(super) const OPERATOR: Operator = Operator {
    name: "result-changed",
    habit: "Assert the exact value of each result, such as which error it is, and not only that there is one.",
    rule: Rule::Subtle(faults),
};

fn faults(value: Node, context: &Context) -> Vec<Vec<Edit>> {
    if outermost_table(value).parent().kind() != Kind::Return || calls_beyond_library(value) {
        return Vec::new();
    }
    let mut faults = Vec::new();
    if is_result(value) {
        faults.extend(other_result(value, context));
    }
    if is_result(value) || is_field_value(value) {
        faults.extend(one_too_high(value, context));
    }
    faults
}

fn is_result(value: Node) -> bool {
    value.parent().kind() == Kind::Return
}

fn other_result(value: Node, context: &Context) -> Option<Vec<Edit>> {
    let position = |result: Node| result.earlier_siblings().count();
    // Losing a result is the fault of `result-dropped`, and `false` for `nil` is seldom one at all.
    let is_falsy = |result: Node| matches!(result.text(), b"nil" | b"false");
    if is_falsy(value) {
        return None;
    }
    let code = nearest(value, |other| is_result(other) && position(other) == position(value))
        .into_iter()
        .filter(|&other| !is_falsy(other) && !calls_beyond_library(other) && context.may_be_site(other))
        .find_map(|other| context.copy(other, value))?;
    Some(vec![Edit::replace(value.span(), code)])
}

fn one_too_high(value: Node, context: &Context) -> Option<Vec<Edit>> {
    if value.kind() == Kind::Number || context.variables.type_of(value) != Some(Type::Number) {
        return None;
    }
    let binds_more_loosely = matches!(value.kind(), Kind::Binary(_)) && !b"+-*/%^".contains(&value.operator()[0]);
    Some(if binds_more_loosely { Edit::around(value, "(", ") + 1") } else { vec![Edit::after(value, "+ 1")] })
}
