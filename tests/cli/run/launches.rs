//! What launches cost, how they outlast signals, and their workspaces.

use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::process::Signal;

use super::agent::{bank, eventually, send};
use crate::common::Folder;

const PROJECT: &str = "benchsets/bank/project";

fn audit(folder: &Folder, attempt: usize) -> serde_json::Value {
    folder.json("r/summary.json")["attempts"][attempt]["audit"].clone()
}

fn has_no_temporary_folder(folder: &Folder) -> bool {
    folder.path("tmp").read_dir().unwrap().next().is_none()
}

#[test]
fn every_launch_counts_and_the_budget_is_checked_before_each() {
    let folder = bank("sleep 0.2; [ $N -gt 3 ] || limit; good; pay", "transcript: claude\nretries: 5");
    folder.call("run --k 2 --max-cost 2 --out r").exits(3).notes("--max-cost 2");
    folder.call("run --k 2 --max-cost 2 --out r --resume").exits(3);
    assert_eq!(folder.read("out/launches").lines().count(), 2);
    folder.call("run --k 2 --out r --resume").exits(0).notes(" left)").notes("$5.00 so far");
    let first = audit(&folder, 0);
    assert_eq!((&first["cost_usd"], &first["input_tokens"], &first["retries"]), (&4.0.into(), &4000.into(), &3.into()));
    assert!(first["seconds"].as_f64().unwrap() >= 0.8);
    assert_eq!(folder.json("r/summary.json")["figures"]["cost_usd_per_attempt"], 2.5);
}

#[test]
fn what_was_spent_before_an_interrupt_or_a_kill_counts_and_no_workspace_is_left() {
    // An interrupt lets the tool store the launch under way, and a kill only leaves the one before it.
    for (signal, dollars) in [(Signal::INT, 3.0), (Signal::KILL, 2.0)] {
        let script = "[ $N = 1 ] && limit; good; pay; [ $N = 3 ] || { touch \"$OUT/waiting\"; sleep 600; }";
        let folder = bank(script, "transcript: claude");
        let mut tool = folder.start("run --k 1 --out r");
        eventually(|| folder.path("out/waiting").exists());
        send(signal, &tool);
        tool.wait().unwrap();
        eventually(|| has_no_temporary_folder(&folder));
        folder.call("run --k 1 --out r --resume").exits(0);
        assert_eq!(audit(&folder, 0)["cost_usd"], dollars);
    }
}

#[test]
fn a_run_under_nohup_outlives_its_terminal() {
    let folder = bank("touch \"$OUT/started\"; until [ -e \"$OUT/go\" ]; do sleep 0.05; done; good", "");
    let mut nohup = Command::new("nohup");
    nohup.args([env!("CARGO_BIN_EXE_evalsuite"), "run", "--k", "2", "--out", "r"]).current_dir(folder.path(""));
    let mut tool = nohup.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually(|| folder.path("out/started").exists());
    send(Signal::HUP, &tool);
    folder.write("out/go", "");
    assert!(tool.wait().unwrap().success());
    assert_eq!(folder.outcomes("r"), "scored scored");
}

#[test]
fn time_for_which_the_tool_was_stopped_is_not_held_against_the_agent() {
    // The agent prints more than a pipe holds, so it cannot go on until the tool does.
    let script = "red; touch \"$OUT/started\"; until [ -e \"$OUT/go\" ]; do sleep 0.05; done; seq 100000; good";
    let folder = bank(script, "timeout_s: 3");
    let mut tool = folder.start("run --k 1 --out r");
    eventually(|| folder.path("out/started").exists());
    send(Signal::STOP, &tool);
    folder.write("out/go", "");
    std::thread::sleep(Duration::from_secs(4));
    send(Signal::CONT, &tool);
    assert!(tool.wait().unwrap().success());
    assert_eq!(folder.outcomes("r"), "scored");
    assert!(audit(&folder, 0)["seconds"].as_f64().unwrap() < 3.0);
}

#[test]
fn a_workspace_is_restored_for_the_next_launch_and_not_copied_again() {
    let script = r#"
        find . -printf '%p %m %l\n' | sort >"$OUT/tree$2"; cat bank/* data/* >"$OUT/text$2"; stat -c %i%z kept >"$OUT/kept$2"
        good; touch log.lua; echo 'error()' >bank/account.lua; rm -r data; ln -s "$OUT" data
        mkdir -p cache/deep "$HOME/cache/deep"; chmod -R a-w cache "$HOME/cache"; chmod 500 bank ."#;
    let folder = bank(script, "");
    folder.write(format!("{PROJECT}/data/items"), "sword").write(format!("{PROJECT}/kept"), "");
    assert!(folder.start("run --k 2 --out r").wait().unwrap().success());
    for seen in ["tree", "text", "kept"] {
        assert_eq!(folder.read(format!("out/{seen}1")), folder.read(format!("out/{seen}2")));
    }
    assert_eq!(audit(&folder, 1)["edited"], serde_json::json!(["bank/account.lua", "data/items"]));
    assert!(has_no_temporary_folder(&folder));
}

#[test]
fn memory_does_not_grow_with_an_asset() {
    const MEGABYTES: u64 = 96;
    let folder = bank("touch art.pak \"$OUT/started$2\"; [ $2 = 1 ] || sleep 600; good", "");
    let asset = std::fs::File::create(folder.path(format!("{PROJECT}/art.pak"))).unwrap();
    asset.set_len(MEGABYTES << 20).unwrap();
    let mut tool = folder.start("run --k 2 --jobs 1 --out r");
    eventually(|| folder.path("out/started2").exists());
    let status = std::fs::read_to_string(format!("/proc/{}/status", tool.id())).unwrap();
    send(Signal::TERM, &tool);
    tool.wait().unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    assert!(peak.trim_end_matches("kB").trim().parse::<u64>().unwrap() < MEGABYTES << 10, "{peak}");
}
