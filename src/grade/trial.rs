//! A green suite against changes to one file: what it covers, and its verdict on each change.

use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::Result;

use super::{Coverage, Verdict};
use crate::exec::{Budget, Executor, Patch, Reds, Target, Trace};
use crate::mutate::{self, Excerpt, Mutant};
use crate::source::{Function, Source};

pub(super) struct Trial<'a> {
    executor: &'a Executor<'a>,
    source: &'a Source,
    function: Option<&'a Function>,
    target: Target,
    budget: Budget,
    reach: Reach,
}

/// Which statements of a file the tests reach, and when.
pub(super) struct Reach {
    /// The lines on which statements start.
    statements: Vec<u32>,
    /// Empty under the `command` harness.
    traces: Vec<Trace>,
}

impl Reach {
    pub(super) fn of(executor: &Executor, file: &Path, source: &Source, function: Option<&Function>) -> Result<Self> {
        let marked = mutate::marked(source);
        let target = Target { file: file.to_owned(), bytes: marked.bytes };
        Ok(Self {
            traces: executor.trace(&target, function.map(|function| function.defined))?,
            statements: marked.lines,
        })
    }
}

impl<'a> Trial<'a> {
    pub(super) fn new(
        executor: &'a Executor<'a>,
        file: &Path,
        source: &'a Source,
        function: Option<&'a Function>,
        budget: Budget,
        reach: Reach,
    ) -> Self {
        let target = Target { file: file.to_owned(), bytes: source.bytes().to_owned() };
        Self { executor, source, function, target, budget, reach }
    }

    /// Whether the tests load this very file, and not a copy.
    pub(super) fn loads_the_file(&self) -> Result<bool> {
        self.reaches(Trace::loaded, None)
    }

    pub(super) fn enters_the_function(&self) -> Result<bool> {
        self.reaches(|trace| trace.entered, self.function)
    }

    /// A trace shows it; without a whole one, a fault that must die is planted there.
    fn reaches(&self, seen: impl Fn(&Trace) -> bool, function: Option<&Function>) -> Result<bool> {
        let (traces, is_seen) = (&self.reach.traces, self.reach.traces.iter().any(seen));
        if is_seen || !traces.is_empty() && traces.iter().all(Trace::saw_everything) {
            return Ok(is_seen);
        }
        let fault = self.whole_file(mutate::must_die(self.source, function));
        Ok(self.verdicts(&[fault], true, &|_| {})?.iter().any(|verdict| *verdict != Verdict::Survived))
    }

    /// A file of the same name that the tests loaded from elsewhere.
    pub(super) fn namesake(&self) -> Option<&Path> {
        self.reach.traces.iter().find_map(|trace| trace.namesake.as_deref())
    }

    pub(super) fn coverage(&self) -> Option<Coverage> {
        let lines = self.function.map_or(1..=u32::MAX, body);
        let own: Vec<_> = self.reach.statements.iter().filter(|line| lines.contains(line)).collect();
        let hit = own.iter().filter(|&&&line| self.ran(line)).count() as u32;
        (!self.reach.traces.is_empty()).then_some(Coverage { hit, total: own.len() as u32 })
    }

    /// The twin's verdict, and then the mutants'. All start as the file loads, so that no test can tell which it has.
    pub(super) fn beside_twin(&self, function: &Function, mutants: &[Mutant]) -> Result<(Verdict, Vec<Verdict>)> {
        let twin = self.whole_file(mutate::twin(self.source, function));
        let patches: Vec<_> = [twin].into_iter().chain(patches(self.source, mutants)).collect();
        let traces: Vec<_> = self.reach.traces.iter().cloned().map(Trace::without_swaps).collect();
        let mut verdicts = self.execute(&patches, &traces, &|_| {})?;
        Ok((verdicts.remove(0), verdicts))
    }

    pub(super) fn verdicts(
        &self,
        patches: &[Patch],
        exhaustive: bool,
        progress: &(dyn Fn(usize) + Sync),
    ) -> Result<Vec<Verdict>> {
        self.execute(patches, if exhaustive { &[] } else { &self.reach.traces }, progress)
    }

    fn execute(&self, patches: &[Patch], traces: &[Trace], progress: &(dyn Fn(usize) + Sync)) -> Result<Vec<Verdict>> {
        let steps_again = if traces.is_empty() { self.budget.steps } else { self.budget.steps_again };
        let reds =
            self.executor.patched(&self.target, patches, traces, Budget { steps_again, ..self.budget }, progress)?;
        Ok(patches.iter().zip(reds).map(|(patch, reds)| self.verdict(patch, reds)).collect())
    }

    fn verdict(&self, patch: &Patch, reds: Reds) -> Verdict {
        let always = reds.iter().all(Option::is_some);
        match reds.into_iter().flatten().next() {
            Some(red) if always => Verdict::Killed { cause: red.cause, test: red.test },
            Some(_) => Verdict::Flaky,
            None if !self.reach.traces.is_empty() && patch.reach.is_some_and(|line| !self.ran(line)) => {
                Verdict::NoCoverage
            }
            None => Verdict::Survived,
        }
    }

    fn ran(&self, line: u32) -> bool {
        self.reach.traces.iter().any(|trace| trace.ran(line))
    }

    fn whole_file(&self, replacement: Vec<u8>) -> Patch {
        Patch { span: 0..self.target.bytes.len(), replacement, reach: None, excerpt: None }
    }
}

pub(super) fn patches(source: &Source, mutants: &[Mutant]) -> Vec<Patch> {
    let patch = |mutant: &Mutant| Patch {
        span: mutant.span.range(),
        replacement: mutant.replacement.clone(),
        reach: mutant.reach,
        // What a curator wrote has no reach, and may name a local that the function did not capture.
        excerpt: mutant
            .reach
            .and_then(|_| Excerpt::around(source, mutant.span))
            .map(|excerpt| (excerpt.index, excerpt.with(mutant))),
    };
    mutants.iter().map(patch).collect()
}

/// Without the first line, where there are more: the statement that declares the function starts there.
fn body(function: &Function) -> RangeInclusive<u32> {
    (function.lines.start() + 1).min(*function.lines.end())..=*function.lines.end()
}
