//! The values that a page's charts are drawn from.

use serde_json::{Value, json};

use super::attempts;
use crate::document::known;
use crate::grade::Outcome;
use crate::report::comparison;
use crate::run::{Attempt, Comparison, Figures, QuestionRecord, Run};
use crate::stats::Rate;

/// Places are percentages of the plot's width.
pub(super) fn bands(comparisons: &[Comparison]) -> Value {
    let Some(thresholds) = comparisons.first().map(|first| first.thresholds) else { return Value::Null };
    let ends = comparisons
        .iter()
        .map(Comparison::interval)
        .flat_map(|interval| [interval.low, interval.mean, interval.high])
        .flatten();
    let reach = ends.map(f64::abs).fold((thresholds.actionable / 50.0).max(0.01), f64::max) * 1.1;
    let place = |difference: f64| 50.0 + 50.0 * difference / reach;
    let row = |comparison: &Comparison| {
        let interval = comparison.interval();
        let [mean, low, high] =
            [interval.mean, interval.low, interval.high].map(|end| end.or(interval.mean).map(place));
        let label = comparison::difference(comparison);
        json!({"name": comparison::label(comparison), "label": label, "mean": mean, "low": low, "high": high})
    };
    let ticks = [-thresholds.actionable, -thresholds.likely, 0.0, thresholds.likely, thresholds.actionable]
        .map(|points| (points + 0.0, place(points / 100.0)));
    let end = (reach * 90.0).floor().max(1.0);
    let labels = [-end, 0.0, end].map(|points| (points, place(points / 100.0)));
    json!({"ticks": ticks, "labels": labels, "rows": comparisons.iter().map(row).collect::<Value>()})
}

/// For each question, the attempts of each run around their mean.
pub(super) fn plot(questions: &[&QuestionRecord], runs: &[&Run]) -> Value {
    let dot =
        |attempt: &Attempt| Some((attempt.score()?, attempt.outcome == Outcome::Scored, attempts::result(attempt)));
    let row = |question: &&QuestionRecord| {
        let series = |run: &&Run| {
            let mean = run.sample(question).map(|sample| Rate(sample.mean));
            json!({"mean": mean, "label": known(mean), "dots": run.attempts_at(question).filter_map(dot).collect::<Vec<_>>()})
        };
        json!({"name": question.id, "series": runs.iter().map(series).collect::<Value>()})
    };
    questions.iter().map(row).collect()
}

/// Only the gates that stopped an attempt have a bar.
pub(super) fn gates(run: &Run, figures: &Figures) -> Value {
    let stopped = Outcome::GATES.into_iter().map(|gate| (gate, figures.count(gate))).filter(|&(_, count)| count > 0);
    json!({
        "measured": run.progress().0,
        "passed": figures.count(Outcome::Scored),
        "stopped": stopped.collect::<Vec<_>>(),
        "unmeasured": figures.count(Outcome::InfraError),
    })
}
