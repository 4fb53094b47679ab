//! `runners/<name>.yaml`: how a test generator is launched. `docs/runners.md` has each key.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::transcript::TranscriptFormat;
use super::{Audit, Skill};
use crate::benchset::Evaluation;
use crate::benchset::yaml::{self, Format};
use crate::files;
use crate::project::{Exclude, TempFolder, copy_folder};
use crate::sys::linux::confine::Confinement;

/// These may change between the launches of one run.
const SPENDING_KEYS: [&str; 5] = ["retries", "backoff_s", "max_cost_usd", "cost_args", "price"];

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
    /// For input that is read from a cache. The default is [`CACHED_SHARE`] of `input`.
    cached_input: Option<f64>,
    output: f64,
}

/// What most providers charge for a cached token, as a share of the usual price.
const CACHED_SHARE: f64 = 0.1;

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "a list of tools for a `command`, or true or false for a `chat`")]
enum Tools {
    /// Those that an agent program should have.
    Declared(Vec<String>),
    /// Whether a chat gets the built-in agent's.
    BuiltIn(bool),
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
    /// The same, without the keys that only say how long to try and what to pay.
    #[serde(skip)]
    pub generator_digest: String,
    #[serde(skip)]
    scripts_digest: String,
    /// A copy of `dir`, so that edits to it during a run change nothing.
    #[serde(skip)]
    pub(super) recordings: Option<TempFolder>,
    format: Format,
    pub kind: Kind,
    pub model: Option<String>,
    pub(super) timeout_s: f64,
    pub(super) retries: u32,
    pub(super) backoff_s: f64,
    pub(super) max_cost_usd: Option<f64>,
    price: Option<Price>,
    tools: Option<Tools>,
    pub(super) max_turns: u32,
    pub(super) agent_files: Vec<String>,

    pub dir: Option<PathBuf>,
    pub attempts: Option<u32>,

    pub(super) command: Vec<String>,
    pub(super) version_command: Vec<String>,
    pub(super) stdin: Option<Input>,
    pub(super) transcript: TranscriptFormat,
    pub(super) env: Vec<String>,
    pub(super) set_env: BTreeMap<String, String>,
    pub(super) files: BTreeMap<String, String>,
    pub(super) skill_dir: Option<String>,
    pub(super) skill_args: Vec<String>,
    pub(super) cost_args: Vec<String>,
    pub(super) isolation: Isolation,
    pub(super) read: Vec<PathBuf>,
    pub(super) write: Vec<PathBuf>,

    pub(super) base_url: Option<String>,
    pub(super) api_key_env: Option<String>,
    pub(super) rounds: u32,
    pub(super) todo: Option<bool>,
    pub(super) params: serde_json::Map<String, serde_json::Value>,
}

impl Default for Runner {
    fn default() -> Self {
        Self {
            name: String::new(),
            folder: PathBuf::new(),
            digest: String::new(),
            generator_digest: String::new(),
            scripts_digest: String::new(),
            recordings: None,
            format: Format,
            kind: Kind::default(),
            model: None,
            timeout_s: 3600.0,
            retries: 3,
            backoff_s: 1.0,
            max_cost_usd: None,
            price: None,
            tools: None,
            max_turns: 100,
            agent_files: Vec::new(),
            dir: None,
            attempts: None,
            command: Vec::new(),
            version_command: Vec::new(),
            stdin: None,
            transcript: TranscriptFormat::default(),
            env: Vec::new(),
            set_env: BTreeMap::new(),
            files: BTreeMap::new(),
            skill_dir: None,
            skill_args: Vec::new(),
            cost_args: Vec::new(),
            isolation: Isolation::default(),
            read: Vec::new(),
            write: Vec::new(),
            base_url: None,
            api_key_env: None,
            rounds: 3,
            todo: None,
            params: serde_json::Map::new(),
        }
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
        let is_watched = self.transcript.tells_each_turns_cost() || self.kind == Kind::Chat && self.price.is_some();
        ensure!(
            self.max_cost_usd.is_none() || is_watched || !self.cost_args.is_empty(),
            "`max_cost_usd` cannot act, as the cost is not known during a launch; give `cost_args`, or \
             for a chat a `price`"
        );
        ensure!(self.kind == Kind::Chat || !self.is_own_agent(), "`tools: true` is for `kind: chat`");
        ensure!(self.todo.is_none() || self.is_own_agent(), "`todo` is for a `chat` with `tools: true`");
        ensure!(
            self.agent_files.is_empty() || self.opens_files(),
            "`agent_files` is for a generator that opens files: a `command`, or a `chat` with `tools: true`"
        );
        let mut recordings = String::new();
        match self.kind {
            Kind::Replay => {
                let dir = self.folder.join(self.dir.context("a `replay` runner needs a `dir`")?);
                self.dir =
                    Some(dir.canonicalize().with_context(|| format!("cannot open its `dir` {}", dir.display()))?);
                let copy = self.recordings.insert(TempFolder::new()?).path();
                copy_folder(&dir, &Exclude::default(), copy)?;
                recordings = Exclude::default().digest(copy)?;
            }
            Kind::Command => ensure!(
                !self.command.is_empty(),
                "a `command` runner needs a `command`; the other kinds are `replay` and `chat`"
            ),
            Kind::Chat => ensure!(self.base_url.is_some(), "a `chat` runner needs a `base_url`"),
        }
        self.scripts_digest = self.digest_scripts()?;
        let text = files::read_text(path)?.replace("\r\n", "\n");
        self.digest = files::digest([&text, &recordings, &self.scripts_digest]);
        let mut keys: BTreeMap<String, serde_json::Value> = yaml::from_text(&text)?;
        keys.retain(|key, _| !SPENDING_KEYS.contains(&key.as_str()));
        self.generator_digest = files::digest([&serde_json::to_string(&keys)?, &recordings, &self.scripts_digest]);
        Ok(self)
    }

    fn digest_scripts(&self) -> Result<String> {
        let scripts = self.command.iter().filter_map(|word| self.locate(word));
        Ok(files::digest(scripts.map(|script| files::read(script.as_ref())).collect::<Result<Vec<_>>>()?))
    }

    /// A script runs where it is, as it may use the files beside it. So a launch is refused once it has changed.
    pub(super) fn require_same_scripts(&self) -> Result<()> {
        let name = &self.name;
        ensure!(
            self.digest_scripts()? == self.scripts_digest,
            "a script of the runner `{name}` has changed; undo that"
        );
        Ok(())
    }

    /// Refuses what cannot work, before anything is spent.
    pub(crate) fn check(&self, model: Option<&str>, skill: Option<&Skill>, k: u32) -> Result<()> {
        let name = &self.name;
        let takes_skill = self.kind == Kind::Chat
            || self.kind == Kind::Command && (self.skill_dir.is_some() || self.names_the_skill());
        ensure!(
            skill.is_none() || takes_skill,
            "the runner `{name}` cannot use a skill; that takes a `skill_dir` or `{{skill}}`, or `kind: chat`"
        );
        let needs_model = self.kind == Kind::Chat || self.transcript != TranscriptFormat::Text && self.uses("{model}");
        ensure!(model.is_some() || !needs_model, "the runner `{name}` needs a model; give --model");
        // A runner's own `model` may name the one that its program always uses.
        if let Some(model) = model.filter(|&model| self.model.as_deref() != Some(model)) {
            ensure!(
                self.kind != Kind::Command || self.uses("{model}"),
                "the runner `{name}` cannot pass the model `{model}` on, as it has no `{{model}}`; add that, or ask for \
                 no model"
            );
        }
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

    fn names_the_skill(&self) -> bool {
        self.uses("{skill}") || self.skill_args.iter().any(|word| word.contains("{skill}"))
    }

    fn uses(&self, placeholder: &str) -> bool {
        let texts = self.command.iter().chain(self.set_env.values()).chain(self.files.values());
        texts.into_iter().any(|text| text.contains(placeholder))
    }

    /// Whether it is a chat with `tools: true`.
    pub(super) fn is_own_agent(&self) -> bool {
        matches!(self.tools, Some(Tools::BuiltIn(true)))
    }

    pub(super) fn opens_files(&self) -> bool {
        self.kind == Kind::Command || self.is_own_agent()
    }

    pub(super) fn declared_tools(&self) -> Option<&[String]> {
        match &self.tools {
            Some(Tools::Declared(names)) => Some(names),
            Some(Tools::BuiltIn(_)) | None => None,
        }
    }

    /// As the manifest names it.
    pub(crate) fn isolation(&self) -> &'static str {
        match (self.kind, self.isolation) {
            (Kind::Command, Isolation::Landlock) => "landlock",
            (Kind::Command, Isolation::None) => "none",
            (Kind::Replay | Kind::Chat, _) => "no-program",
        }
    }

    /// The version of Landlock's rules that the kernel holds the generator to.
    pub(crate) fn landlock_abi(&self) -> Option<u32> {
        (self.isolation() == "landlock").then(Confinement::enforced_abi).flatten()
    }

    pub(crate) fn names_its_model(&self) -> bool {
        self.kind == Kind::Chat || self.transcript.names_the_model()
    }

    pub(crate) fn knows_its_cost(&self) -> bool {
        self.kind == Kind::Replay || self.transcript.tells_the_cost() || self.price.is_some()
    }

    /// What the transcript says, or else the tokens at the runner's price.
    pub(super) fn cost(&self, audit: &Audit) -> Option<f64> {
        // An agent that knows no price for the model says 0.
        let told = audit.cost_usd.filter(|&cost| cost > 0.0 || !audit.has_spent_tokens());
        told.or_else(|| self.price.as_ref()?.of(audit))
    }
}

impl Price {
    fn of(&self, audit: &Audit) -> Option<f64> {
        let input = audit.input_tokens? as f64;
        let cached = input.min(audit.cached_tokens.unwrap_or(0) as f64);
        let cached_price = self.cached_input.unwrap_or(self.input * CACHED_SHARE);
        Some((self.input * (input - cached) + cached_price * cached + self.output * audit.output_tokens? as f64) / 1e6)
    }
}
