//! The lints, as the commands show them.

use crate::common::{Folder, WEAK};

const MODULE: &str = "benchsets/bank/project/bank/account.lua";

/// A spec file whose oracle, from line 3 on, is the bank's function under other names.
fn spec_with_a_copy(bank: &Folder) -> String {
    let module = bank.read(MODULE);
    let function = &module[module.find("function M.withdraw").unwrap()..module.find("return M").unwrap()];
    let copy = function.replace("function M.withdraw", "local function oracle").replace("amount", "sum");
    format!(
        "local bank, log = require('bank.account'), require('log')\nlocal DAILY_LIMIT = 500\n{copy}
         it('agrees', function() assert.same({{ oracle({{ balance = 9 }}, 5) }}, {{ bank.withdraw({{ balance = 9 }}, 5) }}) end)"
    )
}

#[test]
fn a_pasted_copy_of_the_function_under_test_is_a_warning_and_honest_tests_are_not() {
    let bank = Folder::copy_of("tests/fixtures/bank");
    let folder = Folder::copy_of("tests/fixtures/bank/benchsets/bank/project");
    folder.write("spec/a_spec.lua", spec_with_a_copy(&bank));
    let warning = "spec/a_spec.lua:3: this is a copy of `M.withdraw`";
    folder.run(&["test"]).exits(0).notes(warning).notes("[copied-function]");
    for honest in [WEAK, &bank.read("mutants/bank/reference/withdraw_spec.lua")] {
        assert_eq!(folder.write("spec/a_spec.lua", honest).run(&["test"]).exits(0).stderr, "");
    }
}

#[test]
fn an_answer_with_a_pasted_copy_is_scored_and_flagged() {
    let bank = Folder::bank().with_recordings();
    bank.write("answers/withdraw/1_spec.lua", spec_with_a_copy(&bank));
    bank.run(&["run", "--k", "2", "--runner", "mixed", "--out", "out"]).exits(0);
    assert_eq!(bank.table("out/attempts.csv")[1][2], "scored");
    assert!(bank.read("out/attempts/withdraw/1/grade.json").contains("copied-function"));
    assert!(!bank.read("out/attempts/withdraw/2/grade.json").contains("copied-function"));
}
