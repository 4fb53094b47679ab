//! `bench`: the curator's commands.

use std::fs::File;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use super::harden::Harden;
use super::inject::Inject;
use super::{Exit, note, progress, rule, say, scan, use_jobs};
use crate::benchset::Evaluation;
use crate::curate::{self, Asking, Bench, StoredAnswers};
use crate::error::Result;
use crate::run::Run;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Curate a benchset: find functions, plant mutants and rule on them
    #[command(subcommand)]
    Bench(Step),
}

#[derive(clap::Subcommand)]
pub(super) enum Step {
    /// List a Lua tree's functions with their facts, and whether they are admitted as questions
    Scan(scan::Arguments),
    /// Draft a prelude of inert fakes for the modules and globals that the questions' files lack
    Stubs(Scope),
    /// Freeze mutants for each question that has none, or whose function changed
    Inject(Box<Inject>),
    /// Choose each question's mutants by what stored answers miss, so that strong generators can be told apart
    Harden(Box<Harden>),
    /// Ask a model for faults that the tests would miss, and for tests that kill what nothing has killed
    Propose {
        /// Run folders or baselines whose answers the faults should get past, beside the key's own tests
        runs: Vec<PathBuf>,
        /// Use only the first N attempts of each run, so that its others can still be compared
        #[arg(long, value_name = "N")]
        attempts: Option<NonZeroU32>,
        #[command(flatten)]
        scope: Scope,
        #[command(flatten)]
        launches: Launches,
    },
    /// Ask a model whether each mutant is equivalent
    Screen {
        #[command(flatten)]
        scope: Scope,
        #[command(flatten)]
        launches: Launches,
        /// Also ask about mutants that have been screened
        #[arg(long)]
        again: bool,
    },
    /// Run the references and proofs on each mutant, and record what they kill
    Verify(Scope),
    /// Give a verdict on each open mutant, at a prompt or through flags
    Rule(rule::Arguments),
    /// Say whether the benchset is ready, and exit with 1 if not
    Check(Scope),
    /// Show which questions and mutants tell generators apart
    Calibrate {
        #[arg(required = true)]
        runs: Vec<PathBuf>,
    },
}

#[derive(clap::Args)]
pub(super) struct Scope {
    /// A folder of benchsets/ [default: `benchset` in evalsuite.yaml]
    #[arg(long, value_name = "NAME")]
    pub benchset: Option<String>,
    /// Only this question; may be repeated
    #[arg(long, value_name = "ID")]
    pub question: Vec<String>,
    /// Executions at once [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Scope {
    pub(super) fn open(&self) -> Result<Bench> {
        use_jobs(self.jobs)?;
        Ok(Bench::open(self.benchset.as_deref(), &self.question)?)
    }

    /// For a command that starts processes and makes temporary folders.
    pub(super) fn open_to_execute(&self) -> Result<Bench> {
        crate::process::stop_on_signals()?;
        self.open()
    }
}

/// What is not given comes from evalsuite.yaml.
#[derive(clap::Args)]
pub(super) struct Launches {
    /// A file of runners/, or the path of one
    #[arg(long, value_name = "NAME|FILE")]
    pub runner: Option<String>,
    /// As the runner's agent or endpoint names it
    #[arg(long, value_name = "M")]
    pub model: Option<String>,
    /// Launches at once
    #[arg(long, value_name = "N")]
    pub agents: Option<NonZeroUsize>,
}

impl Launches {
    /// Calls `command`, and shows how many of the `things` it has asked about.
    fn asking<T>(self, bench: &Bench, things: &'static str, command: impl FnOnce(&Asking) -> T) -> T {
        let settings = &bench.evaluation.settings;
        let bar = progress::bar(things, 0);
        let progress = |total| {
            bar.set_length(total as u64);
            bar.inc(1);
        };
        command(&Asking {
            runner: self.runner,
            model: self.model.or(settings.model.clone()),
            agents: self.agents.unwrap_or(settings.agents).get(),
            progress: &progress,
        })
    }
}

pub(super) fn read_runs(paths: &[PathBuf]) -> anyhow::Result<Vec<Run>> {
    paths.iter().map(|path| Run::read(path)).collect()
}

/// Commands that rewrite the key's files take turns, so that none writes over what another has just added.
fn wait_for_turn() -> Result<File> {
    let folder = File::open(Evaluation::open()?.root)?;
    if folder.try_lock().is_err() {
        note("Waiting for another evalsuite that changes the key");
        folder.lock()?;
    }
    Ok(folder)
}

impl Command {
    pub(super) fn run(self) -> Result<Exit> {
        let Self::Bench(step) = self;
        let rewrites_key = matches!(step, Step::Inject(_) | Step::Harden(_) | Step::Propose { .. });
        let _turn = rewrites_key.then(wait_for_turn).transpose()?;
        let (document, passed) = match step {
            Step::Scan(arguments) => return arguments.run(),
            Step::Rule(arguments) => return arguments.run(),
            Step::Inject(arguments) => (arguments.run()?, true),
            Step::Harden(arguments) => (arguments.run()?, true),
            Step::Propose { runs, attempts, scope, launches } => {
                let bench = scope.open_to_execute()?;
                let answers = StoredAnswers { runs: read_runs(&runs)?, last_attempt: attempts.map(NonZeroU32::get) };
                (launches.asking(&bench, "questions", |asking| curate::propose(&bench, asking, &answers))?, true)
            }
            Step::Screen { scope, launches, again } => {
                let bench = scope.open_to_execute()?;
                (launches.asking(&bench, "mutants", |asking| curate::screen(&bench, asking, again))?, true)
            }
            Step::Verify(scope) => {
                let (document, failed) = curate::verify(&scope.open_to_execute()?)?;
                failed.iter().for_each(|error| note(format!("error: {error}")));
                (document, failed.is_empty())
            }
            Step::Stubs(scope) => curate::stubs(&scope.open_to_execute()?)?,
            Step::Check(scope) => curate::check(&scope.open_to_execute()?)?,
            Step::Calibrate { runs } => (curate::calibrate(&read_runs(&runs)?)?, true),
        };
        say(document.terminal());
        Ok(Exit::passed(passed))
    }
}
