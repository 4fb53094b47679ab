//! The curator's path from a code base to a ready benchset: the `bench` commands.

mod answers;
mod archetype;
mod ask;
mod calibrate;
mod check;
mod custom;
mod facts;
mod foreign;
mod harden;
mod history;
mod inject;
mod past;
mod plant;
mod pool;
mod propose;
mod rule;
mod scan;
mod screen;
mod stubs;
mod survey;
mod top;
mod verify;

use anyhow::Result;

pub(crate) use answers::StoredAnswers;
pub(crate) use ask::Asking;
pub(crate) use calibrate::calibrate;
pub(crate) use check::check;
pub(crate) use custom::{Change, Custom, add_custom};
pub(crate) use harden::{Hardening, harden};
pub(crate) use inject::{Planting, inject};
pub(crate) use propose::propose;
pub(crate) use rule::{Judge, list, queue};
pub(crate) use scan::{Candidate, Scan};
pub(crate) use screen::screen;
pub(crate) use stubs::stubs;
pub(crate) use survey::Survey;
pub(crate) use verify::verify;

use crate::benchset::{Evaluation, Question};
use crate::grade::{Grader, Options};
use crate::key::{Key, QuestionKey};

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

    pub(crate) fn question_count(&self) -> usize {
        self.questions.len()
    }

    /// With the key as it is on disk now.
    fn reopen(&self) -> Result<Self> {
        let ids: Vec<_> = self.questions.iter().map(|question| question.id.clone()).collect();
        Self::open(Some(&self.key.benchset.name), &ids)
    }

    fn entries(&self) -> Result<Vec<QuestionKey>> {
        self.questions.iter().map(|question| self.key.entry(question)).collect()
    }

    fn grader(&self) -> crate::error::Result<Grader> {
        let (settings, benchset) = (&self.evaluation.settings, &self.key.benchset);
        Grader::new(
            benchset,
            &self.evaluation.exclude(benchset, &[]),
            Options { repeats: settings.repeats.get(), seed: settings.seed },
        )
    }
}
