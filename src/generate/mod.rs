//! Launches test generators. Nothing here can reach the mutator or the key.

mod aftermath;
mod agent_files;
mod answer;
mod audit;
mod chat;
mod command;
mod failure;
mod isolation;
mod model;
mod prompt;
mod replay;
mod run_tests;
mod runner;
mod secrets;
mod skill;
pub(crate) mod transcript;
mod workspace;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;

pub(crate) use agent_files::AgentFiles;
pub(crate) use audit::{Audit, Ending};
pub(crate) use failure::LaunchFailure;
pub(crate) use prompt::{prompt, template};
pub(crate) use runner::{Kind, Runner};
pub(crate) use skill::Skill;

use crate::benchset::{Answer, Benchset, QuestionCode};
use crate::error::{Error, Result};
use crate::process;
use crate::project::Spares;

/// What a generator is told when it runs its tests.
pub(crate) struct TryOut {
    pub green: bool,
    pub text: String,
}

/// What all the launches of a run share.
pub(crate) struct Generator<'a> {
    pub runner: &'a Runner,
    pub benchset: &'a Benchset,
    /// What a workspace starts as a copy of.
    pub project: &'a Path,
    pub agent_files: &'a AgentFiles,
    /// The copies that earlier launches have left for later ones.
    pub workspaces: &'a Spares,
    /// The evaluation folder. A generator reads only those of its files that its runner names...
    pub evaluation: &'a Path,
    /// ...and never these.
    pub forbidden: Vec<PathBuf>,
    pub model: Option<&'a str>,
    pub pinned_model: Option<&'a str>,
    pub skill: Option<&'a Skill>,
}

/// Takes an answer through every gate that needs no mutant.
type Trier<'a> = &'a (dyn Fn(&Answer) -> Result<TryOut> + Sync);

pub(crate) struct Request<'a> {
    pub code: &'a QuestionCode,
    /// The attempt's number, or the id of the mutant that is screened.
    pub name: String,
    pub prompt: String,
    /// `None` asks for words, not for tests.
    pub try_out: Option<Trier<'a>>,
}

/// Free of the secrets that the generator was given.
#[derive(Default)]
pub(crate) struct Generated {
    pub answer: Answer,
    /// The generator's last words.
    pub reply: String,
    pub transcript: Vec<u8>,
    pub audit: Audit,
    /// With one, there is no answer to grade.
    pub failure: Option<LaunchFailure>,
}

impl Generator<'_> {
    /// Launches the generator, and again after a pause while its service fails for the moment.
    pub(crate) fn generate(&self, request: &Request) -> Generated {
        let mut retries = 0;
        loop {
            let generated = self.launch(request);
            if !self.waits_to_retry(&generated, retries) {
                return generated;
            }
            retries += 1;
        }
    }

    /// One launch. Its audit tells what it spent, also when it fails or is interrupted.
    pub(crate) fn launch(&self, request: &Request) -> Generated {
        let (started, mut generated) = (process::now(), Generated::default());
        let done = process::check_running().map_err(Into::into).and_then(|()| match self.runner.kind {
            Kind::Replay => replay::replay(self, request, &mut generated).map_err(|error| Error::from(error).into()),
            Kind::Command => command::launch(self, request, &mut generated),
            Kind::Chat => chat::converse(self, request, &mut generated),
        });
        generated.failure = done.err();
        let audit = &mut generated.audit;
        // A program's seconds are taken where it runs, which leaves out the work on its workspace.
        if self.runner.kind == Kind::Chat {
            audit.seconds = Some((process::now() - started).as_secs_f64());
        }
        audit.cost_usd = self.runner.cost(audit);
        secrets::redact(self, generated)
    }

    /// Whether this launch, which had `retries` before it, is to be followed by another. If so, it pauses first.
    pub(crate) fn waits_to_retry(&self, generated: &Generated, retries: u32) -> bool {
        // A chat retries each request, which keeps the rounds before it.
        let may_pass =
            self.runner.kind == Kind::Command && matches!(generated.failure, Some(LaunchFailure::Transient(_)));
        may_pass && retries < self.runner.retries && process::pause(self.backoff(retries)).is_ok()
    }

    /// Tries the answer in the form in which it would be graded.
    fn try_out(&self, request: &Request, answer: &Answer) -> Result<TryOut> {
        request.try_out.context("there are no tests to run")?(&secrets::redact_answer(self, answer))
    }

    /// Doubles each time, with jitter so that agents do not return together.
    fn backoff(&self, retries: u32) -> Duration {
        let seconds = self.runner.backoff_s * f64::from(1 << retries.min(6)) * (0.75 + fastrand::f64() / 4.0);
        Duration::from_secs_f64(seconds)
    }

    /// What stops a run because it would measure something else than was asked for.
    pub(crate) fn mismatch(&self, audit: &Audit) -> Option<LaunchFailure> {
        if let Some(pin) = self.pinned_model
            && let Some(model) = audit.models.iter().find(|model| !model::fits_pin(model, pin))
        {
            return Some(LaunchFailure::Fatal(format!(
                "the transcript shows the model `{model}`, but `{pin}` is pinned"
            )));
        }
        let skill = self.skill.filter(|_| audit.skill_loaded == Some(false))?;
        Some(LaunchFailure::Fatal(format!(
            "the transcript shows that the skill `{}` did not load; check its SKILL.md, `skill_dir` and the \
             transcript",
            skill.name
        )))
    }
}
