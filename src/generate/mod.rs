//! Launches test generators. Nothing here can reach the mutator or the key.

mod audit;
mod chat;
mod command;
mod failure;
mod isolation;
mod prompt;
mod replay;
mod run_tests;
mod runner;
mod secrets;
mod skill;
pub(crate) mod transcript;
mod workspace;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;

pub(crate) use audit::{Audit, Ending};
pub(crate) use failure::Failure;
pub(crate) use prompt::{prompt, template};
pub(crate) use runner::{Kind, Runner};
pub(crate) use skill::Skill;

use crate::benchset::{Answer, Benchset, Subject};
use crate::process;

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
    /// The evaluation folder. A generator reads only those of its files that its runner names...
    pub evaluation: &'a Path,
    /// ...and never these.
    pub secret: Vec<PathBuf>,
    pub model: Option<&'a str>,
    pub pinned_model: Option<&'a str>,
    pub skill: Option<&'a Skill>,
}

/// Lints and runs an answer on the original.
type Trier<'a> = &'a (dyn Fn(&Answer) -> Result<TryOut> + Sync);

pub(crate) struct Request<'a> {
    pub subject: &'a Subject,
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
    pub failure: Option<Failure>,
}

impl Generator<'_> {
    /// Launches the generator, and again after a pause while its service fails for the moment.
    pub(crate) fn generate(&self, request: &Request) -> Generated {
        let (mut retries, mut wasted_usd) = (0, 0.0);
        loop {
            let (started, mut generated) = (Instant::now(), Generated::default());
            let done = process::go_on().map_err(Into::into).and_then(|()| match self.runner.kind {
                Kind::Replay => replay::replay(self, request, &mut generated),
                Kind::Command => command::launch(self, request, &mut generated),
                Kind::Chat => chat::converse(self, request, &mut generated),
            });
            generated.failure = done.err().map(Failure::from);
            let audit = &mut generated.audit;
            audit.seconds = (self.runner.kind != Kind::Replay).then(|| started.elapsed().as_secs_f64());
            audit.retries += retries;
            audit.cost_usd = self.runner.cost(audit).map(|cost| cost + wasted_usd);
            // A chat retries each request, which keeps the rounds before it.
            let again = self.runner.kind == Kind::Command && matches!(generated.failure, Some(Failure::Transient(_)));
            if !again || retries == self.runner.retries || process::pause(self.backoff(retries)).is_err() {
                return secrets::redact(self.runner, generated);
            }
            (retries, wasted_usd) = (retries + 1, audit.cost_usd.unwrap_or(wasted_usd));
        }
    }

    /// Doubles each time, with jitter so that agents do not return together.
    fn backoff(&self, retries: u32) -> Duration {
        let seconds = self.runner.backoff_s * f64::from(1 << retries.min(6)) * (0.75 + fastrand::f64() / 4.0);
        Duration::from_secs_f64(seconds)
    }

    /// What stops a run because it would measure something else than was asked for.
    pub(crate) fn mismatch(&self, audit: &Audit) -> Option<Failure> {
        let is_pinned =
            |model: &&String| self.pinned_model.is_none_or(|pin| pin == *model || pin.ends_with(&format!("/{model}")));
        if let Some((model, pin)) = audit.models.iter().find(|model| !is_pinned(model)).zip(self.pinned_model) {
            return Some(Failure::Fatal(format!("the transcript shows the model `{model}`, but `{pin}` is pinned")));
        }
        let skill = self.skill.filter(|_| audit.skill_loaded == Some(false))?;
        Some(Failure::Fatal(format!(
            "the transcript shows that the skill `{}` did not load; check its SKILL.md and `skill_dir`",
            skill.name
        )))
    }
}
