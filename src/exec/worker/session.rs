//! One execution of a suite, as its own process sees it: where it is, what it has done, and which patch it runs.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use mlua::{Function, Lua, Value};

use super::Nursery;
use super::event::{self, End, Event};
use super::targets::Targets;
use super::trunk::{Assignment, Trunk};
use crate::exec::execution::Refusal;
use crate::exec::job::{Batch, Job, NoResult, Task};
use crate::exec::trace::{Checkpoint, Hazard, Note, TargetNote};
use crate::exec::{Observations, Obstacle, Reds, TestId, TestResult, TestStatus};
use crate::project::WorkingCopy;
use crate::sys::linux::fork;
use crate::sys::lua::meter::{self, Cost};

pub(super) struct Session {
    pub job: &'static Job,
    pub repeat: u32,
    pub targets: Targets,
    /// Only in the process that forks branches.
    trunk: RefCell<Option<Trunk>>,
    /// Only in a branch.
    assignment: OnceCell<Assignment>,
    /// The last checkpoint that was passed.
    at: Cell<Checkpoint>,
    /// A script's process has no checkpoints of its own.
    is_script: Cell<bool>,
    running: RefCell<TestId>,
    /// The kinds that were met in this test file.
    hazards: RefCell<Vec<Hazard>>,
    has_lasting_hazard: Cell<bool>,
    has_finalizer: Cell<bool>,
    has_red: Cell<bool>,
    is_patch_on_disk: Cell<bool>,
    costliest: Cell<Cost>,
    /// What the trunk had used when this branch was forked, so that `os.clock` never runs backwards.
    pub inherited_cpu: Cell<Duration>,
    /// By target.
    pub observations: RefCell<BTreeMap<usize, Observations>>,
}

impl Session {
    /// Starts the clocks, and forks the branches that take the slow way. So it also returns in each of those.
    pub(super) fn start(job: &'static Job, repeat: u32, copy: Option<WorkingCopy>) -> &'static Self {
        let trunk = match &job.work.task {
            Task::Fork(batch) => {
                let nursery = Nursery::new(job, copy).unwrap_or_else(|error| event::give_up(error.into()));
                Some(Trunk::new(batch, repeat, nursery))
            }
            Task::Survey | Task::Report | Task::Trace { .. } | Task::Observe(_) => None,
        };
        let session = Box::leak(Box::new(Self {
            job,
            repeat,
            targets: Targets::new(job),
            trunk: RefCell::new(trunk),
            assignment: OnceCell::new(),
            at: Cell::new(Checkpoint::START),
            is_script: Cell::default(),
            running: RefCell::default(),
            hazards: RefCell::default(),
            has_lasting_hazard: Cell::default(),
            has_finalizer: Cell::default(),
            has_red: Cell::default(),
            is_patch_on_disk: Cell::default(),
            costliest: Cell::default(),
            inherited_cpu: Cell::default(),
            observations: RefCell::default(),
        }));
        meter::install(matches!(job.work.task, Task::Report));
        meter::start(&job.work.budget);
        session.fork_due_legs(None);
        session
    }

    pub(super) fn file_number(&self) -> u32 {
        self.at.get().file
    }

    pub(super) fn batch(&self) -> Option<&'static Batch> {
        if let Task::Fork(batch) = &self.job.work.task { Some(batch) } else { None }
    }

    fn is_tracing(&self) -> bool {
        matches!(self.job.work.task, Task::Trace { .. })
    }

    pub(super) fn is_branch(&self) -> bool {
        self.assignment.get().is_some()
    }

    pub(super) fn note(&self, note: Note) {
        event::record(&Event::Note(self.at.get(), note));
    }

    /// Ends the last test file and starts the next. `state` is the Lua state with the harness's own roots in it.
    pub(super) fn begin_file(&self, path: &str, state: Option<(&Lua, &Value)>) {
        meter::pause();
        self.end_file(state);
        meter::resume();
        self.hazards.borrow_mut().clear();
        self.at.set(Checkpoint { file: self.file_number() + 1, step: 0 });
        path.clone_into(&mut self.running.borrow_mut().file);
        event::record(&Event::File(path));
    }

    fn end_file(&self, state: Option<(&Lua, &Value)>) {
        // Between two scripts there is no Lua state, so only their scratch files can tell two executions apart.
        let digest = |shunned: &[Vec<u8>]| {
            let is_scratch_empty = self.job.access.scratch.read_dir().ok()?.next().is_none();
            let digest = state.map_or(Some(0), |(lua, root)| crate::sys::lua::digest(lua, root, shunned));
            digest.filter(|_| is_scratch_empty)
        };
        if let Some(Assignment { patch, leg, .. }) = self.assignment.get() {
            let has_hidden_state = self.has_lasting_hazard.get() || self.has_finalizer.get();
            let may_pause = leg.last_file == Some(self.file_number()) && !self.has_red.get() && !has_hidden_state;
            if may_pause && let Some(digest) = digest(&self.targets.chunks(patch.patch.target)) {
                event::end(&Event::Ended(End::Paused(digest)));
            }
        } else if let Some(trunk) = self.trunk.borrow_mut().as_mut() {
            trunk.rejoin(self.file_number(), || digest(&[]));
        } else if self.is_tracing() && !self.has_lasting_hazard.get() {
            let may_have_left_a_file = state.is_none() || self.hazards.borrow().contains(&Hazard::Passing);
            if may_have_left_a_file && digest(&[]).is_none() {
                self.meet_hazard(Hazard::Lasting);
            }
        }
    }

    /// Starts a test, a hook, or the body of a file or block. False if it is left out.
    pub(super) fn begin(&self, lua: Option<&Lua>, name: &str, occurrence: u32) -> bool {
        self.costliest.set(self.costliest.get().max(meter::lap()));
        name.clone_into(&mut self.running.borrow_mut().name);
        self.running.borrow_mut().occurrence = occurrence;
        event::record(&Event::Begin { name, occurrence });
        if !self.is_script.get() {
            self.pass_checkpoint(lua);
            if self.is_tracing() {
                self.note(Note::Unit);
            }
        }
        !self.job.suite.selection.left_out.contains(&self.running.borrow())
    }

    /// Gives a target's chunk, as this execution is to run it.
    pub(super) fn load_target(&self, lua: &Lua, target: usize, chunk: &[u8]) -> mlua::Result<Function> {
        let own_patch = || self.assignment.get().map(|own| own.patch).filter(|own| own.patch.target == target);
        if let Some(patch) = own_patch().filter(|_| !self.targets.chunks(target).is_empty()) {
            return self.targets.load_patched(lua, patch, chunk);
        }
        // Every execution compiles the original once and keeps it, so that all have its strings in memory.
        let original = self.targets.compile_original(lua, target, chunk)?;
        if !self.is_script.get() {
            self.pass_checkpoint(Some(lua));
        }
        self.targets.keep(target, chunk, &original);
        if self.is_tracing() {
            self.note(Note::Target(target, TargetNote::Load(chunk.to_owned())));
        }
        own_patch().map_or(Ok(original), |patch| self.targets.load_patched(lua, patch, chunk))
    }

    /// `text` as this execution is to run it, if a test may have made it from the text of a target.
    pub(super) fn transplant(&self, text: &[u8], chunk: &[u8]) -> Option<Vec<u8>> {
        // On disk, the text that a test has read was the patched one already.
        let patch = self.assignment.get().filter(|own| own.copy.is_none()).map(|own| &own.patch.patch);
        self.targets.transplant(text, chunk, patch)
    }

    fn pass_checkpoint(&self, lua: Option<&Lua>) {
        self.at.set(Checkpoint { step: self.at.get().step + 1, ..self.at.get() });
        self.fork_due_legs(lua);
    }

    /// In each fork, it makes the process a branch and returns.
    fn fork_due_legs(&self, lua: Option<&Lua>) {
        let mut own_trunk = self.trunk.borrow_mut();
        let Some(trunk) = own_trunk.as_mut().filter(|trunk| trunk.has_leg_due(self.at.get())) else { return };
        let has_hazard =
            self.has_lasting_hazard.get() || self.hazards.borrow().iter().any(|&hazard| hazard != Hazard::Finalizer);
        let cpu = fork::own_cpu_time();
        let Some(assignment) = trunk.fork_due_legs(self.at.get(), &self.running.borrow(), has_hazard) else { return };
        // Freeing the trunk would only copy the pages that it shares with the parent.
        std::mem::forget(own_trunk.take());
        self.inherited_cpu.set(cpu);
        meter::start(&self.job.work.budget);
        let Assignment { patch, leg, .. } = self.assignment.get_or_init(|| assignment);
        if leg.swaps && lua.is_some_and(|lua| !self.targets.swap(lua, patch)) {
            event::give_up(NoResult::CannotFork);
        }
    }

    /// Called before a test does it.
    pub(super) fn meet_hazard(&self, hazard: Hazard) {
        if self.hazards.borrow().contains(&hazard) {
            return;
        }
        self.hazards.borrow_mut().push(hazard);
        self.note(Note::Hazard(hazard));
        if hazard == Hazard::Finalizer {
            self.has_finalizer.set(true);
        }
        if hazard.is_lasting() {
            self.has_lasting_hazard.set(true);
            self.put_patch_on_disk();
        }
    }

    /// Called before a test opens, removes or renames a file that it may use.
    pub(super) fn use_file(&self, path: &Path, writes: bool) {
        let may_write_anywhere = self.job.suite.needs_private_copy();
        self.meet_hazard(if writes && may_write_anywhere { Hazard::Lasting } else { Hazard::Passing });
        if let Some(target) = self.targets.index_of(path)
            && self.targets.mark_read(target)
        {
            self.note(Note::Target(target, TargetNote::Read));
            self.put_patch_on_disk();
        }
    }

    /// It waits until something could see the file, as most executions never look.
    fn put_patch_on_disk(&self) {
        let Some(Assignment { patch, copy: Some(copy), .. }) = self.assignment.get() else { return };
        if self.is_patch_on_disk.replace(true) {
            return;
        }
        let target = &self.job.work.targets[patch.patch.target];
        if let Err(error) = copy.replace(&target.path, &patch.patch.apply(&target.text)) {
            event::give_up(NoResult::lost(format!("{error:#}")));
        }
    }

    /// Called when the sandbox refuses a test what `grant` allows. Without the sandbox a mutant might go on in any
    /// way, so a refusal that the original does not meet leaves it without a verdict.
    pub(super) fn refuse(&self, grant: &str, message: &str) {
        let refusal = Refusal { test: self.running.borrow().clone(), grant: grant.to_owned() };
        match self.batch() {
            Some(batch) if self.is_branch() && !batch.usual_refusals.contains(&refusal) => {
                event::give_up(NoResult::Obstacle(Obstacle::Sandbox(format!("in `{}`, {message}", refusal.test.name))));
            }
            Some(_) => {}
            None => event::record(&Event::Refused { grant, message }),
        }
    }

    /// Takes a test's result. It ends the execution if no later one is wanted.
    pub(super) fn report(&self, status: TestStatus, result: impl FnOnce() -> TestResult) {
        let is_report = matches!(self.job.work.task, Task::Report);
        if status.is_red() || is_report {
            event::record(&Event::Result(result()));
        }
        if status.is_red() {
            self.has_red.set(true);
            if (self.is_tracing() || self.batch().is_some()) && !self.wants_every_red() {
                self.finish();
            }
        }
    }

    pub(super) fn wants_every_red(&self) -> bool {
        self.is_branch() && self.batch().is_some_and(|batch| batch.reds == Reds::Every)
    }

    pub(super) fn become_script(&self) {
        self.is_script.set(true);
    }

    /// Writes out what the tests printed, showed and cost, before the process ends.
    pub(super) fn flush(&self) {
        fork::flush_c_streams();
        for (target, observations) in self.observations.take() {
            event::record(&Event::Observed(target, observations));
        }
        event::record(&Event::Cost(self.costliest.get().max(meter::lap())));
    }

    pub(super) fn finish(&self) -> ! {
        self.flush();
        event::end(&Event::Ended(End::Finished))
    }
}
