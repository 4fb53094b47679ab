//! The curator's path from a code base to a ready benchset: the `bench` commands.

mod calibrate;
mod check;
mod facts;
mod history;
mod inject;
mod rule;
mod scan;
mod screen;
mod verify;

use anyhow::Result;

pub(crate) use calibrate::calibrate;
pub(crate) use check::check;
pub(crate) use inject::{ByHand, Planting, add_by_hand, inject};
pub(crate) use rule::{Judge, queue};
pub(crate) use scan::{Candidate, Scan};
pub(crate) use screen::{Screening, screen};
pub(crate) use verify::verify;

use crate::benchset::{Evaluation, Question};
use crate::grade::{Grader, Options};
use crate::key::{Entry, Key};

/// A benchset's key, and the questions of it that a command is to work on.
pub(crate) struct Bench {
    pub evaluation: Evaluation,
    key: Key,
    questions: Vec<Question>,
}

impl Bench {
    pub(crate) fn open(benchset: Option<&str>, ids: &[String]) -> Result<Self> {
        let evaluation = Evaluation::open()?;
        let key = Key::open(&evaluation, benchset)?;
        let questions = key.benchset.select(ids)?.into_iter().cloned().collect();
        Ok(Self { evaluation, key, questions })
    }

    fn entries(&self) -> Result<Vec<Entry>> {
        self.questions.iter().map(|question| self.key.entry(question)).collect()
    }

    fn grader(&self) -> Result<Grader> {
        let (settings, benchset) = (&self.evaluation.settings, &self.key.benchset);
        Grader::new(
            benchset,
            &self.evaluation.exclude(benchset, &[]),
            Options { repeats: settings.repeats.get(), seed: settings.seed },
        )
    }
}
