//! The pool: every mutant that a question could have, and which tests kill each.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use rayon::prelude::*;

use super::Bench;
use super::plant::{Planted, plant};
use crate::benchset::{Answer, Question, QuestionCode, answer_digest};
use crate::error::Result;
use crate::exec::TestId;
use crate::grade::{Grader, TARGET};
use crate::key::{FrozenMutant, KeyFile, KeyTest, Standing};
use crate::mutate::{Mutant, Operators};
use crate::run::Attempt;

pub(super) struct Pool {
    pub code: QuestionCode,
    /// What is frozen today, carried over if the function has changed.
    pub file: KeyFile,
    /// No two have the same bytecode. The frozen ones come first.
    pub members: Vec<Member>,
    /// Those that pass the gates, in the order of their digests.
    pub witnesses: Vec<Witness>,
}

pub(super) struct Member {
    pub frozen: FrozenMutant,
    pub mutant: Mutant,
    pub standing: Standing,
    /// Each red test, with the index of its witness.
    pub killers: BTreeSet<(usize, TestId)>,
}

/// Tests that are run on the pool.
#[derive(Default)]
pub(super) struct Witness {
    pub answer: Answer,
    /// It is the reference, or a proof.
    pub is_in_key: bool,
    /// It is an answer of one of the given runs.
    pub is_attempt: bool,
}

impl Member {
    pub(super) fn is_killed_by(&self, witness: usize) -> bool {
        self.killers.iter().any(|&(killer, _)| killer == witness)
    }
}

impl Pool {
    /// Plants every site of every operator, and runs the key's tests and the `attempts` on them all.
    pub(super) fn survey(
        bench: &Bench,
        grader: &Grader,
        question: &Question,
        attempts: &[(&Attempt, Answer)],
    ) -> Result<Self> {
        let code = bench.key.code(question)?;
        let mut witnesses = BTreeMap::<String, Witness>::new();
        for KeyTest { answer, .. } in bench.key.tests(question)? {
            witnesses.insert(answer_digest(&answer), Witness { answer, is_in_key: true, is_attempt: false });
        }
        for (_, answer) in attempts {
            let new = || Witness { answer: answer.clone(), ..Witness::default() };
            witnesses.entry(answer_digest(answer)).or_insert_with(new).is_attempt = true;
        }

        let observations = grader.observe(&code, witnesses.values().map(|witness| &witness.answer))?;
        let Planted { file, spare } = plant(bench, &code, &Operators::all(), &observations);
        let members = distinct(bench, &code, file.mutants.iter().chain(&file.proposed).chain(&spare), &file)?;
        let patches: Vec<_> = members.iter().map(|member| member.mutant.patch(TARGET, &code.source)).collect();

        let witnesses: Vec<_> = witnesses.into_values().collect();
        let survey = |witness: &Witness| grader.survey(&code, &witness.answer, &patches);
        let surveys = witnesses.par_iter().with_max_len(1).map(survey).collect::<Result<Vec<_>>>()?;
        let mut pool = Self { code, file, members, witnesses: Vec::new() };
        for (witness, survey) in witnesses.into_iter().zip(surveys) {
            if let Some(red_tests) = survey {
                pool.add(witness, red_tests);
            }
        }
        Ok(pool)
    }

    /// How many members the witness with this index kills.
    pub(super) fn kills(&self, witness: usize) -> usize {
        self.members.iter().filter(|member| member.is_killed_by(witness)).count()
    }

    fn add(&mut self, witness: Witness, red_tests: Vec<BTreeSet<TestId>>) {
        for (member, tests) in self.members.iter_mut().zip(red_tests) {
            member.killers.extend(tests.into_iter().map(|test| (self.witnesses.len(), test)));
        }
        self.witnesses.push(witness);
    }
}

/// Of mutants with one bytecode the first stays, and every one that is frozen in `file`.
fn distinct<'a>(
    bench: &Bench,
    code: &QuestionCode,
    all: impl Iterator<Item = &'a FrozenMutant>,
    file: &KeyFile,
) -> Result<Vec<Member>> {
    let mut seen = HashSet::new();
    let mut members = Vec::new();
    for (index, frozen) in all.enumerate() {
        let (mutant, bytecode) = frozen.thaw_with_bytecode(code)?;
        if seen.insert(crate::files::digest([bytecode])) || index < file.mutants.len() {
            let standing = bench.key.standing(&code.question.id, frozen);
            members.push(Member { frozen: frozen.clone(), mutant, standing, killers: BTreeSet::new() });
        }
    }
    Ok(members)
}
