//! Code with its log calls changed. Logs are not behaviour, so good tests cannot tell it from the original.

use super::{Edit, Mutant, MutantId};
use crate::source::{Function, Kind, LogCalls, Node, Source, Span};

/// The statements within `span` that only log, without those inside another.
fn statements<'a>(source: &'a Source, span: Span, log_calls: &LogCalls) -> Vec<Node<'a>> {
    let logs = |node: &Node| node.kind() == Kind::CallStatement && log_calls.matches(*node);
    let found = source.root().descendants().filter(|node| span.holds(node.span()) && logs(node));
    found.filter(|node| !node.parent().ancestors().any(|outer| logs(&outer))).collect()
}

/// The file with its log calls made dead. `None` if there are none.
pub(crate) fn silenced(source: &Source, log_calls: &LogCalls) -> Option<Vec<u8>> {
    let calls = statements(source, source.root().span(), log_calls);
    let around = |call: &Node| [(call.span().start, " if false then "), (call.span().end, " end ")];
    (!calls.is_empty()).then(|| source.with_insertions(calls.iter().flat_map(around)))
}

/// The harmless variants of a function that logs: one without its log calls, and one with other words in them.
pub(crate) fn log_variants(source: &Source, function: &Function, log_calls: &LogCalls) -> Vec<Mutant> {
    let calls = statements(source, function.span, log_calls);
    let removed: Vec<_> = calls.iter().flat_map(|&call| Edit::disable(call)).collect();
    let reworded: Vec<_> = calls.iter().filter_map(|call| reword(call.first())).collect();
    let variants = [("logs-removed", removed), ("logs-reworded", reworded)];
    let variant = |(name, edits): (&str, _)| Mutant::new(source, MutantId(name.to_owned()), name, edits);
    variants.into_iter().filter(|(_, edits)| !edits.is_empty()).map(variant).collect()
}

/// Keeps of the call's message only the words that hold a placeholder, such as `%d` or `{}`.
fn reword(call: Node) -> Option<Edit> {
    let is_only_argument = call.children().count() == 2;
    // A single word among several arguments may be a level or a channel.
    let is_message = |text: &str| !text.contains(['\\', '\n']) && (text.contains(' ') || is_only_argument);
    let (string, text) = call.children().skip(1).find_map(|argument| {
        let string = leading_part(argument);
        Some((string, str::from_utf8(string.string()?).ok().filter(|text| is_message(text))?))
    })?;
    let placeholders = text.split(' ').filter(|word| word.contains(['%', '{', '}']));
    let words: Vec<_> = ["reworded"].into_iter().chain(placeholders).collect();
    let quote = char::from(string.text()[0]);
    Some(Edit::replace(string.span(), format!("{quote}{}{quote}", words.join(" "))))
}

/// `a` in `a .. b`, `(a):format(b)` and `string.format(a, b)`.
fn leading_part(value: Node) -> Node {
    match value.kind() {
        Kind::Parentheses => leading_part(value.first()),
        Kind::Binary(_) if value.operator() == b".." => leading_part(value.first()),
        Kind::Call if value.first().method_name() == Some(b"format") => leading_part(value.first().first()),
        Kind::Call if value.first().path() == "string.format" => value.children().nth(1).unwrap_or(value),
        _ => value,
    }
}
