//! A chat with `tools: true`: the model calls tools until it has nothing more to do, or meets a limit.

use anyhow::{Context, anyhow};
use serde_json::{Value, json};

use super::SHOWN;
use super::conversation::{Call, Conversation};
use super::todo::Todo;
use super::tools::{self, Files};
use crate::error::{Error, OrUnmeasured};
use crate::generate::audit::add;
use crate::generate::{Ending, Generated, LaunchFailure, Request};
use crate::text;

const ROLE: &str = "You write tests in a Lua project, through your tools. Only the files that you write count, not code \
    in a reply. When the tests are written and pass, reply without a tool call.";
const PLAN: &str = "Plan your work with the `todo` tool, and keep its list up to date.";

struct Agent<'a> {
    request: &'a Request<'a>,
    files: Files<'a>,
    /// `None` where the runner says `todo: false`.
    todo: Option<Todo>,
}

pub(super) fn work(conversation: &mut Conversation, request: &Request) -> Result<(), LaunchFailure> {
    let runner = conversation.generator.runner;
    let files = Files::open(conversation.generator).or_unmeasured("cannot read the project")?;
    let mut agent = Agent { request, files, todo: runner.todo.unwrap_or(true).then(Todo::default) };
    conversation.tools = agent.definitions();
    conversation.generated.audit.tools = Some(Default::default());
    conversation.say("system", &agent.instructions());
    conversation.say("user", &request.prompt);

    let mut was_resumed = false;
    for _ in 0..runner.max_turns {
        let Some(turn) = conversation.listen()? else { return Ok(()) };
        for call in &turn.calls {
            if conversation.is_out_of_time() && call.tool != "write_file" {
                conversation.generated.audit.ending = Ending::TimeLimit;
                return Ok(());
            }
            let result = agent.obey(call, conversation)?;
            conversation.push(json!({ "role": "tool", "tool_call_id": call.id, "content": result }));
        }
        if turn.calls.is_empty() {
            let Some(todo) = agent.todo.as_ref().filter(|todo| todo.has_open_tasks() && !was_resumed) else {
                return Ok(());
            };
            was_resumed = true;
            conversation.say("user", &format!("Your list still has open tasks. Go on with them.\n\n{todo}"));
        }
    }
    conversation.generated.audit.ending = Ending::TurnLimit;
    Ok(())
}

impl Agent<'_> {
    fn definitions(&self) -> Vec<Value> {
        let all: Vec<Value> = serde_json::from_str(include_str!("tools.json")).expect("tools.json is a list");
        let offered = all.into_iter().filter(|tool| self.todo.is_some() || tool["name"] != "todo");
        offered.map(|tool| json!({ "type": "function", "function": tool })).collect()
    }

    fn instructions(&self) -> String {
        let mut parts = vec![ROLE.to_owned()];
        parts.extend(self.todo.as_ref().map(|_| PLAN.to_owned()));
        parts.extend(self.files.skill_introduction());
        parts.join("\n\n")
    }

    /// What the model is told of its call. A wrong call gets the reason, and the attempt goes on.
    fn obey(&mut self, call: &Call, conversation: &mut Conversation) -> Result<String, Error> {
        let Generated { answer, audit, .. } = &mut *conversation.generated;
        *audit.tools.get_or_insert_default().entry(call.tool.clone()).or_default() += 1;
        let Some(arguments) = &call.arguments else {
            return Ok("Refused: the arguments are no JSON object, or were cut off.".to_owned());
        };
        let text = |name: &str| arguments[name].as_str().with_context(|| format!("`{name}` must be a string"));
        let place = text("path").unwrap_or_default();
        let result = match (call.tool.as_str(), &mut self.todo) {
            ("list_files", _) => self.files.list(answer, place),
            ("search", _) => text("text").and_then(|wanted| self.files.search(answer, place, wanted)),
            ("read_file", _) => {
                text("path").and_then(|path| self.files.read(answer, path, tools::number(&arguments["line"])))
            }
            ("write_file", _) => text("path").and_then(|path| self.files.write(answer, path, text("content")?)),
            ("run_tests", _) => {
                add(&mut audit.test_runs, Some(1));
                let result = conversation.generator.try_out(self.request, answer)?;
                Ok(format!("{}\n{}", if result.green { "Passed." } else { "Failed." }, result.text))
            }
            ("todo", Some(todo)) => todo.obey(arguments),
            (other, _) => Err(anyhow!("there is no tool `{other}`")),
        };
        if call.tool == "read_file" && result.is_ok() && self.files.is_the_skills(place) {
            audit.skill_used = Some(true);
        }
        // A page of a file has room for its note on where to go on.
        Ok(text::shorten(&result.unwrap_or_else(|why| format!("Refused: {why}.")), SHOWN + 200))
    }
}
