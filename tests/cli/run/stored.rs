//! Nothing that is stored is lost or falsified.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use super::agent::{PRICE_REFERENCE, PRICES, SETTINGS, bank};
use crate::common::{Folder, Output, WEAK};

const ANSWER: &str = "attempts/withdraw/1/answer/spec/withdraw_spec.lua";

/// Every file of a folder, with its text.
fn contents(folder: &Folder, name: &str) -> BTreeMap<PathBuf, String> {
    let root = folder.path(name);
    let files = walkdir::WalkDir::new(&root).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files.map(|entry| (entry.path().strip_prefix(&root).unwrap().to_owned(), folder.read(entry.path()))).collect()
}

fn bank_with_baseline() -> Folder {
    let folder = Folder::bank();
    folder.call("run --k 2 --out r").exits(0);
    folder.call("report r --baseline base").exits(0);
    folder
}

#[test]
fn regrade_stores_no_loss_from_changed_code_unless_told_and_says_which_code_graded() {
    let folder = Folder::bank().with_price_code();
    folder.ask_price().call("run --k 2 --out r").exits(0);
    folder.call("report r --baseline base").exits(0);
    let digests = |run: &str| folder.json(format!("{run}/summary.json"))["manifest"]["digests"].clone();

    folder.write("benchsets/bank/project/new.lua", "").call("regrade base").exits(0);
    folder.call("run --k 1 --out today").exits(0);
    assert_eq!(digests("base")["code"], digests("today")["code"]);
    assert_eq!(digests("base")["code_seen"], digests("r")["code"]);

    folder.edit(PRICES, "200", "300").edit(PRICE_REFERENCE, "2000, 2100", "3000, 3200");
    let before = [contents(&folder, "r"), contents(&folder, "base")];
    for call in ["regrade r", "regrade base", "regrade base --out copy"] {
        folder.call(call).exits(2).notes("price/1 was scored, and is run-failed: the project's code has changed");
    }
    assert_eq!([contents(&folder, "r"), contents(&folder, "base")], before);
    folder.call("regrade base --accept-worse").exits(0);
    assert_eq!(folder.outcomes("base"), "run-failed run-failed scored scored");
}

#[test]
fn a_damaged_answer_is_neither_regraded_nor_passed_on() {
    let folder = bank_with_baseline();
    let (whole, table) = (folder.read(format!("r/{ANSWER}")), folder.read("base/attempts.csv"));
    for (damaged, words) in [(&whole[..200], "is lint-failed"), ("", "is no-output"), (WEAK, "kills")] {
        folder.write(format!("base/{ANSWER}"), damaged).call("regrade base").exits(2).notes(words);
    }
    folder.write(format!("base/{ANSWER}"), whole.replace('\n', "\r\n")).call("regrade base").exits(0);
    assert_eq!(folder.read("base/attempts.csv"), table);

    // Resuming writes the summary anew, and must not take the damage for the answer.
    folder.write(format!("r/{ANSWER}"), WEAK).call("run --k 2 --out r --resume").exits(0);
    folder.call("regrade r").exits(2).notes("the stored answer has changed");
    folder.call("report r --baseline base").exits(2).notes("has changed since its launch");
    folder.call("merge r --out merged").exits(2).notes("has changed since its launch");
    folder.call("regrade r --accept-worse").exits(0);
    folder.call("report r --baseline base").exits(0);
}

/// The fixture was graded on Lua 5.4.
#[cfg(feature = "lua54")]
#[test]
fn an_answer_that_the_first_release_stored_is_guarded_without_a_digest() {
    let (folder, stored) = (Folder::copy_of("tests/fixtures/bank"), Folder::copy_of("tests/fixtures/format-1"));
    for file in ["withdraw.yaml", "rulings.csv"] {
        folder.write(format!("mutants/bank/{file}"), stored.read(file));
    }
    stored.write(format!("run/{ANSWER}"), "it(");
    folder.run(&["regrade", stored.path("run").to_str().unwrap()]).exits(2).notes("withdraw/1 was scored");
    // Other settings explain neither a damaged answer nor one that has gone.
    folder.run(&["regrade", stored.path("run").to_str().unwrap(), "--repeats", "1"]).exits(2).notes("was scored");
    fs::remove_file(stored.path(format!("run/{ANSWER}"))).unwrap();
    let regraded = folder.run(&["regrade", stored.path("run").to_str().unwrap(), "--repeats", "5"]);
    regraded.exits(2).notes("the stored answer has changed");
}

#[test]
fn a_stricter_setting_may_lower_a_grade() {
    let folder = Folder::bank().with_recordings();
    folder.write("answers/withdraw/2_spec.lua", format!("{WEAK} -- TODO"));
    folder.call("run --runner mixed --k 2 --out r").exits(0);
    folder.edit(SETTINGS, "path:", "lint_command: '! grep TODO {test_file}'\npath:").call("regrade r").exits(0);
    assert_eq!(folder.outcomes("r"), "scored lint-failed");
}

#[test]
fn the_manifest_has_grants_modules_beside_the_project_the_seed_and_the_build() {
    let folder = Folder::bank();
    folder.write("lib/util.lua", "return 1").edit(SETTINGS, "path: [", "path: ['../../../lib/?.lua', ");
    folder.call("run --k 2 --shard 1/2 --out a").exits(0);
    folder.call("run --k 2 --out whole").exits(0);
    folder.call("run --k 2 --seed 1 --out seeded").exits(0);
    folder.call("compare whole seeded").exits(0).says("different seeds (0, then 1)");

    let build = folder.json("seeded/summary.json")["manifest"]["digests"]["tool"].as_str().unwrap().to_owned();
    folder
        .edit("seeded/summary.json", &build, "another")
        .call("compare whole seeded")
        .exits(0)
        .says("Different versions");

    folder.write("lib/util.lua", "return 2").call("run --k 2 --shard 2/2 --out b").exits(0);
    folder.call("merge a b --out m").exits(2).notes("code beside the project");
    folder.write("lib/util.lua", "return 1").edit(SETTINGS, "path:", "allow: {programs: true}\npath:");
    folder.call("run --k 2 --shard 2/2 --out c").exits(0);
    folder.call("merge a c --out m").exits(2).notes("allow");
    folder.call("run --k 2 --shard 1/2 --out a --resume").exits(2).notes("allow");
}

#[test]
fn a_baseline_is_replaced_whole_or_not_at_all_and_only_by_a_complete_run() {
    let folder = Folder::bank().with_recordings();
    folder.call("run --k 4 --out old").exits(0);
    folder.call("report old --baseline base").exits(0);
    folder.write("base/README.md", "Ours.");
    let before = contents(&folder, "base");
    folder.call("run --shard 1/3 --out part").exits(0);
    folder.call("run --k 1 --out dry").exits(0);
    for run in ["part", "dry"] {
        folder.call(&format!("report {run} --baseline base")).exits(2).notes("only a complete run");
    }

    // The answers fit under this limit on the size of files, and the summary does not.
    folder.call("run --runner mixed --out new").exits(0);
    let mut limited = Command::new("sh");
    limited.args([
        "-c",
        "trap '' XFSZ; ulimit -f 8; exec \"$0\" report new --baseline base",
        env!("CARGO_BIN_EXE_evalsuite"),
    ]);
    Output::from(limited.current_dir(folder.path("")).output().unwrap()).exits(2).notes("summary.json");
    assert_eq!(contents(&folder, "base"), before);

    // This is what a kill leaves just after the change was decided.
    folder.call("report new --baseline fresh").exits(0);
    folder.call("report new --baseline base/.next").exits(0);
    folder.write("base/.next/.no-old-attempts", "").call("report base").exits(0).says("x 3 attempts");
    folder.write("fresh/README.md", "Ours.");
    assert_eq!(contents(&folder, "base"), contents(&folder, "fresh"));
    folder.call("report old --baseline base").exits(0);
    assert_eq!(contents(&folder, "base"), before);
}

#[test]
fn a_damaged_record_is_made_again_with_no_launch() {
    let folder = bank("good", "");
    folder.call("run --k 2 --out r").exits(0);
    let before = contents(&folder, "r");
    let attempt = |name| format!("attempts/withdraw/1/{name}");
    for file in
        [&attempt("grade.json"), &attempt("launch.json"), "summary.json", "attempts.csv", "inputs.json", "report.html"]
    {
        folder.write(format!("r/{file}"), "").call("run --k 2 --out r --resume").exits(0);
        assert_eq!(contents(&folder, "r"), before, "{file}");
    }
    folder.write(format!("r/{}", attempt("grade.json")), "{").call("report r --format html").exits(0);
    folder.write("r/summary.json", "{").call("report r").exits(2).notes("`evalsuite regrade` makes it again");
    folder.call("regrade r").exits(0);
    assert_eq!(contents(&folder, "r"), before);
    assert_eq!(folder.launches(), "withdraw/1 withdraw/2");
}

#[test]
fn commands_at_the_same_time_lose_nothing() {
    let folder = Folder::bank();
    let finish = |tools: [std::process::Child; 3]| tools.map(|mut tool| assert!(tool.wait().unwrap().success()));
    finish([(); 3].map(|()| folder.start("run --k 1")));
    assert_eq!(folder.path("reports").read_dir().unwrap().count(), 3);

    let fees = ["7001", "7002", "7003"];
    finish(fees.map(|fee| folder.start(&format!("bench inject --question withdraw --replace fee=2 --with fee={fee}"))));
    assert!(fees.iter().all(|fee| folder.read("mutants/bank/withdraw.yaml").contains(fee)));
}

#[test]
fn an_output_replaces_no_input_and_no_lua_source() {
    let folder = bank_with_baseline();
    folder
        .write("bare.csv", folder.read("r/attempts.csv"))
        .write("tool", "#!/usr/bin/env lua\n")
        .write("change.diff", "");
    folder.write("benchsets/bank/prompt.md", "").write("skill/SKILL.md", "").write("skill/notes.md", "");
    std::os::unix::fs::symlink("benchsets/bank/project/log.lua", folder.path("link.json")).unwrap();
    let before = contents(&folder, "");
    for (call, words) in [
        ("mutate --json benchsets/bank/project/log.lua benchsets", "Lua source"),
        ("mutate --html link.json benchsets", "Lua source"),
        ("mutate --json tool benchsets", "Lua source"),
        ("mutate --in-diff change.diff --json change.diff", "an input"),
        ("compare base bare.csv --markdown ./bare.csv", "an input"),
        ("compare base r --html r/attempts/withdraw/1/launch.json", "record of a run"),
        ("gate base r --junit base/summary.json", "record of a run"),
        ("gate base r --junit evalsuite.yaml", "settings"),
        ("gate base r --junit page --html page", "two outputs"),
        ("gate base r --markdown benchsets/bank/prompt.md", "part of a benchset"),
        ("gate base r --markdown skill/notes.md", "or a skill"),
    ] {
        folder.call(call).exits(2).notes(words);
    }
    assert_eq!(contents(&folder, ""), before);
    for _ in 0..2 {
        folder.call("gate base r --html r/gate.html --markdown /dev/null --junit /dev/null").exits(0);
    }
}

#[test]
fn a_failed_write_to_standard_output_is_an_error_but_a_reader_may_leave() {
    let folder = bank_with_baseline();
    for call in
        [&["report", "r", "--format", "junit"][..], &["compare", "r", "r", "--json"], &["gate", "r", "r"], &["--help"]]
    {
        let full = fs::File::options().write(true).open("/dev/full").unwrap();
        Output::from(folder.command(call).stdout(full).output().unwrap()).exits(2).notes("standard output");
        let (_, closed) = std::io::pipe().unwrap();
        Output::from(folder.command(call).stdout(closed).output().unwrap()).exits(0);
    }
}

#[test]
fn other_repeats_do_not_excuse_an_answer_that_turned_red() {
    let folder = bank("good; echo \"assert(io.open('price.out'))\" >>spec/withdraw_spec.lua", "");
    folder.write("benchsets/bank/project/price.out", "").call("run --k 2 --out r").exits(0);
    fs::remove_file(folder.path("benchsets/bank/project/price.out")).unwrap();
    folder.call("regrade r --repeats 4").exits(2).notes("was scored, and is run-failed");
}

#[test]
fn resume_finds_a_run_with_a_damaged_summary_and_tells_of_an_attempt_that_has_gone() {
    let folder = bank("good", "");
    folder.call("run --k 2 --out reports/a").exits(0);
    folder.call("run --k 2 --out reports/b").exits(0);
    folder.write("reports/b/summary.json", "").call("run --k 3 --resume").exits(0);
    assert_eq!([folder.outcomes("reports/a"), folder.outcomes("reports/b")], ["scored scored", "scored scored scored"]);
    fs::remove_dir_all(folder.path("reports/a/attempts/withdraw/1")).unwrap();
    folder.call("run --k 2 --out reports/a --resume").exits(0).notes("withdraw/1 has gone");
}

#[test]
fn a_reusing_run_that_grows_takes_over_the_further_attempts_too() {
    let folder = bank("good", "");
    folder.call("run --k 4 --out base").exits(0);
    folder.call("run --k 2 --reuse base --out r").exits(0);
    folder.call("run --k 5 --reuse base --out r --resume").exits(0).notes("Took over 2 answers");
    assert_eq!(folder.read("out/launches").lines().count(), 5);
}

#[test]
fn an_agent_that_is_cut_off_is_priced_by_the_tokens_told_so_far() {
    let turn = r#"{"type":"assistant","message":{"id":"a","usage":{"input_tokens":1000000,"output_tokens":0}}}"#;
    let settings = "transcript: claude\ntimeout_s: 2\nprice: {input: 3, output: 15}";
    let folder = bank(&format!("good; echo '{turn}'; echo '{turn}'; sleep 60"), settings);
    folder.call("run --k 1 --out r").exits(0);
    assert_eq!(folder.json("r/summary.json")["attempts"][0]["audit"]["cost_usd"], 3.0);
}
