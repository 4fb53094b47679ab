//! `runners/<name>.yaml`: how a test generator is launched. `docs/runners.md` has each key.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::transcript::Stream;
use super::{Audit, Skill};
use crate::benchset::Evaluation;
use crate::benchset::yaml::{self, Format};
use crate::files;
use crate::process::Confinement;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    Replay,
    #[default]
    Command,
    Chat,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Isolation {
    #[default]
    Landlock,
    None,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Input {
    Prompt,
}

/// Dollars for a million tokens.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Price {
    input: f64,
    output: f64,
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Runner {
    #[serde(skip)]
    pub name: String,
    /// Of the file; absolute.
    #[serde(skip)]
    pub(super) folder: PathBuf,
    /// Of the file, the scripts that it names and what it replays.
    #[serde(skip)]
    pub digest: String,
    format: Format,
    pub kind: Kind,
    pub model: Option<String>,
    pub(super) timeout_s: f64,
    pub(super) retries: u32,
    pub(super) backoff_s: f64,
    pub(super) max_cost_usd: Option<f64>,
    price: Option<Price>,

    pub dir: Option<PathBuf>,
    attempts: Option<u32>,

    pub(super) command: Vec<String>,
    pub(super) version_command: Vec<String>,
    pub(super) stdin: Option<Input>,
    pub(super) transcript: Stream,
    pub(super) env: Vec<String>,
    pub(super) set_env: BTreeMap<String, String>,
    pub(super) files: BTreeMap<String, String>,
    pub(super) skill_dir: Option<String>,
    pub(super) skill_args: Vec<String>,
    pub(super) cost_args: Vec<String>,
    pub(super) tools: Option<Vec<String>>,
    pub(super) max_turns: u32,
    pub(super) isolation: Isolation,
    pub(super) read: Vec<PathBuf>,
    pub(super) write: Vec<PathBuf>,

    pub(super) base_url: Option<String>,
    pub(super) api_key_env: Option<String>,
    pub(super) rounds: u32,
    pub(super) params: serde_json::Map<String, serde_json::Value>,
}

impl Default for Runner {
    fn default() -> Self {
        let (name, folder, digest, format, kind, model, max_cost_usd, price, dir, attempts) = Default::default();
        let (command, version_command, stdin, transcript, env, set_env, files, skill_dir, skill_args, tools) =
            Default::default();
        let (isolation, read, write, base_url, api_key_env, params, cost_args) = Default::default();
        #[rustfmt::skip]
        let runner = Self {
            timeout_s: 3600.0, retries: 3, backoff_s: 1.0, max_turns: 100, rounds: 3,
            name, folder, digest, format, kind, model, max_cost_usd, price, dir, attempts,
            command, version_command, stdin, transcript, env, set_env, files, skill_dir, skill_args, cost_args, tools,
            isolation, read, write, base_url, api_key_env, params,
        };
        runner
    }
}

impl Runner {
    /// `name` is of a file in `runners/`, or the path of one anywhere.
    pub(crate) fn open(evaluation: &Evaluation, name: Option<&str>) -> Result<Self> {
        let (name, base) = match name {
            Some(name) => (name, Path::new("")),
            None => (
                evaluation.settings.runner.as_deref().context("set `runner` in evalsuite.yaml, or give --runner")?,
                &*evaluation.root,
            ),
        };
        let is_path = name.contains('/') || name.ends_with(".yaml") || name.ends_with(".yml");
        let path = if is_path { base.join(name) } else { evaluation.named("runners", name, ".yaml")? };
        let runner: Self = yaml::read(&path)?;
        runner.complete(&path).with_context(|| path.display().to_string())
    }

    fn complete(mut self, path: &Path) -> Result<Self> {
        self.name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        self.folder = path.canonicalize()?.parent().context("it is no file")?.to_owned();
        ensure!((0.01..=1e7).contains(&self.timeout_s), "`timeout_s` must be from 0.01 to 10000000");
        ensure!((0.0..=1e5).contains(&self.backoff_s), "`backoff_s` must be from 0 to 100000");
        let is_watched = self.transcript == Stream::Pi || self.kind == Kind::Chat && self.price.is_some();
        ensure!(
            self.max_cost_usd.is_none() || is_watched || !self.cost_args.is_empty(),
            "`max_cost_usd` cannot act, as the cost is not known during a launch; give `cost_args`, or \
             for a chat a `price`"
        );
        let mut recordings = String::new();
        match self.kind {
            Kind::Replay => {
                let dir = self.folder.join(self.dir.context("a `replay` runner needs a `dir`")?);
                self.dir =
                    Some(dir.canonicalize().with_context(|| format!("cannot open its `dir` {}", dir.display()))?);
                recordings = crate::exec::Exclude::default().digest(&dir)?;
            }
            Kind::Command => ensure!(
                !self.command.is_empty(),
                "a `command` runner needs a `command`; the other kinds are `replay` and `chat`"
            ),
            Kind::Chat => ensure!(self.base_url.is_some(), "a `chat` runner needs a `base_url`"),
        }
        let scripts =
            self.command.iter().filter_map(|word| self.locate(word)).map(|script| files::read(script.as_ref()));
        let scripts = files::digest(scripts.collect::<Result<Vec<_>>>()?);
        self.digest = files::digest([files::read_text(path)?.replace("\r\n", "\n"), recordings, scripts]);
        Ok(self)
    }

    /// Refuses what cannot work, before anything is spent.
    pub(crate) fn check(&self, model: Option<&str>, skill: Option<&Skill>, k: u32) -> Result<()> {
        let name = &self.name;
        let takes_skill =
            self.kind == Kind::Chat || self.kind == Kind::Command && (self.skill_dir.is_some() || self.uses("{skill}"));
        ensure!(
            skill.is_none() || takes_skill,
            "the runner `{name}` cannot use a skill; that takes a `skill_dir` or `{{skill}}`, or `kind: chat`"
        );
        let needs_model = self.kind == Kind::Chat || self.transcript != Stream::Text && self.uses("{model}");
        ensure!(model.is_some() || !needs_model, "the runner `{name}` needs a model; give --model");
        if let Some(recorded) = self.attempts {
            ensure!(
                k <= recorded,
                "the runner `{name}` has {recorded} recorded attempts a question; give --k {recorded} or less"
            );
        }
        ensure!(
            self.isolation() != "landlock" || Confinement::is_enforced(),
            "this kernel has no Landlock, so a generator could read the key; run it in a container, and \
             say `isolation: none` in the runner"
        );
        if let Some(variable) = self.api_key_env.as_ref().filter(|variable| std::env::var(variable).is_err()) {
            anyhow::bail!("the runner `{name}` takes its key from {variable}, which is not set");
        }
        Ok(())
    }

    fn uses(&self, placeholder: &str) -> bool {
        let texts = self.command.iter().chain(&self.skill_args).chain(self.set_env.values()).chain(self.files.values());
        texts.into_iter().any(|text| text.contains(placeholder))
    }

    /// As the manifest names it.
    pub(crate) fn isolation(&self) -> &'static str {
        match (self.kind, self.isolation) {
            (Kind::Command, Isolation::Landlock) => "landlock",
            (Kind::Command, Isolation::None) => "none",
            (Kind::Replay | Kind::Chat, _) => "no-program",
        }
    }

    pub(crate) fn names_its_model(&self) -> bool {
        self.kind == Kind::Chat || matches!(self.transcript, Stream::Claude | Stream::Pi)
    }

    pub(crate) fn knows_its_cost(&self) -> bool {
        self.kind == Kind::Replay || matches!(self.transcript, Stream::Claude | Stream::Pi) || self.price.is_some()
    }

    /// What the transcript says, or else the tokens at the runner's price.
    pub(super) fn cost(&self, audit: &Audit) -> Option<f64> {
        let priced = || Some((self.price.as_ref()?, audit.input_tokens? as f64, audit.output_tokens? as f64));
        audit
            .cost_usd
            .or_else(|| priced().map(|(price, input, output)| (price.input * input + price.output * output) / 1e6))
    }
}
