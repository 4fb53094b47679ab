//! `lint`: the rules on test files.

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::{Exit, say};
use crate::benchset::Evaluation;
use crate::error::{Result, ensure};
use crate::lint::{self, Linter};
use crate::project::roles;
use crate::source::LogCalls;
use crate::text;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Look for tests that pass by luck or check nothing
    Lint {
        /// Test files and folders
        #[arg(default_value = "spec")]
        paths: Vec<PathBuf>,
        /// Calls that only log, such as 'log.*' [default: those of the benchset, in an evaluation folder]
        #[arg(long, value_name = "PATTERN")]
        log_calls: Vec<String>,
    },
}

impl Command {
    pub(super) fn run(self) -> Result<Exit> {
        let Self::Lint { paths, log_calls } = self;
        let mut linter = linter(&log_calls)?;
        for path in &paths {
            path.metadata().with_context(|| format!("cannot open {}", path.display()))?;
        }
        let mut checked = 0;
        let mut errors = 0;
        let mut warnings = 0;
        for entry in paths.iter().flat_map(|path| walkdir::WalkDir::new(path).sort_by_file_name()) {
            let entry = entry?;
            let path = entry.path();
            if !path.is_file() || entry.depth() > 0 && roles::role(path).is_none() {
                continue;
            }
            checked += 1;
            let findings = linter.check(path).unwrap_or_else(|error| {
                errors += 1;
                say(format!("error: {error:#}"));
                Vec::new()
            });
            for finding in findings {
                if finding.rule == lint::LOST_LOCAL && is_reference(path) {
                    errors += 1;
                    say(format!("error: {}", finding.describe(path)));
                } else {
                    warnings += 1;
                    say(format!("warning: {}", finding.describe(path)));
                }
            }
        }
        ensure!(checked > 0, "these paths hold no Lua file");
        say(format!(
            "{} and {} in {}",
            text::count(errors, "error"),
            text::count(warnings, "warning"),
            text::count(checked, "file")
        ));
        Ok(Exit::passed(errors == 0))
    }
}

/// In an evaluation folder, it knows the benchset's modules and log calls, unless other log calls are given.
fn linter(log_calls: &[String]) -> Result<Linter> {
    let Some(evaluation) = Evaluation::find()?.filter(|found| log_calls.is_empty() && found.has_benchset()) else {
        return Ok(Linter::new(LogCalls::new(log_calls)?, &[]));
    };
    let benchset = evaluation.benchset(None)?;
    let mut linter = Linter::new(benchset.log_calls, &benchset.setup.path);
    linter.root = benchset.checkout.0;
    Ok(linter)
}

/// Whether it is under `mutants/<set>/reference`.
fn is_reference(path: &Path) -> bool {
    let path = path.canonicalize().unwrap_or_default();
    path.ancestors().any(|folder| {
        folder.ends_with("reference") && folder.ancestors().nth(2).is_some_and(|above| above.ends_with("mutants"))
    })
}
