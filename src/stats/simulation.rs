//! The intervals held against simulated runs, and against values from scipy.

use super::{Estimate, Rate, Sample, Spread};

const TRIALS: usize = 10_000;
const MUTANTS: usize = 12;

fn sample(kills: &[usize]) -> Sample {
    Sample::of(kills.iter().map(|&killed| Rate(killed as f64 / MUTANTS as f64))).unwrap()
}

/// How often, in percent, two runs of one generator on 16 questions have an interval that excludes zero.
fn false_alarms(gate_failures: f64, ks: [usize; 2]) -> f64 {
    let mut random = fastrand::Rng::with_seed(7);
    let mut trial = || {
        let mut question = || {
            let skill = 0.5 + 0.45 * random.f64();
            let mut attempt =
                || if random.f64() < gate_failures { 0 } else { (0..MUTANTS).filter(|_| random.f64() < skill).count() };
            ks.map(|k| sample(&(0..k).map(|_| attempt()).collect::<Vec<_>>())).into()
        };
        Estimate::difference(&(0..16).map(|_| question()).collect::<Vec<_>>()).unwrap().p_value().unwrap()
            < super::ALPHA
    };
    let percent = (0..TRIALS).filter(|_| trial()).count() as f64 * 100.0 / TRIALS as f64;
    println!("gate failures {gate_failures}, k {ks:?}: {percent}%");
    percent
}

#[test]
fn without_a_change_the_interval_excludes_zero_in_three_to_six_percent_of_trials() {
    use rayon::prelude::*;
    let cases: Vec<_> =
        [0.0, 0.1, 0.25].into_iter().flat_map(|failures| [[3, 3], [5, 5], [3, 6]].map(|ks| (failures, ks))).collect();
    cases
        .into_par_iter()
        .for_each(|(failures, ks)| assert!((3.0..=6.0).contains(&false_alarms(failures, ks)), "{failures}, {ks:?}"));
}

#[track_caller]
fn assert_near(found: (f64, f64), expected: (f64, f64)) {
    assert!((found.0 - expected.0).abs() < 1e-8 && (found.1 - expected.1).abs() < 1e-8, "{found:?}");
}

/// From `ttest_1samp`, `ttest_ind(equal_var=False)`, `ttest_rel`, and `t.ppf` on the formula for several questions.
#[test]
fn intervals_match_scipy() {
    let (base, new) = (
        [sample(&[9, 10, 6]), sample(&[12, 0, 11]), sample(&[7, 7, 8])],
        [sample(&[11, 12, 12, 10]), sample(&[12, 11, 11, 9]), sample(&[7, 9, 8, 8])],
    );
    let pairs: Vec<_> = base.into_iter().zip(new).collect();
    assert_near(Estimate::of(vec![base[0]]).unwrap().interval().unwrap(), (0.2635156934, 1.1253731955));
    assert_near(Estimate::difference(&pairs[..1]).unwrap().interval().unwrap(), (-0.1280207327, 0.6141318438));
    assert_near(Estimate::paired(&pairs).unwrap().interval().unwrap(), (-0.0942235083, 0.4645938787));
    assert_near(Estimate::difference(&pairs).unwrap().interval().unwrap(), (-0.2087338399, 0.5791042103));
    assert_near((Estimate::difference(&pairs[..1]).unwrap().p_value().unwrap(), 0.0), (0.1214900677, 0.0));
}

#[test]
fn no_spread_and_single_attempts_have_names() {
    let steady = Estimate::of(vec![sample(&[7, 7, 7]), sample(&[0, 0, 0])]).unwrap();
    assert_eq!(
        (steady.spread(), steady.interval(), steady.detectable()),
        (Spread::NoneSeen, Some((steady.mean, steady.mean)), None)
    );
    let single = Estimate::of(vec![sample(&[7, 8]), sample(&[3])]).unwrap();
    assert_eq!((single.spread(), single.interval(), single.p_value()), (Spread::Unknown, None, None));
    assert!(Estimate::of(Vec::new()).is_none());
}
