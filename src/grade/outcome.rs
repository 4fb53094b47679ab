//! An answer's grade, and the outcomes that it can have.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::exec::{Coverage, Halt, TestId, TestResult, Verdict};
use crate::lint::Finding;
use crate::mutate::MutantId;
use crate::stats::Rate;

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

    pub(crate) fn score(self, killed: usize, mutants: usize) -> Option<Rate> {
        match self {
            Self::InfraError => None,
            Self::Scored => Rate::of(killed, mutants),
            _ => Some(Rate(0.0)),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Grade {
    pub outcome: Outcome,
    /// Why a gate failed.
    pub message: String,
    /// On the original; from a red execution if there was one.
    pub tests: Vec<TestResult>,
    pub lint: Vec<(PathBuf, Finding)>,
    /// Of the function. Unknown before the tests are green, and where no trace sees them run it.
    pub coverage: Option<Coverage>,
    /// Empty unless scored.
    pub verdicts: Vec<(MutantId, Verdict)>,
    /// On the harmless variants, where a kill is a false alarm.
    pub on_harmless: Vec<(MutantId, Verdict)>,
    /// On the mutants that mend a known bug, where a kill asserts that bug.
    pub on_bug_fixes: Vec<(MutantId, Verdict)>,
    /// Those that were red on the original in some execution. They are not stored.
    pub red_tests: BTreeSet<TestId>,
    /// Of an answer that has red tests, the score without them.
    pub green_score: Option<Rate>,
}

/// Why an answer did not get through all the gates.
pub(super) enum Stop {
    /// It failed this gate, for this reason.
    Gate(Outcome, String),
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Unsteady { test } => {
                let why = format!("the tests were green on the original at first, and later red at `{test}`");
                Self::Gate(Outcome::Unstable, why)
            }
            Halt::Failed(error) => Self::Failed(error),
        }
    }
}

impl Grade {
    /// A grade with nothing measured.
    pub(crate) fn new(outcome: Outcome, message: impl Into<String>) -> Self {
        Self {
            outcome,
            message: message.into(),
            tests: Vec::new(),
            lint: Vec::new(),
            coverage: None,
            verdicts: Vec::new(),
            on_harmless: Vec::new(),
            on_bug_fixes: Vec::new(),
            red_tests: BTreeSet::new(),
            green_score: None,
        }
    }

    /// The grade that `gates` fills in as far as it comes.
    pub(super) fn through_gates(gates: impl FnOnce(&mut Self) -> Result<(), Stop>) -> Result<Self> {
        let mut grade = Self::new(Outcome::Scored, "");
        match gates(&mut grade) {
            Ok(()) => Ok(grade),
            Err(Stop::Gate(outcome, message)) => Ok(Self { outcome, message, ..grade }),
            Err(Stop::Failed(error)) => Err(error),
        }
    }

    /// Over the mutants that have a verdict. What could not be measured has none.
    pub(crate) fn score(&self) -> Option<Rate> {
        let count = |wanted: fn(&Verdict) -> bool| self.mutants_where(wanted).len();
        self.outcome.score(count(Verdict::is_kill), count(Verdict::is_judged))
    }

    /// The mutants whose verdict is such.
    pub(crate) fn mutants_where(&self, wanted: impl Fn(&Verdict) -> bool) -> Vec<MutantId> {
        self.verdicts.iter().filter(|(_, verdict)| wanted(verdict)).map(|(id, _)| id.clone()).collect()
    }
}
