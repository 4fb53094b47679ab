//! `bench propose`: asks a model for faults and for killing tests, and keeps what execution bears out.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::Context;
use minijinja::context;
use minijinja::value::Serde;
use serde::Deserialize;
use serde_json::Value;

use super::answers::digests;
use super::ask::{self, Asker, Reply};
use super::pool::{Member, Pool};
use super::{Asking, Bench, StoredAnswers, custom};
use crate::benchset::{Answer, Question};
use crate::document::{Document, row};
use crate::error::{Error, Result, ensure};
use crate::exec::Verdict;
use crate::grade::{Grade, Outcome};
use crate::key::{FrozenMutant, KeyFile};
use crate::mutate::Operators;
use crate::{files, source, text};

/// What a prompt asks for, and holds, at most.
const MOST_FAULTS: usize = 6;
const MOST_UNKILLED: usize = 30;
const MOST_TESTS: usize = 2;
const LONGEST_TEST: usize = 40_000;
/// Beside the operators' names, these keep a model from giving each fault a kind of its own.
const BROAD_KINDS: [&str; 5] =
    ["special-case-added", "stale-value", "limit-changed", "input-misread", "failure-mishandled"];

/// Its entries are read one by one, so that a bad one does not spoil the others.
#[derive(Deserialize)]
struct Proposals {
    faults: Vec<Value>,
    #[serde(default)]
    tests: Vec<Value>,
}

#[derive(Deserialize)]
struct Fault {
    kind: String,
    note: String,
    line: Option<u32>,
    replace: String,
    with: String,
    test: String,
}

/// What came of one reply.
#[derive(Default)]
struct Yield {
    faults: usize,
    /// Of the mutants that nothing had killed.
    newly_killed: usize,
    /// Why each bad part of the reply was not used.
    refusals: Vec<String>,
}

struct Proposer<'a> {
    bench: &'a Bench,
    asker: Asker<'a>,
    answers: &'a StoredAnswers,
    /// Where the replies are kept as they came.
    replies: PathBuf,
}

/// Records each question's yield as it comes.
pub(crate) fn propose(bench: &Bench, asking: &Asking, answers: &StoredAnswers) -> Result<Document> {
    let mut warnings = answers.check(bench)?;
    let replies = format!("reports/{}-proposals", jiff::ZonedDateTime::now().strftime("%Y%m%d-%H%M%S"));
    let proposer =
        Proposer { bench, asker: Asker::new(bench, asking)?, answers, replies: bench.evaluation.root.join(&replies) };
    for question in bench.questions.iter().filter(|question| bench.key.frozen(question).is_some()) {
        bench.key.entry(question)?;
    }
    let yields = Mutex::new(Vec::new());
    proposer.asker.for_each(&bench.questions, |question| {
        let found = proposer.propose(question).map_err(|error| error.context(format!("question `{}`", question.id)))?;
        yields.lock().expect("no holder of the lock panics").push((question.id.clone(), found));
        Ok(())
    })?;
    let mut yields = yields.into_inner().unwrap_or_default();
    yields.sort_by_key(|(id, _)| bench.questions.iter().position(|question| question.id == *id));

    let mut rows = Vec::new();
    for (id, Yield { faults, newly_killed, refusals }) in &yields {
        rows.push(row![id, faults, newly_killed, refusals.len()]);
        warnings.extend(refusals.iter().map(|why| format!("`{id}`: not used: {}", text::shorten(why, 300))));
    }
    let mut document = Document::default();
    document.table(row!["question", "new faults", "newly killed", "bad"], rows).warnings(warnings);
    document.text(format!("The replies are in {replies}. Next: `evalsuite bench harden`, with your runs."));
    Ok(document)
}

impl Proposer<'_> {
    fn propose(&self, question: &Question) -> Result<Yield> {
        let attempts = self.answers.to(self.bench, question)?;
        let pool = Pool::survey(self.bench, &self.asker.grader, question, &attempts)?;
        let reply = self.asker.ask(&pool.code, "propose", self.prompt(&pool)?)?;
        files::write(&self.replies.join(format!("{}.txt", question.id)), &reply.text)?;
        let mut found = Yield::default();
        let Some(Proposals { faults, tests }) = ask::last_json(&reply.text) else {
            found.refusals.push("the reply has no JSON object with `faults`".to_owned());
            return Ok(found);
        };

        let mut file = pool.file.clone();
        for fault in faults {
            match self.accept_fault(&pool, &file, fault, &reply) {
                Ok(frozen) => file.proposed.push(frozen),
                Err(Error::BadInput(why)) => found.refusals.push(format!("a fault: {why:#}")),
                Err(error) => return Err(error),
            }
        }
        found.faults = file.proposed.len() - pool.file.proposed.len();
        // The reply was aimed at what these answers miss, so they have had a part in the key.
        file.calibration.extend(digests(&attempts));
        if found.faults > 0 || file.calibration != pool.file.calibration {
            self.bench.key.freeze(question, &file)?;
        }
        let mut alive = unkilled(&pool);
        let before = alive.len();
        for test in tests {
            match self.accept_test(&pool, &mut alive, test) {
                Ok(()) => {}
                Err(Error::BadInput(why)) => found.refusals.push(format!("a test: {why:#}")),
                Err(error) => return Err(error),
            }
        }
        found.newly_killed = before - alive.len();
        Ok(found)
    }

    /// Keeps the fault's test as a proof, and gives the fault.
    fn accept_fault(&self, pool: &Pool, file: &KeyFile, fault: Value, reply: &Reply) -> Result<FrozenMutant> {
        let (benchset, code) = (&self.bench.key.benchset, &pool.code);
        let Fault { kind, note, line, replace, with, test } = serde_json::from_value(fault)?;
        // Models miscount lines, so the line only decides between several places.
        let edits = custom::replacement(benchset, code, &replace, &with, None)
            .or_else(|_| custom::replacement(benchset, code, &replace, &with, line))?;
        let frozen = FrozenMutant {
            kind: Some(text::shorten(&custom::kind_name(&kind)?, 60)),
            note: Some(text::shorten(note.trim(), 600)),
            model: Some(reply.model.clone()),
            ..custom::freeze(benchset, code, file, edits)?
        };
        custom::require_new_fault(code, &frozen, file.mutants.iter().chain(&file.proposed))?;
        let answer = self.answer(pool, &test);
        let grade = self.asker.grader.prove(code, &answer, &[frozen.thaw(code)?])?;
        require_gates(&grade)?;
        ensure!(grade.verdicts[0].1.is_kill(), "its test does not kill it, or only by what is logged");
        self.bench.key.keep_proof(&code.question, &answer)?;
        Ok(frozen)
    }

    /// Keeps the test as a proof, and takes what it kills out of `alive`.
    fn accept_test(&self, pool: &Pool, alive: &mut Vec<&Member>, test: Value) -> Result<()> {
        let answer = self.answer(pool, test.as_str().context("it is not a string")?);
        let mutants: Vec<_> = alive.iter().map(|member| member.mutant.clone()).collect();
        let grade = self.asker.grader.prove(&pool.code, &answer, &mutants)?;
        require_gates(&grade)?;
        let killed = grade.mutants_where(Verdict::is_kill);
        ensure!(!killed.is_empty(), "it kills nothing new");
        self.bench.key.keep_proof(&pool.code.question, &answer)?;
        alive.retain(|member| !killed.contains(&member.mutant.id));
        Ok(())
    }

    fn answer(&self, pool: &Pool, test: &str) -> Answer {
        let benchset = &self.bench.key.benchset;
        Answer::from([(benchset.test_file(&pool.code.question), benchset.encoding.encode(test))])
    }

    /// It shows the tests that kill the most, and unkilled mutants of as many kinds as there are.
    fn prompt(&self, pool: &Pool) -> Result<String> {
        let (benchset, code) = (&self.bench.key.benchset, &pool.code);
        let mut witnesses: Vec<_> = pool.witnesses.iter().enumerate().collect();
        witnesses.sort_by_key(|&(index, _)| Reverse(pool.kills(index)));
        let files = witnesses.iter().take(MOST_TESTS).flat_map(|(_, witness)| witness.answer.values());
        let tests: Vec<_> = files.map(|bytes| text::shorten(&benchset.encoding.decode(bytes), LONGEST_TEST)).collect();

        let alive: Vec<_> = unkilled(pool).into_iter().map(|member| &member.frozen).collect();
        let earlier_of_its_kind =
            |at: usize| alive[..at].iter().filter(|other| other.kind() == alive[at].kind()).count();
        let mut turns: Vec<_> = (0..alive.len()).collect();
        turns.sort_by_key(|&at| earlier_of_its_kind(at));
        let shown: Vec<_> = turns.into_iter().take(MOST_UNKILLED).map(|at| alive[at]).collect();

        let kinds: Vec<_> = Operators::all().iter().map(|operator| operator.name).chain(BROAD_KINDS).collect();
        let values = context! {
            lua => source::DIALECT,
            function => code.function.name.clone(),
            file => code.question.file.to_string(),
            source => ask::listing(code, benchset.encoding),
            test_file => benchset.test_file(&code.question).to_string(),
            harness => benchset.setup.harness.name(),
            most => MOST_FAULTS,
            kinds => kinds.join(", "),
            tests,
            unkilled => Serde(shown),
        };
        Ok(minijinja::Environment::new().render_str(include_str!("propose.md"), values)?)
    }
}

/// The mutants that nothing kills, and that nobody has ruled out.
fn unkilled(pool: &Pool) -> Vec<&Member> {
    pool.members.iter().filter(|member| member.killers.is_empty() && !member.standing.is_ruled_out()).collect()
}

fn require_gates(grade: &Grade) -> Result<()> {
    ensure!(grade.outcome == Outcome::Scored, "its test file is {}: {}", grade.outcome, grade.message);
    Ok(())
}
