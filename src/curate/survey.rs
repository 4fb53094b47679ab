//! Looks through a project for `init --project`, and proposes the settings of its benchset.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde::Serialize;

use super::archetype::snake_case;
use super::{facts, foreign};
use crate::project::roles;
use crate::source::{Bounds, Kind, Source};

/// The last word of a call that is taken for logging. `error` is not among them, as it is often behaviour.
const LOG_WORDS: [&str; 7] = ["log", "logf", "debug", "trace", "warn", "print", "printf"];
const KNOWN_LOG_CALLS: [&str; 1] = ["skynet.error"];

/// Each setting comes with how many modules, files or calls speak for it.
#[derive(Serialize)]
pub(crate) struct Survey {
    pub path: Vec<(String, usize)>,
    pub hide: BTreeMap<String, usize>,
    pub log_calls: BTreeMap<String, usize>,
}

#[derive(Default)]
struct Uses {
    modules: BTreeSet<String>,
    log_calls: Vec<String>,
}

impl Survey {
    pub(crate) fn of(root: &Path) -> Result<Self> {
        let entries =
            walkdir::WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(roles::is_visible).flatten();
        let lua = entries.filter(|entry| roles::role(entry.path()).is_some());
        let files: Vec<_> = lua.filter_map(|entry| Some(entry.path().strip_prefix(root).ok()?.to_owned())).collect();
        ensure!(!files.is_empty(), "{} holds no Lua file", root.display());

        let own: Vec<_> = files.iter().filter(|file| !foreign::is_foreign(root, file)).collect();
        let uses: Vec<_> = own.par_iter().map(|file| uses(&root.join(file)).unwrap_or_default()).collect();
        let modules = uses.iter().flat_map(|uses| &uses.modules).collect();
        let reachable = files.iter().filter(|file| hiding(file).is_none() && !foreign::is_the_hosts(root, file));
        Ok(Self {
            path: templates(modules, reachable.collect()),
            hide: counted(files.iter().filter_map(|file| hiding(file))),
            log_calls: counted(uses.iter().flat_map(|uses| uses.log_calls.clone())),
        })
    }
}

fn counted(items: impl Iterator<Item = String>) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

fn uses(file: &Path) -> Result<Uses> {
    let source = Source::read(file, Bounds::default())?;
    let mut uses = Uses::default();
    for node in source.root().descendants() {
        match node.kind() {
            Kind::Call => uses.modules.extend(facts::required(node)),
            Kind::CallStatement => uses.log_calls.extend(log_pattern(&node.first().first().path())),
            _ => {}
        }
    }
    Ok(uses)
}

/// The pattern for `log_calls` that covers a call of this name, if that looks like logging.
fn log_pattern(name: &str) -> Option<String> {
    let dotted = name.replace(':', ".");
    let parts: Vec<_> = dotted.split('.').collect();
    let (last, objects) = parts.split_last().filter(|_| !dotted.contains('?'))?;
    let is_logger = |part: &&str| ["log", "logger", "logging"].contains(&snake_case(part).as_str());
    if let Some(logger) = objects.iter().position(is_logger) {
        return Some(format!("{}.*", objects[..=logger].join(".")));
    }
    let last = snake_case(last);
    let is_log = LOG_WORDS.contains(&last.as_str())
        || last.starts_with("log_") && !["log_in", "log_out"].contains(&last.as_str());
    (is_log || KNOWN_LOG_CALLS.contains(&name)).then_some(dotted)
}

/// The glob that hides a test file, or its folder of tests.
fn hiding(file: &Path) -> Option<String> {
    let folder = file.ancestors().filter(|folder| foreign::is_test_folder(folder)).last();
    let in_folder = folder.map(|folder| format!("{}/**", globset::escape(&folder.to_string_lossy())));
    in_folder.or_else(|| Some(format!("**/{}", foreign::test_pattern(file)?)))
}

/// The fewest templates that find the modules, each with how many it finds.
fn templates(modules: BTreeSet<&String>, files: Vec<&PathBuf>) -> Vec<(String, usize)> {
    let mut finds = BTreeMap::<String, BTreeSet<&String>>::new();
    let names: BTreeMap<_, _> = modules.iter().map(|&module| (module.replace('.', "/"), module)).collect();
    for file in files.iter().filter_map(|file| file.to_str()) {
        for (stem, ending) in
            [".lua", "/init.lua"].iter().filter_map(|ending| Some((file.strip_suffix(ending)?, ending)))
        {
            for start in [0].into_iter().chain(stem.match_indices('/').map(|(slash, _)| slash + 1)) {
                let found = names.get(&stem[start..]).copied();
                finds.entry(format!("{}?{ending}", &stem[..start])).or_default().extend(found);
            }
        }
    }
    let mut left = modules;
    let mut templates = Vec::new();
    while let Some((template, found)) = finds
        .iter()
        .map(|(template, found)| (template, found & &left))
        .filter(|(_, found)| !found.is_empty())
        .max_by_key(|(template, found)| (found.len(), Reverse(template.len())))
    {
        left = &left - &found;
        templates.push((template.clone(), found.len()));
    }
    templates
}
