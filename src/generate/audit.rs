//! What a generator did, from its tool calls and its workspace. `None` is unknown, not zero.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Audit {
    pub ending: Ending,
    pub seconds: Option<f64>,
    /// After rate limits and server errors.
    pub retries: u32,
    /// Counted by the tool, which does the running.
    pub test_runs: Option<u32>,
    pub turns: Option<u32>,
    /// Calls of each.
    pub tools: Option<BTreeMap<String, u32>>,
    /// With those read from a cache.
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub cost_usd: Option<f64>,
    pub compactions: Option<u32>,
    pub models: BTreeSet<String>,
    pub version: Option<String>,
    /// Whether the agent offered the skill to the model...
    pub skill_loaded: Option<bool>,
    /// ...and whether the model opened it.
    pub skill_used: Option<bool>,
    /// Tools that the runner does not declare behind `+`, and declared ones that were missing behind `-`.
    pub tools_differing: Option<Vec<String>>,
    /// The project's files that were changed or removed. Grading sees none of that.
    pub edited: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Ending {
    #[default]
    Finished,
    TimeLimit,
    TurnLimit,
    CostLimit,
    /// The model ran out of tokens in mid-answer.
    CutOff,
    /// A chat came back to an earlier version.
    Repeated,
    Exited(i32),
    Signalled(i32),
}

impl std::fmt::Display for Ending {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Exited(code) => write!(f, "exited with {code}"),
            Self::Signalled(signal) => write!(f, "ended by signal {signal}"),
            _ => self.serialize(f),
        }
    }
}

/// Adds to a figure that stays unknown until something is added.
pub(super) fn add<T: Default + std::ops::AddAssign>(total: &mut Option<T>, more: Option<T>) {
    if let Some(more) = more {
        *total.get_or_insert_default() += more;
    }
}
