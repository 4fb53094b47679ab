//! `bench`: the curator's commands.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, note, progress, rule, say, scan, use_jobs};
use crate::curate::{self, Bench, ByHand, Planting, Screening};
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
    /// Freeze mutants for each question that has none, or whose function changed
    Inject {
        #[command(flatten)]
        scope: Scope,
        /// Mutants a question
        #[arg(long, value_name = "N", default_value = "12")]
        count: NonZeroUsize,
        /// The same seed gives the same set [default: `seed` in evalsuite.yaml]
        #[arg(long, value_name = "N")]
        seed: Option<u64>,
        /// Add mutants in place of those that were ruled out
        #[arg(long)]
        top_up: bool,
        /// Add one mutant by hand: replace this code of the function...
        #[arg(long, value_name = "CODE", requires = "with", conflicts_with = "top_up", allow_hyphen_values = true)]
        replace: Option<String>,
        /// ...with this
        #[arg(long, value_name = "CODE", requires = "replace", allow_hyphen_values = true)]
        with: Option<String>,
        /// ...on this line, if it stands on several
        #[arg(long, value_name = "N", requires = "replace")]
        line: Option<u32>,
    },
    /// Ask a model whether each mutant is equivalent
    Screen {
        #[command(flatten)]
        scope: Scope,
        /// A file of runners/, or the path of one
        #[arg(long, value_name = "NAME|FILE")]
        runner: Option<String>,
        /// As the runner's agent or endpoint names it
        #[arg(long, value_name = "M")]
        model: Option<String>,
        /// Launches at once
        #[arg(long, value_name = "N")]
        agents: Option<NonZeroUsize>,
        /// Also ask about mutants that have been screened
        #[arg(long)]
        again: bool,
    },
    /// Run the reference tests on each mutant, and record what they kill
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
    benchset: Option<String>,
    /// Only this question; may be repeated
    #[arg(long, value_name = "ID")]
    question: Vec<String>,
    /// Executions at once [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Scope {
    pub(super) fn open(&self) -> Result<Bench> {
        use_jobs(self.jobs)?;
        Bench::open(self.benchset.as_deref(), &self.question)
    }

    /// For a command that starts processes and makes temporary folders.
    fn open_to_execute(&self) -> Result<Bench> {
        crate::process::stop_on_signals()?;
        self.open()
    }
}

impl Command {
    pub(super) fn run(self) -> Result<Exit> {
        let Self::Bench(step) = self;
        let (document, passed) = match step {
            Step::Scan(arguments) => return arguments.run(),
            Step::Rule(arguments) => return arguments.run(),
            Step::Inject { scope, replace: Some(replace), with: Some(with), line, .. } => {
                (curate::add_by_hand(&scope.open()?, &ByHand { replace, with, line })?, true)
            }
            Step::Inject { scope, count, seed, top_up, .. } => {
                let bench = scope.open()?;
                (
                    curate::inject(
                        &bench,
                        Planting { count: count.get(), seed: seed.unwrap_or(bench.evaluation.settings.seed), top_up },
                    )?,
                    true,
                )
            }
            Step::Screen { scope, runner, model, agents, again } => {
                let (bench, bar) = (scope.open_to_execute()?, progress::bar("mutants", 0));
                let settings = &bench.evaluation.settings;
                let screening = Screening {
                    runner,
                    model: model.or(settings.model.clone()),
                    agents: agents.unwrap_or(settings.agents).get(),
                    again,
                };
                let progress = |total| {
                    bar.set_length(total as u64);
                    bar.inc(1);
                };
                (curate::screen(&bench, &screening, &progress)?, true)
            }
            Step::Verify(scope) => {
                let (document, failed) = curate::verify(&scope.open_to_execute()?)?;
                failed.iter().for_each(|error| note(format!("error: {error:#}")));
                (document, failed.is_empty())
            }
            Step::Check(scope) => curate::check(&scope.open_to_execute()?)?,
            Step::Calibrate { runs } => {
                (curate::calibrate(&runs.iter().map(|path| Run::read(path)).collect::<Result<Vec<_>>>()?)?, true)
            }
        };
        say(document.terminal());
        Ok(Exit::passed(passed))
    }
}
