//! New folders from old ones: shards put together, and baselines.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::record::Manifest;
use super::{Attempt, Folder, Run, RunStatus};

/// The result lacks what all of `paths` lack, and can be resumed.
pub(crate) fn merge(paths: &[PathBuf], out: &Path) -> Result<Run> {
    let shards = paths.iter().map(|path| Run::read(path)).collect::<Result<Vec<_>>>()?;
    let first = shards.first().context("give the runs to merge")?;
    for shard in &shards {
        require_one_run(shard, &shards)?;
    }
    let attempts = choose_attempts(&shards)?;
    let mut run = Run::new(Manifest { shard: None, ..first.stored()?.0.clone() }, first.questions.clone());
    let (folder, _lock) = Folder::create(out)?;
    let in_order = first.slots().filter_map(|(question, number)| attempts.get(&(&question.id, number)));
    let in_order: Vec<_> = in_order.collect();
    run.attempts = in_order.iter().map(|&&(_, attempt)| attempt.clone()).collect();
    run.name = out.display().to_string();
    run.folder = Some(folder);
    run.write_with(|staged| {
        for (shard, attempt) in in_order {
            let (_, from) = shard.stored()?;
            from.intact_answer(attempt)?;
            from.copy_attempt(attempt, staged)?;
        }
        Ok(())
    })?;
    Ok(run)
}

fn require_one_run(shard: &Run, all: &[Run]) -> Result<()> {
    ensure!(!shard.baseline, "{} is a baseline; give the run that it was made from", shard.name);
    let refusal = |other: &Run| format!("{} and {} are not parts of one run", other.name, shard.name);
    let (first, own) = all[0]
        .manifest
        .as_ref()
        .zip(shard.manifest.as_ref())
        .context("a bare attempts.csv has no manifest; give a run folder")?;
    let mut changes = first.changes_between_shards(own);
    if !all[0].questions.iter().map(|old| &old.id).eq(shard.questions.iter().map(|new| &new.id)) {
        changes.push("questions".to_owned());
    }
    ensure!(changes.is_empty(), "{}; their manifests differ in {}", refusal(&all[0]), changes.join(", "));
    let models = |run: &Run| run.manifest.as_ref().map(|manifest| manifest.models.clone()).unwrap_or_default();
    for other in all {
        let (own, theirs) = (models(shard), models(other));
        let differ = !own.is_empty() && !theirs.is_empty() && own.is_disjoint(&theirs);
        ensure!(!differ, "{}; their transcripts name different models", refusal(other));
    }
    Ok(())
}

/// By question and number, the attempt to keep and its shard. An answer replaces a launch that failed.
type Chosen<'a> = BTreeMap<(&'a String, u32), (&'a Run, &'a Attempt)>;

fn choose_attempts(shards: &[Run]) -> Result<Chosen<'_>> {
    let mut chosen = Chosen::new();
    let mut doubled = Vec::new();
    for shard in shards {
        for attempt in &shard.attempts {
            let slot = (&attempt.question, attempt.attempt);
            match chosen.get(&slot).filter(|(_, earlier)| earlier.answered) {
                None => _ = chosen.insert(slot, (shard, attempt)),
                Some((other, _)) if attempt.answered => {
                    doubled.push(format!("{}/{} (in {} and {})", slot.0, slot.1, other.name, shard.name));
                }
                Some(_) => {}
            }
        }
    }
    ensure!(doubled.is_empty(), "some attempts are doubled, so give each shard once: {}", doubled.join(", "));
    Ok(chosen)
}

/// Writes the summary and the answers to a new folder, or those of a complete run in place of an earlier baseline.
pub(crate) fn write_baseline(run: &Run, out: &Path) -> Result<()> {
    let (_, from) = run.stored()?;
    let to = Folder(out.to_owned());
    let answers = run.attempts.iter().map(|attempt| from.intact_answer(attempt)).collect::<Result<Vec<_>>>()?;
    let _lock = to.lock()?;
    if !to.is_empty() {
        let name = out.display();
        let is_baseline = Run::read(out).is_ok_and(|old| old.baseline);
        ensure!(
            is_baseline,
            "{name} holds something other than a baseline that can be read; give a new or empty folder"
        );
        ensure!(
            run.status() == RunStatus::Complete,
            "{} is incomplete or a dry run, and only a complete run replaces the baseline {name}",
            run.name
        );
    }
    Run { baseline: true, folder: Some(to), ..run.clone() }.write_with(|staged| {
        for (attempt, answer) in run.attempts.iter().zip(&answers) {
            staged.store_answer(&attempt.question, attempt.attempt, answer)?;
        }
        staged.drop_old_attempts()
    })
}
