//! Whether a run that grows by rounds has settled the gate's question. It is asked after each round.

use super::{Estimate, Sample, Spread};

/// The one-sided level at which a drop is shown. It is strict, since each round is another chance for a false failure.
const FAIL_LEVEL: f64 = 0.0075;
/// The one-sided level at which a drop is ruled out. The simulation holds the error rates that both levels give.
const PASS_LEVEL: f64 = 0.05;
/// Once the new run has this little variance for each unit of the base's, further rounds shrink the noise by a fifth
/// at best.
const LEAST_SHARE: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Look {
    /// A drop that fails the gate is ruled out.
    Pass,
    Fail,
    /// Another round may settle it.
    Open,
    /// The difference seen would be open even if the new run had no noise at all.
    BaseTooNoisy,
}

/// Which drops fail the gate.
pub(crate) struct Margin<'a> {
    /// Where they begin, as a fraction above zero.
    pub size: f64,
    /// Decides for a difference that is seen, so that one exactly at the margin counts as its band does.
    pub fails: &'a dyn Fn(f64) -> bool,
}

impl Margin<'_> {
    /// `pairs` has the base's sample and the new run's for each question.
    pub(crate) fn look(&self, pairs: &[(Sample, Sample)]) -> Look {
        let look = self.settle(pairs);
        let base_variance: Option<f64> = pairs.iter().map(|(base, _)| base.variance_of_mean()).sum();
        let new_variance: Option<f64> = pairs.iter().map(|(_, new)| new.variance_of_mean()).sum();
        let is_mostly_base = base_variance.zip(new_variance).is_some_and(|(base, new)| new < base * LEAST_SHARE);
        if look != Look::Open || !is_mostly_base {
            return look;
        }
        let without_noise = |&(base, new): &(Sample, Sample)| (base, Sample { variance: Some(0.0), ..new });
        match self.settle(&pairs.iter().map(without_noise).collect::<Vec<_>>()) {
            Look::Open => Look::BaseTooNoisy,
            _ => Look::Open,
        }
    }

    fn settle(&self, pairs: &[(Sample, Sample)]) -> Look {
        let Some(difference) = Estimate::difference(pairs) else { return Look::Open };
        let is_clear_of = |mark: f64, level: f64| {
            difference.spread() == Spread::NoneSeen || difference.p_value_against(mark).is_some_and(|p| p / 2.0 < level)
        };
        match (self.fails)(difference.mean) {
            true if is_clear_of(0.0, FAIL_LEVEL) => Look::Fail,
            false if is_clear_of(-self.size, PASS_LEVEL) => Look::Pass,
            _ => Look::Open,
        }
    }

    /// The attempts a question at which both runs would settle a difference like this one, four times in five.
    ///
    /// One that is close to the margin is taken to be half a margin from it, as no number of attempts settles the rest.
    pub(crate) fn k_to_settle(&self, difference: &Estimate) -> Option<usize> {
        if (self.fails)(difference.mean) {
            difference.k_to_detect(difference.mean, 2.0 * FAIL_LEVEL)
        } else {
            difference.k_to_detect((difference.mean + self.size).max(self.size / 2.0), 2.0 * PASS_LEVEL)
        }
    }
}

#[cfg(test)]
mod simulation;
