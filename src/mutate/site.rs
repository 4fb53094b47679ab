//! Finds the faults that could be planted, and gives each an id.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::HashMap;

use super::context::Context;
use super::operators::Rule;
use super::{Edit, MutantId, Observations, Operator, Operators, closures, ignore};
use crate::source::{self, Function, Kind, LogCalls, Node, Source};

/// How many tokens of a site, and of its statement, go into an id.
const ID_TOKENS: usize = 24;

/// A fault that could be planted.
pub(crate) struct Site<'a> {
    pub operator: &'static Operator,
    pub(super) node: Node<'a>,
    pub(super) edits: Vec<Edit>,
}

/// Every site of a function or of the whole file, in the order of the source.
pub(crate) fn sites<'a>(
    source: &'a Source,
    function: Option<&Function>,
    log_calls: &LogCalls,
    operators: &Operators,
    observations: &Observations,
) -> Vec<Site<'a>> {
    let ignored = ignore::spans(source);
    let is_ignored = |node: Node| {
        let at = if let Kind::Binary(sign) = node.kind() { sign.start } else { node.span().start };
        ignored.iter().any(|span| span.range().contains(&at))
    };
    let context = LazyCell::new(|| Context::new(source, log_calls, observations));

    let mut sites = Vec::new();
    let mut log_call_end = 0;
    for node in function.map_or(source.root(), |function| function.node(source)).descendants() {
        if node.span().start >= log_call_end && log_calls.matches(node) {
            log_call_end = node.span().end;
        }
        if node.span().start < log_call_end {
            continue;
        }
        let takes_subtle_faults = LazyCell::new(|| context.may_be_site(node));
        for operator in operators.iter() {
            let mut faults = Vec::new();
            match operator.rule {
                Rule::Classic(edits) => faults.extend(edits(node).filter(|_| !is_ignored(node))),
                Rule::Subtle(faults_at) if *takes_subtle_faults => {
                    faults = faults_at(node, &context);
                    faults.retain(|edits| context.may_apply(edits) && closures::are_kept(node, edits));
                }
                Rule::Subtle(_) => {}
            }
            sites.extend(faults.into_iter().map(|edits| Site { operator, node, edits }));
        }
    }
    sites
}

/// An id holds the function's name and the code around the site, but no position, so edits elsewhere leave it alone.
/// A subtle operator has several faults for a site, so there it also holds the new code.
pub(super) fn identify(source: &Source, sites: &[Site]) -> Vec<MutantId> {
    let named = source.functions().iter().filter(|function| !function.is_anonymous());
    let names: HashMap<_, _> = named.map(|function| (function.span.end, function.name.as_str())).collect();
    let mut occurrences = HashMap::new();
    let identify = |site: &Site| {
        let mut parts: Vec<Cow<[u8]>> = Vec::new();
        for function in site.node.ancestors().filter(|node| node.kind() == Kind::Function) {
            parts.extend(names.get(&function.span().end).map(|name| name.as_bytes().into()));
        }
        parts.push(site.operator.name.as_bytes().into());
        for node in [site.node.statement(), site.node] {
            parts.extend(source.code(node.span()).take(ID_TOKENS).map(|(_, text)| text));
        }
        if site.operator.is_subtle() {
            parts.extend(site.edits.iter().map(|edit| without_style(&edit.text).into()));
        }
        let kind = MutantId::of(parts);
        let occurrence = occurrences.entry(kind.clone()).and_modify(|count| *count += 1).or_insert(0);
        MutantId::of([kind.0, occurrence.to_string()])
    };
    sites.iter().map(identify).collect()
}

/// The code without what a formatter changes: its spacing and its choice of quotes.
fn without_style(code: &str) -> Vec<u8> {
    let code = code.replace('\'', "\"");
    let tokens: Vec<_> = source::tokens(code.as_bytes()).iter().map(|token| &code[token.span.range()]).collect();
    tokens.join(" ").into_bytes()
}
