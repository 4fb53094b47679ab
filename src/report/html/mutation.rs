//! The page of `mutate`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::{Value, json};

use super::card::{self, Card, Chip, Fate};
use super::links::{self, Links};
use super::{listing, render};
use crate::document::{Block, Document, known, row};
use crate::exec::{Judged, Verdict};
use crate::mutate::{Mutant, Operator};
use crate::mutation_test::{FileVerdicts, Tally};
use crate::report::{diagnosis, mutation};
use crate::run::MutantRecord;
use crate::stats::Rate;
use crate::text::{Encoding, count};

/// One kind's mutants.
#[derive(Default)]
struct Kind {
    killed: usize,
    /// The place and the anchor of each.
    survivors: Vec<(String, String)>,
}

pub(crate) fn mutation(judged: &[FileVerdicts], encoding: Encoding) -> Result<String> {
    let kinds = kinds(judged);
    let mut links = Links::default();
    for (index, file) in judged.iter().enumerate() {
        links.add_section(&file.path.display().to_string(), index);
    }
    for (index, (name, kind)) in kinds.iter().enumerate() {
        links.add(None, name, if kind.survivors.is_empty() { links::KINDS.to_owned() } else { links::loss(index) });
    }

    let cards_of = |(index, file): (usize, &FileVerdicts)| {
        file.mutants.iter().map(|judged| card(index, file, judged, encoding, &links)).collect()
    };
    let mut cards: Vec<Vec<_>> = judged.iter().enumerate().map(cards_of).collect();
    let first_survivor = card::chain(&mut cards);
    let section = |(index, (file, cards)): (usize, (&FileVerdicts, &Vec<Card>))| {
        json!({
            "anchor": links::section(index),
            "name": file.path.display().to_string(),
            "rate": known(Rate::of(file.count(Verdict::is_kill), file.count(Verdict::is_judged))),
            "lines": listing::lines(index, &encoding.decode(file.source.bytes()), 1, cards),
            "open": judged.len() == 1,
        })
    };
    let loss = |(index, (name, kind)): (usize, &(&str, Kind))| {
        json!({
            "anchor": links::loss(index),
            "points": diagnosis::size(kind.survivors.len() as f64 / Tally::of(judged).judged as f64),
            "name": name,
            "count": count(kind.survivors.len(), "survivor"),
            "habit": Operator::named(name).map(|operator| operator.habit),
            "cases": kind.survivors,
        })
    };

    let mut top = Document::default();
    mutation::totals(&mut top, judged);
    top.0.reverse();
    let mut rest = Document::default();
    let rate =
        |(name, kind): &(&str, Kind)| row![name, known(Rate::of(kind.killed, kind.killed + kind.survivors.len()))];
    rest.0.extend((!kinds.is_empty()).then(|| Block::Heading("By kind".to_owned())));
    rest.table(row!["kind", "kill rate"], kinds.iter().map(rate));
    render(json!({
        "title": "Mutants",
        "top": links.document(&top),
        "losses": kinds.iter().take_while(|(_, kind)| !kind.survivors.is_empty()).enumerate().map(loss).collect::<Value>(),
        "first_survivor": first_survivor,
        "sections_title": "Files",
        "sections": judged.iter().zip(&cards).enumerate().map(section).collect::<Value>(),
        "rest": links.document(&rest),
    }))
}

fn fate(verdict: &Verdict) -> Fate {
    match verdict {
        Verdict::Killed { .. } => Fate::Killed,
        Verdict::Unjudged(_) => Fate::Unknown,
        Verdict::Flaky | Verdict::Survived | Verdict::NoCoverage => Fate::Survived,
    }
}

/// Those with the most survivors first.
fn kinds(judged: &[FileVerdicts]) -> Vec<(&str, Kind)> {
    let mut kinds = BTreeMap::<_, Kind>::new();
    for (index, FileVerdicts { path, source, mutants, .. }) in judged.iter().enumerate() {
        for (mutant, Judged { verdict, .. }) in mutants {
            let kind = kinds.entry(mutant.kind.as_str()).or_default();
            kind.killed += usize::from(verdict.is_kill());
            if fate(verdict) == Fate::Survived {
                let place = format!("{}:{}", path.display(), source.line(mutant.place(source).start));
                kind.survivors.push((place, links::mutant(index, &mutant.id)));
            }
        }
    }
    let mut kinds = Vec::from_iter(kinds);
    kinds.sort_by_key(|(_, kind)| Reverse(kind.survivors.len()));
    kinds
}

fn card(
    section: usize,
    file: &FileVerdicts,
    (mutant, judged): &(Mutant, Judged),
    encoding: Encoding,
    links: &Links,
) -> Card {
    let fate = fate(&judged.verdict);
    let mut card = Card::new(section, &MutantRecord::of(mutant, &file.source, encoding), fate, links);
    card.function = mutation::named_function(file, mutant).map(|function| function.name.clone());
    let words = mutation::describe(&judged.verdict);
    card.verdicts = vec![Chip { fate, words, attempts: Vec::new(), remark: String::new() }];
    card
}
