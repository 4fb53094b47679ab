//! `--resume` and `--reuse` launch only what is missing.

use super::agent::{PRICE_REFERENCE, PRICES, RUNNER, bank};
use crate::common::Folder;

#[test]
fn resume_takes_a_higher_k_a_new_question_and_other_retries_but_loses_nothing() {
    let folder = bank("good", "").with_price_code();
    folder.call("run --k 1 --out r").exits(0);
    folder.edit(RUNNER, "backoff_s: 0", "backoff_s: 2 # Wait longer.\nretries: 9");
    folder.call("run --k 2 --out r --resume").exits(0);
    folder.ask_price().call("run --k 2 --out r --resume").exits(0).says("2 questions x 2 attempts");
    assert_eq!(folder.launches(), "withdraw/1 withdraw/2 price/1 price/2");

    folder.call("run --k 1 --out r --resume").exits(2).notes("--k 2");
    folder.call("run --k 2 --out r --resume --question price").exits(2).notes("also has withdraw");
    folder.edit(RUNNER, "retries: 9", "timeout_s: 9").call("run --k 3 --out r --resume").exits(2).notes("agent");
    assert_eq!((folder.launches(), folder.outcomes("r")), (String::new(), ["scored"; 4].join(" ")));
}

#[test]
fn a_shard_cannot_grow_as_its_attempts_would_move() {
    let folder = Folder::bank();
    folder.call("run --k 2 --shard 1/2 --out r").exits(0);
    folder.call("run --k 3 --shard 1/2 --out r --resume").exits(2).notes("`merge`");
}

/// The fixture was graded on Lua 5.4.
#[cfg(feature = "lua54")]
#[test]
fn a_run_of_the_first_release_is_graded_again_and_grows() {
    let (folder, stored) = (Folder::copy_of("tests/fixtures/bank"), Folder::copy_of("tests/fixtures/format-1"));
    for file in ["withdraw.yaml", "rulings.csv"] {
        folder.write(format!("mutants/bank/{file}"), stored.read(file));
    }
    let folder = folder.with_recordings();
    folder.call("run --runner mixed --out new").exits(0);
    folder.run(&["gate", stored.path("run").to_str().unwrap(), "new"]).exits(0).says("Different versions");

    // The fixture's recordings were not kept, so today's run is given the manifest of that time.
    let mut summary = folder.json("new/summary.json");
    let manifest = summary["manifest"].as_object_mut().unwrap();
    manifest.remove("settings");
    manifest["digests"]
        .as_object_mut()
        .unwrap()
        .retain(|name, _| !["tool", "generator", "surroundings"].contains(&&**name));
    folder.write("new/summary.json", summary.to_string());
    folder.call("run --runner mixed --out new --resume --k 4").exits(0).notes("graded again");
    assert_eq!(folder.outcomes("new"), "scored scored run-failed no-output");
}

#[test]
fn reuse_launches_again_only_whole_questions_that_a_change_of_code_broke() {
    let folder =
        bank("if [ $1/$2 = withdraw/2 ]; then red; else good; fi; pay", "transcript: claude").with_price_code();
    folder.ask_price().call("run --k 2 --out old").exits(0);
    folder.call("report old --baseline base").exits(0);
    folder.launches();

    // An attempt that was red is kept, and what another run paid is not this one's budget.
    folder.call("run --k 3 --reuse base --out more --max-cost 2").exits(0).notes("Took over 4 answers");
    assert_eq!(folder.launches(), "price/3 withdraw/3");
    assert_eq!(folder.outcomes("more"), "scored scored scored scored run-failed scored");

    // A constant outside the function turns its answers red.
    folder.edit(PRICES, "200", "300").edit(PRICE_REFERENCE, "2000, 2100", "3000, 3200");
    folder.write("out/price.lua", folder.read(PRICE_REFERENCE));
    folder.call("run --k 2 --reuse base --out constant").exits(0).notes("was green, and is run-failed");
    assert_eq!(folder.launches(), "price/1 price/2");
    let digests = |run: &str| folder.json(format!("{run}/summary.json"))["manifest"]["digests"].clone();
    assert_eq!(digests("constant")["code_seen"], digests("old")["code"]);

    folder.edit(PRICES, "count > 10", "count >= 11").plant();
    folder.call("regrade constant").exits(2).notes("--reuse constant");
    folder.call("run --k 2 --reuse constant --out function").exits(0).notes("its function has changed");
    assert_eq!(folder.launches(), "price/1 price/2");
    assert_eq!(folder.outcomes("function"), "scored scored scored run-failed");
    assert!(folder.path("function/attempts/withdraw/1/grade.json").exists());
}

#[test]
fn reuse_refuses_another_generator_and_a_damaged_answer_before_any_launch() {
    let folder = bank("good", "files: {model.txt: '{model}'}");
    folder.call("run --k 1 --out old").exits(0);
    folder.launches();
    folder.call("run --reuse old --model other").exits(2).notes("model (none, then other)");
    folder.call("run --reuse old/attempts.csv").exits(2).notes("no stored answers");
    folder.write("old/attempts/withdraw/1/answer/spec/withdraw_spec.lua", "it(");
    folder.call("run --reuse old").exits(2).notes("has changed since its launch");
    assert!(folder.launches().is_empty() && !folder.path("reports").exists());
}

#[test]
fn a_generator_cannot_read_the_base_or_the_run_that_is_reused() {
    let folder = bank("cat \"$OUT\"/base/summary.json \"$OUT\"/base/attempts/*/1/answer/spec/*; good", "read: [..]");
    folder.edit(RUNNER, "[../out]", "[../out/launches]").call("run --k 2 --out out/base").exits(0);
    for (call, run) in [("--against out/base", "a"), ("--reuse out/base", "b")] {
        folder.call(&format!("run --k 3 {call} --out {run}")).exits(0);
        let transcript = folder.read(format!("{run}/attempts/withdraw/3/transcript.txt"));
        assert!(!transcript.contains("digests") && !transcript.contains("keeps to the daily"), "{transcript}");
    }
}
