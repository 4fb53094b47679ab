//! What was measured, and with what.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::benchset::Pins;
use crate::files;

/// How many digits of a digest are shown, and the fewest that a pin takes.
const SHORT: usize = 8;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Manifest {
    /// The version that graded.
    pub evalsuite: String,
    pub benchset: String,
    pub lua: String,
    pub k: u32,
    pub repeats: u32,
    pub seed: u64,
    pub shard: Option<Shard>,
    pub runner: String,
    /// Whether the answers were replayed.
    pub recorded: bool,
    pub isolation: String,
    /// The version of Landlock whose rules the kernel enforced on the generator.
    #[serde(default)]
    pub landlock_abi: Option<u32>,
    /// The project's own files for agents that the runner let in.
    #[serde(default)]
    pub agent_files: Vec<String>,
    pub skill: Option<String>,
    /// The one asked for.
    pub model: Option<String>,
    /// Those that the transcripts name.
    pub models: BTreeSet<String>,
    /// The agent program's version.
    pub agent: Option<String>,
    /// By the names of `benchset.yaml`.
    pub limits: serde_json::Map<String, serde_json::Value>,
    /// Every other key of `benchset.yaml` that can move a grade. The first release stored none.
    #[serde(default)]
    pub settings: BTreeMap<String, serde_json::Value>,
    /// The skill and the recordings, where the project holds them and its copy does not; from the project's root.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hidden: Vec<PathBuf>,
    pub digests: Digests,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Digests {
    pub skill: Option<String>,
    /// Of the project on which the answers were graded.
    pub code: String,
    /// Of the project that the generator saw, where that was another for some answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code_seen: Option<String>,
    /// Of what tests can read beside the project: the prelude, further modules and granted files.
    #[serde(default)]
    pub surroundings: Option<String>,
    /// Of the source of the evalsuite that graded.
    #[serde(default)]
    pub tool: Option<String>,
    pub key: String,
    /// Of the built-in harness and `setup` together.
    pub harness: String,
    /// Of the benchset's settings that decide how tests run.
    pub setup: String,
    pub prompt: String,
    pub runner: String,
    /// Of the runner without its retries, pauses and budgets.
    #[serde(default)]
    pub generator: Option<String>,
}

impl Digests {
    /// Notes that some answers come from a run with these digests.
    pub(crate) fn note_code_seen(&mut self, earlier: &Self) {
        let seen = [self.code_seen.take(), earlier.code_seen.clone(), Some(earlier.code.clone())];
        self.code_seen = seen.into_iter().flatten().find(|seen| *seen != self.code);
    }
}

/// Part `index`, from 1, of `count`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shard {
    pub index: usize,
    pub count: usize,
}

impl Default for Shard {
    fn default() -> Self {
        Self { index: 1, count: 1 }
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let shard = text
            .split_once('/')
            .and_then(|(index, count)| Some(Self { index: index.parse().ok()?, count: count.parse().ok()? }));
        shard.filter(|shard| (1..=shard.count).contains(&shard.index)).ok_or("give I/N with I from 1 to N, such as 2/8")
    }
}

impl Shard {
    pub(crate) fn take<T>(self, all: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
        all.skip(self.index.saturating_sub(1)).step_by(self.count.max(1))
    }
}

/// Named values that two manifests are compared by.
type Facets = Vec<(String, String)>;

fn facets<const N: usize>(values: [(&str, String); N]) -> Facets {
    values.map(|(name, value)| (name.to_owned(), value)).into()
}

fn short(digest: &str) -> String {
    digest.chars().take(SHORT).collect()
}

/// A value that only one side has recorded is unknown, and no difference.
fn differences(old: Facets, new: Facets) -> Vec<String> {
    let new = BTreeMap::from_iter(new);
    let change = |(name, old): (String, String)| {
        let new = new.get(&name).filter(|new| **new != old)?;
        Some(format!("{name} ({old}, then {new})"))
    };
    old.into_iter().filter_map(change).collect()
}

impl Manifest {
    /// Who wrote the answers, with one of the runner's digests.
    fn generator(&self, named_models: bool, runner: &str) -> Facets {
        let Digests { skill, prompt, .. } = &self.digests;
        let named = Some(Vec::from_iter(self.models.iter().cloned()).join(" and "))
            .filter(|named| named_models && !named.is_empty());
        let version = self.agent.as_ref().map_or(String::new(), |version| format!(" {version}"));
        facets([
            ("skill", skill.as_deref().map_or("none".to_owned(), short)),
            ("model", named.or(self.model.clone()).unwrap_or("none".to_owned())),
            ("agent", format!("{} {}{version}", self.runner, short(runner))),
            ("prompt", short(prompt)),
        ])
    }

    fn code(&self) -> Facets {
        let mut code = facets([("code", short(&self.digests.code))]);
        code.extend(
            self.digests.surroundings.iter().map(|digest| ("code beside the project".to_owned(), short(digest))),
        );
        code
    }

    fn grading(&self) -> Facets {
        let mut grading = facets([
            ("lua", self.lua.clone()),
            ("repeats", self.repeats.to_string()),
            ("harness settings", short(&self.digests.setup)),
        ]);
        grading.extend(self.limits.iter().map(|(name, value)| (format!("limits.{name}"), value.to_string())));
        grading.extend(self.settings.iter().map(|(name, value)| (name.clone(), value.to_string())));
        grading
    }

    fn tool(&self) -> Facets {
        let build = self.digests.tool.as_deref().map_or("of an unknown build".to_owned(), short);
        facets([("evalsuite", format!("{} {build}", self.evalsuite)), ("harness", short(&self.digests.harness))])
    }

    /// A short name for all that decides which answers come.
    pub(crate) fn generator_digest(&self) -> String {
        let runner = self.digests.generator.as_ref().unwrap_or(&self.digests.runner);
        let values = [self.generator(false, runner), self.code()].concat().into_iter().map(|(_, value)| value);
        short(&files::digest(values.chain([self.benchset.clone()])))
    }

    /// What a difference in score may be put down to.
    pub(crate) fn changes_of_generator(&self, new: &Self) -> Vec<String> {
        let [before, after] = [self, new].map(|manifest| manifest.generator(true, &manifest.digests.runner));
        [differences(before, after), self.changes_of_code(new)].concat()
    }

    /// Answers can be part of one run only if their manifests do not differ in these. Retries, pauses and budgets may.
    pub(crate) fn changes_of_author(&self, new: &Self) -> Vec<String> {
        let both = self.digests.generator.as_ref().zip(new.digests.generator.as_ref());
        let (before, after) = both.unwrap_or((&self.digests.runner, &new.digests.runner));
        differences(self.generator(false, before), new.generator(false, after))
    }

    pub(crate) fn changes_of_code(&self, new: &Self) -> Vec<String> {
        differences(self.code(), new.code())
    }

    pub(crate) fn changes_of_grading(&self, new: &Self) -> Vec<String> {
        differences(self.grading(), new.grading())
    }

    pub(crate) fn changes_of_tool(&self, new: &Self) -> Vec<String> {
        differences(self.tool(), new.tool())
    }

    /// Shards can be merged, and a run resumed, only if their manifests do not differ in these.
    pub(crate) fn changes_of_input(&self, new: &Self) -> Vec<String> {
        let [before, after] = [self, new]
            .map(|manifest| facets([("benchset", manifest.benchset.clone()), ("seed", manifest.seed.to_string())]));
        [
            self.changes_of_author(new),
            self.changes_of_code(new),
            self.changes_of_grading(new),
            differences(before, after),
        ]
        .concat()
    }

    /// Shards must not differ in these either, as they decide which attempts there are and how they were graded.
    pub(crate) fn changes_between_shards(&self, other: &Self) -> Vec<String> {
        let [own, theirs] = [self, other]
            .map(|manifest| facets([("key", short(&manifest.digests.key)), ("k", manifest.k.to_string())]));
        [self.changes_of_input(other), self.changes_of_tool(other), differences(own, theirs)].concat()
    }

    /// A runner that `names_its_model` is held to that pin by its transcripts, as the name asked for may be an alias.
    pub(crate) fn check(&self, pins: &Pins, names_its_model: bool) -> Result<()> {
        let Digests { skill, code, key, harness, prompt, .. } = &self.digests;
        let digests = [
            ("skill", &pins.skill, skill.as_ref()),
            ("code", &pins.code, Some(code)),
            ("key", &pins.key, Some(key)),
            ("harness", &pins.harness, Some(harness)),
            ("prompt", &pins.prompt, Some(prompt)),
        ];
        let mut broken = Vec::new();
        let mut hold = |name, pin: &str, found: Option<&String>, fits: &dyn Fn(&str) -> bool| {
            if !found.is_some_and(|found| fits(found)) {
                broken.push(format!("`{name}` is pinned to {pin}, but is {}", found.map_or("not set", String::as_str)));
            }
        };
        for (name, pin, found) in digests {
            if let Some(pin) = pin {
                ensure!(
                    pin.len() >= SHORT,
                    "evalsuite.yaml: the pin `{name}` needs {SHORT} or more digits of the digest"
                );
                hold(name, pin, found, &|found| found.starts_with(&pin.to_lowercase()));
            }
        }
        if let Some(pin) = &pins.agent {
            hold("agent", pin, self.agent.as_ref(), &|found| {
                found == pin || found.split_whitespace().any(|word| word == pin)
            });
        }
        if let Some(pin) = pins.model.as_ref().filter(|_| !names_its_model) {
            hold("model", pin, self.model.as_ref(), &|found| found == pin);
        }
        if !broken.is_empty() {
            bail!("evalsuite.yaml: {}; undo the change, or move the pin", broken.join("; "));
        }
        Ok(())
    }
}
