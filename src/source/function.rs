//! Finds and names functions, in every way that Lua declares one.

use std::ops::RangeInclusive;

use anyhow::{Result, bail};

use super::{Kind, Node, Source, Span};
use crate::{files, text};

#[derive(Clone, Debug)]
pub(crate) struct Function {
    /// `T.f`, `T:f` or `f`. An anonymous function's is the number of its line.
    pub name: String,
    /// What a function without a plain name is assigned or handed to, such as `handlers[1001]` or `on("login")`.
    pub alias: Option<String>,
    /// From the bracket before the parameters to `end`.
    pub span: Span,
    /// With the head of its declaration.
    pub lines: RangeInclusive<u32>,
    /// Lua's `linedefined` and `lastlinedefined`.
    pub defined: (u32, u32),
    index: usize,
}

impl Function {
    pub(crate) fn is_anonymous(&self) -> bool {
        self.name.starts_with(|c: char| c.is_ascii_digit())
    }

    pub(crate) fn node<'a>(&self, source: &'a Source) -> Node<'a> {
        Node { source, index: self.index }
    }

    /// The offset just after the parameters' closing bracket.
    pub(crate) fn body_start(&self, source: &Source) -> usize {
        source.code(self.span).find(|(_, text)| **text == *b")").map_or(self.span.end, |(span, _)| span.end)
    }

    /// A digest of the code, which comments and layout do not change.
    pub(crate) fn fingerprint(&self, source: &Source) -> String {
        files::digest(source.code(self.span).map(|(_, text)| text))
    }
}

pub(super) fn find_all(source: &Source) -> Vec<Function> {
    let describe = |node: Node| {
        let (holder, last) = (node.parent(), source.line(node.span().end - 1));
        let start = source.code(node.span()).find(|(_, text)| **text == *b"(").map_or(0, |(span, _)| span.start);
        let name = name(node);
        let first = if name.is_some() { holder.line() } else { node.line() };
        Function {
            alias: name.as_ref().is_none_or(|name| name.contains('?')).then(|| alias(node)).flatten(),
            name: name.unwrap_or_else(|| first.to_string()),
            span: Span { start, end: node.span().end },
            lines: first..=last,
            defined: (if holder.kind() == Kind::FunctionStatement { first } else { source.line(start) }, last),
            index: node.index,
        }
    };
    source.root().descendants().filter(|node| node.kind() == Kind::Function).map(describe).collect()
}

/// What a function or table is assigned to.
fn name(value: Node) -> Option<String> {
    let (holder, own) = (value.parent(), target(value)?.path());
    match (holder.kind() == Kind::Entry).then(|| name(holder.parent())).flatten() {
        _ if own.starts_with(|c: char| c == '?' || c.is_ascii_digit()) => None,
        Some(table) => Some(format!("{table}.{own}")),
        None => Some(own),
    }
}

/// The variable, field or key that a value is assigned to.
fn target(value: Node) -> Option<Node> {
    let holder = value.parent();
    let targets = match holder.kind() {
        Kind::Assign(targets) => targets,
        Kind::Local => holder.children().filter(|child| child.kind() == Kind::Declaration).count(),
        Kind::FunctionStatement | Kind::LocalFunction | Kind::Entry => 1,
        _ => return None,
    };
    let place = holder.children().skip(targets).position(|child| child == value).filter(|&place| place < targets)?;
    holder.children().nth(place)
}

fn alias(value: Node) -> Option<String> {
    let code = |node: Node| {
        let bytes: Vec<_> = node.source.code(node.span()).flat_map(|(_, text)| text.into_owned()).collect();
        String::from_utf8(bytes).ok()
    };
    let holder = value.parent();
    if value.is_argument() {
        let is_label = |argument: &Node| matches!(argument.kind(), Kind::String | Kind::Number | Kind::Field(_));
        let label = value.earlier_siblings().skip(1).find(is_label).and_then(code);
        return Some(format!("{}({})", holder.first().path(), label.unwrap_or_default()));
    }
    let target = code(target(value)?)?;
    match holder.kind() {
        Kind::Entry => Some(format!("{}[{target}]", name(holder.parent()).unwrap_or_default())),
        _ => Some(target),
    }
}

impl Source {
    /// In the order of the source.
    pub(crate) fn functions(&self) -> &[Function] {
        &self.functions
    }

    /// Finds a function by its name, the end of its name, or the number of its first line.
    pub(crate) fn function(&self, selector: &str) -> Result<&Function> {
        let dotted = |name: &str| format!(".{}", name.replace(':', "."));
        let rules: [&dyn Fn(&Function) -> bool; 5] = [
            &|function| function.name == selector,
            &|function| function.alias.as_deref() == Some(selector),
            &|function| dotted(&function.name) == dotted(selector),
            &|function| dotted(&function.name).ends_with(&dotted(selector)),
            &|function| selector.parse() == Ok(*function.lines.start()),
        ];
        for rule in rules {
            let found: Vec<_> = self.functions.iter().filter(|function| rule(function)).collect();
            let outermost = found.first().filter(|first| found.iter().all(|other| first.span.holds(other.span)));
            match (outermost, &found[..]) {
                (_, []) => {}
                (Some(only), _) if found.len() == 1 || selector.parse::<u32>().is_ok() => return Ok(only),
                _ => {
                    let lines: Vec<_> = found.iter().map(|function| function.lines.start().to_string()).collect();
                    bail!(
                        "{}: `{selector}` names the functions on lines {}; give one's line",
                        self.name,
                        lines.join(", ")
                    );
                }
            }
        }
        let near = text::suggest(selector, self.functions.iter().map(|function| function.name.as_str()));
        bail!("{} has no function `{selector}` (give a name, or the number of its first line){near}", self.name)
    }
}

#[cfg(test)]
mod tests {
    use crate::source::tests::parse;

    const FORMS: &str = "function T.a() end\nfunction T.U : b() end\nlocal function c() end\nT.d = function() end\n\
        local H = { e = function() end,\n sub = { ['f'] = function() end } }\nfunction g() end\n\
        on('x', function() end)\nlocal x, h = 1, function() end\nreturn { a = function() end }";

    #[test]
    fn every_form_of_declaration_gets_its_name() {
        let source = parse(FORMS);
        let names: Vec<_> = source.functions().iter().map(|function| function.name.as_str()).collect();
        assert_eq!(names, ["T.a", "T.U:b", "c", "T.d", "H.e", "H.sub.f", "g", "8", "h", "a"]);
        for (selector, line) in [("T.a", 1), ("a", 10), ("U.b", 2), ("f", 6), ("8", 8), ("3", 3)] {
            assert_eq!(*source.function(selector).unwrap().lines.start(), line, "{selector}");
        }
    }

    #[test]
    fn an_anonymous_function_is_found_by_what_it_is_assigned_or_handed_to() {
        let source =
            parse("H[1001] = function() end\nlocal T = { [7] = function() end }\nbus:on( 'x', function() end)");
        for (alias, line) in [("H[1001]", 1), ("T[7]", 2), ("bus:on(\"x\")", 3)] {
            assert_eq!(*source.function(alias).unwrap().lines.start(), line, "{alias}");
        }
    }

    #[test]
    fn a_wrong_or_doubled_name_says_what_to_give() {
        let source = parse("function A.run() end\nfunction B.run() end");
        assert!(source.function("run").unwrap_err().to_string().contains("lines 1, 2"));
        assert!(source.function("A.rnu").unwrap_err().to_string().contains("did you mean `A.run`"));
    }

    #[test]
    fn only_a_change_of_code_changes_the_fingerprint() {
        let of = |text: &str| {
            let source = parse(text);
            source.function("f").unwrap().fingerprint(&source)
        };
        let plain = of("function f(a) a = {1, 'x'} return a end");
        assert_eq!(plain, of("local b\r\nf = function ( a ) -- why\n a = {\n1,\"x\",\n}; return a;\nend"));
        assert_ne!(plain, of("function f(a) a = {1, 'y'} return a end"));
    }
}
