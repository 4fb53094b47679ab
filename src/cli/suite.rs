//! The options that `test` and `mutate` share: how to run the tests of the project in the working folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::exec::{BustedOption, FailurePattern, Grants, Harness, Limits, Selection, Setup, Suite};
use crate::mutation_test;
use crate::project::roles;
use crate::source::Dialect;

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
    /// The dialect: 5.1, 5.3, 5.4, 5.5 or luajit [default: this binary's]
    #[arg(long, value_name = "VERSION")]
    lua: Option<Dialect>,
    /// Do not read the options in .evalsuite.yaml
    #[arg(long)]
    no_config: bool,
    /// Lift the sandbox, for your own tests
    #[arg(long)]
    trusted: bool,
    /// What runs a test file
    #[arg(long, value_enum, default_value = "spec")]
    harness: Embedded,
    /// Run this shell command in a copy of the project instead; exit code 0 is green
    #[arg(long, value_name = "COMMAND", conflicts_with = "harness")]
    test_command: Option<String>,
    /// The lines by which a script or command reports a failure though it exits with 0 [default: FAIL and the like]
    #[arg(long, value_name = "REGEX")]
    pub failure_pattern: Option<FailurePattern>,
    /// Look for Lua modules here first, such as 'lib/?.lua'
    #[arg(short = 'm', long, value_name = "TEMPLATE")]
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
    #[command(flatten)]
    busted: Busted,
}

#[derive(clap::Args)]
#[command(next_help_heading = "As in busted")]
struct Busted {
    /// Read this file in the place of .busted
    #[arg(short = 'f', long, value_name = "FILE")]
    config_file: Option<PathBuf>,
    /// Use this task of .busted
    #[arg(short, long, value_name = "TASK")]
    run: Option<String>,
    /// In folders, run the files whose name matches this [default: _spec]
    #[arg(short, long, value_name = "LUA_PATTERN")]
    pattern: Vec<String>,
    /// In folders, leave out the files whose name matches this
    #[arg(long, value_name = "LUA_PATTERN")]
    exclude_pattern: Vec<String>,
    /// Run only tests with one of these tags
    #[arg(short, long, value_name = "TAG", value_delimiter = ',')]
    tags: Vec<String>,
    /// Leave out tests with one of these tags
    #[arg(long, value_name = "TAG", value_delimiter = ',')]
    exclude_tags: Vec<String>,
    /// Run only tests whose name matches this
    #[arg(long, value_name = "LUA_PATTERN")]
    filter: Vec<String>,
    /// Leave out tests whose name matches this
    #[arg(long, value_name = "LUA_PATTERN")]
    filter_out: Vec<String>,
    /// Run this Lua statement before the tests
    #[arg(short = 'e', long, value_name = "LUA")]
    statement: Vec<String>,
    /// Run this file or module before the tests
    #[arg(long, value_name = "PATH")]
    helper: Option<String>,
    /// Give the helper this argument, as busted's -Xhelper does
    #[arg(long, value_name = "ARGUMENT", allow_hyphen_values = true)]
    helper_argument: Vec<String>,
    /// Run a block's setup and teardown only if one of its tests runs
    #[arg(long)]
    lazy: bool,
    /// Let each test file keep the globals and modules of those before it
    #[arg(long)]
    no_auto_insulate: bool,
    /// Look for test files in the named folders only, and not below them
    #[arg(long)]
    no_recursive: bool,
}

impl Busted {
    fn selection(self) -> Selection {
        let list = |items: Vec<String>| (!items.is_empty()).then_some(BustedOption::List(items));
        let options = [
            ("pattern", list(self.pattern)),
            ("exclude-pattern", list(self.exclude_pattern)),
            ("tags", list(self.tags)),
            ("exclude-tags", list(self.exclude_tags)),
            ("filter", list(self.filter)),
            ("filter-out", list(self.filter_out)),
            ("e", list(self.statement)),
            ("helper", self.helper.map(BustedOption::Text)),
            ("Xhelper", list(self.helper_argument)),
            ("lazy", self.lazy.then_some(BustedOption::Flag(true))),
            ("auto-insulate", self.no_auto_insulate.then_some(BustedOption::Flag(false))),
            ("recursive", self.no_recursive.then_some(BustedOption::Flag(false))),
        ];
        let options = options.into_iter().filter_map(|(key, option)| Some((key.to_owned(), option?))).collect();
        Selection { config_file: self.config_file, task: self.run, options, ..Selection::default() }
    }
}

impl Options {
    pub(super) fn suite(self, tests: &[PathBuf], repeats: u32) -> Result<Suite> {
        self.lua.map(Dialect::require).transpose()?;
        let root = Path::new(".").canonicalize()?;
        let setup = self.setup(&root, tests)?;
        let tests = if setup.harness == Harness::Script { roles::scripts(tests)? } else { tests.to_owned() };
        let tests = tests.iter().map(|test| test.strip_prefix(&root).unwrap_or(test).to_owned()).collect();
        let selection = self.busted.selection();
        Ok(Suite { root, tests, selection, setup, seed: self.seed, repeats, ambient: true, forbidden: Vec::new() })
    }

    fn setup(&self, root: &Path, tests: &[PathBuf]) -> Result<Setup> {
        let open = |path: &PathBuf| path.canonicalize().with_context(|| format!("cannot open {}", path.display()));
        let mut limits = Limits::default();
        let harness = match (&self.test_command, self.harness) {
            (Some(line), _) => {
                // The limit is for one test, and a command runs them all.
                limits.cpu_s = limits.suite_cpu_s;
                limits.wall_s = limits.suite_cpu_s * 2.0;
                Harness::Command(Harness::shell(line))
            }
            (None, Embedded::Spec) => Harness::Spec,
            (None, Embedded::Script) => Harness::Script,
        };
        let mut allow = if self.trusted { Grants::everything() } else { Grants::default() };
        allow.read = tests.iter().chain(&self.busted.config_file).map(open).collect::<Result<_>>()?;
        allow.read.extend(mutation_test::ambient_folders(root));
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
