//! State that is marked before an outgoing call is marked after it, so that the call sees, saves or re-enters the old
//! state.
//!
//! A mark is a write to something that a condition of the function has tested. The order of other writes and calls is
//! seldom behaviour.

use super::{Context, Edit, Operator, Rule};
use crate::mutate::analysis::{is_condition, is_effect, is_outgoing_call};
use crate::source::{Kind, Node};

pub(super) const OPERATOR: Operator = Operator {
    name: "state-after-call",
    habit: "Look at the state from inside a mock, or call the function again from there, as if the call had yielded.",
    rule: Rule::Subtle(faults),
};

fn faults(write: Node, context: &Context) -> Vec<Vec<Edit>> {
    if write.kind() != Kind::Assign(1) || !is_effect(write) || !was_tested(write.first()) {
        return Vec::new();
    }
    let call = next_outgoing_call(write, context);
    Vec::from_iter(call.and_then(|call| context.move_after(write, call)))
}

fn was_tested(state: Node) -> bool {
    let earlier = state.function().own_descendants().take_while(|&node| node != state);
    earlier.filter(|&node| is_condition(node)).any(|condition| condition.mentions(state))
}

/// The next statement that calls out, if the write can pass it and all before it without changing what they compute.
fn next_outgoing_call<'a>(write: Node<'a>, context: &Context) -> Option<Node<'a>> {
    let can_be_passed = |statement: &Node| {
        let is_simple = matches!(statement.kind(), Kind::Local | Kind::Assign(_) | Kind::CallStatement);
        let mut changed = statement.declarations().chain(statement.targets());
        is_simple && !statement.mentions(write.first()) && !changed.any(|variable| write.mentions(variable))
    };
    write.later_siblings().take_while(can_be_passed).find(|&statement| calls_out(statement, context))
}

/// Whether the statement is little more than a call to a dependency, and not a mere query such as `local t = now()`.
fn calls_out(statement: Node, context: &Context) -> bool {
    let call = statement.last();
    let may_act = match statement.kind() {
        Kind::CallStatement => true,
        Kind::Local => call.children().count() > 1,
        _ => false,
    };
    may_act && is_outgoing_call(call) && context.may_be_site(call)
}
