//! `bench check`: whether a benchset is ready.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::Bench;
use super::facts::{Exports, Facts};
use super::history::History;
use super::plant::{self, plant};
use super::stubs::Needs;
use crate::benchset::{Question, QuestionCode};
use crate::document::{Block, Document, row};
use crate::error::{Error, Result};
use crate::grade::Grader;
use crate::key::{QuestionKey, Standing};
use crate::mutate::Operators;
use crate::text::count;

/// With fewer mutants, one moves a score by more than 12 points.
const FEWEST_MUTANTS: usize = 8;

#[derive(Default)]
struct QuestionCheck {
    row: Option<Vec<String>>,
    counted: usize,
    problems: Vec<String>,
    warnings: Vec<String>,
}

/// Gives the findings, and whether the set is ready.
pub(crate) fn check(bench: &Bench) -> Result<(Document, bool)> {
    let grader = bench.grader()?;
    let all: Vec<_> = bench
        .questions
        .par_iter()
        .with_max_len(1)
        .map(|question| examine(bench, &grader, question))
        .collect::<Result<_>>()?;
    let mut document = Document::default();
    document.table(
        row!["question", "lines", "branches", "sites", "count", "ruled out", "open", "difficulty"],
        all.iter().filter_map(|found| found.row.clone()),
    );
    document.warnings(all.iter().flat_map(|found| found.warnings.clone()));
    let questions = &bench.key.benchset.questions;
    document.warnings(balance(questions, "scenario", |question| &question.scenario)).warnings(balance(
        questions,
        "archetype",
        |question| &question.archetype,
    ));
    let problems: Vec<_> = all.iter().flat_map(|found| &found.problems).collect();
    document.0.extend(problems.iter().map(|problem| Block::Text(format!("Error: {problem}"))));
    document.add(Block::Headline(match problems.len() {
        0 => format!(
            "Ready: {} with {} that count",
            count(all.len(), "question"),
            count(all.iter().map(|found| found.counted).sum(), "mutant")
        ),
        many => format!("Not ready: {}", count(many, "problem")),
    }));
    Ok((document, problems.is_empty()))
}

fn examine(bench: &Bench, grader: &Grader, question: &Question) -> Result<QuestionCheck> {
    let (benchset, mut found) = (&bench.key.benchset, QuestionCheck::default());
    if let Ok(code) = bench.key.code(question) {
        check_loading(bench, grader, &code, &mut found)?;
    }
    let entry = match bench.key.entry(question) {
        Ok(entry) => entry,
        Err(error) => {
            found.problems.push(format!("{error:#}"));
            return Ok(found);
        }
    };
    let (source, function) = (&entry.code.source, &entry.code.function);
    let mut facts = Facts::of(source, function, &benchset.log_calls, &Exports::of(source));
    facts.changes = History::of(&benchset.checkout, &question.file, benchset.setup.limits.bounds())
        .and_then(|history| history.changes(function));
    let ids = |wanted: fn(&Standing) -> bool| {
        entry.mutants_where(wanted).iter().map(|mutant| mutant.id.to_string()).collect::<Vec<_>>()
    };
    let (counted, open, holes) = (ids(Standing::counts).len(), ids(Standing::is_open), ids(Standing::is_hole));

    let mut problems: Vec<_> =
        facts.misses(&benchset.admission).into_iter().map(|miss| format!("it misses admission: {miss}")).collect();
    let mut waiting = BTreeMap::<_, Vec<_>>::new();
    for (mutant, why) in entry.mutants.iter().filter_map(|(mutant, standing)| Some((mutant, standing.open()?))) {
        waiting.entry(why).or_default().push(mutant.id.0.as_str());
    }
    problems.extend(waiting.into_iter().map(|(why, ids)| {
        format!("{}: {}; {}; {}", count(ids.len(), "open mutant"), ids.join(", "), why.reason(), why.next_step())
    }));
    let mut warnings = facts.doubts(&benchset.admission);
    if counted < FEWEST_MUTANTS {
        let few = format!("with {} that count, fewer than {FEWEST_MUTANTS}", count(counted, "mutant"));
        warnings.push(format!("{few}, its score moves in coarse steps; {}", how_to_get_more(bench, &entry)));
    }
    warnings.extend(
        (!holes.is_empty())
            .then(|| format!("the reference has a hole: it misses {}, ruled killable", holes.join(", "))),
    );
    let named =
        |texts: Vec<String>| texts.into_iter().map(|text| format!("question `{}`: {text}", question.id)).collect();
    found.problems.extend::<Vec<_>>(named(problems));
    found.warnings.extend::<Vec<_>>(named(warnings));
    found.warnings.extend(bench.key.frozen(question).into_iter().flat_map(|file| plant::lost(question, file)));
    found.counted = counted;
    match crate::run::check_reference(&bench.key, grader, &entry) {
        Err(error @ Error::Unmeasured(_)) => return Err(error),
        Err(error @ Error::BadInput(_)) => found.problems.push(error.to_string()),
        Ok(()) => {}
    }
    let difficulty: Vec<_> = question.difficulty.iter().map(|(name, grade)| format!("{name}={grade}")).collect();
    found.row = Some(row![
        question.id,
        facts.lines,
        facts.branches,
        facts.site_count(),
        counted,
        ids(Standing::is_ruled_out).len(),
        open.len(),
        difficulty.join(" ")
    ]);
    Ok(found)
}

/// A missing module or global is a problem. Any other failure may be meant for tests to mock, so it is only a warning.
fn check_loading(bench: &Bench, grader: &Grader, code: &QuestionCode, found: &mut QuestionCheck) -> Result<()> {
    let needs = Needs::of(grader, code)?;
    let fails = format!("question `{}`: `{}` fails", code.question.id, bench.key.benchset.loader(&code.question));
    let lack = format!("{fails}: it lacks {}; `bench stubs` drafts a prelude with fakes", needs.list());
    match needs.failure {
        None if needs.missing.is_empty() => {}
        None => found.problems.push(lack),
        Some(failure) if needs.missing.is_empty() => found.warnings.push(format!(
            "{fails}: {}. The prompt says so. To spare agents that, mend `path` or write what the file needs into the \
             `prelude`",
            failure.message
        )),
        Some(failure) => found.problems.push(format!("{lack}, with which it still fails: {}", failure.message)),
    }
    Ok(())
}

fn how_to_get_more(bench: &Bench, entry: &QuestionKey) -> &'static str {
    let has_spare = |operators| !plant(bench, &entry.code, &operators, &Default::default()).spare.is_empty();
    if !entry.calibration.is_empty() {
        "try `bench harden` with a higher --count or more answers, or `bench propose`"
    } else if has_spare(Operators::default()) {
        "try `bench inject --top-up`"
    } else if has_spare(Operators::all()) {
        "try `bench inject --top-up --operators all`"
    } else {
        "it has no further site, so add faults of your own or choose another function"
    }
}

/// Poor where one label has over half of the questions, or over three times as many as another.
fn balance(questions: &[Question], name: &str, label: fn(&Question) -> &Option<String>) -> Option<String> {
    let mut counts = BTreeMap::<_, usize>::new();
    questions
        .iter()
        .for_each(|question| *counts.entry(label(question).as_deref().unwrap_or("none given")).or_default() += 1);
    let (most, fewest) = (*counts.values().max()?, *counts.values().min()?);
    let shares: Vec<_> = counts.iter().map(|(label, count)| format!("{label} {count}")).collect();
    (most * 2 > questions.len() || most > fewest * 3)
        .then(|| format!("poor balance over {name}: {}", shares.join(", ")))
}
