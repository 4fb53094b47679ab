//! One command for every dialect: handing over, and hints at the right one.

use std::process::Command;

use crate::common::{Folder, Output};
use crate::mutants::{project, sum_project};

/// The dialect of the binary under test.
pub const OWN: &str = if cfg!(feature = "lua51") {
    "5.1"
} else if cfg!(feature = "lua53") {
    "5.3"
} else if cfg!(feature = "lua55") {
    "5.5"
} else if cfg!(feature = "luajit") {
    "luajit"
} else {
    "5.4"
};

/// Another dialect, and its feature.
const OTHER: (&str, &str) = if cfg!(feature = "lua53") { ("5.1", "lua51") } else { ("5.3", "lua53") };

/// The binary in `bin`, with no other beside it, and an empty folder `path`.
struct Installation(Folder);

impl Installation {
    fn new() -> Self {
        let installation = Self(Folder::empty());
        installation.shell(r#"mkdir bin path && cp "$1" bin/evalsuite"#);
        installation
    }

    /// A file that this process had open for writing could not be started while another thread forks.
    fn shell(&self, script: &str) {
        let mut shell = Command::new("sh");
        shell.args(["-c", script, "sh", env!("CARGO_BIN_EXE_evalsuite")]).current_dir(self.0.path(""));
        assert!(shell.status().unwrap().success());
    }

    /// Puts a program in `folder` in the place of the other dialect's binary. It shows how it was called.
    fn add_other(&self, folder: &str) {
        let file = format!("{folder}/evalsuite-{}", OTHER.1);
        self.shell(&format!(r#"printf '#!/bin/sh\necho {folder} "$@"; exit 7' > {file} && chmod +x {file}"#));
    }

    fn run(&self, project: &Folder, arguments: &[&str]) -> Output {
        let mut command = Command::new(self.0.path("bin/evalsuite"));
        command.args(arguments).current_dir(project.path("")).env("PATH", self.0.path("path"));
        command.output().unwrap().into()
    }
}

#[test]
fn another_dialect_goes_to_the_binary_beside_or_on_the_path_or_else_gets_the_command_that_installs_it() {
    let (dialect, feature) = OTHER;
    let (installation, folder) = (Installation::new(), sum_project());
    let arguments = ["mutate", "src", "--lua", dialect];
    let install =
        format!("cargo install --locked --path . --no-default-features --features {feature} --bin evalsuite-{feature}");
    installation.run(&folder, &arguments).exits(2).notes(&install);
    installation.add_other("path");
    installation.run(&folder, &arguments).exits(7).says(&format!("path mutate src --lua {dialect}"));
    installation.add_other("bin");
    installation.run(&folder, &arguments).exits(7).says("bin mutate");

    installation.run(folder.write(".evalsuite.yaml", format!("lua: {dialect}")), &["test"]).exits(7).says("bin test");
    installation.run(&folder, &["test", "--lua", OWN]).exits(0);
    installation.run(&folder, &["test", "--lua", "5.2"]).exits(2).notes("give 5.1, 5.3, 5.4, 5.5 or luajit");
}

#[test]
fn a_benchset_picks_its_dialect() {
    let (installation, bank) = (Installation::new(), Folder::copy_of("tests/fixtures/bank"));
    bank.edit("benchsets/bank/benchset.yaml", "log_calls", &format!("lua: \"{}\"\nlog_calls", OTHER.0));
    installation.run(&bank, &["run"]).exits(2).notes("cargo install");
    installation.add_other("bin");
    for command in [&["run", "--k", "1"][..], &["bench", "inject"], &["bench", "check"]] {
        installation.run(&bank, command).exits(7).says(&command.join(" "));
    }
}

#[test]
fn a_binary_under_the_name_of_a_dialect_that_it_lacks_ends_the_handover() {
    let installation = Installation::new();
    installation.shell(&format!("cp bin/evalsuite bin/evalsuite-{0} && cp bin/evalsuite path/evalsuite-{0}", OTHER.1));
    installation.run(&sum_project(), &["test", "--lua", OTHER.0]).exits(2).notes("cargo install");
}

#[test]
fn code_for_another_dialect_gets_the_option_that_picks_it() {
    let is_old = matches!(OWN, "5.1" | "luajit");
    let (module, option) = if is_old { ("return 7 // 2", "--lua 5.4") } else { ("return setfenv(1, _G)", "--lua 5.1") };
    let folder = project(module, "it('loads', function() assert(require('m')) end)");
    folder.run(&["test"]).exits(1).notes(option);
    folder.run(&["mutate"]).notes(option);
}

#[cfg(feature = "lua55")]
#[test]
fn the_new_syntax_of_lua_55_is_traced_and_mutated() {
    use crate::mutants::{exhaustive_verdicts, statuses};
    let module = "global <const> *\nglobal RATE = 2 * 3\nlocal <const> fee, base = 1, 0
        global function total(...prices)\n  return prices[1] * RATE + fee\nend\nreturn total";
    let folder = project(module, "it('totals', function() assert.equal(13, require('m')(2)) end)");
    let found = exhaustive_verdicts(&folder, &["src/m.lua"]);
    assert_eq!((statuses(&found, 2), statuses(&found, 5)), (vec!["Killed"], vec!["Killed"]));
    folder.run(&["mutate", "--operators", "all"]).exits(0).says("100.0%");
}

#[test]
fn completions_know_the_commands_and_their_options() {
    for shell in ["bash", "zsh", "fish"] {
        Folder::empty().run(&["completions", shell]).exits(0).says("mutate").says("in-diff");
    }
}
