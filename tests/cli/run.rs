//! `init`, `run`, `regrade` and `merge` on recorded answers.

mod against;
mod agent;
mod growing;
mod launches;
mod stored;

use crate::common::Folder;

#[test]
fn a_new_evaluation_folder_does_the_main_job_and_is_never_overwritten() {
    let folder = Folder::empty();
    folder.run(&["run"]).exits(2).notes("evalsuite init");
    folder.run(&["init"]).exits(0);
    folder
        .run(&["run", "--k", "3", "--question", "idle_income", "--out", "r"])
        .exits(0)
        .says("recordings")
        .says("Kill rate");
    assert_eq!(folder.json("r/summary.json")["figures"]["outcomes"]["scored"], 3);
    folder.write("evalsuite.yaml", "k: 5").run(&["init"]).exits(2).notes("exists already");
    assert_eq!(folder.read("evalsuite.yaml"), "k: 5");
}

#[test]
fn a_run_stores_each_attempt_and_its_figures_follow_from_the_table() {
    let folder = Folder::bank().with_recordings();
    folder.run(&["run", "--runner", "mixed", "--out", "r"]).exits(0).says("95% interval").says("run-failed");
    let (rows, summary) = (folder.table("r/attempts.csv"), folder.json("r/summary.json"));
    assert_eq!(rows[0][..5], ["question", "attempt", "outcome", "killed", "mutants"]);
    assert_eq!(rows[1..].iter().map(|row| &*row[2]).collect::<Vec<_>>(), ["scored", "scored", "run-failed"]);
    let score = |row: &Vec<String>| row[3].parse::<f64>().unwrap() / row[4].parse::<f64>().unwrap();
    assert!(score(&rows[1]) == 1.0 && (0.01..0.5).contains(&score(&rows[2])));
    assert!((summary["kill_rate"]["mean"].as_f64().unwrap() - (1.0 + score(&rows[2])) / 3.0).abs() < 1e-12);
    assert_eq!((&summary["format"], &summary["status"]), (&1.into(), &"complete".into()));
    assert_eq!(summary["figures"]["killed_by_any"], 1.0);
    assert_eq!(summary["figures"]["killed_by_every"], 0.0);
    assert!(folder.read("r/attempts/withdraw/2/prompt.md").contains("function M.withdraw(account, amount)"));
    assert_eq!(
        folder.read("r/attempts/withdraw/2/answer/spec/withdraw_spec.lua"),
        folder.read("answers/withdraw/2_spec.lua")
    );
    folder.run(&["run", "--out", "r"]).exits(2).notes("--resume");
}

#[test]
fn one_attempt_is_a_dry_run_and_equal_attempts_show_no_spread() {
    let folder = Folder::bank();
    folder.run(&["run", "--k", "1", "--out", "dry"]).exits(0).says("dry run");
    let summary = folder.json("dry/summary.json");
    assert!(summary["status"] == "dry-run" && summary["kill_rate"]["low"].is_null());
    folder.run(&["run", "--out", "r"]).exits(0).says("100.0% (no spread seen)").says("too narrow");
    folder.run(&["gate", "r", "dry"]).exits(2).notes("dry run");
}

#[test]
fn a_broken_reference_refuses_its_question_before_any_launch() {
    let folder = Folder::bank();
    let reference = "mutants/bank/reference/withdraw_spec.lua";
    folder
        .edit(reference, "{ true, 2 }", "{ true, 3 }")
        .run(&["run", "--out", "r"])
        .exits(2)
        .notes("`withdraw`")
        .notes("run-failed");
    folder.write(reference, crate::common::WEAK).run(&["run", "--out", "r"]).exits(2).notes("no longer kills");
    assert!(!folder.path("r").exists());
}

#[test]
fn settings_that_are_wrong_are_named() {
    let folder = Folder::bank();
    folder.run(&["run", "--question", "withdrew"]).exits(2).notes("did you mean `withdraw`");
    folder.run(&["run", "--runner", "referenc"]).exits(2).notes("did you mean `reference`");
    folder.write("skill/SKILL.md", "Be good.").run(&["run", "--skill", "skill"]).exits(2).notes("cannot use a skill");
    folder
        .edit("benchsets/bank/benchset.yaml", "log_calls", "log_call")
        .run(&["run"])
        .exits(2)
        .notes("did you mean `log_calls`");
    let bomb: String = (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    folder.write("evalsuite.yaml", format!("a0: &a0 [x]\n{bomb}")).run(&["run"]).exits(2).notes("EVALSUITE_YAML_KB");
}

#[test]
fn a_pin_that_does_not_match_stops_the_run_before_it_starts() {
    let folder = Folder::bank();
    folder.run(&["run", "--k", "1", "--out", "r"]).exits(0);
    let code = folder.json("r/summary.json")["manifest"]["digests"]["code"].clone();
    folder
        .edit("evalsuite.yaml", "runner:", &format!("pins: {{code: {code}}}\nrunner:"))
        .run(&["run", "--k", "1"])
        .exits(0);
    folder.write("benchsets/bank/project/new.lua", "").run(&["run", "--out", "s"]).exits(2).notes("`code` is pinned");
    assert!(!folder.path("s").exists());
}

#[test]
fn shards_merge_to_the_unsharded_figures_and_nothing_else_merges() {
    let folder = Folder::bank().with_recordings();
    let run = |extra: &[&str]| folder.run(&[&["run", "--runner", "mixed"], extra].concat()).exits(0);
    run(&["--out", "whole"]);
    run(&["--shard", "1/2", "--out", "a"]).says("incomplete");
    run(&["--shard", "2/2", "--out", "b"]);
    run(&["--shard", "2/2", "--seed", "1", "--out", "c"]);
    folder.run(&["merge", "b", "a", "--out", "merged"]).exits(0);
    assert_eq!(folder.read("merged/summary.json"), folder.read("whole/summary.json"));
    assert_eq!(folder.read("merged/attempts.csv"), folder.read("whole/attempts.csv"));
    folder.run(&["merge", "a", "c", "--out", "x"]).exits(2).notes("seed");
    folder.run(&["merge", "a", "b", "a", "--out", "x"]).exits(2).notes("doubled").notes("withdraw/3");
    folder
        .edit("b/attempts/withdraw/2/grade.json", "\"m-", "\"m-other")
        .run(&["merge", "a", "b", "--out", "stale"])
        .exits(3);
    folder.run(&["merge", "a", "--out", "part"]).exits(3).notes("withdraw/2");
    folder.run(&["gate", "whole", "part"]).exits(3);
    run(&["--resume", "--out", "part"]);
    assert_eq!(folder.read("part/attempts.csv"), folder.read("whole/attempts.csv"));
}

#[test]
fn regrade_brings_a_run_and_a_baseline_up_to_a_new_ruling() {
    let folder = Folder::bank().with_recordings();
    folder.run(&["run", "--runner", "mixed", "--out", "old"]).exits(0);
    folder.run(&["report", "old", "--baseline", "base"]).exits(0);
    folder.run(&["report", "old", "--baseline", "answers"]).exits(2).notes("other than a baseline");
    let kill = folder.json("old/summary.json")["attempts"][1]["kills"][0].clone();
    folder
        .run(&[
            "bench",
            "rule",
            "--mutant",
            kill.as_str().unwrap(),
            "--verdict",
            "original-bug",
            "--reason",
            "r",
            "--by",
            "a",
        ])
        .exits(0);
    folder.run(&["run", "--runner", "mixed", "--out", "new"]).exits(0);
    folder.run(&["compare", "base", "new"]).exits(2).notes("regrade");
    std::fs::remove_dir_all(folder.path("answers")).unwrap();
    for stored in ["old", "base"] {
        folder.run(&["regrade", stored]).exits(0);
        assert_eq!(folder.read(format!("{stored}/attempts.csv")), folder.read("new/attempts.csv"));
        folder.run(&["gate", stored, "new"]).exits(0);
    }
    assert!(!folder.path("base/report.html").exists() && !folder.path("base/attempts/withdraw/1/grade.json").exists());
    std::fs::remove_dir_all(folder.path("base/attempts/withdraw/1")).unwrap();
    folder.run(&["regrade", "base"]).exits(2).notes("is missing");
}

/// `tests/fixtures/format-1` is as the first release wrote it, and must never be made anew.
#[test]
fn what_was_stored_in_format_1_opens_whole() {
    let (folder, stored) = (Folder::copy_of("tests/fixtures/bank"), Folder::copy_of("tests/fixtures/format-1"));
    for file in ["withdraw.yaml", "rulings.csv"] {
        folder.write(format!("mutants/bank/{file}"), stored.read(file));
    }
    let (run, before) = (stored.path("run"), stored.read("run/attempts.csv"));
    let run = run.to_str().unwrap();
    folder.run(&["report", run, "--format", "html"]).exits(0).says("attempt 3: run-failed").says("red on the original");
    folder.run(&["regrade", run]).exits(0).says("11/11");
    assert_eq!(stored.read("run/attempts.csv"), before);
}

#[test]
fn a_root_with_a_revision_is_graded_as_it_was_committed() {
    let folder = Folder::bank();
    folder.commit("1 day ago");
    folder
        .edit("benchsets/bank/project/bank/account.lua", "fee = 2", "fee = 3")
        .run(&["run", "--k", "1"])
        .exits(2)
        .notes("drift");
    folder.edit("benchsets/bank/benchset.yaml", "root: project", "root: {path: project, rev: HEAD}");
    folder.run(&["run", "--k", "1"]).exits(0).says("100.0%");
}
