//! One question's new key: the best mutants of its pool that can be proven, and the answers that prove them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::select::{Candidate, Test, select};
use crate::benchset::Answer;
use crate::curate::pool::{Member, Pool};
use crate::error::Result;
use crate::files;
use crate::grade::Grader;
use crate::key::{FrozenMutant, KeyFile, Open};

/// An attempt is strong if it kills at least this share of what the question's best one kills.
const STRONG: f64 = 0.9;

pub(super) struct Choice {
    pub file: KeyFile,
    /// The answers that the key needs for its proofs, and does not have yet.
    pub new_proofs: Vec<Answer>,
    pub chosen: Vec<FrozenMutant>,
    /// How many of the chosen a strong attempt misses.
    pub hard: usize,
    /// How many mutants the pool has, and how many of those some test kills.
    pub planted: usize,
    pub killable: usize,
}

pub(super) struct Chooser<'a> {
    pub pool: &'a Pool,
    pub grader: &'a Grader,
    pub count: usize,
    pub seed: u64,
    /// False for a harness that shows only whole files red or green.
    pub tells_tests_apart: bool,
}

/// By the index of a member, the witness that proves it, or `None` if all have tried and failed.
type Provers = BTreeMap<usize, Option<usize>>;

impl Chooser<'_> {
    /// Selects, tries to prove what it selected, and selects again without those that it could not prove.
    pub(super) fn choose(&self) -> Result<Choice> {
        let members = &self.pool.members;
        let kept: Vec<_> = (0..members.len()).filter(|&index| self.is_kept(index)).collect();
        let mut provers = Provers::new();
        loop {
            let chosen = self.select(&provers);
            let wanted = chosen.iter().chain(&kept).copied().filter(|&index| !members[index].standing.is_ruled_out());
            self.prove(wanted.filter(|index| !provers.contains_key(index)).collect(), &mut provers)?;
            if chosen.iter().all(|index| provers[index].is_some()) {
                return Ok(self.choice(&kept, &chosen, &provers));
            }
        }
    }

    /// What a curator wrote, and what anyone has ruled on for good, stays as it is.
    fn is_kept(&self, index: usize) -> bool {
        let Member { frozen, standing, .. } = &self.pool.members[index];
        let is_ruled =
            standing.human.is_some() || standing.open() == Some(Open::SuspectedBug) || standing.is_ruled_out();
        index < self.pool.file.mutants.len() && (frozen.is_curators() || is_ruled)
    }

    fn select(&self, provers: &Provers) -> Vec<usize> {
        let members = &self.pool.members;
        let may_count = |index: &usize| {
            let Member { standing, killers, .. } = &members[*index];
            let is_in_doubt = standing.is_ruled_out() || standing.is_disputed() && standing.human.is_none();
            !killers.is_empty() && !is_in_doubt && provers.get(index) != Some(&None)
        };
        let indices: Vec<_> = (0..members.len()).filter(may_count).collect();

        let tests: BTreeSet<_> = members.iter().flat_map(|member| &member.killers).collect();
        let numbers: BTreeMap<_, _> = tests.into_iter().zip(0..).collect();
        let numbered = |member: &Member| member.killers.iter().map(|test| (test.0, numbers[test])).collect();
        let killers: Vec<BTreeSet<Test>> = members.iter().map(numbered).collect();
        let lot = |member: &Member| files::digest([&member.frozen.id.0, &self.seed.to_string()]);
        let lots: Vec<_> = members.iter().map(lot).collect();
        let strong = self.strong_attempts();
        let candidate = |&index: &usize| Candidate {
            kind: members[index].frozen.kind(),
            killers: &killers[index],
            line: (!self.tells_tests_apart).then_some(members[index].frozen.line),
            is_missed_by_a_strong_answer: strong.iter().any(|&witness| !members[index].is_killed_by(witness)),
            lot: &lots[index],
            is_kept: self.is_kept(index),
        };
        let candidates: Vec<_> = indices.iter().map(candidate).collect();
        select(&candidates, self.count).into_iter().map(|place| indices[place]).collect()
    }

    /// Their indices among the witnesses.
    fn strong_attempts(&self) -> Vec<usize> {
        let witnesses = &self.pool.witnesses;
        let kills = |witness| self.pool.kills(witness);
        let attempts = (0..witnesses.len()).filter(|&witness| witnesses[witness].is_attempt);
        let best = attempts.clone().map(kills).max().unwrap_or(0);
        attempts.filter(|&witness| kills(witness) as f64 >= best as f64 * STRONG).collect()
    }

    /// The key's own tests try first, and then the answers that kill the most, so that few have to be kept.
    fn prove(&self, mut unproven: Vec<usize>, provers: &mut Provers) -> Result<()> {
        let Pool { code, members, witnesses, .. } = self.pool;
        let mut untried: BTreeSet<_> = (0..witnesses.len()).collect();
        loop {
            let killed_by = |witness| -> Vec<usize> {
                unproven.iter().copied().filter(|&index| members[index].is_killed_by(witness)).collect()
            };
            let merit = |&witness: &usize| {
                let has_proved = provers.values().any(|&prover| prover == Some(witness));
                (witnesses[witness].is_in_key, has_proved, killed_by(witness).len(), Reverse(witness))
            };
            let useful = untried.iter().copied().filter(|&witness| !killed_by(witness).is_empty());
            let Some(witness) = useful.max_by_key(merit) else { break };
            untried.remove(&witness);

            let tried = killed_by(witness);
            let mutants: Vec<_> = tried.iter().map(|&index| members[index].mutant.clone()).collect();
            let grade = self.grader.prove(code, &witnesses[witness].answer, &mutants)?;
            let proven = tried.into_iter().zip(grade.verdicts).filter(|(_, (_, verdict))| verdict.is_kill());
            provers.extend(proven.map(|(index, _)| (index, Some(witness))));
            unproven.retain(|index| !provers.contains_key(index));
        }
        provers.extend(unproven.into_iter().map(|index| (index, None)));
        Ok(())
    }

    fn choice(&self, kept: &[usize], chosen: &[usize], provers: &Provers) -> Choice {
        let Pool { members, witnesses, file, .. } = self.pool;
        let frozen = |&index: &usize| members[index].frozen.clone();
        let mut file = file.clone();
        let mut mutants: Vec<_> = kept.iter().chain(chosen).map(frozen).collect();
        mutants.sort_by(|one, other| one.id.cmp(&other.id));
        file.replace_mutants(mutants);

        let needed: BTreeSet<_> = kept.iter().chain(chosen).filter_map(|index| *provers.get(index)?).collect();
        let needed = needed.into_iter().map(|witness| &witnesses[witness]);
        let strong = self.strong_attempts();
        let is_hard = |&&index: &&usize| strong.iter().any(|&witness| !members[index].is_killed_by(witness));
        Choice {
            file,
            new_proofs: needed.filter(|witness| !witness.is_in_key).map(|witness| witness.answer.clone()).collect(),
            chosen: chosen.iter().map(frozen).collect(),
            hard: chosen.iter().filter(is_hard).count(),
            planted: members.len(),
            killable: members.iter().filter(|member| !member.killers.is_empty()).count(),
        }
    }
}
