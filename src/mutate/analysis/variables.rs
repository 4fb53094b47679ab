//! What the way in which a file uses its variables and their fields says about them.

use std::collections::{HashMap, HashSet};

use super::calls::library_function;
use super::{is_comparison, is_tested};
use crate::source::{Kind, Node, Source};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::mutate) enum Type {
    Number,
    String,
    /// A boolean, or a value that is only ever tested.
    Flag,
    Table,
    Function,
}

/// A variable, or a chain of fields that starts at one.
#[derive(PartialEq, Eq, Hash)]
struct Path {
    /// The id of the variable's declaration. A global has none.
    local: Option<usize>,
    text: String,
}

impl Path {
    fn of(node: Node) -> Option<Self> {
        let local = match node.kind() {
            Kind::Declaration => Some(node),
            Kind::Name(_) | Kind::Field(_) | Kind::Index => node.base().declaration(),
            _ => return None,
        };
        Some(Self { local: local.map(Node::id), text: node.path() })
    }
}

#[derive(Default)]
pub(in crate::mutate) struct Variables {
    types: HashMap<Path, Type>,
    /// The ids of the locals that some function writes to, or to whose fields it does.
    written: HashSet<usize>,
}

impl Variables {
    pub(in crate::mutate) fn of(source: &Source) -> Self {
        let mut variables = Self::default();
        // The second round passes on what the first found further down.
        for _ in 0..2 {
            for node in source.root().descendants() {
                variables.learn(node, variables.type_from_use(node));
            }
        }
        for node in source.root().descendants() {
            variables.learn(node, is_tested(node).then_some(Type::Flag));
            if node.is_target() && node.function() != source.root() {
                variables.written.extend(node.base().declaration().map(Node::id));
            }
        }
        variables
    }

    /// The first evidence for a path stands.
    fn learn(&mut self, node: Node, evidence: Option<Type>) {
        let Some(found) = evidence else { return };
        if let Some(path) = Path::of(node) {
            self.types.entry(path).or_insert(found);
        }
    }

    /// The type of an expression or declaration. `None` for a value that is only passed along.
    pub(in crate::mutate) fn type_of(&self, node: Node) -> Option<Type> {
        match node.kind() {
            Kind::Number => Some(Type::Number),
            Kind::String => Some(Type::String),
            Kind::Table => Some(Type::Table),
            Kind::Function => Some(Type::Function),
            Kind::Symbol => matches!(node.text(), b"true" | b"false").then_some(Type::Flag),
            Kind::Parentheses => self.type_of(node.first()),
            Kind::Binary(_) | Kind::Unary(_) => match node.operator() {
                b"and" | b"or" => self.type_of(node.last()),
                b".." => Some(Type::String),
                sign if sign == b"not" || is_comparison(node) => Some(Type::Flag),
                _ => Some(Type::Number),
            },
            Kind::Call => library_function(node)?.starts_with("math.").then_some(Type::Number),
            _ => self.types.get(&Path::of(node)?).copied(),
        }
    }

    /// The type that the code around `node` expects of it, or gives it.
    fn type_from_use(&self, node: Node) -> Option<Type> {
        let user = node.parent();
        let other_side = || if user.first() == node { user.last() } else { user.first() };
        match user.kind() {
            Kind::Call if node.is_prefix() => Some(Type::Function),
            Kind::Field(_) if user.is_prefix() && library_function(user.parent()).is_some() => Some(Type::String),
            Kind::Field(_) | Kind::Index if node.is_prefix() => Some(Type::Table),
            Kind::Call => argument_type(node),
            Kind::Binary(_) | Kind::Unary(_) => match user.operator() {
                b"==" | b"~=" => self.type_of(other_side()),
                b"or" if user.first() == node && !is_tested(user) => self.type_of(user.last()),
                b"and" | b"or" | b"not" | b".." | b"#" => None,
                _ => Some(Type::Number),
            },
            Kind::Assign(1) => self.type_of(other_side()),
            Kind::Local | Kind::LocalFunction if node.kind() == Kind::Declaration => {
                self.type_of(node.initial_value()?)
            }
            _ => None,
        }
    }

    /// Whether the value that a name gives can differ between calls. A constant's cannot, nor a required module's.
    pub(in crate::mutate) fn varies(&self, name: Node) -> bool {
        let Some(local) = name.declaration() else { return !is_in_capitals(name.text()) };
        let is_literal = |value: Node| matches!(value.kind(), Kind::Number | Kind::String);
        let is_fixed = local.function() == local.source.root() || local.initial_value().is_some_and(is_literal);
        !is_fixed || self.is_written(local)
    }

    pub(in crate::mutate) fn is_written(&self, local: Node) -> bool {
        self.written.contains(&local.id())
    }
}

/// Whether a name is written as those of constants are.
pub(in crate::mutate) fn is_in_capitals(name: &[u8]) -> bool {
    !name.iter().any(u8::is_ascii_lowercase)
}

fn argument_type(argument: Node) -> Option<Type> {
    let call = argument.parent();
    let function = library_function(call)?;
    let is_first = call.children().nth(1) == Some(argument);
    match function.split('.').next()? {
        "math" => Some(Type::Number),
        "table" | "pairs" | "ipairs" | "next" if is_first => Some(Type::Table),
        _ => None,
    }
}
