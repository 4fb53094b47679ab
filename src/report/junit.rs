//! JUnit XML, which CI systems show.

use anyhow::Result;
use minijinja::value::Serde;
use serde::Serialize;
use serde_json::json;

use crate::grade::Outcome;
use crate::run::{CiGate, Comparison, Decision, Figures, Run, RunStatus};
use crate::text;

/// The name of the element in a case that did not pass.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Problem {
    Failure,
    Error,
}

fn case(name: &str, problem: Option<Problem>, message: &str) -> serde_json::Value {
    json!({"name": name, "problem": problem, "message": message})
}

fn xml(name: &str, summary: &str, cases: Vec<serde_json::Value>) -> Result<String> {
    let values = json!({"name": name, "summary": summary, "cases": cases});
    let xml =
        minijinja::Environment::new().render_named_str("junit.xml", include_str!("page/junit.xml"), Serde(values))?;
    // XML has no way to write these two, nor control characters.
    Ok(text::terminal(&xml).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}") + "\n")
}

/// A case for each attempt: a failed gate is a failure, and what was not measured an error.
pub(crate) fn run(run: &Run) -> Result<String> {
    let headline = format!("kill rate {}", super::run::rate(run, &Figures::of(run)));
    let mut cases =
        vec![case("complete", (run.status() == RunStatus::Incomplete).then_some(Problem::Error), &headline)];
    for attempt in &run.attempts {
        let grade =
            run.folder.as_ref().map(|folder| folder.grade(&attempt.question, attempt.attempt)).transpose()?.flatten();
        let why = grade.map_or(attempt.outcome.to_string(), |grade| format!("{}: {}", attempt.outcome, grade.message));
        let (kind, message) = match attempt.outcome {
            Outcome::Scored => (None, format!("killed {} of {}", attempt.killed, attempt.mutants)),
            Outcome::InfraError => (Some(Problem::Error), why),
            _ => (Some(Problem::Failure), why),
        };
        cases.push(case(&format!("{}/{}", attempt.question, attempt.attempt), kind, &message));
    }
    let summary = [vec![headline], run.ending_warnings()].concat();
    xml(&run.name, &summary.join("\n"), cases)
}

/// A case for each of the gate's checks.
pub(crate) fn gate(gate: &CiGate, comparison: &Comparison) -> Result<String> {
    let kind = |decision| match decision {
        Decision::Pass => None,
        Decision::NoConclusion => Some(Problem::Error),
        Decision::Fail => Some(Problem::Failure),
    };
    let cases = gate.checks.iter().map(|(name, decision, reason)| case(name, kind(*decision), reason)).collect();
    xml("gate", &super::comparison::gate(gate, comparison).terminal(), cases)
}
