//! Small projects for `mutate`, and the mutants of its report.

use std::process::Command;

use serde_json::Value;

use crate::common::{Folder, Output};

#[derive(Debug, PartialEq)]
pub struct Mutant {
    pub file: String,
    pub line: u64,
    pub operator: String,
    pub replacement: String,
    pub status: String,
    pub reason: String,
    /// The ids of the tests that kill it.
    pub killers: Vec<String>,
}

/// A project with the module `m` and one spec file.
pub fn project(module: &str, spec: &str) -> Folder {
    let folder = Folder::empty();
    folder.write("src/m.lua", module).write("spec/m_spec.lua", spec);
    folder
}

/// Its test kills the one mutant of line 3, and never reaches line 6.
pub fn sum_project() -> Folder {
    let module = "local M = {}\nfunction M.sum(a, b)\n  return a + b\nend\nfunction M.less(a, b)\n  return a < b\nend\nreturn M\n";
    project(module, "local m = require('m') it('sums', function() assert.equal(5, m.sum(2, 3)) end)")
}

/// A shell command that runs a project's spec files, so that no test needs an installed Lua.
pub fn own_test_command() -> String {
    format!("'{}' test", env!("CARGO_BIN_EXE_evalsuite"))
}

/// The mutants that `mutate` reports with these arguments, in the order of the source.
#[track_caller]
pub fn verdicts(folder: &Folder, arguments: &[&str]) -> Vec<Mutant> {
    verdicts_of(&mut folder.command(&[&["mutate"], arguments].concat()))
}

/// As [`verdicts`], for a call of `mutate` that the test has prepared.
#[track_caller]
pub fn verdicts_of(mutate: &mut Command) -> Vec<Mutant> {
    let reports = Folder::empty();
    Output::from(mutate.arg("--json").arg(reports.path("report.json")).output().unwrap()).exits(0);
    in_report(&reports.json("report.json"))
}

pub fn in_report(report: &Value) -> Vec<Mutant> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let mut mutants = Vec::new();
    for (file, entry) in report["files"].as_object().unwrap() {
        mutants.extend(entry["mutants"].as_array().unwrap().iter().map(|mutant| Mutant {
            file: file.clone(),
            line: mutant["location"]["start"]["line"].as_u64().unwrap(),
            operator: text(&mutant["mutatorName"]),
            replacement: text(&mutant["replacement"]),
            status: text(&mutant["status"]),
            reason: text(&mutant["statusReason"]),
            killers: mutant["killedBy"].as_array().unwrap().iter().map(text).collect(),
        }));
    }
    mutants
}

/// The statuses of a line's mutants, each once and in alphabetical order.
pub fn statuses(mutants: &[Mutant], line: u64) -> Vec<&str> {
    let mut found: Vec<_> = mutants.iter().filter(|mutant| mutant.line == line).map(|mutant| &*mutant.status).collect();
    found.sort();
    found.dedup();
    found
}

/// The one mutant of this operator on this line.
#[track_caller]
pub fn only<'a>(mutants: &'a [Mutant], line: u64, operator: &str) -> &'a Mutant {
    let found: Vec<_> = mutants.iter().filter(|mutant| mutant.line == line && mutant.operator == operator).collect();
    assert_eq!(found.len(), 1, "{operator} on line {line} in {mutants:#?}");
    found[0]
}

/// The mutants with the default shortcuts, which must be those of `--exhaustive` in every detail.
#[track_caller]
pub fn exhaustive_verdicts(folder: &Folder, arguments: &[&str]) -> Vec<Mutant> {
    let slow = verdicts(folder, &[arguments, &["--exhaustive", "--jobs", "1"]].concat());
    let quick = verdicts(folder, &[arguments, &["--jobs", "3"]].concat());
    assert_eq!(quick.len(), slow.len());
    for (quick, slow) in quick.iter().zip(&slow) {
        assert_eq!(quick, slow, "with shortcuts on the left, and without on the right");
    }
    quick
}
