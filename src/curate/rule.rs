//! `bench rule`: the open mutants with their evidence, and a verdict on each.

use anyhow::{Result, bail, ensure};

use super::Bench;
use crate::document::{Block, Document};
use crate::key::{Entry, Ruling, Stage, Standing};
use crate::mutate::{Mutant, MutantId};
use crate::text;

pub(crate) struct Case {
    pub question: String,
    pub mutant: MutantId,
    pub evidence: Document,
}

/// Who rules. A model's word is never stored as a person's.
pub(crate) enum Judge {
    Person(String),
    Model(String),
}

pub(crate) fn queue(bench: &Bench) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for entry in bench.entries()? {
        for (mutant, standing) in entry.mutants.iter().filter(|(_, standing)| standing.open().is_some()) {
            cases.push(Case {
                question: entry.id().to_owned(),
                mutant: mutant.id.clone(),
                evidence: evidence(bench, &entry, mutant, standing),
            });
        }
    }
    Ok(cases)
}

fn evidence(bench: &Bench, entry: &Entry, mutant: &Mutant, standing: &Standing) -> Document {
    let (subject, encoding, mut document) = (&entry.subject, bench.key.benchset.encoding, Document::default());
    let (line, column) = subject.source.position(mutant.place(&subject.source).start, encoding);
    document.add(Block::Heading(format!(
        "{} {}: {} at {}:{line}:{column}",
        entry.id(),
        mutant.id,
        mutant.operator,
        subject.question.file.display()
    )));
    document.add(Block::Code(mutant.diff_within(&subject.source, subject.function.lines.clone(), encoding)));
    document.text(format!("Open because {}.", standing.open().unwrap_or_default()));
    let old = standing.to_confirm.iter().map(|ruling| ("before the change, ", ruling));
    for (when, ruling) in old.chain(standing.screen.iter().chain(&standing.execution).map(|ruling| ("", ruling))) {
        document.text(format!("  {when}{} ({}): {}: {}", ruling.stage, ruling.by, ruling.verdict, ruling.reason));
    }
    document
}

impl Judge {
    /// Records a verdict on any mutant of the questions, open or not. `question` picks among those that share an id.
    pub(crate) fn rule(
        &self,
        bench: &Bench,
        question: Option<&str>,
        mutant: &str,
        verdict: &str,
        reason: &str,
    ) -> Result<Ruling> {
        let mutant = MutantId(mutant.trim().to_lowercase());
        let questions = bench.questions.iter().filter(|known| question.is_none_or(|id| id == known.id));
        let known: Vec<_> = questions
            .flat_map(|question| {
                bench
                    .key
                    .frozen(question)
                    .into_iter()
                    .flat_map(|frozen| &frozen.mutants)
                    .map(move |stored| (question, &stored.id))
            })
            .collect();
        let question = match known.iter().filter(|(_, id)| **id == mutant).collect::<Vec<_>>()[..] {
            [(only, _)] => only,
            [] => bail!(
                "there is no mutant `{mutant}`{}",
                text::suggest(&mutant.0, known.iter().map(|(_, id)| id.0.as_str()))
            ),
            _ => bail!("several questions have a mutant `{mutant}`; give --question"),
        };
        bench.key.entry(question)?;
        let verdict = Stage::Human.verdict(verdict)?;
        ensure!(!reason.trim().is_empty(), "a ruling needs a reason");
        let (stage, by) = match self {
            Self::Person(name) => (Stage::Human, name.clone()),
            Self::Model(name) => (Stage::Screen, name.clone()),
        };
        let ruling =
            Ruling { question: question.id.clone(), mutant, stage, by, verdict, reason: reason.trim().to_owned() };
        bench.key.record(std::slice::from_ref(&ruling))?;
        Ok(ruling)
    }
}
