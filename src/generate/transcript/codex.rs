//! `codex exec --json`. It names no model, version, cost or turn.

use serde_json::Value;

use super::{Reader, text};
use crate::generate::Failure;
use crate::generate::audit::add;

pub(super) fn read(reader: &mut Reader, event: &Value) {
    let item = &event["item"];
    if item["type"].as_str().is_some_and(|kind| kind != "error") {
        reader.failure = None;
    }
    match (text(&event["type"]), text(&item["type"])) {
        ("thread.started" | "turn.started", _) => reader.start(),
        ("item.completed", "agent_message") => reader.reply = Some(text(&item["text"]).to_owned()),
        ("item.completed", "command_execution" | "file_change" | "mcp_tool_call" | "web_search" | "todo_list") => {
            reader.call(&item["type"], &item["command"]);
        }
        ("turn.completed", _) => {
            (reader.concluded, reader.failure) = (true, None);
            add(&mut reader.audit.input_tokens, Reader::tokens(&event["usage"], &["input_tokens"]));
            add(&mut reader.audit.output_tokens, Reader::tokens(&event["usage"], &["output_tokens"]));
        }
        // It may be a harmless reconnect, so it stands only if nothing comes after it.
        ("error", _) => reader.failure = Some(Failure::Transient(text(&event["message"]).to_owned())),
        ("turn.failed", _) => {
            (reader.concluded, reader.failure) = (true, Some(Failure::of(text(&event["error"]["message"]))))
        }
        _ => {}
    }
}
