//! `test`: runs a project's tests.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Exit, note, say, suite};
use crate::error::Result;
use crate::exec::{Execution, Original, Suite, TestResult};
use crate::lint::Linter;
use crate::mutation_test::{OwnSuite, advice, find_tests};
use crate::process;
use crate::source::LogCalls;

/// Of each lint rule. The others are only counted.
const MOST_FINDINGS_SHOWN: usize = 3;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Run the tests of the Lua project in this folder
    Test {
        /// Test files and folders [default: spec, or ROOT in .busted]
        #[arg(conflicts_with = "tests")]
        paths: Vec<PathBuf>,
        /// A test file or folder, as `mutate` takes it
        #[arg(long, value_name = "PATH")]
        tests: Vec<PathBuf>,
        #[command(flatten)]
        options: Box<suite::Options>,
    },
}

impl Command {
    pub(super) fn run(self) -> Result<Exit> {
        let Self::Test { paths, tests, options } = self;
        process::stop_on_signals()?;
        let failure_pattern = options.failure_pattern.clone();
        let mut suite = options.suite(&[paths, tests].concat(), 1)?;
        find_tests(&mut suite);
        let own = OwnSuite::for_original(suite)?;
        let execution = match own.original()? {
            Original::Green(green) => green.execution,
            Original::Red(mut executions) => executions.remove(0),
        };
        lint(&own.suite, &execution);
        if !execution.output.is_empty() {
            say(&execution.output);
        }
        say(TestResult::describe_all(&execution.tests));
        if execution.reds.is_empty() {
            for warning in advice::doubts(&own.suite, &execution, failure_pattern.as_ref()) {
                note(format!("warning: {warning}"));
            }
            return Ok(Exit::Done);
        }
        if let Some(blame) = own.blame_the_copy()? {
            note(format!("error: {blame}"));
        }
        advice::next_steps(&own.suite, &execution).iter().for_each(|step| note(format!("hint: {step}")));
        Ok(Exit::Failed)
    }
}

/// Warns of the first findings of each rule, and counts the rest.
fn lint(suite: &Suite, execution: &Execution) {
    let mut linter = Linter::new(LogCalls::default(), &suite.setup.path);
    let mut counts = BTreeMap::<_, usize>::new();
    for path in execution.files.iter().map(Path::new).filter(|path| path.is_file()) {
        // A file that does not compile is among the results already.
        for finding in linter.check(path).unwrap_or_default() {
            let count = counts.entry(finding.rule.clone()).or_default();
            *count += 1;
            if *count <= MOST_FINDINGS_SHOWN {
                note(format!("warning: {}", finding.describe(path)));
            }
        }
    }
    counts.retain(|_, count| *count > MOST_FINDINGS_SHOWN);
    let rest: Vec<_> =
        counts.iter().map(|(rule, count)| format!("{} more [{rule}]", count - MOST_FINDINGS_SHOWN)).collect();
    if !rest.is_empty() {
        note(format!("warning: and {}; `evalsuite lint` on the test files lists them", rest.join(", ")));
    }
}
