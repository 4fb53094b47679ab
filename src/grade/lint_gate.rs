//! The lint gate: an answer's size, whether it compiles, and the benchset's own linter.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};

use super::Outcome;
use super::attempt::Gate;
use crate::benchset::{Answer, Benchset};
use crate::exec::{self, Pool};
use crate::lint::{self, Finding};
use crate::process::{End, Infra, Launch};

/// Gives the built-in rules' warnings, which stop nothing.
pub(super) fn check(benchset: &Benchset, pool: &Pool, answer: &Answer) -> Result<Vec<(PathBuf, Finding)>> {
    let mut findings = Vec::new();
    for (path, bytes) in answer {
        let (name, most) = (path.display().to_string(), benchset.setup.limits.test_file_kb);
        if bytes.len() as u64 > most.saturating_mul(1024) {
            return Err(
                Gate(Outcome::LintFailed, format!("{name} is over {most} KB (the limit `test_file_kb`)")).into()
            );
        }
        let found = lint::check(&name, bytes, &benchset.log_calls, benchset.setup.limits.bounds())
            .map_err(|why| Gate(Outcome::LintFailed, why.to_string()))?;
        findings.extend(found.into_iter().map(|finding| (path.clone(), finding)));
    }
    if let Some(command) = &benchset.lint_command {
        run_linter(command, benchset, pool, answer)?;
    }
    Ok(findings)
}

fn run_linter(command: &[String], benchset: &Benchset, pool: &Pool, answer: &Answer) -> Result<()> {
    let files: Vec<_> = answer.keys().cloned().collect();
    let mut words = exec::with_files(command, &files);
    if !command.iter().any(|word| word.contains("{test_file}")) {
        words.extend(files.into_iter().map(Into::into));
    }
    let failed = || Infra(format!("cannot run the lint_command `{}`", command.join(" ")));
    let finished = pool.lend(answer, |root| {
        let timeout = Duration::from_secs_f64(benchset.setup.limits.wall_s);
        let env = std::env::vars_os().filter(|(name, _)| name != "PWD").collect();
        Launch { env, timeout, output_cap: 16 << 10, ..Launch::new(words, root) }.run().with_context(failed)
    })?;
    let output = finished.output();
    match finished.end {
        End::Exited(0) => Ok(()),
        // A shell gives 126 and 127 for a program that it cannot start.
        End::Exited(code) if ![126, 127].contains(&code) => {
            Err(Gate(Outcome::LintFailed, format!("the lint_command exited with {code}:\n{output}")).into())
        }
        end => Err(anyhow::anyhow!("it ended with {end:?}. {output}").context(failed())),
    }
}
