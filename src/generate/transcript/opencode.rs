//! `opencode run --format json`. It names no model, and has no closing event: its last step ends it.

use serde_json::Value;

use super::{Reader, text};
use crate::generate::Ending;
use crate::generate::audit::{Tokens, add};
use crate::generate::failure::Complaint;

pub(super) fn read(reader: &mut Reader, event: &Value) {
    let part = &event["part"];
    match text(&event["type"]) {
        "step_start" => {
            reader.start();
            reader.concluded = false;
        }
        "text" => reader.reply = Some(text(&part["text"]).to_owned()),
        "tool_use" => {
            reader.call(&part["callID"], &part["tool"], &part["state"]["input"]);
            if part["state"]["status"] == "error" {
                reader.call_failed(&part["callID"], &part["state"]["error"]);
            }
        }
        "step_finish" => step_finish(reader, part),
        "error" => {
            let error = &event["error"];
            let said = [&error["data"]["responseBody"], &error["data"]["message"], &error["name"]];
            let said = said.into_iter().find_map(Value::as_str).unwrap_or_default();
            reader.concluded = true;
            reader.complain(Complaint::new(event, said));
        }
        _ => {}
    }
}

fn step_finish(reader: &mut Reader, step: &Value) {
    let tokens = &step["tokens"];
    match text(&step["reason"]) {
        // An error event before it names the cause better.
        reason @ ("error" | "content-filter") => {
            reader.complaint.get_or_insert(Complaint::passing(&format!("a step was broken off with `{reason}`")));
        }
        _ => reader.hear_model(),
    }
    reader.concluded = step["reason"] != "tool-calls";
    let audit = &mut reader.audit;
    audit.ending = if step["reason"] == "length" { Ending::CutOff } else { Ending::Finished };
    add(&mut audit.turns, Some(1));
    add(&mut audit.cost_usd, step["cost"].as_f64());
    audit.add_tokens(Tokens {
        input: &[&tokens["input"], &tokens["cache"]["read"], &tokens["cache"]["write"]],
        cached: &tokens["cache"]["read"],
        output: &[&tokens["output"], &tokens["reasoning"]],
    });
}
