//! `run`: checks all that it can before anything is spent, and then has the work done, in one round or several.

use std::path::PathBuf;

use super::record::{Digests, Manifest};
use super::work::Work;
use super::{Against, Attempt, Folder, Outlook, Plan, Purpose, Run, RunStatus, Shard, resume, reuse};
use crate::benchset::{Evaluation, Pins};
use crate::error::{OrUnmeasured, Result, bail, ensure};
use crate::files;
use crate::generate::{self, AgentFiles, Generator, Kind, Runner, Skill};
use crate::grade::{Grade, Options};
use crate::project::Spares;

/// The options of `run`, with the settings filled in.
pub(crate) struct Order {
    pub purpose: Purpose,
    pub benchset: Option<String>,
    pub questions: Vec<String>,
    pub runner: Option<String>,
    pub model: Option<String>,
    pub skill: Option<PathBuf>,
    pub k: u32,
    pub options: Options,
    pub agents: usize,
    pub out: Option<PathBuf>,
    pub resume: bool,
    pub shard: Option<Shard>,
    pub max_cost_usd: Option<f64>,
    pub reuse: Option<Run>,
    pub against: Option<Against>,
}

impl Order {
    /// Why nothing more may be launched, once this much is spent.
    pub(super) fn over_budget(&self, spent_usd: Option<f64>) -> Option<String> {
        // A sum of dollars may fall short of its true value in binary.
        let most = self.max_cost_usd.filter(|&most| spent_usd.unwrap_or(0.0) + 1e-9 >= most)?;
        Some(format!("--max-cost {most} is spent"))
    }

    /// The files of the earlier runs that it names, which hold answers and show the mutants.
    fn earlier_records(&self) -> Vec<PathBuf> {
        let runs = self.reuse.iter().chain(self.against.as_ref().map(|against| &against.base));
        runs.filter_map(|run| run.folder.as_ref()).flat_map(Folder::records).collect()
    }
}

pub(crate) enum Event<'a> {
    Note(String),
    Warning(String),
    /// With how many attempts there are to finish.
    Started(&'a Run, usize),
    Finished(&'a Attempt, &'a Grade, Outlook),
}

pub(super) type Tell<'a> = &'a (dyn Fn(Event) + Sync);

/// Gives the run as far as it came, and why it stopped early if it did.
pub(crate) fn execute(evaluation: &Evaluation, order: &Order, tell: Tell) -> Result<(Run, Option<String>)> {
    let runner = Runner::open(evaluation, order.runner.as_deref())?;
    let skill = order.skill.as_deref().map(Skill::open).transpose()?;
    let model = order.model.as_deref().or(runner.model.as_deref());
    let is_scoring = order.purpose == Purpose::Scoring;
    // Pins hold what is measured, and any generator may calibrate.
    let pins = if is_scoring { &evaluation.settings.pins } else { &Pins::default() };
    runner.check(model, skill.as_ref(), order.k)?;
    ensure!(
        order.max_cost_usd.is_none() || runner.knows_its_cost(),
        "--max-cost needs a cost, which `{}` does not tell; give the runner a `price`",
        runner.name
    );

    let out = resume::named_folder(evaluation, order, &runner.name)?;
    let mut answers = order.earlier_records();
    answers.extend(out.as_ref().map(std::path::absolute).transpose()?.into_iter().chain(runner.dir.clone()));
    let hidden: Vec<_> = answers.iter().cloned().chain(order.skill.clone()).collect();
    let mut plan =
        Plan::new(evaluation, order.benchset.as_deref(), &order.questions, order.options, &hidden, order.purpose)?;
    if runner.kind != Kind::Replay {
        plan.try_loading()?;
    }
    let benchset = &plan.key.benchset;
    let in_project =
        |path: &PathBuf| Some(path.canonicalize().ok()?.strip_prefix(&benchset.checkout.0).ok()?.to_owned());
    let project = &plan.grader.project();
    let agent_files = &AgentFiles::find(&runner, benchset, project)?;
    let manifest = plan.manifest(Manifest {
        k: order.k,
        shard: order.shard,
        runner: runner.name.clone(),
        recorded: runner.kind == Kind::Replay,
        isolation: runner.isolation().to_owned(),
        landlock_abi: runner.landlock_abi(),
        agent_files: agent_files.given.iter().map(ToString::to_string).collect(),
        skill: skill.as_ref().map(|skill| skill.name.clone()),
        model: model.map(str::to_owned),
        agent: runner.version()?,
        hidden: order.skill.iter().chain(&runner.dir).filter_map(in_project).collect(),
        digests: Digests {
            skill: skill.as_ref().map(|skill| skill.digest.clone()),
            prompt: files::digest([generate::template(benchset)]),
            runner: agent_files.add_to_digest(&runner.digest, project)?,
            generator: Some(agent_files.add_to_digest(&runner.generator_digest, project)?),
            ..Digests::default()
        },
        ..Manifest::default()
    })?;
    manifest.check(pins, runner.names_its_model())?;
    let generator = Generator {
        runner: &runner,
        benchset,
        project,
        agent_files,
        workspaces: &Spares::default(),
        evaluation: &evaluation.root,
        forbidden: [evaluation.key_paths(), answers].concat(),
        model,
        pinned_model: pins.model.as_deref(),
        skill: skill.as_ref(),
    };
    for entry in &plan.entries {
        generate::prompt(&generator, &entry.code)?;
    }
    let mut run = Run { name: "the new run".to_owned(), ..Run::new(manifest, plan.questions()) };
    order.against.iter().try_for_each(|against| against.check(&run))?;
    order.reuse.iter().try_for_each(|earlier| reuse::check(earlier, &run))?;
    if is_scoring {
        plan.check_references()?;
    }
    plan.warnings().into_iter().for_each(|warning| tell(Event::Warning(warning)));

    let folder = Folder(out.map_or_else(|| resume::own_folder(evaluation, order, &run), Ok)?);
    let _lock = resume::open(&mut run, &folder, order, &plan, tell)?;
    let most_k = order.against.as_ref().map_or(order.k, |against| against.max_k);
    // A recording has only so many attempts.
    let most_k = most_k.min(runner.attempts.unwrap_or(most_k));
    order.reuse.iter().try_for_each(|earlier| reuse::take_over(earlier, &mut run, most_k, &plan, tell))?;
    let answered: Vec<_> = run.attempts.iter().filter(|attempt| attempt.answered).collect();
    if let Some(mismatch) = answered.iter().find_map(|attempt| generator.mismatch(&attempt.audit)) {
        bail!("cannot resume {}: {mismatch}", run.name);
    }
    if order.resume && answered.is_empty() {
        tell(Event::Warning(format!("{} has no finished attempt, so the run starts from the beginning", run.name)));
    }
    let stopped =
        work_in_rounds(&mut run, most_k, &Work { folder: &folder, plan: &plan, generator: &generator, order, tell })?;
    Ok((run, stopped))
}

/// Finishes the run, and while it leaves the gate's question open, adds an attempt to each question.
fn work_in_rounds(run: &mut Run, most_k: u32, work: &Work) -> Result<Option<String>> {
    let stored = "the finished attempts are stored; go on with --resume";
    loop {
        let stopped = work.finish_attempts(run);
        run.refresh().and_then(|()| run.write()).or_unmeasured(stored)?;
        let Some(against) = &work.order.against else { return Ok(stopped) };
        if stopped.is_some() || run.status() != RunStatus::Complete || run.k() >= most_k || !against.is_open(run)? {
            return Ok(stopped);
        }
        // A round that cannot begin is not announced in the manifest, so the run stays complete.
        if let Some(why) = work.order.over_budget(run.spent_usd()) {
            return Ok(Some(why));
        }
        (work.tell)(Event::Note(format!("Not settled at k = {}, so each question gets another attempt", run.k())));
        run.grow_to(run.k() + 1);
        run.refresh().and_then(|()| run.write()).or_unmeasured(stored)?;
    }
}
