//! Which calls only log. Guessing from names would catch behaviour, so it is a setting.

use anyhow::{Context, Result};
use globset::{Glob, GlobSet};

use super::{Kind, Node};

#[derive(Clone, Debug, Default)]
pub(crate) struct LogCalls(GlobSet);

impl LogCalls {
    /// `*` stands for any text, and `.` for `:` too.
    pub(crate) fn new(patterns: &[String]) -> Result<Self> {
        let globs = patterns.iter().map(|pattern| Glob::new(&pattern.replace(':', ".")));
        Ok(Self(GlobSet::new(globs.collect::<Result<Vec<_>, _>>().context("`log_calls` has a bad pattern")?)?))
    }

    pub(crate) fn names(&self, path: &str) -> bool {
        self.0.is_match(path.replace(':', "."))
    }

    /// Whether `node` is such a call, or the statement that makes one.
    pub(crate) fn matches(&self, node: Node) -> bool {
        let call = if node.kind() == Kind::CallStatement { node.first() } else { node };
        !self.0.is_empty() && call.kind() == Kind::Call && self.names(&call.first().path())
    }
}
