//! `report`: a stored run in any format.

use std::path::PathBuf;

use super::{Exit, emit, note, say};
use crate::error::Result;
use crate::report;
use crate::run::{self, Run, RunStatus};

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Format {
    Text,
    Html,
    Markdown,
    Junit,
    Json,
}

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Print all figures of a run
    Report {
        /// A run folder, a baseline, a summary.json or an attempts.csv
        run: PathBuf,
        #[arg(long, value_enum, default_value = "text")]
        format: Format,
        /// Write what is worth committing, the summary and the test files, to this folder instead
        #[arg(long, value_name = "DIR", conflicts_with = "format")]
        baseline: Option<PathBuf>,
    },
}

impl Command {
    pub(super) fn run(self) -> Result<Exit> {
        let Self::Report { run, format, baseline } = self;
        let run = Run::read(&run)?;
        match (baseline, format) {
            (Some(folder), _) => {
                run::write_baseline(&run, &folder)?;
                say(format!("Wrote the baseline {}", folder.display()));
                if run.status() != RunStatus::Complete {
                    note("warning: the run is incomplete or a dry run, so no gate against it can pass");
                }
            }
            (_, Format::Text) => say(report::run::full(&run).terminal()),
            (_, Format::Markdown) => emit(report::run::full(&run).markdown()),
            (_, Format::Html) => emit(report::html::run(&run)?),
            (_, Format::Junit) => emit(report::junit::run(&run)?),
            (_, Format::Json) => emit(serde_json::to_string_pretty(&run.summary())?),
        }
        Ok(Exit::Done)
    }
}
