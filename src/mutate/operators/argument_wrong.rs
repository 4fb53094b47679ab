//! A dependency gets a wrong argument: an object for its id, another local of its type, or two in the wrong order.

use super::{Context, Edit, Operator, Rule};
use crate::mutate::analysis::{Type, is_outgoing_call, stands_beside};
use crate::source::{Kind, Node};

pub(super) const OPERATOR: Operator = Operator {
    name: "argument-wrong",
    habit: "Assert every argument that a mock receives, and make mocks answer according to their arguments.",
    rule: Rule::Subtle(faults),
};

fn faults(argument: Node, context: &Context) -> Vec<Vec<Edit>> {
    if !argument.is_argument() || !is_outgoing_call(argument.parent()) {
        return Vec::new();
    }
    let faults = [whole_object(argument, context), other_local(argument, context), swapped(argument, context)];
    faults.into_iter().flatten().collect()
}

/// `send(player.id)` becomes `send(player)`.
fn whole_object(argument: Node, context: &Context) -> Option<Vec<Edit>> {
    if !matches!(argument.field_name()?, b"id" | b"uid" | b"name") {
        return None;
    }
    let object = context.copy(argument.first(), argument)?;
    Some(vec![Edit::replace(argument.span(), object)])
}

/// `send(sender)` becomes `send(target)`, with the nearest local of the same type.
fn other_local(argument: Node, context: &Context) -> Option<Vec<Edit>> {
    let local = argument.declaration()?;
    let own_type = context.variables.type_of(argument);
    let is_like = |other: Node| match own_type {
        // Tables are seldom alike, unless they are declared side by side.
        Some(Type::Table) if other.parent() != local.parent() => false,
        _ => context.variables.type_of(other) == own_type,
    };
    let other = argument
        .locals_in_scope()
        .take_while(|other| other.function() == argument.function())
        .filter(|&other| other.kind() == Kind::Declaration && other.text() != b"_")
        .find(|&other| is_like(other) && !stands_beside(other, argument))?;
    Some(vec![Edit::replace(argument.span(), str::from_utf8(other.text()).ok()?)])
}

/// `send(from, to)` becomes `send(to, from)`.
fn swapped(argument: Node, context: &Context) -> Option<Vec<Edit>> {
    let next = argument.later_siblings().next()?;
    let is_variable = |node: Node| matches!(node.kind(), Kind::Name(_) | Kind::Field(_) | Kind::Index);
    let own_type = context.variables.type_of(argument);
    let are_like = own_type == context.variables.type_of(next) && own_type != Some(Type::Table);
    if !is_variable(argument) || !is_variable(next) || !are_like {
        return None;
    }
    let first = Edit::replace(argument.span(), context.copy(next, argument)?);
    let second = Edit::replace(next.span(), context.copy(argument, next)?);
    Some(vec![first, second])
}
