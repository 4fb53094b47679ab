//! Plants single faults in Lua source, and makes the twin.

mod diff;
mod edit;
mod excerpt;
mod ignore;
mod operators;
mod probes;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::fmt;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub(crate) use edit::Edit;
pub(crate) use excerpt::Excerpt;
pub(crate) use operators::OPERATORS;
pub(crate) use probes::{marked, must_die, twin};

use crate::files;
use crate::source::{self, Function, Kind, LogCalls, Node, Source, Span};

/// How many tokens of a site, and of its statement, go into an id.
const ID_TOKENS: usize = 24;

/// `m-` and ten hexadecimal digits, which no spreadsheet takes for a number or a date.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct MutantId(pub String);

impl MutantId {
    pub(crate) fn of(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        Self(format!("m-{}", &files::digest(parts)[..10]))
    }
}

impl fmt::Display for MutantId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Mutant {
    pub id: MutantId,
    pub operator: String,
    /// In the order of the source. The first that replaces something is the fault; others may add brackets.
    pub edits: Vec<Edit>,
    /// From the first edit to the last.
    pub span: Span,
    /// For `span`, with as many line breaks.
    pub replacement: Vec<u8>,
    /// The line of a statement that starts before the fault can matter. `None`: as soon as the file loads.
    pub reach: Option<u32>,
}

impl Mutant {
    /// `edits` is not empty.
    pub(crate) fn new(source: &Source, id: MutantId, operator: &str, edits: Vec<Edit>) -> Self {
        let (mut span, mut replacement) = edit::splice(source, &edits);
        // Viewers cannot show an empty span.
        if let Some((next, _)) =
            source.code(Span { end: source.bytes().len(), ..span }).next().filter(|_| span.start == span.end)
        {
            span.end = next.end;
            replacement.extend(source.text(span));
        }
        // What a curator wrote may declare a local or close a block, and so matter beyond its statement.
        let has_name =
            |edit: &Edit| source::tokens(edit.text.as_bytes()).iter().any(|token| token.class == source::Class::Name);
        let is_local = OPERATORS.iter().any(|known| known.name == operator) && !edits.iter().any(has_name);
        let reach = is_local.then(|| statement_at(source, span)).flatten().map(Node::line);
        Self { id, operator: operator.to_owned(), edits, span, replacement, reach }
    }

    /// The token at which a person would point.
    pub(crate) fn place(&self, source: &Source) -> Span {
        let fault = self.edits.iter().find(|edit| edit.span.start < edit.span.end).unwrap_or(&self.edits[0]).span;
        source.code(Span { start: fault.start, end: source.bytes().len() }).next().map_or(fault, |(token, _)| token)
    }

    /// Fails if Lua does not compile it.
    pub(crate) fn bytecode(&self, source: &Source) -> anyhow::Result<Vec<u8>> {
        source::compile("=mutant", &self.apply(source), true)
    }

    fn apply(&self, source: &Source) -> Vec<u8> {
        [&source.bytes()[..self.span.start], &self.replacement, &source.bytes()[self.span.end..]].concat()
    }
}

/// A fault that could be planted.
pub(crate) struct Site<'a> {
    pub operator: &'static str,
    node: Node<'a>,
    edits: Vec<Edit>,
}

/// Every site of a function or of the whole file, in the order of the source.
pub(crate) fn sites<'a>(source: &'a Source, function: Option<&Function>, log_calls: &LogCalls) -> Vec<Site<'a>> {
    let ignored = ignore::spans(source);
    let (mut sites, mut log_ends) = (Vec::new(), 0);
    for node in function.map_or(source.root(), |function| function.node(source)).descendants() {
        if node.span().start >= log_ends && log_calls.matches(node) {
            log_ends = node.span().end;
        }
        for operator in OPERATORS.iter().filter(|_| node.span().start >= log_ends) {
            let at = if let Kind::Binary(sign) = node.kind() { sign.start } else { node.span().start };
            let edits = (operator.edits)(node).filter(|_| !ignored.iter().any(|span| span.range().contains(&at)));
            sites.extend(edits.map(|edits| Site { operator: operator.name, node, edits }));
        }
    }
    sites
}

/// The mutants of a function or of the whole file, but for those with the bytecode of the original or of an earlier
/// one.
pub(crate) fn plant(source: &Source, function: Option<&Function>, log_calls: &LogCalls) -> Vec<Mutant> {
    let sites = sites(source, function, log_calls);
    let ids = identify(source, &sites);
    let mutant = |(site, id): (Site, _)| Mutant::new(source, id, site.operator, site.edits);
    let mutants: Vec<_> = sites.into_par_iter().zip(ids).map(mutant).collect();
    let digest = |text: &[u8]| Some(files::digest([source::compile("=", text, true).ok()?]));
    let whole = std::sync::LazyLock::new(|| digest(source.bytes()));
    let codes = |mutant: &Mutant| match Excerpt::around(source, mutant.span) {
        Some(excerpt) => {
            let original = excerpt.replacing(mutant.span, source.text(mutant.span));
            (Some(excerpt.index), digest(&original), digest(&excerpt.with(mutant)))
        }
        None => (None, whole.clone(), digest(&mutant.apply(source))),
    };
    let (codes, mut seen) = (mutants.par_iter().map(codes).collect::<Vec<_>>(), HashSet::new());
    let mut is_new =
        |(place, original, code): (_, _, Option<_>)| code.is_some() && code != original && seen.insert((place, code));
    mutants.into_iter().zip(codes).filter_map(|(mutant, codes)| is_new(codes).then_some(mutant)).collect()
}

/// An id holds the function's name and the code around the site, but no position, so edits elsewhere leave it alone.
fn identify(source: &Source, sites: &[Site]) -> Vec<MutantId> {
    let named = source.functions().iter().filter(|function| !function.is_anonymous());
    let names: HashMap<_, _> = named.map(|function| (function.span.end, function.name.as_str())).collect();
    let mut seen = HashMap::new();
    let identify = |site: &Site| {
        let functions = site.node.ancestors().filter(|node| node.kind() == Kind::Function);
        let owners =
            functions.filter_map(|function| names.get(&function.span().end)).map(|name| name.as_bytes().into());
        let statement = site.node.ancestors().find(|node| node.is_statement()).unwrap_or(site.node);
        let code = [statement, site.node].into_iter().flat_map(|node| source.code(node.span()).take(ID_TOKENS));
        let kind = MutantId::of(owners.chain([site.operator.as_bytes().into()]).chain(code.map(|(_, text)| text)));
        let occurrence = seen.entry(kind.clone()).and_modify(|count| *count += 1).or_insert(0);
        MutantId::of([kind.0, occurrence.to_string()])
    };
    sites.iter().map(identify).collect()
}

/// The innermost statement that holds `span`, and does not merely touch it.
fn statement_at(source: &Source, span: Span) -> Option<Node<'_>> {
    let holds = |node: &Node| node.span().holds(span) && node.span().end > span.start;
    source.node_before(span.start).ancestors().filter(holds).find(|node| node.is_statement())
}
