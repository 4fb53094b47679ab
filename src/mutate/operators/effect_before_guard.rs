//! A write or call moves above a guard before it, and so happens on a refusal too.

use super::{Context, Edit, Operator, Rule};
use crate::mutate::analysis::{is_effect, may_refuse};
use crate::source::Node;

pub(super) const OPERATOR: Operator = Operator {
    name: "effect-before-guard",
    habit: "After every refusal, assert that no state changed and that no dependency was called.",
    rule: Rule::Subtle(faults),
};

const GUARDS_PER_SITE: usize = 3;

fn faults(effect: Node, context: &Context) -> Vec<Vec<Edit>> {
    if !is_effect(effect) {
        return Vec::new();
    }
    let guards: Vec<_> = effect.earlier_siblings().filter(|&statement| may_refuse(statement)).collect();
    let nearest = guards.into_iter().rev().take(GUARDS_PER_SITE);
    nearest.filter_map(|guard| context.move_before(effect, guard)).collect()
}
