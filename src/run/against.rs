//! `run --against`: a run grows by rounds until it settles the gate's question.

use super::{Attempt, CiGate, Comparison, Decision, Run, RunStatus, compare, gate};
use crate::benchset::GateRules;
use crate::error::{Error, Result, ensure};
use crate::stats::{Look, Thresholds};

/// The floor and the limit for each question look at means alone. Two attempts that are red by chance would trip them,
/// so they fail a run only once it is as large as a plain one.
const LEAST_K_FOR_MEANS: u32 = 3;

pub(crate) struct Against {
    /// Without its calibration answers.
    pub base: Run,
    pub thresholds: Thresholds,
    pub rules: GateRules,
    /// Inclusive.
    pub max_k: u32,
}

impl Against {
    /// Refuses a base against which the `planned` run could come to no verdict.
    pub(super) fn check(&self, planned: &Run) -> Result<()> {
        let base = &self.base;
        self.compare(planned)?;
        for question in &planned.questions {
            let mut planted = base.attempts_at(question).map(Attempt::planted).filter(|&count| count > 0);
            let is_alike = planted.all(|count| count == question.mutants.len());
            ensure!(is_alike, "{} was graded on other mutants, in {}", base.name, question.id);
        }
        let alone = self.compare(base)?;
        if alone.too_few_left().is_some() {
            return Err(Error::unmeasured(alone.conclusion()));
        } else if base.status() == RunStatus::Incomplete {
            return Err(Error::unmeasured(format!("the base {} is incomplete; {}", base.name, base.next_step())));
        }
        Ok(())
    }

    /// `new` is without its calibration answers.
    pub(crate) fn compare<'a>(&'a self, new: &'a Run) -> Result<Comparison<'a>> {
        Ok(compare(&self.base, std::slice::from_ref(new), self.thresholds)?.remove(0))
    }

    /// Whether another round can bring a verdict nearer.
    pub(super) fn is_open(&self, run: &Run) -> Result<bool> {
        let new = run.clone().without_calibration();
        let comparison = self.compare(&new)?;
        if comparison.too_few_left().is_some() {
            return Ok(true);
        }
        let is_tripped = || CiGate::after_rounds(&comparison, self.rules).decision() == Decision::Fail;
        Ok(match gate::look(&comparison, self.rules).0 {
            Look::Open => true,
            Look::Fail => false,
            Look::Pass | Look::BaseTooNoisy => run.k() < LEAST_K_FOR_MEANS && is_tripped(),
        })
    }
}
