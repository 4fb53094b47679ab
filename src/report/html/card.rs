//! A mutant's card, which stands under its line.

use serde::Serialize;
use serde_json::{Value, json};

use super::links::{self, Links};
use crate::key::KillingTest;
use crate::report::diff;
use crate::run::MutantRecord;

/// In the order in which they are worth reading.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Fate {
    Survived,
    Mixed,
    Killed,
    Unknown,
}

#[derive(Serialize)]
pub(super) struct Card {
    pub anchor: String,
    id: String,
    pub kind: String,
    kind_anchor: Option<String>,
    note: Option<String>,
    pub line: u32,
    line_anchor: String,
    pub column: usize,
    pub function: Option<String>,
    diff: Value,
    pub fate: Fate,
    /// The card of a mutant that everything kills is shown only when a link leads to it.
    pub is_shown: bool,
    pub verdicts: Vec<Chip>,
    pub killing_test: Option<KillingTest>,
    /// The anchor of the next card that is shown.
    next: Option<String>,
}

/// One verdict in words, and the attempts that have it.
#[derive(Serialize)]
pub(super) struct Chip {
    pub fate: Fate,
    pub words: String,
    /// Each one's number, and its anchor if it is in the page.
    pub attempts: Vec<(u32, Option<String>)>,
    /// What follows their numbers.
    pub remark: String,
}

impl Card {
    pub(super) fn new(section: usize, mutant: &MutantRecord, fate: Fate, links: &Links) -> Self {
        Self {
            anchor: links::mutant(section, &mutant.id),
            id: mutant.id.to_string(),
            kind: mutant.kind().to_owned(),
            kind_anchor: links.get(None, mutant.kind()).cloned(),
            note: mutant.note.clone(),
            line: mutant.line,
            line_anchor: links::line(section, mutant.line),
            column: mutant.column,
            function: None,
            diff: json!(diff::lines(&mutant.diff)),
            fate,
            is_shown: fate != Fate::Killed,
            verdicts: Vec::new(),
            killing_test: None,
            next: None,
        }
    }
}

/// Puts each section's cards in the order of their lines, and leads from each to the next survivor. Gives the first.
pub(super) fn chain(sections: &mut [Vec<Card>]) -> Option<String> {
    sections.iter_mut().for_each(|cards| cards.sort_by_key(|card| (card.line, card.fate)));
    let mut next = None;
    for card in sections.iter_mut().flatten().rev() {
        card.next.clone_from(&next);
        if card.fate < Fate::Killed {
            next = Some(card.anchor.clone());
        }
    }
    next
}
