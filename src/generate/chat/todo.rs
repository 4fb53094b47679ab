//! The built-in agent's list of tasks. It is kept here, where the model can neither forget nor rewrite it.

use std::cmp::Ordering;
use std::fmt;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::tools::number;

/// Tasks are done in their order, so a count says which are done, and only the next one can be in progress.
#[derive(Default)]
pub(super) struct Todo {
    tasks: Vec<String>,
    done: usize,
    is_next_started: bool,
}

impl Todo {
    pub(super) fn has_open_tasks(&self) -> bool {
        self.done < self.tasks.len()
    }

    /// Gives the list as it then stands, or the reason for a refusal.
    pub(super) fn obey(&mut self, arguments: &Value) -> Result<String> {
        match arguments["action"].as_str() {
            Some("add") => {
                let tasks = serde_json::from_value::<Vec<String>>(arguments["tasks"].clone());
                self.tasks.extend(tasks.ok().context("`tasks` must be a list of strings")?);
            }
            Some("start") => {
                self.require_next(&arguments["number"])?;
                self.is_next_started = true;
            }
            Some("done") => {
                self.require_next(&arguments["number"])?;
                self.done += 1;
                self.is_next_started = false;
            }
            Some("show") => {}
            _ => bail!("`action` must be add, start, done or show"),
        }
        Ok(self.to_string())
    }

    fn require_next(&self, given: &Value) -> Result<()> {
        let task = number(given).context("`number` must be a task's number")?;
        let next = self.done + 1;
        ensure!((1..=self.tasks.len()).contains(&task), "there is no task {task}");
        ensure!(task >= next, "task {task} is done already");
        ensure!(
            task == next || !self.is_next_started,
            "task {next} is in progress, and only one task can be; finish it first"
        );
        ensure!(task == next, "task {next} comes before task {task}, and is not done");
        Ok(())
    }
}

impl fmt::Display for Todo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} of {} done.", self.done, self.tasks.len())?;
        for (index, task) in self.tasks.iter().enumerate() {
            let state = match index.cmp(&self.done) {
                Ordering::Less => "done",
                Ordering::Equal if self.is_next_started => "in progress",
                _ => "open",
            };
            writeln!(f, "{}. [{state}] {task}", index + 1)?;
        }
        Ok(())
    }
}

#[test]
fn tasks_are_done_in_their_order_one_at_a_time_and_a_refusal_says_why() {
    use serde_json::json;

    let mut todo = Todo::default();
    todo.obey(&json!({"action": "add", "tasks": ["read", "write"]})).unwrap();
    for (action, number, expected) in [
        ("start", 2, "task 1 comes before task 2"),
        ("done", 2, "task 1 comes before task 2"),
        ("start", 3, "there is no task 3"),
        ("start", 1, "1. [in progress] read\n2. [open] write"),
        ("start", 2, "task 1 is in progress"),
        ("done", 1, "1. [done] read\n2. [open] write"),
        ("start", 1, "task 1 is done already"),
        ("drop", 2, "`action` must be"),
        ("done", 2, "2 of 2 done"),
    ] {
        assert!(todo.has_open_tasks());
        let said = todo.obey(&json!({"action": action, "number": number})).unwrap_or_else(|why| why.to_string());
        assert!(said.contains(expected), "{action} {number}: {said}");
    }
    assert!(!todo.has_open_tasks());
}
