//! JUnit XML, which CI systems show.

use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::grade::Outcome;
use crate::run::{Comparison, Decision, Figures, Gate, Run, Status};
use crate::text;

/// XML has no way to write these two, nor control characters.
fn safe(text: &str) -> String {
    text::terminal(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn case(name: &str, kind: Option<NonSuccessKind>, message: &str) -> TestCase {
    let mut status = kind.map_or_else(TestCaseStatus::success, TestCaseStatus::non_success);
    status.set_message(safe(message));
    let mut case = TestCase::new(safe(name), status);
    case.set_classname("evalsuite").set_system_out(safe(message));
    case
}

fn xml(name: &str, summary: &str, cases: Vec<TestCase>) -> Result<String> {
    let (mut report, mut suite) = (Report::new("evalsuite"), TestSuite::new(safe(name)));
    suite.add_test_cases(cases).set_system_out(safe(summary));
    Ok(report.add_test_suite(suite).to_string()?)
}

/// A case for each attempt: a failed gate is a failure, and what was not measured an error.
pub(crate) fn run(run: &Run) -> Result<String> {
    let headline = format!("kill rate {}", super::run::rate(run, &Figures::of(run)));
    let mut cases =
        vec![case("complete", (run.status() == Status::Incomplete).then_some(NonSuccessKind::Error), &headline)];
    for attempt in &run.attempts {
        let grade =
            run.folder.as_ref().map(|folder| folder.grade(&attempt.question, attempt.attempt)).transpose()?.flatten();
        let why = grade.map_or(attempt.outcome.to_string(), |grade| format!("{}: {}", attempt.outcome, grade.message));
        let (kind, message) = match attempt.outcome {
            Outcome::Scored => (None, format!("killed {} of {}", attempt.killed, attempt.mutants)),
            Outcome::InfraError => (Some(NonSuccessKind::Error), why),
            _ => (Some(NonSuccessKind::Failure), why),
        };
        cases.push(case(&format!("{}/{}", attempt.question, attempt.attempt), kind, &message));
    }
    xml(&run.name, &headline, cases)
}

/// A case for each of the gate's checks.
pub(crate) fn gate(gate: &Gate, comparison: &Comparison) -> Result<String> {
    let kind = |decision| match decision {
        Decision::Pass => None,
        Decision::NoConclusion => Some(NonSuccessKind::Error),
        Decision::Fail => Some(NonSuccessKind::Failure),
    };
    let cases = gate.checks.iter().map(|(name, decision, reason)| case(name, kind(*decision), reason)).collect();
    xml("gate", &super::comparison::gate(gate, comparison).terminal(), cases)
}
