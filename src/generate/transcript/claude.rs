//! Claude Code's `stream-json`, which CodeBuddy and Qwen Code print too.

use serde_json::{Value, json};

use super::{Reader, list, text};
use crate::generate::Ending;
use crate::generate::audit::{Audit, Tokens, add};
use crate::generate::failure::{Complaint, Response};

pub(super) fn read(reader: &mut Reader, event: &Value) {
    match (text(&event["type"]), text(&event["subtype"])) {
        ("system", "init") => init(reader, event),
        ("system", "compact_boundary") => add(&mut reader.audit.compactions, Some(1)),
        // Claude Code retries even a bad key for minutes, so its first try counts.
        ("system", "api_retry" | "retry") => reader.complain(Complaint::new(event, "the agent repeats a request")),
        ("rate_limit_event", _) => rate_limit(reader, &event["rate_limit_info"]),
        ("error", _) => reader.complain(Complaint::new(event, &words(&[&event["error"], &event["message"]]))),
        ("assistant", _) => assistant(reader, event),
        ("user", _) => {
            for block in list(&event["message"]["content"]).iter().filter(|block| block["is_error"] == true) {
                reader.call_failed(&block["tool_use_id"], &block["content"]);
            }
        }
        ("result", subtype) => result(reader, event, subtype),
        _ => {}
    }
}

fn init(reader: &mut Reader, event: &Value) {
    reader.start();
    let audit = &mut reader.audit;
    add(&mut audit.compactions, Some(0));
    audit.models.extend(event["model"].as_str().map(str::to_owned));
    let versions = ["claude_code_version", "codebuddy_code_version", "qwen_code_version"];
    audit.version = versions.iter().find_map(|name| event[name].as_str()).map(str::to_owned);

    // Qwen Code lists its skills among its commands.
    let skills = &event[if event["qwen_code_version"].is_string() { "slash_commands" } else { "skills" }];
    let is_skill =
        |skill: &str, listed: &Value| text(listed).rsplit(':').next() == Some(skill) || listed["name"] == skill;
    audit.skill_loaded =
        reader.skill.zip(skills.as_array()).map(|(skill, all)| all.iter().any(|one| is_skill(skill, one)));

    // CodeBuddy lists every tool that it has, also those that `--tools` keeps from the model.
    if reader.format != super::TranscriptFormat::Codebuddy {
        reader.offered = event["tools"].as_array().map(|all| all.iter().map(|tool| text(tool).to_owned()).collect());
    }
}

/// A subscription that is used up refuses until its reset, unless it may go on at a charge.
fn rate_limit(reader: &mut Reader, limit: &Value) {
    let goes_on = limit["isUsingOverage"] == true || text(&limit["overageStatus"]).starts_with("allowed");
    if limit["status"] == "rejected" && !goes_on {
        let reset = limit["resetsAt"].as_i64().and_then(|second| jiff::Timestamp::from_second(second).ok());
        let advice = reset.map_or("resume after its reset".to_owned(), |reset| format!("resume after {reset}"));
        reader.complain(Complaint::new(&json!({ "code": "usage_limit_reached" }), &advice));
    }
}

fn assistant(reader: &mut Reader, event: &Value) {
    let message = &event["message"];
    let blocks = list(&message["content"]);
    if event["error"].is_string() {
        let said: String = blocks.iter().map(|block| text(&block["text"])).collect();
        return reader.complain(Complaint::new(event, &said));
    }
    reader.hear_model();
    let is_new = reader.is_new(&message["id"]);
    if is_new {
        add_usage(&mut reader.audit, &message["usage"]);
    }
    // A subagent's lines are no turns of the agent, and may rightly use another model.
    if is_new && event["parent_tool_use_id"].is_null() {
        add(&mut reader.audit.turns, Some(1));
        let model = message["model"].as_str().filter(|model| !model.starts_with('<'));
        reader.audit.models.extend(model.map(str::to_owned));
    }
    for block in blocks.iter().filter(|block| block["type"] == "tool_use") {
        if reader.is_new(&block["id"]) {
            reader.call(&block["id"], &block["name"], &block["input"]);
        }
    }
}

fn add_usage(audit: &mut Audit, usage: &Value) {
    let input = [&usage["input_tokens"], &usage["cache_read_input_tokens"], &usage["cache_creation_input_tokens"]];
    // Qwen Code, which alone gives a total, counts the cached tokens in `input_tokens`.
    let input = if usage["total_tokens"].is_null() { &input[..] } else { &input[..1] };
    audit.add_tokens(Tokens { input, cached: &usage["cache_read_input_tokens"], output: &[&usage["output_tokens"]] });
}

/// Assistant lines tell too few output tokens, so their sum stands only for a launch that never comes to these totals.
fn result(reader: &mut Reader, event: &Value, subtype: &str) {
    reader.concluded = true;
    reader.reply = event["result"].as_str().map(str::to_owned);
    let audit = &mut reader.audit;
    let by_model: Vec<_> = event["modelUsage"].as_object().into_iter().flat_map(|models| models.values()).collect();
    (audit.input_tokens, audit.cached_tokens, audit.output_tokens) = (None, None, None);
    for usage in &by_model {
        audit.add_tokens(Tokens {
            input: &[&usage["inputTokens"], &usage["cacheReadInputTokens"], &usage["cacheCreationInputTokens"]],
            cached: &usage["cacheReadInputTokens"],
            output: &[&usage["outputTokens"]],
        });
    }
    if audit.input_tokens.is_none() {
        add_usage(audit, &event["usage"]);
    }
    audit.cost_usd = event["total_cost_usd"].as_f64();
    audit.turns = audit.turns.or(event["num_turns"].as_u64().map(|turns| turns.min(1 << 20) as u32));

    match subtype {
        "error_max_turns" => audit.ending = Ending::TurnLimit,
        "error_max_budget_usd" => audit.ending = Ending::CostLimit,
        // `success` can carry an error.
        _ if event["is_error"] == true || subtype.starts_with("error") => {
            let said = words(&[&event["result"], &event["error"]["message"], &event["errors"]]);
            let complaint = Complaint::new(event, if said.is_empty() { subtype } else { &said });
            // An earlier event may have named the cause better.
            let is_named = reader.complaint.as_ref().is_some_and(Complaint::is_known);
            if !is_named || complaint.response() != Response::Retry {
                reader.complain(complaint);
            }
        }
        _ => reader.hear_model(),
    }
}

/// The text of those fields that are there.
fn words(fields: &[&Value]) -> String {
    let shown = fields.iter().map(|field| match field {
        Value::Null => String::new(),
        Value::String(said) => said.clone(),
        Value::Array(all) => words(&all.iter().collect::<Vec<_>>()),
        other => other.to_string(),
    });
    shown.filter(|said| !said.is_empty()).collect::<Vec<_>>().join(" ")
}
