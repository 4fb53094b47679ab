//! The part of a page that follows a run: its losses, and each question with its mutants and attempts.

use anyhow::Result;
use serde_json::{Value, json};

use super::attempts::Attempts;
use super::card::{self, Card, Chip, Fate};
use super::links::{self, Links};
use super::listing;
use crate::document::known;
use crate::exec::Verdict;
use crate::report::{diagnosis, diff, run::weakest_first};
use crate::run::{Attempt, Case, Loss, MutantRecord, QuestionRecord, Run};
use crate::stats::Rate;

/// How many attempts a verdict names, and how many places a loss.
const MOST_ATTEMPTS: usize = 8;
const MOST_CASES: usize = 60;

pub(super) struct Questions<'a> {
    run: &'a Run,
    /// What it is compared with.
    base: Option<&'a Run>,
    losses: Vec<Loss<'a>>,
    pub ordered: Vec<&'a QuestionRecord>,
    pub links: Links,
}

impl<'a> Questions<'a> {
    pub(super) fn new(run: &'a Run, base: Option<&'a Run>) -> Self {
        let (losses, ordered) = (run.losses(), weakest_first(run, base));
        let mut links = Links::default();
        for (index, loss) in losses.iter().enumerate() {
            links.add(None, &diagnosis::label(loss), links::loss(index));
        }
        for (index, question) in ordered.iter().enumerate() {
            links.add_section(&question.id, index);
            for Attempt { attempt, .. } in run.attempts_at(question) {
                links.add(None, &format!("{}/{attempt}", question.id), links::attempt(index, *attempt));
            }
            for mutant in question.mutants.iter().filter(|_| !question.holdout) {
                links.add(Some(index), &mutant.id.0, links::mutant(index, &mutant.id));
                links.add(Some(index), &diagnosis::place(question, mutant), links::line(index, mutant.line));
                links.add(None, mutant.kind(), links::KINDS.to_owned());
            }
        }
        Self { run, base, losses, ordered, links }
    }

    pub(super) fn add_to(&self, page: &mut Value) -> Result<()> {
        let examples = self.losses.iter().flat_map(diagnosis::examples).map(|case| case.attempt);
        let attempts = Attempts::new(self.run, examples.collect())?;
        let cards_of = |(index, question): (usize, &&QuestionRecord)| {
            let shown = question.mutants.iter().filter(|_| !question.holdout);
            shown.map(|mutant| self.card(index, question, mutant, &attempts)).collect()
        };
        let mut cards: Vec<Vec<_>> = self.ordered.iter().enumerate().map(cards_of).collect();
        page["first_survivor"] = card::chain(&mut cards).into();

        let section = |(index, (question, cards)): (usize, (&&QuestionRecord, &Vec<Card>))| {
            let has_source = !question.source.is_empty();
            let rate = |run: &Run| known(run.sample(question).map(|sample| Rate(sample.mean)));
            json!({
                "anchor": links::section(index),
                "name": question.id,
                "about": has_source.then(|| format!("{} in {}", question.function, question.file.display())),
                "holdout": question.holdout,
                "base_rate": self.base.map(rate),
                "rate": rate(self.run),
                "lines": has_source.then(|| listing::lines(index, &question.source, question.line, cards)),
                "attempts": self.run.attempts_at(question).map(|attempt| attempts.show(index, attempt)).collect::<Value>(),
            })
        };
        page["sections_title"] = "Questions".into();
        page["sections"] = self.ordered.iter().zip(&cards).enumerate().map(section).collect();
        page["losses"] = self.losses.iter().enumerate().map(|(index, loss)| self.loss(index, loss)).collect();
        Ok(())
    }

    fn loss(&self, index: usize, loss: &Loss) -> Value {
        let link = |&Case { question, attempt, mutant }: &Case| {
            let section = self.links.section(&question.id);
            match mutant {
                Some(mutant) => (format!("{}:{}", question.id, mutant.line), links::mutant(section, &mutant.id)),
                None => (format!("{}/{}", question.id, attempt.attempt), links::attempt(section, attempt.attempt)),
            }
        };
        let example = |case: &Case| {
            let Case { question, attempt, mutant } = *case;
            json!({
                "link": link(case),
                "attempt": (attempt.attempt, links::attempt(self.links.section(&question.id), attempt.attempt)),
                "note": mutant.and_then(|mutant| mutant.note.as_ref()),
                "diff": mutant.map(|mutant| diff::lines(&mutant.diff)),
                "killing_test": mutant.and_then(|mutant| diagnosis::killing_test(self.run, question, mutant)),
                "failure": mutant.is_none().then(|| diagnosis::failure(self.run, attempt)),
            })
        };
        let cases = diagnosis::distinct(loss);
        json!({
            "anchor": links::loss(index),
            "points": diagnosis::size(loss.share),
            "name": diagnosis::label(loss),
            "count": diagnosis::cases(loss),
            "habit": diagnosis::habit(loss),
            "examples": diagnosis::examples(loss).iter().map(example).collect::<Value>(),
            "cases": cases.iter().take(MOST_CASES).map(link).collect::<Vec<_>>(),
            "further": cases.len().saturating_sub(MOST_CASES),
        })
    }

    fn card(&self, section: usize, question: &QuestionRecord, mutant: &MutantRecord, attempts: &Attempts) -> Card {
        let mut own = chips(self.run, question, mutant, Some(section));
        let has = |fate| own.iter().any(|chip| chip.fate == fate);
        let fate = match (has(Fate::Killed), has(Fate::Survived)) {
            (true, true) => Fate::Mixed,
            (true, false) => Fate::Killed,
            (false, true) => Fate::Survived,
            (false, false) => Fate::Unknown,
        };
        let killer = self.run.attempts_at(question).find_map(|attempt| {
            match attempts.grade(attempt)?.verdicts.iter().find(|(id, _)| *id == mutant.id)? {
                (_, Verdict::Killed { test, .. }) => Some(format!(" (in {}: {test:.200})", attempt.attempt)),
                _ => None,
            }
        });
        if let Some((chip, killer)) = own.iter_mut().find(|chip| chip.fate == Fate::Killed).zip(killer) {
            chip.remark += &killer;
        }

        let mut card = Card::new(section, mutant, fate, &self.links);
        card.killing_test = mutant.killing_test.clone().filter(|_| fate < Fate::Killed);
        card.verdicts = own;
        let base = self.base.filter(|base| base.manifest.is_some());
        for chip in base.into_iter().flat_map(|base| chips(base, question, mutant, None)) {
            card.is_shown |= chip.fate == Fate::Survived;
            card.verdicts.push(Chip { words: format!("base: {}", chip.words), ..chip });
        }
        card
    }
}

/// The verdicts of the run's attempts on one mutant. They are linked if the page has their `section`.
fn chips(run: &Run, question: &QuestionRecord, mutant: &MutantRecord, section: Option<usize>) -> Vec<Chip> {
    let scored: Vec<_> = run.scored(question).collect();
    let fate_in = |attempt: &Attempt| match attempt {
        _ if attempt.kills.contains(&mutant.id) => Fate::Killed,
        _ if attempt.misses(&mutant.id) => Fate::Survived,
        _ => Fate::Unknown,
    };
    let chip = |(fate, words): (Fate, &str)| {
        let numbers: Vec<_> = scored.iter().filter(|one| fate_in(one) == fate).map(|one| one.attempt).collect();
        let linked = |&number: &u32| (number, section.map(|section| links::attempt(section, number)));
        let further = numbers.len().saturating_sub(MOST_ATTEMPTS);
        (!numbers.is_empty()).then(|| Chip {
            fate,
            words: format!("{words} attempt{}", if numbers.len() > 1 { "s" } else { "" }),
            attempts: numbers.iter().take(MOST_ATTEMPTS).map(linked).collect(),
            remark: if further > 0 { format!(" and {further} more") } else { String::new() },
        })
    };
    let verdicts = [(Fate::Survived, "missed by"), (Fate::Killed, "killed by"), (Fate::Unknown, "no verdict in")];
    verdicts.into_iter().filter_map(chip).collect()
}
