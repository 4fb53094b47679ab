//! Turns full_moon's tree into the flat one, and binds each name to its declaration.

use anyhow::{Result, bail};
use full_moon::ast::{
    Block, Call, Expression, Field, FunctionArgs, FunctionBody, FunctionDeclaration, Index, LastStmt, LuaVersion,
    Parameter, Prefix, Stmt, Suffix, TableConstructor, Var,
};
use full_moon::tokenizer::TokenReference;

use super::tree::{Entry, Kind};
use super::{Source, Span, mask};

/// Enough for the 200 levels that Lua allows, in an unoptimised build.
const STACK: usize = 64 << 20;
/// Dropping full_moon's tree recurses once for each link of a chain, which takes two tokens.
const STACK_PER_TOKEN: usize = 128;

/// It parses on a thread of its own, whose stack is large enough.
pub(super) fn lower(source: &Source) -> Result<Vec<Entry>> {
    let thread = std::thread::Builder::new().stack_size(STACK + source.tokens.len() * STACK_PER_TOKEN);
    std::thread::scope(|scope| {
        let parsing = thread.spawn_scoped(scope, || parse(source))?;
        parsing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn parse(source: &Source) -> Result<Vec<Entry>> {
    let version = if cfg!(feature = "lua51") { LuaVersion::lua51() } else { LuaVersion::lua54() };
    let parsed = full_moon::parse_fallible(&mask::mask(source), version);
    if let Some(error) = parsed.errors().first() {
        let line = source.line(error.range().0.bytes());
        bail!("{}:{line}: Lua takes this but evalsuite cannot parse it: {}", source.name, error.error_message());
    }
    let mut tree = Builder { source, nodes: Vec::new(), open: 0, scope: Vec::new(), last_start: 0 };
    tree.block(parsed.ast().nodes());
    tree.nodes[0].span = Span { start: 0, end: source.bytes.len() };
    Ok(tree.nodes)
}

struct Builder<'a> {
    source: &'a Source,
    nodes: Vec<Entry>,
    /// The node that gets the next child.
    open: usize,
    /// The locals in sight, innermost last.
    scope: Vec<(&'a [u8], usize)>,
    last_start: usize,
}

fn span(token: &TokenReference) -> Span {
    Span { start: token.token().start_position().bytes(), end: token.token().end_position().bytes() }
}

impl Builder<'_> {
    fn begin(&mut self, kind: Kind) -> usize {
        self.nodes.push(Entry { kind, span: Span { start: usize::MAX, end: 0 }, parent: self.open, after: 0 });
        self.open = self.nodes.len() - 1;
        self.open
    }

    /// A node spans its children and the tokens that it covers. An empty block has an empty span that keeps starts in
    /// order.
    fn end(&mut self) {
        let after = self.nodes.len();
        let node = &mut self.nodes[self.open];
        (node.after, self.open) = (after, node.parent);
        match node.span {
            own if own.start <= own.end => self.widen(own),
            _ => self.nodes[after - 1].span = Span::at(self.last_start),
        }
    }

    fn widen(&mut self, by: Span) {
        let own = &mut self.nodes[self.open].span;
        *own = Span { start: own.start.min(by.start), end: own.end.max(by.end) };
    }

    fn cover(&mut self, token: &TokenReference) {
        self.widen(span(token));
    }

    fn node(&mut self, kind: Kind, tokens: &[&TokenReference], children: impl FnOnce(&mut Self)) -> usize {
        let index = self.begin(kind);
        tokens.iter().for_each(|token| self.cover(token));
        self.last_start = tokens.first().map_or(self.last_start, |first| span(first).start);
        children(self);
        self.end();
        index
    }

    fn leaf(&mut self, kind: Kind, token: &TokenReference) -> usize {
        self.node(kind, &[token], |_| {})
    }

    fn name(&mut self, token: &TokenReference) {
        let name = self.source.text(span(token));
        self.leaf(Kind::Name(self.scope.iter().rfind(|(known, _)| *known == name).map(|local| local.1)), token);
    }

    fn declare<'t>(
        &mut self,
        names: impl IntoIterator<Item = &'t TokenReference>,
        before_sight: impl FnOnce(&mut Self),
    ) {
        let declare = |name| (self.source.text(span(name)), self.leaf(Kind::Declaration, name));
        let locals: Vec<_> = names.into_iter().map(declare).collect();
        before_sight(self);
        self.scope.extend(locals);
    }

    fn scoped(&mut self, inside: impl FnOnce(&mut Self)) {
        let outer = self.scope.len();
        inside(self);
        self.scope.truncate(outer);
    }

    fn block(&mut self, block: &Block) {
        self.scoped(|tree| tree.statements(block));
    }

    fn statements(&mut self, block: &Block) {
        self.node(Kind::Block, &[], |tree| {
            block.stmts().for_each(|statement| tree.statement(statement));
            if let Some(LastStmt::Return(last)) = block.last_stmt() {
                tree.node(Kind::Return, &[last.token()], |tree| tree.values(last.returns()));
            }
        });
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Assignment(it) => match it.variables().iter().next() {
                Some(Var::Name(masked)) if self.source.bytes[span(masked).end] == b'r' => {
                    let start = span(masked).start;
                    self.node(Kind::Break, &[masked], |tree| tree.widen(Span::at(start + "break".len())))
                }
                _ => self.node(Kind::Assign(it.variables().len()), &[], |tree| {
                    it.variables().iter().for_each(|target| tree.variable(target));
                    tree.values(it.expressions());
                }),
            },
            Stmt::LocalAssignment(it) => self.node(Kind::Local, &[it.local_token()], |tree| {
                it.attributes().flatten().for_each(|attribute| tree.cover(attribute.brackets().tokens().1));
                tree.declare(it.names(), |tree| tree.values(it.expressions()));
            }),
            Stmt::FunctionCall(it) => {
                self.node(Kind::CallStatement, &[], |tree| tree.chain(it.prefix(), it.suffixes()))
            }
            Stmt::FunctionDeclaration(it) => {
                self.node(Kind::FunctionStatement, &[it.function_token()], |tree| tree.named_function(it))
            }
            Stmt::LocalFunction(it) => self.node(Kind::LocalFunction, &[it.local_token()], |tree| {
                tree.declare([it.name()], |_| {});
                tree.function(it.body(), None, false);
            }),
            Stmt::If(it) => self.node(Kind::If, &[it.if_token(), it.end_token()], |tree| {
                let others = it.else_if().into_iter().flatten().map(|other| (other.condition(), other.block()));
                for (condition, block) in [(it.condition(), it.block())].into_iter().chain(others) {
                    tree.value(condition);
                    tree.block(block);
                }
                it.else_block().into_iter().for_each(|block| tree.block(block));
            }),
            Stmt::While(it) => self.node(Kind::While, &[it.while_token(), it.end_token()], |tree| {
                tree.value(it.condition());
                tree.block(it.block());
            }),
            Stmt::Repeat(it) => self.node(Kind::Repeat, &[it.repeat_token()], |tree| {
                tree.scoped(|tree| {
                    tree.statements(it.block());
                    tree.value(it.until());
                });
            }),
            Stmt::NumericFor(it) => {
                let values = [it.start(), it.end()].into_iter().chain(it.step());
                self.for_loop([it.for_token(), it.end_token()], [it.index_variable()], values, it.block())
            }
            Stmt::GenericFor(it) => {
                self.for_loop([it.for_token(), it.end_token()], it.names(), it.expressions(), it.block())
            }
            Stmt::Do(it) => self.node(Kind::Do, &[it.do_token(), it.end_token()], |tree| tree.block(it.block())),
            Stmt::Goto(it) => self.node(Kind::Goto, &[it.goto_token(), it.label_name()], |_| {}),
            Stmt::Label(it) => self.node(Kind::Label, &[it.left_colons(), it.right_colons()], |_| {}),
            _ => unreachable!("only Luau has other statements"),
        };
    }

    fn for_loop<'t>(
        &mut self,
        ends: [&TokenReference; 2],
        names: impl IntoIterator<Item = &'t TokenReference>,
        values: impl IntoIterator<Item = &'t Expression>,
        block: &Block,
    ) -> usize {
        self.node(Kind::For, &ends, |tree| {
            tree.scoped(|tree| {
                tree.declare(names, |tree| tree.values(values));
                tree.block(block);
            });
        })
    }

    fn named_function(&mut self, it: &FunctionDeclaration) {
        let names: Vec<_> = it.name().names().iter().chain(it.name().method_name()).collect();
        names[1..].iter().rev().for_each(|name| _ = self.begin(Kind::Field(span(name))));
        self.name(names[0]);
        for name in &names[1..] {
            self.cover(name);
            self.end();
        }
        self.function(it.body(), None, it.name().method_name().is_some());
    }

    /// A function that is a value starts at its `keyword`.
    fn function(&mut self, body: &FunctionBody, keyword: Option<&TokenReference>, is_method: bool) {
        let start = keyword.unwrap_or(body.parameters_parentheses().tokens().0);
        self.node(Kind::Function, &[start, body.end_token()], |tree| {
            tree.scoped(|tree| {
                tree.scope.extend(is_method.then_some((&b"self"[..], tree.open)));
                let named = body
                    .parameters()
                    .iter()
                    .filter_map(|it| if let Parameter::Name(name) = it { Some(name) } else { None });
                tree.declare(named, |_| {});
                tree.block(body.block());
            });
        });
    }

    fn values<'t>(&mut self, values: impl IntoIterator<Item = &'t Expression>) {
        values.into_iter().for_each(|value| self.value(value));
    }

    /// Chains lean left and may be long, so they are walked in a loop.
    fn value(&mut self, mut value: &Expression) {
        let mut rights = Vec::new();
        while let Expression::BinaryOperator { lhs, binop, rhs } = value {
            self.begin(Kind::Binary(span(binop.token())));
            rights.push(rhs);
            value = lhs;
        }
        match value {
            Expression::Parentheses { contained, expression } => {
                self.node(Kind::Parentheses, &<[_; 2]>::from(contained.tokens()), |tree| tree.value(expression));
            }
            Expression::UnaryOperator { unop, expression } => {
                self.node(Kind::Unary(span(unop.token())), &[unop.token()], |tree| tree.value(expression));
            }
            Expression::Function(it) => self.function(it.body(), Some(it.function_token()), false),
            Expression::FunctionCall(it) => self.chain(it.prefix(), it.suffixes()),
            Expression::TableConstructor(it) => self.table(it),
            Expression::Var(it) => self.variable(it),
            Expression::Number(token) => _ = self.leaf(Kind::Number, token),
            Expression::String(token) => _ = self.leaf(Kind::String, token),
            Expression::Symbol(token) => _ = self.leaf(Kind::Symbol, token),
            _ => unreachable!("only Luau has other expressions"),
        }
        for right in rights.into_iter().rev() {
            self.value(right);
            self.end();
        }
    }

    fn variable(&mut self, variable: &Var) {
        match variable {
            Var::Name(name) => self.name(name),
            Var::Expression(it) => self.chain(it.prefix(), it.suffixes()),
            _ => unreachable!("there are no other variables"),
        }
    }

    fn chain<'t>(&mut self, prefix: &Prefix, suffixes: impl Iterator<Item = &'t Suffix>) {
        let suffixes: Vec<_> = suffixes.collect();
        for suffix in suffixes.iter().rev() {
            self.begin(match suffix {
                Suffix::Index(Index::Dot { name, .. }) => Kind::Field(span(name)),
                Suffix::Index(_) => Kind::Index,
                _ => Kind::Call,
            });
            if let Suffix::Call(Call::MethodCall(method)) = suffix {
                self.begin(Kind::Field(span(method.name())));
            }
        }
        match prefix {
            Prefix::Name(name) => self.name(name),
            Prefix::Expression(value) => self.value(value),
            _ => unreachable!("there are no other prefixes"),
        }
        for suffix in suffixes {
            match suffix {
                Suffix::Index(Index::Dot { name, .. }) => self.cover(name),
                Suffix::Index(Index::Brackets { brackets, expression }) => {
                    self.value(expression);
                    self.cover(brackets.tokens().1);
                }
                Suffix::Call(Call::AnonymousCall(arguments)) => self.arguments(arguments),
                Suffix::Call(Call::MethodCall(method)) => {
                    self.cover(method.name());
                    self.end();
                    self.arguments(method.args());
                }
                _ => unreachable!("only Luau has other suffixes"),
            }
            self.end();
        }
    }

    fn arguments(&mut self, arguments: &FunctionArgs) {
        match arguments {
            FunctionArgs::Parentheses { parentheses, arguments } => {
                self.values(arguments);
                self.cover(parentheses.tokens().1);
            }
            FunctionArgs::String(token) => _ = self.leaf(Kind::String, token),
            FunctionArgs::TableConstructor(table) => self.table(table),
            _ => unreachable!("there are no other arguments"),
        }
    }

    fn table(&mut self, table: &TableConstructor) {
        self.node(Kind::Table, &<[_; 2]>::from(table.braces().tokens()), |tree| {
            for field in table.fields() {
                tree.node(Kind::Entry, &[], |tree| match field {
                    Field::ExpressionKey { brackets, key, value, .. } => {
                        tree.cover(brackets.tokens().0);
                        tree.values([&**key, &**value]);
                    }
                    Field::NameKey { key, value, .. } => {
                        tree.leaf(Kind::Key, key);
                        tree.value(value);
                    }
                    Field::NoKey(value) => tree.value(value),
                    _ => unreachable!("only Cfx has other fields"),
                });
            }
        });
    }
}
