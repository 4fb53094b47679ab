//! The readers on what the real programs printed against a scripted server.

use super::*;
use crate::generate::Ending;

fn read(name: &str, skill: &'static str) -> Reader<'static> {
    let mut reader = Reader::new(crate::text::variant(name.split('-').next().unwrap()).unwrap(), Some(skill));
    let bytes =
        std::fs::read(format!("{}/tests/fixtures/transcripts/{name}.jsonl", env!("CARGO_MANIFEST_DIR"))).unwrap();
    bytes
        .split(|&byte| byte == b'\n')
        .chain([&b"{\"type\": \"new\"}"[..], b"\xff{\"cut"])
        .for_each(|line| reader.read(line));
    reader
}

#[test]
fn a_finished_attempt_gives_its_figures_and_leaves_the_rest_unknown() {
    for (name, turns, cost, model) in [
        ("claude-ok", Some(4), Some(0.01524), Some("claude-sonnet-4-5")),
        ("pi-ok", Some(4), Some(0.01524), Some("scripted")),
        ("codex-ok", None, None, None),
        ("codex-ok-unlisted-model", None, None, None),
    ] {
        let Reader { audit, failure, concluded, reply, .. } = read(name, "lua-tests");
        assert!(concluded && failure.is_none() && reply.unwrap().starts_with("I wrote"), "{name}");
        assert_eq!((audit.turns, audit.input_tokens, audit.output_tokens), (turns, Some(4800), Some(200)), "{name}");
        assert_eq!(
            (audit.cost_usd.map(|cost| (cost * 1e9).round() / 1e9), audit.models.first().map(String::as_str)),
            (cost, model)
        );
        assert_eq!((audit.tools.unwrap().values().sum::<u32>(), audit.skill_used), (3, Some(true)), "{name}");
    }
}

#[test]
fn each_failure_is_named_and_only_passing_ones_are_retried() {
    for program in ["claude", "codex", "pi"] {
        for (case, cause) in [("bad-key", "a bad key"), ("no-quota", "no quota"), ("unknown-model", "an unknown model")]
        {
            let failure = read(&format!("{program}-{case}"), "lua-tests").failure;
            assert!(
                matches!(&failure, Some(Failure::Fatal(why)) if why.starts_with(cause)),
                "{program} {case}: {failure:?}"
            );
        }
        for case in ["rate-limit", "server-error"] {
            let failure = read(&format!("{program}-{case}"), "lua-tests").failure;
            assert!(matches!(failure, Some(Failure::Transient(_))), "{program} {case}: {failure:?}");
        }
    }
    assert!(matches!(read("claude-no-key", "lua-tests").failure, Some(Failure::Fatal(_))));
    let limited = read("claude-max-turns", "lua-tests");
    assert_eq!((limited.audit.ending, limited.failure), (Ending::TurnLimit, None));
}

#[test]
fn a_missing_skill_and_differing_tools_show() {
    let loaded = |name, skill| read(name, skill).audit.skill_loaded;
    assert_eq!([loaded("claude-ok", "lua-tests"), loaded("pi-ok", "lua-tests")], [Some(true); 2]);
    assert_eq!(
        [loaded("claude-ok", "other"), loaded("pi-ok", "other"), loaded("codex-ok", "other")],
        [Some(false), Some(false), None]
    );
    let declared = ["read", "bash", "edit", "grep"].map(str::to_owned);
    assert_eq!(read("pi-ok", "lua-tests").audit(Some(&declared)).tools_differing.unwrap(), ["+write", "-grep"]);
}

#[test]
fn kiro_and_codebuddy_are_read_as_documented() {
    let mut kiro = Reader::new(Stream::Kiro, None);
    kiro.read(br#"{"type":"sessionUpdate","data":{"update":{"sessionUpdate":"tool_call","kind":"edit"}}}"#);
    kiro.read(br#"{"type":"runError","data":{"message":"Unauthorized"}}"#);
    assert!(kiro.audit.tools.unwrap()["edit"] == 1 && kiro.audit.input_tokens.is_none());
    assert!(matches!(kiro.failure, Some(Failure::Fatal(_))));
    let mut buddy = Reader::new(Stream::Claude, None);
    buddy.read(br#"{"type":"system","subtype":"init","codebuddy_code_version":"2.117.0"}"#);
    buddy.read(br#"{"type":"result","subtype":"success","usage":{"input_tokens":7,"output_tokens":2}}"#);
    assert_eq!((buddy.audit.version.unwrap().as_str(), buddy.audit.input_tokens), ("2.117.0", Some(7)));
}
