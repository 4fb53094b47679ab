//! `test`: runs a project's tests.

use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, note, say, suite};
use crate::source::{Bounds, LogCalls};
use crate::{files, lint};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Run the tests of the Lua project in this folder
    Test {
        /// Test files and folders [default: spec, or ROOT in .busted]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        options: suite::Options,
    },
}

impl Command {
    pub(super) fn run(self) -> Result<Exit> {
        let Self::Test { paths, options } = self;
        let execution = options.with_executor(&paths, 1, |executor| Ok(executor.original()?.remove(0)))?;
        for path in execution.files.iter().filter(|path| path.is_file()) {
            let name = path.display().to_string();
            // A file that does not compile is among the results already.
            for finding in
                lint::check(&name, &files::read(path)?, &LogCalls::default(), Bounds::default()).unwrap_or_default()
            {
                note(format!("warning: {}", finding.describe(path)));
            }
        }
        if !execution.output.is_empty() {
            say(&execution.output);
        }
        say(execution.describe());
        Ok(Exit::passed(execution.red.is_none()))
    }
}
