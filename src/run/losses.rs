//! Where a run's points went: rows whose shares and the kill rate add up to 1.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Attempt, MutantRecord, QuestionRecord, Run};
use crate::grade::Outcome;
use crate::stats::points;

const UNREACHED: &str = "lines that no test reached";
/// Stands for the kinds of the faults that no diagnosis may show.
const HELD_OUT: &str = "held-out questions";
/// Stands for the kinds where a bare table does not tell them.
const UNKNOWN_KIND: &str = "faults of unknown kind";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Group {
    Gate,
    Unreached,
    Unnoticed,
}

#[derive(Debug, Serialize)]
pub(crate) struct Loss<'a> {
    pub group: Group,
    pub name: String,
    /// Of the whole score.
    pub share: f64,
    /// How many attempts failed the gate, or how often a fault was missed.
    pub count: usize,
    /// Those that may be shown.
    #[serde(skip)]
    pub cases: Vec<Case<'a>>,
}

/// An attempt that failed a gate, or one that missed a mutant.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Case<'a> {
    pub question: &'a QuestionRecord,
    pub attempt: &'a Attempt,
    pub mutant: Option<&'a MutantRecord>,
}

impl Run {
    /// The largest first.
    pub(crate) fn losses(&self) -> Vec<Loss<'_>> {
        let mut rows = Rows::default();
        let questions = self.questions.iter().filter(|question| self.sample(question).is_some());
        let question_count = questions.clone().count();
        for question in questions {
            let worth = 1.0 / (question_count * self.measured(question).count()) as f64;
            self.measured(question).for_each(|attempt| rows.add_attempt(question, attempt, worth));
        }
        let mut losses: Vec<_> = rows.0.into_values().collect();
        losses.sort_by(|one, other| points(other.share).total_cmp(&points(one.share)));
        losses
    }
}

#[derive(Default)]
struct Rows<'a>(BTreeMap<(Group, String), Loss<'a>>);

impl<'a> Rows<'a> {
    /// `worth` is the attempt's share of the whole score.
    fn add_attempt(&mut self, question: &'a QuestionRecord, attempt: &'a Attempt, worth: f64) {
        let case = |mutant| Case { question, attempt, mutant };
        let detail = attempt.detail.as_ref();
        if attempt.outcome != Outcome::Scored {
            let cause = detail.and_then(|detail| detail.cause.as_ref());
            let name = cause.map_or(attempt.outcome.to_string(), |cause| format!("{}: {cause}", attempt.outcome));
            return self.add(Group::Gate, &name, worth, 1, Some(case(None)));
        }

        let each = worth / attempt.mutants as f64;
        let missed = attempt.mutants - attempt.killed;
        if question.mutants.is_empty() && missed > 0 {
            let name = if question.holdout { HELD_OUT } else { UNKNOWN_KIND };
            self.add(Group::Unnoticed, name, each * missed as f64, missed, None);
        }
        for mutant in question.mutants.iter().filter(|mutant| attempt.misses(&mutant.id)) {
            let is_unreached = detail.is_some_and(|detail| detail.unreached.contains(&mutant.id));
            let (group, name) =
                if is_unreached { (Group::Unreached, UNREACHED) } else { (Group::Unnoticed, mutant.kind()) };
            if question.holdout {
                self.add(group, HELD_OUT, each, 1, None);
            } else {
                self.add(group, name, each, 1, Some(case(Some(mutant))));
            }
        }
    }

    fn add(&mut self, group: Group, name: &str, share: f64, count: usize, case: Option<Case<'a>>) {
        let new = || Loss { group, name: name.to_owned(), share: 0.0, count: 0, cases: Vec::new() };
        let loss = self.0.entry((group, name.to_owned())).or_insert_with(new);
        loss.share += share;
        loss.count += count;
        loss.cases.extend(case);
    }
}
