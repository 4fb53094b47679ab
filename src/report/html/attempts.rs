//! Attempts with their tests and files, as far as a page that is quick to open has room for them.

use std::collections::HashMap;

use anyhow::Result;
use serde_json::{Value, json};

use super::links;
use crate::exec::{TestResult, TestStatus};
use crate::generate::Audit;
use crate::grade::{Grade, Outcome};
use crate::run::{Attempt, Run};
use crate::text;

/// In bytes, for all attempts that are no example.
const ROOM: usize = 2 << 20;
/// In characters. The run's folder has the whole of what is longer.
const LONGEST_FILE: usize = 100_000;
const LONGEST_MESSAGE: usize = 2000;
/// Of an attempt's red tests, pending tests, lint warnings and files.
const MOST_LISTED: usize = 10;

pub(super) struct Attempts<'a> {
    /// By question and number, the grade and the details of each that is shown in full.
    whole: HashMap<(&'a str, u32), (Option<Grade>, Value)>,
}

impl<'a> Attempts<'a> {
    /// The `examples` come first, and then each question's worst attempt, its second worst, and so on.
    pub(super) fn new(run: &'a Run, examples: Vec<&'a Attempt>) -> Result<Self> {
        let mut ranked = Vec::new();
        for question in &run.questions {
            let mut own: Vec<_> = run.attempts_at(question).collect();
            own.sort_by_key(|attempt| attempt.killed);
            ranked.extend(own.into_iter().enumerate());
        }
        ranked.sort_by_key(|&(rank, _)| rank);

        let mut whole = HashMap::new();
        let mut used = 0;
        for (index, attempt) in examples.iter().copied().chain(ranked.into_iter().map(|(_, one)| one)).enumerate() {
            let key = (attempt.question.as_str(), attempt.attempt);
            if (index < examples.len() || used < ROOM) && !whole.contains_key(&key) {
                let grade = run.folder.as_ref().map(|folder| folder.grade(key.0, key.1)).transpose()?.flatten();
                let details = details(run, attempt, grade.as_ref());
                used += details.to_string().len();
                whole.insert(key, (grade, details));
            }
        }
        Ok(Self { whole })
    }

    pub(super) fn grade(&self, attempt: &'a Attempt) -> Option<&Grade> {
        self.whole.get(&(&attempt.question, attempt.attempt))?.0.as_ref()
    }

    pub(super) fn show(&self, section: usize, attempt: &'a Attempt) -> Value {
        json!({
            "anchor": links::attempt(section, attempt.attempt),
            "title": result(attempt),
            "scored": attempt.outcome == Outcome::Scored,
            "folder": format!("attempts/{}/{}", attempt.question, attempt.attempt),
            "details": self.whole.get(&(&attempt.question, attempt.attempt)).map(|(_, details)| details),
        })
    }
}

pub(super) fn result(attempt: &Attempt) -> String {
    match attempt.outcome {
        Outcome::Scored => format!("attempt {}: killed {} of {}", attempt.attempt, attempt.killed, attempt.mutants),
        outcome => format!("attempt {}: {outcome}", attempt.attempt),
    }
}

/// The first of the items, and how many there are.
fn listed(items: impl Iterator<Item = Value>) -> Value {
    let mut items = items.fuse();
    let first: Vec<_> = items.by_ref().take(MOST_LISTED).collect();
    json!({"count": first.len() + items.count(), "first": first})
}

fn details(run: &Run, attempt: &Attempt, grade: Option<&Grade>) -> Value {
    // A summary can be read without the answers beside it.
    let answer = run.folder.as_ref().and_then(|folder| folder.answer(attempt).ok()).unwrap_or_default();
    let files = answer.iter().map(|(path, bytes)| {
        let lines = crate::source::lines(bytes, Default::default());
        let text = text::shorten(lines.join("\n").trim_end(), LONGEST_FILE);
        let numbers: Vec<_> = (1..=text.lines().count()).map(|number| number.to_string()).collect();
        json!({"path": path.to_string(), "numbers": numbers.join("\n"), "text": text})
    });
    let short = |text: &String| text::shorten(text, LONGEST_MESSAGE);
    let tests = |wanted: fn(TestStatus) -> bool| {
        let show = |TestResult { name, message, place, .. }: &TestResult| json!({"name": short(name), "message": message.as_ref().map(short), "place": place});
        listed(grade.iter().flat_map(|grade| &grade.tests).filter(|test| wanted(test.status)).map(show))
    };
    let lint = grade.iter().flat_map(|grade| &grade.lint).map(|(path, finding)| finding.describe(path).into());
    json!({
        "message": grade.map(|grade| short(&grade.message)),
        "passed": tests(|status| status == TestStatus::Success)["count"],
        "red": tests(TestStatus::is_red),
        "pending": tests(|status| status == TestStatus::Pending),
        "lint": listed(lint),
        "files": listed(files),
        "audit": audit(&attempt.audit),
    })
}

/// The values that are known.
fn audit(audit: &Audit) -> Vec<(&'static str, String)> {
    fn show(value: Option<impl ToString>) -> Option<String> {
        value.map(|value| value.to_string())
    }
    let list = |items: Option<Vec<String>>| items.filter(|items| !items.is_empty()).map(|items| items.join(", "));
    let calls = audit.tools.as_ref().map(|tools| tools.iter().map(|(name, calls)| format!("{name} {calls}")).collect());
    let all = [
        ("ending", show(Some(&audit.ending))),
        ("test runs", show(audit.test_runs)),
        ("turns", show(audit.turns)),
        ("tool calls", list(calls)),
        ("tokens in", show(audit.input_tokens)),
        ("tokens out", show(audit.output_tokens)),
        ("cost", audit.cost_usd.map(|cost| format!("${cost:.4}"))),
        ("seconds", audit.seconds.map(|seconds| format!("{seconds:.1}"))),
        ("retries", show(Some(audit.retries).filter(|&retries| retries > 0))),
        ("compactions", show(audit.compactions)),
        ("skill opened", show(audit.skill_used.map(|used| if used { "yes" } else { "no" }))),
        ("tools not as declared", list(audit.tools_differing.clone())),
        ("project files edited", list(audit.edited.clone())),
    ];
    all.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}
