//! What a key keeps when its function changes, and how its rulings are shown and stored.

use crate::common::Folder;
use crate::harden::key;

const CODE: &str = "benchsets/bank/project/bank/account.lua";
const KEY: &str = "mutants/bank/withdraw.yaml";
const RULINGS: &str = "mutants/bank/rulings.csv";

fn add(folder: &Folder, replace: &str, with: &str, more: &[&str]) {
    folder.run(&[&["bench", "inject", "--replace", replace, "--with", with], more].concat()).exits(0);
}

fn rule(folder: &Folder, id: &serde_json::Value, verdict: &str, judge: &str) {
    folder
        .run(&["bench", "rule", "--mutant", id.as_str().unwrap(), "--verdict", verdict, "--reason", "why", judge, "x"])
        .exits(0);
}

fn notes(folder: &Folder, list: &str) -> Vec<String> {
    let key = key(folder);
    let mutants = key[list].as_array().into_iter().flatten();
    mutants.filter_map(|mutant| Some(mutant["note"].as_str()?.to_owned())).collect()
}

#[test]
fn faults_variants_and_rulings_on_untouched_code_are_carried_over_and_the_rest_is_listed() {
    let folder = Folder::bank();
    add(&folder, "local fee = 2", "local fee = 4", &["--note", "kept"]);
    add(&folder, "account.today = today + amount", "account.today = amount", &["--note", "touched"]);
    add(&folder, "amount <= 0", "not (amount > 0)", &["--harmless", "--note", "harmless"]);
    rule(&folder, &key(&folder)["mutants"][0]["id"], "equivalent", "--by");
    folder.run(&["bench", "verify"]).exits(0);

    folder.edit(CODE, "  local fee", "  local unused = nil\n  local fee").edit(
        CODE,
        "= today + amount",
        "= amount + today",
    );
    folder.run(&["bench", "inject"]).exits(0).says("replanted").says("+ account.today = amount");
    assert_eq!(
        [notes(&folder, "mutants"), notes(&folder, "harmless"), notes(&folder, "lost")],
        [["kept"], ["harmless"], ["touched"]]
    );
    assert!(folder.read(KEY).contains("- local fee = 2\n    + local fee = 4"));
    folder.run(&["bench", "verify"]).exits(0);
    folder.run(&["bench", "check"]).exits(0).says("`lost`");
    folder.run(&["run", "--out", "r"]).exits(0);
    let ruled_out = key(&folder)["mutants"][0]["id"].clone();
    assert!(
        folder.json("r/summary.json")["questions"][0]["harmless"]
            .as_array()
            .unwrap()
            .iter()
            .any(|one| one["id"] == ruled_out)
    );
}

#[test]
fn a_carried_ruling_is_open_again_if_the_tests_now_treat_its_mutant_otherwise() {
    let folder = Folder::bank();
    add(&folder, "amount <= 0", "amount <= 0 and amount > -9", &["--note", "far"]);
    folder.run(&["bench", "verify"]).exits(0);
    let mutants = key(&folder)["mutants"].clone();
    rule(
        &folder,
        &mutants.as_array().unwrap().iter().find(|one| one["note"] == "far").unwrap()["id"],
        "equivalent",
        "--by",
    );
    folder.edit(CODE, "return true, fee", "return true, (fee)").run(&["bench", "inject"]).exits(0);
    folder.edit("mutants/bank/reference/withdraw_spec.lua", "{ balance = 10 }, 0)", "{ balance = 10 }, -9)");
    folder.run(&["bench", "verify"]).exits(0);
    folder
        .run(&["bench", "rule", "--list"])
        .exits(0)
        .says("before the change, human (x): equivalent")
        .says("treat it otherwise");

    folder.edit(CODE, "return true, (fee)", "return true, fee").run(&["bench", "inject"]).exits(0);
    folder.run(&["bench", "verify"]).exits(0);
    folder.run(&["bench", "check"]).exits(1).says("treat it otherwise");
}

#[test]
fn a_ruling_stays_with_its_line_when_a_like_one_is_added_and_is_listed_when_its_line_changes() {
    let folder = Folder::copy_of("tests/fixtures/bank");
    let dead = "  if amount == 0 then\n    fee = 7\n  end\n";
    folder.edit(CODE, "  local fee = 2\n", &format!("  local fee = 2\n{dead}"));
    folder.run(&["bench", "inject", "--count", "99", "--operators", "write-removed"]).exits(0);
    let ruled = key(&folder)["mutants"][0]["id"].clone();
    rule(&folder, &ruled, "equivalent", "--by");
    let line_of_the_ruled = || {
        folder.run(&["bench", "inject", "--count", "99", "--operators", "write-removed"]).exits(0);
        let mutants = key(&folder)["mutants"].as_array().unwrap().clone();
        mutants.iter().find(|one| one["was"][0] == ruled).map(|one| one["line"].as_u64().unwrap())
    };

    folder.edit(CODE, dead, &format!("  if account.vip then\n    fee = 7\n  end\n{dead}"));
    assert_eq!(line_of_the_ruled(), Some(20));
    folder.edit(CODE, "== 0 then\n", "== 0 then\n    account.odd = true\n");
    assert_eq!(line_of_the_ruled(), Some(21));
    folder.edit(CODE, "true\n    fee = 7", "true\n    fee = 8");
    assert_eq!(line_of_the_ruled(), None);
    assert_eq!(key(&folder)["lost"][0]["was"][0], ruled);
}

#[test]
fn a_variant_is_not_carried_into_an_expression_that_has_grown() {
    for grown in ["= today + amount * 1", "= today + amount\n    * 1"] {
        let folder = Folder::bank();
        add(
            &folder,
            "account.today = today + amount",
            "account.today = amount + today",
            &["--harmless", "--note", "swapped"],
        );
        folder.edit(CODE, "= today + amount", grown).run(&["bench", "inject"]).exits(0);
        assert_eq!(notes(&folder, "lost"), ["swapped"]);
    }
}

#[test]
fn a_one_line_fault_of_a_key_without_code_is_carried_over_too() {
    let folder = Folder::bank();
    add(&folder, "local fee = 2", "local fee = 4", &["--note", "kept"]);
    let mut released = key(&folder);
    released.as_object_mut().unwrap().remove("code");
    folder.write(KEY, released.to_string()).edit(CODE, "  local fee", "  local unused = nil\n  local fee");
    folder.run(&["bench", "inject"]).exits(0);
    assert_eq!(notes(&folder, "mutants"), ["kept"]);
}

#[test]
fn a_change_inside_a_log_call_is_no_drift() {
    let folder = Folder::copy_of("tests/fixtures/bank");
    folder.edit(CODE, "    return false, \"bad_amount\"", "    log.info(\"bad\")\n    return false, \"bad_amount\"");
    folder
        .run(&["bench", "inject", "--count", "99", "--operators", "guard-removed,write-removed,boolean-flipped"])
        .exits(0);
    folder.run(&["bench", "verify"]).exits(0);
    folder.run(&["run", "--out", "before"]).exits(0);
    let frozen = folder.read(KEY);

    folder.edit(CODE, "log.info(\"bad\")", "log.info(\"a bad amount\",\n amount, { account })").edit(
        CODE,
        "\"withdrew\", amount + fee",
        "",
    );
    folder.run(&["run", "--out", "after"]).exits(0).says("Kill rate 100.0%");
    folder.run(&["gate", "before", "after"]).exits(0);
    folder.run(&["bench", "inject"]).exits(0).says("kept");
    assert_eq!(folder.read(KEY), frozen);
    add(&folder, "local fee = 2", "local fee = 4", &[]);
    folder
        .edit(CODE, "\"a bad amount\",\n amount, { account }", "\"bad\"")
        .run(&["bench", "rule", "--list"])
        .exits(0)
        .says("+ local fee = 4");
}

#[test]
fn nothing_is_replanted_on_a_line_that_was_ruled_dead() {
    let folder = Folder::copy_of("tests/fixtures/bank");
    folder.edit(CODE, "  local fee = 2\n", "  local fee = 2\n  if amount == 0 then\n    fee = 1 + 2 + 3 + 4\n  end\n");
    folder.run(&["bench", "inject", "--operators", "write-removed"]).exits(0);
    folder.run(&["bench", "verify"]).exits(0);
    rule(&folder, &key(&folder)["mutants"][0]["id"], "equivalent", "--by");
    for edit in ["return true, fee", "return true, (fee)"] {
        folder.edit(CODE, "return true, fee", edit).run(&["bench", "inject", "--top-up", "--count", "99"]).exits(0);
        assert_eq!(folder.read(KEY).matches("- fee = 1 + 2").count(), 1);
    }
}

#[test]
fn the_list_shows_a_function_once_and_a_models_suspicion_waits_for_a_person() {
    let folder = Folder::bank();
    let mutants = key(&folder)["mutants"].clone();
    rule(&folder, &mutants[0]["id"], "original-bug", "--model");
    rule(&folder, &mutants[1]["id"], "equivalent", "--model");
    let list = folder.run(&["bench", "rule", "--list"]).exits(0).says("Suspected bug").says("2 open mutants").stdout;
    assert_eq!(list.matches("function M.withdraw").count(), 1);
    let check =
        folder.run(&["bench", "check"]).exits(1).says("suspects a bug in your code, and that waits for a person");
    assert!(!check.stdout.contains("reference"), "{check:?}");
}

#[test]
fn rulings_in_gbk_stay_in_gbk_or_are_refused_by_name() {
    let folder = Folder::bank();
    let id = key(&folder)["mutants"][0]["id"].as_str().unwrap().to_owned();
    let text = folder.read(RULINGS) + &format!("withdraw,{id},screen,张三,equivalent,行为完全相同,\n");
    let saved = encoding_rs::GBK.encode(&text).0.into_owned();
    let rule = |reason| {
        folder.run(&["bench", "rule", "--mutant", &id, "--verdict", "killable", "--by", "x", "--reason", reason])
    };
    folder.write(RULINGS, &saved);
    rule("多余").exits(2).notes("`encoding`");
    assert_eq!(std::fs::read(folder.path(RULINGS)).unwrap(), saved);

    folder.edit("benchsets/bank/benchset.yaml", "path:", "encoding: gbk\npath:");
    folder.run(&["bench", "rule", "--list"]).exits(0).says("行为完全相同");
    rule("🙂").exits(2).notes("lacks a character");
    rule("多余").exits(0);
    let bytes = std::fs::read(folder.path(RULINGS)).unwrap();
    assert!(bytes.starts_with(&saved) && encoding_rs::GBK.decode(&bytes).0.contains("多余"));
}

#[test]
fn the_first_chinese_ruling_of_a_gbk_benchset_is_marked_for_the_spreadsheet() {
    let folder = Folder::bank();
    let id = key(&folder)["mutants"][0]["id"].as_str().unwrap().to_owned();
    folder.edit("benchsets/bank/benchset.yaml", "path:", "encoding: gbk\npath:");
    folder.run(&["bench", "rule", "--mutant", &id, "--verdict", "killable", "--by", "x", "--reason", "多余"]).exits(0);
    let text = folder.read(RULINGS);
    assert!(text.starts_with("\u{feff}question,") && text.contains("多余"));
    folder.run(&["bench", "check"]).exits(0);
}

#[test]
fn a_time_zone_that_people_and_the_c_library_read_in_opposite_ways_is_refused() {
    let folder = Folder::empty();
    folder.write("spec/zone_spec.lua", "it('is east', function() assert.equal('08', os.date('%H', 0)) end)");
    for zone in ["UTC+8", "GMT+08:00", "utc-8", "UTC8"] {
        folder.run(&["test", "--timezone", zone]).exits(2).notes(zone).notes("CST-8");
    }
    folder.run(&["test", "--timezone", "CST-8"]).exits(0);
    for zone in ["UTC+0", "GMT0BST,M3.5.0/1,M10.5.0"] {
        folder.run(&["test", "--timezone", zone]).exits(1);
    }
}
