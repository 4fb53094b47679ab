//! Plants single faults in Lua source, and makes the twin.

mod analysis;
mod choice;
mod closures;
mod context;
mod diff;
mod edit;
mod excerpt;
mod ignore;
mod layout;
mod logs;
mod observe;
mod operators;
mod patch;
mod reach;
mod rewrite;
mod site;
#[cfg(test)]
mod tests;
mod twin;

use std::collections::HashSet;
use std::fmt;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub(crate) use choice::Operators;
pub(crate) use edit::Edit;
pub(crate) use excerpt::Excerpt;
pub(crate) use logs::{log_variants, silenced};
pub(crate) use observe::observed;
pub(crate) use operators::Operator;
pub(crate) use rewrite::{becoming, meaning, plain_lines, quoted, replacing_code};
pub(crate) use site::sites;
pub(crate) use twin::twin;

use crate::exec::Observations;
use crate::files;
use crate::source::{self, Function, LogCalls, Source, Span};
use site::Site;

/// `m-` and ten hexadecimal digits, which no spreadsheet takes for a number or a date.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct MutantId(pub String);

impl MutantId {
    pub(crate) fn of(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        Self(format!("m-{}", &files::digest(parts)[..10]))
    }

    /// The id that it has once its function has been replanted so often.
    pub(crate) fn in_planting(&self, planting: u32) -> Self {
        if planting == 0 { self.clone() } else { Self::of([&self.0, &planting.to_string()]) }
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
    /// What sort of fault it is: its operator, or the name that its author gave it.
    pub kind: String,
    /// What its author says of it.
    pub note: Option<String>,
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
        // Viewers cannot show an empty span, so an insertion takes in the token that it is attached to.
        if span.start == span.end {
            let token = edits[0].token(source);
            let before = Span { start: token.start.min(span.start), end: span.start };
            let after = Span { start: span.end, end: token.end.max(span.end) };
            replacement = [source.text(before), &replacement, source.text(after)].concat();
            span = Span { start: before.start, end: after.end };
        }
        // What a curator wrote may declare a local or close a block, and so matter beyond its statement.
        let reach = Operator::named(operator).and_then(|_| reach::line(source, &edits));
        Self {
            id,
            operator: operator.to_owned(),
            kind: operator.to_owned(),
            note: None,
            edits,
            span,
            replacement,
            reach,
        }
    }

    /// The token at which a person would point.
    pub(crate) fn place(&self, source: &Source) -> Span {
        let fault = self.edits.iter().find(|edit| edit.span.start < edit.span.end);
        fault.unwrap_or(&self.edits[0]).token(source)
    }

    /// Fails if Lua does not compile it.
    pub(crate) fn bytecode(&self, source: &Source) -> anyhow::Result<Vec<u8>> {
        source::compile("=mutant", &self.apply(source), true)
    }

    /// The whole file, with the fault.
    pub(crate) fn apply(&self, source: &Source) -> Vec<u8> {
        replacing(source, self.span, &self.replacement)
    }
}

/// The mutants of a function or of the whole file, in the order of their sites.
pub(crate) fn plant(
    source: &Source,
    function: Option<&Function>,
    log_calls: &LogCalls,
    operators: &Operators,
    observations: &Observations,
) -> Vec<Mutant> {
    let sites = sites(source, function, log_calls, operators, observations);
    let ids = site::identify(source, &sites);
    let mutant = |(site, id): (Site, _)| Mutant::new(source, id, site.operator.name, site.edits);
    distinct(source, sites.into_par_iter().zip(ids).map(mutant).collect())
}

/// Keeps the mutants that compile, and whose bytecode is neither the original's nor another's. Of two that are alike
/// a classic one stays, so that choosing more operators takes no classic mutant away.
fn distinct(source: &Source, mutants: Vec<Mutant>) -> Vec<Mutant> {
    let codes: Vec<_> = mutants.par_iter().map(|mutant| Code::of(source, mutant.span, &mutant.replacement)).collect();
    let mut turns: Vec<_> = (0..mutants.len()).collect();
    turns.sort_by_key(|&index| Operator::named(&mutants[index].operator).is_some_and(Operator::is_subtle));

    let mut is_kept = vec![false; mutants.len()];
    let mut seen_units = HashSet::new();
    let mut seen_codes = HashSet::new();
    for index in turns {
        let Some(code) = &codes[index] else { continue };
        if seen_units.insert(code.unit) {
            let span = mutants[index].span;
            let original = Code::of(source, span, source.text(span));
            seen_codes.extend(original);
        }
        is_kept[index] = seen_codes.insert(code.clone());
    }
    mutants.into_iter().zip(is_kept).filter_map(|(mutant, is_kept)| is_kept.then_some(mutant)).collect()
}

/// The bytecode of the smallest part of a file that compiles alone.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Code {
    /// The index of an excerpt, or `None` for the whole file.
    unit: Option<usize>,
    digest: String,
}

impl Code {
    /// With `text` in the place of `span`. `None` if that does not compile.
    fn of(source: &Source, span: Span, text: &[u8]) -> Option<Self> {
        let excerpt = Excerpt::around(source, span);
        let chunk = match &excerpt {
            Some(excerpt) => excerpt.replacing(span, text),
            None => replacing(source, span, text),
        };
        let bytecode = source::compile("=", &chunk, true).ok()?;
        Some(Self { unit: excerpt.map(|excerpt| excerpt.index), digest: files::digest([bytecode]) })
    }
}

/// The file with `text` in the place of `span`.
fn replacing(source: &Source, span: Span, text: &[u8]) -> Vec<u8> {
    [&source.bytes()[..span.start], text, &source.bytes()[span.end..]].concat()
}
