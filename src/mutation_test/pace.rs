//! How many mutants are judged in each round. An interruption loses the round that is under way, and each round costs
//! one more execution of the suite.

use std::time::{Duration, Instant};

/// For each job. With fewer, a worker's own executions of the suite would be much of a round's work.
const FEWEST_MUTANTS: usize = 16;
/// For each job, in the first round, as nothing is known yet of what mutants cost.
const MOST_FIRST_MUTANTS: usize = 1000;
const SHORTEST_ROUND: Duration = Duration::from_secs(2);
/// A round is to last this many times as long as the suite on the original...
const SUITES_A_ROUND: u32 = 10;
/// ...and this share of the time so far, so that a long call has few rounds.
const SHARE_OF_THE_PAST: f64 = 0.25;
/// The next mutants may be far costlier than the last ones, so a round grows by this factor at most.
const MOST_GROWTH: f64 = 10.0;

pub(super) struct Pace {
    /// Of the next round, in mutants.
    pub size: usize,
    smallest: usize,
    shortest: Duration,
    start: Instant,
    round_start: Instant,
}

impl Pace {
    /// `original` is how long the suite took in all its repeats, which few mutants exceed.
    pub(super) fn new(original: Duration) -> Self {
        let jobs = rayon::current_num_threads();
        let fitting = SHORTEST_ROUND.div_duration_f64(original) as usize;
        let size = jobs * fitting.clamp(FEWEST_MUTANTS, MOST_FIRST_MUTANTS);
        let shortest = SHORTEST_ROUND.max(original * SUITES_A_ROUND);
        Self { size, smallest: jobs * FEWEST_MUTANTS, shortest, start: Instant::now(), round_start: Instant::now() }
    }

    pub(super) fn end_round(&mut self) {
        let took = std::mem::replace(&mut self.round_start, Instant::now()).elapsed();
        let wanted = self.shortest.max(self.start.elapsed().mul_f64(SHARE_OF_THE_PAST));
        let growth = wanted.div_duration_f64(took).min(MOST_GROWTH);
        self.size = self.smallest.max((self.size as f64 * growth) as usize);
    }
}
