//! A field becomes another of its object and type, or its namesake in another object: `a.x` becomes `a.y` or `b.x`.

use super::{Context, Edit, Operator, Rule};
use crate::mutate::analysis::{
    Type, calls_beyond_library, has_default, is_in_capitals, is_read, nearest, stands_beside,
};
use crate::source::{Kind, Node};

pub(super) const OPERATOR: Operator = Operator {
    name: "sibling-field",
    habit: "Give every field of a fixture a value of its own, so that no two can be mistaken for each other.",
    rule: Rule::Subtle(faults),
};

const FIELDS_PER_SITE: usize = 2;

fn faults(field: Node, context: &Context) -> Vec<Vec<Edit>> {
    let Some(name) = field.field_name() else { return Vec::new() };
    // A wrong error code is the fault of `result-changed`.
    let is_result_code = field.parent().kind() == Kind::Return && is_in_capitals(name);
    if !is_read(field) || is_result_code || calls_beyond_library(field) {
        return Vec::new();
    }
    let is_field = |other: Node| other.field_name().is_some() && !other.is_prefix();
    let same_object = nearest(field, |other| is_field(other) && other.first().is_same_code(field.first()));
    let same_name = nearest(field, |other| is_field(other) && other.field_name() == Some(name));

    let mut faults = Vec::new();
    for siblings in [same_object, same_name] {
        let fitting = siblings.into_iter().filter(|&other| fits(other, field, context));
        let codes = fitting.filter_map(|other| context.copy(other, field)).take(FIELDS_PER_SITE);
        faults.extend(codes.map(|code| vec![Edit::replace(field.span(), code)]));
    }
    faults
}

fn fits(other: Node, field: Node, context: &Context) -> bool {
    let would_lose_default = has_default(other) && !has_default(field);
    let is_like = match (context.variables.type_of(field), context.variables.type_of(other)) {
        (None, _) | (_, None) if field.field_name() == other.field_name() => true,
        // Two tables seldom have the same fields.
        (Some(Type::Table), _) => field.field_name() == other.field_name(),
        (one, other) => one == other,
    };
    is_like && !would_lose_default && !stands_beside(other, field) && !calls_beyond_library(other)
}
