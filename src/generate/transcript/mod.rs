//! Reads agents' event streams, a line at a time. To add a format, write its file and list it here.

mod claude;
mod codex;
mod gemini;
mod kiro;
mod opencode;
mod pi;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashSet};

use serde::Deserialize;
use serde_json::Value;

use super::Audit;
use super::failure::{Complaint, Response};

/// How agents say that a call's arguments were wrong.
const MALFORMED: [&str; 3] = ["InputValidationError", "invalid arguments", "invalid_tool_params"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum TranscriptFormat {
    /// Tells nothing.
    #[default]
    Text,
    Claude,
    Codebuddy,
    Qwen,
    Codex,
    Gemini,
    Opencode,
    Pi,
    Kiro,
}

impl TranscriptFormat {
    pub(super) fn names_the_model(self) -> bool {
        matches!(self, Self::Claude | Self::Codebuddy | Self::Qwen | Self::Gemini | Self::Pi)
    }

    pub(super) fn tells_the_cost(self) -> bool {
        self == Self::Claude || self.tells_each_turns_cost()
    }

    pub(super) fn tells_each_turns_cost(self) -> bool {
        matches!(self, Self::Opencode | Self::Pi)
    }

    /// Whether its agent passes over a skill whose front matter lacks a name or a description.
    pub(super) fn needs_front_matter(self) -> bool {
        !matches!(self, Self::Text | Self::Claude | Self::Codebuddy)
    }

    /// Whether its agent keeps a skill with `disable-model-invocation` from the model.
    pub(super) fn can_withhold_a_skill(self) -> bool {
        matches!(self, Self::Claude | Self::Codebuddy | Self::Qwen | Self::Pi)
    }
}

#[derive(Default)]
pub(crate) struct Reader<'a> {
    format: TranscriptFormat,
    skill: Option<&'a str>,
    pub(super) audit: Audit,
    /// The last error, unless the model replied after it.
    pub(super) complaint: Option<Complaint>,
    /// Whether the stream's closing event has come.
    pub(super) concluded: bool,
    pub(super) reply: Option<String>,
    /// The tools that the agent says it has.
    offered: Option<BTreeSet<String>>,
    /// Ids of what a stream repeats.
    seen: HashSet<String>,
    /// The id of the call that asks the agent for the skill by its name.
    skill_call: Option<Value>,
    was_skill_refused: bool,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(format: TranscriptFormat, skill: Option<&'a str>) -> Self {
        Self { format, skill, ..Self::default() }
    }

    /// Lines that are no JSON, such as a cut-off last one, and unknown events are passed over.
    pub(crate) fn read(&mut self, line: &[u8]) {
        let read = match self.format {
            TranscriptFormat::Text => return,
            TranscriptFormat::Claude | TranscriptFormat::Codebuddy | TranscriptFormat::Qwen => claude::read,
            TranscriptFormat::Gemini => gemini::read,
            TranscriptFormat::Opencode => opencode::read,
            TranscriptFormat::Codex => codex::read,
            TranscriptFormat::Pi => pi::read,
            TranscriptFormat::Kiro => kiro::read,
        };
        if let Ok(event @ Value::Object(_)) = serde_json::from_str(&String::from_utf8_lossy(line)) {
            read(self, &event);
        }
    }

    pub(super) fn audit(mut self, declared: Option<&[String]>) -> Audit {
        // A refusal counts only at the end, as the model may still get the skill with another call.
        if self.was_skill_refused && self.audit.skill_used != Some(true) {
            self.audit.skill_loaded = Some(false);
        }
        let used = self.audit.tools.as_ref().map(|tools| tools.keys().cloned().collect());
        self.audit.tools_differing = declared.zip(self.offered.clone().or(used)).map(|(declared, mut had)| {
            let missing = declared.iter().filter(|tool| self.offered.is_some() && !had.contains(*tool));
            let missing: Vec<_> = missing.map(|tool| format!("-{tool}")).collect();
            had.extend(self.audit.tools.iter().flatten().map(|(tool, _)| tool.clone()));
            had.iter().filter(|tool| !declared.contains(tool)).map(|tool| format!("+{tool}")).chain(missing).collect()
        });
        self.audit
    }

    /// Whether the stream shows nothing from the model yet. OpenCode prints nothing at all until then.
    pub(super) fn is_waiting(&self) -> bool {
        let has_replied = self.reply.is_some() || self.audit.turns.is_some_and(|turns| turns > 0);
        let has_called_none = self.audit.tools.as_ref().map(|tools| tools.is_empty());
        !has_replied && has_called_none.unwrap_or(self.format == TranscriptFormat::Opencode)
    }

    /// Whether the last error is one that stops the run.
    pub(super) fn is_hopeless(&self) -> bool {
        self.complaint.as_ref().is_some_and(|complaint| complaint.response() == Response::Stop)
    }

    /// An error that stops the run stands, whatever the agent prints while it is being ended.
    fn complain(&mut self, complaint: Complaint) {
        if !self.is_hopeless() {
            self.complaint = Some(complaint);
        }
    }

    /// The model has replied, so an earlier error has passed.
    fn hear_model(&mut self) {
        if !self.is_hopeless() {
            self.complaint = None;
        }
    }

    /// From here on, no tool call means none was made.
    fn start(&mut self) {
        self.audit.tools.get_or_insert_default();
        self.audit.skill_used = self.skill.map(|_| self.audit.skill_used == Some(true));
    }

    fn is_new(&mut self, id: &Value) -> bool {
        id.as_str().is_none_or(|id| self.seen.insert(id.to_owned()))
    }

    fn call(&mut self, id: &Value, tool: &Value, input: &Value) {
        *self.audit.tools.get_or_insert_default().entry(text(tool).to_owned()).or_default() += 1;
        let Some(skill) = self.skill.filter(|_| self.audit.skill_used != Some(true)) else { return };
        let is_skill_tool = text(tool).to_lowercase().ends_with("skill");
        let asks_for_it = input["skill"] == skill || is_skill_tool && input["name"] == skill;
        if asks_for_it {
            self.skill_call = Some(id.clone());
        }
        if asks_for_it || input.to_string().contains(&format!("{skill}/SKILL.md")) {
            self.audit.skill_used = Some(true);
        }
    }

    /// An agent may list a skill, and yet refuse to hand it to the model.
    fn call_failed(&mut self, id: &Value, error: &Value) {
        if self.skill_call.as_ref() == Some(id) {
            self.was_skill_refused |= !MALFORMED.iter().any(|words| error.to_string().contains(words));
            self.audit.skill_used = Some(false);
        }
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
