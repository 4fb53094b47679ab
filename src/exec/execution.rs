//! What one execution of a suite showed.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Status {
    Success,
    Failure,
    Error,
    Pending,
}

impl Status {
    pub(crate) fn is_red(self) -> bool {
        matches!(self, Self::Failure | Self::Error)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct TestResult {
    pub status: Status,
    pub name: String,
    /// Why it is red or pending.
    pub message: Option<String>,
    /// `file:line`.
    pub place: Option<String>,
}

/// Why an execution was red.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Cause {
    Assertion,
    Error,
    Exit,
    Steps,
    Cpu,
    Memory,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The first thing that went wrong in an execution.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Red {
    pub cause: Cause,
    pub test: String,
}

/// What the costliest test of an execution took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cost {
    pub steps: u64,
    pub cpu_s: f64,
}

impl Cost {
    pub(super) fn max(self, other: Self) -> Self {
        Self { steps: self.steps.max(other.steps), cpu_s: self.cpu_s.max(other.cpu_s) }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Execution {
    /// `None` when green.
    pub red: Option<Red>,
    /// A hang, an early exit or a suite without tests is one more result here, an error.
    pub tests: Vec<TestResult>,
    /// The test files that were loaded.
    pub files: Vec<PathBuf>,
    /// What the tests printed, truncated.
    pub output: String,
    pub cost: Cost,
}

impl Execution {
    pub(crate) fn count(&self, status: Status) -> usize {
        self.tests.iter().filter(|test| test.status == status).count()
    }

    /// Each test that is red or pending with its message, and then busted's line of counts.
    pub(crate) fn describe(&self) -> String {
        let mut text = String::new();
        for test in self.tests.iter().filter(|test| test.status != Status::Success) {
            let place = test.place.as_ref().map_or(String::new(), |place| format!(" -> {place}"));
            text += &format!("{:?}{place}\n{}\n", test.status, test.name);
            text += &test.message.as_ref().map_or("\n".to_owned(), |message| format!("{}\n\n", message.trim_end()));
        }
        let count = |status, one, many| match self.count(status) {
            1 => format!("1 {one}"),
            n => format!("{n} {many}"),
        };
        let counts = [
            count(Status::Success, "success", "successes"),
            count(Status::Failure, "failure", "failures"),
            count(Status::Error, "error", "errors"),
            count(Status::Pending, "pending", "pending"),
        ];
        text + &counts.join(" / ")
    }
}
