//! Makes Lua states whose memory is limited and whose `pairs` order follows from a seed.
//!
//! That order depends on the addresses of objects and on the seed of string hashes. So objects come from an
//! arena at a fixed address, and the seed is written into the state before its first string is made.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use mlua::{Lua, ffi};

use super::{child, meter};
use crate::exec::Cause;

/// Free in practice, and within the smallest address space of 64-bit Linux.
const ARENA_AT: usize = 0x20_0000_0000;
const GRAIN: usize = 16;
/// Larger blocks are arrays and long strings. Their sizes are rounded up to a power of two.
const SMALL: usize = 512;
/// Larger ones still come from `malloc`, whose scattered writes make a fork copy many pages.
const LARGE: usize = 64 << 10;
const CLASSES: usize = SMALL / GRAIN + (LARGE / SMALL).ilog2() as usize + 1;
/// Copying this many bytes counts as a step, so that a loop which grows a string runs out of steps soon.
const BYTES_PER_STEP: usize = 256;

/// The offset of `seed` in `global_State`. Lua 5.1 has no such seed, and LuaJIT's cannot be set.
const SEED_AT: Option<usize> = match (cfg!(feature = "lua54"), cfg!(feature = "lua53")) {
    _ if size_of::<usize>() != 8 => None,
    (true, _) => Some(96),
    (_, true) => Some(80),
    _ => None,
};

static ARENA: AtomicPtr<u8> = AtomicPtr::new(null_mut());

struct Heap {
    next: *mut u8,
    end: *mut u8,
    /// For each size, a list linked through the blocks' first word.
    free: [*mut u8; CLASSES],
    used: usize,
    limit: usize,
    seeding: Seeding,
}

enum Seeding {
    Waiting(u32),
    /// The first block holds the `global_State`, which Lua fills before it allocates again.
    Block(u32, *mut u8, usize),
    Done,
}

/// A state with all standard libraries. It is never closed: the process ends, or the next state takes its arena.
pub(crate) fn new_state(seed: u32, limit: usize) -> std::io::Result<&'static Lua> {
    let length = limit.saturating_mul(4).clamp(1 << 20, 1 << 36);
    meter::detach();
    let last = ARENA.swap(null_mut(), Relaxed);
    if !last.is_null() {
        // SAFETY: the state in it never runs again, and the meter has let go of it. A process has one limit.
        unsafe { libc::munmap(last.cast(), length) };
    }
    let arena = child::map(ARENA_AT, length, libc::MAP_PRIVATE)?;
    ARENA.store(arena, Relaxed);
    // SAFETY: the offset is within the arena, and the heap is leaked, so it outlives the state.
    unsafe {
        let (next, end) = (arena.add(seed as usize % 256 * GRAIN), arena.add(length));
        let heap = Heap { next, end, free: [null_mut(); _], used: 0, limit, seeding: Seeding::Waiting(seed) };
        let state = ffi::lua_newstate(allocate, Box::into_raw(Box::new(heap)).cast());
        if state.is_null() {
            return Err(std::io::Error::other("Lua refused to start"));
        }
        ffi::luaL_openlibs(state);
        ffi::lua_settop(state, 0);
        meter::attach(state);
        Ok(Lua::get_or_init_from_ptr(state))
    }
}

/// Ends the execution at the limit, because an error could be swallowed by `pcall`.
unsafe extern "C" fn allocate(heap: *mut c_void, block: *mut c_void, old: usize, new: usize) -> *mut c_void {
    // SAFETY: `heap` is the one leaked above. Lua passes a block with the size that it was given, which tells
    // whether it came from the arena.
    unsafe {
        let (heap, block) = (&mut *heap.cast::<Heap>(), block.cast::<u8>());
        let old = if block.is_null() { 0 } else { old };
        heap.used = (heap.used - old).saturating_add(new);
        if heap.used > heap.limit {
            meter::stop(Cause::Memory);
        }
        let moved = heap.take(new);
        if old > 0 {
            if new > 0 {
                moved.copy_from_nonoverlapping(block, old.min(new));
            }
            heap.give(block, old);
        }
        if !matches!(heap.seeding, Seeding::Done) {
            heap.seed(moved, new);
        }
        moved.cast()
    }
}

/// The free list for blocks of this size, and the room that each takes.
fn class(size: usize) -> (usize, usize) {
    if size <= SMALL {
        return (size.div_ceil(GRAIN), size.next_multiple_of(GRAIN));
    }
    let room = size.next_power_of_two();
    (SMALL / GRAIN + (room / SMALL).ilog2() as usize, room)
}

impl Heap {
    unsafe fn take(&mut self, size: usize) -> *mut u8 {
        let (class, room) = class(size);
        if size > SMALL {
            meter::charge((size / BYTES_PER_STEP) as u64);
        }
        // SAFETY: a listed block is free and at least a word long; `next` moves only within the arena.
        let block = unsafe {
            if size == 0 {
                return null_mut();
            } else if size > LARGE {
                libc::malloc(size).cast()
            } else if !self.free[class].is_null() {
                let rest = self.free[class].cast::<*mut u8>().read();
                std::mem::replace(&mut self.free[class], rest)
            } else if self.end.offset_from_unsigned(self.next) >= room {
                let rest = self.next.add(room);
                std::mem::replace(&mut self.next, rest)
            } else {
                null_mut()
            }
        };
        if block.is_null() { meter::stop(Cause::Memory) } else { block }
    }

    unsafe fn give(&mut self, block: *mut u8, size: usize) {
        // SAFETY: the block came from `take` with this size, and Lua is done with it.
        unsafe {
            if size > LARGE {
                libc::free(block.cast());
            } else {
                block.cast::<*mut u8>().write(std::mem::replace(&mut self.free[class(size).0], block));
            }
        }
    }

    #[cold]
    unsafe fn seed(&mut self, block: *mut u8, size: usize) {
        let heap = &raw mut *self as usize;
        self.seeding = match (&self.seeding, SEED_AT) {
            (&Seeding::Waiting(seed), Some(_)) => {
                // SAFETY: the block is new, and is read as words below.
                unsafe { block.write_bytes(0, size) };
                Seeding::Block(seed, block, size)
            }
            (&Seeding::Block(seed, first, size), Some(offset)) => {
                // SAFETY: both accesses are within the first block. The second word of `global_State` is this heap.
                unsafe {
                    let mut starts = (0..size - offset - 4).step_by(8).map(|at| first.add(at));
                    if let Some(global) = starts.find(|start| start.cast::<usize>().add(1).read() == heap) {
                        global.add(offset).cast::<u32>().write(seed);
                    }
                }
                Seeding::Done
            }
            _ => Seeding::Done,
        };
    }
}
