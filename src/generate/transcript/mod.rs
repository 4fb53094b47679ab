//! Reads agents' event streams, a line at a time. To add a format, write its file and list it here.

mod claude;
mod codex;
mod kiro;
mod pi;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashSet};

use serde::Deserialize;
use serde_json::Value;

use super::{Audit, Failure};

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Stream {
    /// Tells nothing.
    #[default]
    Text,
    #[serde(alias = "codebuddy")]
    Claude,
    Codex,
    Pi,
    Kiro,
}

#[derive(Default)]
pub(crate) struct Reader<'a> {
    stream: Stream,
    skill: Option<&'a str>,
    pub(super) audit: Audit,
    /// The service's last error, unless a reply came after it.
    pub(super) failure: Option<Failure>,
    /// Whether the stream's closing event has come.
    pub(super) concluded: bool,
    pub(super) reply: Option<String>,
    /// The tools that the agent says it has.
    offered: Option<BTreeSet<String>>,
    /// Ids of what a stream repeats.
    seen: HashSet<String>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(stream: Stream, skill: Option<&'a str>) -> Self {
        Self { stream, skill, ..Self::default() }
    }

    /// Lines that are no JSON, such as a cut-off last one, and unknown events are passed over.
    pub(crate) fn read(&mut self, line: &[u8]) {
        let read = match self.stream {
            Stream::Text => return,
            Stream::Claude => claude::read,
            Stream::Codex => codex::read,
            Stream::Pi => pi::read,
            Stream::Kiro => kiro::read,
        };
        if let Ok(event @ Value::Object(_)) = serde_json::from_str(&String::from_utf8_lossy(line)) {
            read(self, &event);
        }
    }

    pub(super) fn audit(mut self, declared: Option<&[String]>) -> Audit {
        let used = self.audit.tools.as_ref().map(|tools| tools.keys().cloned().collect());
        self.audit.tools_differing = declared.zip(self.offered.clone().or(used)).map(|(declared, mut had)| {
            let missing = declared.iter().filter(|tool| self.offered.is_some() && !had.contains(*tool));
            let missing: Vec<_> = missing.map(|tool| format!("-{tool}")).collect();
            had.extend(self.audit.tools.iter().flatten().map(|(tool, _)| tool.clone()));
            had.iter().filter(|tool| !declared.contains(tool)).map(|tool| format!("+{tool}")).chain(missing).collect()
        });
        self.audit
    }

    /// Whether the stream has begun, and shows nothing from the model yet.
    pub(super) fn is_waiting(&self) -> bool {
        let has_replied = self.reply.is_some() || self.audit.turns.is_some_and(|turns| turns > 0);
        !has_replied && self.audit.tools.as_ref().is_some_and(|tools| tools.is_empty())
    }

    /// From here on, no tool call means none was made.
    fn start(&mut self) {
        self.audit.tools.get_or_insert_default();
        self.audit.skill_used = self.skill.map(|_| self.audit.skill_used == Some(true));
    }

    fn is_new(&mut self, id: &Value) -> bool {
        id.as_str().is_none_or(|id| self.seen.insert(id.to_owned()))
    }

    fn call(&mut self, tool: &Value, input: &Value) {
        *self.audit.tools.get_or_insert_default().entry(text(tool).to_owned()).or_default() += 1;
        if self
            .skill
            .is_some_and(|skill| input["skill"] == skill || input.to_string().contains(&format!("{skill}/SKILL.md")))
        {
            self.audit.skill_used = Some(true);
        }
    }

    /// Each of `names` is a count of tokens. A wrong one cannot overflow.
    fn tokens(usage: &Value, names: &[&str]) -> Option<u64> {
        names
            .iter()
            .filter_map(|name| usage[name].as_u64())
            .map(|count| count.min(1 << 32))
            .reduce(|sum, count| sum + count)
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
