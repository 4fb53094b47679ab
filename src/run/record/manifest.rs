//! What was measured, and with what.

use std::collections::BTreeSet;
use std::str::FromStr;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::benchset::Pins;
use crate::exec::Limits;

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
    pub skill: Option<String>,
    /// The one asked for.
    pub model: Option<String>,
    /// Those that the transcripts name.
    pub models: BTreeSet<String>,
    /// The agent program's version.
    pub agent: Option<String>,
    pub limits: Limits,
    pub digests: Digests,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Digests {
    pub skill: Option<String>,
    pub code: String,
    pub key: String,
    /// Of the built-in harness and `setup` together.
    pub harness: String,
    /// Of the benchset's settings that decide how tests run.
    pub setup: String,
    pub prompt: String,
    pub runner: String,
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
type Facets = Vec<(&'static str, String)>;

fn short(digest: &str) -> String {
    digest.chars().take(SHORT).collect()
}

fn differences(old: Facets, new: Facets) -> Vec<String> {
    let changed = old.into_iter().zip(new).filter(|(old, new)| old != new);
    changed.map(|((name, old), (_, new))| format!("{name} ({old}, then {new})")).collect()
}

impl Manifest {
    /// What a difference in score may be put down to.
    fn subject(&self, named_models: bool) -> Facets {
        let Digests { skill, code, prompt, runner, .. } = &self.digests;
        let named = Some(Vec::from_iter(self.models.iter().cloned()).join(" and "))
            .filter(|named| named_models && !named.is_empty());
        let version = self.agent.as_ref().map_or(String::new(), |version| format!(" {version}"));
        vec![
            ("skill", skill.as_deref().map_or("none".to_owned(), short)),
            ("model", named.or(self.model.clone()).unwrap_or("none".to_owned())),
            ("agent", format!("{} {}{version}", self.runner, short(runner))),
            ("prompt", short(prompt)),
            ("code", short(code)),
        ]
    }

    fn grading(&self) -> Facets {
        let limits = serde_json::json!(self.limits);
        let each = limits.as_object().into_iter().flatten().map(|(name, value)| ("limits", format!("{name}={value}")));
        [
            ("lua", self.lua.clone()),
            ("repeats", self.repeats.to_string()),
            ("harness settings", short(&self.digests.setup)),
        ]
        .into_iter()
        .chain(each)
        .collect()
    }

    fn inputs(&self) -> Facets {
        let rest = [
            ("evalsuite", self.evalsuite.clone()),
            ("benchset", self.benchset.clone()),
            ("key", short(&self.digests.key)),
            ("harness", short(&self.digests.harness)),
            ("k", self.k.to_string()),
            ("seed", self.seed.to_string()),
        ];
        [self.subject(false), self.grading(), rest.into()].concat()
    }

    pub(crate) fn changes_of_subject(&self, new: &Self) -> Vec<String> {
        differences(self.subject(true), new.subject(true))
    }

    pub(crate) fn changes_of_grading(&self, new: &Self) -> Vec<String> {
        differences(self.grading(), new.grading())
    }

    /// Attempts belong to one run only if there are none.
    pub(crate) fn changes_of_input(&self, new: &Self) -> Vec<String> {
        differences(self.inputs(), new.inputs())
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
