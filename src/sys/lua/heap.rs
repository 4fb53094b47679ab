//! The allocator of the Lua state. It limits memory, makes the order of `pairs` follow from a seed, and keeps the code
//! under test apart from the tests' data.
//!
//! The order of `pairs` depends on the addresses of objects and on the seed of string hashes. So objects come from an
//! arena at a fixed address, and the seed is written into the state before its first string is made.
//!
//! What is allocated while the code under test is compiled goes to a second arena. So neither the addresses nor the
//! count of the tests' own data tell how large a mutant's code is.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::meter::{self, Limit};
use crate::sys::linux::memory::{self, Sharing};

/// Free in practice, and within the smallest address space of 64-bit Linux.
const ARENAS_AT: usize = 0x20_0000_0000;
/// The size of small blocks is a multiple of this, and so is every address.
const GRAIN: usize = 16;
/// Larger blocks are arrays and long strings. Their sizes are rounded up to a power of two.
const SMALL: usize = 512;
/// Larger blocks still come from `malloc`, which can give their pages back.
const LARGE: usize = 64 << 10;
const SIZE_CLASSES: usize = SMALL / GRAIN + (LARGE / SMALL).ilog2() as usize + 1;
/// In bytes. Most of the code is held for the tool's own swaps, so it does not count towards the tests' limit.
const MOST_CODE: usize = 512 << 20;
/// Beyond this many bytes, data is on huge pages. Most executions stay below it, and would only pay for clearing them.
const HUGE_FROM: usize = 2 << 20;
/// Copying this many bytes counts as a step, so that a loop which grows a string runs out of steps soon.
const BYTES_PER_STEP: usize = 256;

/// The offset of `seed` in `global_State`. Lua 5.5 is given its seed, 5.1 has none, and LuaJIT's cannot be set.
const SEED_OFFSET: Option<usize> = if size_of::<usize>() != 8 {
    None
} else if cfg!(feature = "lua54") {
    Some(96)
} else if cfg!(feature = "lua53") {
    Some(80)
} else {
    None
};

#[derive(Clone, Copy)]
#[repr(usize)]
enum Region {
    Data,
    Code,
}

static IS_COMPILING: AtomicBool = AtomicBool::new(false);
/// The bytes in use, by region.
static USED: [AtomicUsize; 2] = [AtomicUsize::new(0), AtomicUsize::new(0)];

/// The bytes that the state uses, less those of the code under test.
pub(crate) fn data_bytes() -> usize {
    USED[Region::Data as usize].load(Relaxed)
}

/// Calls `compile`, and counts what it allocates as code under test.
pub(crate) fn as_code<T>(compile: impl FnOnce() -> T) -> T {
    let before = IS_COMPILING.swap(true, Relaxed);
    let compiled = compile();
    IS_COMPILING.store(before, Relaxed);
    compiled
}

struct Heap {
    /// By region.
    arenas: [Arena; 2],
    /// Of the data, in bytes.
    limit: usize,
    seeding: Seeding,
}

struct Arena {
    start: *mut u8,
    /// The first byte that was never handed out.
    next: *mut u8,
    end: *mut u8,
    /// For each size class, a list that is linked through the blocks' first word.
    free: [*mut u8; SIZE_CLASSES],
}

enum Seeding {
    BeforeFirstBlock {
        seed: u32,
    },
    /// The first block holds the `global_State`, which Lua fills before it allocates again.
    AfterFirstBlock {
        seed: u32,
        block: *mut u8,
        size: usize,
    },
    Done,
}

/// Makes the value that [`allocate`] takes as its first argument.
pub(super) fn create(seed: u32, limit: usize) -> std::io::Result<*mut c_void> {
    let length = limit.clamp(1 << 20, 1 << 35);
    let start = memory::reserve(ARENAS_AT, 2 * length, Sharing::Private)?;
    memory::prefer_huge_pages(start.wrapping_add(HUGE_FROM), length.saturating_sub(HUGE_FROM));
    let arena = |start: *mut u8| {
        // Addresses differ from seed to seed, as they would from run to run.
        let next = start.wrapping_add(seed as usize % 256 * GRAIN);
        Arena { start, next, end: start.wrapping_add(length), free: [null_mut(); _] }
    };
    let arenas = [arena(start), arena(start.wrapping_add(length))];
    let heap = Heap { arenas, limit, seeding: Seeding::BeforeFirstBlock { seed } };
    Ok(Box::into_raw(Box::new(heap)).cast())
}

/// Lua's `lua_Alloc`. At the limit it ends the execution, because an error could be swallowed by `pcall`.
///
/// # Safety
///
/// `heap` is from [`create`] and is used by one thread. `block` is null, or is from this function with the size `old`.
pub(super) unsafe extern "C" fn allocate(heap: *mut c_void, block: *mut c_void, old: usize, new: usize) -> *mut c_void {
    let block = block.cast::<u8>();
    let old = if block.is_null() { 0 } else { old };
    // SAFETY: the caller vouches for the heap and the block. The new block has `new` bytes, and is another one.
    unsafe {
        let heap = &mut *heap.cast::<Heap>();
        let region = heap.region_of(block);
        let used = (USED[region as usize].load(Relaxed) - old).saturating_add(new);
        USED[region as usize].store(used, Relaxed);
        match region {
            Region::Data if used > heap.limit => meter::stop(Limit::Memory),
            Region::Code if used > MOST_CODE => meter::stop(Limit::MachineMemory),
            _ => {}
        }
        if old > LARGE && new > LARGE {
            return resize_large(block, new).cast();
        }
        let moved = if new == 0 { null_mut() } else { heap.take(region, new) };
        if old > 0 && new > 0 {
            moved.copy_from_nonoverlapping(block, old.min(new));
        }
        if old > 0 {
            heap.arenas[region as usize].give_back(block, old);
        }
        if !matches!(heap.seeding, Seeding::Done) {
            heap.seed(moved, new);
        }
        moved.cast()
    }
}

/// Resizes a block from `malloc`, which can move its pages instead of copying them.
///
/// # Safety
///
/// `block` is from [`Heap::take`] with a size above [`LARGE`], and is not used again.
unsafe fn resize_large(block: *mut u8, size: usize) -> *mut u8 {
    meter::charge((size / BYTES_PER_STEP) as u64);
    // SAFETY: the block follows its header, which moves with it.
    unsafe {
        let header = libc::realloc(block.sub(GRAIN).cast(), GRAIN + size).cast::<u8>();
        if header.is_null() {
            meter::stop(Limit::MachineMemory);
        }
        header.add(GRAIN)
    }
}

/// The free list for blocks of this size, and the room that each takes.
fn size_class(size: usize) -> (usize, usize) {
    if size <= SMALL {
        return (size.div_ceil(GRAIN), size.next_multiple_of(GRAIN));
    }
    let room = size.next_power_of_two();
    (SMALL / GRAIN + (room / SMALL).ilog2() as usize, room)
}

impl Heap {
    /// The region of a block, which it keeps when it grows; for null, that of a new block.
    ///
    /// # Safety
    ///
    /// `block` is null or from [`Self::take`].
    unsafe fn region_of(&self, block: *mut u8) -> Region {
        if block.is_null() {
            if IS_COMPILING.load(Relaxed) { Region::Code } else { Region::Data }
        } else if self.arenas[Region::Data as usize].holds(block) {
            Region::Data
        } else if self.arenas[Region::Code as usize].holds(block) {
            Region::Code
        } else {
            // SAFETY: `take` wrote the region before each block that is in no arena.
            unsafe { block.sub(GRAIN).cast::<Region>().read() }
        }
    }

    fn take(&mut self, region: Region, size: usize) -> *mut u8 {
        if size > SMALL {
            meter::charge((size / BYTES_PER_STEP) as u64);
        }
        // Free lists never merge, so an arena can be full far below the limit. Then `malloc` serves small blocks too.
        if size <= LARGE
            && let Some(block) = self.arenas[region as usize].take(size)
        {
            return block;
        }
        // SAFETY: the header is written within the new allocation, whose size the limit keeps from overflowing.
        unsafe {
            let header = libc::malloc(GRAIN + size).cast::<u8>();
            if header.is_null() {
                meter::stop(Limit::MachineMemory);
            }
            header.cast::<Region>().write(region);
            header.add(GRAIN)
        }
    }

    /// # Safety
    ///
    /// `block` is the one of `size` bytes that was allocated last, and Lua has not seen it yet.
    #[cold]
    unsafe fn seed(&mut self, block: *mut u8, size: usize) {
        let own_address = &raw mut *self as usize;
        self.seeding = match (&self.seeding, SEED_OFFSET) {
            (&Seeding::BeforeFirstBlock { seed }, Some(_)) => {
                // SAFETY: the block is new. It is zeroed because it is read as words below.
                unsafe { block.write_bytes(0, size) };
                Seeding::AfterFirstBlock { seed, block, size }
            }
            (&Seeding::AfterFirstBlock { seed, block, size }, Some(offset)) => {
                // SAFETY: both accesses are within the first block. The second word of `global_State` is this heap.
                unsafe {
                    let mut starts = (0..size - offset - 4).step_by(8).map(|at| block.add(at));
                    if let Some(global) = starts.find(|start| start.cast::<usize>().add(1).read() == own_address) {
                        global.add(offset).cast::<u32>().write(seed);
                    }
                }
                Seeding::Done
            }
            _ => Seeding::Done,
        };
    }
}

impl Arena {
    fn holds(&self, block: *mut u8) -> bool {
        (self.start..self.end).contains(&block)
    }

    /// `None` if the arena is full.
    fn take(&mut self, size: usize) -> Option<*mut u8> {
        let (class, room) = size_class(size);
        let listed = self.free[class];
        if !listed.is_null() {
            // SAFETY: a listed block is free, and its first word is the next one of the list.
            self.free[class] = unsafe { listed.cast::<*mut u8>().read() };
            return Some(listed);
        }
        if self.end.addr() - self.next.addr() < room {
            return None;
        }
        let block = self.next;
        self.next = block.wrapping_add(room);
        Some(block)
    }

    /// # Safety
    ///
    /// `block` is from [`Heap::take`] with this region and size, and is not used again.
    unsafe fn give_back(&mut self, block: *mut u8, size: usize) {
        // SAFETY: a block in the arena has room for a word, and any other follows its header from `malloc`.
        unsafe {
            if self.holds(block) {
                let (class, _) = size_class(size);
                block.cast::<*mut u8>().write(self.free[class]);
                self.free[class] = block;
            } else {
                libc::free(block.sub(GRAIN).cast());
            }
        }
    }
}
