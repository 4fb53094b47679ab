//! New folders from old ones: shards put together, and baselines.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::record::Manifest;
use super::{Attempt, Folder, Run};

impl Run {
    pub(super) fn changes_of_input(&self, new: &Self) -> Result<Vec<String>> {
        let manifests = self.manifest.as_ref().zip(new.manifest.as_ref());
        let mut changes = manifests
            .map(|(old, new)| old.changes_of_input(new))
            .context("a bare attempts.csv has no manifest; give a run folder")?;
        changes.extend(
            (!self.questions.iter().map(|old| &old.id).eq(new.questions.iter().map(|new| &new.id)))
                .then(|| "questions".to_owned()),
        );
        Ok(changes)
    }
}

/// The result lacks what all of `paths` lack, and can be resumed.
pub(crate) fn merge(paths: &[PathBuf], out: &Path) -> Result<Run> {
    let shards = paths.iter().map(|path| Run::read(path)).collect::<Result<Vec<_>>>()?;
    let first = shards.first().context("give the runs to merge")?;
    let models = shards
        .iter()
        .filter_map(|shard| Some((shard, &shard.manifest.as_ref()?.models)))
        .filter(|(_, models)| !models.is_empty());
    let (mut found, mut doubled) = (BTreeMap::<_, (&Run, &Attempt)>::new(), Vec::new());
    for shard in &shards {
        ensure!(!shard.baseline, "{} is a baseline; give the run that it was made from", shard.name);
        let changes = first.changes_of_input(shard)?;
        ensure!(
            changes.is_empty(),
            "{} and {} are not parts of one run; their manifests differ in {}",
            first.name,
            shard.name,
            changes.join(", ")
        );
        if let Some((other, _)) = models
            .clone()
            .find(|(_, theirs)| models.clone().any(|(one, own)| std::ptr::eq(one, shard) && own.is_disjoint(theirs)))
        {
            anyhow::bail!(
                "{} and {} are not parts of one run; their transcripts name different models",
                shard.name,
                other.name
            );
        }
        for attempt in &shard.attempts {
            let slot = found.entry((&attempt.question, attempt.attempt)).or_insert((shard, attempt));
            if !slot.1.answered {
                *slot = (shard, attempt);
            } else if attempt.answered && !std::ptr::eq(slot.1, attempt) {
                doubled
                    .push(format!("{}/{} (in {} and {})", attempt.question, attempt.attempt, slot.0.name, shard.name));
            }
        }
    }
    ensure!(doubled.is_empty(), "some attempts are doubled, so give each shard once: {}", doubled.join(", "));

    let mut run = Run::new(Manifest { shard: None, ..first.stored()?.0.clone() }, first.questions.clone());
    let (folder, _lock) = Folder::create(out)?;
    for (shard, attempt) in first.slots().filter_map(|(question, number)| found.get(&(&question.id, number))) {
        shard.stored()?.1.copy_attempt(attempt, &folder)?;
        run.attempts.push((*attempt).clone());
    }
    (run.name, run.folder) = (out.display().to_string(), Some(folder));
    run.write()?;
    Ok(run)
}

/// Writes the summary and the answers to a new folder, or in place of an earlier baseline.
pub(crate) fn write_baseline(run: &Run, out: &Path) -> Result<()> {
    let (from, to) = (run.stored()?.1, Folder(out.to_owned()));
    let answers = run.attempts.iter().map(|attempt| from.answer(attempt)).collect::<Result<Vec<_>>>()?;
    let _lock = to.lock()?;
    ensure!(
        to.is_empty() || Run::read(out).is_ok_and(|old| old.baseline),
        "{} holds something other than a baseline; give a new folder",
        out.display()
    );
    if out.join("attempts").exists() {
        std::fs::remove_dir_all(out.join("attempts"))?;
    }
    for (attempt, answer) in run.attempts.iter().zip(&answers) {
        to.store_answer(&attempt.question, attempt.attempt, answer)?;
    }
    let mut baseline = run.clone();
    (baseline.baseline, baseline.folder) = (true, Some(to));
    baseline.write()
}
