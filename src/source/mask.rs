//! A view of valid Lua that full_moon takes, with every token at its offset.
//!
//! full_moon rejects a byte order mark, a form feed, an empty statement, `break` before the end of its block, and
//! bytes that are not UTF-8. The view has none of them, and none of the syntax that Lua 5.5 adds.

use super::{Class, Source, Token};

/// Stands for `break`: a statement of its length that may stand anywhere, and that nothing after it can join.
const BREAK: &[u8; 5] = b"b={} ";

pub(super) fn mask(source: &Source) -> String {
    let mut view = vec![b' '; source.bytes.len()];
    let mut tokens = source.tokens.iter().filter(|token| token.class != Class::Comment).peekable();
    let (mut may_end_statement, mut in_function_head, mut previous) = (false, false, &b""[..]);
    while let Some(token) = tokens.next() {
        let (text, out) = (source.text(token.span), &mut view[token.span.range()]);
        let is_jump = || {
            let before_name = tokens.clone().peek().is_some_and(|next| next.class == Class::Name);
            before_name && !matches!(previous, b"." | b"local" | b"=" | b",") && !cfg!(feature = "lua51")
        };
        match (token.class, text) {
            (Class::String, _) => (out[0], out[text.len() - 1]) = (b'"', b'"'),
            (Class::Number, _) => {
                out.fill(b'0');
                out[0] = text[0];
            }
            (Class::Name, b"goto") if is_jump() => out.copy_from_slice(text),
            (Class::Name, _) => out.fill(b'_'),
            (_, b"break") => out.copy_from_slice(BREAK),
            (_, b";") if !may_end_statement => {}
            _ => out.copy_from_slice(text),
        }
        let ends_head = in_function_head && text == b")";
        in_function_head = text == b"function" || in_function_head && !ends_head;
        may_end_statement = !ends_head && !matches!(text, b";" | b"do" | b"then" | b"else" | b"repeat");
        previous = text;
    }
    if cfg!(feature = "lua55") {
        mask_lua55(source, &mut view);
    }
    String::from_utf8_lossy(&view).into_owned()
}

/// Masks `global` statements, an attribute before a list of locals, and the name of a vararg table.
fn mask_lua55(source: &Source, view: &mut [u8]) {
    let code: Vec<_> = source.tokens.iter().copied().filter(|token| token.class != Class::Comment).collect();
    let mut in_parameters = false;
    for (index, token) in code.iter().enumerate() {
        let rest = &code[index + 1..];
        let word = |at: usize| rest.get(at).map_or(&b""[..], |token| source.text(token.span));
        match source.text(token.span) {
            b"global" if is_at_statement(source, &code[..index]) => mask_global(source, &code[index..], view),
            b"local" if word(0) == b"<" => view[rest[0].span.start..rest[2].span.end].fill(b' '),
            b"function" => in_parameters = true,
            b")" => in_parameters = false,
            b"..." if in_parameters && word(0) != b")" => view[token.span.range()].fill(b' '),
            _ => {}
        }
    }
}

/// Whether a statement starts after these tokens, if a name comes next. Elsewhere `global` is a plain name.
fn is_at_statement(source: &Source, before: &[Token]) -> bool {
    let word = |back: usize| before.len().checked_sub(back).map_or(&b";"[..], |at| source.text(before[at].span));
    let ends_attribute = word(3) == b"<" && matches!(word(2), b"const" | b"close");
    let ends_value =
        before.last().is_some_and(|last| matches!(last.class, Class::Name | Class::Number | Class::String));
    match word(1) {
        b";" | b"do" | b"then" | b"else" | b"repeat" | b"end" | b"break" | b"::" => true,
        b")" | b"]" | b"}" | b"nil" | b"true" | b"false" | b"..." => true,
        b">" => ends_attribute,
        b"*" => word(2) == b"global" || word(2) == b">",
        b"goto" => false,
        _ => ends_value,
    }
}

/// `statement` starts at the word `global`. So does what stands for it, since marks are put before statements.
fn mask_global(source: &Source, statement: &[Token], view: &mut [u8]) {
    let word = |at: usize| statement.get(at).map_or(&b""[..], |token| source.text(token.span));
    let past_attribute = |at: usize| if word(at) == b"<" { at + 3 } else { at };
    let start = statement[0].span.start;
    let first = past_attribute(1);
    let is_name = statement.get(first).is_some_and(|token| token.class == Class::Name);
    if word(first) == b"function" {
        view[start..statement[first].span.end].fill(b' ');
        return view[start..][..8].copy_from_slice(b"function");
    } else if !is_name && word(first) != b"*" {
        return;
    }

    let mut names = vec![first];
    let mut after = if is_name { past_attribute(first + 1) } else { first + 1 };
    while word(after) == b"," {
        names.push(after + 1);
        after = past_attribute(after + 2);
    }
    let end = statement[after - 1].span.end;
    view[start..end].fill(b' ');
    if word(after) != b"=" {
        view[start..][..2].copy_from_slice(b"do");
        return view[end - 3..end].copy_from_slice(b"end");
    }
    // It becomes an assignment, whose first target takes in the word `global`.
    view[start..statement[first].span.end].fill(b'_');
    for &name in &names[1..] {
        view[statement[name - 1].span.start] = b',';
        view[statement[name].span.range()].fill(b'_');
    }
}
