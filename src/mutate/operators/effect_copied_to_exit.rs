//! An effect of a later path also happens before an early `return` or `error`.

use super::{Context, Edit, Operator, Rule};
use crate::mutate::analysis::{is_effect, is_exit, statements_after};
use crate::source::{Kind, Node};

pub(super) const OPERATOR: Operator = Operator {
    name: "effect-copied-to-exit",
    habit: "On every early exit, assert that the effects of the normal path did not happen.",
    rule: Rule::Subtle(faults),
};

const EFFECTS_PER_SITE: usize = 2;

fn faults(exit: Node, context: &Context) -> Vec<Vec<Edit>> {
    let branch = exit.parent();
    if !is_exit(exit) || branch.parent().kind() != Kind::If {
        return Vec::new();
    }
    statements_after(branch.parent())
        .into_iter()
        .filter(|&later| is_effect(later) && !branch.mentions(later))
        .filter_map(|effect| context.copy(effect, exit))
        .take(EFFECTS_PER_SITE)
        .map(|effect| vec![Edit::before(exit, &effect)])
        .collect()
}
