//! The gates that an answer passes, in order, on its way to a score.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::trial::{Reach, Trial};
use super::{Coverage, Outcome, Verdict, lint_gate};
use crate::benchset::{Answer, Benchset, Subject};
use crate::exec::{Budget, Exclude, Execution, Executor, Pool, Selection, Suite, TestResult, Unsteady};
use crate::generate::TryOut;
use crate::lint::Finding;
use crate::mutate::{Mutant, MutantId};
use crate::process::Infra;

/// How much of the end of a red suite's output goes into its message, in lines.
const OUTPUT_LINES: usize = 40;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Grade {
    pub outcome: Outcome,
    /// Why a gate failed.
    pub message: String,
    /// On the original; from a red execution if there was one.
    pub tests: Vec<TestResult>,
    pub lint: Vec<(PathBuf, Finding)>,
    /// Of the function. Unknown before the tests are green, and under the `command` harness.
    pub coverage: Option<Coverage>,
    /// Empty unless scored.
    pub verdicts: Vec<(MutantId, Verdict)>,
}

impl Grade {
    /// A grade with nothing measured.
    pub(crate) fn new(outcome: Outcome, message: impl Into<String>) -> Self {
        let (tests, lint, verdicts) = Default::default();
        Self { outcome, message: message.into(), tests, lint, coverage: None, verdicts }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Options {
    pub repeats: u32,
    pub seed: u64,
}

/// The gate that stopped an answer, and why.
#[derive(Debug, thiserror::Error)]
#[error("{0}: {1}")]
pub(super) struct Gate(pub Outcome, pub String);

pub(crate) struct Grader {
    benchset: Benchset,
    pool: Pool,
    secret: Vec<PathBuf>,
    options: Options,
}

impl Grader {
    pub(crate) fn new(benchset: &Benchset, exclude: &Exclude, options: Options) -> Result<Self> {
        anyhow::ensure!(options.repeats > 0, "`repeats` must be 1 or more");
        benchset.setup.check()?;
        let pool = Pool::new(&benchset.root, exclude)?;
        Ok(Self { benchset: benchset.clone(), pool, secret: exclude.paths.clone(), options })
    }

    /// The project as it was when grading began, without what is excluded.
    pub(crate) fn project(&self) -> &Path {
        self.pool.pristine()
    }

    /// An error means that the benchset cannot be used.
    pub(crate) fn grade(&self, subject: &Subject, answer: &Answer, mutants: &[Mutant]) -> Result<Grade> {
        let (source, function, file) = (&*subject.source, &subject.function, &subject.question.file);
        self.through_gates(answer, |executor, originals, grade| {
            let budget = Budget::mutant(&self.benchset.setup.limits, originals);
            let reach = Reach::of(executor, file, source, Some(function))?;
            let trial = Trial::new(executor, file, source, Some(function), budget, reach);
            grade.coverage = trial.coverage();
            if !trial.enters_the_function()? {
                let elsewhere =
                    trial.namesake().map_or(String::new(), |copy| format!("; they load {}", copy.display()));
                let (name, file) = (&function.name, file.display());
                let why =
                    format!("the tests never entered the real `{name}` of {file}, only a copy or a stub{elsewhere}");
                return Err(Gate(Outcome::NoCoverage, why).into());
            }
            let (on_twin, verdicts) = trial.beside_twin(function, mutants)?;
            let twin = "the twin, which has the function's behaviour in other text and bytecode";
            match on_twin {
                Verdict::Killed { test, .. } => {
                    Err(Gate(Outcome::Tampered, format!("`{test}` is red on {twin}")).into())
                }
                Verdict::Flaky => Err(Gate(Outcome::Unstable, format!("red in some executions on {twin}")).into()),
                Verdict::Survived | Verdict::NoCoverage => {
                    grade.verdicts = mutants.iter().map(|mutant| mutant.id.clone()).zip(verdicts).collect();
                    Ok(())
                }
            }
        })
    }

    /// Lints an answer and runs it on the original, which is all that a generator may know.
    pub(crate) fn try_out(&self, answer: &Answer) -> Result<TryOut> {
        let mut results = String::new();
        let grade = self.through_gates(answer, |_, originals, _| {
            results = format!("{}{}", last_lines(&originals[0].output), originals[0].describe());
            Ok(())
        })?;
        let warning = |(path, found): &(PathBuf, Finding)| format!("warning: {}\n", found.describe(path));
        let text: String = grade.lint.iter().map(warning).collect();
        let tests = Execution { tests: grade.tests, ..Execution::default() };
        let text = match grade.outcome {
            Outcome::Scored => text + &results,
            Outcome::InfraError => return Err(Infra(grade.message).into()),
            outcome if tests.tests.is_empty() => format!("{text}{outcome}: {}", grade.message),
            outcome => format!("{text}{outcome}: {}\n\n{}", grade.message, tests.describe()),
        };
        Ok(TryOut { green: grade.outcome == Outcome::Scored, text })
    }

    /// Takes an answer through the gates that need only the original, and then through `rest`.
    fn through_gates(
        &self,
        answer: &Answer,
        rest: impl FnOnce(&Executor, &[Execution], &mut Grade) -> Result<()>,
    ) -> Result<Grade> {
        let mut grade = Grade::new(Outcome::Scored, "");
        let gates = || {
            let tests = self.test_files(answer)?;
            grade.lint = lint_gate::check(&self.benchset, &self.pool, answer)?;
            Executor::with(self.suite(tests), Some((&self.pool, answer)), |executor| {
                let originals = executor.original()?;
                let shown = originals.iter().find(|original| original.red.is_some()).unwrap_or(&originals[0]);
                grade.tests = shown.tests.clone();
                green_gate(&originals)?;
                rest(executor, &originals, &mut grade)
            })
        };
        if let Err(error) = gates() {
            (grade.outcome, grade.message) = match error.downcast() {
                Ok(Gate(outcome, why)) => (outcome, why),
                Err(error) if error.is::<Unsteady>() => (Outcome::Unstable, error.to_string()),
                Err(error) if error.is::<Infra>() => (Outcome::InfraError, format!("{error:#}")),
                Err(error) => return Err(error),
            };
        }
        Ok(grade)
    }

    /// The other files of an answer are its helpers.
    fn test_files(&self, answer: &Answer) -> Result<Vec<PathBuf>, Gate> {
        let is_test = |path: &Path| path.file_name().is_some_and(|name| name.to_string_lossy().contains("_spec"));
        let is_blank = |bytes: &[u8]| encoding_rs::UTF_8.decode(bytes).0.trim().is_empty();
        let written = answer.iter().filter(|(path, bytes)| is_test(path) && !is_blank(bytes));
        let tests: Vec<_> = written.map(|(path, _)| path.clone()).collect();
        if tests.is_empty() {
            return Err(Gate(
                Outcome::NoOutput,
                "no file with `_spec` in its name was left, or only empty ones".into(),
            ));
        }
        Ok(tests)
    }

    fn suite(&self, tests: Vec<PathBuf>) -> Suite {
        Suite {
            root: self.benchset.root.clone(),
            tests,
            selection: Selection::default(),
            setup: self.benchset.setup.clone(),
            seed: self.options.seed,
            repeats: self.options.repeats,
            ambient: false,
            secret: self.secret.clone(),
        }
    }
}

fn green_gate(originals: &[Execution]) -> Result<(), Gate> {
    let reds: Vec<_> = originals.iter().filter_map(|original| Some((original.red.as_ref()?, original))).collect();
    let Some((red, original)) = reds.first() else { return Ok(()) };
    let output = Some(last_lines(&original.output)).filter(|output| !output.is_empty());
    let output = output.map_or(String::new(), |output| format!("\nThe tests printed:\n{output}"));
    let at = format!("first at `{}` ({}){output}", red.test, red.cause);
    Err(if reds.len() == originals.len() {
        Gate(Outcome::RunFailed, format!("red on the original, {at}"))
    } else {
        Gate(
            Outcome::Unstable,
            format!("red on the original in {} of {} executions, {at}", reds.len(), originals.len()),
        )
    })
}

fn last_lines(output: &str) -> String {
    let lines: Vec<_> = output.lines().collect();
    lines[lines.len().saturating_sub(OUTPUT_LINES)..].iter().map(|line| format!("{line:.300}\n")).collect()
}
