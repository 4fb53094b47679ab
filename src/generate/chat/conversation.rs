//! The messages of one attempt, with its limits, retries and audit.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::endpoint::{self, Reply};
use crate::generate::audit::{Tokens, add};
use crate::generate::failure::Response;
use crate::generate::{Audit, Ending, Generated, Generator, LaunchFailure};
use crate::process;

/// Stands for an empty reply in later requests. Servers refuse an empty message, and some also two users' in a row.
const NO_REPLY: &str = "(no reply)";

pub(super) struct Conversation<'a> {
    pub generator: &'a Generator<'a>,
    pub generated: &'a mut Generated,
    /// The definitions of the tools that the model may call.
    pub tools: Vec<Value>,
    messages: Vec<Value>,
    deadline: Instant,
    /// Whether any reply so far had something in it.
    has_heard_model: bool,
}

/// What the model said.
pub(super) struct Turn {
    pub text: String,
    pub calls: Vec<Call>,
    pub is_cut_off: bool,
}

pub(super) struct Call {
    pub id: Value,
    pub tool: String,
    /// `None` if they are no JSON object.
    pub arguments: Option<Value>,
}

impl<'a> Conversation<'a> {
    pub(super) fn new(generator: &'a Generator<'a>, generated: &'a mut Generated) -> Self {
        let skill_loaded = generator.skill.map(|_| true);
        generated.audit = Audit { turns: Some(0), test_runs: Some(0), skill_loaded, ..Audit::default() };
        let deadline = process::now() + Duration::from_secs_f64(generator.runner.timeout_s);
        Self { generator, generated, tools: Vec::new(), messages: Vec::new(), deadline, has_heard_model: false }
    }

    pub(super) fn say(&mut self, role: &str, content: &str) {
        self.push(json!({ "role": role, "content": content }));
    }

    pub(super) fn push(&mut self, message: Value) {
        self.generated.transcript.extend(format!("{message}\n").bytes());
        self.messages.push(message);
    }

    pub(super) fn is_out_of_time(&self) -> bool {
        process::now() >= self.deadline
    }

    /// The model's next turn. `None` once a limit has ended the attempt, which the audit's `ending` then names.
    pub(super) fn listen(&mut self) -> Result<Option<Turn>, LaunchFailure> {
        let runner = self.generator.runner;
        let audit = &mut self.generated.audit;
        if runner.max_cost_usd.is_some() && audit.turns != Some(0) && runner.cost(audit).is_none() {
            let why = "`max_cost_usd` cannot act, as the endpoint sends no `usage`; take it out of the runner";
            return Err(LaunchFailure::Fatal(why.to_owned()));
        }
        if runner.cost(audit).zip(runner.max_cost_usd).is_some_and(|(cost, most)| cost >= most) {
            audit.ending = Ending::CostLimit;
            return Ok(None);
        }
        let Some(response) = self.complete()? else { return Ok(None) };
        let choice = &response["choices"][0];
        let is_cut_off = choice["finish_reason"] == "length";
        let audit = &mut self.generated.audit;
        add(&mut audit.turns, Some(1));
        count_usage(audit, &response["usage"]);
        audit.models.extend(response["model"].as_str().map(str::to_owned));
        audit.ending = if is_cut_off { Ending::CutOff } else { Ending::Finished };

        let mut message = choice["message"].clone();
        let text = text_of(&message["content"]);
        let calls = take_calls(&mut message, self.messages.len());
        self.has_heard_model |= is_cut_off || !calls.is_empty() || !text.trim().is_empty();
        if !calls.is_empty() && !self.tools.is_empty() {
            // A reasoning model needs its thoughts back beside its calls, so the message goes back whole.
            message["role"] = "assistant".into();
            self.push(message);
        } else {
            self.say("assistant", if text.trim().is_empty() { NO_REPLY } else { &text });
        }
        self.generated.reply.clone_from(&text);
        match self.generator.mismatch(&self.generated.audit) {
            Some(mismatch) => Err(mismatch),
            None => Ok(Some(Turn { text, calls, is_cut_off })),
        }
    }

    /// Sends the messages, and again while the service fails for the moment.
    fn complete(&mut self) -> Result<Option<Value>, LaunchFailure> {
        let runner = self.generator.runner;
        let body = self.body();
        let mut last_failure = None;
        let mut lost = Duration::ZERO;
        let mut retries = 0;
        loop {
            let sent = process::now();
            let (complaint, wait) = match endpoint::post(runner, &body, self.deadline)? {
                Reply::Completed(response) => {
                    // The time that failed requests took was not the model's.
                    self.deadline += lost;
                    return Ok(Some(response));
                }
                Reply::TooLate => return self.time_out(last_failure, process::now() - sent),
                Reply::Refused { complaint, wait, usage } => {
                    count_usage(&mut self.generated.audit, &usage);
                    (complaint, wait)
                }
            };
            let Some(failure) = complaint.failure() else {
                self.generated.audit.ending = Ending::CutOff;
                self.generated.audit.warnings.push(complaint.to_string());
                return Ok(None);
            };
            // A first request holds little but the runner's settings, so every other attempt's would be refused too.
            if complaint.is_unexplained_refusal() && self.generated.audit.turns == Some(0) {
                return Err(LaunchFailure::Fatal(complaint.to_string()));
            }
            if complaint.response() == Response::Stop || retries == runner.retries {
                return Err(failure);
            }
            lost += process::now() - sent;
            let wait = wait.unwrap_or(self.generator.backoff(retries));
            process::pause(wait)?;
            self.deadline += wait;
            self.generated.audit.retries += 1;
            retries += 1;
            last_failure = Some(failure);
        }
    }

    fn body(&self) -> String {
        let mut body = self.generator.runner.params.clone();
        body.insert("model".to_owned(), json!(self.generator.model));
        body.insert("messages".to_owned(), json!(self.messages));
        if !self.tools.is_empty() {
            body.insert("tools".to_owned(), json!(self.tools));
        }
        Value::from(body).to_string()
    }

    /// The time limit is the model's own only if the service was working when it came.
    fn time_out(
        &mut self,
        last_failure: Option<LaunchFailure>,
        silence: Duration,
    ) -> Result<Option<Value>, LaunchFailure> {
        if let Some(failure) = last_failure {
            return Err(failure);
        }
        let has_hung = silence.as_secs_f64() > self.generator.runner.timeout_s / 2.0;
        if has_hung || !self.has_heard_model {
            return Err(LaunchFailure::Transient("no reply within `timeout_s`".to_owned()));
        }
        self.generated.audit.ending = Ending::TimeLimit;
        Ok(None)
    }
}

fn count_usage(audit: &mut Audit, usage: &Value) {
    // DeepSeek has a name of its own for the cached tokens, and OpenRouter tells the cost.
    let cached = usage.pointer("/prompt_tokens_details/cached_tokens").unwrap_or(&usage["prompt_cache_hit_tokens"]);
    audit.add_tokens(Tokens { input: &[&usage["prompt_tokens"]], cached, output: &[&usage["completion_tokens"]] });
    add(&mut audit.cost_usd, usage["cost"].as_f64());
}

/// Content is a string, or a list of parts.
fn text_of(content: &Value) -> String {
    let parts = content.as_array().into_iter().flatten().map(|part| &part["text"]);
    parts.chain([content]).filter_map(Value::as_str).collect()
}

/// The message's calls. What a server would refuse in them, when they are sent back, is mended in place.
fn take_calls(message: &mut Value, place: usize) -> Vec<Call> {
    let Some(Value::Array(calls)) = message.get_mut("tool_calls") else { return Vec::new() };
    calls.retain(|call| call["function"].is_object());
    let take = |(number, call): (usize, &mut Value)| {
        if call["id"].as_str().is_none_or(str::is_empty) {
            call["id"] = format!("call_{place}_{number}").into();
        }
        let arguments = match &call["function"]["arguments"] {
            Value::Null => Some(json!({})),
            Value::String(text) if text.trim().is_empty() => Some(json!({})),
            Value::String(text) => serde_json::from_str(text).ok(),
            given => Some(given.clone()),
        };
        let arguments = arguments.filter(Value::is_object);
        call["function"]["arguments"] = arguments.as_ref().map_or("{}".to_owned(), Value::to_string).into();
        let tool = call["function"]["name"].as_str().unwrap_or_default().to_owned();
        Call { id: call["id"].clone(), tool, arguments }
    };
    calls.iter_mut().enumerate().map(take).collect()
}
