//! One execution of a suite, from which the executions of patches are forked at their checkpoints.

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;

use super::event::{self, Event};
use super::raw::child::{self, Fork, Journal};
use super::raw::meter::{self, Origin, Sight};
use super::{Prepared, host};
use crate::exec::job::{Budget, Checkpoint, Job, Miss, Task, Trace};
use crate::exec::{Cost, Status, TestResult};

pub(super) struct Stream {
    pub prepared: &'static Prepared,
    /// Decides the order of `pairs` and the numbers of `math.random`.
    pub seed: u32,
    /// The patch that this process executes, once it is a fork.
    pub patch: Cell<Option<usize>>,
    trace: RefCell<Trace>,
    /// The names under which the target was loaded.
    chunks: RefCell<Vec<Vec<u8>>>,
    passed: Cell<Checkpoint>,
    /// Patches by their checkpoint, the next one last.
    due: RefCell<Vec<(Checkpoint, usize)>>,
    journal: RefCell<Journal>,
    unit: RefCell<Vec<u8>>,
    cost: Cell<Cost>,
    any_test_ran: Cell<bool>,
    /// Whether it has used something that differs between executions, such as a random number.
    took_a_chance: Cell<bool>,
}

pub(super) fn run(prepared: &'static Prepared, state: u32) -> ! {
    let job = &prepared.job;
    let mut due = Vec::new();
    if let Task::Split { patches, .. } = &job.task {
        due.extend(patches.iter().enumerate().filter_map(|(index, (_, at))| Some((at[state as usize]?, index))));
        due.sort_by_key(|&split| Reverse(split));
    }
    let mut seeds = fastrand::Rng::with_seed(job.suite.seed);
    let stream: &'static Stream = Box::leak(Box::new(Stream {
        prepared,
        seed: (0..=state).fold(0, |_, _| seeds.u32(..i32::MAX as u32)),
        patch: Cell::default(),
        trace: RefCell::default(),
        chunks: RefCell::default(),
        passed: Cell::default(),
        due: RefCell::new(due),
        journal: RefCell::new(Journal::new().unwrap_or_else(|error| miss(error))),
        unit: RefCell::default(),
        cost: Cell::default(),
        any_test_ran: Cell::default(),
        took_a_chance: Cell::default(),
    }));
    if let Task::Trace(function) = job.task {
        meter::watch(move |sight, origin| stream.see(sight, origin, function));
    }
    meter::start(&job.budget, matches!(job.task, Task::Report));
    stream.split();
    host::run(stream, 0)
}

/// Ends the execution without a result.
pub(super) fn miss(why: impl Into<Miss>) -> ! {
    child::end(&Event::Missed(why.into()))
}

impl Stream {
    pub(super) fn job(&self) -> &'static Job {
        &self.prepared.job
    }

    /// Starts a test or hook. True in a process that was forked here.
    pub(super) fn begin(&self, name: &[u8]) -> bool {
        self.cost.set(self.cost.get().max(meter::lap()));
        name.clone_into(&mut self.unit.borrow_mut());
        child::record(&Event::Begin(name));
        self.checkpoint()
    }

    /// Notes that the target is about to load under this name.
    pub(super) fn load(&self, chunk: &[u8]) {
        self.trace.borrow_mut().reloaded = !self.chunks.borrow().is_empty();
        if self.chunks.borrow().is_empty() {
            self.checkpoint();
            self.trace.borrow_mut().load = Some((self.passed.get(), chunk.to_owned()));
        }
        if !self.chunks.borrow().iter().any(|known| known == chunk) {
            self.chunks.borrow_mut().push(chunk.to_owned());
        }
    }

    pub(super) fn load_namesake(&self, path: &std::path::Path) {
        self.trace.borrow_mut().namesake.get_or_insert_with(|| path.to_owned());
    }

    /// Notes that no later checkpoint is safe to fork at.
    pub(super) fn touch(&self) {
        self.take_a_chance();
        self.trace.borrow_mut().horizon.get_or_insert(self.passed.get());
        // The trace planned no fork from here on, unless this execution has strayed from it.
        self.due.borrow_mut().clear();
    }

    pub(super) fn take_a_chance(&self) {
        self.took_a_chance.set(true);
        meter::allow_steps(self.job().budget.steps);
    }

    pub(super) fn add_finalizer(&self) {
        self.trace.borrow_mut().finalizer.get_or_insert(self.passed.get());
    }

    /// Only a report needs the results that are not red, or any after the first red.
    pub(super) fn report(&self, status: Status, result: impl FnOnce() -> TestResult) {
        self.any_test_ran.set(self.any_test_ran.get() || status != Status::Pending);
        if status.is_red() || matches!(self.job().task, Task::Report) {
            child::record(&Event::Result(result()));
        }
        if status.is_red() && matches!(self.job().task, Task::Split { .. }) {
            self.finish();
        }
    }

    pub(super) fn finish(&self) -> ! {
        if !self.any_test_ran.get() {
            let message = Some("A suite needs a test that is not pending. Check the paths and file names.".to_owned());
            let name = "no test ran".to_owned();
            child::record(&Event::Result(TestResult { status: Status::Error, name, message, place: None }));
        }
        child::flush();
        child::end(&Event::Finished(self.cost.get().max(meter::lap()), self.trace.take()))
    }

    fn checkpoint(&self) -> bool {
        self.passed.set(Checkpoint(self.passed.get().0 + 1));
        self.patch.get().is_none() && self.split()
    }

    /// Executes the patches that are due, each in a fork. True in the fork.
    fn split(&self) -> bool {
        let (job, mut journal) = (self.job(), self.journal.borrow_mut());
        while let Some((at, patch)) = self.due.borrow_mut().pop_if(|(at, _)| *at == self.passed.get()) {
            meter::pause();
            let end = match journal.fork().unwrap_or_else(|error| miss(error)) {
                Fork::Child => {
                    self.patch.set(Some(patch));
                    let is_endless = self.prepared.endless.borrow().contains(&patch) && !self.took_a_chance.get();
                    let steps = if is_endless { job.budget.steps_again } else { job.budget.steps };
                    meter::start(&Budget { steps, ..job.budget }, false);
                    return true;
                }
                // A crash counts only in a VM that ran the patch from its start, where no swap can be the cause.
                Fork::Parent(status, _) if event::is_crash(status) && at > Checkpoint(0) => Err(Miss::Unsplittable),
                Fork::Parent(status, events) => event::read(job, &self.unit.borrow(), status, events),
            };
            child::record(&Event::Split(patch, end.map(|stream| stream.execution.red)));
            super::empty(&job.scratch).unwrap_or_else(|error| miss(error));
            meter::resume();
        }
        false
    }

    fn see(&self, sight: Sight, origin: Origin, function: Option<(u32, u32)>) {
        let is_target = |chunk: &[u8]| self.chunks.borrow().iter().any(|known| known == chunk);
        match sight {
            Sight::Call if function.is_some() && !self.trace.borrow().entered => {
                // A call that the file makes as it loads is not the tests' doing.
                let is_loading = || (1..).map_while(origin).any(|(chunk, (first, _))| first == 0 && is_target(chunk));
                let is_it = origin(0).is_some_and(|(chunk, defined)| function == Some(defined) && is_target(chunk));
                self.trace.borrow_mut().entered = is_it && !is_loading();
            }
            Sight::Line { line, in_coroutine }
                if (in_coroutine || !self.trace.borrow().ran(line))
                    && origin(0).is_some_and(|(chunk, _)| is_target(chunk)) =>
            {
                self.trace.borrow_mut().lines.entry(line).or_insert(self.passed.get());
                if in_coroutine {
                    self.touch();
                }
            }
            _ => {}
        }
    }
}
