//! How a project's tests are run: the harness, the limits and what the sandbox grants.

use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::{Deserialize, Serialize};

use crate::source::Bounds;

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

impl Harness {
    /// The command that runs a line in the shell. File names reach it as arguments, never as code.
    pub(crate) fn shell(line: &str) -> Vec<String> {
        let script = line
            .replace("\"{test_file}\"", "{test_file}")
            .replace("'{test_file}'", "{test_file}")
            .replace("{test_file}", "\"$@\"");
        ["sh", "-c", &script, "sh", "{test_file}"].map(str::to_owned).into()
    }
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

impl Setup {
    pub(crate) fn check(&self) -> anyhow::Result<()> {
        // The C library takes a zone that it does not know for UTC, without a word.
        let zone = &self.timezone;
        let installed = Path::new("/usr/share/zoneinfo").join(zone).is_file();
        anyhow::ensure!(
            zone == "UTC" || installed || jiff::tz::TimeZone::posix(zone).is_ok(),
            "this machine has no time zone `{zone}`; give a name such as Asia/Shanghai, or a rule such as CST-8"
        );
        // In a POSIX rule the offset counts westward, so `UTC+8` is the opposite of what people mean by it.
        let capitals = zone.to_uppercase();
        let after_name = ["UTC", "GMT"].iter().find_map(|name| capitals.strip_prefix(name));
        let offset = after_name.and_then(|rest| rest.split(char::is_alphabetic).next());
        anyhow::ensure!(
            !offset.is_some_and(|offset| offset.contains(|digit| ('1'..='9').contains(&digit))),
            "the time zone `{zone}` would be read with the opposite sign; give a name such as Asia/Shanghai, or a rule \
             such as CST-8, which is eight hours east"
        );
        self.limits.check()
    }

    /// The folders outside `root` that the module paths name.
    pub(crate) fn module_folders(&self, root: &Path) -> Vec<PathBuf> {
        self.path.iter().chain(&self.cpath).flat_map(|list| Self::template_folders(root, list)).collect()
    }

    /// The folder before the `?` of each template in a list such as `LUA_PATH`, where that exists outside `root`.
    pub(crate) fn template_folders(root: &Path, list: &str) -> Vec<PathBuf> {
        let folder = |template: &str| {
            let before_name = template.split('?').next()?;
            let end = before_name.rfind('/')?;
            root.join(&template[..=end]).canonicalize().ok()
        };
        list.split(';').filter_map(folder).filter(|folder| !folder.starts_with(root)).collect()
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
    /// A mutant may take `step_factor` times the original's CPU time, and this much in any case.
    pub cpu_floor_s: f64,
    /// For all the tests of one execution together.
    pub suite_cpu_s: f64,
    pub wall_s: f64,
    /// Mebibytes for one execution.
    pub memory_mb: u64,
    /// Kibibytes for one file of an answer.
    pub test_file_kb: u64,
    /// Kibibytes for one file of the project.
    pub source_kb: u64,
    /// Links in one chain of operators, fields or calls.
    pub chain: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            steps: 1_000_000_000,
            step_factor: 10,
            step_floor: 1_000_000,
            cpu_s: 5.0,
            cpu_floor_s: 1.0,
            suite_cpu_s: 120.0,
            wall_s: 60.0,
            memory_mb: 512,
            test_file_kb: 2048,
            source_kb: Bounds::default().source_kb,
            chain: Bounds::default().chain,
        }
    }
}

impl Limits {
    /// Refuses limits under which a mutant could be red for doing what the original does.
    pub(crate) fn check(&self) -> anyhow::Result<()> {
        anyhow::ensure!(self.step_factor >= 2, "the limit `step_factor` must be 2 or more");
        for (name, seconds) in [
            ("cpu_s", self.cpu_s),
            ("cpu_floor_s", self.cpu_floor_s),
            ("suite_cpu_s", self.suite_cpu_s),
            ("wall_s", self.wall_s),
        ] {
            anyhow::ensure!((0.01..=1e6).contains(&seconds), "the limit `{name}` must be from 0.01 to 1000000 seconds");
        }
        for (name, value) in [("steps", self.steps), ("memory_mb", self.memory_mb), ("test_file_kb", self.test_file_kb)]
        {
            anyhow::ensure!(value > 0, "the limit `{name}` must be above 0");
        }
        Ok(())
    }

    /// With one limit changed, by a setting of the form `name=value`.
    pub(crate) fn with(&self, setting: &str) -> anyhow::Result<Self> {
        let change = || -> anyhow::Result<Self> {
            let (name, value) = setting.split_once('=').context("write NAME=VALUE")?;
            let mut limits = serde_json::to_value(self)?;
            limits[name] = serde_json::Value::Number(value.parse().ok().context("the value is not a number")?);
            Ok(serde_json::from_value(limits)?)
        };
        change().with_context(|| format!("cannot set the limit `{setting}`"))
    }

    pub(crate) fn bounds(&self) -> Bounds {
        Bounds { source_kb: self.source_kb, chain: self.chain }
    }

    pub(crate) fn memory_bytes(&self) -> u64 {
        self.memory_mb.min(1 << 20) << 20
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
