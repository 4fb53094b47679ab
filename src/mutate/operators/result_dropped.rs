//! A function does not return its last result, or one field of a table that it makes to return.

use super::{Context, Edit, Operator, Rule};
use crate::mutate::analysis::{calls_beyond_library, is_field_value, outermost_table};
use crate::source::{Kind, Node};

pub(super) const OPERATOR: Operator = Operator {
    name: "result-dropped",
    habit: "Assert every result of a call, and compare returned tables whole.",
    rule: Rule::Subtle(faults),
};

fn faults(value: Node, _: &Context) -> Vec<Vec<Edit>> {
    let statement = outermost_table(value).parent();
    // Most callers take a missing value for `false`, and to drop a call would be to drop its effect too.
    if statement.kind() != Kind::Return || matches!(value.text(), b"nil" | b"false") || calls_beyond_library(value) {
        return Vec::new();
    }
    if value == statement.last() {
        vec![Edit::drop_last(value)]
    } else if is_field_value(value) {
        vec![Edit::substitute(value, "nil")]
    } else {
        Vec::new()
    }
}
