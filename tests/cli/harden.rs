//! `bench harden`, and what follows from a key that answers chose.

use serde_json::Value;

use crate::common::{Folder, WEAK};

const KEY: &str = "mutants/bank/withdraw.yaml";
const CODE: &str = "benchsets/bank/project/bank/account.lua";

/// Like the reference, but it never tries two things at once.
const PLAIN: &str = "local withdraw = require('bank.account').withdraw
it('refuses nothing', function() assert.same({ false, 'bad_amount' }, { withdraw({ balance = 10 }, 0) }) end)
it('has a limit', function() assert.same({ false, 'over_limit' }, { withdraw({ balance = 900 }, 501) }) end)
it('needs funds', function() assert.same({ false, 'no_funds' }, { withdraw({ balance = 10 }, 9) }) end)
it('is free', function() assert.same({ true, 0 }, { withdraw({ balance = 10, premium = true }, 5) }) end)
it('pays', function()
  local account = { balance = 10 }
  assert.same({ true, 2 }, { withdraw(account, 8) })
  assert.same({ balance = 0, today = 8 }, account)
end)";

/// Adds a runner that replays these answers.
pub fn record<'a>(folder: &'a Folder, runner: &str, answers: &[&str]) -> &'a Folder {
    for (number, answer) in (1..).zip(answers) {
        folder.write(format!("{runner}-answers/withdraw/{number}_spec.lua"), answer);
    }
    folder.write(format!("runners/{runner}.yaml"), format!("format: 1\nkind: replay\ndir: ../{runner}-answers"))
}

pub fn key(folder: &Folder) -> Value {
    serde_yaml::from_str(&folder.read(KEY)).unwrap()
}

fn ids(folder: &Folder) -> Vec<String> {
    key(folder)["mutants"].as_array().unwrap().iter().map(|mutant| mutant["id"].as_str().unwrap().to_owned()).collect()
}

/// A bank with the run `plain`, whose three answers differ only in a comment.
fn with_plain_run() -> Folder {
    let folder = Folder::bank();
    let answers = ["-- 1\n", "-- 2\n", "-- 3\n"].map(|comment| comment.to_owned() + PLAIN);
    record(&folder, "plain", &answers.each_ref().map(String::as_str));
    folder.run(&["run", "--runner", "plain", "--out", "plain"]).exits(0);
    folder
}

#[test]
fn the_key_gets_harder_stays_proven_and_is_the_same_for_the_same_inputs() {
    let [folder, twin] = [with_plain_run(), with_plain_run()];
    let rate = |run: &str| folder.json(format!("{run}/summary.json"))["kill_rate"]["mean"].as_f64().unwrap();
    for one in [&folder, &twin] {
        one.run(&["bench", "harden", "plain", "--count", "4"]).exits(0).says("before").says("after").says("kind");
    }
    assert_eq!(folder.read(KEY), twin.read(KEY));
    assert_eq!(ids(&folder).len(), 4);
    folder.run(&["bench", "check"]).exits(0).says("Ready: 1 question with 4 mutants");
    folder.run(&["regrade", "plain", "--out", "again"]).exits(0).says("3 calibration answers");
    assert!(rate("again") < rate("plain") - 0.2, "{} {}", rate("again"), rate("plain"));
}

#[test]
fn calibration_answers_are_left_out_of_comparisons() {
    let folder = with_plain_run();
    folder.run(&["bench", "harden", "plain", "--attempts", "1"]).exits(0).says("the attempts not used");
    folder.run(&["run", "--runner", "plain", "--out", "new"]).exits(0).says("1 calibration answer");
    folder.run(&["gate", "new", "new"]).exits(0).says("1 calibration answer left out");

    folder.run(&["bench", "harden", "plain", "--attempts", "2"]).exits(0);
    folder.run(&["regrade", "new"]).exits(0);
    folder.run(&["report", "new"]).exits(0).says("2 calibration answers");
    folder.run(&["compare", "new", "new"]).exits(3).says("evalsuite run --k 3");
    folder.run(&["gate", "new/attempts.csv", "new", "--pass-inconclusive"]).exits(3);
}

#[test]
fn a_new_set_needs_no_key_and_no_reference_and_its_launches_are_not_repeated() {
    let folder = Folder::copy_of("tests/fixtures/bank");
    std::fs::remove_dir_all(folder.path("mutants")).unwrap();
    record(&folder, "plain", &[PLAIN, "it('is red', error)"]);
    let harden = ["bench", "harden", "--runner", "plain", "--k", "2", "--count", "5"];
    folder.run(&harden).exits(0).says("nothing hard left");
    folder.run(&["bench", "check"]).exits(0).says("5 mutants");
    let proven = folder.read(KEY);

    folder.run(&harden).exits(0);
    assert_eq!((folder.read(KEY), folder.path("reports").read_dir().unwrap().count()), (proven, 1));
    std::fs::remove_dir_all(folder.path("mutants/bank/proofs")).unwrap();
    folder.run(&["bench", "verify"]).exits(1).notes("bench harden");
}

#[test]
fn a_kill_that_rests_on_a_log_call_is_no_proof() {
    let folder = Folder::copy_of("tests/fixtures/bank");
    std::fs::remove_dir_all(folder.path("mutants")).unwrap();
    let logs = "it('logs', function()
      local info = spy.on(require('log'), 'info')
      require('bank.account').withdraw({ balance = 10 }, 5)
      assert.spy(info).was_called_with('withdrew', 7)
    end)";
    record(&folder, "logs", &[logs])
        .run(&["bench", "harden", "--runner", "logs", "--k", "1"])
        .exits(2)
        .notes("no test kills");
    assert!(!folder.path(KEY).exists());
}

#[test]
fn a_curators_fault_and_every_ruling_outlast_hardening() {
    let folder = with_plain_run();
    folder
        .run(&["bench", "inject", "--replace", "fee = 0", "--with", "fee = 1 - fee % 1", "--kind", "wrong-fee"])
        .exits(0);
    folder.run(&["bench", "harden", "plain", "--count", "3"]).exits(0);
    let key = key(&folder);
    let ruled_out = key["mutants"].as_array().unwrap().iter().find(|mutant| mutant["operator"] != "custom").unwrap();
    let ruled_out = ruled_out["id"].as_str().unwrap();
    let rulings = folder.read("mutants/bank/rulings.csv") + &format!("withdraw,{ruled_out},human,t,equivalent,\n");
    folder.write("mutants/bank/rulings.csv", &rulings);

    folder.run(&["bench", "harden", "plain", "--count", "3"]).exits(0);
    assert!(folder.read("mutants/bank/rulings.csv").starts_with(&rulings));
    folder.run(&["run", "--out", "r"]).exits(0);
    let counted = folder.json("r/summary.json")["questions"][0]["mutants"].to_string();
    assert!(counted.contains("wrong-fee") && !counted.contains(ruled_out), "{counted}");
    assert_eq!(ids(&folder).len(), 5);
}

#[test]
fn answers_to_other_code_or_none_that_pass_are_refused_by_name() {
    let folder = with_plain_run();
    folder.edit(CODE, "local fee = 2", "local fee = 3");
    let before = folder.read(KEY);
    folder.run(&["bench", "harden", "plain"]).exits(2).notes("no reference or answer passes the gates");
    folder.run(&["bench", "harden", "plain/attempts.csv"]).exits(2).notes("no stored answers");
    assert_eq!(folder.read(KEY), before);
}

#[test]
fn only_proposals_that_execution_bears_out_join_the_pool() {
    let folder = Folder::bank();
    let test = |body: &str| format!("local withdraw = require('bank.account').withdraw it('t', function() {body} end)");
    let fault = |with: &str, test: &str| serde_json::json!({"kind": "fee-on-large-sums", "note": "Large sums pay.", "replace": "fee = 0", "with": with, "test": test});
    let large = test("assert.same({ true, 0 }, { withdraw({ balance = 900, premium = true }, 450) })");
    let good = "fee = amount > 400 and 2 or 0";
    let faults = [
        fault(good, &large),
        fault("fee = = 0", &large),
        fault("fee = 0 end end function M.other() if true then", &large),
        fault("fee = amount > 300 and 2 or 0", WEAK),
        fault("fee = amount > 200 and 2 or 0", &test("error('red on the original')")),
        serde_json::json!("no object"),
    ];
    let tests = [test("assert.same({ false, 'bad_amount' }, { withdraw({ balance = 10 }, -1) })"), WEAK.to_owned()];
    let reply = serde_json::json!({"faults": faults, "tests": tests});
    folder.write("replies/withdraw/propose.json", format!("Here:\n```json\n{reply}\n```"));
    folder.write("runners/model.yaml", "format: 1\nkind: replay\ndir: ../replies");
    record(&folder, "two", &[WEAK, &format!("{WEAK} -- again")]).call("run --runner two --k 2 --out r").exits(0);
    let output = folder.call("bench propose r --attempts 1 --runner model --model m1").exits(0);
    assert_eq!(key(&folder)["calibration"].as_array().unwrap().len(), 1);
    let output = output
        .says("does not compile")
        .says("stay inside")
        .says("does not kill")
        .says("run-failed")
        .says("nothing new");
    let row: Vec<_> =
        output.stdout.lines().find(|line| line.starts_with("withdraw")).unwrap().split_whitespace().collect();
    assert_eq!((row[1], row[2] != "0", row[3]), ("1", true, "6"));
    assert_eq!(key(&folder)["proposed"][0]["model"], "m1");
    assert_eq!(ids(&folder).len(), 12);

    folder.run(&["bench", "harden"]).exits(0).says("fee-on-large-sums");
    folder.run(&["bench", "check"]).exits(0);
    folder.write("replies/withdraw/propose.json", "I cannot.");
    folder.run(&["bench", "propose", "--runner", "model"]).exits(0).says("no JSON object");
}

#[test]
fn a_past_bug_is_planted_from_its_commit_or_diff_on_todays_code() {
    let folder = Folder::bank();
    folder.edit(CODE, "account.premium and not account.frozen", "account.premium").commit("3 days ago");
    folder.edit(CODE, "account.premium", "account.premium and not account.frozen").commit("2 days ago");
    folder.edit(CODE, "local M = {}", "-- Accounts.\n\nlocal M = {}").commit("1 day ago");
    folder.run(&["bench", "inject", "--revert", "HEAD~"]).exits(0).says("+ if account.premium then");
    assert!(folder.read(KEY).contains("kind: past-bug\n  note: t\n"));
    folder.run(&["bench", "inject", "--revert", "HEAD"]).exits(2).notes("does not touch");
    folder.run(&["bench", "inject", "--revert", "nowhere"]).exits(2).notes("not a commit");

    let diff = "--- a/bank/account.lua\n+++ b/bank/account.lua\n@@ -1,2 +1,2 @@\n   account.balance = account.balance - amount - fee\n\
                -  account.today = amount\n+  account.today = today + amount\n";
    folder.write("fix.diff", diff.replace('\n', "\r\n"));
    folder
        .run(&["bench", "inject", "--patch", "fix.diff", "--kind", "total lost"])
        .exits(0)
        .says("+ account.today = amount");
    folder.write("fix.diff", diff.replace("account.today", "account.week"));
    folder.run(&["bench", "inject", "--patch", "fix.diff"]).exits(2).notes("does not apply");
    folder.run(&["bench", "verify"]).exits(0);
    folder.run(&["run", "--out", "r"]).exits(0);
    assert_eq!(folder.json("r/summary.json")["figures"]["by_kind"]["total lost"], 1.0);
}

#[test]
fn a_set_may_hold_only_a_curators_faults_in_any_lua() {
    let folder = Folder::copy_of("tests/fixtures/bank");
    folder.run(&["bench", "inject", "--replace", "today + amount >", "--with", "#tostring(today) + amount >"]).exits(0);
    assert!(folder.read(KEY).contains("+ if #tostring(today) + amount > DAILY_LIMIT then"));
    folder.run(&["bench", "verify"]).exits(0);
    folder.run(&["run", "--out", "r"]).exits(0).says("1/1");
}

#[test]
fn a_variant_comes_before_the_mutants_and_without_a_reference_is_held_to_the_proofs() {
    let folder = Folder::copy_of("tests/fixtures/bank");
    let vary =
        |with: &str| folder.run(&["bench", "inject", "--harmless", "--replace", "local fee = 2", "--with", with]);
    vary("local fee = 1 + 1").exits(0);
    folder.call("bench inject").exits(0);
    assert_eq!(ids(&folder).len(), 12);

    let reference = "mutants/bank/reference/withdraw_spec.lua";
    folder.write("mutants/bank/proofs/withdraw/a/spec/withdraw_spec.lua", folder.read(reference));
    std::fs::remove_file(folder.path(reference)).unwrap();
    vary("local fee = 7").exits(2).notes("not harmless: the proof a");
}
