//! The command line: arguments, progress and exit codes.

mod bench;
mod compare;
mod exit;
mod handover;
mod harden;
mod init;
mod inject;
mod lint;
mod mutate;
mod outputs;
mod progress;
mod report;
mod rule;
mod run;
mod scan;
mod settings;
mod suite;
mod test;

use std::io::{ErrorKind, Write};
use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::sync::OnceLock;

use clap::{CommandFactory, Parser, Subcommand};

use crate::error::{Result, bail};
use crate::process::Janitor;
use crate::text;
use exit::Exit;

/// The first write to standard output that failed. The command still finishes, so that its files are written.
static OUTPUT_FAILURE: OnceLock<std::io::Error> = OnceLock::new();

/// Measures how well AI agents write tests for Lua code.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Init(init::Command),
    #[command(flatten)]
    Run(run::Command),
    #[command(flatten)]
    Report(report::Command),
    #[command(flatten)]
    Compare(compare::Command),
    #[command(flatten)]
    Bench(bench::Command),
    #[command(flatten)]
    Test(test::Command),
    #[command(flatten)]
    Lint(lint::Command),
    #[command(flatten)]
    Mutate(mutate::Command),
    /// Print a script that completes evalsuite's commands and options in a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    // The binary is also its own worker, supervisor and janitor. Those roles need one thread and no set-up.
    if let Some(code) = crate::process::serve().or_else(crate::exec::serve) {
        return code;
    }
    let done = settings::parse_arguments().and_then(|arguments: Arguments| run(arguments.command));
    let done = done.and_then(|exit| match OUTPUT_FAILURE.get() {
        Some(why) => bail!("cannot write to standard output: {why}"),
        None => Ok(exit),
    });
    let exit = done.map_err(handover::to_other_dialect).unwrap_or_else(|error| {
        note(format!("error: {error}"));
        Exit::of(&error)
    });
    ExitCode::from(exit as u8)
}

fn run(command: Command) -> Result<Exit> {
    let has_workspaces = matches!(command, Command::Run(_) | Command::Bench(_));
    let _janitor = has_workspaces.then(Janitor::start);
    match command {
        Command::Init(command) => command.run(),
        Command::Run(command) => command.run(),
        Command::Report(command) => command.run(),
        Command::Compare(command) => command.run(),
        Command::Bench(command) => command.run(),
        Command::Test(command) => command.run(),
        Command::Lint(command) => command.run(),
        Command::Mutate(command) => command.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "evalsuite", &mut script);
            emit(String::from_utf8_lossy(&script));
            Ok(Exit::Done)
        }
    }
}

/// Prints a result for people to standard output.
fn say(result: impl AsRef<str>) {
    emit(text::terminal(result.as_ref()));
}

/// Prints a document (JSON, CSV, HTML) to standard output as it is.
fn emit(document: impl AsRef<str>) {
    let written = writeln!(std::io::stdout(), "{}", document.as_ref().trim_end_matches('\n'));
    // A reader that left early, such as `head`, must not change the exit code.
    if let Some(error) = written.err().filter(|error| error.kind() != ErrorKind::BrokenPipe) {
        let _ = OUTPUT_FAILURE.set(error);
    }
}

/// Prints a diagnostic to standard error.
fn note(message: impl AsRef<str>) {
    let _ = writeln!(std::io::stderr(), "{}", text::terminal(message.as_ref().trim_end()));
}

/// Sizes the pool that grades and scans; the default is one thread a core.
fn use_jobs(jobs: Option<NonZeroUsize>) -> Result<()> {
    Ok(rayon::ThreadPoolBuilder::new().num_threads(jobs.map_or(0, NonZeroUsize::get)).build_global()?)
}

/// Parses a percentage from 0 to 100, with or without its sign.
fn percent(text: &str) -> Result<f64, String> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or_else(|| "give a percentage from 0 to 100".to_owned())
}
