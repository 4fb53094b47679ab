//! `run`: launches the attempts that a folder lacks, grades them, and stores each as it ends.

use std::path::PathBuf;
use std::sync::{Mutex, OnceLock, mpsc};

use anyhow::{Context, Result, bail, ensure};

use super::record::{Digests, Lock, Manifest};
use super::{Asked, Attempt, Folder, Plan, Run, Shard, Status};
use crate::benchset::{Answer, Evaluation};
use crate::files;
use crate::generate::{self, Failure, Generator, Kind, Request, Runner, Skill};
use crate::grade::{Grade, Options, Outcome};
use crate::process::{self, Infra};

/// The options of `run`, with the settings filled in.
pub(crate) struct Order {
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
}

pub(crate) enum Event<'a> {
    Warning(String),
    /// With how many attempts there are to finish.
    Started(&'a Run, usize),
    Finished(&'a Attempt, &'a Grade),
}

type Tell<'a> = &'a (dyn Fn(Event) + Sync);

/// Gives the run as far as it came, and why it stopped early if it did.
pub(crate) fn execute(evaluation: &Evaluation, order: &Order, tell: Tell) -> Result<(Run, Option<String>)> {
    let runner = Runner::open(evaluation, order.runner.as_deref())?;
    let skill = order.skill.as_deref().map(Skill::open).transpose()?;
    let (model, pins) = (order.model.as_deref().or(runner.model.as_deref()), &evaluation.settings.pins);
    runner.check(model, skill.as_ref(), order.k)?;
    ensure!(
        order.max_cost_usd.is_none() || runner.knows_its_cost(),
        "--max-cost needs a cost, which `{}` does not tell; give the runner a `price`",
        runner.name
    );

    let out = place(evaluation, order, &runner.name)?;
    let answers: Vec<_> = [std::path::absolute(&out)?].into_iter().chain(runner.dir.clone()).collect();
    let hidden: Vec<_> = answers.iter().cloned().chain(order.skill.clone()).collect();
    let plan = Plan::new(evaluation, order.benchset.as_deref(), &order.questions, order.options, &hidden)?;
    let benchset = &plan.key.benchset;
    let manifest = plan.manifest(Manifest {
        k: order.k,
        shard: order.shard,
        runner: runner.name.clone(),
        recorded: runner.kind == Kind::Replay,
        isolation: runner.isolation().to_owned(),
        skill: skill.as_ref().map(|skill| skill.name.clone()),
        model: model.map(str::to_owned),
        agent: runner.version()?,
        digests: Digests {
            skill: skill.as_ref().map(|skill| skill.digest.clone()),
            code: plan.code_digest()?,
            prompt: files::digest([generate::template(benchset)]),
            runner: runner.digest.clone(),
            ..Digests::default()
        },
        ..Manifest::default()
    })?;
    manifest.check(pins, runner.names_its_model())?;
    let generator = Generator {
        runner: &runner,
        benchset,
        project: plan.grader.project(),
        evaluation: &evaluation.root,
        secret: [evaluation.secrets(), answers].concat(),
        model,
        pinned_model: pins.model.as_deref(),
        skill: skill.as_ref(),
    };
    plan.entries.iter().try_for_each(|entry| generate::prompt(&generator, &entry.subject).map(drop))?;
    plan.check_references()?;
    plan.open_mutants().into_iter().for_each(|open| tell(Event::Warning(open)));

    let (mut run, _lock) = open(Run::new(manifest, plan.questions()), out, order.resume)?;
    let answered = run.attempts.iter().filter(|attempt| attempt.answered);
    if let Some(mismatch) = answered.clone().find_map(|attempt| generator.mismatch(&attempt.audit)) {
        bail!("cannot resume {}: {mismatch}", run.name);
    } else if order.resume && answered.count() == 0 {
        tell(Event::Warning(format!("{} has no finished attempt, so the run starts from the beginning", run.name)));
    }
    let spent_usd = Mutex::new(run.attempts.iter().filter_map(|attempt| attempt.audit.cost_usd).sum());
    let work = Work { run: &run, plan: &plan, generator: &generator, order, tell, spent_usd, stopped: OnceLock::new() };
    work.all();
    let stopped = work.stopped.into_inner().or(process::go_on().err().map(|why| why.0));
    run.refresh()
        .and_then(|()| run.write())
        .context(Infra("the finished attempts are stored; go on with --resume".to_owned()))?;
    Ok((run, stopped))
}

/// Without `--out`, a new folder under `reports`, or to resume, the runner's latest.
fn place(evaluation: &Evaluation, order: &Order, runner: &str) -> Result<PathBuf> {
    let reports = evaluation.root.join("reports");
    let reports = reports.strip_prefix(std::env::current_dir()?).unwrap_or(&reports);
    if let Some(out) = &order.out {
        return Ok(out.clone());
    } else if order.resume {
        let is_own =
            |run: &Run| run.manifest.as_ref().is_some_and(|found| found.runner == runner && found.shard == order.shard);
        let runs = reports.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let own = runs.filter_map(|path| {
            Some((
                Run::read(&path).ok().filter(is_own)?.status() == Status::Incomplete,
                path.metadata().ok()?.modified().ok()?,
                path,
            ))
        });
        return Ok(own
            .max()
            .with_context(|| format!("found no run of `{runner}` to resume; give its folder with --out"))?
            .2);
    }
    let shard = order.shard.map_or(String::new(), |shard| format!("-{}of{}", shard.index, shard.count));
    let name = format!("{}-{runner}{shard}", jiff::ZonedDateTime::now().strftime("%Y%m%d-%H%M%S"));
    let names = [name.clone()].into_iter().chain((2..).map(|number| format!("{name}-{number}")));
    names.map(|name| reports.join(name)).find(|path| !path.exists()).context("no name is free")
}

fn open(mut run: Run, out: PathBuf, resume: bool) -> Result<(Run, Lock)> {
    let folder = Folder(out.clone());
    let lock = folder.lock()?;
    run.name = out.display().to_string();
    if !folder.is_empty() {
        ensure!(resume, "{} is not empty; give --resume to finish the run in it, or another --out", run.name);
        let old = Run::read(&out)?;
        ensure!(!old.baseline, "{} is a baseline, which cannot be resumed", run.name);
        let mut changes = old.changes_of_input(&run)?;
        changes.extend(
            (old.stored()?.0.shard != run.manifest.as_ref().and_then(|new| new.shard)).then(|| "shard".to_owned()),
        );
        ensure!(
            changes.is_empty(),
            "cannot resume {}, as its inputs have changed: {}. Undo that, or start a new run; after a \
             change to the key alone, `evalsuite regrade` it first",
            run.name,
            changes.join(", ")
        );
    }
    run.folder = Some(folder);
    run.refresh()?;
    run.write().context(Infra("cannot start the run".to_owned()))?;
    Ok((run, lock))
}

struct Work<'a> {
    run: &'a Run,
    plan: &'a Plan,
    generator: &'a Generator<'a>,
    order: &'a Order,
    tell: Tell<'a>,
    spent_usd: Mutex<f64>,
    stopped: OnceLock<String>,
}

type Slot<'a> = (&'a Asked, u32);

impl Work<'_> {
    /// Agents mostly wait for a model, so they have threads of their own, and hand their answers to the pool.
    fn all(&self) {
        let earlier = |&(question, number): &Slot| {
            self.run.attempts.iter().find(|old| old.question == question.id && old.attempt == number)
        };
        let mut slots: Vec<_> = self.order.shard.unwrap_or_default().take(self.run.slots()).collect();
        slots.retain(|slot| earlier(slot).is_none_or(|old| old.score().is_none()));
        // A run that is cut short then says something of every question.
        slots.sort_by_key(|&(_, number)| number);
        (self.tell)(Event::Started(self.run, slots.len()));
        let (agents, waiting) = (self.order.agents.min(slots.len()), Mutex::new(slots.into_iter()));
        let (hand_in, answers) = mpsc::channel();
        let answers = Mutex::new(answers);
        std::thread::scope(|scope| {
            for hand_in in vec![hand_in; agents] {
                let (waiting, earlier) = (&waiting, &earlier);
                scope.spawn(move || {
                    while let Some(slot) =
                        waiting.lock().ok().and_then(|mut slots| slots.next()).filter(|_| process::go_on().is_ok())
                    {
                        if earlier(&slot).is_some_and(|old| old.answered)
                            || self.or_stop(self.launch(slot)) == Some(true)
                        {
                            let _ = hand_in.send(slot);
                        }
                    }
                });
            }
            rayon::broadcast(|_| {
                while let Some(slot) =
                    answers.lock().ok().and_then(|answers| answers.recv().ok()).filter(|_| process::go_on().is_ok())
                {
                    self.or_stop(self.grade(slot));
                }
            });
        });
    }

    fn or_stop<T>(&self, result: Result<T>) -> Option<T> {
        let stop = |error| {
            let _ = self.stopped.set(format!("{error:#}"));
            process::stop();
        };
        result.map_err(stop).ok()
    }

    /// True if there is an answer to grade.
    fn launch(&self, (question, number): Slot) -> Result<bool> {
        let spent_usd = || self.spent_usd.lock().expect("no holder of the lock panics");
        if let Some(most) = self.order.max_cost_usd.filter(|&most| *spent_usd() >= most) {
            let _ = self.stopped.set(format!("--max-cost {most} is spent"));
            return Ok(false);
        }
        let (subject, folder) = (&self.plan.entry(&question.id).subject, self.run.stored()?.1);
        let try_out = |answer: &Answer| self.plan.grader.try_out(answer);
        let request = Request {
            subject,
            name: number.to_string(),
            prompt: generate::prompt(self.generator, subject)?,
            try_out: Some(&try_out),
        };
        let mut generated = self.generator.generate(&request);
        *spent_usd() += generated.audit.cost_usd.unwrap_or(0.0);
        if generated.failure.is_some() && process::go_on().is_err() {
            return Ok(false);
        }
        if self.generator.runner.kind == Kind::Replay && generated.answer.is_empty() {
            (self.tell)(Event::Warning(format!(
                "there is no recording of attempt {number} at `{}`, so it is no-output",
                question.id
            )));
        }
        if let Some(wasted) = folder.attempt(question, number)?.and_then(|failed| failed.audit.cost_usd) {
            *generated.audit.cost_usd.get_or_insert_default() += wasted;
        }
        folder.store_launch(&question.id, number, &request.prompt, &generated)?;
        let Some(failure) = generated.failure else { return Ok(true) };
        self.finish((question, number), &Grade::new(Outcome::InfraError, failure.to_string()))?;
        if let Failure::Fatal(_) = failure { Err(failure.into()) } else { Ok(false) }
    }

    fn grade(&self, (question, number): Slot) -> Result<()> {
        let folder = self.run.stored()?.1;
        let launched = folder.attempt(question, number)?.context("an attempt's folder was removed during the run")?;
        self.finish((question, number), &self.plan.grade(&question.id, &folder.answer(&launched)?)?)
    }

    fn finish(&self, (question, number): Slot, grade: &Grade) -> Result<()> {
        let folder = self.run.stored()?.1;
        folder.store_grade(&question.id, number, grade)?;
        folder.attempt(question, number)?.inspect(|attempt| (self.tell)(Event::Finished(attempt, grade)));
        Ok(())
    }
}
