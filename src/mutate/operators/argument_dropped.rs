//! A dependency does not get its last argument, or one field of a table that is made for it.

use super::{Context, Edit, Operator, Rule};
use crate::mutate::analysis::{is_field_value, is_outgoing_call, outermost_table};
use crate::source::Node;

pub(super) const OPERATOR: Operator = Operator {
    name: "argument-dropped",
    habit: "Compare the whole list of arguments that a mock receives, with every field of its tables.",
    rule: Rule::Subtle(faults),
};

fn faults(value: Node, _: &Context) -> Vec<Vec<Edit>> {
    let argument = outermost_table(value);
    let call = argument.parent();
    // Most callees take a missing value for `false`.
    if !argument.is_argument() || matches!(value.text(), b"nil" | b"false") || !is_outgoing_call(call) {
        return Vec::new();
    }
    // Without its only argument a call mostly just fails.
    let is_last_of_several = value == call.last() && call.children().count() > 2;
    if is_last_of_several {
        vec![Edit::drop_last(value)]
    } else if is_field_value(value) {
        vec![Edit::substitute(value, "nil")]
    } else {
        Vec::new()
    }
}
