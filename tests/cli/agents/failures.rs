//! Whose failure it is, from a program's launch to the report.

use serde_json::json;

use super::{bank, outcomes, run};
use crate::common::Folder;

/// A bank whose agent leaves an answer, and prints one of `tests/fixtures/transcripts`.
fn replaying(name: &str, code: i32) -> Folder {
    let format = name.split('-').next().unwrap();
    let folder = bank(&format!("answer; cat \"$OUT/recorded\"; exit {code}"), &format!("transcript: {format}"));
    let path = format!("{}/tests/fixtures/transcripts/{name}.jsonl", env!("CARGO_MANIFEST_DIR"));
    folder.write("out/recorded", std::fs::read(path).unwrap());
    folder
}

#[test]
fn an_agent_that_ran_out_of_tokens_is_graded_as_it_stands_and_counted_in_every_report() {
    for name in ["claude-cut-off", "claude-too-long", "codex-too-long"] {
        let folder = replaying(name, 1);
        run(&folder, &["--k", "2"]).exits(0).says("2 attempts ended cut off");
        assert_eq!(outcomes(&folder), ["scored", "scored"]);
        assert_eq!(folder.read("out/launches"), "1\n2\n");
        let counts = json!({"time_limit": 0, "turn_limit": 0, "cost_limit": 0, "cut_off": 2});
        assert_eq!(folder.json("r/summary.json")["cut_short"], counts);
        for format in ["text", "markdown", "html", "junit"] {
            folder.run(&["report", "r", "--format", format]).exits(0).says("2 attempts ended cut off");
        }
        folder.run(&["compare", "r", "r"]).says("2 attempts ended cut off");
        folder.run(&["compare", "r", "r", "--json"]).says("\"cut_off\": 2");
    }
}

#[test]
fn a_subscriptions_limit_stops_the_run_and_says_when_to_resume() {
    let folder = replaying("claude-subscription", 1);
    run(&folder, &[]).exits(3).notes("resume after 2026-12-26T18:32:58Z");
    assert_eq!((outcomes(&folder), folder.read("out/launches")), (vec!["infra-error".to_owned()], "1\n".to_owned()));
}

#[test]
fn an_agent_that_is_ended_for_a_bad_key_met_no_limit() {
    let folder = replaying("qwen-bad-key", 1);
    run(folder.edit("runners/agent.sh", "exit 1", "sleep 600"), &["--k", "1"]).exits(3).notes("a bad key");
    assert_eq!(folder.json("r/summary.json")["attempts"][0]["audit"]["ending"], "stopped");
}

#[test]
fn a_draft_and_then_an_outage_to_the_time_limit_never_scores() {
    let call = r#"{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Write"}]}}"#;
    let retry = r#"{"type":"system","subtype":"api_retry","error_status":529,"error":"overloaded"}"#;
    let script = format!(
        "answer; echo '{call}'; case $1 in 1) echo '{retry}';; 2) echo 'Attempt 1 failed with status 503.' >&2;;
         3) echo '{retry}\n{call}';; esac; sleep 600"
    );
    let folder = bank(&script, "transcript: claude\ntimeout_s: 4\nretries: 0");
    run(&folder, &["--agents", "3"]).exits(3).says("1 attempt ended at the time limit");
    assert_eq!(outcomes(&folder), ["infra-error", "infra-error", "scored"]);
}

#[test]
fn a_crash_is_the_generators_whatever_numbers_and_names_its_traceback_holds() {
    let script = r#"case $1 in
        1) printf 'Traceback:\n  File "billing.py", line 401, in main\n    ask(api_key=key)\nKeyError: 503\n' >&2;;
        2) echo 'lua: gen.lua:429: attempt to index a nil value' >&2;;
        3) answer; echo 'not ok 1 - refuses at the rate limit with HTTP 429';;
        4) answer; echo 'urllib.error.HTTPError: HTTP Error 503: Service Unavailable' >&2;;
        esac; exit 1"#;
    let folder = bank(script, "retries: 1");
    run(&folder, &["--k", "4"]).exits(3);
    assert_eq!(outcomes(&folder), ["no-output", "no-output", "scored", "infra-error"]);
    assert_eq!(folder.read("out/launches"), "1\n2\n3\n4\n4\n");
}

#[test]
fn a_clients_exception_never_scores_but_the_output_of_tests_is_only_shown() {
    let script = r#"case $1 in
        1) answer; echo 'FAILED: expected status 404, got 200';;
        2) answer; echo 'withdraw returned error 500';;
        3) echo 'requests.exceptions.HTTPError: 503 Server Error: for url: x';;
        4) echo 'openai.APIConnectionError: Connection error.';;
        5) answer; echo 'requests.exceptions.HTTPError: 503 Server Error: for url: x';;
        6) answer; echo 'litellm.RateLimitError: slow down';;
        esac >&2; exit 1"#;
    let folder = bank(script, "retries: 0");
    run(&folder, &["--k", "6"]).exits(3).notes("the answer is graded, though");
    assert_eq!(outcomes(&folder), [&["scored"; 2][..], &["infra-error"; 4]].concat());
}

#[test]
fn a_generator_that_prints_an_error_and_exits_with_0_gets_a_warning() {
    let folder = bank("echo 'Authentication failed: please log in'", "");
    run(&folder, &["--k", "1"]).exits(0).notes("please log in").says("please log in");
}

#[test]
fn a_cost_of_0_for_spent_tokens_is_unknown_and_gives_way_to_the_price() {
    let folder = replaying("codebuddy-ok", 0);
    run(&folder, &["--max-cost", "1"]).exits(2).notes("`price`");
    folder.edit("runners/agent.yaml", "codebuddy", "claude");
    folder.run(&["run", "--runner", "agent", "--k", "1", "--max-cost", "1", "--out", "a"]).exits(0).notes("`price`");
    assert!(folder.json("a/summary.json")["attempts"][0]["audit"]["cost_usd"].is_null());
    folder.edit("runners/agent.yaml", "backoff_s", "price: {input: 1000, cached_input: 500, output: 3000}\nbackoff_s");
    run(&folder, &["--max-cost", "1"]).exits(3).notes("--max-cost");
    assert_eq!(folder.json("r/summary.json")["attempts"][0]["audit"]["cost_usd"], 5.0);
}
