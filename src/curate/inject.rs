//! `bench inject`: picks and freezes a question's mutants.

use std::cmp::Reverse;

use anyhow::Result;

use super::Bench;
use super::plant::{self, Planted, plant};
use crate::benchset::{Question, QuestionCode};
use crate::document::{Document, row};
use crate::error::{self, ensure};
use crate::exec::Observations;
use crate::key::{FrozenMutant, KeyFile};
use crate::mutate::Operators;
use crate::{files, text};

pub(crate) struct Planting {
    pub operators: Operators,
    pub count: usize,
    pub seed: u64,
    pub top_up: bool,
}

/// Leaves a question alone that has mutants for today's code, unless it is to be topped up.
pub(crate) fn inject(bench: &Bench, planting: &Planting) -> error::Result<Document> {
    // Such mutants are carried over drift only if they are planted again.
    let mut frozen =
        bench.questions.iter().filter_map(|question| bench.key.frozen(question)).flat_map(|file| &file.mutants);
    let has_observed =
        frozen.any(|mutant| mutant.operator.parse().is_ok_and(|own: Operators| own.needs_observations()));
    let grader = (planting.operators.needs_observations() || has_observed).then(|| bench.grader()).transpose()?;
    let mut rows = Vec::new();
    let mut warnings = Vec::new();
    let mut changed = Vec::new();
    for question in &bench.questions {
        let within_question = |error: error::Error| error.context(format!("question `{}`", question.id));
        let code = bench.key.code(question).map_err(|error| within_question(error.into()))?;
        let old = bench.key.frozen(question);
        let is_planted = |old: &&KeyFile| old.fingerprint == code.fingerprint && !old.mutants.is_empty();
        if let Some(old) = old.filter(is_planted).filter(|_| !planting.top_up) {
            rows.push(row![question.id, old.mutants.len(), ruled_out(bench, question, old), "kept"]);
            continue;
        }
        let mut observations = Observations::default();
        if let Some(grader) = &grader {
            let tests = bench.key.tests(question)?;
            if tests.is_empty() {
                warnings.push(format!("`{}` has no reference yet, which `usual-value` needs.", question.id));
            }
            observations = grader.observe(&code, tests.iter().map(|test| &test.answer))?;
        }
        let new = fill(bench, &code, plant(bench, &code, &planting.operators, &observations), planting);
        let new = new.map_err(within_question)?;

        let out = ruled_out(bench, question, &new);
        let left = new.mutants.len() - out;
        if left < planting.count {
            warnings.push(format!("`{}` has sites for only {}.", question.id, text::count(left, "mutant")));
        }
        warnings.extend(plant::lost(question, &new));
        let action = action(old, &new);
        rows.push(row![question.id, new.mutants.len(), out, action.as_deref().unwrap_or("kept")]);
        changed.extend(action.map(|_| (question, new)));
    }
    changed.iter().try_for_each(|(question, frozen)| bench.key.freeze(question, frozen))?;

    let mut document = Document::default();
    document.table(row!["question", "mutants", "ruled out", "action"], rows).warnings(warnings);
    if !changed.is_empty() {
        document.text("Next: `evalsuite bench verify`.");
    }
    Ok(document)
}

fn ruled_out(bench: &Bench, question: &Question, file: &KeyFile) -> usize {
    file.mutants.iter().filter(|mutant| bench.key.standing(&question.id, mutant).is_ruled_out()).count()
}

/// `None` if nothing has changed.
fn action(old: Option<&KeyFile>, new: &KeyFile) -> Option<String> {
    match old {
        None => Some("planted".to_owned()),
        Some(old) if old.planting < new.planting => {
            let carried = new.mutants.iter().filter(|mutant| !mutant.was.is_empty()).count();
            Some(format!("replanted; {carried} carried over with their rulings"))
        }
        Some(old) if old.mutants.len() < new.mutants.len() => {
            Some(format!("added {}", new.mutants.len() - old.mutants.len()))
        }
        Some(_) => None,
    }
}

/// Adds spare mutants until `count` are not ruled out. None goes on a line that is known to be dead.
fn fill(bench: &Bench, code: &QuestionCode, planted: Planted, planting: &Planting) -> error::Result<KeyFile> {
    let (Planted { mut file, mut spare }, question) = (planted, &code.question);
    ensure!(
        !spare.is_empty() || !file.mutants.is_empty(),
        "`{}` has no site for a fault; choose another function",
        question.function
    );
    let is_live = |mutant: &FrozenMutant| !bench.key.standing(&question.id, mutant).is_ruled_out();
    let dead = file.mutants.iter().filter(|mutant| bench.key.was_on_dead_line(&question.id, mutant));
    let line = |mutant: &FrozenMutant| Ok(code.source.line(mutant.thaw(code)?.place(&code.source).start));
    let dead_lines = dead.map(line).collect::<Result<Vec<_>>>()?;
    spare.retain(|mutant| is_live(mutant) && !dead_lines.contains(&mutant.line));
    let mut live: Vec<_> = file.mutants.iter().filter(|mutant| is_live(mutant)).cloned().collect();
    let kept = live.len();
    choose(&mut live, spare, planting, random(question, planting.seed)?);
    file.replace_mutants([&file.mutants, &live[kept..]].concat());
    Ok(file)
}

fn random(question: &Question, seed: u64) -> Result<fastrand::Rng> {
    let digest = files::digest([question.id.as_bytes(), &seed.to_le_bytes()]);
    Ok(fastrand::Rng::with_seed(u64::from_str_radix(&digest[..16], 16)?))
}

/// Always takes from an operator that has had the fewest turns, and of its sites the one furthest from those taken.
fn choose(
    chosen: &mut Vec<FrozenMutant>,
    mut spare: Vec<FrozenMutant>,
    planting: &Planting,
    mut random: fastrand::Rng,
) {
    let mut turns: Vec<_> = planting.operators.iter().map(|operator| operator.name).collect();
    random.shuffle(&mut turns);
    random.shuffle(&mut spare);
    while chosen.len() < planting.count {
        let rank = |candidate: &FrozenMutant| {
            let taken = chosen.iter().filter(|other| other.operator == candidate.operator).count();
            let room = chosen.iter().map(|other| other.line.abs_diff(candidate.line)).min();
            (taken, turns.iter().position(|name| *name == candidate.operator), Reverse(room))
        };
        let Some(best) = (0..spare.len()).min_by_key(|&at| rank(&spare[at])) else { return };
        chosen.push(spare.remove(best));
    }
}
