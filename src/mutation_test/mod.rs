//! The `test` and `mutate` commands: a project's own tests, and mutation testing of its own files against them.

pub(crate) mod advice;
mod changes;
mod checkpoint;
mod own_suite;
mod pace;
mod selection;
mod test_files;
mod trial;

use std::path::{Path, PathBuf};
use std::time::Instant;

use rayon::prelude::*;

pub(crate) use changes::Changes;
pub(crate) use own_suite::{OwnSuite, ambient_folders, checkout};
pub(crate) use selection::{Wanted, exclusions};
pub(crate) use test_files::find_tests;

use crate::error::{Error, Result};
use crate::exec::{
    self, Coverage, Engine, Execution, FailurePattern, Green, Halt, Judged, Observations, Original, Reds, Shortcuts,
    Suite, Target, TestResult, TestStatus, Traced, Verdict,
};
use crate::mutate::{self, Mutant};
use crate::source::{DIALECT, Source};
use crate::{process, text};
use checkpoint::{Checkpoint, Inputs, Verdicts};
use pace::Pace;
use selection::Selected;
use test_files::TestFiles;
use trial::Trial;

pub(crate) struct MutationTest<'a> {
    pub wanted: Wanted<'a>,
    pub shortcuts: Shortcuts,
    pub reds: Reds,
    /// The user's own.
    pub failure_pattern: Option<FailurePattern>,
    /// Whether tests that are red on the original are left out, instead of stopping everything.
    pub skip_red: bool,
    /// Whether the verdicts of an interrupted call are taken over.
    pub resume: bool,
    /// The files that the call writes, which are no input of the tests.
    pub reports: Vec<PathBuf>,
    pub tell: &'a (dyn Fn(Event) + Sync),
}

pub(crate) enum Event {
    Warning(String),
    /// So many verdicts were taken over.
    Resumed(usize),
    /// So many mutants, of so many, have been executed.
    Progress(usize, usize),
}

pub(crate) enum Conclusion {
    /// Every mutant is pending.
    Listed(Vec<FileVerdicts>),
    /// Some mutants are pending if the call was interrupted.
    Judged(Vec<FileVerdicts>),
    /// The tests are red on the original; with their results, and what to do.
    Red(String),
    /// This test was green on the original at first, and later red.
    Unsteady(String),
}

pub(crate) struct FileVerdicts {
    /// From the project's root, or absolute.
    pub path: PathBuf,
    pub source: Source,
    pub mutants: Vec<(Mutant, Judged)>,
    /// Those that have not been executed.
    pub pending: Vec<Mutant>,
    pub coverage: Option<Coverage>,
    /// False for a file of a folder that no test loads. None of its mutants is covered.
    pub loaded: bool,
}

/// Counts of mutants.
pub(crate) struct Tally {
    pub killed: usize,
    /// With the killed ones.
    pub judged: usize,
    pub unjudged: usize,
    pub pending: usize,
}

impl Tally {
    pub(crate) fn of(files: &[FileVerdicts]) -> Self {
        let count = |wanted: fn(&Verdict) -> bool| files.iter().map(|file| file.count(wanted)).sum();
        Self {
            killed: count(Verdict::is_kill),
            judged: count(Verdict::is_judged),
            unjudged: count(|one| !one.is_judged()),
            pending: files.iter().map(|file| file.pending.len()).sum(),
        }
    }
}

impl FileVerdicts {
    /// Takes the file's own from `verdicts`. `None` for a file without mutants.
    fn new(file: Selected, planted: Vec<Mutant>, loaded: bool, verdicts: &mut Verdicts) -> Option<Self> {
        if planted.is_empty() {
            return None;
        }
        let mut mutants = Vec::new();
        let mut pending = Vec::new();
        for mutant in planted {
            match verdicts.remove(&file.full_id(&mutant)) {
                Some(judged) => mutants.push((mutant, judged)),
                None if loaded => pending.push(mutant),
                None => mutants.push((mutant, Judged::without_reds(Verdict::NoCoverage))),
            }
        }
        Some(Self { path: file.path, source: file.source, mutants, pending, coverage: None, loaded })
    }

    pub(crate) fn count(&self, wanted: fn(&Verdict) -> bool) -> usize {
        self.mutants.iter().filter(|(_, judged)| wanted(&judged.verdict)).count()
    }
}

impl MutationTest<'_> {
    /// Runs no test, unless an operator needs to observe them.
    pub(crate) fn list(&self, mut suite: Suite) -> Result<Conclusion> {
        let tests = find_tests(&mut suite);
        let files = self.select(&suite, &tests)?;
        let own = match self.wanted.operators.needs_observations() {
            true => OwnSuite::for_mutants(suite, files.iter().map(|file| file.path.clone()).collect())?,
            false => OwnSuite::in_place(suite),
        };
        let targets: Vec<_> = files.iter().map(Selected::target).collect();
        let mut mutants = self.plant(&own.engine(), &files, &targets)?;
        self.wanted.keep_shard(&mut mutants);
        let unjudged = |(file, mutants)| FileVerdicts::new(file, mutants, true, &mut Verdicts::new());
        Ok(Conclusion::Listed(files.into_iter().zip(mutants).filter_map(unjudged).collect()))
    }

    pub(crate) fn run(&self, mut suite: Suite) -> Result<Conclusion> {
        let tests = find_tests(&mut suite);
        let inputs = self.inputs(&suite, &tests);
        let files = self.select(&suite, &tests)?;
        let mut own = OwnSuite::for_mutants(suite, files.iter().map(|file| file.path.clone()).collect())?;
        if self.skip_red {
            own.leave_out_red_tests()?;
            for test in &own.suite.selection.left_out {
                self.warn(format!("left out, as it is red: {}: {}", test.file, test.name));
            }
        }
        match self.judge(&own, files, &Checkpoint::new(&self.describe(&own.suite), inputs)) {
            Ok(conclusion) => Ok(conclusion),
            Err(Halt::Unsteady { test }) => Ok(Conclusion::Unsteady(test)),
            Err(Halt::Failed(error)) => Err(error),
        }
    }

    fn warn(&self, warning: String) {
        (self.tell)(Event::Warning(warning));
    }

    fn select(&self, suite: &Suite, tests: &TestFiles) -> Result<Vec<Selected>> {
        let (files, skipped) = self.wanted.select(&suite.root, &tests.paths, suite.setup.limits.bounds())?;
        skipped.iter().for_each(|error| self.warn(format!("skipped {error:#}")));
        Ok(files)
    }

    fn inputs(&self, suite: &Suite, tests: &TestFiles) -> Inputs {
        let named = self.wanted.paths.iter().chain(&suite.setup.prelude).chain(&tests.paths).chain(&tests.outside);
        let mut others: Vec<_> = named.filter_map(|path| path.canonicalize().ok()).collect();
        others.retain(|path| !path.starts_with(&suite.root));
        others.extend(suite.setup.module_folders(&suite.root));
        Inputs::read(&suite.root, &others, &self.reports)
    }

    /// All but the files that decides a verdict, and what keeps calls that run side by side apart.
    fn describe(&self, suite: &Suite) -> String {
        let Wanted { paths, function, ids, shard, .. } = &self.wanted;
        let tool = (env!("CARGO_PKG_VERSION"), DIALECT, exec::harness_digest());
        let pattern = self.failure_pattern.clone().map(String::from);
        format!("{:?}", (tool, suite, self.reds, pattern, paths, function, ids, shard))
    }

    fn judge(&self, own: &OwnSuite, files: Vec<Selected>, checkpoint: &Checkpoint) -> Result<Conclusion, Halt> {
        let engine = own.engine();
        let targets: Vec<_> = files.iter().map(Selected::target).collect();
        let prepare = || (engine.trace(&targets), self.plant(&engine, &files, &targets));
        let timed_original = || {
            let start = Instant::now();
            (own.original(), start.elapsed())
        };

        // Tests that may write files could meet each other outside their copies, so there one step follows another.
        let ((original, took), prepared) = if own.is_copied() {
            (timed_original(), None)
        } else {
            let original = || {
                let timed = timed_original();
                if !matches!(timed.0, Ok(Original::Green(_))) {
                    // The trace may be hanging where the original did.
                    process::stop();
                }
                timed
            };
            rayon::join(original, || Some(prepare()))
        };
        let green = match original? {
            Original::Green(green) => green,
            Original::Red(executions) => return Ok(Conclusion::Red(explain_red(own, &executions)?)),
        };
        for doubt in advice::doubts(&own.suite, &green.execution, self.failure_pattern.as_ref()) {
            self.warn(doubt);
        }
        let (traced, mutants) = prepared.unwrap_or_else(prepare);
        let (traced, mut mutants) = (traced?, mutants?);
        let loaded = self.find_loaded(&engine, &green, &traced, &files, &mutants)?;
        self.wanted.keep_shard(&mut mutants);

        let of_file = |index: usize| mutants[index].iter().map(move |mutant| (index, mutant));
        let planted: Vec<_> = (0..files.len()).filter(|&index| loaded[index]).flat_map(of_file).collect();
        let trial = Trial { test: self, engine: &engine, green: &green, traced: &traced, files: &files };
        let mut verdicts = trial.judge(&planted, checkpoint, Pace::new(took))?;

        let coverages: Vec<_> = (0..files.len()).map(|index| traced.coverage(index)).collect();
        let mut results = Vec::new();
        for (index, (file, mutants)) in files.into_iter().zip(mutants).enumerate() {
            let result = FileVerdicts::new(file, mutants, loaded[index], &mut verdicts);
            results.extend(result.map(|result| FileVerdicts { coverage: coverages[index], ..result }));
        }
        Ok(Conclusion::Judged(results))
    }

    /// The mutants of each file.
    fn plant(&self, engine: &Engine, files: &[Selected], targets: &[Target]) -> Result<Vec<Vec<Mutant>>> {
        let mut observations = vec![Observations::default(); files.len()];
        if self.wanted.operators.needs_observations() {
            let observed = |(index, target): (usize, &Target)| {
                mutate::observed(index, target.source, target.function, &self.wanted.log_calls)
            };
            observations = engine.observe(targets, targets.iter().enumerate().map(observed).collect())?;
        }
        let planted = files.par_iter().zip(&observations).map(|(file, seen)| self.wanted.plant(file, seen));
        let mutants = planted.collect::<anyhow::Result<Vec<_>>>()?;
        self.wanted.check_ids(files, &mutants)?;
        Ok(mutants)
    }

    /// For each file, whether it has mutants and the tests load it. It fails where that is likely to be a mistake.
    fn find_loaded(
        &self,
        engine: &Engine,
        green: &Green,
        traced: &Traced,
        files: &[Selected],
        mutants: &[Vec<Mutant>],
    ) -> Result<Vec<bool>, Halt> {
        let is_loaded = |index: usize| Ok(!mutants[index].is_empty() && engine.is_under_test(green, traced, index)?);
        let loaded = (0..files.len()).into_par_iter().map(is_loaded).collect::<Result<Vec<_>, Halt>>()?;
        for index in (0..files.len()).filter(|&index| !loaded[index] && !mutants[index].is_empty()) {
            let copy =
                traced.namesake(index).filter(|copy| is_other_copy(copy, &files[index], files, &engine.suite.root));
            // A pull request may well touch only files that have no tests yet.
            let is_nothing_loaded = !loaded.contains(&true) && self.wanted.changes.is_none();
            if files[index].is_named || copy.is_some() || is_nothing_loaded {
                return Err(not_under_test(&files[index].path, copy).into());
            }
        }
        Ok(loaded)
    }
}

fn explain_red(own: &OwnSuite, red: &[Execution]) -> Result<String> {
    let share = format!("{} of {}", red.len(), text::count(own.suite.repeats as usize, "execution"));
    let is_always_red = red.len() == own.suite.repeats as usize;
    let blame = if is_always_red { own.blame_the_copy()? } else { None };
    let gaps = own.gaps_in_the_copy().map_or(String::new(), |sentence| format!(". {sentence}"));
    let cause = blame.unwrap_or(format!("the tests are red on the original in {share}; make them pass first{gaps}"));
    let mut steps = advice::next_steps(&own.suite, &red[0]);
    if red[0].tests.iter().any(|test| test.status == TestStatus::Success) {
        steps.push("`--skip-red` leaves the red tests out, and goes on with the others".to_owned());
    }
    let hints: String = steps.iter().map(|step| format!("\nhint: {step}")).collect();
    Ok(format!("{}{}\nerror: {cause}{hints}", red[0].output, TestResult::describe_all(&red[0].tests)))
}

/// Whether `namesake`, which the tests loaded, stands in for `file`. Within a folder, two modules may share a name.
fn is_other_copy(namesake: &Path, file: &Selected, files: &[Selected], root: &Path) -> bool {
    let Ok(namesake) = root.join(namesake).canonicalize() else { return false };
    let is_selected = files.iter().any(|file| root.join(&file.path).canonicalize().is_ok_and(|real| real == namesake));
    let own_folder = root.join(file.path.iter().next().unwrap_or_default());
    !is_selected && (file.is_named || !namesake.starts_with(own_folder))
}

fn not_under_test(file: &Path, copy: Option<&Path>) -> Error {
    let instead = match copy {
        Some(copy) => format!("They load the copy {} instead", copy.display()),
        None => "They may load an installed copy".to_owned(),
    };
    Error::BadInput(anyhow::anyhow!(
        "{} is not the file under test: the tests never load it, so even a fault that must die (an error on its first \
         line) survives. {instead}. Put its folder first on the module path (`--lpath`, `lpath` in .busted or LUA_PATH), \
         or name the tests that use it with `--tests`",
        file.display()
    ))
}
