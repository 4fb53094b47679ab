//! The curator's path.

use std::collections::BTreeSet;

use crate::common::{Folder, WEAK};

const CODE: &str = "benchsets/bank/project/bank/account.lua";
const SET: &str = "benchsets/bank/benchset.yaml";
const FROZEN: &str = "mutants/bank/withdraw.yaml";
const RULINGS: &str = "mutants/bank/rulings.csv";

fn values(folder: &Folder, key: &str) -> Vec<String> {
    folder.read(FROZEN).lines().filter_map(|line| Some(line.strip_prefix(key)?.to_owned())).collect()
}

fn ids(folder: &Folder) -> Vec<String> {
    values(folder, "- id: ")
}

fn rule(folder: &Folder, id: &str, verdict: &str, who: &str) {
    folder
        .run(&["bench", "rule", "--mutant", id, "--verdict", verdict, "--reason", "=why, \"not\"", who, "x"])
        .exits(0);
}

#[test]
fn scan_gives_each_functions_facts_and_reasons_and_skips_what_does_not_parse() {
    let folder = Folder::copy_of("tests/fixtures/bank");
    folder.commit("2 years ago");
    folder.edit(CODE, "fee = 2", "fee = 3").commit("2 months ago");
    folder.edit(CODE, "= 500", "= 600").commit("1 month ago");
    let more = "local function hidden(t) t.n = os.time() end\nlocal function shown() Host.send() end\nM.shown = shown\n\n\nfunction M.withdraw";
    folder.edit(CODE, "function M.withdraw", more).write("benchsets/bank/project/bad.lua", "if");
    folder.edit(
        SET,
        "questions:",
        "rejected: [{file: bank/account.lua, function: shown, reason: '=too thin'}]\nquestions:",
    );
    let output = folder.run(&["bench", "scan", "--format", "csv"]).exits(0).notes("bad.lua:1");
    let rows = folder.write("scan.csv", output.stdout).table("scan.csv");
    let cells = |function: &str, columns: &[&str]| {
        let row = rows.iter().find(|row| row[1] == function).unwrap();
        columns.iter().map(|name| &*row[rows[0].iter().position(|column| column == name).unwrap()]).collect::<Vec<_>>()
    };
    assert_eq!(
        cells("M.withdraw", &["status", "lines", "branches", "changes", "visibility", "dependencies", "side_effects"]),
        ["question", "20", "4", "1", "exported", "log", "writes account"]
    );
    assert_eq!(
        cells("hidden", &["status", "changes", "visibility", "dependencies"]),
        ["missed", "unknown", "local", "os.time"]
    );
    assert!(cells("hidden", &["reasons"])[0].contains("min_lines 15"));
    assert_eq!(
        cells("shown", &["status", "visibility", "side_effects", "reasons"]),
        ["rejected", "exported", "calls Host.send", "'=too thin"]
    );
}

#[test]
fn the_seed_decides_the_set_and_every_operator_gets_a_turn() {
    let plant = |arguments: &[&str]| {
        let folder = Folder::copy_of("tests/fixtures/bank");
        folder.run(&[&["bench", "inject"], arguments].concat()).exits(0);
        folder
    };
    let operators = |folder: &Folder| BTreeSet::from_iter(values(folder, "  operator: "));
    let first = plant(&[]);
    assert_eq!((ids(&first).len(), first.read(FROZEN)), (12, plant(&[]).read(FROZEN)));
    assert_ne!(ids(&first), ids(&plant(&["--seed", "1"])));
    assert_eq!(operators(&first), operators(&plant(&["--count", "999"])));
    assert!(!values(&first, "  line: ").contains(&"24".to_owned()), "the log call is left alone");
}

#[test]
fn a_top_up_replaces_only_what_was_ruled_out_and_rulings_are_only_added() {
    let folder = Folder::bank();
    let (before, rulings) = (ids(&folder), folder.read(RULINGS));
    folder.run(&["bench", "verify"]).exits(0);
    assert_eq!(folder.read(RULINGS), rulings);
    before[..2].iter().for_each(|id| rule(&folder, id, "equivalent", "--by"));
    folder.run(&["bench", "inject"]).exits(0).says("kept");
    folder.run(&["bench", "inject", "--top-up"]).exits(0).says("added 2");
    assert!(before.iter().all(|id| ids(&folder).contains(id)));
    folder.run(&["bench", "check"]).exits(1).says("2 open mutants");
    folder.run(&["bench", "verify"]).exits(0);
    folder.run(&["bench", "check"]).exits(0).says("12 mutants that count").says("poor balance");
    assert!(folder.read(RULINGS).starts_with(&rulings));
}

#[test]
fn a_person_settles_open_mutants_at_the_prompt_and_a_model_is_never_a_person() {
    let folder = Folder::bank();
    folder.write("mutants/bank/reference/withdraw_spec.lua", WEAK).run(&["bench", "verify"]).exits(0);
    folder.run(&["run", "--k", "1"]).exits(0).notes("open mutants");
    let listed = folder
        .run(&["bench", "rule", "--list"])
        .exits(0)
        .says("survives the key's tests")
        .says("function M.withdraw")
        .stdout;
    let open: Vec<_> = ids(&folder).into_iter().filter(|id| listed.contains(id)).collect();
    let typed = std::fs::File::open(folder.write("typed", "what\nk\n\nreal\ns\ne\nsame\nq\n").path("typed")).unwrap();
    assert!(folder.command(&["bench", "rule", "--by", "x"]).stdin(typed).output().unwrap().status.success());
    rule(&folder, &open[1], "killable", "--model");
    let rows = folder.table(RULINGS);
    let last: Vec<_> = rows[rows.len() - 3..].iter().map(|row| (&row[1], &*row[2], &*row[4])).collect();
    assert_eq!(
        last,
        [(&open[0], "human", "killable"), (&open[2], "human", "equivalent"), (&open[1], "screen", "killable")]
    );
    folder
        .run(&["bench", "check"])
        .exits(1)
        .says(&format!("{} open", open.len() - 2))
        .says(&format!("hole: it misses {}", open[0]))
        .says("fewer than 8");
}

#[test]
fn rulings_read_the_same_from_a_spreadsheet_and_a_wrong_row_is_named() {
    let folder = Folder::bank();
    rule(&folder, &ids(&folder)[0], "equivalent", "--by");
    let (plain, rows) = (folder.run(&["bench", "check"]).exits(0).stdout, folder.table(RULINGS));
    let line = |row: &Vec<String>| {
        row.iter()
            .rev()
            .map(|cell| format!("\"{}\"", cell.to_uppercase().replace('"', "\"\"")))
            .collect::<Vec<_>>()
            .join(";")
    };
    let saved =
        format!("\u{feff}Our rulings;;\r\n\r\n{}\r\n;;;;;;", rows.iter().map(line).collect::<Vec<_>>().join("\r\n"));
    assert_eq!(folder.write(RULINGS, &saved).run(&["bench", "check"]).exits(0).stdout, plain);
    rule(&folder, &ids(&folder)[1], "equivalent", "--by");
    assert!(folder.read(RULINGS).starts_with(&saved));
    folder.run(&["bench", "check"]).exits(0).says("10 mutants that count");
    let unclosed = format!(
        "question,mutant,stage,verdict,reason\nwithdraw,{0},human,killable,\"why\nwithdraw,{0},human,equivalent,x",
        ids(&folder)[0]
    );
    folder.write(RULINGS, unclosed).run(&["run"]).exits(2).notes("row 2").notes("quote");
    folder.write(RULINGS, saved.replacen("KILLABLE", "DEAD", 1)).run(&["run"]).exits(2).notes("row 4").notes("DEAD");
    folder.write(RULINGS, saved.replacen("\"M-", "\"M-0", 1)).run(&["run"]).exits(2).notes("row 4").notes("no mutant");
}

#[test]
fn layout_changes_nothing_and_a_change_of_code_is_replanted_with_its_rulings() {
    let folder = Folder::bank();
    let before = ids(&folder);
    rule(&folder, &before[0], "equivalent", "--by");
    let respaced = folder
        .read(CODE)
        .replace(" then\n", " then -- why\n\n")
        .replace(" + ", "\n+")
        .replace('"', "'")
        .replace('\n', "\r\n");
    folder.write(CODE, format!("local unused = 1 < 2\n{respaced}")).run(&["run", "--k", "1"]).exits(0).says("11/11");
    folder
        .edit(CODE, "return true, fee", "return true, (fee)")
        .run(&["run"])
        .exits(2)
        .notes("`withdraw`")
        .notes("drift");
    folder.run(&["bench", "check"]).exits(1).says("drift");
    folder.run(&["bench", "inject"]).exits(0).says("replanted");
    assert!(ids(&folder).iter().all(|id| !before.contains(id)));
    folder.run(&["bench", "verify"]).exits(0);
    folder.run(&["bench", "rule", "--list"]).exits(0).says("0 open mutants");
    assert_eq!(ids(&folder).len(), 13, "the one that was ruled out stays beside twelve that count");
}

#[test]
fn a_mutant_by_hand_must_be_one_real_fault() {
    let folder = Folder::bank();
    let add = |old, new| folder.run(&["bench", "inject", "--question", "withdraw", "--replace", old, "--with", new]);
    add("amount", "1").exits(2).notes("--line");
    add("account.today=today+amount", "account.today = = 1").exits(2).notes("does not compile");
    add("account.today=today+amount", "account.today = (today + amount)").exits(2).notes("original's bytecode");
    add("account.today=today+amount -- sum", "account.today = -- last\n amount")
        .exits(0)
        .says("+ account.today = amount");
    add("account.today=today+amount", "account.today = amount").exits(2).notes("already");
    folder.run(&["bench", "verify"]).exits(0);
    folder.run(&["run", "--k", "1"]).exits(0).says("13/13");
}

#[test]
fn a_lost_local_fails_a_reference_and_only_warns_elsewhere() {
    let (folder, lost) =
        (Folder::bank(), format!("{WEAK}\nit('x', function() pcall(function() local r = 1 end) assert.is_nil(r) end)"));
    folder
        .write("spec/a_spec.lua", &lost)
        .run(&["lint", "spec"])
        .exits(0)
        .says("warning: spec/a_spec.lua:2")
        .says("lost-local");
    folder.write("mutants/bank/reference/withdraw_spec.lua", &lost).run(&["lint", "mutants"]).exits(1).says("error: ");
    folder.run(&["bench", "verify"]).exits(1).notes("lost-local");
    folder.write("spec/a_spec.lua", "it(").run(&["lint", "spec"]).exits(1).says("a_spec.lua:1");
    folder.run(&["lint", "nowhere"]).exits(2).notes("nowhere");
}

#[test]
fn calibration_flags_questions_that_tell_nothing() {
    let folder = Folder::bank().with_recordings();
    folder.run(&["run", "--out", "easy"]).exits(0);
    folder.run(&["run", "--runner", "mixed", "--out", "noisy"]).exits(0);
    folder
        .run(&["bench", "calibrate", "easy"])
        .exits(0)
        .says("too easy")
        .says("all attempts kill, of those that passed the gates: 12");
    folder.run(&["bench", "calibrate", "easy", "noisy"]).exits(0).says("too noisy");
    folder.write("hard.csv", "question,attempt,outcome,killed,mutants\nq,1,scored,1,12\nq,2,no-output,0,12");
    folder.run(&["bench", "calibrate", "hard.csv"]).exits(0).says("too hard");
}
