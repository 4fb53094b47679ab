//! The options that `test` and `mutate` share: how to run the tests of the project in the working folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::exec::{self, Exclude, Executor, Files, Grants, Harness, Limits, Pool, Selection, Setup, Suite};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Embedded {
    /// busted's language
    Spec,
    /// A file passes when it ends without an error or exits with 0
    Script,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Running the tests")]
pub(super) struct Options {
    /// Lift the sandbox, for your own tests
    #[arg(long)]
    trusted: bool,
    /// What runs a test file
    #[arg(long, value_enum, default_value = "spec")]
    harness: Embedded,
    /// Run this shell command in a copy of the project instead; exit code 0 is green
    #[arg(long, value_name = "COMMAND", conflicts_with = "harness")]
    test_command: Option<String>,
    /// Look for Lua modules here first, such as 'lib/?.lua'
    #[arg(long, value_name = "TEMPLATE")]
    lpath: Vec<String>,
    /// Look for C modules here first, such as 'build/?.so'
    #[arg(long, value_name = "TEMPLATE")]
    cpath: Vec<String>,
    /// Run this file before each execution, to fake the host
    #[arg(long, value_name = "FILE")]
    prelude: Option<PathBuf>,
    /// The tests' time zone, such as Asia/Shanghai
    #[arg(long, value_name = "ZONE", default_value = "UTC")]
    timezone: String,
    /// Decides the order of `pairs` and the numbers of `math.random`
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Change a limit, such as cpu_s=20, steps=5000000000 or memory_mb=2048
    #[arg(long, value_name = "NAME=VALUE")]
    limit: Vec<String>,
    /// Use this task of .busted
    #[arg(long, value_name = "TASK")]
    run: Option<String>,
    /// Run only tests with one of these tags
    #[arg(long, value_name = "TAG", value_delimiter = ',')]
    tags: Vec<String>,
    /// Leave out tests with one of these tags
    #[arg(long, value_name = "TAG", value_delimiter = ',')]
    exclude_tags: Vec<String>,
    /// Run only tests whose name matches this Lua pattern
    #[arg(long, value_name = "PATTERN")]
    filter: Vec<String>,
    /// Leave out tests whose name matches this Lua pattern
    #[arg(long, value_name = "PATTERN")]
    filter_out: Vec<String>,
}

impl Options {
    pub(super) fn with_executor<T>(
        self,
        tests: &[PathBuf],
        repeats: u32,
        work: impl FnOnce(&Executor) -> Result<T>,
    ) -> Result<T> {
        crate::process::stop_on_signals()?;
        let root = Path::new(".").canonicalize()?;
        let setup = self.setup(&root, tests)?;
        let copies = self.test_command.as_ref().map(|_| Pool::new(&root, &Exclude::default())).transpose()?;
        let tests = if setup.harness == Harness::Script { exec::find_scripts(tests)? } else { tests.to_owned() };
        let tests = tests.iter().map(|test| test.strip_prefix(&root).unwrap_or(test).to_owned()).collect();
        let Self { run: task, tags, exclude_tags, filter, filter_out, seed, .. } = self;
        let selection = Selection { task, tags, exclude_tags, filter, filter_out };
        let suite = Suite { root, tests, selection, setup, seed, repeats, ambient: true, secret: Vec::new() };
        Executor::with(suite, copies.as_ref().zip(Some(&Files::new())), work)
    }

    fn setup(&self, root: &Path, tests: &[PathBuf]) -> Result<Setup> {
        let open = |path: &PathBuf| path.canonicalize().with_context(|| format!("cannot open {}", path.display()));
        let mut limits = Limits::default();
        let harness = match (&self.test_command, self.harness) {
            (Some(line), _) => {
                // The limit is for one test, and a command runs them all.
                (limits.cpu_s, limits.wall_s) = (limits.suite_cpu_s, limits.suite_cpu_s * 2.0);
                Harness::Command(Harness::shell(line))
            }
            (None, Embedded::Spec) => Harness::Spec,
            (None, Embedded::Script) => Harness::Script,
        };
        let mut allow = if self.trusted { Grants::everything() } else { Grants::default() };
        allow.read = tests.iter().map(open).collect::<Result<_>>()?;
        allow.read.extend(exec::ambient_folders(root, self.lpath.iter().chain(&self.cpath)));
        let setup = Setup {
            harness,
            path: self.lpath.clone(),
            cpath: self.cpath.clone(),
            prelude: self.prelude.as_ref().map(open).transpose()?,
            timezone: self.timezone.clone(),
            limits: self.limit.iter().try_fold(limits, |limits, setting| limits.with(setting))?,
            allow,
        };
        setup.check()?;
        Ok(setup)
    }
}
