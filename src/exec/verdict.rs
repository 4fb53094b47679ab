//! What the executions of one patch add up to.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::execution::Red;
use super::{Cause, TestId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Verdict {
    /// Red in every execution; the cause and the test's name are those of the first red.
    Killed {
        cause: Cause,
        test: String,
    },
    /// Red in some executions only, which is no kill.
    Flaky,
    Survived,
    /// Survived, and its line never ran.
    NoCoverage,
    /// An execution was neither red nor green, so this is neither a kill nor a miss.
    Unjudged(Obstacle),
}

impl Verdict {
    pub(crate) fn is_kill(&self) -> bool {
        matches!(self, Self::Killed { .. })
    }

    pub(crate) fn is_judged(&self) -> bool {
        !matches!(self, Self::Unjudged(_))
    }
}

/// Why an execution was neither red nor green. Each holds its explanation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Obstacle {
    /// The sandbox refused the mutant something that the original never asked for.
    Sandbox(String),
    /// It ran out of wall time while it used little CPU time.
    Waiting(String),
    /// The tool or the machine ran out of room.
    Capacity(String),
    /// It was ended from outside, or by a fault of this tool.
    Lost(String),
}

impl Obstacle {
    /// How often an execution may meet this before it is given up.
    pub(super) fn most_tries(&self) -> u32 {
        match self {
            Self::Sandbox(_) | Self::Capacity(_) => 1,
            Self::Waiting(_) => 2,
            Self::Lost(_) => 5,
        }
    }

    pub(super) fn waiting(test: &str) -> Self {
        Self::Waiting(format!("`{test}` twice ran out of wall time (the limit `wall_s`) while it used little CPU time"))
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Sandbox(why) | Self::Waiting(why) | Self::Capacity(why) | Self::Lost(why)) = self;
        f.write_str(why)
    }
}

/// The reds of one execution of a patch, which are none if it was green.
pub(super) type Ending = Result<Vec<Red>, Obstacle>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Judged {
    pub verdict: Verdict,
    /// The tests that were red in every execution. It has all of them only under [`super::Reds::Every`].
    pub red_tests: BTreeSet<TestId>,
}

impl Judged {
    pub(crate) fn without_reds(verdict: Verdict) -> Self {
        Self { verdict, red_tests: BTreeSet::new() }
    }

    /// From the ending of each repeat. `is_uncovered` only labels a survivor.
    pub(super) fn of(endings: Vec<Ending>, is_uncovered: bool) -> Self {
        let repeats = match endings.into_iter().collect::<Result<Vec<_>, _>>() {
            Ok(repeats) => repeats,
            Err(obstacle) => return Self::without_reds(Verdict::Unjudged(obstacle)),
        };
        let is_always_red = repeats.iter().all(|reds| !reds.is_empty());
        let verdict = match repeats.iter().flatten().next() {
            Some(first) if is_always_red => Verdict::Killed { cause: first.cause, test: first.name.clone() },
            Some(_) => Verdict::Flaky,
            None if is_uncovered => Verdict::NoCoverage,
            None => Verdict::Survived,
        };
        let tests = repeats.into_iter().map(|reds| reds.into_iter().map(|red| red.test).collect::<BTreeSet<_>>());
        Self { verdict, red_tests: tests.reduce(|always, these| &always & &these).unwrap_or_default() }
    }
}
