//! How large a difference is, whatever its interval.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Band {
    Noise,
    Likely,
    Actionable,
}

impl fmt::Display for Band {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The two ends of the `likely` band in points, both inclusive.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Thresholds {
    pub likely: f64,
    pub actionable: f64,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self { likely: 3.0, actionable: 6.0 }
    }
}

impl Thresholds {
    pub(crate) fn band(self, difference: f64) -> Band {
        match super::points(difference).abs() {
            size if size < self.likely || size == 0.0 => Band::Noise,
            size if size <= self.actionable => Band::Likely,
            _ => Band::Actionable,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exactly_three_and_six_points_are_likely_from_any_start() {
        let thresholds = Thresholds { likely: 3.0, actionable: 6.0 };
        for start in 6..=100 {
            let drop = |points: i32| thresholds.band(f64::from(start - points) / 100.0 - f64::from(start) / 100.0);
            assert_eq!([drop(3), drop(6), drop(-3), drop(-6)], [Band::Likely; 4], "from {start}");
        }
        assert_eq!(thresholds.band(0.029_999_99), Band::Noise);
        assert_eq!(thresholds.band(-0.060_000_01), Band::Actionable);
    }
}
