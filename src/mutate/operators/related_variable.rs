//! A local becomes one that its value came from or goes to: after `local seconds = math.min(away, cap)`, `seconds` is
//! mistaken for `away` or `cap`, and each of those for `seconds`.

use super::{Context, Edit, Operator, Rule};
use crate::mutate::analysis::{Type, is_read, is_tested, stands_beside};
use crate::source::{Kind, Node};

pub(super) const OPERATOR: Operator = Operator {
    name: "related-variable",
    habit: "Choose inputs for which a value differs from those that it is derived from, such as one above its cap.",
    rule: Rule::Subtle(faults),
};

const VARIABLES_PER_SITE: usize = 2;

fn faults(name: Node, context: &Context) -> Vec<Vec<Edit>> {
    let Some(local) = own_local(name).filter(|_| is_read(name)) else { return Vec::new() };
    // In a test of its presence, any other value would mostly just mean `true`.
    if is_tested(name) && context.variables.type_of(name) != Some(Type::Flag) {
        return Vec::new();
    }
    let mut related = Vec::new();
    for statement in name.function().own_descendants() {
        let Some((result, inputs)) = derivation(statement, context) else { continue };
        if result == local {
            related.extend(inputs);
        } else if inputs.contains(&local) {
            related.push(result);
        }
    }
    related.sort_by_key(|other| std::cmp::Reverse(other.id()));
    related.dedup();
    related
        .into_iter()
        .filter(|&other| other != local && name.lookup(other.text()) == Some(other))
        .filter(|&other| !stands_beside(other, name) && could_be_confused(local, other, context))
        .filter_map(|other| str::from_utf8(other.text()).ok())
        .take(VARIABLES_PER_SITE)
        .map(|other| vec![Edit::replace(name.span(), other)])
        .collect()
}

/// The local that a statement sets, and the locals that its value is made from.
fn derivation<'a>(statement: Node<'a>, context: &Context) -> Option<(Node<'a>, Vec<Node<'a>>)> {
    let result = match statement.kind() {
        Kind::Local if statement.declarations().count() == 1 => statement.first(),
        Kind::Assign(1) => own_local(statement.first())?,
        _ => return None,
    };
    let value = statement.last();
    let is_mere_alias = matches!(value.kind(), Kind::Name(_)) && !context.variables.is_written(result);
    let inputs = value.own_descendants().filter(|&part| is_read(part)).filter_map(own_local);
    (!is_mere_alias).then(|| (result, inputs.collect()))
}

fn own_local(name: Node) -> Option<Node> {
    name.declaration().filter(|local| local.kind() == Kind::Declaration && local.function() == name.function())
}

fn could_be_confused(one: Node, other: Node, context: &Context) -> bool {
    match (context.variables.type_of(one), context.variables.type_of(other)) {
        (None, Some(known)) | (Some(known), None) => matches!(known, Type::Number | Type::String),
        (one, other) => one == other,
    }
}
