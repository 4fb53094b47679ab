//! The arithmetic of kill rates and their noise. `docs/statistics.md` gives the formulas.

mod band;
mod estimate;
mod sequential;
#[cfg(test)]
mod simulation;

use std::fmt;

use serde::{Deserialize, Serialize};

pub(crate) use band::{Band, Thresholds};
pub(crate) use estimate::{ALPHA, Estimate, Sample, Spread};
pub(crate) use sequential::{Look, Margin};

/// A share from 0 to 1, shown as a percentage. Only all and nothing are shown as 100.0% and 0.0%.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
pub(crate) struct Rate(pub f64);

impl Rate {
    /// Nothing out of nothing is unknown, not 0%.
    pub(crate) fn of(part: usize, whole: usize) -> Option<Self> {
        (whole > 0).then(|| Self(part as f64 / whole as f64))
    }

    pub(crate) fn mean(rates: impl IntoIterator<Item = Self>) -> Option<Self> {
        mean(rates.into_iter().map(|rate| rate.0)).map(Self)
    }

    pub(crate) fn is_below(self, percent: f64) -> bool {
        points(self.0) < percent
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}%", beside(points(self.0), &[0.0, 100.0]))
    }
}

/// A fraction in percentage points, rounded to 1e-9 so that binary arithmetic cannot carry it over a threshold.
pub(crate) fn points(fraction: f64) -> f64 {
    (fraction * 1e11).round() / 1e9
}

/// With one decimal, or as many more as tell it from the `marks`.
pub(crate) fn beside(value: f64, marks: &[f64]) -> String {
    let is_clear = |text: &String| marks.iter().all(|&mark| value == mark || text.parse() != Ok(mark));
    (1..9).map(|digits| format!("{value:.digits$}")).find(is_clear).unwrap_or(value.to_string())
}

pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// The chance that `k` attempts drawn from `n`, of which `good` are good, are all good: the unbiased pass^k.
pub(crate) fn pass_all(n: usize, good: usize, k: usize) -> Rate {
    Rate((0..k).map(|drawn| good.saturating_sub(drawn) as f64 / (n - drawn) as f64).product())
}

/// The chance that at least one of them is good: the unbiased pass@k.
pub(crate) fn pass_any(n: usize, good: usize, k: usize) -> Rate {
    Rate(1.0 - pass_all(n, n - good, k).0)
}

/// Holm's adjustment of p-values for their number, in the order given.
pub(crate) fn holm(p_values: &[f64]) -> Vec<f64> {
    let step = |p: f64| p * p_values.iter().filter(|&&other| other >= p).count() as f64;
    let adjust = |&p: &f64| p_values.iter().filter(|&&other| other <= p).map(|&other| step(other)).fold(0.0, f64::max);
    p_values.iter().map(adjust).map(|p| p.min(1.0)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pass_estimators_count_the_subsets() {
        // Of the ten pairs among five attempts with three good ones, three are all good and one is all bad.
        assert!((pass_all(5, 3, 2).0 - 0.3).abs() < 1e-12);
        assert!((pass_any(5, 3, 2).0 - 0.9).abs() < 1e-12);
        assert_eq!((pass_any(3, 0, 3), pass_any(3, 1, 3)), (Rate(0.0), Rate(1.0)));
        assert_eq!((pass_all(3, 2, 3), pass_all(3, 3, 3)), (Rate(0.0), Rate(1.0)));
    }

    #[test]
    fn holm_steps_down_keeps_order_and_stops_at_one() {
        assert_eq!(holm(&[0.04, 0.01, 0.03, 0.5]), [0.09, 0.04, 0.09, 0.5]);
        assert_eq!(holm(&[0.02, 0.02]), [0.04, 0.04]);
        assert_eq!(holm(&[0.9, 0.6]), [1.0, 1.0]);
    }

    #[test]
    fn a_rate_exactly_at_a_floor_is_not_below_it() {
        assert!(!Rate(0.57).is_below(57.0));
        assert!(Rate(0.5699).is_below(57.0));
    }
}
