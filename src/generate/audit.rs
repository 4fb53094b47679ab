//! What a generator did, from its tool calls and its workspace. `None` is unknown, not zero.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Audit {
    pub ending: Ending,
    /// Like the tokens and the cost, of all the attempt's launches.
    pub seconds: Option<f64>,
    /// After rate limits, server errors and interruptions.
    pub retries: u32,
    /// Counted by the tool, which does the running.
    pub test_runs: Option<u32>,
    pub turns: Option<u32>,
    /// Calls of each.
    pub tools: Option<BTreeMap<String, u32>>,
    /// With those read from a cache.
    pub input_tokens: Option<u64>,
    /// Those alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cached_tokens: Option<u64>,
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
    /// What was changed or left out of the answer, and why there is none where that is known.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// Whether another run made the launch, and paid for it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub reused: bool,
}

/// The fields of a record of usage that add up to each of an audit's counts.
pub(super) struct Tokens<'a> {
    pub input: &'a [&'a Value],
    pub cached: &'a Value,
    pub output: &'a [&'a Value],
}

impl Audit {
    /// Adds what the attempt's earlier launches spent.
    pub(crate) fn count_in(&mut self, earlier: &Self) {
        self.retries += earlier.retries + 1;
        add(&mut self.seconds, earlier.seconds);
        add(&mut self.input_tokens, earlier.input_tokens);
        add(&mut self.cached_tokens, earlier.cached_tokens);
        add(&mut self.output_tokens, earlier.output_tokens);
        add(&mut self.cost_usd, earlier.cost_usd);
    }

    pub(super) fn add_tokens(&mut self, tokens: Tokens) {
        // A wrong count cannot overflow.
        let sum = |parts: &[&Value]| {
            parts.iter().filter_map(|part| part.as_u64()).map(|count| count.min(1 << 32)).reduce(|sum, one| sum + one)
        };
        add(&mut self.input_tokens, sum(tokens.input));
        add(&mut self.cached_tokens, sum(&[tokens.cached]));
        add(&mut self.output_tokens, sum(tokens.output));
    }

    pub(crate) fn has_spent_tokens(&self) -> bool {
        self.input_tokens.max(self.output_tokens).is_some_and(|tokens| tokens > 0)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Ending {
    #[default]
    Finished,
    TimeLimit,
    TurnLimit,
    CostLimit,
    /// The model ran out of tokens for its reply, or of room in its context.
    CutOff,
    /// The program was ended because the run had to stop, such as for a bad key.
    Stopped,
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
