//! Claude Code's `stream-json`, which CodeBuddy prints too.

use serde_json::Value;

use super::{Reader, list, text};
use crate::generate::audit::add;
use crate::generate::{Ending, Failure};

pub(super) fn read(reader: &mut Reader, event: &Value) {
    match (text(&event["type"]), text(&event["subtype"])) {
        ("system", "init") => init(reader, event),
        ("system", "compact_boundary") => add(&mut reader.audit.compactions, Some(1)),
        // It retries even a bad key for minutes.
        ("system", "api_retry") => {
            reader.failure = Some(Failure::of(&format!("{} {}", text(&event["error"]), event["error_status"])))
        }
        ("error", _) => reader.failure = Some(Failure::of(&format!("{} {}", event["error"], text(&event["message"])))),
        ("assistant", _) => assistant(reader, event),
        ("result", subtype) => result(reader, event, subtype),
        _ => {}
    }
}

fn init(reader: &mut Reader, event: &Value) {
    reader.start();
    let audit = &mut reader.audit;
    add(&mut audit.compactions, Some(0));
    audit.models.extend(event["model"].as_str().map(str::to_owned));
    audit.version =
        event["claude_code_version"].as_str().or(event["codebuddy_code_version"].as_str()).map(str::to_owned);
    let is_skill =
        |skill: &str, listed: &Value| text(listed).rsplit(':').next() == Some(skill) || listed["name"] == skill;
    audit.skill_loaded =
        reader.skill.zip(event["skills"].as_array()).map(|(skill, all)| all.iter().any(|one| is_skill(skill, one)));
    reader.offered = event["tools"].as_array().map(|tools| tools.iter().map(|tool| text(tool).to_owned()).collect());
}

fn assistant(reader: &mut Reader, event: &Value) {
    let (message, blocks) = (&event["message"], list(&event["message"]["content"]));
    match event["error"].as_str() {
        Some("max_output_tokens") => return,
        Some(error) => {
            let words: String = blocks.iter().map(|block| text(&block["text"])).collect();
            reader.failure = Some(match Failure::known(error) {
                Some(Failure::Transient(_)) => Failure::Transient(format!("{error}: {words}")),
                _ => Failure::of(&format!("{error}: {words}")),
            });
            return;
        }
        None => reader.failure = None,
    }
    // A subagent's lines are no turns of the agent, and may rightly use another model.
    if event["parent_tool_use_id"].is_null() && reader.is_new(&message["id"]) {
        add(&mut reader.audit.turns, Some(1));
        let model = message["model"].as_str().filter(|model| !model.starts_with('<'));
        reader.audit.models.extend(model.map(str::to_owned));
    }
    for block in blocks.iter().filter(|block| block["type"] == "tool_use") {
        if reader.is_new(&block["id"]) {
            reader.call(&block["name"], &block["input"]);
        }
    }
}

/// Assistant lines carry partial usage, so totals come from here.
fn result(reader: &mut Reader, event: &Value, subtype: &str) {
    reader.concluded = true;
    reader.reply = event["result"].as_str().map(str::to_owned);
    let (audit, usage) = (&mut reader.audit, &event["usage"]);
    let total = |names: &[&str]| {
        event["modelUsage"].as_object()?.values().map(|one| Reader::tokens(one, names)).reduce(|a, b| Some(a? + b?))?
    };
    audit.input_tokens = total(&["inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"])
        .or(Reader::tokens(usage, &["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"]));
    audit.output_tokens = total(&["outputTokens"]).or(Reader::tokens(usage, &["output_tokens"]));
    audit.cost_usd = event["total_cost_usd"].as_f64();
    audit.turns = audit.turns.or(event["num_turns"].as_u64().map(|turns| turns.min(1 << 20) as u32));
    let why = format!("{subtype} {} {} {}", event["api_error_status"], text(&event["result"]), event["errors"])
        .replace(" null", "");
    match subtype {
        "error_max_turns" => audit.ending = Ending::TurnLimit,
        "error_max_budget_usd" => audit.ending = Ending::CostLimit,
        // `success` can carry an error.
        _ if event["is_error"] == true || subtype.starts_with("error") => {
            let own = Failure::of(why.trim_start_matches("success "));
            reader.failure = reader.failure.take().filter(|_| !matches!(own, Failure::Fatal(_))).or(Some(own));
        }
        _ => reader.failure = None,
    }
}
