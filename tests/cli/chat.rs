//! `kind: chat` and `bench screen`, against a scripted server on loopback.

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
