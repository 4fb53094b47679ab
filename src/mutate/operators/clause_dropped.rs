//! A condition loses a clause: `a and b` becomes `a`, or `b`.

use super::{Context, Edit, Operator, Rule, swap};
use crate::mutate::analysis::{is_comparison, is_logic, is_tested};
use crate::mutate::edit::must_stay;
use crate::source::{Node, Span};

pub(super) const OPERATOR: Operator = Operator {
    name: "clause-dropped",
    habit: "For each clause of a condition, test a case in which that clause alone decides.",
    rule: Rule::Subtle(faults),
};

fn faults(clause: Node, _: &Context) -> Vec<Vec<Edit>> {
    let joint = clause.parent();
    // In `a and b and c` the clauses are dropped one at a time.
    if !is_logic(joint) || clause.operator() == joint.operator() || !joins_clauses(joint) {
        return Vec::new();
    }
    if must_stay(clause) {
        let neutral = if joint.operator() == b"and" { "true" } else { "false" };
        return vec![Edit::substitute(clause, neutral)];
    }
    let (left, right) = (joint.first(), joint.last());
    let edits = if clause == left {
        let dropped = Edit::replace(Span { start: left.span().start, end: right.span().start }, "");
        [vec![dropped], swap::one_value(right, joint)].concat()
    } else {
        let dropped = Edit::replace(Span { start: left.span().end, end: right.span().end }, "");
        [swap::one_value(left, joint), vec![dropped]].concat()
    };
    vec![edits]
}

/// Whether the `and` or `or` makes a condition, and not a default or a choice of values.
fn joins_clauses(joint: Node) -> bool {
    is_tested(joint) || is_comparison(joint.last()) || joint.last().operator() == b"not"
}
