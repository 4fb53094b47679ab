//! Finds the folder of a run, and starts the run there or goes on with it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::record::Lock;
use super::regrade::regrade_by;
use super::{Attempt, Event, Folder, Order, Plan, Purpose, QuestionRecord, Regrading, Run, RunStatus, Tell};
use crate::benchset::Evaluation;
use crate::error::{OrUnmeasured, Result, ensure};

/// How the name of a folder of calibration attempts begins.
const CALIBRATION: &str = "calibration-";

/// `reports/`, as short as the working folder allows.
fn reports(evaluation: &Evaluation) -> Result<PathBuf> {
    let reports = evaluation.root.join("reports");
    Ok(reports.strip_prefix(std::env::current_dir()?).unwrap_or(&reports).to_owned())
}

/// The folder that the order names: `--out`, or to resume, the runner's latest incomplete run, or else its latest.
pub(super) fn named_folder(evaluation: &Evaluation, order: &Order, runner: &str) -> Result<Option<PathBuf>> {
    if order.out.is_some() || !order.resume {
        return Ok(order.out.clone());
    }
    let rank = |folder: &PathBuf| {
        let run = Run::read_or_inputs(folder).ok()?;
        run.manifest.as_ref().filter(|manifest| manifest.runner == runner && manifest.shard == order.shard)?;
        Some((run.status() == RunStatus::Incomplete, folder.metadata().ok()?.modified().ok()?))
    };
    let entries = reports(evaluation)?.read_dir().into_iter().flatten().flatten();
    let folders = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with(CALIBRATION));
    let latest = folders.filter_map(|entry| Some((rank(&entry.path())?, entry.path()))).max();
    let (_, folder) =
        latest.with_context(|| format!("found no run of `{runner}` to resume; give its folder with --out"))?;
    Ok(Some(folder))
}

/// The folder under `reports/` for a run that names none.
pub(super) fn own_folder(evaluation: &Evaluation, order: &Order, planned: &Run) -> Result<PathBuf> {
    let reports = reports(evaluation)?;
    let manifest = planned.manifest.as_ref().expect("a planned run has a manifest");
    // A generator's calibration attempts have one folder, so that none is launched twice.
    if order.purpose == Purpose::Calibration {
        return Ok(reports.join(format!("{CALIBRATION}{}-{}", manifest.runner, manifest.generator_digest())));
    }
    let shard = order.shard.map_or(String::new(), |shard| format!("-{}of{}", shard.index, shard.count));
    let name = format!("{}-{}{shard}", jiff::ZonedDateTime::now().strftime("%Y%m%d-%H%M%S"), manifest.runner);
    Ok(create_numbered(&reports, &name).with_context(|| format!("cannot write to {}", reports.display()))?)
}

/// Making the folder is what claims its name, as another run may start in the same second.
fn create_numbered(parent: &Path, name: &str) -> std::io::Result<PathBuf> {
    std::fs::create_dir_all(parent)?;
    let mut folder = parent.join(name);
    for number in 2.. {
        match std::fs::create_dir(&folder) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => folder = parent.join(format!("{name}-{number}")),
            created => return created.map(|()| folder),
        }
    }
    unreachable!("some number is free")
}

/// Locks the folder, and starts or resumes the planned `run` in it.
pub(super) fn open(run: &mut Run, folder: &Folder, order: &Order, plan: &Plan, tell: Tell) -> Result<Lock> {
    let lock = folder.lock()?;
    run.name = folder.0.display().to_string();
    run.folder = Some(folder.clone());
    let mut scored = Vec::new();
    if !folder.is_empty() && order.purpose == Purpose::Scoring {
        ensure!(order.resume, "{} is not empty; give --resume to finish the run in it, or another --out", run.name);
        let old = Run::recover(folder)?;
        ensure!(
            !old.baseline,
            "{0} is a baseline, which cannot be resumed; `--reuse {0}` takes over its answers",
            run.name
        );
        // Rounds go on from where they were.
        if order.against.is_some() {
            run.grow_to(old.k());
        }
        require_same_inputs(&old, run)?;
        require_growth(&old, run)?;
        let (before, today) = (old.stored()?.0, run.stored()?.0);
        let is_graded_alike = |question: &QuestionRecord| run.question(&question.id) == Some(question);
        if !before.changes_of_tool(today).is_empty() || !old.questions.iter().all(is_graded_alike) {
            tell(Event::Note("The stored answers are graded again, so that all are graded alike".to_owned()));
            regrade_by(plan, &old, &Regrading::default(), tell)?;
        }
        run.manifest.iter_mut().for_each(|manifest| manifest.digests.note_code_seen(&before.digests));
        scored = old.attempts.iter().filter(|attempt| attempt.score().is_some()).cloned().collect();
    }
    run.refresh()?;
    for Attempt { question, attempt, .. } in scored {
        if !run.attempts.iter().any(|kept| kept.question == question && kept.attempt == attempt) {
            tell(Event::Warning(format!("the folder of {question}/{attempt} has gone, so it is launched again")));
        }
    }
    for ungraded in run.attempts.iter().filter(|attempt| attempt.score().is_none()) {
        folder.intact_answer(ungraded)?;
    }
    run.write().or_unmeasured("cannot start the run")?;
    Ok(lock)
}

fn require_same_inputs(old: &Run, new: &Run) -> Result<()> {
    let (before, today) = (old.stored()?.0, new.stored()?.0);
    let mut changes = before.changes_of_input(today);
    changes.extend((before.shard != today.shard).then(|| "shard".to_owned()));
    let has_other_key = |question: &&QuestionRecord| {
        let ids = |question: &QuestionRecord| Vec::from_iter(question.mutants.iter().map(|mutant| mutant.id.clone()));
        new.question(&question.id)
            .is_some_and(|new| new.fingerprint != question.fingerprint || ids(new) != ids(question))
    };
    changes.extend(old.questions.iter().filter(has_other_key).map(|question| format!("key of `{}`", question.id)));
    ensure!(
        changes.is_empty(),
        "cannot resume {0}, as its inputs have changed: {1}. Undo that, or start a new run. After a change to the key \
         alone, `evalsuite regrade` it first; after one to the code, `--reuse {0}` takes over what still fits",
        new.name,
        changes.join(", ")
    );
    Ok(())
}

/// A run may gain attempts and questions, and never loses one.
fn require_growth(old: &Run, new: &Run) -> Result<()> {
    let name = &new.name;
    ensure!(new.k() >= old.k(), "cannot resume {name} with a lower k; give --k {} or more", old.k());
    let ids = old.questions.iter().map(|question| question.id.as_str());
    let dropped: Vec<_> = ids.filter(|id| new.question(id).is_none()).collect();
    ensure!(dropped.is_empty(), "cannot resume {name} with fewer questions; it also has {}", dropped.join(", "));
    let places = |run: &Run| Vec::from_iter(run.slots().map(|(question, number)| (question.id.clone(), number)));
    ensure!(
        new.stored()?.0.shard.is_none() || places(old) == places(new),
        "cannot resume the shard {name} with another k or other questions, as that moves attempts between shards; \
         `merge` the shards, and resume the whole"
    );
    Ok(())
}
