//! The rule held against simulated generators. `docs/statistics.md` has the table that this prints.

use fastrand::Rng;
use rayon::prelude::*;

use super::{Look, Margin};
use crate::stats::{Rate, Sample};

const TRIALS: usize = 6000;
const QUESTIONS: usize = 16;
const MUTANTS: usize = 12;
const BASE_K: usize = 8;
const MAX_K: usize = 10;

/// For each mutant of a question, the chance that a green answer kills it.
type Chances = [f64; MUTANTS];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Generator {
    /// Four mutants of a question are a matter of luck, and the others are always or never killed.
    Steady,
    /// Each mutant is a matter of luck.
    Noisy,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Change {
    None,
    /// Ten points are lost to tests that kill less.
    WeakerTests,
    /// Ten points are lost to attempts that fail a gate.
    MoreRed,
}

impl Generator {
    fn question(self, random: &mut Rng) -> Chances {
        let mut chances = [0.0; MUTANTS];
        match self {
            Self::Steady => {
                let sure = random.usize(4..=8);
                chances[..sure].fill(1.0);
                chances[sure..sure + 4].fill(0.5);
            }
            Self::Noisy => chances.fill(0.5 + 0.45 * random.f64()),
        }
        chances
    }
}

/// `green` is the chance to pass the gates, and `strength` scales the chance of each kill.
fn attempt(random: &mut Rng, chances: &Chances, green: f64, strength: f64) -> Rate {
    let is_green = random.f64() < green;
    let kills = chances.iter().filter(|&chance| is_green && random.f64() < chance * strength).count();
    Rate(kills as f64 / MUTANTS as f64)
}

/// The last look of one run against a new base, and its `k`.
fn trial(random: &mut Rng, generator: Generator, red: f64, change: Change) -> (Look, usize) {
    let questions: Vec<_> = (0..QUESTIONS).map(|_| generator.question(random)).collect();
    let green = 1.0 - red;
    let kill_rate = green * questions.iter().flatten().sum::<f64>() / (QUESTIONS * MUTANTS) as f64;
    let kept = 1.0 - 0.1 / kill_rate;
    let (new_green, strength) = match change {
        Change::None => (green, 1.0),
        Change::WeakerTests => (green, kept),
        Change::MoreRed => (green * kept, 1.0),
    };
    let base_sample = |chances| Sample::of((0..BASE_K).map(|_| attempt(random, chances, green, 1.0))).unwrap();
    let base: Vec<_> = questions.iter().map(base_sample).collect();
    let margin = Margin { size: 0.06, fails: &|difference| difference < -0.06 };
    let mut new = vec![Vec::new(); QUESTIONS];
    for k in 1..=MAX_K {
        for (scores, chances) in new.iter_mut().zip(&questions) {
            scores.push(attempt(random, chances, new_green, strength));
        }
        let samples = new.iter().map(|scores| Sample::of(scores.iter().copied()).unwrap());
        let look = margin.look(&base.iter().copied().zip(samples).collect::<Vec<_>>());
        if look != Look::Open {
            return (look, k);
        }
    }
    (Look::Open, MAX_K)
}

/// The percentages of runs that pass and that fail, and their mean `k`.
fn simulate(generator: Generator, red: f64, change: Change) -> (f64, f64, f64) {
    let seeded = |seed| trial(&mut Rng::with_seed(seed as u64), generator, red, change);
    let trials: Vec<_> = (0..TRIALS).into_par_iter().map(seeded).collect();
    let percent = |wanted| trials.iter().filter(|(look, _)| *look == wanted).count() as f64 * 100.0 / TRIALS as f64;
    let mean_k = trials.iter().map(|(_, k)| k).sum::<usize>() as f64 / TRIALS as f64;
    (percent(Look::Pass), percent(Look::Fail), mean_k)
}

#[test]
fn rounds_rarely_fail_an_unchanged_generator_or_pass_a_drop_of_ten_points() {
    use Generator::{Noisy, Steady};
    for (generator, red) in [(Steady, 0.0), (Steady, 0.02), (Steady, 0.1), (Noisy, 0.02), (Noisy, 0.1)] {
        let cells = [Change::None, Change::WeakerTests, Change::MoreRed].map(|change| simulate(generator, red, change));
        let row = cells.map(|(passed, failed, k)| format!("{passed:.1} / {failed:.1} / {k:.1}"));
        println!("| {generator:?}, {}% red | {} |", red * 100.0, row.join(" | "));
        let [(_, falsely_failed, unchanged_k), (weaker_passed, caught, _), (redder_passed, ..)] = cells;
        assert!(falsely_failed <= 2.5 && weaker_passed <= 3.0 && redder_passed <= 3.0);
        assert!(generator == Noisy || caught >= 93.0);
        assert!(red > 0.0 || unchanged_k < 2.1);
    }
}
