//! A bank with two questions, and a stand-in for an agent that notes each of its launches.

use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use crate::common::{Folder, Output, WEAK};

pub const SETTINGS: &str = "benchsets/bank/benchset.yaml";
pub const PRICES: &str = "benchsets/bank/project/bank/price.lua";
pub const PRICE_REFERENCE: &str = "mutants/bank/reference/price_spec.lua";
pub const RUNNER: &str = "runners/agent.yaml";

const PRICE: &str = "local M, base = {}, 200
function M.price(count)
  if count > 10 then
    return count * base - 100
  end
  return count * base
end
return M
";
const PRICE_TESTS: &str = "it('has a rebate above ten', function()
  local price = require('bank.price').price
  assert.same({ 2000, 2100 }, { price(10), price(11) })
end)
";

/// What a script can call. `$1` is the question, `$2` the attempt's number, and `$N` counts the launches.
const COMMANDS: &str = r#"
echo "$1/$2" >>"$OUT/launches"; N=$(wc -l <"$OUT/launches"); QUESTION=$1
good() { cp "$OUT/$QUESTION.lua" "spec/${QUESTION}_spec.lua"; }
weak() { cp "$OUT/weak.lua" "spec/${QUESTION}_spec.lua"; }
red() { echo "it('is red', error)" >"spec/${QUESTION}_spec.lua"; }
pay() { echo '{"type":"result","subtype":"success","total_cost_usd":1,"usage":{"input_tokens":1000,"output_tokens":10}'"$1}"; }
limit() { pay ',"is_error":true,"api_error_status":429,"result":"API Error: 429 rate limit"'; exit 1; }
"#;

/// Its one question is `withdraw`, and its default runner runs `script`.
pub fn bank(script: &str, settings: &str) -> Folder {
    let folder = Folder::bank();
    folder.write("out/launches", "").write("out/weak.lua", WEAK).write("out/price.lua", PRICE_TESTS);
    folder.write("out/withdraw.lua", folder.read("mutants/bank/reference/withdraw_spec.lua"));
    let runner = "format: 1\ncommand: [sh, ./agent.sh, '{question}', '{attempt}']\nwrite: [../out]\nbackoff_s: 0";
    folder.write(RUNNER, format!("{runner}\nset_env: {{OUT: {:?}}}\n{settings}\n", folder.path("out")));
    folder.edit("evalsuite.yaml", "runner: reference", "runner: agent");
    folder.script(script);
    folder
}

impl Folder {
    pub fn script(&self, script: &str) -> &Self {
        self.write("runners/agent.sh", format!("{COMMANDS}{script}"))
    }

    /// Adds the code of the question `price`.
    pub fn with_price_code(self) -> Self {
        self.write(PRICES, PRICE).write(PRICE_REFERENCE, PRICE_TESTS);
        self
    }

    pub fn ask_price(&self) -> &Self {
        self.edit(SETTINGS, "questions:", "questions:\n  - {id: price, file: bank/price.lua, function: M.price}");
        self.plant()
    }

    pub fn plant(&self) -> &Self {
        self.call("bench inject").exits(0);
        self.call("bench verify").exits(0);
        self
    }

    /// Runs a command line whose words have no spaces.
    pub fn call(&self, line: &str) -> Output {
        self.run(&line.split(' ').collect::<Vec<_>>())
    }

    /// Starts one without waiting for it, with `tmp` for its temporary folders.
    pub fn start(&self, line: &str) -> Child {
        std::fs::create_dir_all(self.path("tmp")).unwrap();
        let mut command = self.command(&line.split(' ').collect::<Vec<_>>());
        command.env("TMPDIR", self.path("tmp")).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    }

    /// The launches since the last call, each as `question/attempt`.
    pub fn launches(&self) -> String {
        let launches = self.read("out/launches").split_whitespace().collect::<Vec<_>>().join(" ");
        self.write("out/launches", "");
        launches
    }

    pub fn outcomes(&self, run: &str) -> String {
        let rows = self.table(&format!("{run}/attempts.csv"));
        rows[1..].iter().map(|row| row[2].as_str()).collect::<Vec<_>>().join(" ")
    }
}

#[track_caller]
pub fn eventually(holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never came to hold");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub fn send(signal: Signal, tool: &Child) {
    kill_process(Pid::from_child(tool), signal).unwrap();
}
