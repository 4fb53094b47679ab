//! `kind: chat`: a model behind an OpenAI-compatible endpoint writes the test file, and repairs it.

use std::fmt::Write;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Value, json};

use super::audit::add;
use super::prompt::module_templates;
use super::{Audit, Ending, Failure, Generated, Generator, Request};
use crate::benchset::Answer;
use crate::process::{self, POLL};
use crate::source::Kind;
use crate::text;

const HOW_TO_REPLY: &str = "Reply with the whole test file in one ```lua code block.";
/// Characters of each file of the project, and of each test result, that the model is shown.
const SHOWN: usize = 24_000;
const TOO_LONG: &str = "too long for the model";
const LONGEST_WAIT_S: f64 = 120.0;

struct Chat<'a> {
    generator: &'a Generator<'a>,
    messages: Vec<Value>,
    generated: &'a mut Generated,
    deadline: Instant,
}

pub(super) fn converse(generator: &Generator, request: &Request, generated: &mut Generated) -> Result<()> {
    let runner = generator.runner;
    generated.audit =
        Audit { turns: Some(0), test_runs: Some(0), skill_loaded: generator.skill.map(|_| true), ..Audit::default() };
    let deadline = Instant::now() + Duration::from_secs_f64(runner.timeout_s);
    let mut chat = Chat { generator, messages: Vec::new(), generated, deadline };
    if let Some(skill) = generator.skill {
        chat.say("system", &skill.text()?);
    }
    let Some(try_out) = request.try_out else { return chat.ask(&request.prompt).map(drop) };
    let mut question = format!("{}\n{}\n{HOW_TO_REPLY}", request.prompt, sources(generator, request));
    let (mut versions, mut asked_again) = (Vec::new(), false);
    while let Some(reply) = chat.ask(&question)? {
        let Some(code) = test_file(&reply) else {
            if std::mem::replace(&mut asked_again, true) {
                break;
            }
            question = format!("That reply had no complete test file. {HOW_TO_REPLY}");
            continue;
        };
        let Generated { answer, audit, .. } = &mut *chat.generated;
        *answer = Answer::from([(generator.benchset.test_file(&request.subject.question), code.clone().into())]);
        if versions.contains(&code) {
            audit.ending = Ending::Repeated;
            break;
        }
        versions.push(code);
        let result = try_out(answer)?;
        add(&mut audit.test_runs, Some(1));
        if result.green {
            break;
        } else if versions.len() > runner.rounds as usize {
            audit.ending = Ending::TurnLimit;
            break;
        } else if runner.cost(audit).zip(runner.max_cost_usd).is_some_and(|(cost, most)| cost >= most) {
            audit.ending = Ending::CostLimit;
            break;
        }
        question = format!(
            "On the code as it is, your tests gave:\n\n{}\n\nRepair them. {HOW_TO_REPLY}",
            text::shorten(&result.text, SHOWN)
        );
    }
    Ok(())
}

impl Chat<'_> {
    fn say(&mut self, role: &str, content: &str) {
        let message = json!({ "role": role, "content": content });
        self.generated.transcript.extend(format!("{message}\n").bytes());
        self.messages.push(message);
    }

    /// `None` when the time is up, or the repairs have filled the model's context.
    fn ask(&mut self, question: &str) -> Result<Option<String>> {
        self.say("user", question);
        let Some(response) = self.complete()? else {
            return Ok(None);
        };
        let (audit, choice) = (&mut self.generated.audit, &response["choices"][0]);
        add(&mut audit.turns, Some(1));
        add(&mut audit.input_tokens, response["usage"]["prompt_tokens"].as_u64());
        add(&mut audit.output_tokens, response["usage"]["completion_tokens"].as_u64());
        audit.models.extend(response["model"].as_str().map(str::to_owned));
        audit.ending = if choice["finish_reason"] == "length" { Ending::CutOff } else { Ending::Finished };
        let content = &choice["message"]["content"];
        let parts = content.as_array().into_iter().flatten().map(|part| &part["text"]);
        let reply: &str = &parts.chain([content]).filter_map(Value::as_str).collect::<String>();
        self.say("assistant", reply);
        self.generated.reply = reply.to_owned();
        self.generator.mismatch(&self.generated.audit).map_or(Ok(Some(reply.to_owned())), |failure| Err(failure.into()))
    }

    fn complete(&mut self) -> Result<Option<Value>> {
        let mut body = self.generator.runner.params.clone();
        body.extend([("model".to_owned(), json!(self.generator.model)), ("messages".to_owned(), json!(self.messages))]);
        let (body, mut retries) = (Value::from(body).to_string(), 0);
        loop {
            let (failure, wait) = match self.post(&body)? {
                // A server that never answered says nothing of the model.
                None if self.generated.audit.turns == Some(0) => {
                    return Err(Failure::Transient("no reply within `timeout_s`".to_owned()).into());
                }
                None => {
                    self.generated.audit.ending = Ending::TimeLimit;
                    return Ok(None);
                }
                Some(Ok(response)) => return Ok(Some(response)),
                Some(Err(refusal)) => refusal,
            };
            if !self.generated.answer.is_empty() && failure.to_string().starts_with(TOO_LONG) {
                self.generated.audit.ending = Ending::CutOff;
                return Ok(None);
            } else if matches!(failure, Failure::Fatal(_)) || retries == self.generator.runner.retries {
                return Err(failure.into());
            }
            let wait = wait.unwrap_or(self.generator.backoff(retries));
            process::pause(wait)?;
            (retries, self.deadline) = (retries + 1, self.deadline + wait);
            self.generated.audit.retries += 1;
        }
    }

    /// On a thread of its own, so that Ctrl-C need not wait for the server.
    fn post(&self, body: &str) -> Result<Option<Result<Value, Refusal>>> {
        let runner = self.generator.runner;
        let url = format!("{}/chat/completions", runner.base_url.as_deref().unwrap_or_default().trim_end_matches('/'));
        let patience = self.deadline.saturating_duration_since(Instant::now()) + POLL * 4;
        let settings =
            ureq::post(url).config().http_status_as_error(false).max_redirects(0).timeout_global(Some(patience));
        let mut request = settings.build().content_type("application/json");
        if let Some(key) = runner.api_key_env.as_ref().and_then(|name| std::env::var(name).ok()) {
            request = request.header("authorization", format!("Bearer {}", key.trim()));
        }
        let ((sender, responses), body) = (mpsc::channel(), body.to_owned());
        std::thread::spawn(move || sender.send(read(request.send(body))));
        while Instant::now() < self.deadline {
            match responses.recv_timeout(POLL) {
                Err(RecvTimeoutError::Timeout) => process::go_on()?,
                response => return Ok(Some(response?)),
            }
        }
        Ok(None)
    }
}

/// With the pause that the server asks for.
type Refusal = (Failure, Option<Duration>);

fn read(response: Result<ureq::http::Response<ureq::Body>, ureq::Error>) -> Result<Value, Refusal> {
    let unreachable = |error: ureq::Error| match error {
        ureq::Error::BadUri(_) | ureq::Error::Http(_) => {
            (Failure::Fatal(format!("the `base_url` or key is malformed: {error}")), None)
        }
        _ => (Failure::Transient(format!("cannot reach the `base_url`: {error}")), None),
    };
    let mut response = response.map_err(unreachable)?;
    let number = |name| response.headers().get(name)?.to_str().ok()?.trim().parse::<f64>().ok();
    let wait = number("retry-after-ms").map(|ms| ms / 1000.0).or(number("retry-after"));
    let wait = wait.and_then(|seconds| Duration::try_from_secs_f64(seconds.min(LONGEST_WAIT_S)).ok());
    let (status, body) = (response.status().as_u16(), response.body_mut().read_to_vec().map_err(unreachable)?);
    let body = String::from_utf8_lossy(&body);
    let why = format!("HTTP {status}: {}", text::shorten(body.trim(), 2000));
    let failure = match (status, serde_json::from_str::<Value>(&body)) {
        (200..300, Ok(response))
            if matches!(
                response["choices"][0]["finish_reason"].as_str(),
                Some("error" | "insufficient_system_resource")
            ) =>
        {
            Failure::Transient(why)
        }
        (200..300, Ok(response)) if response["choices"][0]["message"].is_object() => return Ok(response),
        (429, _) if body.contains("insufficient_quota") => Failure::Fatal(format!("no quota: {why}")),
        (408 | 409 | 429 | 500.., _) => Failure::Transient(why),
        (200..300, _) => Failure::of(&why),
        // This question is too long for the model; the others may not be.
        (400 | 413, _) if body.contains("context") => Failure::Transient(format!("{TOO_LONG}: {why}")),
        _ => Failure::known(&why).filter(|known| matches!(known, Failure::Fatal(_))).unwrap_or(Failure::Fatal(why)),
    };
    Err((failure, wait))
}

/// The function's file and the modules that it requires, since the model cannot open files.
fn sources(generator: &Generator, request: &Request) -> String {
    let calls = request
        .subject
        .source
        .root()
        .descendants()
        .filter(|node| node.kind() == Kind::Call && node.first().text() == b"require");
    let find = |name: &[u8]| {
        let name = String::from_utf8_lossy(name).replace('.', "/");
        let mut paths = module_templates(generator.benchset).map(|(before, after)| format!("{before}{name}{after}"));
        paths.find(|path| !path.starts_with(['/', '.']) && generator.project.join(path).is_file())
    };
    let mut paths = vec![request.subject.question.file.to_string_lossy().into_owned()];
    for path in calls.filter_map(|call| find(call.last().string()?)) {
        paths.extend(Some(path).filter(|path| !paths.contains(path)));
    }
    paths.iter().fold(String::new(), |mut shown, path| {
        let code = generator.benchset.encoding.decode(&std::fs::read(generator.project.join(path)).unwrap_or_default());
        let _ = write!(shown, "\n`{path}`:\n\n```lua\n{}\n```\n", text::shorten(code.trim_end(), SHOWN));
        shown
    })
}

/// The longest closed code block that is marked as Lua or as nothing, outside the model's thoughts.
fn test_file(reply: &str) -> Option<String> {
    let (mut blocks, mut open) = (Vec::new(), None::<(usize, bool, String)>);
    for line in reply.rsplit("</think>").next().unwrap_or(reply).lines() {
        let label = line.trim().trim_start_matches('`');
        let fence = line.trim().len() - label.len();
        match &mut open {
            None if fence >= 3 => {
                open = Some((fence, label.is_empty() || label.trim().to_lowercase().starts_with("lua"), String::new()))
            }
            Some((opened, ..)) if fence >= *opened && label.is_empty() => blocks.extend(open.take()),
            Some((_, _, code)) => *code += &format!("{line}\n"),
            None => {}
        }
    }
    let lua = blocks.into_iter().filter(|(_, is_lua, code)| *is_lua && !code.trim().is_empty());
    lua.map(|(_, _, code)| code).max_by_key(String::len)
}

#[test]
fn the_test_file_is_the_longest_closed_lua_block() {
    let reply = "<think>```lua\na long draft\n```</think>Run:\r\n```sh\r\nbusted --verbose\r\n```\r\n```\n\
        x()\n```\n````Lua\n```\nit()\n````";
    assert_eq!(test_file(reply).unwrap(), "```\nit()\n");
    assert_eq!(test_file("```lua\nit('is cut"), None);
}
