//! `pi --mode json`. It exits with 0 after a failed call, so its last assistant message decides.

use serde_json::Value;

use super::{Reader, list, text};
use crate::generate::Ending;
use crate::generate::audit::{Tokens, add};
use crate::generate::failure::Complaint;

pub(super) fn read(reader: &mut Reader, event: &Value) {
    let message = &event["message"];
    match (text(&event["type"]), text(&message["role"])) {
        ("agent_start", _) => {
            reader.start();
            reader.concluded = false;
            add(&mut reader.audit.compactions, Some(0));
        }
        ("agent_end", _) => reader.concluded = true,
        ("compaction_start", _) => add(&mut reader.audit.compactions, Some(1)),
        ("tool_execution_start", _) => reader.call(&event["toolCallId"], &event["toolName"], &event["args"]),
        ("message_end", "system") if reader.offered.is_none() => {
            let skills = text(&message["sections"]["skills"]);
            reader.audit.skill_loaded = reader.skill.map(|skill| skills.contains(&format!("<name>{skill}</name>")));
            reader.offered =
                Some(list(&message["toolsAdded"]).iter().map(|tool| text(&tool["name"]).to_owned()).collect());
        }
        ("message_end", "assistant") => assistant(reader, message),
        _ => {}
    }
}

fn assistant(reader: &mut Reader, message: &Value) {
    let stop = text(&message["stopReason"]);
    let has_failed = matches!(stop, "error" | "aborted");
    if has_failed {
        reader.complain(Complaint::from_words(text(&message["errorMessage"])));
    } else {
        reader.hear_model();
    }
    reader.reply = Some(list(&message["content"]).iter().map(|block| text(&block["text"])).collect());
    reader.concluded = stop == "stop";

    let (audit, usage) = (&mut reader.audit, &message["usage"]);
    audit.ending = if stop == "length" { Ending::CutOff } else { Ending::Finished };
    audit.models.extend(message["model"].as_str().map(str::to_owned));
    add(&mut audit.turns, Some(u32::from(!has_failed)));
    add(&mut audit.cost_usd, usage["cost"]["total"].as_f64());
    audit.add_tokens(Tokens {
        input: &[&usage["input"], &usage["cacheRead"], &usage["cacheWrite"]],
        cached: &usage["cacheRead"],
        output: &[&usage["output"]],
    });
}
