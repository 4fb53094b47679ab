//! `test` and `mutate` give no wrong number in silence, and name the next step where they cannot go on.

use std::collections::BTreeSet;
use std::fs::File;

use crate::common::{Folder, Output};
use crate::mutants::{exhaustive_verdicts, own_test_command, project, statuses, sum_project, verdicts, verdicts_of};

const DIFF: &str = "diff --git a/src/m.lua b/src/m.lua\n--- a/src/m.lua\n+++ b/src/m.lua\n@@ -3 +3 @@\n\
                    -  return a\n+  return a + b\n";
const CLAMP: &str = "return function(x, high)\n  if x > high then return high end\n  return x\nend\n";

#[test]
fn a_diff_that_cannot_be_read_is_an_error_and_passes_no_floor() {
    let folder = sum_project();
    folder.write("src/broken.lua", "\n\n  return a + b\n)");
    let coloured: String = DIFF.lines().map(|line| format!("\x1b[1m{line}\x1b[m\n")).collect();
    let combined = "diff --cc src/m.lua\n--- a/src/m.lua\n+++ b/src/m.lua\n@@@ -3,1 -3,1 +3,1 @@@\n++  return a + b\n";
    let binary = "diff --git a/src/m.lua b/src/m.lua\nBinary files a/src/m.lua and b/src/m.lua differ\n";
    let words = DIFF.replace("-  return a\n+  return a + b", "  return a {++ b+}");
    let context =
        "*** a/src/m.lua\n--- b/src/m.lua\n***************\n*** 3 ****\n!   return a\n--- 3 ----\n!   return a + b\n";
    let graph: String = DIFF.lines().map(|line| format!("| {line}\n")).collect();
    let deletion = "--- a/src/broken.lua\n+++ b/src/broken.lua\n@@ -4 +3,0 @@\n-f(\n";
    for (diff, cause) in [
        (coloured.as_str(), "--no-color"),
        (combined, "combined diff"),
        (binary, "--text"),
        (context, "not a unified diff"),
        (&graph, "not a unified diff"),
        (deletion, "src/broken.lua:4"),
        (&words, "--word-diff"),
        (" src/m.lua | 2 +-\n 1 file changed\n", "not a unified diff"),
        (&DIFF.replace("src/m.lua", "src/broken.lua"), "src/broken.lua:4"),
        (&DIFF.replace("src/m.lua", "game/lib/gone.lua"), "game/lib/gone.lua"),
    ] {
        folder
            .write("pr.diff", diff)
            .run(&["mutate", "--in-diff", "pr.diff", "--min-kill-rate", "80"])
            .exits(2)
            .notes(cause);
    }
}

#[test]
fn a_diff_comes_from_standard_input_and_may_quote_its_names() {
    let folder = sum_project();
    folder.write("src/金.lua", folder.read("src/m.lua"));
    let quoted = DIFF
        .replace("a/src/m.lua", r#""a/src/\351\207\221.lua""#)
        .replace("b/src/m.lua", r#""b/src/\351\207\221.lua""#);
    folder.write("pr.diff", DIFF.to_owned() + &quoted);
    let found =
        verdicts_of(folder.command(&["mutate", "--in-diff", "-"]).stdin(File::open(folder.path("pr.diff")).unwrap()));
    let places: Vec<_> = found.iter().map(|mutant| (mutant.file.as_str(), mutant.line)).collect();
    assert_eq!(places, [("src/m.lua", 3), ("src/金.lua", 3)]);
}

#[test]
fn tests_beside_the_code_are_never_mutated() {
    let folder = Folder::empty();
    folder.write(".busted", "return { default = { ROOT = { 'src' }, pattern = '%.test', helper = 'boot.lua' } }");
    folder.write("src/next.lua", "return function(a) return a + 1 end").write("boot.lua", "ONE = 2 - 1");
    folder.write(
        "src/next.test.lua",
        "for a = 1, 2 do it('adds', function() assert(require('next')(a) == a + ONE) end) end",
    );
    folder.write("src/unrun.lua", "describe('old', function() it('adds', function() assert(1 + 1 == 2) end) end)");
    folder.write("src/unit.lua", "local lu = require('luaunit') function TestSum() lu.assertEquals(1 + 1, 2) end");
    folder.write("test.lua", "assert(1 + 1 == 2)").write("src/sum_test.lua", "for a = 1, 2 do assert(a + 1 > a) end");
    let command = own_test_command();
    for arguments in
        [&["."][..], &["--tests", "src"], &["src/next.lua", "src/next.test.lua"], &["--test-command", &command]]
    {
        let files: BTreeSet<_> = verdicts(&folder, arguments).into_iter().map(|mutant| mutant.file).collect();
        assert_eq!(Vec::from_iter(files), ["src/next.lua"], "{arguments:?}");
    }
    folder.run(&["mutate", "src/next.test.lua"]).exits(2).notes("src/next.test.lua is a test");
}

#[test]
fn code_that_resembles_a_test_is_mutated_or_else_named() {
    let folder = sum_project();
    folder.write("src/menu.lua", "context('menu', function() return 1 + 2 end)");
    folder.write("src/ab_test.lua", "assert(Groups) return Groups + 1");
    folder.write("src/rule.lua", "test('adult', function(age) return age + 1 end)");
    let output = folder.run(&["mutate", "--list"]).exits(0).says("src/menu.lua:1").says("src/ab_test.lua:1");
    output.notes("src/rule.lua looks like a test");
    for file in ["src/menu.lua", "src/rule.lua"] {
        folder.run(&["mutate", "--list", file]).exits(0).says(file);
    }
}

/// Its one script prints `word` for each check that fails, and always exits with 0.
fn printing_project(word: &str) -> Folder {
    let script = format!(
        "local clamp = dofile('clamp.lua')
         local function check(name, ok) print((ok and 'pass ' or '{word} ') .. name, os.clock(), {{}}) end
         check('above', clamp(9, 5) == 5) check('below', clamp(1, 5) == 1)"
    );
    let folder = Folder::empty();
    folder.write("clamp.lua", CLAMP).write("test/test.lua", script);
    folder
}

#[test]
fn a_failure_that_is_only_printed_kills_and_is_named() {
    let folder = printing_project("FAIL");
    let command = format!("{} --harness script", own_test_command());
    for runner in [["--harness", "script"], ["--test-command", &command]] {
        let output = folder.run(&[&["mutate"], &runner[..]].concat()).exits(0);
        output.says("2 of 3 mutants killed").notes("on 2 mutants the tests exit with 0 but print a failure");
    }
    folder.run(&["mutate", "--harness", "script", "--failure-pattern", ""]).exits(0).says("0 of 3 mutants killed");

    folder.edit("test/test.lua", ", os.clock(), {}", "");
    assert_eq!(statuses(&exhaustive_verdicts(&folder, &["--harness", "script"]), 2), ["Killed", "Survived"]);
    folder.edit("test/test.lua", "== 1", "== 2").run(&["test", "--harness", "script"]).exits(0).notes("`FAIL below`");
}

#[test]
fn other_words_for_a_failure_get_a_warning_and_then_a_pattern() {
    let folder = printing_project("wrong");
    let output = folder.run(&["mutate", "--harness", "script"]).exits(0).says("0 of 3 mutants killed");
    output.notes("survivors change what the tests print, such as `wrong above").notes("--failure-pattern");
    let output = folder.run(&["mutate", "--harness", "script", "--failure-pattern", "^wrong"]).exits(0);
    assert_eq!(output.says("2 of 3 mutants killed").stderr, "");
}

#[test]
fn what_the_code_under_test_prints_kills_nothing() {
    let folder = Folder::empty();
    folder.write("m.lua", "return function(n) if n < 0 then print('FAILED to pay') end end");
    let output = folder.write("test/test.lua", "dofile('m.lua')(1)").run(&["mutate", "--harness", "script"]).exits(0);
    output.says("Kill rate 0.0%").notes("survivors change what the tests print");
}

#[test]
fn a_refusal_that_a_test_ignores_still_names_the_sandbox() {
    let folder = project("return 1", "it('writes', function() io.open('report.txt', 'w'):write('ok') end)");
    folder.run(&["test"]).exits(1).says("Before that, the sandbox does not let tests write").notes("--trusted");
    folder.run(&["mutate"]).exits(1).notes("hint: the sandbox");
    folder
        .write("spec/m_spec.lua", "it('may write', function() assert(io.open('report.txt', 'w') or require('m')) end)");
    folder.run(&["test"]).exits(0).notes("may skip something, as the sandbox");
}

#[test]
fn tests_that_busted_would_not_find_get_the_options_that_run_them() {
    let folder = printing_project("FAIL");
    folder.run(&["test"]).exits(2).notes("try `--harness script`");
    folder.run(&["mutate"]).exits(2).notes("try `--harness script`");
    folder.run(&["test", "test"]).exits(1).notes("try `--harness script`");
    folder.run(&["test", "test/test.lua"]).exits(1).notes("try `--harness script`");
    folder
        .edit("test/test.lua", "'clamp.lua'", "'../clamp.lua'")
        .run(&["test", "--harness", "script"])
        .exits(1)
        .notes("`cd test`");

    folder
        .write("lua/game/shop.lua", "return 1")
        .write("checks/shop.test.lua", "it('a', function() assert(require('game.shop')) end)");
    folder.run(&["test"]).exits(2).notes("try `--tests checks --pattern test`");
    folder.run(&["test", "--tests", "checks", "--pattern", "test"]).exits(1).notes("try `--lpath 'lua/?.lua'`");
    folder.run(&["test", "--tests", "checks", "--pattern", "test", "--lpath", "lua/?.lua"]).exits(0);
}

#[test]
fn test_shows_the_first_findings_of_a_rule_and_counts_the_rest() {
    let output: Output =
        project("return 1", &"it('runs', function() require('m') end)\n".repeat(50)).run(&["test"]).exits(0);
    assert_eq!(output.notes("47 more [no-assertion]").stderr.lines().count(), 4);
}

#[test]
fn tests_that_a_spec_loads_are_not_code_that_it_has_copied() {
    let test = format!("it('adds', function() {} end)", "assert(x + 1 == y) ".repeat(9));
    let folder = project("return 1", &format!("require('spec.shared') {test}"));
    let is_flagged = |shared: &str| {
        let output = folder.write("spec/shared.lua", shared).run(&["lint", "spec/m_spec.lua"]);
        (output.stdout + &output.stderr).contains("[copied-function]")
    };
    assert!(!is_flagged(&test));
    assert!(is_flagged(&test.replace("it(", "register(")));
}

#[test]
fn red_tests_are_told_that_they_did_not_run_in_the_zone_of_tz() {
    let folder = project("return 1", "it('is in Berlin', function() assert.equal('01', os.date('%H', 0)) end)");
    let output = Output::from(folder.command(&["test"]).env("TZ", "Europe/Berlin").output().unwrap());
    output.exits(1).notes("try `--timezone Europe/Berlin`");
}
