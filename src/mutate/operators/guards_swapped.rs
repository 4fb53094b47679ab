//! Two guards change places, so that the other refusal wins where both apply.

use super::{Context, Edit, Operator, Rule};
use crate::mutate::analysis::{exclude_each_other, is_guard, lacks_nil_check, may_refuse};
use crate::source::{Kind, Node};

pub(super) const OPERATOR: Operator = Operator {
    name: "guards-swapped",
    habit: "Test inputs that break two rules at once, and assert which refusal wins.",
    rule: Rule::Subtle(faults),
};

const GUARDS_PER_SITE: usize = 2;

fn faults(second: Node, context: &Context) -> Vec<Vec<Edit>> {
    if !is_guard(second) {
        return Vec::new();
    }
    let earlier: Vec<_> = second.earlier_siblings().collect();
    // To pass a write or a call would be a second fault.
    let can_be_passed = |statement: &Node| statement.kind() == Kind::Local || may_refuse(*statement);
    earlier
        .into_iter()
        .rev()
        .take_while(can_be_passed)
        .filter(|&first| may_refuse(first))
        .take(GUARDS_PER_SITE)
        .filter(|&first| order_matters(first, second, context))
        .filter_map(|first| context.move_before(second, first).or_else(|| move_down(first, second, context)))
        .collect()
}

fn order_matters(first: Node, second: Node, context: &Context) -> bool {
    let refuse_alike = context.observable_code(first.last()) == context.observable_code(second.last());
    !refuse_alike && !exclude_each_other(first.first(), second.first())
}

/// The second guard cannot move up if it needs a local between the two, but the first may be able to move down.
fn move_down(first: Node, second: Node, context: &Context) -> Option<Vec<Edit>> {
    let mut passed = first.later_siblings().take_while(|statement| statement.id() <= second.id());
    if passed.any(|statement| lacks_nil_check(statement, first)) {
        return None;
    }
    context.move_after(first, second)
}
