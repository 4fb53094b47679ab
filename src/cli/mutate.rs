//! `mutate`: mutation testing of any Lua project.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use super::{Exit, emit, note, outputs, percent, progress, say, suite, use_jobs};
use crate::error::Result;
use crate::exec::{FailurePattern, Reds, Shortcuts, Suite};
use crate::mutate::Operators;
use crate::mutation_test::{Changes, Conclusion, Event, FileVerdicts, MutationTest, Tally, Wanted, exclusions};
use crate::report::mutation::{self, Shown};
use crate::report::{annotations, html};
use crate::run::Shard;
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
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// Leave out the files and folders that match this, such as 'vendor' or 'src/*_data.lua'
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// A test file or folder; may be repeated [default: spec, or ROOT in .busted]
    #[arg(long, value_name = "PATH")]
    tests: Vec<PathBuf>,
    /// Only this function, by name or line number
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Only the lines that this unified diff adds or changes; - reads standard input
    #[arg(long, value_name = "FILE")]
    in_diff: Option<PathBuf>,
    /// Only the mutant with this id; may be repeated
    #[arg(long, value_name = "ID", conflicts_with_all = ["shard", "min_kill_rate"])]
    mutant: Vec<String>,
    /// Only part I of N of the mutants, such as 2/8
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// List the mutants with their ids, and execute none
    #[arg(long, conflicts_with = "html")]
    list: bool,
    /// Go on from the verdicts of an interrupted call with the same options, if no file has changed
    #[arg(long)]
    resume: bool,
    /// The kinds of fault: classic, subtle, all, or names of operators
    #[arg(long, value_name = "GROUP|NAME,...", default_value = "classic")]
    operators: Operators,
    /// Plant no fault in calls that match this, such as 'log.*' or 'assert_arg'
    #[arg(long, visible_alias = "log-calls", value_name = "PATTERN")]
    ignore_calls: Vec<String>,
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
    /// Leave out the tests that are red on the original, and go on with the others
    #[arg(long, conflicts_with = "test_command")]
    skip_red: bool,
    /// Go on after a mutant's first red test, so that --json lists all that kill it
    #[arg(long, requires = "json")]
    every_red: bool,
    /// Exit with 1 if less than this share of the mutants is killed
    #[arg(long, value_name = "PCT", value_parser = percent)]
    min_kill_rate: Option<f64>,
    /// Write the verdicts in the format of mutation-testing-report-schema
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write a page that shows each mutant in the source
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Also print the survivors as GitHub Actions' annotations, which a pull request shows on their lines
    #[arg(long)]
    annotations: bool,
}

impl Command {
    pub(super) fn run(self) -> Result<Exit> {
        let Self::Mutate { arguments, options } = self;
        use_jobs(arguments.jobs)?;
        process::stop_on_signals()?;
        let failure_pattern = options.failure_pattern.clone();
        let suite = options.suite(&arguments.tests, arguments.repeats.get())?;
        let inputs =
            arguments.paths.iter().chain(&arguments.tests).chain(&arguments.in_diff).chain(&suite.setup.prelude);
        outputs::check(arguments.json.iter().chain(&arguments.html), inputs)?;
        match arguments.judge(suite, failure_pattern)? {
            Conclusion::Listed(listed) => arguments.list(&listed),
            Conclusion::Judged(judged) => arguments.report(&judged),
            Conclusion::Red(explanation) => {
                note(explanation);
                Ok(Exit::Failed)
            }
            Conclusion::Unsteady(test) => {
                note(format!(
                    "error: the tests were green on the original at first, and later red at `{test}`, so no verdict \
                     can be trusted. Make them steady, or give --jobs 1 if they share something outside the project"
                ));
                Ok(Exit::Failed)
            }
        }
    }
}

impl Arguments {
    fn judge(&self, suite: Suite, failure_pattern: Option<FailurePattern>) -> Result<Conclusion> {
        let Shard { index, count } = self.shard.unwrap_or_default();
        let wanted = Wanted {
            paths: &self.paths,
            exclude: exclusions(&self.exclude)?,
            function: self.function.as_deref(),
            changes: self.in_diff.as_deref().map(Changes::read).transpose()?,
            log_calls: LogCalls::new(&self.ignore_calls)?,
            operators: &self.operators,
            ids: &self.mutant,
            shard: (index, count),
        };
        let bar = progress::bar("mutants", 0);
        let tell = |event: Event| match event {
            Event::Warning(warning) => bar.suspend(|| note(format!("warning: {warning}"))),
            Event::Resumed(verdicts) => note(format!("Going on from {}", text::count(verdicts, "stored verdict"))),
            Event::Progress(done, all) => {
                bar.set_length(all as u64);
                bar.set_position(done as u64);
            }
        };
        let test = MutationTest {
            wanted,
            shortcuts: if self.exhaustive { Shortcuts::None } else { Shortcuts::All },
            reds: if self.every_red { Reds::Every } else { Reds::First },
            failure_pattern,
            skip_red: self.skip_red,
            resume: self.resume,
            reports: self.json.iter().chain(&self.html).cloned().collect(),
            tell: &tell,
        };
        if self.list { test.list(suite) } else { test.run(suite) }
    }

    fn list(&self, listed: &[FileVerdicts]) -> Result<Exit> {
        if !listed.is_empty() {
            say(mutation::list(listed, self.encoding));
        }
        note(text::count(Tally::of(listed).pending, "mutant"));
        if let Some(path) = &self.json {
            files::write(path, mutation::json(listed, self.encoding))?;
        }
        Ok(Exit::Done)
    }

    fn report(&self, judged: &[FileVerdicts]) -> Result<Exit> {
        for file in judged.iter().filter(|file| !file.loaded) {
            note(format!("warning: no test loads {}, so none of its mutants is covered", file.path.display()));
        }
        let annotations = self.annotations.then(|| annotations::github(judged, self.encoding));
        annotations.iter().flatten().for_each(emit);
        let shown = if self.mutant.is_empty() { Shown::Survivors } else { Shown::All };
        say(mutation::document(judged, shown, self.encoding).terminal());
        if let Some(path) = &self.json {
            files::write(path, mutation::json(judged, self.encoding))?;
        }
        if let Some(path) = &self.html {
            files::write(path, html::mutation(judged, self.encoding)?)?;
        }
        Ok(self.conclude(Tally::of(judged)))
    }

    /// A mutant without a verdict might be a kill or a miss, so the floor is decided only if both agree.
    fn conclude(&self, Tally { killed, judged, unjudged, pending }: Tally) -> Exit {
        let all = judged + unjudged;
        let floor = self.min_kill_rate.unwrap_or(0.0);
        let is_under = |kills: usize| kills as f64 * 100.0 < floor * all as f64 - 1e-9;
        if pending > 0 {
            note("error: interrupted; the same call with --resume goes on from here");
            Exit::NoConclusion
        } else if is_under(killed + unjudged) {
            note(format!("error: {killed} of {judged} mutants killed is under the floor of {floor}%"));
            Exit::Failed
        } else if is_under(killed) {
            note(format!("error: the mutants without a verdict decide whether the floor of {floor}% is reached"));
            Exit::NoConclusion
        } else if judged == 0 && unjudged > 0 {
            note("error: no mutant has a verdict");
            Exit::NoConclusion
        } else {
            Exit::Done
        }
    }
}
