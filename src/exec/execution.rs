//! What one execution of a suite showed.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::printed::UsualLines;
use crate::sys::lua::meter::Cost;

/// Names a test in every execution of its suite. A hook, and the body of a block or file, have such an id too.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct TestId {
    /// Empty before the first test file.
    pub file: String,
    /// With the titles of its blocks.
    pub name: String,
    /// How many of this name ran before it in its file.
    pub occurrence: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum TestStatus {
    Success,
    Failure,
    Error,
    Pending,
}

impl TestStatus {
    pub(crate) fn is_red(self) -> bool {
        matches!(self, Self::Failure | Self::Error)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct TestResult {
    pub status: TestStatus,
    pub name: String,
    /// Why it is red or pending.
    pub message: Option<String>,
    /// `file:line`.
    pub place: Option<String>,
}

/// Why a test was red.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Cause {
    Assertion,
    Error,
    Exit,
    Steps,
    Cpu,
    Memory,
    /// It printed a failure, and exited with 0.
    Output,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Something that went wrong in an execution.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Red {
    pub cause: Cause,
    /// As it is shown: the test's name, that of the hook that failed for the test, or the line that it printed.
    pub name: String,
    pub test: TestId,
}

/// The sandbox refused a test something that this key of `allow` grants.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Refusal {
    pub test: TestId,
    pub grant: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Execution {
    /// Empty when green.
    pub reds: Vec<Red>,
    /// A hang, an early exit or a suite without tests is one more result here, an error.
    pub tests: Vec<TestResult>,
    /// The test files that were loaded.
    pub files: Vec<String>,
    /// What the tests printed, truncated.
    pub output: String,
    /// The sandbox's words for the first thing that it refused.
    pub first_refusal: Option<String>,
    /// Whether the tests ran a C module or a program. The kernel refuses those without a word to the harness.
    pub ran_foreign_code: bool,
    /// Only of a project's own scripts, and of a test command.
    pub(super) printed: UsualLines,
    /// Of the costliest test.
    pub(super) cost: Cost,
    pub(super) refusals: Vec<Refusal>,
}

impl Execution {
    pub(super) fn add(&mut self, result: TestResult, cause: Cause, test: &TestId) {
        if result.status.is_red() {
            self.reds.push(Red { cause, name: result.name.clone(), test: test.clone() });
        }
        self.tests.push(result);
    }

    /// Makes it red for a line that it printed while `test` ran.
    pub(super) fn add_printed_failure(&mut self, line: &str, test: &TestId) {
        self.reds.push(Red { cause: Cause::Output, name: line.to_owned(), test: test.clone() });
    }
}

impl TestResult {
    pub(super) fn error(name: &str, message: String) -> Self {
        Self { status: TestStatus::Error, name: name.to_owned(), message: Some(message), place: None }
    }

    /// Each test that is red or pending with its message, and then busted's line of counts.
    pub(crate) fn describe_all(tests: &[Self]) -> String {
        let mut text = String::new();
        for test in tests.iter().filter(|test| test.status != TestStatus::Success) {
            let place = test.place.as_ref().map_or(String::new(), |place| format!(" -> {place}"));
            text += &format!("{:?}{place}\n{}\n", test.status, test.name);
            text += &test.message.as_ref().map_or("\n".to_owned(), |message| format!("{}\n\n", message.trim_end()));
        }
        let count = |status, one, many| match tests.iter().filter(|test| test.status == status).count() {
            1 => format!("1 {one}"),
            n => format!("{n} {many}"),
        };
        let counts = [
            count(TestStatus::Success, "success", "successes"),
            count(TestStatus::Failure, "failure", "failures"),
            count(TestStatus::Error, "error", "errors"),
            count(TestStatus::Pending, "pending", "pending"),
        ];
        text + &counts.join(" / ")
    }
}
