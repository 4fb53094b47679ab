//! The comment `-- evalsuite: ignore`.

use bstr::ByteSlice;

use crate::source::{Class, Source, Span};

/// After code, the comment covers its own line; alone, the next line of code. A function that starts there is covered
/// whole.
pub(super) fn spans(source: &Source) -> Vec<Span> {
    let mut spans = Vec::new();
    let all = source.root().span();
    let is_marker = |text: &[u8]| {
        text.trim_start_with(|c| "-[= \t".contains(c))
            .strip_prefix(b"evalsuite:")
            .is_some_and(|rest| rest.trim().starts_with(b"ignore"))
    };
    if !source.bytes().contains_str("evalsuite:") {
        return spans;
    }
    for comment in
        source.tokens(all).iter().filter(|token| token.class == Class::Comment && is_marker(source.text(token.span)))
    {
        let from = source.whole_lines(comment.span).start;
        let Some((code, _)) = source.code(Span { start: from, ..all }).next() else { continue };
        spans.push(source.whole_lines(Span::at(code.start)));
        let starting = source.functions().iter().filter(|function| *function.lines.start() == source.line(code.start));
        spans.extend(starting.map(|function| function.span));
    }
    spans
}
