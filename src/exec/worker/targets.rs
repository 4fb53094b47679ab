//! The targets within one execution: which file is one, and the code that it gets for each.

use std::cell::RefCell;
use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use mlua::chunk::ChunkMode;
use mlua::{Function, Lua};

use super::transplant::{transplant, transplant_marks};
use crate::exec::Patch;
use crate::exec::job::{CompiledPatch, Job, Task};
use crate::source;
use crate::sys::lua::{heap, swap};

pub(super) struct Targets {
    job: &'static Job,
    indices: HashMap<Identity, usize>,
    states: RefCell<Vec<TargetState>>,
}

/// What is the same for every path to a file.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Inode {
        device: u64,
        number: u64,
    },
    /// In a copy that is restored, a file's inode changes.
    RealPath(PathBuf),
}

#[derive(Clone, Default)]
struct TargetState {
    /// The names under which it has loaded.
    chunks: Vec<Vec<u8>>,
    /// Its loads, for a swap...
    kept: Vec<Function>,
    /// ...unless there were too many.
    lost_a_load: bool,
    was_read: bool,
}

impl Targets {
    pub(super) fn new(job: &'static Job) -> Self {
        let states = RefCell::new(vec![TargetState::default(); job.work.targets.len()]);
        let mut targets = Self { job, indices: HashMap::new(), states };
        for (index, target) in job.work.targets.iter().enumerate() {
            let copies = job.access.mirror.iter().flat_map(|mirror| mirror.locate_all(&target.path));
            for path in copies.chain([target.path.clone()]) {
                targets.indices.extend(targets.identity(&path).map(|identity| (identity, index)));
            }
        }
        targets
    }

    fn identity(&self, path: &Path) -> Option<Identity> {
        if self.job.suite.needs_private_copy() {
            return path.canonicalize().ok().map(Identity::RealPath);
        }
        path.metadata().ok().map(|found| Identity::Inode { device: found.dev(), number: found.ino() })
    }

    pub(super) fn index_of(&self, path: &Path) -> Option<usize> {
        if self.indices.is_empty() { None } else { self.indices.get(&self.identity(path)?).copied() }
    }

    /// The targets that `require(module)` could have meant, though it found the file `found`.
    pub(super) fn namesakes(&self, module: &str, found: &Path) -> Vec<usize> {
        let stem = module.replace('.', "/");
        let endings = [format!("{stem}.lua"), format!("{stem}/init.lua")];
        let own = self.index_of(found);
        let fits = |&index: &usize| endings.iter().any(|ending| self.job.work.targets[index].path.ends_with(ending));
        (0..self.job.work.targets.len()).filter(fits).filter(|&index| Some(index) != own).collect()
    }

    pub(super) fn chunks(&self, target: usize) -> Vec<Vec<u8>> {
        self.states.borrow()[target].chunks.clone()
    }

    /// True the first time.
    pub(super) fn mark_read(&self, target: usize) -> bool {
        !std::mem::replace(&mut self.states.borrow_mut()[target].was_read, true)
    }

    pub(super) fn is_any_read(&self) -> bool {
        self.states.borrow().iter().any(|state| state.was_read)
    }

    /// In a trace it has its marks, and in an observation its calls of the observer.
    pub(super) fn compile_original(&self, lua: &Lua, target: usize, chunk: &[u8]) -> mlua::Result<Function> {
        match &self.job.work.task {
            Task::Trace { marked, .. } => compile(lua, &marked[target].text, chunk),
            Task::Observe(versions) => compile(lua, &versions[target], chunk),
            Task::Survey | Task::Report | Task::Fork(_) => compile(lua, &self.job.work.targets[target].text, chunk),
        }
    }

    /// Remembers a load of the original.
    pub(super) fn keep(&self, target: usize, chunk: &[u8], original: &Function) {
        self.add_chunk(target, chunk);
        let Task::Fork(batch) = &self.job.work.task else { return };
        let state = &mut self.states.borrow_mut()[target];
        let has_patches = batch.patches.values().any(|compiled| compiled.patch.target == target);
        if has_patches && state.kept.len() < self.job.work.targets[target].most_swapped() {
            state.kept.push(original.clone());
        } else {
            state.lost_a_load = true;
        }
    }

    fn add_chunk(&self, target: usize, chunk: &[u8]) {
        let chunks = &mut self.states.borrow_mut()[target].chunks;
        if !chunks.iter().any(|known| known == chunk) {
            chunks.push(chunk.to_owned());
        }
    }

    pub(super) fn load_patched(&self, lua: &Lua, compiled: &CompiledPatch, chunk: &[u8]) -> mlua::Result<Function> {
        self.add_chunk(compiled.patch.target, chunk);
        let target = &self.job.work.targets[compiled.patch.target];
        match &compiled.whole_file {
            Some(bytecode) if target.chunk.as_deref() == Some(chunk) => load(lua, bytecode),
            _ => compile(lua, &compiled.patch.apply(&target.text), chunk),
        }
    }

    /// Turns every copy of the patch's target that has loaded into the patched one. False if that cannot be done.
    pub(super) fn swap(&self, lua: &Lua, compiled: &CompiledPatch) -> bool {
        let state = self.states.borrow()[compiled.patch.target].clone();
        let Some(chunk) = state.chunks.first() else { return true };
        let (patched, only) = match &compiled.excerpt {
            Some((index, bytecode)) => (load(lua, bytecode), Some(*index)),
            None => (self.load_patched(lua, compiled, chunk), None),
        };
        let Ok(patched) = patched else { return false };
        !state.lost_a_load && state.kept.iter().all(|loaded| swap::swap(lua, loaded, &patched, only))
    }

    /// `text` with the task's version of a target, or with `patch`, if it holds the code of a target that a test has read.
    pub(super) fn transplant(&self, text: &[u8], chunk: &[u8], patch: Option<&Patch>) -> Option<Vec<u8>> {
        let mut changed: Option<Vec<u8>> = None;
        for (index, target) in self.job.work.targets.iter().enumerate() {
            let so_far = changed.as_deref().unwrap_or(text);
            let carried = match (&self.job.work.task, patch) {
                _ if !self.states.borrow()[index].was_read => continue,
                (Task::Trace { marked, .. }, _) => transplant_marks(&target.text, &marked[index].indices, so_far),
                (Task::Observe(versions), _) => transplant(&target.text, &versions[index], so_far),
                (_, Some(patch)) if patch.target == index => {
                    transplant(&target.text, &patch.apply(&target.text), so_far)
                }
                _ => continue,
            };
            if let Some(text) = carried {
                self.add_chunk(index, chunk);
                changed = Some(text);
            }
        }
        changed
    }
}

fn compile(lua: &Lua, file: &[u8], chunk: &[u8]) -> mlua::Result<Function> {
    let text = lua.load(source::without_preamble(file)).set_mode(ChunkMode::Text);
    heap::as_code(|| text.set_name(String::from_utf8_lossy(chunk)).into_function())
}

fn load(lua: &Lua, bytecode: &[u8]) -> mlua::Result<Function> {
    heap::as_code(|| lua.load(bytecode).set_mode(ChunkMode::Binary).into_function())
}
