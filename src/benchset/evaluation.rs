//! An evaluation folder, and its `evalsuite.yaml`.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::Benchset;
use super::yaml::{self, Format};
use crate::project::Exclude;
use crate::stats::Thresholds;
use crate::text;

const FILE: &str = "evalsuite.yaml";
const THREE: NonZeroU32 = NonZeroU32::new(3).unwrap();

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    format: Format,
    benchset: Option<String>,
    pub runner: Option<String>,
    pub model: Option<String>,
    skill: Option<PathBuf>,
    pub k: NonZeroU32,
    pub repeats: NonZeroU32,
    pub seed: u64,
    pub agents: NonZeroUsize,
    pub noise: Thresholds,
    pub gate: GateRules,
    pub pins: Pins,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            format: Format,
            benchset: None,
            runner: None,
            model: None,
            skill: None,
            k: THREE,
            repeats: THREE,
            seed: 0,
            agents: NonZeroUsize::MIN,
            noise: Thresholds::default(),
            gate: GateRules::default(),
            pins: Pins::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct GateRules {
    pub fail_likely: bool,
    pub pass_inconclusive: bool,
    /// A percentage.
    pub min_kill_rate: Option<f64>,
    /// In points.
    pub max_question_drop: Option<f64>,
}

/// What a run must measure, by the names of the manifest.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Pins {
    pub skill: Option<String>,
    pub code: Option<String>,
    pub key: Option<String>,
    pub harness: Option<String>,
    pub prompt: Option<String>,
    pub agent: Option<String>,
    pub model: Option<String>,
}

pub(crate) struct Evaluation {
    /// Absolute.
    pub root: PathBuf,
    pub settings: Settings,
}

impl Evaluation {
    /// The one that holds the working folder, if any does.
    pub(crate) fn find() -> Result<Option<Self>> {
        let here = Path::new(".").canonicalize()?;
        let Some(root) = here.ancestors().find(|folder| folder.join(FILE).exists()) else { return Ok(None) };
        let settings: Settings = yaml::read(&root.join(FILE))?;
        let Thresholds { likely, actionable } = settings.noise;
        ensure!((0.0..=actionable).contains(&likely), "{FILE}: `noise` needs 0 <= likely <= actionable, in points");
        let floor = settings.gate.min_kill_rate.unwrap_or(0.0);
        ensure!((0.0..=100.0).contains(&floor), "{FILE}: `min_kill_rate` is a percentage from 0 to 100");
        let most = settings.gate.max_question_drop.unwrap_or(0.0);
        ensure!((0.0..=100.0).contains(&most), "{FILE}: `max_question_drop` is in points, from 0 to 100");
        Ok(Some(Self { root: root.to_owned(), settings }))
    }

    pub(crate) fn open() -> Result<Self> {
        Self::find()?.context(
            "found no evalsuite.yaml here or above; go to an evaluation folder, or make one with `evalsuite init`",
        )
    }

    /// The skill of the settings.
    pub(crate) fn skill(&self) -> Option<PathBuf> {
        self.settings.skill.as_ref().map(|skill| self.root.join(skill))
    }

    pub(crate) fn has_benchset(&self) -> bool {
        self.settings.benchset.is_some()
    }

    /// The one named, or else the one of the settings.
    pub(crate) fn benchset(&self, name: Option<&str>) -> Result<Benchset> {
        let name = name
            .or(self.settings.benchset.as_deref())
            .context("set `benchset` in evalsuite.yaml, or give --benchset")?;
        Benchset::load(name, &self.named("benchsets", name, "/benchset.yaml")?)
    }

    /// The file `<folder>/<name><ending>`, which must exist.
    pub(crate) fn named(&self, folder: &str, name: &str, ending: &str) -> Result<PathBuf> {
        let path = self.root.join(format!("{folder}/{name}{ending}"));
        let entries = self.root.join(folder).read_dir().into_iter().flatten().flatten();
        let names: Vec<_> = entries.filter_map(|entry| Some(entry.path().file_stem()?.to_str()?.to_owned())).collect();
        ensure!(
            path.is_file(),
            "there is no {folder}/{name}{ending}{}",
            text::suggest(name, names.iter().map(String::as_str))
        );
        Ok(path)
    }

    /// What holds the key or answers to it, and so is kept from generators and from their tests.
    pub(crate) fn key_paths(&self) -> Vec<PathBuf> {
        let histories = self.root.ancestors().map(|folder| folder.join(".git"));
        ["mutants", "reports", "baselines"].iter().map(|name| self.root.join(name)).chain(histories).collect()
    }

    /// What no copy of the benchset's project holds, also where the project holds this folder. `hidden` adds to it.
    pub(crate) fn exclude(&self, benchset: &Benchset, hidden: &[PathBuf]) -> Exclude {
        let (project, own) =
            (&benchset.checkout.0, ["runners", "skills", "benchsets", FILE, ""].map(|name| self.root.join(name)));
        let is_within = self.root.starts_with(project);
        let outside = own.into_iter().filter(|path| !project.starts_with(path) && (is_within || *path != self.root));
        let paths: Vec<_> = self
            .key_paths()
            .into_iter()
            .chain(outside)
            .chain(hidden.iter().map(|path| path.canonicalize().unwrap_or(path.clone())))
            .collect();
        // The export of a revision has its own copy of each.
        let exported = paths.iter().filter_map(|path| Some(benchset.root.join(path.strip_prefix(project).ok()?)));
        // An answer is what is new, so no file may stand in its place.
        let answers =
            benchset.questions.iter().map(|question| globset::escape(&benchset.test_file(question).to_string_lossy()));
        Exclude {
            paths: exported.chain(paths.clone()).collect(),
            globs: answers.chain(benchset.hide.clone()).collect(),
        }
    }
}
