//! `bench check`: whether a benchset is ready.

use std::collections::BTreeMap;

use anyhow::Result;
use rayon::prelude::*;

use super::Bench;
use super::facts::{Exports, Facts};
use super::history::History;
use crate::benchset::Question;
use crate::document::{Block, Document, row};
use crate::grade::Grader;
use crate::key::Standing;
use crate::process::Infra;
use crate::text::count;

/// With fewer mutants, one moves a score by more than 12 points.
const FEWEST_MUTANTS: usize = 8;

#[derive(Default)]
struct Findings {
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

fn examine(bench: &Bench, grader: &Grader, question: &Question) -> Result<Findings> {
    let (benchset, mut found) = (&bench.key.benchset, Findings::default());
    let entry = match bench.key.entry(question) {
        Ok(entry) => entry,
        Err(error) => return Ok(Findings { problems: vec![format!("{error:#}")], ..found }),
    };
    let (source, function) = (&entry.subject.source, &entry.subject.function);
    let mut facts = Facts::of(source, function, &benchset.log_calls, &Exports::of(source));
    facts.changes = History::of(&benchset.checkout, &question.file, benchset.setup.limits.bounds())
        .and_then(|history| history.changes(function));
    let ids = |wanted: fn(&Standing) -> bool| {
        entry.mutants_where(wanted).iter().map(|mutant| mutant.id.to_string()).collect::<Vec<_>>()
    };
    let (counted, open, holes) =
        (ids(Standing::counts).len(), ids(|standing| standing.open().is_some()), ids(Standing::is_hole));

    let mut problems: Vec<_> =
        facts.misses(&benchset.admission).into_iter().map(|miss| format!("it misses admission: {miss}")).collect();
    problems.extend((!open.is_empty()).then(|| {
        format!(
            "{}: {}; add reference tests and `bench verify`, or `bench rule`",
            count(open.len(), "open mutant"),
            open.join(", ")
        )
    }));
    let mut warnings = facts.doubts(&benchset.admission);
    if counted < FEWEST_MUTANTS {
        let few = format!("with {} that count, fewer than {FEWEST_MUTANTS}", count(counted, "mutant"));
        warnings.push(format!("{few}, its score moves in coarse steps; try `bench inject --top-up`"));
    }
    warnings.extend(
        (!holes.is_empty())
            .then(|| format!("the reference has a hole: it misses {}, ruled killable", holes.join(", "))),
    );
    let named =
        |texts: Vec<String>| texts.into_iter().map(|text| format!("question `{}`: {text}", question.id)).collect();
    (found.problems, found.warnings, found.counted) = (named(problems), named(warnings), counted);
    match crate::run::check_reference(&bench.key, grader, &entry) {
        Err(error) if error.is::<Infra>() => return Err(error),
        checked => found.problems.extend(checked.err().map(|error| format!("{error:#}"))),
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
