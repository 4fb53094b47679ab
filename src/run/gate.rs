//! Whether CI may go on.

use super::{Comparison, Figures, Status};
use crate::benchset::GateRules;
use crate::stats::{Band, Rate, beside, points};

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Decision {
    Pass,
    NoConclusion,
    Fail,
}

pub(crate) struct Gate {
    /// Each check's name, decision and reason.
    pub checks: Vec<(&'static str, Decision, String)>,
    pub warning: Option<String>,
}

impl Gate {
    pub(crate) fn new(comparison: &Comparison, rules: GateRules) -> Self {
        let incomplete = (Decision::NoConclusion, "An incomplete run never passes.".to_owned(), None);
        let (decision, reason, warning) = regression(comparison, rules).unwrap_or(incomplete);
        let mut checks = vec![("regression", decision, reason)];
        let rate = Figures::of(comparison.new).kill_rate.mean.filter(|_| comparison.new.status() == Status::Complete);
        if let Some((floor, rate)) = rules.min_kill_rate.zip(rate) {
            let (decision, word) =
                if Rate(rate).is_below(floor) { (Decision::Fail, "is under") } else { (Decision::Pass, "reaches") };
            let rate = beside(points(rate), &[floor]);
            checks.push(("floor", decision, format!("The kill rate of {rate}% {word} the floor of {floor}%.")));
        }
        Self { checks, warning }
    }

    pub(crate) fn decision(&self) -> Decision {
        self.checks.iter().map(|&(_, decision, _)| decision).max().unwrap_or(Decision::NoConclusion)
    }
}

/// The decision, its reason and a warning. `None` for an incomplete run.
fn regression(comparison: &Comparison, rules: GateRules) -> Option<(Decision, String, Option<String>)> {
    let (interval, band) = (comparison.interval(), comparison.band().filter(|_| comparison.incomplete().is_none())?);
    let drop = format!(
        "{} drop of {} points",
        if band == Band::Actionable { "An actionable" } else { "A likely" },
        comparison.size()?
    );
    let is_drop = interval.mean? < 0.0 && band != Band::Noise;
    let blocks = is_drop && (band == Band::Actionable || rules.fail_likely);
    Some(match (blocks, comparison.is_certain()) {
        (true, true) => (Decision::Fail, format!("{drop}, whose interval excludes zero."), None),
        (true, false) if !rules.pass_inconclusive => {
            (Decision::NoConclusion, format!("{drop}, whose interval includes zero."), None)
        }
        _ => {
            let largest = points(-interval.low?).clamp(0.0, 100.0).abs();
            let reason =
                format!("A pass is no proof: the largest drop that the interval allows is {largest:.1} points.");
            (Decision::Pass, reason, is_drop.then(|| format!("{drop} was let through.")))
        }
    })
}
