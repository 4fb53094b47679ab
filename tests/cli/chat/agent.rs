//! The built-in agent, against a scripted server.

use serde_json::{Value, json};

use super::{DRY_RUN, Requests, says, serve};
use crate::common::{Folder, WEAK};

fn calls(all: &[(&str, Value)]) -> (u16, String) {
    let call = |(name, arguments): &(&str, Value)| {
        let arguments = arguments.as_str().map_or(arguments.to_string(), str::to_owned);
        json!({"type": "function", "function": {"name": name, "arguments": arguments}})
    };
    let tool_calls: Vec<_> = all.iter().map(call).collect();
    let message = json!({"content": null, "reasoning_content": "Hm.", "tool_calls": tool_calls});
    let usage = json!({"prompt_tokens": 1_000_000, "completion_tokens": 1});
    (200, json!({"choices": [{"message": message}], "usage": usage}).to_string())
}

fn write(path: &str, content: &str) -> (&'static str, Value) {
    ("write_file", json!({"path": path, "content": content}))
}

/// A bank whose agent gets these replies. The last one repeats.
fn script(settings: &str, replies: Vec<(u16, String)>) -> (Folder, Requests) {
    let (folder, requests) = serve(move |number, _| replies[number.min(replies.len() - 1)].clone());
    folder.edit("runners/chat.yaml", "retries:", &format!("tools: true\n{settings}\nretries:"));
    (folder, requests)
}

/// The messages of the last request that have this role.
fn said_by(role: &str, requests: &Requests) -> Vec<String> {
    let requests = requests.lock().unwrap();
    let messages = requests.last().unwrap()["messages"].as_array().unwrap().iter();
    messages.filter(|one| one["role"] == role).map(|one| one["content"].as_str().unwrap().to_owned()).collect()
}

fn attempt(folder: &Folder) -> Value {
    folder.json("r/summary.json")["attempts"][0].clone()
}

#[test]
fn it_explores_reads_the_skill_on_demand_and_repairs_its_tests() {
    let (folder, requests) = script(
        "",
        vec![
            calls(&[
                ("list_files", json!({})),
                ("search", json!({"text": "daily_limit =", "path": "bank"})),
                ("read_file", json!({"path": "./bank/account.lua", "line": 28})),
                ("read_file", json!({"path": ".skill/more/edges.md"})),
            ]),
            calls(&[
                write("spec/withdraw_spec.lua", "it('x', function() error('oops') end)"),
                ("run_tests", json!("")),
            ]),
            calls(&[write("spec/withdraw_spec.lua", WEAK), ("run_tests", json!({}))]),
            says("Done."),
        ],
    );
    folder.write("tips/SKILL.md", "See more/edges.md.").write("tips/more/edges.md", "Try zero.");
    folder.run(&[&DRY_RUN[..], &["--skill", "tips"]].concat()).exits(0);

    let results = said_by("tool", &requests);
    assert_eq!(
        results[..4],
        [".skill/\nbank/\nlog.lua\n", "bank/account.lua:5: local DAILY_LIMIT = 500\n", "return M\n", "Try zero.\n"]
    );
    assert!(results[5].starts_with("Failed.") && results[5].contains("oops") && results[7].starts_with("Passed."));
    let system = &said_by("system", &requests)[0];
    assert!(system.contains("See more/edges.md.") && !system.contains("Try zero."), "{system}");
    let messages = requests.lock().unwrap()[1]["messages"].clone();
    assert_eq!(messages[2]["reasoning_content"], "Hm.");
    assert!(
        messages[3]["tool_call_id"].is_string() && messages[3]["tool_call_id"] == messages[2]["tool_calls"][0]["id"]
    );

    let attempt = attempt(&folder);
    assert_eq!(attempt["outcome"], "scored");
    let audit = ["ending", "turns", "test_runs", "skill_used"].map(|name| attempt["audit"][name].clone());
    assert_eq!(audit, [json!("finished"), json!(4), json!(2), json!(true)]);
    assert_eq!(attempt["audit"]["tools"]["read_file"], 2);
}

#[test]
fn it_reads_the_prelude_that_the_prompt_names() {
    let read = calls(&[("read_file", json!({"path": "evalsuite-prelude.lua"}))]);
    let (folder, requests) = script("", vec![read, says("Done.")]);
    folder.write("benchsets/bank/host.lua", "Host = {}");
    folder.edit("benchsets/bank/benchset.yaml", "questions:", "prelude: host.lua\nquestions:");
    folder.run(&["bench", "verify"]).exits(0);
    folder.run(&DRY_RUN).exits(0);
    assert!(said_by("user", &requests)[0].contains("Read it in `evalsuite-prelude.lua`"));
    assert_eq!(said_by("tool", &requests), ["Host = {}\n"]);
}

#[test]
fn no_path_leads_out_and_a_wrong_call_is_refused_with_its_reason() {
    let read = |path: &str| ("read_file", json!({ "path": path }));
    let wrong = [
        (read("../../../mutants/bank/rulings.csv"), "without `..`"),
        (read("/evalsuite.yaml"), "from the project's root"),
        (read("key/rulings.csv"), "there is no file"),
        (read("AGENTS.md"), "there is no file"),
        (read("notes.md"), "there is no file"),
        (write("bank/new.lua", "x"), "only .lua files in spec/"),
        (write("spec/data.json", "x"), "only .lua files in spec/"),
        (write("spec/old.lua", "x"), "the project's own"),
        (write("spec/old.lua/new.lua", "x"), "both a file and a folder"),
        (write("spec/\0.lua", "x"), "plain path"),
        (("write_file", json!({"path": "spec/a_spec.lua"})), "`content` must be a string"),
        (("write_file", json!("{\"path\": \"spec/cut")), "no JSON object"),
        (("shell", json!({})), "no tool `shell`"),
    ];
    let (folder, requests) = script("", vec![calls(&wrong.clone().map(|(call, _)| call)), says("Done.")]);
    folder.write("benchsets/bank/project/AGENTS.md", "Steer.").write("benchsets/bank/project/spec/old.lua", "");
    std::os::unix::fs::symlink(folder.path("mutants/bank"), folder.path("benchsets/bank/project/key")).unwrap();
    std::os::unix::fs::symlink("AGENTS.md", folder.path("benchsets/bank/project/notes.md")).unwrap();
    folder.run(&DRY_RUN).exits(0);

    let results = said_by("tool", &requests);
    assert_eq!(results.len(), wrong.len());
    for (result, (_, reason)) in results.iter().zip(wrong) {
        assert!(result.starts_with("Refused") && result.contains(reason), "{result}");
    }
    assert_eq!(attempt(&folder)["outcome"], "no-output");
}

#[test]
fn open_tasks_resume_a_turn_once_and_the_list_can_be_taken_away() {
    let plan = calls(&[
        ("todo", json!({"action": "add", "tasks": ["read", "write"]})),
        ("todo", json!({"action": "start", "number": 2})),
    ]);
    for (settings, refusal, count) in [("", "task 1 comes before task 2", 3), ("todo: false", "no tool `todo`", 2)] {
        let (folder, requests) = script(settings, vec![plan.clone(), says("Done.")]);
        folder.run(&DRY_RUN).exits(0);
        assert!(said_by("tool", &requests)[1].contains(refusal));
        assert_eq!(said_by("user", &requests).last().unwrap().contains("2. [open] write"), settings.is_empty());
        let requests = requests.lock().unwrap();
        assert_eq!((requests.len(), requests[0].to_string().contains("todo")), (count, settings.is_empty()));
    }
}

#[test]
fn what_it_wrote_by_a_limit_is_graded() {
    let busy = calls(&[write("spec/withdraw_spec.lua", WEAK)]);
    let full = (400, r#"{"error":{"code":"context_length_exceeded"}}"#.to_owned());
    for (settings, replies, ending, turns) in [
        ("max_turns: 3", vec![busy.clone()], "turn-limit", 3),
        ("price: {input: 1, output: 1}\nmax_cost_usd: 1.5", vec![busy.clone()], "cost-limit", 2),
        ("", vec![busy.clone(), full], "cut-off", 1),
    ] {
        let (folder, _) = script(settings, replies);
        folder.run(&DRY_RUN).exits(0).says("1 attempt ended");
        let attempt = attempt(&folder);
        assert_eq!(attempt["outcome"], "scored");
        assert_eq!((&attempt["audit"]["ending"], &attempt["audit"]["turns"]), (&ending.into(), &turns.into()));
    }
    let (folder, _) = script("max_turns: 1000000\ntimeout_s: 1", vec![busy]);
    folder.run(&DRY_RUN).exits(0).says("1 attempt ended at the time limit");
}

#[test]
fn a_screen_through_the_agents_runner_gets_no_tools() {
    let (folder, requests) = script("", vec![says("{}")]);
    folder.run(&["bench", "screen", "--runner", "chat"]).exits(0);
    assert!(requests.lock().unwrap()[0]["tools"].is_null());
}
