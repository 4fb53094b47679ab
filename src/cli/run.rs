//! `run`, `regrade` and `merge`.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use anyhow::{Context, Result};
use indicatif::ProgressBar;

use super::{Exit, note, progress, say, use_jobs};
use crate::benchset::Evaluation;
use crate::grade::{Options, Outcome};
use crate::process::{self, Infra};
use crate::report;
use crate::run::{self, Event, Order, Run, Shard};
use crate::{files, text};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Have a generator write tests for each question, and report their kill rate with its noise
    Run(Box<Arguments>),
    /// Score a run's stored answers against today's key, with no launch
    Regrade {
        /// A run folder or a baseline
        run: PathBuf,
        /// Write the result to this new folder, not in place
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        /// Executions of each mutant [default: as the run had]
        #[arg(long, value_name = "N")]
        repeats: Option<NonZeroU32>,
        /// Executions at once [default: one for each core]
        #[arg(long, value_name = "N")]
        jobs: Option<NonZeroUsize>,
    },
    /// Put the shards of a run together
    Merge {
        #[arg(required = true)]
        runs: Vec<PathBuf>,
        /// A new folder
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
}

/// What is not given comes from evalsuite.yaml.
#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Attempts a question; 1 is a dry run [default: 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000))]
    k: Option<u32>,
    /// Executions of each mutant; it is killed when all are red [default: 3]
    #[arg(long, value_name = "N")]
    repeats: Option<NonZeroU32>,
    /// A file of runners/, or the path of one
    #[arg(long, value_name = "NAME|FILE")]
    runner: Option<String>,
    /// A folder of benchsets/
    #[arg(long, value_name = "NAME")]
    benchset: Option<String>,
    /// Only this question; may be repeated
    #[arg(long, value_name = "ID")]
    question: Vec<String>,
    /// The folder of prompts that steers the agent
    #[arg(long, value_name = "DIR")]
    skill: Option<PathBuf>,
    /// As the runner's agent or endpoint names it
    #[arg(long, value_name = "M")]
    model: Option<String>,
    /// Executions at once [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Launches at once [default: 1]
    #[arg(long, value_name = "N")]
    agents: Option<NonZeroUsize>,
    /// Decides the order of `pairs` and the numbers of `math.random` [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The run's folder [default: a new one under reports/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Finish the run in --out, or the runner's latest
    #[arg(long)]
    resume: bool,
    /// Do only part I of N, for `merge`
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Launch no more attempts once this many dollars are spent
    #[arg(long, value_name = "USD", value_parser = dollars)]
    max_cost: Option<f64>,
}

fn dollars(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|dollars| *dollars >= 0.0).ok_or("give a number of dollars, 0 or more")
}

impl Command {
    pub(super) fn run(self) -> Result<Exit> {
        process::stop_on_signals()?;
        let bar = progress::bar("attempts", 0);
        let (run, stopped) = match self {
            Self::Run(arguments) => {
                use_jobs(arguments.jobs)?;
                let evaluation = Evaluation::open()?;
                run::execute(&evaluation, &arguments.order(&evaluation), &|event| show(&bar, event))?
            }
            Self::Regrade { run, out, repeats, jobs } => {
                use_jobs(jobs)?;
                (
                    run::regrade(&Evaluation::open()?, &run, out.as_deref(), repeats.map(NonZeroU32::get), &|event| {
                        show(&bar, event)
                    })?,
                    None,
                )
            }
            Self::Merge { runs, out } => (run::merge(&runs, &out)?, None),
        };
        drop(bar);
        conclude(&run, stopped)
    }
}

impl Arguments {
    fn order(self, evaluation: &Evaluation) -> Order {
        let settings = &evaluation.settings;
        Order {
            benchset: self.benchset,
            questions: self.question,
            runner: self.runner,
            model: self.model.or(settings.model.clone()),
            skill: self.skill.or(settings.skill.as_ref().map(|skill| evaluation.root.join(skill))),
            k: self.k.unwrap_or(settings.k.get()),
            options: Options {
                repeats: self.repeats.unwrap_or(settings.repeats).get(),
                seed: self.seed.unwrap_or(settings.seed),
            },
            agents: self.agents.unwrap_or(settings.agents).get(),
            out: self.out,
            resume: self.resume,
            shard: self.shard,
            max_cost_usd: self.max_cost,
        }
    }
}

fn show(bar: &ProgressBar, event: Event) {
    match event {
        Event::Warning(warning) => bar.suspend(|| note(format!("warning: {warning}"))),
        Event::Started(run, attempts) => {
            bar.set_length(attempts as u64);
            bar.set_message(text::terminal(&run.name));
            bar.enable_steady_tick(std::time::Duration::from_secs(1));
        }
        Event::Finished(attempt, grade) => {
            bar.inc(1);
            // A log of a long run has no bar, so each launch gets a line.
            if attempt.audit.seconds.is_some() || attempt.outcome == Outcome::InfraError {
                let result = if attempt.outcome == Outcome::Scored {
                    format!("killed {} of {}", attempt.killed, attempt.mutants)
                } else {
                    grade.message.lines().next().unwrap_or_default().to_owned()
                };
                let place = format!(
                    "[{}/{}] {}/{}",
                    bar.position(),
                    bar.length().unwrap_or(0),
                    attempt.question,
                    attempt.attempt
                );
                bar.suspend(|| note(format!("{place} {}: {result}", attempt.outcome)));
            }
        }
    }
}

fn conclude(run: &Run, stopped: Option<String>) -> Result<Exit> {
    say(report::run::brief(run).terminal());
    if let Some(folder) = run.folder.as_ref().filter(|_| !run.baseline) {
        let page = folder.0.join("report.html");
        files::write(&page, report::html::run(run)?)
            .context(Infra("the run is stored, but for its page".to_owned()))?;
        say(format!("Report: {}", page.display()));
    }
    let missing = run.missing();
    if missing.is_empty() {
        return Ok(Exit::Done);
    }
    stopped.into_iter().for_each(|why| note(format!("error: the run stopped: {why}")));
    note(format!("missing: {}", text::shorten(&missing.join(", "), 2000)));
    note(format!("To finish it, give `run` the same options and --resume --out {}", shlex::try_quote(&run.name)?));
    Ok(Exit::NoConclusion)
}
