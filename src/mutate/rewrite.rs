//! Edits from code that a person or a model wrote: a replacement for some tokens, or another version of a function.

use std::collections::HashSet;
use std::ops::Range;

use anyhow::{Result, bail, ensure};
use bstr::ByteSlice;

use super::Edit;
use crate::source::{self, Class, Function, Source, Span, Token};

/// The tokens of a piece of Lua, without its comments. Unlike a file, a piece may start with the operator `#`.
pub(super) fn code_tokens(text: &[u8]) -> Vec<Token> {
    let shifted = |token: Token| Token { span: Span { start: token.span.start - 1, end: token.span.end - 1 }, ..token };
    let tokens = source::tokens(&[b" ", text].concat());
    tokens.into_iter().filter(|token| token.class != Class::Comment).map(shifted).collect()
}

/// A token in a spelling that fits on one line of a key file, whatever the project's encoding.
fn spelled(token: Token, text: &[u8]) -> Result<String> {
    let text = &text[token.span.range()];
    match text.to_str() {
        Ok(plain) if !plain.contains(['\n', '\r']) => Ok(plain.to_owned()),
        _ if token.class == Class::String => Ok(quoted(&source::string_value(text)?)),
        _ => bail!("`{}` is not Lua", text.as_bstr()),
    }
}

/// As a Lua string of printable ASCII.
pub(crate) fn quoted(value: &[u8]) -> String {
    let escaped = |&byte: &u8| match byte {
        b'\n' => "\\n".to_owned(),
        b'"' | b'\\' => format!("\\{}", byte as char),
        b' '..=b'~' => (byte as char).to_string(),
        _ => format!("\\{byte:03}"),
    };
    format!("\"{}\"", value.iter().map(escaped).collect::<String>())
}

/// On one line and without comments, since a mutant keeps every line's number.
fn on_one_line(tokens: &[Token], text: &[u8]) -> Result<String> {
    let mut line = String::new();
    for (index, &token) in tokens.iter().enumerate() {
        if index > 0 && tokens[index - 1].span.end < token.span.start {
            line.push(' ');
        }
        line += &spelled(token, text)?;
    }
    Ok(line)
}

/// What a token means, so that two spellings of one string are alike.
pub(crate) fn meaning(bytes: &[u8]) -> String {
    let is_string = matches!(bytes, [b'"' | b'\'' | b'[', _, ..]);
    let value = is_string.then(|| source::string_value(bytes).ok()).flatten();
    value.map_or_else(|| bytes.escape_ascii().to_string(), |value| quoted(&value))
}

fn meanings(tokens: &[Token], text: &[u8]) -> Vec<String> {
    tokens.iter().map(|token| meaning(&text[token.span.range()])).collect()
}

fn function_tokens(source: &Source, function: &Function) -> Vec<Token> {
    source.tokens(function.span).iter().copied().filter(|token| token.class != Class::Comment).collect()
}

/// Puts `with` in the place of the one run of the function's tokens that spells `replace`, whatever its layout.
pub(crate) fn replacing_code(
    source: &Source,
    function: &Function,
    (replace, with): (&[u8], &[u8]),
    line: Option<u32>,
) -> Result<Vec<Edit>> {
    let wanted = meanings(&code_tokens(replace), replace);
    ensure!(!wanted.is_empty(), "the code to replace is empty");
    let tokens = function_tokens(source, function);
    let present = meanings(&tokens, source.bytes());
    let starts = (0..tokens.len()).filter(|&start| present[start..].starts_with(&wanted));
    let line_of = |start: usize| source.line(tokens[start].span.start);
    let starts: Vec<_> = starts.filter(|&start| line.is_none_or(|line| line == line_of(start))).collect();
    let replace = replace.as_bstr();
    let start = match starts[..] {
        [only] => only,
        [] => bail!("`{}` has no `{replace}` there; give whole tokens, as they are in the file", function.name),
        _ => {
            let lines: Vec<_> = starts.iter().map(|&start| line_of(start).to_string()).collect();
            bail!("`{replace}` is on lines {}; give --line, or more of the code", lines.join(", "))
        }
    };
    let replaced = start..start + wanted.len();
    let widened = anchored(source, function, &tokens, replaced.clone());
    let pieces = [
        on_one_line(&tokens[widened.start..replaced.start], source.bytes())?,
        on_one_line(&code_tokens(with), with)?,
        on_one_line(&tokens[replaced.end..widened.end], source.bytes())?,
    ];
    Ok(vec![Edit { span: span_of(&tokens[widened]), text: pieces.join(" ").trim().to_owned() }])
}

fn span_of(tokens: &[Token]) -> Span {
    Span { start: tokens[0].span.start, end: tokens[tokens.len() - 1].span.end }
}

/// Widens a range of the function's tokens until it starts and ends with one that a key file can name. It cannot name
/// those that a change of layout may remove, such as a `;`.
fn anchored(source: &Source, function: &Function, tokens: &[Token], range: Range<usize>) -> Range<usize> {
    let anchors: HashSet<_> = source.code(function.span).map(|(span, _)| span).collect();
    let is_anchor = |index: &usize| anchors.contains(&tokens[*index].span);
    let first = (0..=range.start).rfind(is_anchor).unwrap_or(0);
    let last = (range.end.max(range.start + 1) - 1..tokens.len()).find(is_anchor).unwrap_or(tokens.len() - 1);
    first..last + 1
}

/// The function's code with one line for each of its own, free of comments and of spacing. It starts at the `(`.
pub(crate) fn plain_lines(source: &Source, function: &Function) -> Result<String> {
    let tokens = function_tokens(source, function);
    let same_line = |one: &Token, next: &Token| source.line(one.span.start) == source.line(next.span.start);
    tokens.chunk_by(same_line).map(|line| Ok(on_one_line(line, source.bytes())? + "\n")).collect()
}

/// The edits that turn the function into `version`, which starts at the `(` too. There are none if that is the same.
pub(crate) fn becoming(source: &Source, function: &Function, version: &str) -> Result<Vec<Edit>> {
    let old = function_tokens(source, function);
    let new = code_tokens(version.as_bytes());
    let is_closed = new.last().is_some_and(|last| &version[last.span.range()] == "end");
    ensure!(is_closed, "the change goes beyond the function's `end`");
    // That `end` stays out of the comparison, which could otherwise take an inner one for it.
    let listed = |tokens: &[Token], text: &[u8]| meanings(&tokens[..tokens.len() - 1], text).join("\n") + "\n";
    let (old_list, new_list) = (listed(&old, source.bytes()), listed(&new, version.as_bytes()));
    let patch = diffy::DiffOptions::new().set_context_len(0).create_patch(&old_list, &new_list);
    let indices = |range: diffy::HunkRange| {
        let start = if range.is_empty() { range.start() } else { range.start() - 1 };
        start..start + range.len()
    };

    // Each change is a range of the old tokens and one of the new. The tokens around it are the same in both.
    let mut changes: Vec<(Range<usize>, Range<usize>)> = Vec::new();
    for hunk in patch.hunks() {
        let (removed, added) = (indices(hunk.old_range()), indices(hunk.new_range()));
        // Lua 5.1 and LuaJIT refuse a call whose `(` starts a line, so no edit begins or stops just before one.
        let start = if &version[new[added.start].span.range()] == "(" {
            removed.start.saturating_sub(1)
        } else {
            removed.start
        };
        let mut widened = anchored(source, function, &old, start..removed.end);
        while old.get(widened.end).is_some_and(|next| source.text(next.span) == b"(") {
            widened = anchored(source, function, &old, widened.start..widened.end + 1);
        }
        let added_end = added.end + (widened.end - removed.end);
        match changes.last_mut() {
            Some((before, before_added)) if widened.start < before.end => {
                before.end = widened.end;
                before_added.end = added_end;
            }
            _ => changes.push((widened.clone(), added.start - (removed.start - widened.start)..added_end)),
        }
    }
    let edit = |(removed, added): (Range<usize>, Range<usize>)| {
        Ok(Edit { span: span_of(&old[removed]), text: on_one_line(&new[added], version.as_bytes())? })
    };
    changes.into_iter().map(edit).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mutate::{Mutant, MutantId};
    use crate::source::tests::parse;

    fn applied(source: &Source, edits: Vec<Edit>) -> String {
        String::from_utf8(Mutant::new(source, MutantId(String::new()), "custom", edits).apply(source)).unwrap()
    }

    fn replaced(body: &str, replace: &str, with: &[u8]) -> String {
        let source = parse(format!("function f(t) {body} end"));
        let edits = replacing_code(&source, source.function("f").unwrap(), (replace.as_bytes(), with), None);
        applied(&source, edits.unwrap())["function f(t) ".len()..].to_owned()
    }

    #[test]
    fn any_lua_can_replace_and_be_replaced() {
        assert_eq!(replaced("return 1 + #t", "1 +", b"#t +"), "return #t + #t end");
        assert_eq!(replaced("return 1 + #t", "#t", b"2 -- two"), "return 1 + 2 end");
        assert_eq!(replaced("return 'a'", "\"a\"", b"[[\nx\n\"]]"), "return \"x\\n\\\"\" end");
        assert_eq!(replaced("return 'a'", "'a'", b"'\xbd\xf0'"), "return \"\\189\\240\" end");
        assert_eq!(replaced("g(); h()", "g();", b""), "h() end");
        assert_eq!(replaced("return { 1, }", "1,", b"2"), "return { 2 } end");
    }

    #[test]
    fn the_edits_to_another_version_give_its_code_and_keep_the_lines() {
        let statements = ["g(1);", "g(2)\n", "t.a = { 1, 2, };\n", "if t then g(3); end\n", "t.b = { 1; 'x' }\n"];
        let mut random = fastrand::Rng::with_seed(0);
        for _ in 0..300 {
            let mut version = || {
                let body: Vec<_> = (0..random.usize(..5)).map(|_| *random.choice(&statements).unwrap()).collect();
                parse(format!("function f(t) {} end function after() end", body.join(" ")))
            };
            let (old, new) = (version(), version());
            let code = |source: &Source| plain_lines(source, &source.functions()[0]).unwrap();
            let edits = becoming(&old, &old.functions()[0], &code(&new)).unwrap();
            let result = if edits.is_empty() { parse(old.bytes()) } else { parse(applied(&old, edits)) };
            let words = |source: &Source| code(source).replace([' ', '\n'], "");
            assert_eq!(words(&result), words(&new));
            assert_eq!(result.functions()[1].lines, old.functions()[1].lines);
        }
    }
}
