//! Gemini CLI's `stream-json`. It names no cost or turn, and tells of its retries only on standard error.

use serde_json::Value;

use super::{Reader, text};
use crate::generate::Ending;
use crate::generate::audit::Tokens;
use crate::generate::failure::Complaint;

pub(super) fn read(reader: &mut Reader, event: &Value) {
    match text(&event["type"]) {
        "init" => reader.start(),
        "message" if event["role"] == "assistant" => {
            reader.hear_model();
            reader.reply.get_or_insert_default().push_str(text(&event["content"]));
        }
        "tool_use" => {
            reader.hear_model();
            // The reply is what the model says after its last call.
            reader.reply = None;
            reader.call(&event["tool_id"], &event["tool_name"], &event["parameters"]);
        }
        "tool_result" if event["status"] == "error" => reader.call_failed(&event["tool_id"], &event["error"]),
        "error" if event["message"] == "Maximum session turns exceeded" => reader.audit.ending = Ending::TurnLimit,
        "error" if event["severity"] == "error" => reader.complain(Complaint::new(event, text(&event["message"]))),
        "result" => result(reader, event),
        _ => {}
    }
}

fn result(reader: &mut Reader, event: &Value) {
    let stats = &event["stats"];
    reader.concluded = true;
    reader.audit.add_tokens(Tokens {
        input: &[&stats["input_tokens"]],
        cached: &stats["cached"],
        output: &[&stats["output_tokens"]],
    });
    // The model that `init` names may be an alias. Those here have answered, or have served a task of the program's.
    let models = stats["models"].as_object().into_iter().flatten();
    let busiest = models.max_by_key(|(_, usage)| usage["total_tokens"].as_u64());
    reader.audit.models.extend(busiest.map(|(model, _)| model.clone()));

    if event["error"]["type"] == "FatalTurnLimitedError" {
        reader.audit.ending = Ending::TurnLimit;
    } else if event["status"] == "error" && (reader.complaint.is_none() || event["error"].is_object()) {
        reader.complain(Complaint::new(event, text(&event["error"]["message"])));
    }
}
