//! `bench calibrate`: which questions and mutants tell generators apart.

use anyhow::{Context, Result};

use crate::document::{Block, Document, known, row};
use crate::run::{self, QuestionRecord, Run, RunStatus};
use crate::stats::{self, Rate};

/// A question is too easy if every run reaches this percentage, and too hard if none reaches that.
const EASY: f64 = 95.0;
const HARD: f64 = 20.0;
/// A standard deviation between attempts above this many points drowns the differences that matter.
const NOISY: f64 = 25.0;

pub(crate) fn calibrate(runs: &[Run]) -> Result<Document> {
    let (first, mut document) =
        (runs.iter().max_by_key(|run| run.manifest.is_some()).context("give a run")?, Document::default());
    runs.iter().try_for_each(|run| run::require_same_grading(first, run))?;
    let names = runs.iter().map(|run| if runs.len() == 1 { "kill rate".to_owned() } else { run.name.clone() });
    let header = [row!["question"], names.collect(), row!["spread", "flag"]].concat();
    document.table(header, first.questions.iter().map(|question| question_row(runs, question)));
    document.text("The spread is the standard deviation between the attempts of one run, in points.");
    document.warnings(
        runs.iter()
            .filter(|run| run.status() == RunStatus::Incomplete)
            .map(|run| format!("{} is incomplete.", run.name)),
    );
    for (heading, wanted) in [("Mutants that no attempt kills", false), ("Mutants that all attempts kill", true)] {
        let mut rows = Vec::new();
        for question in &first.questions {
            let scored: Vec<_> =
                runs.iter().filter(|run| run.manifest.is_some()).flat_map(|run| run.scored(question)).collect();
            let agreed = question.mutants.iter().filter(|fault| {
                !scored.is_empty() && scored.iter().all(|attempt| attempt.kills.contains(&fault.id) == wanted)
            });
            rows.extend(agreed.map(|fault| row![question.id, fault.id, fault.kind(), fault.line]));
        }
        if !rows.is_empty() {
            document.add(Block::Heading(format!("{heading}, of those that passed the gates: {}", rows.len())));
            document.table(row!["question", "mutant", "kind", "line"], rows);
        }
    }
    Ok(document)
}

fn question_row(runs: &[Run], question: &QuestionRecord) -> Vec<String> {
    let samples: Vec<_> = runs.iter().map(|run| run.sample(question)).collect();
    let rates: Vec<_> = samples.iter().flatten().map(|sample| Rate(sample.mean)).collect();
    let spread = stats::mean(samples.iter().flatten().filter_map(|sample| sample.variance))
        .map(|variance| stats::points(variance.sqrt()));
    let flag = match spread {
        _ if rates.is_empty() => "not measured",
        Some(spread) if spread > NOISY => "too noisy",
        _ if rates.iter().all(|rate| !rate.is_below(EASY)) => "too easy",
        _ if rates.iter().all(|rate| rate.is_below(HARD)) => "too hard",
        _ => "",
    };
    let each = samples.iter().map(|sample| known(sample.map(|sample| Rate(sample.mean))));
    [row![question.id], each.collect(), row![known(spread.map(|spread| format!("{spread:.1}"))), flag]].concat()
}
