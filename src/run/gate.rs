//! Whether CI may go on.

use super::compare::paired_samples;
use super::{Comparison, Figures, QuestionRecord, RunStatus};
use crate::benchset::GateRules;
use crate::stats::{Band, Look, Margin, Rate, beside, points};

/// A question that loses no more points than this has not collapsed, however low it ends.
const LEAST_COLLAPSE: f64 = 20.0;

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Decision {
    Pass,
    NoConclusion,
    Fail,
}

pub(crate) struct CiGate {
    /// Each check's name, decision and reason.
    pub checks: Vec<(&'static str, Decision, String)>,
    pub warnings: Vec<String>,
}

impl CiGate {
    /// For two runs whose sizes were fixed beforehand.
    pub(crate) fn new(comparison: &Comparison, rules: GateRules) -> Self {
        Self::with(comparison, rules, regression(comparison, rules))
    }

    /// For a run that grew by rounds, and was looked at after each.
    pub(crate) fn after_rounds(comparison: &Comparison, rules: GateRules) -> Self {
        Self::with(comparison, rules, regression_after_rounds(comparison, rules))
    }

    fn with(comparison: &Comparison, rules: GateRules, regression: Option<(Decision, String)>) -> Self {
        let undecided = |why: &str| (Decision::NoConclusion, why.to_owned());
        let (decision, reason) = match regression.filter(|_| comparison.incomplete().is_none()) {
            _ if comparison.too_few_left().is_some() => {
                undecided("Too few attempts are left beside the calibration answers.")
            }
            regression => regression.unwrap_or(undecided("An incomplete run never passes.")),
        };
        let let_through = drop_seen(comparison).filter(|_| decision == Decision::Pass);
        let mut warnings = Vec::from_iter(let_through.map(|drop| format!("{drop} was let through.")));
        let mut checks = vec![("regression", decision, reason)];
        if comparison.new.status() == RunStatus::Complete {
            checks.extend(rules.min_kill_rate.and_then(|least| floor(comparison, least)));
        }
        if comparison.has_conclusion() {
            let changes = QuestionChange::all(comparison);
            checks.extend(rules.max_question_drop.map(|most| question_drops(&changes, most)));
            let collapsed = changes.iter().filter(|change| change.is_collapse());
            warnings.extend(collapsed.map(|change| format!("A question collapsed: {change}.")));
        }
        Self { checks, warnings }
    }

    pub(crate) fn decision(&self) -> Decision {
        self.checks.iter().map(|&(_, decision, _)| decision).max().unwrap_or(Decision::NoConclusion)
    }
}

/// Whether a difference of this size fails the gate, once it is told from noise.
fn fails(comparison: &Comparison, rules: GateRules, difference: f64) -> bool {
    let least = if rules.fail_likely { Band::Likely } else { Band::Actionable };
    difference < 0.0 && comparison.thresholds.band(difference) >= least
}

/// The words for a drop beyond the noise band.
fn drop_seen(comparison: &Comparison) -> Option<String> {
    let kind = match comparison.band()? {
        Band::Noise => return None,
        Band::Likely => "A likely",
        Band::Actionable => "An actionable",
    };
    let words = format!("{kind} drop of {} points", comparison.size()?);
    (comparison.interval().mean? < 0.0).then_some(words)
}

fn regression(comparison: &Comparison, rules: GateRules) -> Option<(Decision, String)> {
    let interval = comparison.interval();
    Some(match (fails(comparison, rules, interval.mean?), comparison.is_certain()) {
        (true, true) => (Decision::Fail, format!("{}, whose interval excludes zero.", drop_seen(comparison)?)),
        (true, false) if !rules.pass_inconclusive => {
            (Decision::NoConclusion, format!("{}, whose interval includes zero.", drop_seen(comparison)?))
        }
        _ => {
            let largest = points(-interval.low?).clamp(0.0, 100.0).abs();
            let reason =
                format!("A pass is no proof: the largest drop that the interval allows is {largest:.1} points.");
            (Decision::Pass, reason)
        }
    })
}

/// In points, where the drops that fail the gate begin.
fn margin(comparison: &Comparison, rules: GateRules) -> f64 {
    if rules.fail_likely { comparison.thresholds.likely } else { comparison.thresholds.actionable }
}

/// What the rounds so far show, and the attempts a question that would settle it.
pub(super) fn look(comparison: &Comparison, rules: GateRules) -> (Look, Option<usize>) {
    let Comparison { base, new, difference, .. } = comparison;
    let margin = Margin { size: margin(comparison, rules) / 100.0, fails: &|seen| fails(comparison, rules, seen) };
    let pairs = paired_samples(base, new, &base.questions);
    (margin.look(&pairs), difference.as_ref().and_then(|difference| margin.k_to_settle(difference)))
}

fn regression_after_rounds(comparison: &Comparison, rules: GateRules) -> Option<(Decision, String)> {
    let (base, k) = (comparison.base, comparison.new.k());
    let (look, needed) = look(comparison, rules);
    let about = |least: u32| needed.map_or("over 1000".to_owned(), |k| format!("about {}", k.max(least as usize)));
    let drop = format!("A drop of over {} points", margin(comparison, rules));
    Some(match look {
        Look::Pass => (Decision::Pass, format!("{drop} is ruled out at k = {k}.")),
        Look::Fail => (Decision::Fail, format!("{} is told from noise at k = {k}.", drop_seen(comparison)?)),
        Look::BaseTooNoisy => {
            let reason = format!(
                "The base's own noise stands in the way, so more rounds would not help: the base needs {} attempts a \
                 question, and {} has {}.",
                about(base.k() + 1),
                base.name,
                base.k()
            );
            (Decision::NoConclusion, reason)
        }
        Look::Open => {
            let reason = format!(
                "{drop} is neither shown nor ruled out at k = {k}; that takes {} attempts a question, in the base too.",
                about(k + 1)
            );
            (Decision::NoConclusion, reason)
        }
    })
}

fn floor(comparison: &Comparison, floor: f64) -> Option<(&'static str, Decision, String)> {
    let rate = Figures::of(comparison.new).kill_rate.mean?;
    let (decision, word) =
        if Rate(rate).is_below(floor) { (Decision::Fail, "is under") } else { (Decision::Pass, "reaches") };
    let rate = beside(points(rate), &[floor]);
    Some(("floor", decision, format!("The kill rate of {rate}% {word} the floor of {floor}%.")))
}

fn question_drops(changes: &[QuestionChange], most: f64) -> (&'static str, Decision, String) {
    let fallen: Vec<_> = changes.iter().filter(|change| change.drop() > most).map(ToString::to_string).collect();
    if fallen.is_empty() {
        ("questions", Decision::Pass, format!("No question lost over {most} points."))
    } else {
        ("questions", Decision::Fail, format!("Over {most} points are lost on a question: {}.", fallen.join(", ")))
    }
}

/// One question's score in both runs, which the mean over many can hide.
struct QuestionChange<'a> {
    id: &'a str,
    base: f64,
    new: f64,
    best_new_attempt: f64,
}

impl<'a> QuestionChange<'a> {
    fn all(comparison: &Comparison<'a>) -> Vec<Self> {
        let Comparison { base, new, .. } = *comparison;
        let change = |question: &'a QuestionRecord| {
            let scores = new.attempts_at(question).filter_map(|attempt| attempt.score());
            Some(Self {
                id: &question.id,
                base: base.sample(question)?.mean,
                new: new.sample(question)?.mean,
                best_new_attempt: scores.map(|score| score.0).fold(0.0, f64::max),
            })
        };
        base.questions.iter().filter_map(change).collect()
    }

    /// In points.
    fn drop(&self) -> f64 {
        points(self.base - self.new)
    }

    /// Every attempt must have fallen, as one or two that are red by chance halve a mean too.
    fn is_collapse(&self) -> bool {
        self.drop() > LEAST_COLLAPSE && points(self.best_new_attempt) <= points(self.base / 2.0)
    }
}

impl std::fmt::Display for QuestionChange<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "`{}` fell from {} to {}", self.id, Rate(self.base), Rate(self.new))
    }
}
