//! Bytes in shared memory, through which a forked child tells its parent what it did, however it dies.

use std::io;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::SeqCst};

use super::memory::{self, Sharing};

/// In bytes, of address space only.
const CAPACITY: usize = 256 << 20;

/// Only raw pointers and atomics reach these pages, so a signal handler that interrupts a write aliases no reference.
#[repr(C)]
struct Pages {
    length: AtomicUsize,
    bytes: [u8; CAPACITY],
}

/// The journal to which this process appends.
static OWN: AtomicPtr<Pages> = AtomicPtr::new(null_mut());

pub(crate) struct Journal(*mut Pages);

/// An entry did not fit, or this process has no journal.
pub(crate) struct Full;

impl Journal {
    pub(crate) fn new() -> io::Result<Self> {
        Ok(Self(memory::reserve(0, size_of::<Pages>(), Sharing::WithForks)?.cast()))
    }

    /// Makes this the journal to which this process and its later forks [`append`].
    pub(crate) fn adopt(&self) {
        OWN.store(self.0, SeqCst);
    }

    /// Gives what has been appended, and empties the journal for the next child.
    pub(crate) fn take(&self) -> Vec<u8> {
        // SAFETY: the pages are never unmapped, and the length is cut to their size.
        unsafe {
            let length = (*self.0).length.swap(0, SeqCst).min(CAPACITY);
            let mut bytes = vec![0; length];
            bytes.as_mut_ptr().copy_from_nonoverlapping((&raw const (*self.0).bytes).cast(), length);
            bytes
        }
    }
}

/// Adds an entry, whole or not at all. A signal handler may call it if it then ends the process: its entry replaces
/// one that it interrupted.
pub(crate) fn append(entry: &[u8]) -> Result<(), Full> {
    let pages = OWN.load(SeqCst);
    if pages.is_null() {
        return Err(Full);
    }
    // SAFETY: the pages are never unmapped, and the entry ends within them.
    unsafe {
        let start = (*pages).length.load(SeqCst);
        let end = start.checked_add(entry.len()).filter(|&end| end <= CAPACITY).ok_or(Full)?;
        let bytes = (&raw mut (*pages).bytes).cast::<u8>();
        bytes.add(start).copy_from_nonoverlapping(entry.as_ptr(), entry.len());
        (*pages).length.store(end, SeqCst);
    }
    Ok(())
}
