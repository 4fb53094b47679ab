//! `bench harden`.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use super::bench::{Launches, Scope, read_runs};
use super::progress;
use super::run::{dollars, show};
use crate::benchset::Evaluation;
use crate::curate::{self, Hardening, StoredAnswers};
use crate::document::Document;
use crate::error::{Error, Result, ensure};
use crate::grade::Options;
use crate::run::{self, Order, Purpose, Regrading, Run};

#[derive(clap::Args)]
pub(super) struct Harden {
    /// Run folders or baselines whose answers choose the mutants; several models make a fairer key
    runs: Vec<PathBuf>,
    #[command(flatten)]
    scope: Scope,
    /// Mutants a question, beside your own faults
    #[arg(long, value_name = "N", default_value = "12")]
    count: NonZeroUsize,
    /// Use only the first N attempts of each run, so that its others can still be compared
    #[arg(long, value_name = "N")]
    attempts: Option<NonZeroU32>,
    /// Decides between mutants that are equally good [default: `seed` in evalsuite.yaml]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten, next_help_heading = "Launching calibration attempts")]
    launches: Launches,
    /// Attempts a question [default: 3]
    #[arg(long, value_name = "N", requires = "runner", value_parser = clap::value_parser!(u32).range(1..=1000))]
    k: Option<u32>,
    /// The folder of prompts that steers the agent
    #[arg(long, value_name = "DIR", requires = "runner")]
    skill: Option<PathBuf>,
    /// Launch no more attempts once this many dollars are spent
    #[arg(long, value_name = "USD", requires = "runner", value_parser = dollars)]
    max_cost: Option<f64>,
}

impl Harden {
    pub(super) fn run(self) -> Result<Document> {
        let Launches { runner, model, agents } = &self.launches;
        ensure!(runner.is_some() || model.is_none() && agents.is_none(), "--model and --agents need --runner");
        let bench = self.scope.open_to_execute()?;
        let evaluation = &bench.evaluation;
        let mut answers =
            StoredAnswers { runs: read_runs(&self.runs)?, last_attempt: self.attempts.map(NonZeroU32::get) };
        answers.check(&bench)?;
        let launched = runner.as_ref().map(|_| self.launch(evaluation)).transpose()?;
        answers.runs.extend(launched.clone());

        let bar = progress::bar("questions", bench.question_count());
        bar.enable_steady_tick(std::time::Duration::from_secs(1));
        let progress = |line: String| progress::step(&bar, &line);
        let seed = self.seed.unwrap_or(evaluation.settings.seed);
        let hardening = Hardening { answers: &answers, count: self.count.get(), seed, progress: &progress };
        let document = curate::harden(&bench, &hardening)?;
        if let Some(folder) = launched.and_then(|run| run.folder) {
            run::regrade(evaluation, &folder.0, &Regrading::default(), &|_| {})?;
        }
        Ok(document)
    }

    /// Launches the calibration attempts that this generator has not made before.
    fn launch(&self, evaluation: &Evaluation) -> Result<Run> {
        let settings = &evaluation.settings;
        let order = Order {
            purpose: Purpose::Calibration,
            benchset: self.scope.benchset.clone(),
            questions: self.scope.question.clone(),
            runner: self.launches.runner.clone(),
            model: self.launches.model.clone().or(settings.model.clone()),
            skill: self.skill.clone().or(evaluation.skill()),
            k: self.k.unwrap_or(settings.k.get()),
            options: Options { repeats: settings.repeats.get(), seed: settings.seed },
            agents: self.launches.agents.unwrap_or(settings.agents).get(),
            out: None,
            resume: false,
            shard: None,
            max_cost_usd: self.max_cost,
            reuse: None,
            against: None,
        };
        let bar = progress::bar("attempts", 0);
        let (run, stopped) = run::execute(evaluation, &order, &|event| show(&bar, event))?;
        let answered = run.attempts.iter().filter(|attempt| attempt.answered).count();
        let (_, wanted) = run.progress();
        if answered < wanted {
            let why = stopped.map_or(String::new(), |why| format!(" ({why})"));
            return Err(Error::unmeasured(format!(
                "only {answered} of {wanted} calibration attempts were made{why}. They are kept in {}, and the same \
                 command goes on from there",
                run.name
            )));
        }
        Ok(run)
    }
}
