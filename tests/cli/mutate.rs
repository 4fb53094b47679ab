//! The `mutate` command.

use std::collections::{BTreeMap, BTreeSet};

use crate::common::Folder;
use crate::mutants::{in_report, only, project, statuses, sum_project, verdicts};

const MODULE: &str = "benchsets/bank/project/bank/account.lua";

#[test]
fn survivors_are_listed_and_only_a_floor_fails() {
    let folder = sum_project();
    folder.run(&["mutate", "src/m.lua"]).exits(0).says("src/m.lua:5: M.less: no coverage");
    folder.run(&["mutate", "src/m.lua", "--min-kill-rate", "50"]).exits(1).notes("under the floor");
    folder.run(&["mutate", "src/m.lua", "--function", "M.sum", "--min-kill-rate", "100"]).exits(0);
    let found = verdicts(&folder, &["src/m.lua"]);
    assert_eq!((statuses(&found, 3), statuses(&found, 6)), (vec!["Killed"], vec!["NoCoverage"]));
}

#[test]
fn a_module_saved_in_any_way_gets_the_same_verdicts() {
    let bank = Folder::copy_of("tests/fixtures/bank");
    let plain = bank.read(MODULE);
    let folder = Folder::copy_of("tests/fixtures/bank/benchsets/bank/project");
    folder.write("spec/a_spec.lua", bank.read("mutants/bank/reference/withdraw_spec.lua"));
    let tally = |source: &[u8]| {
        folder.write("bank/account.lua", source);
        let mut tally = BTreeMap::new();
        for mutant in verdicts(&folder, &["bank/account.lua", "--function", "M.withdraw"]) {
            *tally.entry((mutant.operator, mutant.status)).or_insert(0) += 1;
        }
        tally
    };
    let expected = tally(plain.as_bytes());
    let (before, after) = plain.split_once("  local fee").unwrap();
    for form in [
        format!("\u{feff}{plain}").into_bytes(),
        format!("#!/usr/bin/lua\n{plain}").into_bytes(),
        plain.replace('\n', "\r\n").into_bytes(),
        plain.replace('\n', " ").into_bytes(),
        plain.replace("function M.withdraw(", "M.withdraw = function(").into_bytes(),
        [before.as_bytes(), b"\x0c--[[ \xb9\xba\xdf\x5c ]] local fee", after.as_bytes()].concat(),
    ] {
        assert_eq!(tally(&form), expected, "{}", String::from_utf8_lossy(&form));
    }
}

#[test]
fn red_tests_stop_it() {
    let folder = sum_project();
    folder.edit("spec/m_spec.lua", "equal(5", "equal(6");
    folder.run(&["mutate", "src/m.lua"]).exits(1).notes("red on the original").notes("sums");
}

#[test]
fn a_folder_gives_its_own_code_and_names_what_is_unloaded_or_broken() {
    let folder = sum_project();
    folder.write("src/unused.lua", "return 1 + 1").write("src/broken.lua", "return (");
    folder.run(&["mutate", "."]).exits(0).notes("no test loads src/unused.lua").notes("broken.lua");
    let mut files: Vec<_> = verdicts(&folder, &["."]).into_iter().map(|mutant| mutant.file).collect();
    files.dedup();
    assert_eq!(files, ["src/m.lua", "src/unused.lua"]);
    folder.run(&["mutate", "src/broken.lua"]).exits(2).notes("broken.lua:1");
}

#[test]
fn a_diff_picks_its_lines_and_a_stale_one_is_refused() {
    let folder = sum_project();
    let diff = "diff --git a/src/m.lua b/src/m.lua\n--- a/src/m.lua\n+++ b/src/m.lua\n@@ -2,3 +2,3 @@\n \
                function M.sum(a, b)\n-  return a\n+  return a + b\n end\n";
    for form in [
        diff.to_owned(),
        format!("\u{feff}{}", diff.replace('\n', "\r\n")),
        diff.replace(" b/", " ").replace(" a/", " "),
    ] {
        let found = verdicts(folder.write("pr.diff", form), &["--in-diff", "pr.diff"]);
        assert!(!found.is_empty() && found.iter().all(|mutant| mutant.line == 3), "{found:?}");
    }
    assert_eq!(verdicts(folder.write("pr.diff", ""), &["src", "--in-diff", "pr.diff", "--min-kill-rate", "90"]), []);
    folder.write("pr.diff", diff.replace("a + b", "a * b"));
    folder.run(&["mutate", "src", "--in-diff", "pr.diff"]).exits(2).notes("src/m.lua:3");
    folder.write("pr.diff", "not a diff").run(&["mutate", "src", "--in-diff", "pr.diff"]).exits(2).notes("pr.diff");
}

#[test]
fn skip_red_leaves_out_each_red_test_by_name_and_judges_with_the_rest() {
    let folder = sum_project();
    folder.write(
        "spec/a_spec.lua",
        "it('compares', function() assert.is_true(require('m').less(2, 1)) end)
         it('compares', function() assert.is_true(require('m').less(1, 2)) end)
         it('hangs', function() while true do end end)
         it('leaves', function() os.exit(1) end)
         describe('a broken block', function() error('no fixture') end)",
    );
    folder.write("spec/b_spec.lua", "it('is cut off', function(");
    let arguments = ["mutate", "src/m.lua", "--limit", "steps=200000", "--json", "report.json"];
    folder.run(&arguments).exits(1).notes("red on the original");

    let output = folder.run(&[&arguments[..], &["--skip-red"]].concat()).exits(0);
    let left_out: Vec<_> =
        output.stderr.lines().filter_map(|line| line.strip_prefix("warning: left out, as it is red: spec/")).collect();
    let in_a = ["a broken block", "compares", "hangs", "leaves"].map(|name| format!("a_spec.lua: {name}"));
    assert_eq!(left_out, [&in_a[..], &["b_spec.lua: spec/b_spec.lua".to_owned()]].concat());
    let found = in_report(&folder.json("report.json"));
    assert_eq!(only(&found, 3, "arithmetic-swapped").killers, ["spec/m_spec.lua:0:sums"]);
    assert_eq!(only(&found, 6, "comparison-negated").killers, ["spec/a_spec.lua:1:compares"]);
    assert_eq!(only(&found, 6, "comparison-boundary").status, "Survived");
}

#[test]
fn skip_red_stops_when_no_test_is_left_and_claims_to_leave_out_only_what_it_can() {
    let folder = sum_project();
    folder.edit("spec/m_spec.lua", "equal(5", "equal(6");
    let output = folder.run(&["mutate", "src/m.lua", "--skip-red"]).exits(1).notes("no test ran");
    assert_eq!(output.stderr.matches("left out").count(), 1, "{}", output.stderr);

    folder.write("host.lua", "error('no host')");
    let output = folder.run(&["mutate", "src/m.lua", "--skip-red", "--prelude", "host.lua"]).exits(1).notes("no host");
    assert!(!output.stderr.contains("left out"), "{}", output.stderr);
}

#[test]
fn every_red_lists_all_the_tests_that_kill_a_mutant() {
    let folder = sum_project();
    folder.write(
        "spec/z_spec.lua",
        "local m = require('m')
         it('adds', function() assert.equal(2, m.sum(2, 0)) end)
         it('adds', function() assert.equal(4, m.sum(2, 2)) end)
         it('raises', function() if m.sum(1, 1) ~= 2 then error('wrong') end end)",
    );
    let killers = |flags: &[&str]| {
        let found = verdicts(&folder, &[&["src/m.lua"], flags].concat());
        only(&found, 3, "arithmetic-swapped").killers.clone()
    };
    let all = ["spec/m_spec.lua:0:sums", "spec/z_spec.lua:1:adds", "spec/z_spec.lua:0:raises"];
    assert_eq!(killers(&[]), all[..1]);
    assert_eq!(killers(&["--every-red"]), all);
    assert_eq!(killers(&["--every-red", "--exhaustive"]), all);
    folder.run(&["mutate", "src/m.lua", "--every-red"]).exits(2).notes("--json");
}

#[test]
fn usual_value_plants_what_the_tests_hold_constant() {
    let module =
        "return function(order)\n  local price = order.price\n  local count = order.count\n  return price * count\nend";
    let spec = "it('prices', function()
        for _, count in ipairs({ 2, 2, 3 }) do assert.equal(7 * count, require('m')({ price = 7, count = count })) end end)";
    let found = verdicts(&project(module, spec), &["src/m.lua", "--operators", "usual-value"]);
    let planted = |line| only(&found, line, "usual-value");
    assert_eq!((&*planted(2).replacement, &*planted(2).status), ("7", "Survived"));
    assert_eq!((&*planted(3).replacement, &*planted(3).status), ("2", "Killed"));
    assert!(found.iter().all(|mutant| mutant.operator == "usual-value"));
}

#[test]
fn usual_value_never_plants_the_name_of_one_of_the_tools_temporary_folders() {
    let module =
        "return function(file)\n  local folder = file.folder\n  local name = file.name\n  return folder .. name\nend";
    let spec = "it('joins', function()
        require('m')({ folder = os.tmpname():match('[^/]*/[^/]*/[^/]*$'), name = 'save' }) end)";
    let found = verdicts(&project(module, spec), &["src/m.lua", "--operators", "usual-value"]);
    let planted: BTreeSet<_> = found.iter().map(|mutant| &*mutant.replacement).collect();
    assert_eq!(planted, BTreeSet::from(["\"save\""]));
}

#[test]
fn an_unknown_operator_is_refused_with_the_nearest_name() {
    let output = sum_project().run(&["mutate", "src/m.lua", "--operators", "classic,usual-valeu"]);
    output.exits(2).notes("`usual-valeu` is not").notes("usual-value");
}
