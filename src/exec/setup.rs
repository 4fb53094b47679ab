//! How a project's tests are run: the harness, the limits and what the sandbox grants.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Harness {
    /// Built in; speaks busted.
    #[default]
    Spec,
    /// A file passes when it ends without an error or exits with 0.
    Script,
    /// A program and its arguments, run in the project's root. An argument `{test_file}` stands for the test files.
    Command(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Setup {
    pub harness: Harness,
    /// Templates for Lua modules, relative to the project's root.
    pub path: Vec<String>,
    /// Templates for C modules.
    pub cpath: Vec<String>,
    /// Absolute. Runs before each execution, to fake the host.
    pub prelude: Option<PathBuf>,
    /// A value for `TZ`.
    pub timezone: String,
    pub limits: Limits,
    pub allow: Grants,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            harness: Harness::Spec,
            path: Vec::new(),
            cpath: Vec::new(),
            prelude: None,
            timezone: "UTC".to_owned(),
            limits: Limits::default(),
            allow: Grants::default(),
        }
    }
}

/// Steps and times hold for each test; under the `script` and `command` harnesses, for each file or command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Limits {
    /// VM instructions.
    pub steps: u64,
    /// A mutant may take this many times the steps of the original's costliest test...
    pub step_factor: u64,
    /// ...and this many in any case.
    pub step_floor: u64,
    pub cpu_s: f64,
    pub wall_s: f64,
    /// Mebibytes for one execution.
    pub memory_mb: u64,
    /// Kibibytes for one file of an answer.
    pub test_file_kb: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            steps: 1_000_000_000,
            step_factor: 10,
            step_floor: 1_000_000,
            cpu_s: 5.0,
            wall_s: 60.0,
            memory_mb: 512,
            test_file_kb: 2048,
        }
    }
}

impl Limits {
    /// Refuses limits under which a mutant could be red for doing what the original does.
    pub(crate) fn check(&self) -> anyhow::Result<()> {
        anyhow::ensure!(self.step_factor >= 2, "the limit `step_factor` must be 2 or more");
        for (name, seconds) in [("cpu_s", self.cpu_s), ("wall_s", self.wall_s)] {
            anyhow::ensure!((0.01..=1e6).contains(&seconds), "the limit `{name}` must be from 0.01 to 1000000 seconds");
        }
        for (name, value) in [("steps", self.steps), ("memory_mb", self.memory_mb), ("test_file_kb", self.test_file_kb)]
        {
            anyhow::ensure!(value > 0, "the limit `{name}` must be above 0");
        }
        Ok(())
    }

    pub(crate) fn memory_bytes(&self) -> u64 {
        self.memory_mb.saturating_mul(1 << 20)
    }
}

/// What an execution may do beyond reading its project and writing to its scratch folder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Grants {
    /// Start programs.
    pub programs: bool,
    /// Open sockets.
    pub network: bool,
    /// Use bytecode, `package.loadlib`, LuaJIT's `ffi` and the whole `debug` library.
    pub internals: bool,
    /// Further files and folders, absolute.
    pub read: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
}

impl Grants {
    /// No sandbox, for one's own tests.
    pub(crate) fn everything() -> Self {
        Self { programs: true, network: true, internals: true, read: Vec::new(), write: vec!["/".into()] }
    }
}
