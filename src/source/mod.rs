//! Lua source: its bytes, its syntax tree, and its functions.

mod chain;
mod compiler;
mod dialect;
mod function;
mod lexer;
mod log_calls;
mod lower;
mod mask;
mod scope;
mod tree;

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use anyhow::{Result, ensure};

pub(crate) use compiler::{compile, string_value};
pub(crate) use dialect::{DIALECT, Dialect, OtherDialect, require_dialect};
pub(crate) use function::Function;
pub(crate) use lexer::{Class, Token, tokens, without_preamble};
pub(crate) use log_calls::LogCalls;
pub(crate) use tree::{Kind, Node};

use crate::text::Encoding;

/// Byte offsets; the end is exclusive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub(crate) fn at(offset: usize) -> Self {
        Self { start: offset, end: offset }
    }

    pub(crate) fn range(self) -> Range<usize> {
        self.start..self.end
    }

    pub(crate) fn holds(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

/// The limits of the same names on what is parsed. The parser takes over a hundred bytes for each byte of source.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub source_kb: u64,
    pub chain: usize,
}

impl Default for Bounds {
    fn default() -> Self {
        Self { source_kb: 8192, chain: 10_000 }
    }
}

/// A file that Lua compiles. It need not be text in any encoding.
#[derive(Debug)]
pub(crate) struct Source {
    name: String,
    bytes: Vec<u8>,
    line_starts: Vec<usize>,
    tokens: Vec<Token>,
    nodes: Vec<tree::Entry>,
    functions: Vec<Function>,
}

impl Source {
    pub(crate) fn read(path: &Path, bounds: Bounds) -> Result<Self> {
        let name = path.display().to_string();
        check_size(&name, path.metadata().map_or(0, |found| found.len()), bounds)?;
        Self::parse(&name, crate::files::read(path)?, bounds)
    }

    pub(crate) fn parse(name: &str, bytes: Vec<u8>, bounds: Bounds) -> Result<Self> {
        check_size(name, bytes.len() as u64, bounds)?;
        let (name, tokens, line_starts) = (name.to_owned(), tokens(&bytes), line_starts(&bytes));
        let mut source = Self { name, bytes, line_starts, tokens, nodes: Vec::new(), functions: Vec::new() };
        chain::check(&source, bounds.chain)?;
        compiler::check(&source.name, &source.bytes)?;
        source.nodes = lower::lower(&source)?;
        source.functions = function::find_all(&source);
        Ok(source)
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn text(&self, span: Span) -> &[u8] {
        &self.bytes[span.range()]
    }

    /// The file with each text inserted at its offset. The offsets are in order.
    pub(crate) fn with_insertions(&self, insertions: impl IntoIterator<Item = (usize, impl AsRef<[u8]>)>) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut done = 0;
        for (offset, text) in insertions {
            bytes.extend(&self.bytes[done..offset]);
            bytes.extend(text.as_ref());
            done = offset;
        }
        bytes.extend(&self.bytes[done..]);
        bytes
    }

    /// From 1, as Lua counts.
    pub(crate) fn line(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }

    /// The line, and the column in characters, both from 1.
    pub(crate) fn position(&self, offset: usize, encoding: Encoding) -> (u32, usize) {
        let before = encoding.decode(&self.bytes[self.line_start(self.line(offset))..offset]);
        (self.line(offset), before.trim_start_matches('\u{feff}').chars().count() + 1)
    }

    pub(crate) fn line_start(&self, line: u32) -> usize {
        self.line_starts[line as usize - 1]
    }

    /// The whole lines that `span` touches, with their last line break.
    pub(crate) fn whole_lines(&self, span: Span) -> Span {
        let end = self.line_starts.get(self.line(span.end) as usize).copied().unwrap_or(self.bytes.len());
        Span { start: self.line_start(self.line(span.start)), end }
    }

    /// The tokens within `span`, comments too.
    pub(crate) fn tokens(&self, span: Span) -> &[Token] {
        let rest = &self.tokens[self.tokens.partition_point(|token| token.span.start < span.start)..];
        &rest[..rest.partition_point(|token| token.span.end <= span.end)]
    }

    /// The tokens within `span` that no change of layout adds or removes, in a spelling that none changes.
    pub(crate) fn code(&self, span: Span) -> impl Iterator<Item = (Span, Cow<'_, [u8]>)> {
        let mut tokens = self.tokens(span).iter().filter(|token| token.class != Class::Comment).peekable();
        std::iter::from_fn(move || {
            loop {
                let token = tokens.next()?;
                match (self.text(token.span), tokens.peek().map(|next| self.text(next.span))) {
                    (b",", Some(b"}")) => {}
                    (b";", next) if next != Some(b"(") => {}
                    (text, _) if token.class == Class::String => {
                        let plain = text.iter().filter(|&&byte| byte != b'\r');
                        let quoted = plain.map(|&byte| if byte == b'\'' { b'"' } else { byte });
                        return Some((token.span, quoted.collect()));
                    }
                    (text, _) => return Some((token.span, text.into())),
                }
            }
        })
    }
}

fn check_size(name: &str, bytes: u64, bounds: Bounds) -> Result<()> {
    let most = bounds.source_kb;
    ensure!(bytes <= most.saturating_mul(1024), "{name} is over {most} KB; split it, or raise the limit `source_kb`");
    Ok(())
}

/// Lua takes `\n`, `\r`, or one of each for a line break.
pub(crate) fn line_starts(bytes: &[u8]) -> Vec<usize> {
    let (mut starts, mut at) = (vec![0], 0);
    while at < bytes.len() {
        let length = if matches!(bytes[at..], [b'\r', b'\n', ..] | [b'\n', b'\r', ..]) { 2 } else { 1 };
        if matches!(bytes[at], b'\n' | b'\r') {
            starts.push(at + length);
        }
        at += length;
    }
    starts
}

/// Each line as text, without the space at its end.
pub(crate) fn lines(bytes: &[u8], encoding: Encoding) -> Vec<String> {
    let starts = line_starts(bytes);
    let ends = starts.iter().skip(1).copied().chain([bytes.len()]);
    let line =
        |(&start, end)| encoding.decode(bytes[start..end].trim_ascii_end()).trim_start_matches('\u{feff}').to_owned();
    starts.iter().zip(ends).map(line).collect()
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    #[track_caller]
    pub(crate) fn parse(text: impl AsRef<[u8]>) -> Source {
        Source::parse("m.lua", text.as_ref().to_owned(), Bounds::default()).unwrap()
    }

    fn refusal(text: String) -> String {
        Source::parse("m.lua", text.into(), Bounds { source_kb: 2000, chain: 3000 }).unwrap_err().to_string()
    }

    #[test]
    fn what_lua_takes_is_parsed() {
        let mut forms = vec![
            &b"\xef\xbb\xbf#!/bin/lua \xff\nlocal a\x0c\x0b= '\xdf\\\\' --\xff\r return.5"[..],
            b"local s = [==[ ]] \r\n ]==] .. 'a\\\r\nb' --[[\n]] f[[x]] f{1;2}; (f)() return 0xA, 3e-2;",
            b"",
        ];
        if cfg!(not(any(feature = "lua51", feature = "luajit"))) {
            forms.push(b";;local function f() ; (f)() ;; end repeat break (f)() ::a:: ; until 1 // 2 ~ ~0x.1p-4 return 'a\\z\n b'");
        } else {
            forms.push(b"local goto = {} goto.goto = goto");
        }
        for form in forms {
            assert_eq!(parse(form).root().kind(), Kind::Block);
        }
    }

    #[cfg(feature = "lua55")]
    #[test]
    fn each_declaration_of_lua_55_is_one_statement_that_starts_at_its_first_word() {
        let statements = [
            "global<const> *",
            "global a <const>, b",
            "global <const> c, d <const> = 1, 2",
            "global -- why\n function f(x, ... rest) return rest, ... end",
            "local <const> e, g = 1, 2",
            "local global = e",
            "global = global * g",
            "(f)(global < g)",
        ];
        let source = parse(statements.join(";\n"));
        let found: Vec<_> = source.root().children().map(|statement| statement.text().to_owned()).collect();
        assert_eq!(found, statements.map(str::as_bytes));
        assert_eq!(source.function("f").unwrap().node(&source).declarations().count(), 2);
    }

    #[test]
    fn each_limit_is_refused_by_name() {
        assert!(refusal(" ".repeat(3 << 20)).contains("`source_kb`"));
        assert!(refusal(format!("return {}1", "a or ".repeat(300_000))).contains("`chain`"));
        assert!(refusal(format!("return a{}", ".b".repeat(300_000))).contains("`chain`"));
        assert!(refusal(format!("if a then {} end", "elseif a then ".repeat(100_000))).contains("`chain`"));
        assert!(refusal(format!("a{}", "()".repeat(300_000))).contains("`chain`"));
        assert!(refusal(format!("return {}1{}", "(".repeat(5000), ")".repeat(5000))).contains("nesting"));
        assert!(refusal("\nreturn (".to_owned()).starts_with("m.lua:2:"));
        assert!(refusal("\x1bLua".to_owned()).contains("bytecode"));
    }

    #[test]
    fn long_lists_and_many_statements_are_no_chain() {
        let text = format!("local t = {{{}}} {}", "a.b + 1, ".repeat(4000), "a.b(1) f 'x' ".repeat(4000))
            + &"function f() end if a then end do end ".repeat(50);
        assert!(Source::parse("m.lua", text.into(), Bounds { source_kb: 2000, chain: 10 }).is_ok());
    }

    #[test]
    fn lines_are_counted_as_lua_counts_them() {
        assert_eq!(line_starts(b"a\r\nb\rc\n\rd\n\ne"), [0, 3, 5, 8, 10, 11]);
    }
}
