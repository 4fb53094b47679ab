//! The figures beside the kill rate, as tables.

use super::comparison::range;
use super::signed;
use crate::document::{Document, known, row};
use crate::run::{Comparison, Interval, Measure, Run};
use crate::stats::{Rate, Spread};

fn name(measure: Measure) -> &'static str {
    match measure {
        Measure::GreenKillRate => "kill rate of the green tests alone",
        Measure::FalseAlarmRate => "false alarms on harmless variants",
        Measure::AssertedBugRate => "answers that assert a known bug",
        Measure::Tests => "tests an answer",
        Measure::Lines => "lines an answer",
        Measure::Seconds => "seconds an answer",
    }
}

fn value(measure: Measure, value: f64) -> String {
    if measure.is_rate() { Rate(value).to_string() } else { format!("{value:.1}") }
}

fn mean(measure: Measure, run: &Run) -> String {
    known(measure.estimate(run).map(|estimate| value(measure, estimate.mean)))
}

/// A run without known bugs has nothing to say of them.
fn relevant(run: &Run) -> impl Iterator<Item = Measure> {
    let has_known_bugs = run.questions.iter().any(|question| !question.bug_fixes.is_empty());
    Measure::ALL.into_iter().filter(move |&measure| measure != Measure::AssertedBugRate || has_known_bugs)
}

/// What is unknown is left out.
pub(super) fn of_run(document: &mut Document, run: &Run) {
    let row = |measure: Measure| {
        let estimate = measure.estimate(run)?;
        let most = if measure.is_rate() { 1.0 } else { f64::MAX };
        let noise = match estimate.interval() {
            _ if estimate.spread() == Spread::NoneSeen => "no spread seen".to_owned(),
            Some((low, high)) => format!("{} to {}", value(measure, low.max(0.0)), value(measure, high.min(most))),
            None => "unknown".to_owned(),
        };
        Some(row![name(measure), value(measure, estimate.mean), noise])
    };
    document.table(row!["beside the kill rate", "mean", "95% interval"], relevant(run).filter_map(row));
}

/// A rate's difference is in points.
pub(super) fn of_comparison(document: &mut Document, comparison: &Comparison) {
    let Comparison { base, new, .. } = comparison;
    let is_known = |measure: &Measure| measure.estimate(base).or(measure.estimate(new)).is_some();
    let row = |measure: Measure| {
        let difference = measure.difference(comparison);
        let interval = interval(measure, comparison);
        let scale = if measure.is_rate() { 1.0 } else { 0.01 };
        let [change, low, high] = [interval.mean, interval.low, interval.high].map(|end| end.map(|end| end * scale));
        let noise = range(Interval { mean: change, low, high }, difference.as_ref());
        row![name(measure), mean(measure, base), mean(measure, new), known(change.map(signed)), noise]
    };
    let header = row!["beside the kill rate", "base", "new", "difference", "95% interval"];
    document.table(header, relevant(new).filter(is_known).map(row));
}

/// New less base.
pub(super) fn interval(measure: Measure, comparison: &Comparison) -> Interval {
    let difference = measure.difference(comparison);
    if measure.is_rate() { Interval::of_difference(difference.as_ref()) } else { Interval::of(difference.as_ref()) }
}
