//! The names of an attempt's outcomes and of a mutant's verdicts.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::exec::Cause;

/// The first gate that an attempt failed, in the order of the gates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Outcome {
    NoOutput,
    LintFailed,
    RunFailed,
    Unstable,
    NoCoverage,
    Tampered,
    /// Passed every gate.
    Scored,
    /// Could not be measured, so it has no score.
    InfraError,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Outcome {
    pub(crate) const GATES: [Self; 6] =
        [Self::NoOutput, Self::LintFailed, Self::RunFailed, Self::Unstable, Self::NoCoverage, Self::Tampered];
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Verdict {
    /// Red in every execution; the cause and test are those of the first.
    Killed {
        cause: Cause,
        test: String,
    },
    /// Red in some executions only, which is no kill.
    Flaky,
    Survived,
    /// Survived, and its line never ran.
    NoCoverage,
}

impl Verdict {
    pub(crate) fn is_kill(&self) -> bool {
        matches!(self, Self::Killed { .. })
    }
}

/// Lines on which a statement starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Coverage {
    pub hit: u32,
    pub total: u32,
}
