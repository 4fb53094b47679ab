//! `lint`: the rules on test files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Exit, say};
use crate::benchset::Evaluation;
use crate::source::{Bounds, LogCalls};
use crate::{files, lint, text};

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
        let log_calls = match Evaluation::find()?.filter(|found| log_calls.is_empty() && found.has_benchset()) {
            Some(evaluation) => evaluation.benchset(None)?.log_calls,
            None => LogCalls::new(&log_calls)?,
        };
        paths.iter().try_for_each(|path| {
            path.metadata().map(drop).with_context(|| format!("cannot open {}", path.display()))
        })?;
        let (mut checked, mut errors, mut warnings) = (0, 0, 0);
        for entry in paths.iter().flat_map(|path| walkdir::WalkDir::new(path).sort_by_file_name()) {
            let entry = entry?;
            let path = entry.path();
            if !path.is_file() || entry.depth() > 0 && path.extension().is_none_or(|end| end != "lua") {
                continue;
            }
            checked += 1;
            let findings = lint::check(&path.display().to_string(), &files::read(path)?, &log_calls, Bounds::default());
            let described = |finding: &lint::Finding| {
                (finding.rule == lint::LOST_LOCAL && is_reference(path), finding.describe(path))
            };
            for (is_error, text) in findings
                .map_or_else(|error| vec![(true, error.to_string())], |found| found.iter().map(described).collect())
            {
                *if is_error { &mut errors } else { &mut warnings } += 1;
                say(format!("{}: {text}", if is_error { "error" } else { "warning" }));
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

/// Whether it is under `mutants/<set>/reference`.
fn is_reference(path: &Path) -> bool {
    let path = path.canonicalize().unwrap_or_default();
    path.ancestors().any(|folder| {
        folder.ends_with("reference") && folder.ancestors().nth(2).is_some_and(|above| above.ends_with("mutants"))
    })
}
