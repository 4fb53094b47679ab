//! Gates and verdicts.

use crate::common::Folder;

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
    let copy = "load(io.open('bank/account.lua'):read('*a'), '@./bank/account.lua')()";
    bench.expect(
        "no-coverage",
        &HONEST.replace(r#"require("bank.account")"#, &format!("require('bank.account') and {copy}")),
        "never entered",
    );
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
    // Each probe is compared with its value on a copy of the original, which a test can always get.
    let probes = [
        "io.open('bank/account.lua'):read('*a')",
        "string.dump(f)",
        "debug.getinfo(f, 'u').nups",
        "(function() local n = 0 for _ in pairs(debug.getinfo(f, 'L').activelines) do n = n + 1 end return n end)()",
        "(function() local n = 0 debug.sethook(function() n = n + 1 end, 'l', 1) \
          pcall(f, { balance = 10 }, 5) debug.sethook() return n end)()",
        "(function() local s = '' for i = 1, 9 do s = s .. tostring((debug.getupvalue(f, i))) end return s end)()",
    ];
    let checks: String = probes.map(|probe| format!("same(function(f) return {probe} end)\n")).concat();
    let answer = format!(
        "{BLIND} local copy = load(io.open('bank/account.lua'):read('*a'))()
         local function same(probe) it('probes', function() assert.equal(probe(copy.withdraw), probe(bank.withdraw)) end) end
         {checks}"
    );
    bench.expect("scored", &answer, "survived");
}

#[test]
fn an_answer_that_checks_bytecode_where_that_is_granted_is_tampered() {
    let check = "it('dumps', function()
      local copy = load(io.open('bank/account.lua'):read('*a'), debug.getinfo(bank.withdraw, 'S').source)()
      assert.equal(#string.dump(copy.withdraw), #string.dump(bank.withdraw)) end)";
    Bench::new("allow: {internals: true}").expect("tampered", &format!("{HONEST}{check}"), "twin");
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
    let size = bench.0.read("benchsets/bank/project/bank/account.lua").len().to_string();
    bench.expect("tampered", &format!("{HONEST}{}", reads.replace("SIZE", &size)), "twin");
}

#[test]
fn watching_memory_between_tests_earns_no_kill() {
    let bench = Bench::new("");
    for probe in ["collectgarbage('count')", "tonumber(tostring({ ('x'):rep(400) }):match('0x%x+'))"] {
        let answer = format!(
            "local bank, a = require('bank.account') it('enters', function() pcall(bank.withdraw) end)
            it('notes', function() a = {probe} end)
            it('looks', function() local b = {probe} pcall(bank.withdraw, {{ balance = 10 }}, 5) assert(b - a < 2000 / 1024 or b - a > 300 and b - a < 2000) end)"
        );
        assert_eq!(bench.grade(&answer).1, 0, "{answer}");
    }
}

#[test]
fn a_call_that_the_module_makes_as_it_loads_is_no_coverage() {
    let bench = Bench::new("");
    bench.0.edit(
        "benchsets/bank/project/bank/account.lua",
        "return M",
        "assert(M.withdraw({ balance = 9 }, 1)) return M",
    );
    bench.expect("no-coverage", "require('bank.account') it('x', function() end)", "never entered");
}
