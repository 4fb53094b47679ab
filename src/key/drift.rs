//! Relates the code that mutants were planted in to today's.

use std::collections::HashSet;
use std::ops::Range;

use anyhow::Result;

use super::{FrozenMutant, KeyFile};
use crate::benchset::{Benchset, QuestionCode};
use crate::mutate;
use crate::source::{Function, Kind, LogCalls, Node, Source, Span};

/// The function as a key file keeps it: a chunk of its own, without comments or spacing.
pub(crate) fn stored_code(code: &QuestionCode) -> Result<String> {
    Ok(format!("return function{}", mutate::plain_lines(&code.source, &code.function)?))
}

/// The tokens of one version of a function, which frozen edits count.
struct Version {
    /// What each means, whatever its spelling.
    words: Vec<String>,
    spans: Vec<Span>,
    lines: Vec<u32>,
    /// The tokens of each outermost log call.
    logs: Vec<Range<usize>>,
    /// The tokens before which a statement starts or has ended.
    joints: HashSet<usize>,
}

impl Version {
    fn of(source: &Source, function: &Function, log_calls: &LogCalls) -> Self {
        let spans: Vec<_> = source.code(function.span).map(|(span, _)| span).collect();
        let before = |offset| spans.partition_point(|span| span.start < offset);
        let is_log = |node: &Node| node.kind() == Kind::Call && log_calls.matches(*node);
        let logs = function.node(source).descendants().filter(is_log);
        let outermost = logs.filter(|log| !log.parent().ancestors().any(|outer| is_log(&outer)));
        let statements = function.node(source).descendants().filter(|node| node.is_statement()).map(Node::span);
        Self {
            joints: statements.flat_map(|span| [before(span.start), before(span.end)]).collect(),
            words: spans.iter().map(|&span| mutate::meaning(source.text(span))).collect(),
            lines: spans.iter().map(|span| source.line(span.start)).collect(),
            logs: outermost.map(|log| before(log.span().start)..before(log.span().end)).collect(),
            spans,
        }
    }

    /// The one that the key file has, and today's.
    fn pair(benchset: &Benchset, file: &KeyFile, code: &QuestionCode) -> Option<(Self, Self)> {
        let source = Source::parse("the key's code", file.code.clone()?.into(), benchset.setup.limits.bounds()).ok()?;
        let old = Self::of(&source, source.functions().first()?, &benchset.log_calls);
        Some((old, Self::of(&code.source, &code.function, &benchset.log_calls)))
    }

    /// Whether the `tokens` of `old` stand at `place`, with nothing new joined to either end, such as `* n`.
    fn has_at(&self, place: usize, old: &Self, tokens: Range<usize>) -> bool {
        let end = place + tokens.len();
        let starts_alike =
            self.joints.contains(&place) || self.words[..place].last() == old.words[..tokens.start].last();
        let ends_alike = self.joints.contains(&end) || self.words.get(end) == old.words.get(tokens.end);
        self.words[place..].starts_with(&old.words[tokens]) && starts_alike && ends_alike
    }

    /// Each log call is one unit, without a word, and each other token is one.
    fn units(&self) -> Vec<(Option<&String>, Range<usize>)> {
        let unit = |index: usize| match self.logs.iter().find(|log| log.contains(&index)) {
            Some(log) => (log.start == index).then(|| (None, log.clone())),
            None => Some((Some(&self.words[index]), index..index + 1)),
        };
        (0..self.words.len()).filter_map(unit).collect()
    }
}

/// Lets today's code stand for the frozen one if they differ only inside log calls, which is no drift.
pub(super) fn overlook_logs(benchset: &Benchset, file: &KeyFile, code: &mut QuestionCode) {
    let Some((old, new)) = Version::pair(benchset, file, code) else { return };
    let (old_units, new_units) = (old.units(), new.units());
    if !old_units.iter().map(|(word, _)| word).eq(new_units.iter().map(|(word, _)| word)) {
        return;
    }
    code.fingerprint.clone_from(&file.fingerprint);
    code.tokens.clear();
    for ((_, was), (_, now)) in old_units.into_iter().zip(new_units) {
        // No fault starts or ends inside a log call, so only its two ends matter.
        code.tokens.push(new.spans[now.start]);
        code.tokens.extend(std::iter::repeat_n(new.spans[now.end - 1], was.len() - 1));
    }
}

/// The mutant of `file` with its edits counted in today's tokens. `None` if a line that it edits has changed.
pub(crate) fn moved(
    benchset: &Benchset,
    file: &KeyFile,
    code: &QuestionCode,
    mutant: &FrozenMutant,
) -> Option<FrozenMutant> {
    let (old, new) = Version::pair(benchset, file, code)?;
    let counterparts = counterparts(&old.words, &new.words);
    let mut moved = mutant.clone();
    for edit in &mut moved.edits {
        let edited = *old.lines.get(edit.token)?..=*old.lines.get(edit.token + edit.count.max(1) - 1)?;
        let start = old.lines.partition_point(|line| line < edited.start());
        let end = old.lines.partition_point(|line| line <= edited.end());
        // A comparison of tokens may match a line's first or last ones elsewhere, so each only suggests a place.
        let places: Vec<_> = (start..end).filter_map(|index| counterparts[index]?.checked_sub(index - start)).collect();
        let fitting = places.iter().filter(|&&place| new.has_at(place, &old, start..end));
        let place = fitting.max_by_key(|&place| places.iter().filter(|&other| other == place).count())?;
        edit.token = place + (edit.token - start);
    }
    Some(moved)
}

/// For each old word, its index among the new ones if it is still there.
fn counterparts(old: &[String], new: &[String]) -> Vec<Option<usize>> {
    let [old_text, new_text] = [old, new].map(|words| words.join("\n") + "\n");
    let patch = diffy::DiffOptions::new().set_context_len(old.len() + new.len()).create_patch(&old_text, &new_text);
    if patch.hunks().is_empty() {
        return (0..old.len()).map(Some).collect();
    }
    let mut next = 0..;
    let mut counterparts = Vec::new();
    for line in patch.hunks().iter().flat_map(diffy::Hunk::lines) {
        match line {
            diffy::Line::Context(_) => counterparts.push(next.next()),
            diffy::Line::Delete(_) => counterparts.push(None),
            diffy::Line::Insert(_) => _ = next.next(),
        }
    }
    counterparts
}
