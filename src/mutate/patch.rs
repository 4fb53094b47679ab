//! A mutant as the engine takes it.

use super::{Excerpt, Mutant, reach};
use crate::exec::{self, Patch};
use crate::source::Source;

impl Mutant {
    /// `target` is the index of `source` among the engine's targets.
    pub(crate) fn patch(&self, target: usize, source: &Source) -> Patch {
        // What a curator wrote has no reach, and may name a local that the function did not capture.
        let excerpt = self.reach.and_then(|_| Excerpt::around(source, self.span));
        Patch {
            target,
            span: self.span.range(),
            replacement: self.replacement.clone(),
            reach: self.reach,
            line: reach::line(source, &self.edits),
            excerpt: excerpt.map(|excerpt| exec::Excerpt { index: excerpt.index, text: excerpt.with(self).into() }),
        }
    }
}
