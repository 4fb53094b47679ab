//! `codex exec --json`. It names no model, version, cost or turn.

use serde_json::Value;

use super::{Reader, text};
use crate::generate::audit::Tokens;
use crate::generate::failure::Complaint;

pub(super) fn read(reader: &mut Reader, event: &Value) {
    let item = &event["item"];
    if item["type"].as_str().is_some_and(|kind| kind != "error") {
        reader.hear_model();
    }
    match (text(&event["type"]), text(&item["type"])) {
        ("thread.started" | "turn.started", _) => reader.start(),
        ("item.completed", "agent_message") => reader.reply = Some(text(&item["text"]).to_owned()),
        ("item.completed", "command_execution" | "file_change" | "mcp_tool_call" | "web_search" | "todo_list") => {
            reader.call(&item["id"], &item["type"], &item["command"]);
        }
        ("turn.completed", _) => {
            let usage = &event["usage"];
            reader.concluded = true;
            reader.hear_model();
            reader.audit.add_tokens(Tokens {
                input: &[&usage["input_tokens"]],
                cached: &usage["cached_input_tokens"],
                output: &[&usage["output_tokens"]],
            });
        }
        // It may be a harmless reconnect, so it stands only if nothing comes after it, and never stops the run.
        ("error", _) => reader.complain(Complaint::passing(text(&event["message"]))),
        ("turn.failed", _) => {
            reader.concluded = true;
            reader.complain(Complaint::new(event, text(&event["error"]["message"])));
        }
        _ => {}
    }
}
