//! What is a kill, what is a miss, and what is neither.

use crate::common::Folder;
use crate::mutants::{in_report, only, own_test_command, project, statuses, sum_project, verdicts};

#[test]
fn nothing_is_left_for_the_next_execution() {
    let spec = "local m = require('m') it('is the first', function()
        assert.is_nil(_G.seen) _G.seen = true
        local mark = os.tmpname() .. '.mark'
        assert.is_nil((io.open(mark))) assert(io.open(mark, 'w')):close()
        pcall(m.sum, 1, 2) end)";
    let folder = sum_project();
    folder.write("spec/m_spec.lua", spec);
    assert_eq!(statuses(&verdicts(&folder, &["src/m.lua"]), 3), ["Survived"]);
}

#[test]
fn a_mutant_that_is_red_only_by_luck_is_no_kill() {
    let folder = sum_project();
    folder.edit("spec/m_spec.lua", "assert.equal(5, m.sum(2, 3))", "assert(m.sum(2, 3) == 5 or math.random() < 0.5)");
    let found = verdicts(&folder, &["src/m.lua", "--repeats", "12"]);
    assert_eq!(statuses(&found, 3), ["Survived"]);
    assert!(only(&found, 3, "arithmetic-swapped").reason.starts_with("flaky"));
}

#[test]
fn an_execution_that_is_killed_from_outside_is_repeated_and_no_kill() {
    let (folder, marks) = (sum_project(), Folder::empty());
    // Under the mutant the test has its own process killed, once.
    let kill = format!("mkdir '{}' && kill -9 $PPID", marks.path("once").display());
    let body = format!("if m.sum(2, 3) ~= 5 then os.execute({kill:?}) end");
    folder.edit("spec/m_spec.lua", "assert.equal(5, m.sum(2, 3))", &body);
    assert_eq!(statuses(&verdicts(&folder, &["src/m.lua", "--trusted", "--repeats", "1"]), 3), ["Survived"]);
    assert!(marks.path("once").exists());
}

#[test]
fn a_mutant_that_never_ends_is_a_timeout_and_a_slow_suite_is_not() {
    let module = "return function(n)\n  local i, unused = 0, true\n  while i < n do\n    i = i + 1\n  end\nend";
    let folder = project(module, "it('ends', function() for _ = 1, 2e6 do end require('m')(7) end)");
    let found = verdicts(&folder, &["src/m.lua", "--repeats", "1"]);
    assert_eq!(only(&found, 4, "arithmetic-swapped").reason, "killed by `ends` (steps)");
    assert_eq!(only(&found, 4, "arithmetic-swapped").status, "Timeout");
    assert_eq!(statuses(&found, 2), ["Survived"]);
}

#[test]
fn a_mutant_is_killed_at_the_memory_limit_and_survives_below_it() {
    let module = "return function(is_huge)\n  if is_huge == true then return ('x'):rep(12e6) .. 'y' end\nend";
    let folder = project(module, "it('calls', function() pcall(require('m'), false) end)");
    let reason = |limit| {
        let found = verdicts(&folder, &["src/m.lua", "--operators", "comparison-negated", "--limit", limit]);
        only(&found, 2, "comparison-negated").reason.clone()
    };
    assert_eq!(reason("memory_mb=16"), "killed by `calls` (memory)");
    assert_eq!(reason("memory_mb=128"), "survived");
}

#[test]
fn a_mutant_that_only_turns_every_test_pending_survives() {
    let spec = "it('trades', function() if not require('m').is_open then pending('the market is closed') end end)";
    assert_eq!(statuses(&verdicts(&project("return { is_open = true }", spec), &["src/m.lua"]), 1), ["Survived"]);
}

/// A mutant of line 2 makes the module do `deed`, which no test checks. The test kills those of line 3.
fn project_whose_mutant_does(deed: &str) -> Folder {
    let module = format!("return function(n, is_loud)\n  if is_loud == true then {deed} end\n  return n * 2\nend");
    project(&module, "it('doubles', function() assert.equal(6, require('m')(3, false)) end)")
}

const TWO_MUTANTS: [&str; 3] = ["src/m.lua", "--operators", "comparison-negated,arithmetic-swapped"];

#[test]
fn a_mutant_that_the_sandbox_refuses_has_no_verdict_and_survives_without_the_sandbox() {
    for deed in ["assert(io.open('audit.log', 'w')):close()", "os.execute('true')", "pcall(os.execute, 'true')"] {
        let folder = project_whose_mutant_does(deed);
        let found = verdicts(&folder, &TWO_MUTANTS);
        assert_eq!((statuses(&found, 2), statuses(&found, 3)), (vec!["RuntimeError"], vec!["Killed"]), "{deed}");
        assert!(only(&found, 2, "comparison-negated").reason.contains("--trusted"));
        assert_eq!(statuses(&verdicts(&folder, &[&TWO_MUTANTS[..], &["--trusted"]].concat()), 2), ["Survived"]);
    }
}

#[test]
fn a_refusal_that_the_original_meets_too_takes_no_verdict_away() {
    let folder = sum_project();
    folder.edit("spec/m_spec.lua", "assert.equal", "pcall(os.execute, 'true') assert.equal");
    assert_eq!(statuses(&verdicts(&folder, &["src/m.lua"]), 3), ["Killed"]);
}

#[test]
fn a_mutant_without_a_verdict_is_listed_and_the_others_decide_the_floor_if_they_can() {
    let folder = project_whose_mutant_does("os.execute('true')");
    let mutate = |flags: &[&str]| folder.run(&[&["mutate"], &TWO_MUTANTS[..], flags].concat());
    let output = mutate(&["--min-kill-rate", "50", "--html", "report.html"]).exits(0);
    output.says("comparison-negated has no verdict").says("1 of 1 mutant killed; 1 more without a verdict");
    assert!(folder.read("report.html").contains("has no verdict"));
    mutate(&["--min-kill-rate", "51"]).exits(3).notes("decide whether the floor");
    let alone = folder.run(&["mutate", "src/m.lua", "--operators", "comparison-negated"]);
    alone.exits(3).says("Kill rate unknown").notes("no mutant has a verdict");
}

#[test]
fn a_mutant_that_waits_for_ever_has_no_verdict_and_the_others_have_theirs() {
    let folder = project_whose_mutant_does("os.execute('sleep 600')");
    // The command reads the module instead of running it, so that it is far quicker than the limit on any machine.
    let command = "if grep -q '~=' src/m.lua; then sleep 600; fi; head -c6 src/m.lua | grep -q return && grep -q 'n [*] 2' src/m.lua";
    for harness in [&["--trusted"][..], &["--test-command", command]] {
        let limited = ["--repeats", "1", "--limit", "wall_s=1", "--limit", "cpu_floor_s=0.4", "--json", "report.json"];
        folder.run(&[&["mutate"], &TWO_MUTANTS[..], &limited, harness].concat()).exits(0).says("`wall_s`");
        let found = in_report(&folder.json("report.json"));
        assert_eq!((statuses(&found, 2), statuses(&found, 3)), (vec!["RuntimeError"], vec!["Killed"]));
    }
}

#[test]
fn a_command_that_is_judged_by_what_it_prints_is_known_to_load_the_file() {
    let folder = Folder::empty();
    folder.write("m.lua", "return function(n)\n  return n + 1\nend");
    folder.write("check.lua", "print(dofile('m.lua')(2) == 3 and 'fine' or 'BAD')");
    let command = format!("! {} --harness script check.lua | grep -q -e BAD -e ^Error", own_test_command());
    assert_eq!(statuses(&verdicts(&folder, &["m.lua", "--repeats", "1", "--test-command", &command]), 2), ["Killed"]);
}

#[test]
fn an_original_that_turns_red_later_is_named_and_gives_no_verdict() {
    // With one repeat the original runs first, then its trace, and then the execution that stands beside the mutants.
    let (folder, marks) = (sum_project(), Folder::empty());
    let spec = format!(
        "it('wears out', function()
           local marks = assert(io.open([[{}]], 'a+'))
           marks:write('x')
           marks:seek('set')
           assert(#marks:read('*a') <= 2)
         end)",
        marks.path("runs").display()
    );
    folder.write("spec/a_spec.lua", spec);
    let output = folder.run(&["mutate", "src/m.lua", "--trusted", "--repeats", "1", "--json", "report.json"]);
    output.exits(1).notes("green on the original at first, and later red at `wears out`");
    assert!(!folder.path("report.json").exists());

    let once = format!("mkdir '{}'", marks.path("once").display());
    let output = folder.run(&["mutate", "src/m.lua", "--repeats", "1", "--test-command", &once]);
    output.exits(1).notes("green on the original at first, and later red at `mkdir");
}
