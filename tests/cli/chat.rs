//! `kind: chat` and `bench screen`, against a scripted server on loopback.

mod agent;
mod network;

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::common::{Folder, Output, WEAK};

type Requests = Arc<Mutex<Vec<Value>>>;

/// A bank whose runner `chat` reaches a server that gives `respond` each request and its number.
fn serve(respond: impl Fn(usize, &Value) -> (u16, String) + Send + 'static) -> (Folder, Requests) {
    let (server, requests) = (tiny_http::Server::http("127.0.0.1:0").unwrap(), Requests::default());
    let (folder, address, seen) = (Folder::bank(), server.server_addr(), requests.clone());
    folder.write(
        "runners/chat.yaml",
        format!("format: 1\nkind: chat\nbase_url: http://{address}/v1\nmodel: m\nbackoff_s: 0\nretries: 2"),
    );
    std::thread::spawn(move || {
        for (number, mut request) in server.incoming_requests().enumerate() {
            let body = serde_json::from_reader(request.as_reader()).unwrap();
            let (status, text) = respond(number, &body);
            seen.lock().unwrap().push(body);
            let _ = request.respond(tiny_http::Response::from_string(text).with_status_code(status));
        }
    });
    (folder, requests)
}

fn says(text: &str) -> (u16, String) {
    (200, json!({"model": "m", "choices": [{"message": {"content": text}}], "usage": {"prompt_tokens": 10, "completion_tokens": 1}}).to_string())
}

fn code(lua: &str) -> (u16, String) {
    says(&format!("Here:\n```lua\n{lua}\n```"))
}

/// The output, the first attempt and the requests of a dry run. The last of `replies` repeats.
fn converse(replies: Vec<(u16, String)>, k: &str) -> (Output, Value, Vec<Value>) {
    let (folder, requests) = serve(move |number, _| replies[number.min(replies.len() - 1)].clone());
    let output = folder.run(&["run", "--runner", "chat", "--k", k, "--out", "r"]);
    let requests = requests.lock().unwrap().clone();
    (output, folder.json("r/summary.json")["attempts"][0].clone(), requests)
}

#[test]
fn a_model_sees_its_results_and_repairs_its_tests() {
    let (_, attempt, requests) = converse(
        vec![says("Sure!"), code("it('first', function() error('oops') end)"), (429, String::new()), code(WEAK)],
        "1",
    );
    assert_eq!((&attempt["outcome"], requests.len()), (&"scored".into(), 4));
    assert!(requests[3]["messages"][4]["content"].as_str().unwrap().contains("oops"));
    assert_eq!(
        ["turns", "test_runs", "retries", "input_tokens"].map(|name| attempt["audit"][name].clone()),
        [3, 2, 1, 30]
    );
}

#[test]
fn repairs_end_at_a_repeat_at_the_last_round_or_after_a_second_empty_reply() {
    let red = |n| code(&format!("it('{n}', error)"));
    for (replies, outcome, count) in [
        (vec![red(1), red(2), red(1)], "run-failed", 3),
        ((1..9).map(red).collect(), "run-failed", 4),
        (vec![says("No.")], "no-output", 2),
    ] {
        let (output, attempt, requests) = converse(replies, "1");
        assert_eq!((output.code, &attempt["outcome"], requests.len()), (0, &outcome.into(), count));
    }
}

#[test]
fn a_busy_server_costs_its_attempts_and_a_refusal_stops_the_run() {
    let quota = r#"{"error":{"code":"insufficient_quota"}}"#;
    for (status, body, count) in
        [(429, "", 6), (503, "", 6), (200, "<html>", 6), (401, "", 1), (404, "", 1), (402, "", 1), (429, quota, 1)]
    {
        let (output, attempt, requests) = converse(vec![(status, body.to_owned())], "2");
        assert_eq!(
            (output.code, &attempt["outcome"], requests.len()),
            (3, &"infra-error".into(), count),
            "{status} {body}"
        );
    }
}

#[test]
fn odd_replies_are_not_the_models_zero() {
    let reply = |choice: Value| (200, json!({ "choices": [choice] }).to_string());
    let busy = reply(json!({"message": {"content": ""}, "finish_reason": "insufficient_system_resource"}));
    let parts = reply(json!({"message": {"content": [{"text": "```lua\n"}, {"text": format!("{WEAK}\n```")}]}}));
    assert_eq!(converse(vec![busy.clone(), busy, parts], "1").1["outcome"], "scored");
    let overflow = (400, "maximum context length".to_owned());
    assert_eq!(converse(vec![code("it('x', error)"), overflow], "1").1["outcome"], "run-failed");
}

#[test]
fn a_screen_counts_only_where_it_quotes_the_token_at_the_column() {
    let (folder, requests) = serve(|number, request| {
        let prompt = request["messages"][0]["content"].as_str().unwrap();
        let after = |words: &str| {
            prompt.split(words).nth(1).unwrap().split([',', ' ']).next().unwrap().parse::<usize>().unwrap()
        };
        let line = prompt.split(&format!(" {} | ", after("is at line "))).nth(1).unwrap();
        let token = line[after(", column ") - 1..].split([' ', '.', ',', '\n']).next().unwrap();
        says(&format!(
            "I think {{so}}.\n{}",
            json!({"token": if number == 0 { "wrong" } else { token }, "verdict": "Equivalent", "reason": "=1+1"})
        ))
    });
    folder.run(&["bench", "screen", "--runner", "chat"]).exits(0);
    let rows = folder.table("mutants/bank/rulings.csv");
    let verdicts: Vec<_> = rows.iter().filter(|row| row[2] == "screen").map(|row| (&*row[3], &*row[4])).collect();
    assert_eq!((verdicts[0], &verdicts[1..]), (("m", "bad-record"), &[("m", "equivalent"); 11][..]));
    assert_eq!(rows.last().unwrap()[5], "'=1+1");
    folder.run(&["bench", "check"]).exits(1).says("11 open mutants");
    folder.run(&["bench", "screen", "--runner", "chat"]).exits(0).says("Screened 1 mutant.");
    let prompt = requests.lock().unwrap()[0].to_string();
    assert!(["logged", "natural", "nil guard"].iter().all(|policy| prompt.contains(policy)));
}

fn ends_with(reason: &str, text: &str) -> (u16, String) {
    (200, json!({"choices": [{"message": {"content": text}, "finish_reason": reason}]}).to_string())
}

const DRY_RUN: [&str; 7] = ["run", "--runner", "chat", "--k", "1", "--out", "r"];

#[test]
fn a_reply_that_the_service_broke_off_never_scores() {
    for reason in ["aborted", "content_filter", "network_error", "sensitive"] {
        let (output, attempt, _) = converse(vec![code("it('x', error)"), ends_with(reason, "")], "1");
        output.exits(3).notes(reason);
        assert_eq!(attempt["outcome"], "infra-error");
    }
}

#[test]
fn an_outage_or_a_hang_that_lasts_to_the_time_limit_never_scores() {
    for (first, later) in [
        (code("it('x', error)"), (529, String::new())),
        (ends_with("stop", ""), (504, String::new())),
        (code("it('x', error)"), code(WEAK)),
    ] {
        let (folder, _) = serve(move |number, _| {
            // The second request fails at once or not at all, and the last reply comes after the limit.
            if number > 1 || number == 1 && later.0 == 200 {
                std::thread::sleep(std::time::Duration::from_secs(60));
            }
            if number == 0 { first.clone() } else { later.clone() }
        });
        folder.edit("runners/chat.yaml", "retries:", "timeout_s: 4\nretries:").run(&DRY_RUN);
        assert_eq!(folder.json("r/summary.json")["attempts"][0]["outcome"], "infra-error");
    }
}

#[test]
fn a_model_that_runs_out_of_tokens_is_not_asked_again_and_is_counted() {
    let too_long = (400, r#"{"error":{"message":"prompt is too long"}}"#.to_owned());
    for (reply, requests_made) in [(too_long, 2), (ends_with("length", "```lua\nit('a', print)"), 4)] {
        let (output, attempt, requests) = converse(vec![reply], "2");
        output.exits(0).says("2 attempts ended cut off");
        assert_eq!((&attempt["outcome"], requests.len()), (&"no-output".into(), requests_made));
    }
}

#[test]
fn an_unexplained_refusal_stops_the_run_only_at_a_first_request() {
    let refusal = (400, r#"{"error":{"message":"Unsupported parameter: max_tokens"}}"#.to_owned());
    let (output, _, requests) = converse(vec![refusal.clone()], "2");
    output.exits(3).notes("Unsupported parameter");
    assert_eq!(requests.len(), 1);
    let (_, attempt, _) = converse(vec![code("it('x', error)"), refusal, code(WEAK)], "1");
    assert_eq!(attempt["outcome"], "scored");
}

#[test]
fn an_empty_reply_is_never_sent_back_empty() {
    let (_, attempt, requests) = converse(vec![says(" "), code(WEAK)], "1");
    assert_eq!(attempt["outcome"], "scored");
    assert_eq!(requests[1]["messages"][1], json!({"role": "assistant", "content": "(no reply)"}));
}

#[test]
fn the_block_of_tests_is_taken_and_a_second_one_is_named() {
    let module = Folder::copy_of("tests/fixtures/bank").read("benchsets/bank/project/bank/account.lua");
    let reply = format!("```lua\n{module}```\n~~~lua\n{WEAK}\n~~~\n```lua\nit('y', error)\n```");
    let (output, attempt, _) = converse(vec![says(&reply)], "1");
    output.exits(0).notes("left out of the answer: 1 further block");
    assert_eq!(attempt["outcome"], "scored");
}

#[test]
fn cached_tokens_cost_less_and_a_reported_cost_stands() {
    for (price, further, dollars) in [
        ("", json!({"prompt_tokens_details": {"cached_tokens": 950_000}}), 0.175),
        (", cached_input: 0.5", json!({"prompt_cache_hit_tokens": 950_000}), 0.555),
        ("", json!({"cost": 0.25}), 0.25),
        ("", json!({"cost": 0}), 1.03),
    ] {
        let mut reply: Value = serde_json::from_str(&code(WEAK).1).unwrap();
        reply["usage"] = further;
        reply["usage"]["prompt_tokens"] = 1_000_000.into();
        reply["usage"]["completion_tokens"] = 10_000.into();
        let (folder, _) = serve(move |_, _| (200, reply.to_string()));
        folder.edit("runners/chat.yaml", "retries:", &format!("price: {{input: 1, output: 3{price}}}\nretries:"));
        folder.run(&DRY_RUN).exits(0);
        let cost = folder.json("r/summary.json")["attempts"][0]["audit"]["cost_usd"].as_f64().unwrap();
        assert!((cost - dollars).abs() < 1e-9, "{cost} for {dollars}");
    }
}

#[test]
fn the_shipped_chats_put_no_cap_on_a_models_thoughts() {
    for name in ["chat", "chat-agent"] {
        let (folder, requests) = serve(|_, _| code(WEAK));
        let own = folder.read("runners/chat.yaml");
        let address = own.lines().find(|line| line.starts_with("base_url")).unwrap();
        let shipped = std::fs::read_to_string(format!("{}/runners/{name}.yaml", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let settings = shipped.lines().filter(|line| !line.starts_with("base_url") && !line.starts_with("api_key"));
        folder.write("runners/chat.yaml", settings.chain([address, "model: m"]).collect::<Vec<_>>().join("\n"));
        folder.run(&DRY_RUN).exits(0);
        let request = requests.lock().unwrap()[0].clone();
        assert!(request.as_object().unwrap().keys().all(|key| !key.contains("tokens")), "{name}");
    }
}

#[test]
fn an_error_or_nothing_at_all_under_http_200_never_scores() {
    for choice in [
        json!({"message": {"content": "Here"}, "error": {"code": 502, "message": "Provider returned error"}}),
        json!({"message": {"content": null}, "finish_reason": null}),
    ] {
        let (output, attempt, _) = converse(vec![(200, json!({ "choices": [choice] }).to_string())], "1");
        assert_eq!((output.code, &attempt["outcome"]), (3, &"infra-error".into()), "{choice}");
    }
}

#[test]
fn a_snippet_or_a_helper_is_not_taken_for_the_test_file() {
    let cut_off = ends_with("length", "```lua\nlocal function helper() end\n```\n```lua\nit('a', ");
    for (replies, outcome, test_runs) in
        [(vec![code("it('x', error)"), code("assert.same(1, 1)")], "run-failed", 1), (vec![cut_off], "no-output", 0)]
    {
        let (output, attempt, _) = converse(replies, "1");
        output.exits(0).notes("the last reply had no complete test file");
        assert_eq!((&attempt["outcome"], &attempt["audit"]["test_runs"]), (&outcome.into(), &test_runs.into()));
    }
}

#[test]
fn a_cost_limit_is_never_silent_where_the_endpoint_sends_no_usage() {
    let (folder, requests) = serve(|_, _| ends_with("stop", "No."));
    folder.edit("runners/chat.yaml", "retries:", "price: {input: 1, output: 1}\nmax_cost_usd: 1\nretries:");
    folder.run(&DRY_RUN).exits(3).notes("sends no `usage`");
    assert_eq!(requests.lock().unwrap().len(), 1);
    folder.edit("runners/chat.yaml", "max_cost_usd: 1\n", "");
    let output = folder.run(&["run", "--runner", "chat", "--k", "1", "--max-cost", "1", "--out", "a"]);
    output.exits(0).notes("--max-cost cannot count it");
}
