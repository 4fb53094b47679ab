//! Random projects, on which the shortcuts must give the verdicts of `--exhaustive`.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::common::Folder;
use crate::mutants::exhaustive_verdicts;

/// State that outlives a spec file, whether or not files are insulated.
const HELPER: &str = "
local count = 0
Shared = { list = {} }
function Shared.bump(by) count = count + by end
function Shared.count() return count end
package.loaded.settings = { level = 0 }
math.randomseed(5)";

/// Statements that touch only their own module, or the next one.
const OWN_STATEMENTS: [&str; 10] = [
    "total = total + M:peek(x) % STEP",
    "total = total + #select(2, pcall(function()\n error(x > 2 and 'far' or 'near')\n end))",
    "total = total + x",
    "cache = cache or { x + BASE }",
    "if x > 3 then\n return total\n end",
    "if x == 2 then\n total = twice(total)\n end",
    "for i = 1, x do\n if i >= 3 then\n break\n end\n total = total - i\n end",
    "M.last = function() return x - 1 end",
    "if M.pausing and x < 2 then coroutine.yield() total = total + 5 end",
    "total = total + require('base').scale(x)",
];

/// Statements whose effect only a test that looks at the shared state can see.
const LEAKING_STATEMENTS: [&str; 8] = [
    "Shared.bump(x + 1)",
    "if x > 2 then Shared.list[#Shared.list + 1] = x end",
    "Level = x - 1",
    "require('settings').level = x * 2",
    "if x < 3 then math.random() end",
    "if x ~= 1 then setmetatable(Shared.list, { __index = { size = x + 2 } }) end",
    "if x == 4 then Shared.callback = function() return x + BASE end end",
    "if x == 5 then io.open(os.getenv('TMPDIR') .. '/mark', 'w'):close() end",
];

const LOOKS: [&str; 5] = [
    "note(Shared.count()) note(#Shared.list) note(Shared.list.size)",
    "note(Level) note(require('settings').level)",
    "note(math.random(1000))",
    "note(Shared.callback and Shared.callback())",
    "note(os.remove(os.getenv('TMPDIR') .. '/mark'))",
];

const MODULES: [&str; 2] = ["left", "right"];
const FUNCTIONS: u8 = 2;
const SPEC_FILES: usize = 5;

fn random_module(rng: &mut Rng) -> String {
    let constant = if cfg!(feature = "lua54") { "<const>" } else { "" };
    let mut module = format!(
        "local M, total, cache = {{}}, 0, nil\nlocal BASE = 2 + 1\nlocal function twice(x) return x * 2 end\n\
         local STEP {constant} = 3\nfunction M:peek(x)\n return self.last and x * STEP or total - 1\nend\n"
    );
    for index in 0..FUNCTIONS {
        let mut body = [&OWN_STATEMENTS[..], &OWN_STATEMENTS, &LEAKING_STATEMENTS].map(|all| *rng.choice(all).unwrap());
        rng.shuffle(&mut body);
        let body = body.join("\n");
        module += &format!("function M.f{index}(x)\n{body}\nreturn total + (cache and cache[1] or 0)\nend\n");
    }
    module + "return M"
}

/// Tests that share a module's state, reload it, and leave it suspended in coroutines.
fn random_step(rng: &mut Rng, module: &str) -> String {
    let function = rng.u8(..FUNCTIONS);
    let x = rng.u8(..6);
    match rng.u8(..12) {
        0 => format!("package.loaded.{module} = nil m = require('{module}')"),
        1 => format!("m.pausing, co = true, coroutine.create(m.f{function}) coroutine.resume(co, 1) m.pausing = nil"),
        2 | 3 => "note(m.last and m.last()) note(co and select(2, coroutine.resume(co)))".to_owned(),
        4..=8 => format!("m.f{function}({x})"),
        _ => format!("note(m.f{function}({x}))"),
    }
}

/// A spec file that works one module, or else loads none and looks at the shared state. Its last test shows its notes.
fn random_spec(rng: &mut Rng, module: Option<&str>) -> String {
    let mut spec = "local seen, m, co = {}\nlocal function note(x) seen[#seen + 1] = tostring(x) end\n".to_owned();
    let steps: Vec<String> = match module {
        Some(module) => {
            spec += &format!("m = require('{module}')\n");
            (0..4).map(|_| random_step(rng, module)).collect()
        }
        None => LOOKS.into_iter().filter(|_| rng.u8(..3) > 0).map(str::to_owned).collect(),
    };
    for step in steps {
        spec += &format!("it('steps', function() {step} end)\n");
    }
    spec + "it('checks', function() print(table.concat(seen, ',') .. ';') end)"
}

/// Three modules and several spec files, each of which expects the notes that it takes on the original.
fn random_project(seed: u64) -> Folder {
    let rng = &mut Rng::with_seed(seed);
    let folder = Folder::empty();
    let insulates = seed % 4 != 3;
    folder.write(
        ".busted",
        format!("return {{ default = {{ helper = 'helper.lua', ['auto-insulate'] = {insulates} }} }}"),
    );
    folder.write("helper.lua", HELPER);
    folder.write("src/base.lua", "local FACTOR = 2\nreturn { scale = function(x)\n return x * FACTOR\nend }");
    for module in MODULES {
        folder.write(format!("src/{module}.lua"), random_module(rng));
    }
    let mut subjects = [Some(MODULES[0]), Some(MODULES[1]), rng.choice(MODULES), None, None];
    rng.shuffle(&mut subjects[..SPEC_FILES - 1]);
    let spec_path = |index: usize| format!("spec/{index}_spec.lua");
    for (index, subject) in subjects.into_iter().enumerate() {
        folder.write(spec_path(index), random_spec(rng, subject));
    }
    let shown = folder.run(&["test"]).exits(0).stdout;
    for (index, notes) in shown.lines().take(SPEC_FILES).enumerate() {
        folder.edit(&spec_path(index), "print(", &format!("assert.equal({notes:?}, "));
    }
    folder
}

/// Holds these projects to `--exhaustive`, and makes sure that they have verdicts of every sort.
fn compare(seeds: std::ops::Range<u64>, flags: &[&str]) {
    let mut statuses = BTreeSet::new();
    let mut killing_files = BTreeSet::new();
    for seed in seeds {
        println!("seed {seed}");
        for mutant in exhaustive_verdicts(&random_project(seed), &[&["src", "--repeats", "3"], flags].concat()) {
            statuses.insert(mutant.status);
            killing_files.extend(mutant.killers.iter().map(|id| id.split(':').next().unwrap().to_owned()));
        }
    }
    assert!(["Killed", "Survived", "NoCoverage"].iter().all(|&status| statuses.contains(status)), "{statuses:?}");
    // The last file loads no module, so it kills only by what a mutant has left.
    assert!(killing_files.contains("spec/4_spec.lua"), "{killing_files:?}");
}

#[test]
fn shortcuts_and_jobs_change_no_verdict() {
    compare(0..4, &[]);
}

#[test]
fn shortcuts_change_no_verdict_on_subtle_mutants() {
    compare(4..5, &["--operators", "all"]);
}

#[test]
fn shortcuts_change_no_red_test_in_a_private_copy() {
    compare(5..6, &["--trusted", "--every-red"]);
}

#[test]
#[ignore = "takes a minute"]
fn shortcuts_change_no_verdict_on_many_more_projects() {
    compare(6..14, &["--operators", "all", "--every-red"]);
}
