//! `bench rule`: the open mutants with their evidence, and a verdict on each.

use anyhow::{Result, bail, ensure};

use super::Bench;
use crate::benchset::QuestionCode;
use crate::document::{Block, Document};
use crate::key::{Open, QuestionKey, Ruling, Stage, Standing};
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
        let code = &entry.code;
        for (mutant, standing) in entry.mutants.iter().filter(|(_, standing)| standing.is_open()) {
            let in_function =
                mutant.diff_within(&code.source, code.function.lines.clone(), bench.key.benchset.encoding);
            let mut evidence = Document::default();
            add_evidence(&mut evidence, bench, &entry, (mutant, standing), in_function);
            cases.push(Case { question: entry.id().to_owned(), mutant: mutant.id.clone(), evidence });
        }
    }
    Ok(cases)
}

/// Each function that has open mutants once, and then those.
pub(crate) fn list(bench: &Bench) -> Result<Document> {
    let encoding = bench.key.benchset.encoding;
    let mut document = Document::default();
    for entry in bench.entries()?.iter().filter(|entry| entry.count(Standing::is_open) > 0) {
        let QuestionCode { question, function, source, .. } = &entry.code;
        document.add(Block::Heading(format!("{}: {} in {}", question.id, question.function, question.file)));
        let listing = entry.code.listing(encoding);
        let numbered =
            function.lines.clone().zip(listing.lines()).map(|(number, line)| format!("{number:>4}  {line}\n"));
        document.add(Block::Code(numbered.collect()));
        for (mutant, standing) in entry.mutants.iter().filter(|(_, standing)| standing.is_open()) {
            add_evidence(&mut document, bench, entry, (mutant, standing), mutant.diff(source, encoding));
        }
    }
    Ok(document)
}

fn add_evidence(
    document: &mut Document,
    bench: &Bench,
    entry: &QuestionKey,
    (mutant, standing): (&Mutant, &Standing),
    diff: String,
) {
    let code = &entry.code;
    let (line, column) = code.source.position(mutant.place(&code.source).start, bench.key.benchset.encoding);
    let place = format!("{}:{line}:{column}", code.question.file);
    document.add(Block::Heading(format!("{} {}: {} at {place}", entry.id(), mutant.id, mutant.kind)));
    document.add(Block::Code(diff));
    document.0.extend(mutant.note.clone().map(Block::Text));
    document.0.extend(standing.open().map(|open| Block::Text(format!("Open because {}.", open.reason()))));
    if standing.open() == Some(Open::SuspectedBug) {
        document.text("Suspected bug: the model holds that the + lines are right, and your code is wrong.");
    }
    for ruling in [&standing.human, &standing.screen, &standing.execution].into_iter().flatten() {
        let when = if ruling.mutant == mutant.id { "" } else { "before the change, " };
        document.text(format!("  {when}{} ({}): {}: {}", ruling.stage, ruling.by, ruling.verdict, ruling.reason));
    }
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
