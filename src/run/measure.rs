//! The figures beside the kill rate. Each is a mean over questions, and gets its noise as the kill rate does.

use super::{Attempt, Comparison, QuestionRecord, Run};
use crate::grade::Outcome;
use crate::stats::{Estimate, Rate, Sample};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Measure {
    GreenKillRate,
    FalseAlarmRate,
    /// The share of the scored answers that assert a known bug, at the questions that have one.
    AssertedBugRate,
    Tests,
    Lines,
    Seconds,
}

impl Measure {
    pub(crate) const ALL: [Self; 6] =
        [Self::GreenKillRate, Self::FalseAlarmRate, Self::AssertedBugRate, Self::Tests, Self::Lines, Self::Seconds];

    /// Its name in JSON.
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::GreenKillRate => "green_kill_rate",
            Self::FalseAlarmRate => "false_alarm_rate",
            Self::AssertedBugRate => "asserted_bug_rate",
            Self::Tests => "tests_per_answer",
            Self::Lines => "lines_per_answer",
            Self::Seconds => "seconds_per_answer",
        }
    }

    pub(crate) fn is_rate(self) -> bool {
        matches!(self, Self::GreenKillRate | Self::FalseAlarmRate | Self::AssertedBugRate)
    }

    fn of(self, question: &QuestionRecord, attempt: &Attempt) -> Option<f64> {
        let detail = attempt.detail.as_ref();
        let scored = detail.filter(|_| attempt.outcome == Outcome::Scored);
        match self {
            Self::GreenKillRate => Some(attempt.green_score()?.0),
            Self::FalseAlarmRate => Some(Rate::of(scored?.false_alarms.len(), scored?.harmless)?.0),
            Self::AssertedBugRate if question.bug_fixes.is_empty() => None,
            Self::AssertedBugRate => Some(if scored?.asserted_bugs.is_empty() { 0.0 } else { 1.0 }),
            Self::Tests => Some(detail?.tests? as f64),
            Self::Lines => Some(detail?.lines as f64).filter(|_| attempt.outcome != Outcome::NoOutput),
            Self::Seconds => attempt.audit.seconds,
        }
    }

    fn sample(self, run: &Run, question: &QuestionRecord) -> Option<Sample> {
        let values: Vec<_> = run.measured(question).filter_map(|attempt| self.of(question, attempt)).collect();
        Sample::of_values(&values)
    }

    /// Without the red answers whose green tests were not tried, the rate would be too high.
    fn is_known(self, run: &Run) -> bool {
        let is_known = |attempt: &Attempt| attempt.score().is_none() || attempt.green_score().is_some();
        self != Self::GreenKillRate || run.attempts.iter().all(is_known)
    }

    pub(crate) fn estimate(self, run: &Run) -> Option<Estimate> {
        let samples = run.questions.iter().filter_map(|question| self.sample(run, question));
        Estimate::of(samples.collect()).filter(|_| self.is_known(run))
    }

    /// New less base. It is unknown where the two met other variants.
    pub(crate) fn difference(self, Comparison { base, new, .. }: &Comparison) -> Option<Estimate> {
        let mut pairs = Vec::new();
        for old in &base.questions {
            let own = new.question(&old.id)?;
            let met_the_same = match self {
                Self::FalseAlarmRate => {
                    old.harmless.iter().map(|one| &one.id).eq(own.harmless.iter().map(|one| &one.id))
                }
                Self::AssertedBugRate => old.bug_fixes.len() == own.bug_fixes.len(),
                _ => true,
            };
            if !met_the_same {
                return None;
            }
            pairs.extend(self.sample(base, old).zip(self.sample(new, own)));
        }
        Estimate::difference(&pairs).filter(|_| self.is_known(base) && self.is_known(new))
    }
}
