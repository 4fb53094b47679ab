//! A view of valid Lua that full_moon takes, with every token at its offset.
//!
//! full_moon rejects a byte order mark, a form feed, an empty statement, `break` before the end of its block, and
//! bytes that are not UTF-8. The view has none of them.

use super::{Class, Source};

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
    String::from_utf8_lossy(&view).into_owned()
}
