//! Starts the process that executes a suite: in which folder, and shielded from which files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use bstr::BString;

use super::access::Access;
use super::job::{Job, NoResult, Reply, Task, Work};
use super::{Engine, LUA, Location, OUTPUT_LIMIT, WORKER_ROLE};
use crate::error::{OrUnmeasured, Result};
use crate::process::{self, End, Launch};
use crate::project::{TempFolder, WorkingCopy};
use crate::sys::linux::confine::{Confinement, around};
use crate::sys::linux::own_binary;
use crate::{files, source};

/// The tool's own Lua files, compiled once for all workers.
static LIBRARY: LazyLock<BTreeMap<String, BString>> = LazyLock::new(|| {
    let compile = |file: &include_dir::File| {
        let name = file.path().with_extension("").to_string_lossy().into_owned();
        let code = source::compile(&format!("=[evalsuite]/{name}"), file.contents(), false);
        (name, code.expect("the tool's own Lua compiles").into())
    };
    files::embedded(&LUA).into_iter().map(compile).collect()
});

/// Where one process runs.
pub(super) struct Site<'a> {
    /// The working folder.
    pub folder: PathBuf,
    /// A copy that is this process's alone.
    pub copy: Option<&'a WorkingCopy>,
    /// An empty folder for the tests.
    pub scratch: PathBuf,
    /// Holds the scratch folder and a worker's reply.
    temporary: TempFolder,
}

impl Engine<'_> {
    /// Calls `work` with a site of its own.
    pub(super) fn at_site<T>(&self, work: impl FnOnce(&Site) -> Result<T>) -> Result<T> {
        let at = |folder: PathBuf, copy: Option<&WorkingCopy>| {
            let temporary = TempFolder::new().or_unmeasured("cannot make a temporary folder")?;
            let scratch = temporary.path().join("scratch");
            std::fs::create_dir(&scratch).or_unmeasured("cannot make a temporary folder")?;
            work(&Site { folder, copy, scratch, temporary })
        };
        match self.location {
            Location::InPlace => at(self.suite.root.clone(), None),
            Location::Copy(snapshot, files) => snapshot.lend(files, |copy| at(copy.mirror.root(), Some(copy))),
            Location::ShieldedInPlace(snapshot) => {
                snapshot.lend(&BTreeMap::new(), |copy| at(self.suite.root.clone(), Some(copy)))
            }
        }
    }

    /// Has a new worker process do the work of the embedded harnesses.
    pub(super) fn ask_worker(&self, work: Work) -> Result<Reply> {
        self.at_site(|site| {
            let suite = &self.suite;
            let on_disk = suite.needs_private_copy();
            let job = Job {
                suite: suite.clone(),
                work,
                access: Access::new(suite, site.copy.map(|copy| &copy.mirror), &site.scratch),
                copy: site.copy.filter(|_| on_disk).cloned(),
                library: LIBRARY.clone(),
                reply: site.temporary.path().join("reply"),
            };
            let mut launch = Launch::new(vec![own_binary(), WORKER_ROLE.into()], &site.folder);
            launch.env = suite.environment(&site.folder, &site.scratch);
            launch.stdin = postcard::to_stdvec(&job).or_unmeasured("cannot write a job")?;
            launch.timeout = patience(&job.work);
            launch.output_cap = OUTPUT_LIMIT;
            if on_disk {
                site.shield_originals(&mut launch);
            }
            let finished = launch.run();
            process::check_running()?;
            let finished = finished.or_unmeasured("cannot run a worker")?;
            let output = String::from_utf8_lossy(&finished.stderr).into_owned();
            if finished.end != End::Exited(0) {
                let lost = NoResult::lost(format!("a worker ended with {:?}. {output}", finished.end));
                return Ok(job.work.repeats.iter().map(|_| Err(lost.clone())).collect());
            }
            let mut reply = read_reply(&job.reply).or_unmeasured("cannot read a worker's reply")?;
            if let Some(Ok(first)) = reply.first_mut() {
                first.execution.output = output;
            }
            Ok(reply)
        })
    }
}

fn read_reply(path: &Path) -> anyhow::Result<Reply> {
    Ok(postcard::from_bytes(&files::read(path)?)?)
}

/// A worker keeps its own limits. This one only ends a worker that was stopped from outside.
fn patience(work: &Work) -> Duration {
    let branches = if let Task::Fork(batch) = &work.task { batch.branches.len() } else { 0 };
    let executions = (work.repeats.len() + branches) as f64;
    Duration::from_secs_f64((4.0 * executions * (work.budget.suite_cpu_s + work.budget.wall_s)).min(1e9))
}

impl Site<'_> {
    /// Keeps a process and its programs from writing to the user's files of which it has a copy, by any path.
    ///
    /// Where it can, it mounts the copy over them. Otherwise it makes them read-only, which also keeps new files out
    /// of the folders above them.
    pub(super) fn shield_originals(&self, launch: &mut Launch) {
        let Some(WorkingCopy { mirror, .. }) = self.copy else { return };
        if let Some(mounts) = mirror.mounts().filter(|_| process::can_mount()) {
            launch.mounts = mounts;
            return;
        }
        let everything = || Confinement { read: vec!["/".into()], write: vec!["/".into()], deny: Vec::new() };
        let confinement = launch.confinement.get_or_insert_with(everything);
        confinement.write = around(&confinement.write, &mirror.originals());
        confinement.write.extend([mirror.base().to_owned(), self.temporary.path().to_owned()]);
    }
}
