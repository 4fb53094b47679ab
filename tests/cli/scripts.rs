//! The `script` harness.

use crate::common::Folder;
use crate::mutants::{statuses, verdicts};

#[test]
fn each_script_runs_in_a_state_of_its_own_and_passes_by_its_exit() {
    let folder = Folder::empty();
    folder.write("test/a_test.lua", "Leak = true os.exit(0) error('past the exit')");
    folder.write("test/b_test.lua", "assert(Leak == nil and arg[0] == 'test/b_test.lua')");
    folder.write("test/helper.lua", "error('no test')");
    folder.run(&["test", "--harness", "script"]).exits(0).says("2 successes / 0 failures / 0 errors");
    folder.write("test/c_test.lua", "pcall(os.exit, 256)").write("test/d_test.lua", "assert(false, 'wrong sum')");
    let output = folder.run(&["test", "--harness", "script"]).exits(1);
    output.says("exited with 256").says("wrong sum").says("2 successes / 1 failure / 1 error");
}

#[test]
fn a_script_finds_that_it_is_the_main_program() {
    let folder = Folder::empty();
    for is_main in ["not pcall(debug.getlocal, 4, 1)", "debug.getinfo(2) and not debug.getinfo(3)"] {
        folder.write("t.lua", format!("assert(debug.getinfo(1).currentline == 1) if {is_main} then error('ran') end"));
        for flags in [&[][..], &["--trusted"]] {
            folder.run(&[&["test", "--harness", "script", "t.lua"], flags].concat()).exits(1).says("t.lua:1: ran");
        }
    }
}

/// A framework that runs its checks as the state closes.
const AT_EXIT: &str = "
    local checks = {}
    local function run()
      for _, check in ipairs(checks) do
        if not check() then os.exit(3) end
      end
    end
    Keeper = newproxy and newproxy(true) or setmetatable({}, { __gc = run })
    getmetatable(Keeper).__gc = run
    return checks";

#[test]
fn checks_that_run_from_a_finalizer_decide_a_scripts_result_and_kill_mutants() {
    let folder = Folder::empty();
    folder.write("at_exit.lua", AT_EXIT).write("m.lua", "return function(n)\n  return n * 2\nend");
    folder.write("test/m_test.lua", "local m = require('m') require('at_exit')[1] = function() return m(3) == 6 end");
    folder.run(&["test", "--harness", "script"]).exits(0);
    assert_eq!(statuses(&verdicts(&folder, &["m.lua", "--harness", "script"]), 2), ["Killed"]);
    folder.edit("test/m_test.lua", "== 6", "== 7");
    folder.run(&["test", "--harness", "script"]).exits(1).says("exited with 3");
}

#[test]
fn thousands_of_scripts_run_to_the_last() {
    let folder = Folder::empty();
    for number in 0..4000 {
        folder.write(format!("test/{number}_test.lua"), "");
    }
    folder.write("test/last_test.lua", "error('the last one ran')");
    let output = folder.run(&["test", "--harness", "script"]).exits(1);
    output.says("the last one ran").says("4000 successes / 0 failures / 1 error");
}

#[test]
fn a_file_that_a_mutant_leaves_is_noticed_by_a_later_script() {
    let folder = Folder::empty();
    folder.write("m.lua", "if Unset == 1 then io.open(os.getenv('TMPDIR') .. '/left', 'w'):close() end");
    folder.write("test/a_test.lua", "require('m')").write("test/b_test.lua", "");
    folder.write("test/c_test.lua", "assert(not io.open(os.getenv('TMPDIR') .. '/left'))");
    let found = verdicts(&folder, &["m.lua", "--harness", "script", "--operators", "comparison-negated"]);
    assert_eq!(statuses(&found, 1), ["Killed"]);
}
