//! A string that names something, such as a state, a key or an event, loses its last character.

use super::{Context, Edit, Operator, Rule};
use crate::mutate::analysis::is_library_call;
use crate::source::Node;

pub(super) const OPERATOR: Operator = Operator {
    name: "string-changed",
    habit: "Assert the exact names, keys and states that are stored, returned or passed on.",
    rule: Rule::Subtle(faults),
};

fn faults(node: Node, _: &Context) -> Vec<Vec<Edit>> {
    let Some(name) = node.string().filter(|content| is_name(content)) else { return Vec::new() };
    if is_for_library(node) {
        return Vec::new();
    }
    let quote = char::from(node.text()[0]);
    let misspelt = String::from_utf8_lossy(&name[..name.len() - 1]);
    vec![vec![Edit::replace(node.span(), format!("{quote}{misspelt}{quote}"))]]
}

/// Text for people has spaces or punctuation, or is not ASCII.
fn is_name(content: &[u8]) -> bool {
    let is_name_byte = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.:/".contains(byte);
    content.len() > 1 && content.iter().all(is_name_byte) && content.iter().any(u8::is_ascii_alphabetic)
}

/// Whether it is a pattern, or the name of a module or of a type. A slip in one of those fails at once.
fn is_for_library(string: Node) -> bool {
    let user = string.parent();
    is_library_call(user) || user.operator() != b".." && user.children().any(is_library_call)
}
