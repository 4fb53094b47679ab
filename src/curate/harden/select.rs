//! Chooses the mutants that tell generators apart, from which tests kill each.
//!
//! Mutants that the same tests kill form a *class*, and one stands for them all. A class *subsumes* another if every
//! test that kills it kills the other too, so that the other adds nothing to it.

use std::collections::BTreeSet;

/// One kind gets at most one place in this many, while others can fill them.
const KIND_SHARE: usize = 4;

/// A test, as the index of its file and its own number.
pub(super) type Test = (usize, usize);

/// A mutant that some test kills.
pub(super) struct Candidate<'a> {
    pub kind: &'a str,
    pub killers: &'a BTreeSet<Test>,
    /// Sets it apart from others with the same killers, where the harness cannot tell one test from the next.
    pub line: Option<u32>,
    pub is_missed_by_a_strong_answer: bool,
    /// Decides between equals.
    pub lot: &'a str,
    /// It stays in the key whatever is chosen.
    pub is_kept: bool,
}

impl Candidate<'_> {
    fn class(&self) -> (&BTreeSet<Test>, Option<u32>) {
        (self.killers, self.line)
    }

    fn subsumes(&self, other: &Self) -> bool {
        self.killers.len() < other.killers.len() && self.killers.is_subset(other.killers)
    }

    fn killing_files(&self) -> usize {
        self.killers.iter().map(|(file, _)| file).collect::<BTreeSet<_>>().len()
    }
}

/// The indices of at most `count` candidates, each of another class than the others and the kept ones.
pub(super) fn select(candidates: &[Candidate], count: usize) -> Vec<usize> {
    let mut ranking: Vec<_> = (0..candidates.len()).filter(|&index| !candidates[index].is_kept).collect();
    ranking.sort_by_cached_key(|&index| {
        let one = &candidates[index];
        let is_subsumed = candidates.iter().any(|other| other.subsumes(one));
        (is_subsumed, !one.is_missed_by_a_strong_answer, one.killing_files(), one.killers.len(), one.lot)
    });

    let mut taken: BTreeSet<_> = candidates.iter().filter(|one| one.is_kept).map(Candidate::class).collect();
    let mut chosen: Vec<usize> = Vec::new();
    for most_of_a_kind in [count.div_ceil(KIND_SHARE), count] {
        for &index in &ranking {
            let one = &candidates[index];
            let of_its_kind = chosen.iter().filter(|&&other| candidates[other].kind == one.kind).count();
            if chosen.len() < count && of_its_kind < most_of_a_kind && taken.insert(one.class()) {
                chosen.push(index);
            }
        }
    }
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each mutant is its kind, with `!` if a strong answer misses it or `=` if it is kept, and its killers as digits.
    /// A test's file is its number divided by three.
    fn chosen(mutants: &[(&str, &str)], count: usize) -> Vec<usize> {
        let test = |digit: u8| (usize::from(digit - b'0') / 3, usize::from(digit));
        let killers: Vec<BTreeSet<_>> = mutants.iter().map(|(_, tests)| tests.bytes().map(test).collect()).collect();
        let candidates = mutants.iter().zip(&killers).map(|((kind, _), killers)| Candidate {
            kind: kind.trim_end_matches(['!', '=']),
            killers,
            line: None,
            is_missed_by_a_strong_answer: kind.ends_with('!'),
            lot: "",
            is_kept: kind.ends_with('='),
        });
        select(&candidates.collect::<Vec<_>>(), count)
    }

    #[test]
    fn one_mutant_stands_for_its_class_and_none_for_that_of_a_kept_one() {
        assert_eq!(chosen(&[("a", "1"), ("b", "1"), ("c=", "2"), ("d", "2")], 9), [0]);
    }

    #[test]
    fn the_unsubsumed_come_first_and_among_them_the_hard_and_the_rarely_killed() {
        assert_eq!(chosen(&[("a!", "01"), ("b", "0"), ("c!", "26"), ("d!", "34"), ("e!", "5")], 9), [4, 3, 2, 1, 0]);
    }

    #[test]
    fn one_kind_fills_a_question_only_when_no_other_can() {
        let mutants = [("a!", "0"), ("a!", "1"), ("a!", "2"), ("a!", "3"), ("b", "4"), ("c", "5")];
        assert_eq!(chosen(&mutants, 4), [0, 4, 5, 1]);
    }
}
