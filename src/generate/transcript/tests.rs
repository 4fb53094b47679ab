//! The readers on what the real programs printed against a scripted server. Long strings are cut in the recordings, and
//! some of a failure keep only its last events.

use super::*;
use crate::generate::Ending;

fn read(name: &str, skill: &'static str) -> Reader<'static> {
    let format = crate::text::variant(name.split('-').next().unwrap()).unwrap();
    read_as(format, name, skill)
}

fn read_as(format: TranscriptFormat, name: &str, skill: &'static str) -> Reader<'static> {
    let mut reader = Reader::new(format, Some(skill));
    let bytes =
        std::fs::read(format!("{}/tests/fixtures/transcripts/{name}.jsonl", env!("CARGO_MANIFEST_DIR"))).unwrap();
    bytes
        .split(|&byte| byte == b'\n')
        .chain([&b"{\"type\": \"new\"}"[..], b"\xff{\"cut"])
        .for_each(|line| reader.read(line));
    reader
}

fn read_lines(format: TranscriptFormat, lines: &[&str]) -> Reader<'static> {
    let mut reader = Reader::new(format, Some("lua-tests"));
    lines.iter().for_each(|line| reader.read(line.as_bytes()));
    reader
}

#[test]
fn a_finished_attempt_gives_its_figures_and_leaves_the_rest_unknown() {
    for (name, turns, cost, model) in [
        ("claude-ok", Some(4), Some(0.01524), Some("claude-sonnet-4-5")),
        ("codebuddy-ok", Some(4), Some(0.0), Some("scripted")),
        ("qwen-ok", Some(4), None, Some("scripted")),
        ("gemini-ok", None, None, Some("scripted")),
        ("opencode-ok", Some(4), Some(0.0), None),
        ("pi-ok", Some(4), Some(0.01524), Some("scripted")),
        ("codex-ok", None, None, None),
        ("codex-ok-unlisted-model", None, None, None),
    ] {
        let Reader { audit, complaint, concluded, reply, .. } = read(name, "lua-tests");
        assert!(concluded && complaint.is_none() && reply.unwrap().starts_with("I wrote"), "{name}");
        let tokens = [audit.input_tokens, audit.cached_tokens, audit.output_tokens];
        assert_eq!((audit.turns, tokens), (turns, [4800, 800, 200].map(Some)), "{name}");
        assert_eq!(
            (audit.cost_usd.map(|cost| (cost * 1e9).round() / 1e9), audit.models.first().map(String::as_str)),
            (cost, model)
        );
        assert_eq!((audit.tools.unwrap().values().sum::<u32>(), audit.skill_used), (3, Some(true)), "{name}");
    }
}

#[test]
fn each_failure_is_named_and_put_down_to_the_service_or_the_agent() {
    use Response::{Grade, Retry, Stop};

    for (case, programs, response, cause) in [
        ("bad-key", "claude codebuddy qwen codex gemini opencode pi", Stop, "a bad key"),
        ("no-key", "claude", Stop, "a bad key"),
        ("no-quota", "claude codebuddy codex opencode pi", Stop, "no quota"),
        ("unknown-model", "claude codebuddy qwen codex gemini opencode pi", Stop, "an unknown model"),
        ("subscription", "claude", Stop, "a subscription's limit: resume after 2026-12-26T18:32:58Z"),
        ("subscription", "codex", Stop, "a subscription's limit"),
        ("rate-limit", "claude codebuddy codex opencode pi", Retry, "a rate limit"),
        ("rate-limit", "qwen", Retry, "the agent repeats a request"),
        ("server-error", "claude codebuddy codex opencode pi", Retry, "a server error"),
        ("filtered", "claude codex opencode", Retry, "the service's content filter"),
        ("too-long", "claude codebuddy qwen codex gemini opencode", Grade, "the model ran out of tokens"),
        ("cut-off", "claude codex", Grade, "the model ran out of tokens"),
    ] {
        for name in programs.split(' ').map(|program| format!("{program}-{case}")) {
            let complaint = read(&name, "lua-tests").complaint.expect(&name);
            assert!(
                complaint.response() == response && complaint.to_string().starts_with(cause),
                "{name}: {complaint}"
            );
        }
    }
}

#[test]
fn an_agents_own_limit_is_no_failure() {
    let gemini = [r#"{"type":"error","severity":"error","message":"Maximum session turns exceeded"}"#];
    for (reader, ending) in [
        (read("claude-max-turns", "lua-tests"), Ending::TurnLimit),
        (read("opencode-cut-off", "lua-tests"), Ending::CutOff),
        (read_lines(TranscriptFormat::Gemini, &gemini), Ending::TurnLimit),
    ] {
        assert_eq!((reader.audit.ending, reader.complaint.is_none()), (ending, true));
    }
}

#[test]
fn a_subscription_that_is_only_near_its_limit_or_pays_beyond_it_goes_on() {
    for limit in [r#"{"status":"allowed_warning"}"#, r#"{"status":"rejected","isUsingOverage":true}"#] {
        let event = format!(r#"{{"type":"rate_limit_event","rate_limit_info":{limit}}}"#);
        assert!(read_lines(TranscriptFormat::Claude, &[&event]).complaint.is_none(), "{limit}");
    }
}

#[test]
fn a_missing_skill_and_differing_tools_show() {
    let loaded = |name, skill| read(name, skill).audit.skill_loaded;
    for name in ["claude-ok", "qwen-ok", "pi-ok"] {
        assert_eq!([loaded(name, "lua-tests"), loaded(name, "other")], [Some(true), Some(false)], "{name}");
    }
    assert_eq!(loaded("codex-ok", "other"), None);
    let declared = ["read", "bash", "edit", "grep"].map(str::to_owned);
    assert_eq!(read("pi-ok", "lua-tests").audit(Some(&declared)).tools_differing.unwrap(), ["+write", "-grep"]);
    let declared = ["Bash", "Skill"].map(str::to_owned);
    assert!(read("codebuddy-ok", "lua-tests").audit(Some(&declared)).tools_differing.unwrap().is_empty());
}

#[test]
fn a_skill_that_is_listed_but_refused_did_not_load() {
    let claude = [
        r#"{"type":"system","subtype":"init","skills":["lua-tests"]}"#,
        r#"{"type":"assistant","message":{"content":[{"type":"tool_use","id":"a","name":"Skill","input":{"skill":"lua-tests"}}]}}"#,
        r#"{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"a","is_error":true}]}}"#,
    ];
    let opencode = [
        r#"{"type":"tool_use","part":{"tool":"skill","callID":"a","state":{"status":"error","input":{"name":"lua-tests"}}}}"#,
    ];
    for reader in [read_lines(TranscriptFormat::Claude, &claude), read_lines(TranscriptFormat::Opencode, &opencode)] {
        let audit = reader.audit(None);
        assert_eq!((audit.skill_loaded, audit.skill_used), (Some(false), Some(false)));
    }

    let again = claude[1].replace(r#""a""#, r#""b""#);
    let malformed = claude[2].replace("true", r#"true,"content":"InputValidationError: unexpected parameter""#);
    for (later, is_used) in [(&[claude[2], &again][..], true), (&[&malformed, &again], true), (&[&malformed], false)] {
        let audit = read_lines(TranscriptFormat::Claude, &[&claude[..2], later].concat()).audit(None);
        assert_eq!((audit.skill_loaded, audit.skill_used), (Some(true), Some(is_used)), "{later:?}");
    }
}

#[test]
fn a_step_that_the_service_broke_off_is_retried() {
    let reader = read_lines(TranscriptFormat::Opencode, &[r#"{"type":"step_finish","part":{"reason":"error"}}"#]);
    assert_eq!(reader.complaint.unwrap().response(), Response::Retry);
}

#[test]
fn qwen_code_is_also_read_as_claude() {
    let audit = read_as(TranscriptFormat::Claude, "qwen-ok", "lua-tests").audit;
    assert_eq!((audit.version.unwrap().as_str(), audit.input_tokens), ("0.24.4", Some(4800)));
}

#[test]
fn kiro_is_read_as_documented() {
    let call = r#"{"type":"sessionUpdate","data":{"update":{"sessionUpdate":"tool_call","kind":"edit"}}}"#;
    for (end, response) in [
        (r#"{"type":"runError","data":{"message":"Unauthorized"}}"#, Some(Response::Stop)),
        (r#"{"type":"runFinished","data":{"status":"interrupted"}}"#, Some(Response::Retry)),
        (r#"{"type":"runFinished","data":{"status":"success"}}"#, None),
    ] {
        let kiro = read_lines(TranscriptFormat::Kiro, &[call, end]);
        assert!(kiro.concluded && kiro.audit.tools.unwrap()["edit"] == 1 && kiro.audit.input_tokens.is_none());
        assert_eq!(kiro.complaint.map(|complaint| complaint.response()), response, "{end}");
    }
}
