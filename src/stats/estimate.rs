//! Means over fixed questions, and differences between them, with Student's intervals.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{Rate, mean, points};

/// Intervals are 95% ones.
pub(crate) const ALPHA: f64 = 0.05;
/// A change counts as detectable when a comparison finds it four times in five.
const POWER: f64 = 0.8;
/// No one runs more attempts than this.
const MOST_K: usize = 1000;

/// The scores of one question's attempts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    pub mean: f64,
    /// Unknown for a single attempt.
    pub variance: Option<f64>,
    pub(super) k: usize,
}

impl Sample {
    pub(crate) fn of(scores: impl IntoIterator<Item = Rate>) -> Option<Self> {
        Self::of_values(&scores.into_iter().map(|score| score.0).collect::<Vec<_>>())
    }

    pub(crate) fn of_values(values: &[f64]) -> Option<Self> {
        let (mean, k) = (mean(values.iter().copied())?, values.len());
        // Rounding in the mean must not give equal values a spread.
        let deviations = values.iter().map(|value| value - mean).filter(|&deviation| points(deviation) != 0.0);
        let variance = (k > 1).then(|| deviations.map(|deviation| deviation.powi(2)).sum::<f64>() / (k - 1) as f64);
        Some(Self { mean, variance, k })
    }

    pub(super) fn variance_of_mean(&self) -> Option<f64> {
        Some(self.variance? / self.k as f64)
    }
}

/// What is known of the noise in an estimate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Spread {
    /// Some question has a single attempt.
    Unknown,
    /// Every question's attempts agree, so the interval is the point.
    NoneSeen,
    Seen {
        standard_error: f64,
        degrees_of_freedom: f64,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Estimate {
    pub mean: f64,
    /// Each is a term of the standard error.
    samples: Vec<Sample>,
    questions: usize,
}

impl Estimate {
    /// The mean over questions.
    pub(crate) fn of(samples: Vec<Sample>) -> Option<Self> {
        Some(Self { mean: mean(samples.iter().map(|sample| sample.mean))?, questions: samples.len(), samples })
    }

    /// New less base, on these very questions.
    pub(crate) fn difference(pairs: &[(Sample, Sample)]) -> Option<Self> {
        let mean = mean(pairs.iter().map(|(base, new)| new.mean - base.mean))?;
        let samples = pairs.iter().flat_map(|&(base, new)| [base, new]).collect();
        Some(Self { mean: if points(mean) == 0.0 { 0.0 } else { mean }, samples, questions: pairs.len() })
    }

    /// New less base, with the questions taken as a draw from all functions like them.
    pub(crate) fn paired(pairs: &[(Sample, Sample)]) -> Option<Self> {
        let differences: Vec<_> = pairs.iter().map(|(base, new)| new.mean - base.mean).collect();
        Self::of(vec![Sample::of_values(&differences)?])
    }

    pub(crate) fn spread(&self) -> Spread {
        self.spread_at(None)
    }

    /// Welch-Satterthwaite over all the terms, with `k` attempts a question if given.
    fn spread_at(&self, k: Option<usize>) -> Spread {
        let (mut sum, mut weighted_squares) = (0.0, 0.0);
        for sample in &self.samples {
            let Some(variance) = sample.variance else { return Spread::Unknown };
            let k = k.unwrap_or(sample.k) as f64;
            sum += variance / k;
            weighted_squares += (variance / k).powi(2) / (k - 1.0);
        }
        if sum == 0.0 {
            return Spread::NoneSeen;
        }
        let standard_error = f64::sqrt(sum) / self.questions as f64;
        Spread::Seen { standard_error, degrees_of_freedom: sum * sum / weighted_squares }
    }

    pub(crate) fn interval(&self) -> Option<(f64, f64)> {
        let margin = match self.spread() {
            Spread::Unknown => return None,
            Spread::NoneSeen => 0.0,
            Spread::Seen { standard_error, degrees_of_freedom } => {
                student(degrees_of_freedom).inverse_cdf(1.0 - ALPHA / 2.0) * standard_error
            }
        };
        Some((self.mean - margin, self.mean + margin))
    }

    /// Two-sided, against zero. It is under [`ALPHA`] exactly when the interval excludes zero.
    pub(crate) fn p_value(&self) -> Option<f64> {
        self.p_value_against(0.0)
    }

    pub(super) fn p_value_against(&self, mark: f64) -> Option<f64> {
        match self.spread() {
            Spread::Unknown => None,
            Spread::NoneSeen => Some(if self.mean == mark { 1.0 } else { 0.0 }),
            Spread::Seen { standard_error, degrees_of_freedom } => {
                Some(2.0 * student(degrees_of_freedom).sf((self.mean - mark).abs() / standard_error))
            }
        }
    }

    /// The smallest change that comparing two runs like this one would detect.
    pub(crate) fn detectable(&self) -> Option<f64> {
        let pairs: Vec<_> = self.samples.iter().map(|&sample| (sample, sample)).collect();
        detectable(Self::difference(&pairs)?.spread(), ALPHA)
    }

    /// The attempts a question at which two runs with this difference's spread would detect `change`.
    pub(crate) fn k_to_detect(&self, change: f64, alpha: f64) -> Option<usize> {
        let ks: Vec<_> = (self.samples.iter().map(|sample| sample.k).min()? + 1..=MOST_K).collect();
        let too_few = |&k: &usize| detectable(self.spread_at(Some(k)), alpha).is_none_or(|least| least > change.abs());
        ks.get(ks.partition_point(too_few)).copied()
    }
}

fn detectable(spread: Spread, alpha: f64) -> Option<f64> {
    let Spread::Seen { standard_error, degrees_of_freedom } = spread else { return None };
    let t = student(degrees_of_freedom);
    Some((t.inverse_cdf(1.0 - alpha / 2.0) + t.inverse_cdf(POWER)) * standard_error)
}

fn student(degrees_of_freedom: f64) -> StudentsT {
    StudentsT::new(0.0, 1.0, degrees_of_freedom).expect("a spread that was seen has one degree of freedom or more")
}
