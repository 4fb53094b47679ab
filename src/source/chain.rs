//! The limit on chains. It is held on tokens, as Lua's compiler takes quadratic time in a chain of `or` or `elseif`.

use anyhow::{Result, ensure};

use super::{Class, Source};

/// The links so far in one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Links {
    expression: usize,
    branches: usize,
}

pub(super) fn check(source: &Source, most: usize) -> Result<()> {
    let (mut links, mut outer, mut after_value) = (Links::default(), Vec::new(), false);
    for token in source.tokens.iter().filter(|token| token.class != Class::Comment) {
        let text = source.text(token.span);
        match (token.class, text) {
            (Class::Symbol, b"(" | b"[" | b"{") | (Class::Keyword, b"function" | b"if" | b"do") => {
                let starts_statement = token.class == Class::Keyword && (after_value || text != b"function");
                links.expression = if starts_statement { 0 } else { links.expression + 1 };
                outer.push(std::mem::take(&mut links));
            }
            (Class::Symbol, b")" | b"]" | b"}") | (Class::Keyword, b"end") => links = outer.pop().unwrap_or_default(),
            (Class::Keyword, b"elseif") => links = Links { expression: 0, branches: links.branches + 1 },
            (Class::Symbol, b"," | b";" | b"=") => links.expression = 0,
            (Class::Symbol, _) | (Class::Keyword, b"and" | b"or") => links.expression += 1,
            (Class::String, _) => links.expression += usize::from(after_value),
            // A name right after a value starts a statement.
            (Class::Name, _) if after_value => links.expression = 0,
            _ => {}
        }
        let ends_value = matches!(text, b")" | b"]" | b"}" | b"end" | b"nil" | b"true" | b"false" | b"...");
        after_value = ends_value || matches!(token.class, Class::Name | Class::Number | Class::String);
        if matches!(text, b"local" | b"return" | b"while" | b"for" | b"repeat" | b"until" | b"else" | b"::") {
            links.expression = 0;
        }
        ensure!(
            links.expression.max(links.branches) <= most,
            "{}:{}: over {most} operators, fields, calls or branches in a row; split it, or raise the limit `chain`",
            source.name,
            source.line(token.span.start)
        );
    }
    Ok(())
}
