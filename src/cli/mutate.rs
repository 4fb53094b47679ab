//! `mutate`: mutation testing of any Lua project.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, note, percent, progress, say, suite, use_jobs};
use crate::exec::{Execution, Executor, Unsteady};
use crate::grade::{self, Changes, FileVerdicts, Wanted};
use crate::report::{html, mutation};
use crate::source::LogCalls;
use crate::{files, process, text};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Plant faults in Lua files, and list those that the project's tests miss
    Mutate {
        #[command(flatten)]
        arguments: Box<Arguments>,
        #[command(flatten)]
        options: Box<suite::Options>,
    },
}

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Lua files and folders
    #[arg(required_unless_present = "in_diff", default_value = ".", hide_default_value = true)]
    paths: Vec<PathBuf>,
    /// A test file or folder; may be repeated [default: spec, or ROOT in .busted]
    #[arg(long, value_name = "PATH")]
    tests: Vec<PathBuf>,
    /// Only this function, by name or line number
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Only the lines that this unified diff adds or changes
    #[arg(long, value_name = "FILE")]
    in_diff: Option<PathBuf>,
    /// Leave calls that match this alone, such as 'log.*'
    #[arg(long, value_name = "PATTERN")]
    log_calls: Vec<String>,
    /// How to show the source, such as gbk
    #[arg(long, value_name = "NAME", default_value = "utf-8")]
    encoding: text::Encoding,
    /// Executions of each mutant; it is killed when all are red
    #[arg(long, value_name = "N", default_value = "3")]
    repeats: NonZeroU32,
    /// Executions at once [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Take no shortcut: a new VM and the suite from its start for every execution
    #[arg(long)]
    exhaustive: bool,
    /// Exit with 1 if less than this share of the mutants is killed
    #[arg(long, value_name = "PCT", value_parser = percent)]
    min_kill_rate: Option<f64>,
    /// Write the verdicts in the format of mutation-testing-report-schema
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write a page that shows each mutant in the source
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl Command {
    pub(super) fn run(self) -> Result<Exit> {
        let Self::Mutate { arguments, options } = self;
        use_jobs(arguments.jobs)?;
        match options.with_executor(&arguments.tests, arguments.repeats.get(), |executor| arguments.judge(executor)) {
            Ok(Some(judged)) => arguments.report(&judged),
            Ok(None) => Ok(Exit::Failed),
            Err(error) if error.is::<Unsteady>() => {
                note(format!("error: {error}, so no verdict can be trusted; make them steady first"));
                Ok(Exit::Failed)
            }
            Err(error) => Err(error),
        }
    }
}

impl Arguments {
    /// `None` if the tests are red on the original.
    fn judge(&self, executor: &Executor) -> Result<Option<Vec<FileVerdicts>>> {
        let wanted = Wanted {
            paths: &self.paths,
            tests: &self.tests,
            function: self.function.as_deref(),
            changes: self.in_diff.as_deref().map(Changes::read).transpose()?,
            log_calls: LogCalls::new(&self.log_calls)?,
        };
        // After a red original, the trace may be hanging where that did.
        let stop_if_red =
            |originals: &Vec<Execution>| originals.iter().filter(|one| one.red.is_some()).for_each(|_| process::stop());
        let (originals, planted) = rayon::join(|| executor.original().inspect(stop_if_red), || wanted.plant(executor));
        let ((planted, skipped), originals) = (planted?, originals?);
        skipped.iter().for_each(|error| note(format!("warning: skipped {error:#}")));
        let reds: Vec<_> = originals.iter().filter(|original| original.red.is_some()).collect();
        if let Some(red) = reds.first() {
            note(format!("{}{}", red.output, red.describe()));
            let share = format!("{} of {}", reds.len(), text::count(originals.len(), "execution"));
            note(format!("error: the tests are red on the original in {share}; make them pass first"));
            return Ok(None);
        }
        let bar = progress::bar("mutants", planted.iter().map(|file| file.mutants.len()).sum());
        grade::judge(executor, &originals, planted, self.exhaustive, self.in_diff.is_some(), &|done| {
            bar.inc(done as u64)
        })
        .map(Some)
    }

    fn report(&self, judged: &[FileVerdicts]) -> Result<Exit> {
        for file in judged.iter().filter(|file| !file.loaded) {
            note(format!("warning: no test loads {}, so none of its mutants is covered", file.path.display()));
        }
        say(mutation::document(judged, self.encoding).terminal());
        if let Some(path) = &self.json {
            files::write(path, mutation::json(judged, self.encoding))?;
        }
        if let Some(path) = &self.html {
            files::write(path, html::mutation(judged, self.encoding)?)?;
        }
        let verdicts = || judged.iter().flat_map(|file| &file.mutants).map(|(_, verdict)| verdict);
        let (killed, all) = (verdicts().filter(|verdict| verdict.is_kill()).count(), verdicts().count());
        let missed = self.min_kill_rate.filter(|floor| killed as f64 * 100.0 < floor * all as f64 - 1e-9);
        if let Some(floor) = missed {
            note(format!("error: {killed} of {all} mutants killed is under the floor of {floor}%"));
        }
        Ok(Exit::passed(missed.is_none()))
    }
}
