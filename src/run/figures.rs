//! The figures of one run. `docs/statistics.md` defines each; `None` is unknown.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Attempt, Measure, MutantRecord, QuestionRecord, Run};
use crate::grade::Outcome;
use crate::stats::{self, Estimate, Rate};

/// A mean with its 95% interval, as fractions.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct Interval {
    pub mean: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

impl Interval {
    pub(crate) fn of(estimate: Option<&Estimate>) -> Self {
        let (low, high) = estimate.and_then(Estimate::interval).unzip();
        Self { mean: estimate.map(|estimate| estimate.mean), low, high }
    }

    pub(crate) fn of_rate(estimate: Option<&Estimate>) -> Self {
        Self::of(estimate).within(0.0, 1.0)
    }

    /// Of a difference between two rates.
    pub(crate) fn of_difference(estimate: Option<&Estimate>) -> Self {
        Self::of(estimate).within(-1.0, 1.0)
    }

    fn within(self, least: f64, most: f64) -> Self {
        Self { low: self.low.map(|low| low.max(least)), high: self.high.map(|high| high.min(most)), ..self }
    }
}

/// The chances that any and that all of `k` attempts pass the gates.
#[derive(Debug, Serialize)]
pub(crate) struct Passing {
    pub k: usize,
    pub pass_at_k: Rate,
    pub pass_hat_k: Rate,
}

#[derive(Debug, Serialize)]
pub(crate) struct Figures {
    #[serde(skip)]
    pub estimate: Option<Estimate>,
    /// Cut to the range of a rate.
    #[serde(skip)]
    pub kill_rate: Interval,
    pub kill_rate_when_scored: Option<Rate>,
    pub coverage: Option<Rate>,
    pub outcomes: BTreeMap<Outcome, usize>,
    pub passing: Vec<Passing>,
    pub killed_by_any: Option<Rate>,
    pub killed_by_every: Option<Rate>,
    pub by_scenario: BTreeMap<String, Rate>,
    pub by_archetype: BTreeMap<String, Rate>,
    pub by_operator: BTreeMap<String, Rate>,
    pub by_kind: BTreeMap<String, Rate>,
    pub tests_per_answer: Option<f64>,
    pub lines_per_answer: Option<f64>,
    pub asserted_bug_rate: Option<f64>,
    pub cost_usd_per_attempt: Option<f64>,
    pub seconds_per_attempt: Option<f64>,
    pub detectable_change: Option<f64>,
}

impl Figures {
    pub(crate) fn of(run: &Run) -> Self {
        let estimate = Estimate::of(run.questions.iter().filter_map(|question| run.sample(question)).collect());
        let over_questions =
            |rate: &dyn Fn(&QuestionRecord) -> Option<Rate>| Rate::mean(run.questions.iter().filter_map(rate));
        let by = |label: fn(&QuestionRecord) -> &Option<String>| {
            means(
                run.questions
                    .iter()
                    .filter_map(|question| Some((label(question).as_deref()?, Rate(run.sample(question)?.mean)))),
            )
        };
        let faults: Vec<_> = run
            .questions
            .iter()
            .flat_map(|question| {
                question.mutants.iter().filter_map(move |fault| Some((fault, run.kill_share(question, fault)?)))
            })
            .collect();
        let share = |wanted: fn(f64) -> bool| {
            Rate::of(faults.iter().filter(|(_, share)| wanted(share.0)).count(), faults.len())
        };
        // What failed launches spent is part of the price of the answers.
        let per_attempt = |value: fn(&Attempt) -> Option<f64>| {
            let answers = run.attempts.iter().filter(|attempt| attempt.answered).filter_map(value).count();
            (answers > 0).then(|| run.attempts.iter().filter_map(value).sum::<f64>() / answers as f64)
        };
        let mut outcomes = BTreeMap::new();
        run.attempts.iter().for_each(|attempt| *outcomes.entry(attempt.outcome).or_default() += 1);
        Self {
            kill_rate: Interval::of_rate(estimate.as_ref()),
            kill_rate_when_scored: over_questions(&|question| {
                Rate::mean(run.scored(question).filter_map(Attempt::score))
            }),
            coverage: over_questions(&|question| run.coverage(question)),
            outcomes,
            passing: passing(run),
            killed_by_any: share(|share| share > 0.0),
            killed_by_every: share(|share| share == 1.0),
            by_scenario: by(|question| &question.scenario),
            by_archetype: by(|question| &question.archetype),
            by_operator: run.rates_by(|mutant| &mutant.operator),
            by_kind: run.rates_by(MutantRecord::kind),
            tests_per_answer: Measure::Tests.estimate(run).map(|estimate| estimate.mean),
            lines_per_answer: Measure::Lines.estimate(run).map(|estimate| estimate.mean),
            asserted_bug_rate: Measure::AssertedBugRate.estimate(run).map(|estimate| estimate.mean),
            cost_usd_per_attempt: per_attempt(|attempt| attempt.audit.cost_usd),
            seconds_per_attempt: per_attempt(|attempt| attempt.audit.seconds),
            detectable_change: estimate.as_ref().and_then(Estimate::detectable),
            estimate,
        }
    }

    pub(crate) fn count(&self, outcome: Outcome) -> usize {
        self.outcomes.get(&outcome).copied().unwrap_or(0)
    }
}

impl Run {
    /// The question's attempts that passed every gate.
    pub(crate) fn scored<'a>(&'a self, question: &'a QuestionRecord) -> impl Iterator<Item = &'a Attempt> {
        self.attempts_at(question).filter(|attempt| attempt.outcome == Outcome::Scored)
    }

    pub(crate) fn coverage(&self, question: &QuestionRecord) -> Option<Rate> {
        Rate::mean(
            self.scored(question)
                .filter_map(|attempt| attempt.coverage)
                .filter_map(|lines| Rate::of(lines.hit as usize, lines.total as usize)),
        )
    }

    /// Over the attempts that passed the gates, and the questions that are not held out.
    fn rates_by(&self, label: fn(&MutantRecord) -> &str) -> BTreeMap<String, Rate> {
        let mut rates = Vec::new();
        for question in self.questions.iter().filter(|question| !question.holdout) {
            let attempts: Vec<_> = self.scored(question).collect();
            for mutant in &question.mutants {
                let kills = attempts.iter().filter(|attempt| attempt.kills.contains(&mutant.id)).count();
                let misses = attempts.iter().filter(|attempt| attempt.misses(&mutant.id)).count();
                rates.extend(Rate::of(kills, kills + misses).map(|rate| (label(mutant), rate)));
            }
        }
        means(rates.into_iter())
    }

    /// The share of the attempts with a score that kill this mutant, less those that have no verdict on it.
    pub(crate) fn kill_share(&self, question: &QuestionRecord, mutant: &MutantRecord) -> Option<Rate> {
        let attempts = self.measured(question).filter(|attempt| !attempt.unjudged.contains(&mutant.id));
        Rate::of(attempts.clone().filter(|attempt| attempt.kills.contains(&mutant.id)).count(), attempts.count())
    }
}

fn means<'a>(rates: impl Iterator<Item = (&'a str, Rate)>) -> BTreeMap<String, Rate> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    rates.for_each(|(label, rate)| groups.entry(label.to_owned()).or_default().push(rate));
    groups.into_iter().filter_map(|(label, rates)| Some((label, Rate::mean(rates)?))).collect()
}

fn passing(run: &Run) -> Vec<Passing> {
    let counts = run.questions.iter().map(|question| (run.measured(question).count(), run.scored(question).count()));
    let counts: Vec<_> = counts.filter(|&(measured, _)| measured > 0).collect();
    let most = counts.iter().map(|&(measured, _)| measured).min().unwrap_or(0);
    let mean = |estimator: fn(usize, usize, usize) -> Rate, k| {
        Rate::mean(counts.iter().map(|&(n, good)| estimator(n, good, k)))
    };
    let at = |k| Some(Passing { k, pass_at_k: mean(stats::pass_any, k)?, pass_hat_k: mean(stats::pass_all, k)? });
    (1..=most).filter(|&k| k <= 3 || k == most).filter_map(at).collect()
}
