//! The kinds of fault. To add one, write its file and list it here.

mod argument_dropped;
mod argument_wrong;
mod arithmetic;
mod boolean;
mod boundary;
mod break_added;
mod break_removed;
mod call;
mod clause_added;
mod clause_dropped;
mod default;
mod effect_before_guard;
mod effect_copied_to_exit;
mod guard;
mod guards_swapped;
mod logic;
mod loop_cut;
mod negation;
mod neighbour_field_cleared;
mod not;
mod number;
mod order_to_equality;
mod pairs_to_ipairs;
mod related_variable;
mod result_changed;
mod result_dropped;
mod sibling_field;
mod state_after_call;
mod string_changed;
mod swap;
mod usual_value;
mod write;

pub(super) use usual_value::is_candidate as is_worth_observing;

use super::Edit;
use super::context::Context;
use crate::source::Node;

#[derive(Debug)]
pub(crate) struct Operator {
    pub name: &'static str,
    /// The testing habit that catches this kind of fault, as one sentence for the author of a skill.
    pub habit: &'static str,
    pub(super) rule: Rule,
}

/// How an operator finds its faults. A fault is a list of edits, in the order of the source.
#[derive(Clone, Copy, Debug)]
pub(super) enum Rule {
    /// Gives the fault at a node, if that is a site.
    Classic(fn(Node) -> Option<Vec<Edit>>),
    /// Gives any number of faults at a node in a function. Those that touch a log call or change a closure's shape are
    /// dropped afterwards.
    Subtle(fn(Node, &Context) -> Vec<Vec<Edit>>),
}

pub(super) const USUAL_VALUE: &str = usual_value::OPERATOR.name;

/// What a seed picks depends on the order of the classic operators, so that must not change.
pub(super) static OPERATORS: &[Operator] = &[
    negation::OPERATOR,
    boundary::OPERATOR,
    logic::OPERATOR,
    arithmetic::OPERATOR,
    number::OPERATOR,
    boolean::OPERATOR,
    not::OPERATOR,
    default::OPERATOR,
    write::OPERATOR,
    guard::OPERATOR,
    call::OPERATOR,
    loop_cut::OPERATOR,
    break_removed::OPERATOR,
    clause_added::OPERATOR,
    usual_value::OPERATOR,
    neighbour_field_cleared::OPERATOR,
    guards_swapped::OPERATOR,
    related_variable::OPERATOR,
    sibling_field::OPERATOR,
    order_to_equality::OPERATOR,
    effect_before_guard::OPERATOR,
    break_added::OPERATOR,
    effect_copied_to_exit::OPERATOR,
    argument_wrong::OPERATOR,
    argument_dropped::OPERATOR,
    clause_dropped::OPERATOR,
    result_dropped::OPERATOR,
    result_changed::OPERATOR,
    string_changed::OPERATOR,
    state_after_call::OPERATOR,
    pairs_to_ipairs::OPERATOR,
];

impl Operator {
    /// `None` for the kind of a curator's own fault.
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        OPERATORS.iter().find(|operator| operator.name == name)
    }

    pub(crate) fn is_subtle(&self) -> bool {
        matches!(self.rule, Rule::Subtle(_))
    }
}
