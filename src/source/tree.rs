//! The syntax tree that operators, lints and the scan read. It is flat, so no walk over it can overflow the stack.

use super::{Source, Span};

/// Each variant says what its children are, in the order of the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Statements.
    Block,
    /// Declarations, then values.
    Local,
    /// This many targets, then values.
    Assign(usize),
    /// A call.
    CallStatement,
    /// A name or field, and a function.
    FunctionStatement,
    /// A declaration and a function.
    LocalFunction,
    /// Conditions each followed by a block, and perhaps one more block.
    If,
    /// A condition and a block.
    While,
    /// A block and a condition.
    Repeat,
    /// Declarations, values and a block.
    For,
    /// A block.
    Do,
    /// Values.
    Return,
    Break,
    Goto,
    Label,
    /// The name of a local or parameter, where it is declared.
    Declaration,
    /// With the index of its declaration; a global has none.
    Name(Option<usize>),
    /// An object. The span is the name after `.` or `:`.
    Field(Span),
    /// An object and a key.
    Index,
    /// What is called, then arguments.
    Call,
    /// Two operands. The span is the operator.
    Binary(Span),
    /// An operand. The span is the operator.
    Unary(Span),
    Parentheses,
    /// Entries.
    Table,
    /// Perhaps a key, then a value.
    Entry,
    /// A bare name as the key of an entry.
    Key,
    /// Declarations and a block. In a statement that declares it, it starts at its parameters.
    Function,
    Number,
    String,
    /// `true`, `false`, `nil` or `...`.
    Symbol,
}

/// Entries are in pre-order, so a node's descendants are the entries from it up to `after`.
#[derive(Debug)]
pub(super) struct Entry {
    pub kind: Kind,
    pub span: Span,
    pub parent: usize,
    pub after: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    pub source: &'a Source,
    pub(super) index: usize,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl Source {
    /// The file's block.
    pub(crate) fn root(&self) -> Node<'_> {
        Node { source: self, index: 0 }
    }

    /// The last node that starts at or before `offset`. Every node that holds the offset is among its ancestors.
    pub(crate) fn node_before(&self, offset: usize) -> Node<'_> {
        Node { source: self, index: self.nodes.partition_point(|entry| entry.span.start <= offset) - 1 }
    }

    /// The innermost node that holds `span`.
    pub(crate) fn node_around(&self, span: Span) -> Node<'_> {
        self.node_before(span.start).ancestors().find(|node| node.span().holds(span)).unwrap_or(self.root())
    }
}

impl<'a> Node<'a> {
    fn entry(self) -> &'a Entry {
        &self.source.nodes[self.index]
    }

    fn at(self, index: usize) -> Self {
        Self { index, ..self }
    }

    /// Its number among the file's nodes, in the order of the source. Layout and comments do not change it.
    pub(crate) fn id(self) -> usize {
        self.index
    }

    pub(crate) fn kind(self) -> Kind {
        self.entry().kind
    }

    pub(crate) fn span(self) -> Span {
        self.entry().span
    }

    pub(crate) fn text(self) -> &'a [u8] {
        self.source.text(self.span())
    }

    pub(crate) fn line(self) -> u32 {
        self.source.line(self.span().start)
    }

    /// The root is its own parent.
    pub(crate) fn parent(self) -> Self {
        self.at(self.entry().parent)
    }

    /// Itself first, the root last.
    pub(crate) fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |node| (node.index > 0).then(|| node.parent()))
    }

    /// Itself first, in the order of the source.
    pub(crate) fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index..self.entry().after).map(move |index| self.at(index))
    }

    /// Like `descendants`, but without what is inside inner functions.
    pub(crate) fn own_descendants(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), move |&node| {
            let is_inner_function = node != self && node.kind() == Kind::Function;
            let next = if is_inner_function { node.entry().after } else { node.index + 1 };
            (next < self.entry().after).then(|| self.at(next))
        })
    }

    pub(crate) fn children(self) -> impl Iterator<Item = Self> {
        let within = move |index| (index < self.entry().after).then(|| self.at(index));
        std::iter::successors(within(self.index + 1), move |child| within(child.entry().after))
    }

    /// In the order of the source.
    pub(crate) fn earlier_siblings(self) -> impl Iterator<Item = Self> {
        self.parent().children().take_while(move |sibling| sibling.index < self.index)
    }

    /// In the order of the source.
    pub(crate) fn later_siblings(self) -> impl Iterator<Item = Self> {
        let end = self.parent().entry().after;
        let next = move |node: &Self| (node.entry().after < end).then(|| self.at(node.entry().after));
        std::iter::successors(next(&self), next)
    }

    /// For a kind that always has children.
    pub(crate) fn first(self) -> Self {
        self.at(self.index + 1)
    }

    /// Itself, if it has no children.
    pub(crate) fn last(self) -> Self {
        self.children().last().unwrap_or(self)
    }

    pub(crate) fn is_statement(self) -> bool {
        self.index > 0 && self.parent().kind() == Kind::Block
    }

    /// The innermost statement that holds it, or is it; else the root.
    pub(crate) fn statement(self) -> Self {
        self.ancestors().find(|node| node.is_statement()).unwrap_or(self.at(0))
    }

    /// Whether the two are the same code, however each is laid out.
    pub(crate) fn is_same_code(self, other: Self) -> bool {
        let size = |node: Self| node.entry().after - node.index;
        let code = |node: Self| self.source.code(node.span()).map(|(_, text)| text);
        size(self) == size(other) && code(self).eq(code(other))
    }

    /// Whether the code of `part` occurs in it.
    pub(crate) fn mentions(self, part: Self) -> bool {
        self.descendants().any(|inner| inner.kind() != Kind::Key && inner.is_same_code(part))
    }

    /// Of a binary or unary expression; otherwise empty.
    pub(crate) fn operator(self) -> &'a [u8] {
        if let Kind::Binary(span) | Kind::Unary(span) = self.kind() { self.source.text(span) } else { b"" }
    }

    /// Where a name was declared. A method's `self` gives the function.
    pub(crate) fn declaration(self) -> Option<Self> {
        if let Kind::Name(index) = self.kind() { index.map(|index| self.at(index)) } else { None }
    }

    /// The innermost function that holds it, or is it; else the root.
    pub(crate) fn function(self) -> Self {
        self.ancestors().find(|node| node.kind() == Kind::Function).unwrap_or(self.at(0))
    }

    /// The innermost function that holds it, and is not it; else the root.
    pub(crate) fn enclosing_function(self) -> Self {
        self.parent().function()
    }

    /// The start of a chain of fields and calls: `a` in `a.b[c]:d()`.
    pub(crate) fn base(mut self) -> Self {
        while matches!(self.kind(), Kind::Field(_) | Kind::Index | Kind::Call) {
            self = self.first();
        }
        self
    }

    /// What an assignment writes to; nothing for other kinds.
    pub(crate) fn targets(self) -> impl Iterator<Item = Self> {
        self.children().take(if let Kind::Assign(count) = self.kind() { count } else { 0 })
    }

    /// Whether an assignment or a function statement writes to it.
    pub(crate) fn is_target(self) -> bool {
        let parent = self.parent();
        let names_function = parent.kind() == Kind::FunctionStatement && parent.first() == self;
        names_function || parent.targets().any(|target| target == self)
    }

    /// Whether it is indexed or called: `a` in `a.b`, `a[b]` and `a(b)`.
    pub(crate) fn is_prefix(self) -> bool {
        let parent = self.parent();
        matches!(parent.kind(), Kind::Field(_) | Kind::Index | Kind::Call) && parent.first() == self
    }

    /// Whether it is an argument of its parent.
    pub(crate) fn is_argument(self) -> bool {
        self.parent().kind() == Kind::Call && !self.is_prefix()
    }

    /// `b` in `a.b` and `a:b`.
    pub(crate) fn field_name(self) -> Option<&'a [u8]> {
        if let Kind::Field(name) = self.kind() { Some(self.source.text(name)) } else { None }
    }

    /// `b` in `a:b`.
    pub(crate) fn method_name(self) -> Option<&'a [u8]> {
        let name = self.field_name()?;
        let (_, mark) = self.source.code(Span { start: self.first().span().end, ..self.span() }).next()?;
        (*mark == *b":").then_some(name)
    }

    /// Whether a declaration is followed by `<const>` or `<close>`.
    pub(crate) fn has_attribute(self) -> bool {
        let rest = Span { start: self.span().end, end: self.source.bytes().len() };
        self.source.code(rest).next().is_some_and(|(_, text)| *text == *b"<")
    }

    /// The expression that a local was given where it was declared.
    pub(crate) fn initial_value(self) -> Option<Self> {
        let statement =
            Some(self.parent()).filter(|parent| matches!(parent.kind(), Kind::Local | Kind::LocalFunction))?;
        let place = statement.children().position(|child| child == self)?;
        statement.children().filter(|child| child.kind() != Kind::Declaration).nth(place)
    }

    /// A name with its fields, such as `a.b:c`, however it is laid out. Anything else in the chain is `?`.
    pub(crate) fn path(mut self) -> String {
        let mut parts = Vec::new();
        loop {
            match self.kind() {
                Kind::Field(name) => {
                    let between = self.source.code(Span { start: self.first().span().end, end: name.start });
                    parts.push(
                        [&between.flat_map(|(_, mark)| mark.into_owned()).collect::<Vec<_>>(), self.source.text(name)]
                            .concat(),
                    );
                }
                Kind::Index => parts.push([b".", self.last().string().unwrap_or(b"?")].concat()),
                Kind::Name(_) | Kind::Declaration | Kind::Key => break parts.push(self.text().to_owned()),
                _ => break parts.push(self.string().unwrap_or(b"?").to_owned()),
            }
            self = self.first();
        }
        parts.reverse();
        String::from_utf8_lossy(&parts.concat()).into_owned()
    }

    /// What stands between a string's quotes.
    pub(crate) fn string(self) -> Option<&'a [u8]> {
        match (self.kind(), self.text()) {
            (Kind::String, [b'"' | b'\'', inner @ .., _]) => Some(inner),
            _ => None,
        }
    }
}
