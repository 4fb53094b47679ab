//! Takes an answer through the gates, in order, on its way to a score.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::outcome::Stop;
use super::{Grade, Outcome, lint_gate};
use crate::benchset::{Answer, Benchset, QuestionCode};
use crate::error::{Error, Result, ensure};
use crate::exec::{
    Engine, Execution, Green, Judged, Judging, Location, Obstacle, Original, Patch, Reds, Selection, Shortcuts, Suite,
    TestId, TestResult, Traced, Verdict,
};
use crate::generate::TryOut;
use crate::mutate::{self, Mutant, MutantId};
use crate::project::roles::{self, Role};
use crate::project::{Exclude, Snapshot};

/// How much of the end of a suite's output is shown, in lines.
const OUTPUT_LINES: usize = 40;
/// A question has one target, its function's file.
pub(crate) const TARGET: usize = 0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Options {
    pub repeats: u32,
    pub seed: u64,
}

/// How patches are executed.
pub(super) struct Trial {
    pub repeats: u32,
    pub shortcuts: Shortcuts,
    pub reds: Reds,
    pub left_out: BTreeSet<TestId>,
}

pub(crate) struct Grader {
    pub(super) benchset: Benchset,
    /// Without tests, which each answer brings.
    suite: Suite,
    /// Of all that tests can read, as it was when grading began.
    pub snapshot: Snapshot,
}

impl Grader {
    pub(crate) fn new(benchset: &Benchset, exclude: &Exclude, options: Options) -> Result<Self> {
        ensure!(options.repeats > 0, "`repeats` must be 1 or more");
        let suite = Suite {
            root: benchset.root.clone(),
            tests: Vec::new(),
            selection: Selection::default(),
            setup: benchset.setup.clone(),
            seed: options.seed,
            repeats: options.repeats,
            ambient: false,
            forbidden: exclude.paths.clone(),
        };
        let snapshot = Snapshot::take(&suite.contents(exclude))?;
        Ok(Self { benchset: benchset.clone(), suite, snapshot })
    }

    /// The project as it was when grading began, without what is excluded.
    pub(crate) fn project(&self) -> PathBuf {
        self.snapshot.pristine().root()
    }

    /// An answer that fails a gate has a grade too. An error means that it could not be graded.
    pub(crate) fn grade(&self, code: &QuestionCode, answer: &Answer, mutants: &[Mutant]) -> Result<Grade> {
        let grade = self.verdicts(code, answer, mutants)?;
        require_a_score(&grade.verdicts)?;
        Ok(grade)
    }

    pub(super) fn verdicts(&self, code: &QuestionCode, answer: &Answer, mutants: &[Mutant]) -> Result<Grade> {
        let patches: Vec<_> = mutants.iter().map(|mutant| mutant.patch(TARGET, &code.source)).collect();
        let (mut grade, judged) = self.judge(code, answer, &patches, self.trial())?;
        let verdicts = judged.into_iter().map(|judged| judged.verdict);
        grade.verdicts = mutants.iter().map(|mutant| mutant.id.clone()).zip(verdicts).collect();
        Ok(grade)
    }

    /// The trial that gives a score.
    pub(super) fn trial(&self) -> Trial {
        Trial {
            repeats: self.suite.repeats,
            shortcuts: Shortcuts::NoSwaps,
            reds: Reds::First,
            left_out: BTreeSet::new(),
        }
    }

    /// Takes an answer through every gate, and if it passes, judges the patches. The grade has no verdicts yet.
    pub(super) fn judge(
        &self,
        code: &QuestionCode,
        answer: &Answer,
        patches: &[Patch],
        trial: Trial,
    ) -> Result<(Grade, Vec<Judged>)> {
        let mut on_patches = Vec::new();
        let grade = Grade::through_gates(|grade| {
            let (engine, green) = self.pass_first_gates(code, answer, &trial, grade)?;
            on_patches = Self::pass_last_gates(code, (&engine, &green), patches, &trial, grade)?;
            Ok(())
        })?;
        Ok((grade, on_patches))
    }

    /// The gates that follow a green original: the tests run the real function, and are green on its twin. The patches
    /// are judged together with the twin.
    fn pass_last_gates(
        code: &QuestionCode,
        (engine, green): (&Engine, &Green),
        patches: &[Patch],
        trial: &Trial,
        grade: &mut Grade,
    ) -> Result<Vec<Judged>, Stop> {
        let targets = [code.target()];
        let traced = engine.trace(&targets)?;
        grade.coverage = traced.coverage(TARGET);
        if !engine.is_under_test(green, &traced, TARGET)? {
            return Err(Stop::Gate(Outcome::NoCoverage, never_entered(code, &traced)));
        }
        let twin = mutate::twin(&code.source, &code.function);
        let twin = Patch::anywhere(TARGET, 0..code.source.bytes().len(), twin);
        let judging = Judging { reds: trial.reds, ..Judging::quietly(trial.shortcuts) };
        let mut judged = engine.judge(green, &traced, &[&[twin], patches].concat(), judging)?;
        pass_twin_gate(judged.remove(0).verdict)?;
        Ok(judged)
    }

    /// Takes an answer through every gate. It meets no mutant, of which a generator may know nothing.
    pub(crate) fn try_out(&self, code: &QuestionCode, answer: &Answer) -> Result<TryOut> {
        let mut output = String::new();
        let grade = Grade::through_gates(|grade| {
            let (engine, green) = self.pass_first_gates(code, answer, &self.trial(), grade)?;
            output = last_lines(&green.execution.output);
            Self::pass_last_gates(code, (&engine, &green), &[], &self.trial(), grade).map(drop)
        })?;
        let mut text = String::new();
        for (path, finding) in &grade.lint {
            text += &format!("warning: {}\n", finding.describe(path));
        }
        let results = TestResult::describe_all(&grade.tests);
        text += &match grade.outcome {
            Outcome::Scored => output + &results,
            outcome if grade.tests.is_empty() => format!("{outcome}: {}", grade.message),
            outcome => format!("{outcome}: {}\n\n{results}", grade.message),
        };
        Ok(TryOut { green: grade.outcome == Outcome::Scored, text })
    }

    /// The gates that need only the original: the answer has tests, passes the lint, and is green.
    pub(super) fn pass_first_gates<'a>(
        &'a self,
        code: &QuestionCode,
        answer: &'a Answer,
        trial: &Trial,
        grade: &mut Grade,
    ) -> Result<(Engine<'a>, Green), Stop> {
        test_files(answer)?;
        grade.lint = lint_gate::check(&self.benchset, &self.snapshot, code, answer)?;
        self.run_on_original(answer, trial, grade)
    }

    pub(super) fn run_on_original<'a>(
        &'a self,
        answer: &'a Answer,
        trial: &Trial,
        grade: &mut Grade,
    ) -> Result<(Engine<'a>, Green), Stop> {
        let selection = Selection { left_out: trial.left_out.clone(), ..Selection::default() };
        let suite = Suite { tests: test_files(answer)?, selection, repeats: trial.repeats, ..self.suite.clone() };
        let engine = Engine { suite, location: Location::Copy(&self.snapshot, answer) };
        match engine.original()? {
            Original::Green(green) => {
                grade.tests = green.execution.tests.clone();
                Ok((engine, *green))
            }
            Original::Red(executions) => {
                grade.tests = executions[0].tests.clone();
                let reds = executions.iter().flat_map(|execution| &execution.reds);
                grade.red_tests = reds.map(|red| red.test.clone()).collect();
                Err(red_original(&executions, trial.repeats))
            }
        }
    }
}

fn test_files(answer: &Answer) -> Result<Vec<PathBuf>, Stop> {
    let is_blank = |bytes: &[u8]| encoding_rs::UTF_8.decode(bytes).0.trim().is_empty();
    let written = answer.iter().filter(|(path, bytes)| roles::role(path) == Some(Role::Test) && !is_blank(bytes));
    let tests: Vec<_> = written.map(|(path, _)| path.to_path_buf()).collect();
    if tests.is_empty() {
        let why = "no file with `_spec` in its name was left, or only empty ones";
        return Err(Stop::Gate(Outcome::NoOutput, why.to_owned()));
    }
    Ok(tests)
}

/// `red` holds the executions that were red, of `repeats`.
fn red_original(red: &[Execution], repeats: u32) -> Stop {
    let first = &red[0].reds[0];
    let mut place = format!("first at `{}` ({})", first.name, first.cause);
    let output = last_lines(&red[0].output);
    if !output.is_empty() {
        place += &format!("\nThe tests printed:\n{output}");
    }
    if red.len() == repeats as usize {
        Stop::Gate(Outcome::RunFailed, format!("red on the original, {place}"))
    } else {
        Stop::Gate(Outcome::Unstable, format!("red on the original in {} of {repeats} executions, {place}", red.len()))
    }
}

fn never_entered(code: &QuestionCode, traced: &Traced) -> String {
    let elsewhere = traced.namesake(TARGET).map_or(String::new(), |copy| format!("; they load {}", copy.display()));
    let function = &code.function.name;
    format!("the tests never entered the real `{function}` of {}, only a copy or a stub{elsewhere}", code.question.file)
}

fn pass_twin_gate(on_twin: Verdict) -> Result<(), Stop> {
    let twin = "the twin, which has the function's behaviour in other text and bytecode";
    match on_twin {
        Verdict::Survived | Verdict::NoCoverage => Ok(()),
        Verdict::Killed { test, .. } => Err(Stop::Gate(Outcome::Tampered, format!("`{test}` is red on {twin}"))),
        Verdict::Flaky => Err(Stop::Gate(Outcome::Unstable, format!("red in some executions on {twin}"))),
        Verdict::Unjudged(Obstacle::Sandbox(why)) => {
            Err(Stop::Gate(Outcome::Tampered, format!("only on {twin}: {why}")))
        }
        Verdict::Unjudged(obstacle) => Err(Error::unmeasured(format!("no verdict on the twin: {obstacle}")).into()),
    }
}

/// An answer is scored on the mutants that have a verdict, unless none has or another try could give one more.
pub(super) fn require_a_score(verdicts: &[(MutantId, Verdict)]) -> Result<()> {
    let is_any_judged = verdicts.iter().any(|(_, verdict)| verdict.is_judged());
    for (_, verdict) in verdicts {
        if let Verdict::Unjudged(obstacle) = verdict
            && (!is_any_judged || matches!(obstacle, Obstacle::Lost(_)))
        {
            return Err(Error::unmeasured(format!("no verdict on a mutant: {obstacle}")));
        }
    }
    Ok(())
}

fn last_lines(output: &str) -> String {
    let lines: Vec<_> = output.lines().collect();
    lines[lines.len().saturating_sub(OUTPUT_LINES)..].iter().map(|line| format!("{line:.300}\n")).collect()
}
