//! `bench harden`: turns stored answers into a key that tells generators apart.

mod choice;
mod select;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;

use super::answers::{StoredAnswers, answers, digests};
use super::pool::Pool;
use super::{Bench, plant, verify};
use crate::benchset::Question;
use crate::document::{Document, known, row};
use crate::error::{self, Result, ensure};
use crate::exec::Harness;
use crate::grade::Grader;
use crate::key::Standing;
use crate::run::{Attempt, Run};
use crate::stats::Rate;
use crate::text::count;
use choice::{Choice, Chooser};

pub(crate) struct Hardening<'a> {
    pub answers: &'a StoredAnswers,
    pub count: usize,
    pub seed: u64,
    /// Hears of each question whose mutants are chosen, in a line for people.
    pub progress: &'a (dyn Fn(String) + Sync),
}

/// Some of a run's attempts, and their kill rate.
type Score = (String, Option<Rate>);

/// Writes nothing until every question has its choice.
pub(crate) fn harden(bench: &Bench, hardening: &Hardening) -> Result<Document> {
    let mut warnings = hardening.answers.check(bench)?;
    let grader = bench.grader()?;
    let choose = |question: &Question| {
        choose(bench, &grader, question, hardening)
            .map_err(|error| error.context(format!("question `{}`", question.id)))
    };
    let choices = error::all("question", bench.questions.par_iter().with_max_len(1).map(choose).collect())?;
    let before = scores(bench, &grader, hardening.answers)?;

    for (question, choice) in bench.questions.iter().zip(&choices) {
        warnings.extend(plant::lost(question, &choice.file));
        choice.new_proofs.iter().try_for_each(|answer| bench.key.keep_proof(question, answer))?;
        bench.key.freeze(question, &choice.file)?;
        warnings.extend(shortfall(question, choice, hardening));
    }
    let (_, failed) = verify(&bench.reopen()?)?;
    warnings.extend(failed.iter().map(ToString::to_string));
    let after = scores(&bench.reopen()?, &grader, hardening.answers)?;

    let mut document = Document::default();
    let rows = bench.questions.iter().zip(&choices).map(|(question, choice)| {
        let kept = choice.file.mutants.len() - choice.chosen.len();
        row![question.id, choice.planted, choice.killable, choice.chosen.len(), choice.hard, kept]
    });
    document.table(row!["question", "planted", "killable", "chosen", "hard", "kept"], rows);
    document.table(row!["kind", "chosen"], kinds(&choices));
    let rows =
        before.into_iter().zip(after).map(|((name, before), (_, after))| row![name, known(before), known(after)]);
    document.table(row!["answers", "before", "after"], rows);
    if !hardening.answers.runs.is_empty() {
        document.text("The answers that chose the key score too low on it, so compare new runs and not these.");
    }
    document.warnings(warnings).text("Next: `evalsuite bench check`.");
    Ok(document)
}

fn choose(bench: &Bench, grader: &Grader, question: &Question, hardening: &Hardening) -> Result<Choice> {
    let attempts = hardening.answers.to(bench, question)?;
    let pool = Pool::survey(bench, grader, question, &attempts)?;
    ensure!(
        !pool.witnesses.is_empty(),
        "no reference or answer passes the gates, so no mutant can be proven; give a RUN that has such an answer, \
         or --runner, or leave the question out with --question"
    );
    let tells_tests_apart = matches!(bench.key.benchset.setup.harness, Harness::Spec);
    let chooser = Chooser { pool: &pool, grader, count: hardening.count, seed: hardening.seed, tells_tests_apart };
    let mut choice = chooser.choose()?;
    ensure!(!choice.file.mutants.is_empty(), "no test kills any of its mutants; give better answers, or a reference");
    choice.file.calibration.extend(digests(&attempts));
    (hardening.progress)(format!(
        "{}: chose {} of {}",
        question.id,
        choice.chosen.len(),
        count(choice.planted, "mutant")
    ));
    Ok(choice)
}

fn shortfall(question: &Question, choice: &Choice, hardening: &Hardening) -> Vec<String> {
    let mut warnings = Vec::new();
    if choice.chosen.len() < hardening.count {
        let few = count(choice.chosen.len(), "proven mutant");
        warnings.push(format!("`{}` has only {few} that the tests tell apart.", question.id));
    }
    if choice.hard == 0 && !hardening.answers.runs.is_empty() {
        warnings.push(format!(
            "`{}` has nothing hard left: its strong answers kill every mutant that was chosen. Try `bench propose`, \
             or another function.",
            question.id
        ));
    }
    warnings
}

/// The most chosen first.
fn kinds(choices: &[Choice]) -> Vec<Vec<String>> {
    let mut counts = BTreeMap::<_, usize>::new();
    for mutant in choices.iter().flat_map(|choice| &choice.chosen) {
        *counts.entry(mutant.kind()).or_default() += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts.into_iter().map(|(kind, count)| row![kind, count]).collect()
}

/// On the key as it is, of each run's attempts that are used, and apart from them of its others.
fn scores(bench: &Bench, grader: &Grader, stored: &StoredAnswers) -> Result<Vec<Score>> {
    let mut scores = Vec::new();
    for run in &stored.runs {
        scores.push((run.name.clone(), score(bench, grader, run, &|attempt| stored.uses(attempt))?));
        if run.attempts.iter().any(|attempt| !stored.uses(attempt)) {
            let others = score(bench, grader, run, &|attempt| !stored.uses(attempt))?;
            scores.push((format!("{}, the attempts not used", run.name), others));
        }
    }
    Ok(scores)
}

/// A question without a key is left out.
fn score(
    bench: &Bench,
    grader: &Grader,
    run: &Run,
    wanted: &(dyn Fn(&Attempt) -> bool + Sync),
) -> Result<Option<Rate>> {
    let of_question = |question: &Question| -> Result<Option<Rate>> {
        let Ok(entry) = bench.key.entry(question) else { return Ok(None) };
        let mutants = entry.mutants_where(Standing::counts);
        let mut rates = Vec::new();
        for (_, answer) in answers(bench, run, question)?.iter().filter(|(attempt, _)| wanted(attempt)) {
            rates.extend(grader.grade(&entry.code, answer, &mutants)?.score());
        }
        Ok(Rate::mean(rates).filter(|_| !mutants.is_empty()))
    };
    let rates = bench.questions.par_iter().with_max_len(1).map(of_question).collect::<Result<Vec<_>>>()?;
    Ok(Rate::mean(rates.into_iter().flatten()))
}
