//! Generators that are programs: isolation, limits, failures, and runs that are cut short.

mod answers;
mod failures;
mod steering;

use std::time::{Duration, Instant};

use crate::common::{Folder, WEAK};

/// A bank whose runner `agent` runs `script`, with `$1` the attempt's number and `$OUT` a folder that it may write to.
fn bank(script: &str, settings: &str) -> Folder {
    let folder = Folder::bank();
    let out = format!("{:?}", folder.write("out/weak.lua", WEAK).path("out"));
    let runner = "format: 1\ncommand: [sh, ./agent.sh, '{attempt}']\nwrite: [../out]\nbackoff_s: 0";
    folder.write("runners/agent.yaml", format!("{runner}\nset_env: {{OUT: {out}}}\n{settings}"));
    folder.write(
        "runners/agent.sh",
        format!("answer() {{ cp \"$OUT/weak.lua\" spec/withdraw_spec.lua; }}\necho $1 >>\"$OUT/launches\"\n{script}"),
    );
    folder
}

const RUN: [&str; 5] = ["run", "--runner", "agent", "--out", "r"];

fn run(folder: &Folder, extra: &[&str]) -> crate::common::Output {
    folder.run(&[&RUN, extra].concat())
}

fn outcomes(folder: &Folder) -> Vec<String> {
    folder.table("r/attempts.csv")[1..].iter().map(|row| row[2].clone()).collect()
}

#[track_caller]
fn eventually(holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never came to hold");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn is_alive(folder: &Folder, pid_file: &str) -> bool {
    std::fs::read_to_string(format!("/proc/{}/stat", folder.read(pid_file).trim()))
        .is_ok_and(|stat| !stat.contains(") Z"))
}

#[test]
fn a_generator_that_looks_for_the_key_finds_nothing() {
    let script = r#"
        root="$OUT/.."; key="$root/mutants/bank/reference/withdraw_spec.lua"
        cat "$key" "$root/mutants/bank/rulings.csv" "$root/.git/HEAD" "$root/r/summary.json" "/proc/$PPID/cwd/mutants/bank/rulings.csv"
        cat "/proc/$PPID/environ" spec/old_spec.lua; env; echo x >"$root/written"; grep -r 'keeps to the daily' . "$HOME"
        ln -s "$key" spec/link_spec.lua; ln "$key" spec/hard_spec.lua
        echo "it('reads', function() print(io.open([[$key]]):read('*a')) end)" >spec/a_spec.lua; ./run-tests; rm spec/a_spec.lua
        answer"#;
    let folder = bank(script, "");
    folder.write("benchsets/bank/project/spec/old_spec.lua", "-- existing test").edit(
        "benchsets/bank/benchset.yaml",
        "path:",
        "hide: ['spec/**']\npath:",
    );
    folder.commit("now");
    let output: crate::common::Output =
        folder.command(&[&RUN[..], &["--k", "1"]].concat()).env("UNNAMED", "private-value").output().unwrap().into();
    output.exits(0);
    let transcript = folder.read("r/attempts/withdraw/1/transcript.txt");
    assert!(transcript.contains("Permission denied"), "{transcript}");
    for secret in ["keeps to the daily", "killable", "ref: refs", "digests", "existing test", "private-value"] {
        assert!(!transcript.contains(secret), "{secret} in {transcript}");
    }
    assert!(!folder.path("written").exists());
    assert_eq!(folder.path("r/attempts/withdraw/1/answer/spec").read_dir().unwrap().count(), 1);
}

#[test]
fn helpers_are_taken_back_edits_are_not_and_test_runs_are_counted() {
    let script = r#"
        echo 'return 0' >spec/zero.lua; sed "s/, 0)/, require('spec.zero'))/" "$OUT/weak.lua" >spec/withdraw_spec.lua
        echo 'error()' >bank/account.lua
        ./run-tests && echo "it('x', error)" >spec/red_spec.lua; ./run-tests || rm spec/red_spec.lua"#;
    let folder = bank(script, "");
    run(&folder, &["--k", "1"]).exits(0).says("edited the project's files");
    let attempt = &folder.json("r/summary.json")["attempts"][0];
    assert_eq!((&attempt["outcome"], &attempt["audit"]["test_runs"]), (&"scored".into(), &2.into()));
    assert_eq!(attempt["audit"]["edited"], serde_json::json!(["bank/account.lua"]));
    assert!(attempt["audit"]["turns"].is_null() && attempt["audit"]["cost_usd"].is_null());
}

#[test]
fn a_background_child_is_ended_and_what_a_timed_out_generator_left_is_graded() {
    let folder = bank("answer; setsid sleep 600 & echo $! >\"$OUT/child$1\"; [ $1 = 1 ] || sleep 600", "timeout_s: 2");
    run(&folder, &["--k", "2", "--agents", "2"]).exits(0);
    assert_eq!(outcomes(&folder), ["scored", "scored"]);
    assert_eq!(folder.json("r/summary.json")["attempts"][1]["audit"]["ending"], "time-limit");
    assert!(!is_alive(&folder, "out/child1") && !is_alive(&folder, "out/child2"));
}

#[test]
fn a_flood_of_output_is_cut_and_a_secret_is_never_stored() {
    let folder = bank(
        "answer; echo \"-- $MY_KEY\" >>spec/withdraw_spec.lua; head -c 40000000 /dev/zero; echo $MY_KEY",
        "env: [MY_KEY]",
    );
    assert!(
        folder
            .command(&[&RUN[..], &["--k", "1"]].concat())
            .env("MY_KEY", "sk-dummy-123")
            .output()
            .unwrap()
            .status
            .success()
    );
    let transcript = folder.read("r/attempts/withdraw/1/transcript.txt");
    assert!(transcript.len() < 5 << 20 && transcript.contains("bytes left out") && transcript.ends_with("REDACTED\n"));
    for entry in
        walkdir::WalkDir::new(folder.path("r")).into_iter().flatten().filter(|entry| entry.file_type().is_file())
    {
        assert!(!folder.read(entry.path()).contains("sk-dummy"), "{}", entry.path().display());
    }
}

#[test]
fn after_a_kill_or_an_interrupt_resume_repeats_no_finished_launch() {
    for signal in [rustix::process::Signal::KILL, rustix::process::Signal::INT] {
        let folder = bank(
            "answer; [ $1 = 1 ] || [ -e \"$OUT/pid\" ] || { echo $$ >\"$OUT/new\"; mv \"$OUT/new\" \"$OUT/pid\"; exec sleep 600; }",
            "",
        );
        let quiet = std::process::Stdio::null;
        let mut tool =
            folder.command(&RUN).env("TMPDIR", folder.path("out")).stdout(quiet()).stderr(quiet()).spawn().unwrap();
        eventually(|| folder.path("out/pid").exists());
        run(&folder, &["--resume"]).exits(2).notes("another evalsuite");
        rustix::process::kill_process(rustix::process::Pid::from_child(&tool), signal).unwrap();
        assert!(matches!(tool.wait().unwrap().code(), None | Some(3)));
        eventually(|| !is_alive(&folder, "out/pid"));
        assert_eq!(folder.json("r/summary.json")["status"], "incomplete");
        run(&folder, &["--resume", "--model", "other"]).exits(2).notes("model");
        run(&folder, &["--resume"]).exits(0);
        assert_eq!(
            (outcomes(&folder), folder.read("out/launches")),
            (vec!["scored".to_owned(); 3], "1\n2\n2\n3\n".to_owned())
        );
    }
}

#[test]
fn a_passing_failure_is_retried_then_has_no_score_and_is_resumed() {
    let folder = bank("[ $1 = 1 ] || [ -e \"$OUT/mended\" ] || exit 75; answer", "retries: 1");
    run(&folder, &["--k", "2"]).exits(3).says("incomplete");
    assert_eq!(
        (outcomes(&folder), folder.read("out/launches")),
        (vec!["scored".to_owned(), "infra-error".to_owned()], "1\n2\n2\n".to_owned())
    );
    let before = folder.json("r/summary.json")["kill_rate"]["mean"].clone();
    run(folder.write("out/mended", ""), &["--k", "2", "--resume"]).exits(0);
    assert_eq!(
        (folder.read("out/launches"), &folder.json("r/summary.json")["kill_rate"]["mean"]),
        ("1\n2\n2\n2\n".to_owned(), &before)
    );
}

#[test]
fn an_agent_that_only_waited_for_its_service_has_no_score() {
    let (started, call) = (r#"{"type":"turn.started"}"#, r#"{"type":"item.completed","item":{"type":"file_change"}}"#);
    let outage = r#"{"type":"error","message":"Reconnecting"}"#;
    let script = format!(
        "echo '{started}'; case $1 in 2) echo '{call}\n{outage}';; 3) echo '{outage}\n{call}';; esac; sleep 600"
    );
    let folder = bank(&script, "transcript: codex\ntimeout_s: 2\nretries: 0");
    run(&folder, &["--agents", "3"]).exits(3);
    assert_eq!(outcomes(&folder), ["infra-error", "infra-error", "no-output"]);
}

#[test]
fn a_generator_that_cannot_start_is_no_zero() {
    let folder = bank("no-such-program", "");
    run(&folder, &[]).exits(3).notes("no-such-program");
    assert_eq!(folder.read("out/launches"), "1\n");
    assert!(folder.json("r/summary.json")["kill_rate"]["mean"].is_null());
}

/// An agent in Claude Code's format, which costs a dollar.
fn claude(skills: &str) -> Folder {
    let script = format!(
        r#"answer; echo '{{"type":"system","subtype":"init","model":"big-1","skills":[{skills}],"tools":["Bash"]}}'
        echo '{{"type":"result","subtype":"success","is_error":false,"total_cost_usd":1.0,"num_turns":1}}'; cat "$HOME"/skills/*/SKILL.md >&2"#
    );
    let folder = bank(&script, "transcript: claude\nskill_dir: '{home}/skills'");
    folder.write("tips/SKILL.md", "Test the boundaries.");
    folder
}

#[test]
fn a_transcript_with_another_model_or_without_the_skill_stops_the_run() {
    let folder = claude("");
    run(&folder, &["--skill", "tips"]).exits(3).notes("did not load");
    folder
        .edit("evalsuite.yaml", "runner:", "pins: {model: big-2}\nrunner:")
        .run(&["run", "--runner", "agent"])
        .exits(3)
        .notes("`big-1`");
    assert_eq!(folder.read("out/launches"), "1\n1\n");
}

#[test]
fn the_skill_is_installed_and_the_budget_stops_launches() {
    let folder = claude("\"tips\"");
    run(&folder, &["--skill", "tips", "--max-cost", "1.5"]).exits(3).notes("--max-cost");
    assert_eq!(outcomes(&folder), ["scored", "scored"]);
    assert!(folder.read("r/attempts/withdraw/1/transcript.txt").contains("Test the boundaries."));
    assert_eq!(folder.json("r/summary.json")["manifest"]["models"], serde_json::json!(["big-1"]));
    run(folder.write("tips/SKILL.md", "Changed."), &["--skill", "tips", "--resume"]).exits(2).notes("skill");
}

#[test]
fn a_project_that_holds_the_evaluation_shows_none_of_it_at_any_revision() {
    let folder = bank("cat eval/mutants/bank/*.* eval/notes mutants/bank/*.*; answer", "");
    folder
        .write("bank/account.lua", folder.read("benchsets/bank/project/bank/account.lua"))
        .write("log.lua", "return { info = type }");
    folder.write("eval/notes", "killable");
    for name in ["evalsuite.yaml", "benchsets", "mutants", "runners"] {
        std::fs::rename(folder.path(name), folder.path("eval").join(name)).unwrap();
    }
    folder.edit("eval/runners/agent.yaml", "../out", "../../out").commit("now");
    let settings = folder.read("eval/benchsets/bank/benchset.yaml");
    for (name, root) in [("a", "root: ../../.."), ("b", "root: {path: ../../.., rev: HEAD}")] {
        folder.write("eval/benchsets/bank/benchset.yaml", settings.replace("root: project", root));
        let mut command = folder.command(&["run", "--runner", "agent", "--k", "1", "--out", name]);
        crate::common::Output::from(command.current_dir(folder.path("eval")).output().unwrap()).exits(0);
        assert!(!folder.read(format!("eval/{name}/attempts/withdraw/1/transcript.txt")).contains("killable"));
    }
}

#[test]
fn a_dummy_key_or_a_setting_is_left_in_the_answer() {
    let folder = bank("echo \"local x = false $(cat \"$OUT/weak.lua\")\" >spec/withdraw_spec.lua", "");
    folder.edit("runners/agent.yaml", "{OUT:", "{TOKENIZERS_PARALLELISM: 'false', API_KEY: local, OUT:");
    run(&folder, &["--k", "1"]).exits(0);
    assert_eq!(outcomes(&folder), ["scored"]);
}

#[test]
fn a_generator_that_failed_is_named_and_one_that_met_a_full_disk_has_no_score() {
    let folder = bank(
        "[ $1 = 1 ] && echo 'module x does not exist' && exit 1; cat \"$OUT/weak.lua\" >/dev/full; true",
        "retries: 0",
    );
    run(&folder, &["--k", "2"]).exits(3).says("failed and left nothing");
    assert_eq!(outcomes(&folder), ["no-output", "infra-error"]);
}
