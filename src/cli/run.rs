//! `run`, `regrade` and `merge`.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use indicatif::{HumanDuration, ProgressBar};

use super::compare::{self, GateOptions};
use super::{Exit, note, outputs, progress, say, use_jobs};
use crate::benchset::Evaluation;
use crate::error::{OrUnmeasured, Result, ensure};
use crate::grade::{Options, Outcome};
use crate::run::{self, Against, CiGate, Event, Order, Outlook, Purpose, Regrading, Run, Shard};
use crate::{files, process, report, text};

/// The fewest attempts that show their noise, with which `--against` begins.
const FIRST_K: u32 = 2;
const DEFAULT_MAX_K: u32 = 10;
const AGAINST: &str = "Until the gate is settled";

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
        /// Also store a worse grade that comes from changed code, or from a missing or damaged answer
        #[arg(long)]
        accept_worse: bool,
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
    /// Attempts a question; 1 is a dry run [default: 3, and to begin with --against, 2]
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
    /// Finish the run in --out, or the runner's latest; it may get a higher --k and further questions
    #[arg(long)]
    resume: bool,
    /// Take over the answers of this run or baseline, and launch only the questions that a change of code broke
    #[arg(long, value_name = "RUN")]
    reuse: Option<PathBuf>,
    /// Do only part I of N, for `merge`
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Launch no more attempts once this many dollars are spent
    #[arg(long, value_name = "USD", value_parser = dollars)]
    max_cost: Option<f64>,
    /// Add rounds of attempts until a drop from this base is shown or ruled out, and exit as `gate` does
    #[arg(long, value_name = "BASE", conflicts_with = "shard", help_heading = AGAINST)]
    against: Option<PathBuf>,
    /// The most attempts a question [default: 10]
    #[arg(long, value_name = "N", requires = "against", help_heading = AGAINST)]
    #[arg(value_parser = clap::value_parser!(u32).range(2..=1000))]
    max_k: Option<u32>,
    #[command(flatten, next_help_heading = AGAINST)]
    gate: GateOptions,
}

pub(super) fn dollars(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|dollars| *dollars >= 0.0).ok_or("give a number of dollars, 0 or more")
}

impl Command {
    pub(super) fn run(self) -> Result<Exit> {
        process::stop_on_signals()?;
        let run = match self {
            Self::Run(arguments) => return arguments.run(),
            Self::Regrade { run, out, repeats, accept_worse, jobs } => {
                use_jobs(jobs)?;
                let regrading = Regrading { out: out.as_deref(), repeats: repeats.map(NonZeroU32::get), accept_worse };
                let bar = progress::bar("attempts", 0);
                run::regrade(&Evaluation::open()?, &run, &regrading, &|event| show(&bar, event))?
            }
            Self::Merge { runs, out } => run::merge(&runs, &out)?,
        };
        conclude(&run, None)
    }
}

impl Arguments {
    fn run(self) -> Result<Exit> {
        use_jobs(self.jobs)?;
        let evaluation = Evaluation::open()?;
        let order = self.order(&evaluation)?;
        outputs::check(self.gate.outputs(), &self.against)?;
        let bar = progress::bar("attempts", 0);
        let (run, stopped) = run::execute(&evaluation, &order, &|event| show(&bar, event))?;
        drop(bar);
        let exit = conclude(&run, stopped)?;
        let Some(mut against) = order.against else { return Ok(exit) };

        // The run's own records were not there at the first check.
        outputs::check(self.gate.outputs(), [])?;
        let mut new = [run.without_calibration()];
        run::share_holdouts(&mut against.base, &mut new);
        let comparison = against.compare(&new[0])?;
        say("");
        self.gate.conclude(&CiGate::after_rounds(&comparison, against.rules), &comparison)
    }

    fn against(&self, evaluation: &Evaluation) -> Result<Option<Against>> {
        let Some(base) = &self.against else {
            ensure!(self.gate == GateOptions::default(), "the gate's options need --against BASE");
            return Ok(None);
        };
        let first_k = self.k.unwrap_or(FIRST_K);
        let max_k = self.max_k.unwrap_or(DEFAULT_MAX_K.max(first_k));
        ensure!((FIRST_K..=max_k).contains(&first_k), "with --against, --k is the first round's: from 2 to --max-k");
        let settings = &evaluation.settings;
        let rules = self.gate.rules(settings.gate);
        Ok(Some(Against { base: compare::read(base)?, thresholds: settings.noise, rules, max_k }))
    }

    fn order(&self, evaluation: &Evaluation) -> Result<Order> {
        let settings = &evaluation.settings;
        Ok(Order {
            purpose: Purpose::Scoring,
            benchset: self.benchset.clone(),
            questions: self.question.clone(),
            runner: self.runner.clone(),
            model: self.model.clone().or(settings.model.clone()),
            skill: self.skill.clone().or(evaluation.skill()),
            k: self.k.unwrap_or(if self.against.is_some() { FIRST_K } else { settings.k.get() }),
            options: Options {
                repeats: self.repeats.unwrap_or(settings.repeats).get(),
                seed: self.seed.unwrap_or(settings.seed),
            },
            agents: self.agents.unwrap_or(settings.agents).get(),
            out: self.out.clone(),
            resume: self.resume,
            shard: self.shard,
            max_cost_usd: self.max_cost,
            reuse: self.reuse.as_deref().map(Run::read).transpose()?,
            against: self.against(evaluation)?,
        })
    }
}

pub(super) fn show(bar: &ProgressBar, event: Event) {
    match event {
        Event::Note(text) => bar.suspend(|| note(text)),
        Event::Warning(warning) => bar.suspend(|| note(format!("warning: {warning}"))),
        Event::Started(run, attempts) => {
            bar.set_position(0);
            bar.set_length(attempts as u64);
            bar.set_message(text::terminal(&run.name));
            bar.enable_steady_tick(std::time::Duration::from_secs(1));
        }
        // A recording takes no time, so it gets no line.
        Event::Finished(attempt, ..) if attempt.audit.seconds.is_none() && attempt.outcome != Outcome::InfraError => {
            bar.inc(1)
        }
        Event::Finished(attempt, grade, outlook) => {
            let result = match attempt.outcome {
                Outcome::Scored if attempt.mutants == 0 => "it passed the gates".to_owned(),
                Outcome::Scored => format!("killed {} of {}", attempt.killed, attempt.mutants),
                _ => grade.message.lines().next().unwrap_or_default().to_owned(),
            };
            let mut line = format!("{}/{} {}: {result}", attempt.question, attempt.attempt, attempt.outcome);
            if let Some(outlook) = describe(outlook) {
                line += &format!(" ({outlook})");
                bar.set_message(outlook);
            }
            progress::step(bar, &line);
        }
    }
}

fn describe(Outlook { spent_usd, time_left }: Outlook) -> Option<String> {
    let cost = spent_usd.map(|dollars| format!("${dollars:.2} so far"));
    let time = time_left.map(|time| format!("about {} left", HumanDuration(time)));
    cost.into_iter().chain(time).reduce(|cost, time| format!("{cost}, {time}"))
}

fn conclude(run: &Run, stopped: Option<String>) -> Result<Exit> {
    say(report::run::brief(run).terminal());
    if let Some(folder) = run.folder.as_ref().filter(|_| !run.baseline) {
        let page = folder.0.join("report.html");
        files::write(&page, report::html::run(run)?).or_unmeasured("the run is stored, but for its page")?;
        say(format!("Report: {}", page.display()));
    }
    let missing = run.missing();
    if missing.is_empty() {
        stopped.into_iter().for_each(|why| note(format!("warning: the run stopped: {why}")));
        return Ok(Exit::Done);
    }
    stopped.into_iter().for_each(|why| note(format!("error: the run stopped: {why}")));
    note(format!("missing: {}", text::shorten(&missing.join(", "), 2000)));
    note(format!("To finish it, give `run` the same options and --resume --out {}", shlex::try_quote(&run.name)?));
    Ok(Exit::NoConclusion)
}
