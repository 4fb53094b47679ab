//! The benchmark's inputs, at any size.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

/// Twenty lines a function. The template's `N` stands for the function's number.
fn module(functions: usize) -> String {
    let functions: String = (0..functions).map(|n| include_str!("function.txt").replace('N', &n.to_string())).collect();
    format!("local M = {{}}\n{functions}return M\n")
}

/// A module `m.lua`, and tests that share its functions out among them.
pub fn library(functions: usize, tests: usize) -> TempDir {
    let test = |n: usize| {
        let (first, next) = (n * functions / tests, (n + 1) * functions / tests);
        include_str!("test.txt")
            .replace("FIRST", &first.to_string())
            .replace("LAST", &(next.max(first + 1) - 1).to_string())
            .replace('T', &n.to_string())
    };
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("spec")).unwrap();
    fs::write(folder.path().join("m.lua"), module(functions)).unwrap();
    fs::write(
        folder.path().join("spec/m_spec.lua"),
        format!("local m = require('m')\n{}", (0..tests).map(test).collect::<String>()),
    )
    .unwrap();
    folder
}

/// Small modules in `src`, each with a spec file of its own.
pub fn modules(count: usize) -> TempDir {
    let folder = TempDir::new().unwrap();
    let test = include_str!("test.txt").replace("FIRST", "0").replace("LAST", "0").replace('T', "0");
    for inner in ["src", "spec"] {
        fs::create_dir(folder.path().join(inner)).unwrap();
    }
    for n in 0..count {
        let spec = format!("local m = require('m{n}')\n{test}");
        fs::write(folder.path().join(format!("src/m{n}.lua")), module(1)).unwrap();
        fs::write(folder.path().join(format!("spec/m{n}_spec.lua")), spec).unwrap();
    }
    folder
}

/// Five hundred lines a file.
pub fn tree(files: usize) -> TempDir {
    let (folder, module) = (TempDir::new().unwrap(), module(25));
    for n in 0..files {
        let inner = folder.path().join((n / 50).to_string());
        fs::create_dir_all(&inner).and_then(|()| fs::write(inner.join(format!("{n}.lua")), &module)).unwrap();
    }
    folder
}

fn evalsuite(folder: &TempDir, arguments: &[&str]) {
    assert!(Command::new(super::EVALSUITE).args(arguments).current_dir(folder).output().unwrap().status.success())
}

/// The sample evaluation folder, with the runs `strong` and `weak` of 48 answers each.
pub fn two_runs() -> TempDir {
    let folder = evaluation(1);
    evalsuite(&folder, &["run", "--runner", "recorded", "--out", "strong"]);
    evalsuite(&folder, &["run", "--runner", "recorded-weak", "--out", "weak"]);
    folder
}

/// The sample evaluation folder, with each question and its recordings there `copies` times.
pub fn evaluation(copies: usize) -> TempDir {
    let folder = TempDir::new().unwrap();
    evalsuite(&folder, &["init"]);
    let path = folder.path().join("benchsets/game/benchset.yaml");
    let text = fs::read_to_string(&path).unwrap();
    let (settings, questions) = text.split_once("questions:\n").unwrap();
    let mut more = String::new();
    for copy in 1..copies {
        more += &questions.replace("- id: ", &format!("- id: c{copy}"));
        for id in questions.lines().filter_map(|line| line.trim().strip_prefix("- id: ")) {
            let at = |template: &str, id: &str| folder.path().join(template.replace('@', id));
            let new = format!("c{copy}{id}");
            fs::create_dir(at("runners/recorded/@", &new)).unwrap();
            let recordings = (1..=3).map(|attempt| format!("runners/recorded/@/{attempt}_spec.lua"));
            for file in
                recordings.chain(["mutants/game/@.yaml", "mutants/game/reference/@_spec.lua"].map(str::to_owned))
            {
                fs::copy(at(&file, id), at(&file, &new)).unwrap();
            }
            let proofs = |id: &str| at("mutants/game/proofs/@", id);
            std::os::unix::fs::symlink(proofs(id), proofs(&new)).unwrap();
        }
    }
    fs::write(path, format!("{settings}questions:\n{more}{questions}")).unwrap();
    evalsuite(&folder, &["bench", "verify"]);
    folder
}
