//! The `mutate` command.

use std::collections::BTreeMap;

use crate::common::Folder;

const MODULE: &str = "benchsets/bank/project/bank/account.lua";

/// Each mutant's line, operator and status, in the order of the source.
#[track_caller]
fn verdicts(folder: &Folder, arguments: &[&str]) -> Vec<(u64, String, String)> {
    folder.run(&[&["mutate", "--json", "report.json"], arguments].concat()).exits(0);
    let report = folder.json("report.json");
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    let mutants = report["files"].as_object().unwrap().values().flat_map(|file| file["mutants"].as_array().unwrap());
    mutants
        .map(|m| (m["location"]["start"]["line"].as_u64().unwrap(), text(&m["mutatorName"]), text(&m["status"])))
        .collect()
}

fn statuses(verdicts: &[(u64, String, String)], line: u64) -> Vec<&str> {
    let mut found: Vec<_> = verdicts.iter().filter(|mutant| mutant.0 == line).map(|mutant| &*mutant.2).collect();
    found.dedup();
    found
}

fn project(module: &str, spec: &str) -> Folder {
    let folder = Folder::empty();
    folder.write("src/m.lua", module).write("spec/m_spec.lua", spec);
    folder
}

fn sum_project() -> Folder {
    let module = "local M = {}\nfunction M.sum(a, b)\n  return a + b\nend\nfunction M.less(a, b)\n  return a < b\nend\nreturn M\n";
    project(module, "local m = require('m') it('sums', function() assert.equal(5, m.sum(2, 3)) end)")
}

#[test]
fn survivors_are_listed_and_only_a_floor_fails() {
    let folder = sum_project();
    folder.run(&["mutate", "src/m.lua"]).exits(0).says("a <= b");
    folder.run(&["mutate", "src/m.lua", "--min-kill-rate", "50"]).exits(1).notes("under the floor");
    folder.run(&["mutate", "src/m.lua", "--function", "M.sum", "--min-kill-rate", "100"]).exits(0);
    let found = verdicts(&folder, &["src/m.lua"]);
    assert_eq!((statuses(&found, 3), statuses(&found, 6)), (vec!["Killed"], vec!["NoCoverage"]));
}

#[test]
fn every_loader_serves_the_mutant() {
    for loader in ["require('m')", "dofile('src/m.lua')", "loadfile('./spec/../src/m.lua')()", "dofile('link/m.lua')"] {
        let folder = sum_project();
        std::os::unix::fs::symlink("src", folder.path("link")).unwrap();
        folder.edit("spec/m_spec.lua", "require('m')", loader);
        assert_eq!(statuses(&verdicts(&folder, &["src/m.lua"]), 3), ["Killed"], "{loader}");
    }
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
        for (_, operator, status) in verdicts(&folder, &["bank/account.lua", "--function", "M.withdraw"]) {
            *tally.entry((operator, status)).or_insert(0) += 1;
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
fn load_time_and_cached_faults_are_killed() {
    let module = "local M, cache = {}, nil\nlocal RATE = 1 + 2\nfunction M.rate() return RATE end\nfunction M.get()\n  \
                  if cache then return cache end\n  cache = { 4 * 5 }\n  return cache\nend\nreturn M";
    let spec = "local m = require('m') it('warms', function() m.get() end) it('waits', function() end)
                it('checks', function() assert.same({ 3, 20 }, { m.rate(), m.get()[1] }) end)";
    let found = verdicts(&project(module, spec), &["src/m.lua"]);
    assert_eq!((statuses(&found, 2), statuses(&found, 6)), (vec!["Killed"], vec!["Killed"]));
}

#[test]
fn code_that_runs_only_in_a_finalizer_is_still_tested() {
    let module = "local M = { open = 1 }\nfunction M.release()\n M.open = M.open - 1\nend\nreturn M";
    let spec = "local m = require('m') it('waits', function() end) it('releases', function()
        local function make() if newproxy then getmetatable(newproxy(true)).__gc = m.release else setmetatable({}, { __gc = m.release }) end end
        make() collectgarbage() collectgarbage() assert.equal(0, m.open) end)";
    assert_eq!(statuses(&verdicts(&project(module, spec), &["src/m.lua"]), 3), ["Killed"]);
}

#[test]
fn a_mutant_that_is_too_slow_only_by_chance_gets_the_exhaustive_verdict() {
    let module = "return function(n)\n for _ = 1, n do\n break\n end\nend";
    let folder = project(module, "it('waits', function() require('m')(math.random() < 0.5 and 200000 or 9000000) end)");
    for seed in ["0", "1", "2", "3", "4", "5"].into_iter().filter(|_| !cfg!(feature = "luajit")) {
        let arguments = ["src/m.lua", "--seed", seed, "--exhaustive"];
        assert_eq!(verdicts(&folder, &arguments[..3]), verdicts(&folder, &arguments));
    }
}

#[test]
fn a_file_without_tests_is_not_taken_for_one_with_an_installed_copy() {
    let folder = sum_project();
    folder.write("src/bag/init.lua", "return {}").write("src/mail/init.lua", "return 1 + 2\n");
    folder
        .write("spec/bag_spec.lua", "require('bag')")
        .run(&["mutate", "src"])
        .exits(0)
        .notes("no test loads src/mail");
    folder.write("pr.diff", "--- /dev/null\n+++ b/src/mail/init.lua\n@@ -0,0 +1 @@\n+return 1 + 2\n");
    folder.run(&["mutate", "--in-diff", "pr.diff", "--min-kill-rate", "1"]).exits(1).notes("under the floor");
}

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
fn a_mutant_that_never_ends_or_takes_all_memory_is_killed_and_a_slow_suite_is_not() {
    let module =
        "return function(n)\n  local all, i = {}, 0\n  while i ~= n do\n    all[#all + 1], i = {},\n i + 1\n  end\nend";
    let found = verdicts(
        &project(module, "it('ends', function() for _ = 1, 2e6 do end require('m')(7) end)"),
        &["src/m.lua", "--repeats", "1", "--limit", "memory_mb=16"],
    );
    assert!(
        found.iter().any(|(line, _, status)| *line == 5 && ["Timeout", "Killed"].contains(&&**status)),
        "{found:?}"
    );
    assert_eq!(statuses(&found, 3), ["Survived"]);
}

#[test]
fn a_mutant_that_is_red_only_by_luck_is_no_kill() {
    let folder = sum_project();
    folder.edit("spec/m_spec.lua", "assert.equal(5, m.sum(2, 3))", "assert(m.sum(2, 3) == 5 or math.random() < 0.5)");
    assert_eq!(statuses(&verdicts(&folder, &["src/m.lua", "--repeats", "12"]), 3), ["Survived"]);
    assert!(folder.read("report.json").to_lowercase().contains("flaky"));
}

/// A random program whose tests share its state, reload it, and leave it suspended in coroutines.
fn random_project(rng: &mut fastrand::Rng) -> Folder {
    let mut module =
        "local M, total, cache = {}, 0, nil\nlocal BASE = 2 + 1\nlocal function twice(x) return x * 2 end\n".to_owned();
    let constant = if cfg!(feature = "lua54") { "<const>" } else { "" };
    module +=
        &format!("local STEP {constant} = 3\nfunction M:peek(x)\n return self.last and x * STEP or total - 1\nend\n");
    let statements = [
        "total = total + M:peek(x) % STEP",
        "total = total + #select(2, pcall(function()\n error(x > 2 and 'far' or 'near')\n end))",
        "total = total + x",
        "cache = cache or { x + BASE }",
        "if x > 3 then\n return total\n end",
        "if x == 2 then\n total = twice(total)\n end",
        "for i = 1, x do\n if i >= 3 then\n break\n end\n total = total - i\n end",
        "M.last = function() return x - 1 end",
        "if M.pausing and x < 2 then coroutine.yield() total = total + 5 end",
    ];
    for index in 0..4 {
        let body: Vec<_> = (0..3).map(|_| rng.choice(statements).unwrap()).collect();
        module +=
            &format!("function M.f{index}(x)\n{}\nreturn total + (cache and cache[1] or 0)\nend\n", body.join("\n"));
    }
    let mut spec =
        "local m, seen, co = require('m'), {}\nlocal function note(x) seen[#seen + 1] = tostring(x) end\n".to_owned();
    for _ in 0..8 {
        let (f, x) = (rng.u8(..4), rng.u8(..6));
        let body = match rng.u8(..12) {
            0 => "package.loaded.m = nil m = require('m')".to_owned(),
            1 => format!("m.pausing, co = true, coroutine.create(m.f{f}) coroutine.resume(co, 1) m.pausing = nil"),
            2 | 3 => "note(m.last and m.last()) note(co and select(2, coroutine.resume(co)))".to_owned(),
            4 | 5 => format!("m.f{f}({x})"),
            _ => format!("note(m.f{f}({x}))"),
        };
        spec += &format!("it('steps', function() {body} end)\n");
    }
    let folder =
        project(&(module + "return M"), &format!("{spec} it('shows', function() print(table.concat(seen, ',')) end)"));
    let shown = folder.run(&["test"]).exits(0).stdout;
    let expected = shown.lines().next().unwrap();
    folder.write(
        "spec/m_spec.lua",
        format!("{spec} it('checks', function() assert.equal({expected:?}, table.concat(seen, ',')) end)"),
    );
    folder
}

#[test]
fn shortcuts_and_jobs_change_no_verdict() {
    let mut seen = std::collections::BTreeSet::new();
    for seed in 0..12 {
        let folder = random_project(&mut fastrand::Rng::with_seed(seed));
        let slow = verdicts(&folder, &["src/m.lua", "--repeats", "1", "--exhaustive", "--jobs", "1"]);
        assert_eq!(verdicts(&folder, &["src/m.lua", "--repeats", "1", "--jobs", "3"]), slow, "seed {seed}");
        seen.extend(slow.into_iter().map(|mutant| mutant.2));
    }
    assert!(["Killed", "Survived", "NoCoverage"].iter().all(|status| seen.contains(*status)), "{seen:?}");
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
fn red_tests_stop_it() {
    let folder = sum_project();
    folder.edit("spec/m_spec.lua", "equal(5", "equal(6");
    folder.run(&["mutate", "src/m.lua"]).exits(1).notes("red on the original").notes("sums");
}

fn own_test_command() -> String {
    format!("'{}' test", env!("CARGO_BIN_EXE_evalsuite"))
}

#[test]
fn tests_that_load_another_copy_stop_it_in_every_harness() {
    let folder = sum_project();
    folder.write("lib/m.lua", folder.read("src/m.lua")).write("test/m_test.lua", "dofile('src/m.lua')");
    for flags in [&[][..], &["--harness", "script", "--tests", "test"], &["--test-command", &own_test_command()]] {
        folder.run(&[&["mutate", "lib/m.lua"], flags].concat()).exits(2).notes("not the file under test");
    }
}

#[test]
fn every_harness_gives_the_same_kills_and_leaves_the_project_alone() {
    let folder = sum_project();
    folder
        .write("test/a_test.lua", "os.exit(0)")
        .write("test/m_test.lua", "os.exit(dofile('src/m.lua').sum(2, 3) - 5)");
    let before = folder.read("src/m.lua");
    let command = format!("test ! -e litter && touch litter && {} && rm spec/m_spec.lua", own_test_command());
    for flags in [&["--harness", "script", "--tests", "test"][..], &["--test-command", &command]] {
        let found = verdicts(&folder, &[&["src/m.lua", "--repeats", "2"], flags].concat());
        assert_eq!(statuses(&found, 3), ["Killed"]);
        assert!(!statuses(&found, 6).contains(&"Killed"));
    }
    assert!(folder.read("src/m.lua") == before && !folder.path("litter").exists());
}

#[test]
fn a_folder_gives_its_own_code_and_names_what_is_unloaded_or_broken() {
    let folder = sum_project();
    folder.write("src/unused.lua", "return 1 + 1").write("src/broken.lua", "return (");
    folder.run(&["mutate", "."]).exits(0).notes("no test loads src/unused.lua").notes("broken.lua");
    verdicts(&folder, &["."]);
    let files = folder.json("report.json")["files"].as_object().unwrap().keys().cloned().collect::<Vec<_>>();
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
        assert!(!found.is_empty() && found.iter().all(|mutant| mutant.0 == 3), "{found:?}");
    }
    assert_eq!(verdicts(folder.write("pr.diff", ""), &["src", "--in-diff", "pr.diff", "--min-kill-rate", "90"]), []);
    folder.write("pr.diff", diff.replace("a + b", "a * b"));
    folder.run(&["mutate", "src", "--in-diff", "pr.diff"]).exits(2).notes("src/m.lua:3");
    folder.write("pr.diff", "not a diff").run(&["mutate", "src", "--in-diff", "pr.diff"]).exits(2).notes("pr.diff");
}
