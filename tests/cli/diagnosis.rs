//! Where the points went, and the figures beside the kill rate.

use serde_json::Value;

use crate::common::Folder;
use crate::harden::{key, record};

/// It kills some mutants, reaches others without noticing, and does not reach the rest.
const WEAK: &str = "it('pays', function() assert.is_true((require('bank.account').withdraw({ balance = 10 }, 5))) end)";
const REFERENCE: &str = "mutants/bank/reference/withdraw_spec.lua";

/// The losses as `group name`, once they are seen to add up and to be ranked.
#[track_caller]
fn losses(folder: &Folder, run: &str) -> Vec<String> {
    let summary: Value =
        serde_json::from_str(&folder.run(&["report", run, "--format", "json"]).exits(0).stdout).unwrap();
    let losses = summary["losses"].as_array().unwrap();
    let shares: Vec<_> = losses.iter().map(|loss| loss["share"].as_f64().unwrap()).collect();
    assert!((shares.iter().sum::<f64>() + summary["kill_rate"]["mean"].as_f64().unwrap() - 1.0).abs() < 1e-9, "{run}");
    assert!(shares.is_sorted_by(|one, next| one + 1e-9 >= *next));
    losses
        .iter()
        .map(|loss| format!("{} {}", loss["group"].as_str().unwrap(), loss["name"].as_str().unwrap()))
        .collect()
}

fn summary_of(folder: &Folder, runner: &str, answers: &[&str]) -> Value {
    let k = answers.len().to_string();
    record(folder, runner, answers).run(&["run", "--runner", runner, "--k", &k, "--out", runner]).exits(0);
    folder.json(format!("{runner}/summary.json"))
}

#[test]
fn the_losses_add_up_and_lead_to_examples() {
    let folder = Folder::bank();
    let in_a_test = "\n\nit('t', function() require 'skynet' end)";
    let pending = format!("{WEAK} pending('the fee is wrong')");
    let summary = summary_of(&folder, "r", &[WEAK, "require 'skynet'", in_a_test, "x =", &pending]);
    let rows = losses(&folder, "r");
    assert_eq!(rows[0], "gate run-failed: module 'skynet' not found");
    assert_eq!(summary["losses"][0]["count"], 2);
    for start in ["gate lint-failed", "unreached", "unnoticed"] {
        assert!(rows.iter().any(|row| row.starts_with(start)), "{rows:?}");
    }
    // Both scored answers kill the same, so a gate failure in a kind's rate would make it a fraction of 5.
    assert!(summary["figures"]["by_kind"].as_object().unwrap().values().all(|rate| rate != 0.4));

    folder.run(&["report", "r", "--baseline", "base"]).exits(0);
    assert_eq!(losses(&folder, "base"), rows);
    assert_eq!(losses(&folder, "r/attempts.csv").len(), 3);
    let report = folder.run(&["report", "base", "--format", "markdown"]).exits(0).says("the fee is wrong");
    report.says("Give every branch a test").says("attempts/withdraw/1/answer/spec/").says("    it(\"").says("    - ");
}

#[test]
fn the_losses_of_released_runs_and_unfinished_ones_add_up() {
    let released = Folder::copy_of("tests/fixtures/format-1");
    let summaries = walkdir::WalkDir::new(released.path("")).into_iter().map(Result::unwrap);
    let summaries: Vec<_> = summaries.filter(|entry| entry.file_name() == "summary.json").collect();
    assert!(!summaries.is_empty());
    for summary in summaries {
        losses(&released, summary.path().to_str().unwrap());
    }
    let folder = Folder::bank().with_recordings();
    folder.run(&["run", "--runner", "mixed", "--shard", "2/2", "--out", "part"]).exits(0);
    assert!(!losses(&folder, "part").is_empty());
}

#[test]
fn a_held_out_question_is_scored_and_its_faults_are_shown_nowhere() {
    let folder = Folder::bank();
    summary_of(&folder, "old", &[WEAK, WEAK]);
    folder.run(&["run", "--out", "good"]).exits(0);
    folder.edit("benchsets/bank/benchset.yaml", "scenario:", "holdout: true\n    scenario:");
    summary_of(&folder, "weak", &[WEAK, WEAK]);
    assert!(losses(&folder, "weak").iter().all(|row| row.ends_with("held-out questions")));

    let mut texts = vec![folder.read("weak/report.html"), folder.run(&["report", "weak"]).stdout];
    for [base, new] in [["good", "weak"], ["weak", "old"]] {
        texts.push(
            folder.run(&["compare", base, new, "--html", "c.html"]).exits(0).says("On the held-out questions").stdout,
        );
        texts.extend([folder.read("c.html"), folder.run(&["compare", base, new, "--json"]).stdout]);
    }
    for mutant in key(&folder)["mutants"].as_array().unwrap() {
        for secret in [&mutant["id"], &mutant["operator"]] {
            assert_eq!(texts.iter().position(|text| text.contains(secret.as_str().unwrap())), None, "{secret}");
        }
    }
}

#[test]
fn green_tests_are_scored_without_the_red_and_unsteady_ones() {
    let folder = Folder::bank();
    let reference = folder.read(REFERENCE);
    for (name, addition) in [
        ("red", "it('is red', error) it('is red', function() assert.is_true(false) end)"),
        ("hangs", "it('hangs', function() while true do end end) it('is red', error)"),
        ("hook", "describe('broken', function() before_each(error) it('t', function() end) end)"),
        ("unsteady", "for i = 1, 9 do it('tosses ' .. i, function() assert(math.random() < 0.7) end) end"),
    ] {
        let summary = summary_of(&folder, name, &[&format!("{reference}\n{addition}")]);
        assert_eq!(
            (&summary["kill_rate"]["mean"], &summary["green_kill_rate"]["mean"]),
            (&0.0.into(), &1.0.into()),
            "{name}"
        );
    }
    let summary = summary_of(&folder, "mixed", &[&reference, "it('is red', error)", "", "x ="]);
    assert_eq!(summary["green_kill_rate"]["mean"], 0.25);
}

#[test]
fn a_test_that_is_red_on_a_harmless_variant_is_a_false_alarm_and_costs_no_score() {
    let folder = Folder::bank();
    let refactor = |with| {
        folder.run(&["bench", "inject", "--harmless", "--replace", "local today = account.today or 0", "--with", with])
    };
    refactor("local today = account.today and account.today or 0").exits(0);
    refactor("local today = 0").exits(2).notes("not harmless");
    let reference = folder.read(REFERENCE);
    let with_test = |body: &str| format!("{reference}\nit('pries', function() {body} end)");
    let spy = "local info = spy.on(require('log'), 'info') withdraw({ balance = 10 }, 5) assert.spy(info)";
    let counts_reads = "local reads = 0
        withdraw(setmetatable({ balance = 10 }, { __index = function(_, key) if key == 'today' then reads = reads + 1 return 1 end end }), 5)
        assert.equal(1, reads)";
    for (name, answer, alarms) in [
        ("good", reference.clone(), 0.0),
        ("logs", with_test(&format!("{spy}.was_called(1)")), 1.0),
        ("reads", with_test(counts_reads), 1.0),
    ] {
        let summary = summary_of(&folder, name, &[&answer, &answer]);
        assert_eq!(
            (&summary["kill_rate"]["mean"], &summary["false_alarm_rate"]),
            (&1.0.into(), &(alarms / 2.0).into()),
            "{name}"
        );
    }
    folder.run(&["report", "logs"]).exits(0).says("False alarms").says("logs-removed").says("pries");
    let comparison: Value = serde_json::from_str(&folder.run(&["compare", "good", "logs", "--json"]).stdout).unwrap();
    assert_eq!(comparison["false_alarm_rate"]["difference"]["mean"], 0.5);
    assert_eq!(comparison["tests_per_answer"]["difference"]["mean"], 1.0);
}

#[test]
fn reworded_logs_keep_their_placeholders() {
    let folder = Folder::copy_of("tests/fixtures/bank");
    let code = "benchsets/bank/project/bank/account.lua";
    folder.edit(code, "log.info(\"withdrew\", amount + fee)", "log.info(('took %d of %s'):format(amount, 'gold'))");
    folder.run(&["bench", "inject"]).exits(0);
    folder.run(&["bench", "verify"]).exits(0);
    let pries = "it('pries', function() local info = spy.on(require('log'), 'info')
        require('bank.account').withdraw({ balance = 10 }, 5) assert.spy(info).was_called_with('took 5 of gold') end)";
    let summary = summary_of(&folder, "r", &[&folder.read(REFERENCE), pries]);
    assert!(summary["questions"][0]["harmless"][1]["diff"].as_str().unwrap().contains("'reworded %d %s'"));
    assert_eq!(summary["false_alarm_rate"], 0.5);
}

#[test]
fn a_persons_rulings_make_harmless_variants_and_known_bugs() {
    let folder = Folder::bank();
    let key = key(&folder);
    let mut rulings = folder.read("mutants/bank/rulings.csv");
    for (index, verdict) in ["equivalent", "original-bug"].iter().enumerate() {
        rulings += &format!("withdraw,{},human,t,{verdict},\n", key["mutants"][index]["id"].as_str().unwrap());
    }
    folder.write("mutants/bank/rulings.csv", rulings).run(&["run", "--out", "r"]).exits(0).says("10/10");
    let summary = folder.json("r/summary.json");
    assert_eq!((&summary["false_alarm_rate"], &summary["figures"]["asserted_bug_rate"]), (&0.5.into(), &1.0.into()));
    folder.run(&["report", "r"]).exits(0).says("Known bugs that are asserted as right");
}

#[test]
fn a_comparison_explains_itself_in_the_rows_of_the_losses_and_names_the_best() {
    let folder = Folder::bank().with_recordings();
    folder.run(&["run", "--out", "good"]).exits(0);
    folder.run(&["run", "--runner", "mixed", "--out", "mixed"]).exits(0);
    summary_of(&folder, "weak", &[WEAK, WEAK]);
    let comparison: Value = serde_json::from_str(&folder.run(&["compare", "mixed", "weak", "--json"]).stdout).unwrap();
    let gains = comparison["losses"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row["base"].as_f64().unwrap() - row["new"].as_f64().unwrap());
    assert!((gains.sum::<f64>() - comparison["difference"]["mean"].as_f64().unwrap()).abs() < 1e-9);
    assert_eq!(comparison["difference"]["low"], -1.0);
    folder.run(&["gate", "good", "weak"]).exits(1).says("lines that no test reached").says("A test that kills it");
    folder.run(&["compare", "weak", "mixed", "good"]).exits(0).says("The best is good").says("under 0.0001");
    folder.write("nearly.csv", "question,attempt,outcome,killed,mutants\nq,1,scored,2102,2103");
    folder.run(&["report", "nearly.csv"]).exits(0).says("Kill rate 99.95%");
}

#[test]
fn thousands_of_red_tests_make_a_small_page() {
    let folder = Folder::bank();
    let answer = "for i = 1, 3000 do it('t' .. i, function() error(('x'):rep(2000)) end) end";
    record(&folder, "red", &[answer])
        .run(&["run", "--runner", "red", "--k", "1", "--repeats", "1", "--out", "r"])
        .exits(0);
    let page = folder.read("r/report.html");
    assert!(page.len() < 100_000 && page.contains("And 2990 more"), "{}", page.len());
}

#[test]
fn no_loss_is_said_to_have_moved_where_one_side_cannot_tell() {
    let folder = Folder::bank();
    record(&folder, "weak", &[WEAK, WEAK]).call("run --runner weak --k 2 --out weak").exits(0);
    let has_shifts = |output: crate::common::Output| output.stdout.contains("Where the change is");
    assert!(!has_shifts(folder.call("compare weak/attempts.csv weak").exits(0)));

    folder.call("bench harden weak").exits(0);
    folder.call("regrade weak").exits(0);
    record(&folder, "new", &[&*format!("{WEAK} -- new"); 2]).call("run --runner new --k 2 --out new").exits(0);
    assert!(!has_shifts(folder.call("compare weak new").exits(3)));
}
