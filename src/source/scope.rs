//! Which locals are in scope at a place in the syntax tree.

use super::{Kind, Node};

impl<'a> Node<'a> {
    /// The declarations in scope where this node starts, innermost first, with those that an inner one hides. A method
    /// stands for its `self`.
    pub(crate) fn locals_in_scope(self) -> impl Iterator<Item = Self> {
        self.ancestors().flat_map(|node| node.locals_from_parent().into_iter().rev())
    }

    /// The declaration that `name` would refer to where this node starts. A global has none.
    pub(crate) fn lookup(self, name: &[u8]) -> Option<Self> {
        self.locals_in_scope().find(|local| local.local_name() == name)
    }

    /// The name that a declaration brings into scope.
    pub(crate) fn local_name(self) -> &'a [u8] {
        if self.kind() == Kind::Function { b"self" } else { self.text() }
    }

    /// The locals, parameters or loop variables that are its children.
    pub(crate) fn declarations(self) -> impl Iterator<Item = Self> {
        self.children().take_while(|child| child.kind() == Kind::Declaration)
    }

    /// What the parent brings into scope for this child, in the order of the source.
    fn locals_from_parent(self) -> Vec<Self> {
        let parent = self.parent();
        match (parent.kind(), self.kind()) {
            (Kind::Block, _) => declared_by(self.earlier_siblings()),
            (Kind::Function, Kind::Block) if parent.is_method() => {
                std::iter::once(parent).chain(parent.declarations()).collect()
            }
            (Kind::Function | Kind::For, Kind::Block) | (Kind::LocalFunction, Kind::Function) => {
                parent.declarations().collect()
            }
            // The condition after `until` sees the locals of the loop's body.
            (Kind::Repeat, _) if self != parent.first() => declared_by(parent.first().children()),
            _ => Vec::new(),
        }
    }

    fn is_method(self) -> bool {
        self.parent().kind() == Kind::FunctionStatement && self.parent().first().method_name().is_some()
    }
}

fn declared_by<'a>(statements: impl Iterator<Item = Node<'a>>) -> Vec<Node<'a>> {
    let declaring = statements.filter(|statement| matches!(statement.kind(), Kind::Local | Kind::LocalFunction));
    declaring.flat_map(Node::declarations).collect()
}

#[cfg(test)]
mod tests {
    use crate::source::Kind;
    use crate::source::tests::parse;

    #[test]
    fn a_lookup_finds_the_declaration_that_the_parser_bound() {
        let source = parse(
            "local a, b = a, 1 local a = a
            local function f(a) return f, a, b, later end
            local later = function() return later end
            function T:m(b) return self, b, function(self) return self end end
            function T.n() return self end
            for a, c in a, c do local b = a, b, c end
            repeat local d = d until d
            do local e end return a, c, d, e",
        );
        for name in source.root().descendants().filter(|node| matches!(node.kind(), Kind::Name(_))) {
            assert!(name.lookup(name.text()) == name.declaration(), "{} on line {}", name.path(), name.line());
        }
    }
}
