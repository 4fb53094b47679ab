//! The lint gate: an answer's size, whether it compiles, and the benchset's own linter.

use std::path::PathBuf;
use std::time::Duration;

use super::Outcome;
use super::outcome::Stop;
use crate::benchset::{Answer, Benchset, QuestionCode};
use crate::error::{Error, OrUnmeasured};
use crate::exec;
use crate::lint::{self, Finding};
use crate::process::{End, Launch};
use crate::project::Snapshot;

/// A shell gives these for a program that it cannot start.
const CANNOT_START: [i32; 2] = [126, 127];

/// Gives the built-in rules' warnings, which stop nothing.
pub(super) fn check(
    benchset: &Benchset,
    snapshot: &Snapshot,
    code: &QuestionCode,
    answer: &Answer,
) -> Result<Vec<(PathBuf, Finding)>, Stop> {
    let limits = &benchset.setup.limits;
    let context = lint::Context { log_calls: &benchset.log_calls, under_test: vec![(&code.source, &code.function)] };
    let mut findings = Vec::new();
    for (path, bytes) in answer {
        if bytes.len() as u64 > limits.test_file_kb.saturating_mul(1024) {
            let why = format!("{path} is over {} KB (the limit `test_file_kb`)", limits.test_file_kb);
            return Err(Stop::Gate(Outcome::LintFailed, why));
        }
        let source = crate::source::Source::parse(&path.to_string(), bytes.clone(), limits.bounds());
        let source = source.map_err(|why| Stop::Gate(Outcome::LintFailed, why.to_string()))?;
        findings.extend(lint::check(&source, &context).into_iter().map(|finding| (path.to_path_buf(), finding)));
    }
    if let Some(command) = &benchset.lint_command {
        run_linter(command, Duration::from_secs_f64(limits.wall_s), snapshot, answer)?;
    }
    Ok(findings)
}

fn run_linter(command: &[String], timeout: Duration, snapshot: &Snapshot, answer: &Answer) -> Result<(), Stop> {
    let files: Vec<_> = answer.keys().map(|path| path.to_path_buf()).collect();
    let mut words = exec::with_files(command, &files);
    if !command.iter().any(|word| word.contains("{test_file}")) {
        words.extend(files.into_iter().map(Into::into));
    }
    let failure = format!("cannot run the lint_command `{}`", command.join(" "));
    let finished = snapshot.lend(answer, |copy| {
        let env = std::env::vars_os().filter(|(name, _)| name != "PWD").collect();
        let launch = Launch { env, timeout, output_cap: 16 << 10, ..Launch::new(words, &copy.mirror.root()) };
        launch.run().or_unmeasured(&failure)
    })?;
    let output = finished.output();
    match finished.end {
        End::Exited(0) => Ok(()),
        End::Exited(code) if !CANNOT_START.contains(&code) => {
            Err(Stop::Gate(Outcome::LintFailed, format!("the lint_command exited with {code}:\n{output}")))
        }
        end => Err(Error::unmeasured(format!("{failure}: it ended with {end:?}. {output}")).into()),
    }
}
