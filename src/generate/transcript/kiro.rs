//! Kiro's `stream-json`, from its documentation alone. It names no tokens, cost or turns.

use serde_json::Value;

use super::{Reader, text};
use crate::generate::failure::Complaint;

pub(super) fn read(reader: &mut Reader, event: &Value) {
    match text(&event["type"]) {
        "runStarted" => reader.start(),
        "runFinished" => {
            reader.concluded = true;
            if [event, &event["data"]].iter().any(|place| place["status"] == "interrupted") {
                reader.complain(Complaint::passing("the agent's run was interrupted"));
            }
        }
        "runError" => {
            reader.concluded = true;
            reader.complain(Complaint::from_words(&event.to_string()));
        }
        "sessionUpdate" => {
            // The documentation does not say how deep the update lies.
            let mut places = [&event["data"]["update"], &event["update"], &event["data"], event].into_iter();
            if let Some(call) =
                places.find(|update| update["sessionUpdate"] == "tool_call" || update["type"] == "tool_call")
            {
                let name = ["kind", "name", "title"].iter().map(|key| &call[key]).find(|name| name.is_string());
                reader.call(&call["toolCallId"], name.unwrap_or(&"tool".into()), &call["rawInput"]);
            }
        }
        _ => {}
    }
}
