//! Whether CI may go on.

use super::{Comparison, Figures};
use crate::benchset::GateRules;
use crate::stats::{Band, Rate, points};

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
        let interval = comparison.interval();
        let (Some(mean), Some(low), Some(band), None) =
            (interval.mean, interval.low, comparison.band(), comparison.incomplete())
        else {
            return Self {
                checks: vec![("complete", Decision::NoConclusion, "An incomplete run never passes.".to_owned())],
                warning: None,
            };
        };
        let drop = format!(
            "{} drop of {:.1} points",
            if band == Band::Actionable { "An actionable" } else { "A likely" },
            -points(mean)
        );
        let is_drop = mean < 0.0 && band != Band::Noise;
        let blocks = is_drop && (band == Band::Actionable || rules.fail_likely);
        let (decision, reason) = match (blocks, comparison.is_certain()) {
            (true, true) => (Decision::Fail, format!("{drop}, whose interval excludes zero.")),
            (true, false) if !rules.pass_inconclusive => {
                (Decision::NoConclusion, format!("{drop}, whose interval includes zero."))
            }
            _ if low < 0.0 => (
                Decision::Pass,
                format!("A pass is no proof: the largest drop that the interval allows is {:.1} points.", -points(low)),
            ),
            _ => (Decision::Pass, "The largest drop that the interval allows is 0.0 points.".to_owned()),
        };
        let mut checks = vec![("regression", decision, reason)];
        if let Some((floor, rate)) = rules.min_kill_rate.zip(Figures::of(comparison.new).kill_rate.mean.map(Rate)) {
            let (decision, word) =
                if rate.is_below(floor) { (Decision::Fail, "is under") } else { (Decision::Pass, "reaches") };
            checks.push(("floor", decision, format!("The kill rate of {rate} {word} the floor of {floor}%.")));
        }
        Self { checks, warning: (is_drop && decision == Decision::Pass).then(|| format!("{drop} was let through.")) }
    }

    pub(crate) fn decision(&self) -> Decision {
        self.checks.iter().map(|&(_, decision, _)| decision).max().unwrap_or(Decision::NoConclusion)
    }
}
