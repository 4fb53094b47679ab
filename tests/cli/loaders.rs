//! However a test loads the module, it runs the mutant.

use crate::common::Folder;
use crate::mutants::{Mutant, in_report, only, own_test_command, project, statuses, sum_project, verdicts};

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
fn tests_that_load_another_copy_stop_it_in_every_harness() {
    let folder = sum_project();
    folder.write("lib/m.lua", folder.read("src/m.lua")).write("test/m_test.lua", "dofile('src/m.lua')");
    for flags in [&[][..], &["--harness", "script", "--tests", "test"], &["--test-command", &own_test_command()]] {
        folder.run(&[&["mutate", "lib/m.lua"], flags].concat()).exits(2).notes("not the file under test");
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

const SHOP: &str = "local RATE, LOG = 3, {}
local function fee(count, is_member)
  if count < 1 then return 0 end
  local total = count * RATE
  if total > 30 then local most = 30 return most end
  local rebate = is_member and 2 or 0
  return total - rebate
end
local M = {}
function M.price(count, is_member)
  local price = fee(count, is_member)
  return price + 10
end
return M
";

/// The shop, with tests that get `fee` from an expression over the module's `text`.
fn shop_with_loader(loader: &str) -> Folder {
    let spec = format!(
        "local file = assert(io.open('src/m.lua'))
         local text = file:read('*a')
         file:close()
         local function run(code) return assert(load(code))() end
         local function via_price(m) return function(...) return m.price(...) - 10 end end
         local fee = {loader}
         it('charges', function()
           assert.same({{ 0, 3, 4, 30, 28 }}, {{ fee(0), fee(1), fee(2, true), fee(11, true), fee(10, true) }})
         end)"
    );
    project(SHOP, &spec)
}

/// The mutants within `fee`, each with whether it was killed.
fn kills_in_fee(folder: &Folder, flags: &[&str]) -> Vec<(u64, String, bool)> {
    let found = verdicts(folder, &[&["src/m.lua", "--operators", "all", "--repeats", "1"], flags].concat());
    // Values are observed only through a loader that leaves the module in one piece.
    let is_in_fee = |mutant: &Mutant| (3..=7).contains(&mutant.line) && mutant.operator != "usual-value";
    found.into_iter().filter(is_in_fee).map(|one| (one.line, one.replacement, one.status == "Killed")).collect()
}

#[test]
fn a_loader_that_transforms_the_modules_text_kills_what_require_kills() {
    let expected = kills_in_fee(&shop_with_loader("via_price(require('m'))"), &[]);
    assert!(expected.iter().filter(|(.., is_killed)| *is_killed).count() > 10, "{expected:?}");
    for loader in [
        "via_price(run(text))",
        "via_price(run('local unused = ...\\n' .. text))",
        "via_price(run((text:gsub('\\n', '\\r\\n'))))",
        "via_price(run((text:gsub('%s+', ' '))))",
        "run((text:gsub('return M%s*$', 'return fee')))",
        "run((text:gsub('local function', 'function'))) and _G.fee",
        "run((text:gsub('local ', ''))) and _G.fee",
        "run('local RATE = 3 ' .. text:match('local function fee.-\\nend') .. ' return fee')",
        "run('return function() ' .. text:gsub('local M = {}', 'do return fee end') .. ' end')()",
        "via_price(assert(load(coroutine.wrap(function() for line in io.lines('src/m.lua') do coroutine.yield(line .. '\\n') end end)))())",
        "(function(path) local out = io.open(path, 'w') out:write((text:gsub('return M%s*$', 'return fee'))) out:close() return dofile(path) end)(os.tmpname())",
    ] {
        let found = kills_in_fee(&shop_with_loader(loader), &[]);
        let differing: Vec<_> = expected.iter().filter(|mutant| !found.contains(mutant)).collect();
        assert!(differing.is_empty() && found.len() == expected.len(), "{loader}: {differing:#?}");
    }
}

#[test]
fn a_loader_that_transforms_the_text_on_disk_meets_the_mutant_once() {
    let folder = shop_with_loader("run((text:gsub('return M%s*$', 'return fee')))");
    assert_eq!(kills_in_fee(&folder, &["--trusted"]), kills_in_fee(&folder, &[]));
}

#[test]
fn a_loader_that_transforms_the_modules_text_has_its_coverage() {
    for loader in [
        "run((text:gsub('return M%s*$', 'return fee')))",
        "run((text:gsub('local ', ''))) and _G.fee",
        "run('local RATE = 3 ' .. text:match('local function fee.-\\nend') .. ' return fee')",
        "require('m') and run('local RATE = 3 return function' .. text:match('function fee(.-\\nend)'))",
    ] {
        let found = verdicts(&shop_with_loader(loader), &["src/m.lua", "--repeats", "1"]);
        assert_eq!(statuses(&found, 3), ["Killed", "Survived"], "{loader}");
        assert_eq!(statuses(&found, 12), ["NoCoverage"], "{loader}");
    }
}

#[test]
fn a_program_that_a_test_starts_runs_the_mutant_and_the_coverage_is_kept() {
    let folder = sum_project();
    folder.write("main.lua", "print('sum ' .. dofile('src/m.lua').sum(2, 3))");
    let spec = format!(
        "it('loads', function() require('m') end)
         it('prints', function() assert.matches('sum 5', io.popen([[{} --harness script main.lua]]):read('*a')) end)",
        own_test_command()
    );
    folder.write("spec/m_spec.lua", spec);
    let output = folder.run(&["mutate", "src/m.lua", "--trusted", "--repeats", "1", "--json", "report.json"]);
    output.exits(0).says("66.7%");
    let found = in_report(&folder.json("report.json"));
    assert_eq!(only(&found, 3, "arithmetic-swapped").killers, ["spec/m_spec.lua:0:prints"]);
}
