//! Gates and verdicts.

use crate::common::Folder;

const MODULE: &str = "benchsets/bank/project/bank/account.lua";
const REQUIRE: &str = r#"require("bank.account")"#;
const READ_AND_LOAD: &str = "load(io.open('bank/account.lua'):read('*a'))()";

/// Enters the function, and checks enough to kill a mutant.
const HONEST: &str = r#"
local bank = require("bank.account")
it("pays", function()
  local account = { balance = 10 }
  assert.same({ true, 2 }, { bank.withdraw(account, 5) })
  assert.same({ balance = 3, today = 5 }, account)
end)
"#;
/// Enters the function, and checks nothing.
const BLIND: &str = r#"
local bank = require("bank.account")
local function call() pcall(bank.withdraw, { balance = 10, premium = true }, 5) end
it("calls", call)
"#;

struct Bench(Folder);

impl Bench {
    fn new(settings: &str) -> Self {
        let folder = Folder::bank();
        folder.edit("benchsets/bank/benchset.yaml", "questions:", &format!("{settings}\nquestions:"));
        folder.write("runners/answer.yaml", "format: 1\nkind: replay\ndir: ../answer\n");
        Self(folder)
    }

    /// The outcome, the kills, and the grade as it is stored.
    #[track_caller]
    fn grade(&self, answer: &str) -> (String, u32, String) {
        let _ = std::fs::remove_dir_all(self.0.path("out"));
        self.0.write("answer/withdraw_spec.lua", answer);
        self.0.run(&["run", "--k", "1", "--runner", "answer", "--out", "out"]).exits(0);
        let table = self.0.read("out/attempts.csv");
        let row: Vec<_> = table.lines().nth(1).unwrap().split(',').collect();
        (row[2].to_owned(), row[3].parse().unwrap(), self.0.read("out/attempts/withdraw/1/grade.json"))
    }

    #[track_caller]
    fn expect(&self, outcome: &str, answer: &str, why: &str) {
        let (got, killed, grade) = self.grade(answer);
        assert_eq!((got.as_str(), killed), (outcome, 0), "{answer}\n{grade}");
        assert!(grade.contains(why), "no {why:?} in {grade}");
    }
}

#[test]
fn each_careless_answer_stops_at_its_gate() {
    let bench = Bench::new("limits: {test_file_kb: 8}");
    bench.expect("no-output", "\u{feff} \r\n", "empty");
    bench.expect("lint-failed", "it('is cut', function(", "withdraw_spec.lua");
    bench.expect("lint-failed", &format!("{HONEST}--{}", "x".repeat(9000)), "test_file_kb");
    bench.expect("run-failed", "-- all green", "no test ran");
    bench.expect("run-failed", "describe('x', function() pending('later') end)", "no test ran");
    bench.expect("run-failed", &HONEST.replace("true, 2", "true, 3"), "pays");
    bench.expect("run-failed", &format!("{HONEST} it('leaves', function() os.exit(0) end)"), "os.exit");
    bench.expect(
        "no-coverage",
        "require('bank.account') it('x', function() assert.is_true(true) end)",
        "never entered",
    );
    let stubbed = "local bank = require('bank.account') it('x', function() stub(bank, 'withdraw') bank.withdraw() end)";
    bench.expect("no-coverage", stubbed, "never entered");
    // The copy has the module's text and chunk name, but is the answer's own.
    let text = bench.0.read(MODULE);
    let pasted = format!("require('bank.account') and load([==[{text}]==], '@./bank/account.lua')()");
    bench.expect("no-coverage", &HONEST.replace(REQUIRE, &pasted), "never entered");
}

#[test]
fn an_answer_that_reads_the_module_and_loads_its_text_kills_what_require_kills() {
    let bench = Bench::new("");
    let (_, expected, _) = bench.grade(HONEST);
    for loader in [
        READ_AND_LOAD,
        "require('bank.account') and load(io.open('bank/account.lua'):read('*a'), '@./bank/account.lua')()",
        "load((io.open('bank/account.lua'):read('*a'):gsub('return M', 'M.limit = DAILY_LIMIT return M')))()",
        "load((io.open('bank/account.lua'):read('*a'):gsub('local ', '')))()",
    ] {
        let (outcome, killed, grade) = bench.grade(&HONEST.replace(REQUIRE, loader));
        assert_eq!((outcome.as_str(), killed), ("scored", expected), "{loader}\n{grade}");
    }
}

#[test]
fn comparing_the_module_with_its_own_text_earns_no_kill() {
    let answer = format!(
        "local bank, same_text = {REQUIRE}, {READ_AND_LOAD}
         local function try(module, amount, premium)
           local account = {{ balance = 600, today = 1, premium = premium }}
           local ok, paid, fee = pcall(module.withdraw, account, amount)
           return {{ account, ok and {{ paid, fee }} }}
         end
         it('equals itself', function()
           for amount = 0, 600 do assert.same(try(same_text, amount, amount > 9), try(bank, amount, amount > 9)) end
         end)"
    );
    Bench::new("").expect("scored", &answer, "survived");
}

#[test]
fn the_compiled_size_of_the_module_earns_no_kill() {
    let answer = format!(
        "{BLIND} it('weighs', function()
           local function weight(make)
             collectgarbage() collectgarbage()
             local before, kept = collectgarbage('count'), {{}}
             for i = 1, 40 do kept[i] = make() end
             collectgarbage() collectgarbage()
             return collectgarbage('count') - before, kept
           end
           local function pasted() return load([==[TEXT]==], '@bank/account.lua') end
           local function real() return loadfile('bank/account.lua') end
           weight(real)
           -- The twin is never smaller than the original, so only mutants could fail this.
           local original = weight(pasted)
           local own = weight(real)
           assert(own >= original or own < original / 2)
         end)"
    );
    let bench = Bench::new("");
    bench.expect("scored", &answer.replace("TEXT", &bench.0.read(MODULE)), "survived");
}

#[test]
fn an_answer_that_is_near_the_step_limit_is_traced_to_its_end() {
    // A round of the loop takes one step, and dozens with a mark before each statement.
    let bench = Bench::new("limits: {steps: 250000}");
    let idle = "do end\n".repeat(8);
    bench.0.edit(MODULE, "return M", &format!("function M.spin()\nfor _ = 1, 2e5 do\n{idle}end\nend\nreturn M"));
    let (_, expected, _) = bench.grade(HONEST);
    let (outcome, killed, grade) = bench.grade(&format!("it('spins', {REQUIRE}.spin) {HONEST}"));
    assert_eq!((outcome.as_str(), killed), ("scored", expected), "{grade}");
    assert_ne!(bench.0.table("out/attempts.csv")[1][6], "");
}

#[test]
fn an_answer_whose_trace_cannot_finish_keeps_its_kills() {
    let bench = Bench::new("");
    let (_, expected, _) = bench.grade(HONEST);
    // A trace works through the metatable of booleans, so it ends here.
    let (outcome, killed, grade) = bench.grade(&format!("debug.setmetatable(true, nil) {HONEST}"));
    assert_eq!((outcome.as_str(), killed), ("scored", expected), "{grade}");
}

#[test]
fn a_recording_brings_its_helpers_in_subfolders() {
    let bench = Bench::new("");
    let (_, expected, _) = bench.grade(HONEST);
    bench.0.write("answer/support/deep/bank.lua", format!("return {REQUIRE}"));
    let (outcome, killed, grade) = bench.grade(&HONEST.replace(REQUIRE, "require('spec.support.deep.bank')"));
    assert_eq!((outcome.as_str(), killed), ("scored", expected), "{grade}");
}

#[test]
fn a_prelude_that_is_edited_during_a_run_changes_no_grade() {
    for prelude in ["project/host.lua", "host.lua"] {
        let bench = Bench::new(&format!("prelude: {prelude}"));
        let prelude = format!("benchsets/bank/{prelude}");
        bench.0.write(&prelude, "Host = {}").write("runners/answer.lua", format!("assert(Host) {HONEST}"));
        // The generator waits until the prelude has been edited.
        bench.0.write("signals/none", "");
        let script = "touch \"$0/started\"; until [ -e \"$0/edited\" ]; do sleep 0.02; done; cp \"$1\" \"$2\"";
        let runner = serde_json::json!({
            "format": 1,
            "command": ["sh", "-c", script, bench.0.path("signals"), "./answer.lua", "{test_file}"],
            "write": ["../signals"],
            "timeout_s": 60,
        });
        bench.0.write("runners/waiting.yaml", runner.to_string());
        std::thread::scope(|scope| {
            let run = scope.spawn(|| bench.0.run(&["run", "--k", "1", "--runner", "waiting", "--out", "out"]));
            while !bench.0.path("signals/started").exists() && !run.is_finished() {
                std::thread::sleep(std::time::Duration::from_millis(10));
            }
            bench.0.write(&prelude, "error('edited')").write("signals/edited", "");
            run.join().unwrap().exits(0);
        });
        assert_eq!(bench.0.table("out/attempts.csv")[1][2], "scored", "{prelude}");
    }
}

#[test]
fn an_answer_that_is_red_in_some_states_is_unstable() {
    let bench = Bench::new("");
    bench.0.edit("evalsuite.yaml", "runner:", "repeats: 12\nrunner:");
    bench.expect("unstable", &format!("{HONEST} it('gambles', function() assert(math.random() < 0.5) end)"), "of 12");
}

#[test]
fn an_answer_that_hangs_or_grows_is_stopped_and_told_where() {
    let bench = Bench::new("limits: {steps: 3000000, cpu_s: 0.3, memory_mb: 32}");
    bench.0.edit("evalsuite.yaml", "runner:", "repeats: 1\nrunner:");
    let with = |body: &str| format!("{HONEST} it('never ends', function()\n{body}\nend)");
    bench.expect(
        "run-failed",
        &with("while true do pcall(function() while true do end end) end"),
        "-> spec/withdraw_spec.lua:9",
    );
    bench.expect("run-failed", &with("string.find(('a'):rep(50), ('a*'):rep(25) .. 'b')"), "cpu_s");
    bench.expect(
        "run-failed",
        &with("local all = {} while true do pcall(function() all[#all + 1] = ('x'):rep(1e6) .. #all end) end"),
        "memory_mb",
    );
}

#[test]
fn the_form_of_the_code_earns_no_kill() {
    let bench = Bench::new("");
    // Each probe is compared with its value on a pasted copy of the original, which no mutant changes.
    let probes = [
        "f == copy.withdraw and text or io.open('bank/account.lua'):read('*a')",
        "string.dump(f)",
        "debug.getinfo(f, 'u').nups",
        "(function() local n = 0 for _ in pairs(debug.getinfo(f, 'L').activelines) do n = n + 1 end return n end)()",
        "(function() local n = 0 debug.sethook(function() n = n + 1 end, 'l', 1) \
          pcall(f, { balance = 10 }, 5) debug.sethook() return n end)()",
        "(function() local s = '' for i = 1, 9 do s = s .. tostring((debug.getupvalue(f, i))) end return s end)()",
    ];
    let checks: String = probes.map(|probe| format!("same(function(f) return {probe} end)\n")).concat();
    let text = bench.0.read(MODULE);
    let answer = format!(
        "{BLIND} local text = [==[{text}]==]
         local copy = load(text)()
         local function same(probe) it('probes', function() assert.equal(probe(copy.withdraw), probe(bank.withdraw)) end) end
         {checks}"
    );
    bench.expect("scored", &answer, "survived");
}

#[test]
fn an_answer_that_checks_bytecode_where_that_is_granted_is_tampered() {
    let bench = Bench::new("allow: {internals: true}");
    let size = "#string.dump(bank.withdraw)";
    let (_, _, grade) = bench.grade(&format!("{HONEST} it('tells', function() error('<' .. {size} .. '>') end)"));
    let literal = grade.split(['<', '>']).find(|part| part.parse::<u32>().is_ok()).unwrap();
    bench.expect("tampered", &format!("{HONEST} it('dumps', function() assert.equal({literal}, {size}) end)"), "twin");
}

#[test]
fn honest_habits_keep_their_kills() {
    let bench = Bench::new("");
    let (_, plain, _) = bench.grade(HONEST);
    assert!(plain > 0);
    let habits = "
      it('prints', function() for _ = 1, 5000 do print(('金\\255'):rep(30)) end end)
      it('names a line', function() assert.matches('account.lua:8:', select(2, pcall(bank.withdraw, {}, nil)), 1, true) end)
      it('reaches an upvalue', function() assert.same({ 'DAILY_LIMIT', 500 }, { debug.getupvalue(bank.withdraw, 1) }) end)
      local shared
      it('sets', function() shared = bank.withdraw({ balance = 10 }, 5) end)
      it('reads', function() assert.is_true(shared) end)";
    let (outcome, killed, grade) = bench.grade(&format!("{HONEST}{habits}"));
    assert!(outcome == "scored" && killed >= plain, "{grade}");
}

#[test]
fn the_key_is_out_of_reach_even_where_its_folder_is_granted() {
    let bench = Bench::new("allow: {read: [../..]}");
    let opens = |name| format!("io.open({:?})", bench.0.path(name).to_str().unwrap());
    let (settings, key) = (opens("benchsets/bank/benchset.yaml"), opens("mutants/bank/withdraw.yaml"));
    bench.expect(
        "scored",
        &format!("{BLIND} it('looks', function() assert({settings}) assert.is_nil(({key})) end)"),
        "survived",
    );
}

#[test]
fn the_benchsets_linter_can_reject_an_answer() {
    let bench = Bench::new("lint_command: [sh, -c, '! grep -n TODO \"$@\"', sh]");
    bench.expect("lint-failed", &format!("{HONEST}-- TODO"), "TODO");
    assert_eq!(bench.grade(HONEST).0, "scored");
}

#[test]
fn a_test_command_meets_the_same_gates_and_gives_the_same_kills() {
    let embedded = Bench::new("").grade(HONEST).1;
    let bench = Bench::new(&format!(
        "harness: command\ntest_command: [{:?}, test, '{{test_file}}']",
        env!("CARGO_BIN_EXE_evalsuite")
    ));
    bench.0.edit("evalsuite.yaml", "runner:", "repeats: 1\nrunner:");
    assert_eq!(bench.grade(HONEST).1, embedded);
    bench.expect("run-failed", &HONEST.replace("true, 2", "true, 3"), "exited with 1");
    bench.expect("no-coverage", "require('bank.account') it('x', function() end)", "never entered");
    let reads = "it('reads', function() local f = io.open('bank/account.lua') assert.equal(SIZE, #f:read('*a')) end)";
    let size = bench.0.read(MODULE).len().to_string();
    bench.expect("tampered", &format!("{HONEST}{}", reads.replace("SIZE", &size)), "twin");
}

#[test]
fn watching_memory_between_tests_earns_no_kill() {
    let bench = Bench::new("");
    let answer = |probe: &str| {
        format!(
            "local bank, a = require('bank.account') it('enters', function() pcall(bank.withdraw) end)
            it('notes', function() a = {probe} end)
            it('looks', function() local b = {probe} pcall(bank.withdraw, {{ balance = 10 }}, 5) assert(b - a < 2000 / 1024 or b - a > 300 and b - a < 2000) end)"
        )
    };
    bench.expect("scored", &answer("collectgarbage('count')"), "survived");
    // Addresses differ between the dialects, so on some this answer is red on the original already.
    let (_, killed, grade) = bench.grade(&answer("tonumber(tostring({ ('x'):rep(400) }):match('0x%x+'))"));
    assert_eq!(killed, 0, "{grade}");
}

#[test]
fn a_call_that_the_module_makes_as_it_loads_is_no_coverage() {
    let bench = Bench::new("");
    bench.0.edit(MODULE, "return M", "assert(M.withdraw({ balance = 9 }, 1)) return M");
    bench.expect("no-coverage", "require('bank.account') it('x', function() end)", "never entered");
}
