//! Address space whose pages are taken only as they are written.

use std::io;

pub(in crate::sys) enum Sharing {
    /// A fork gets a copy.
    Private,
    /// A fork writes to the same pages.
    WithForks,
}

/// Asks for huge pages in a range of reserved memory. One fault then does the work of 512.
pub(in crate::sys) fn prefer_huge_pages(start: *mut u8, length: usize) {
    // SAFETY: the advice changes no contents, and fails harmlessly where it does not apply.
    unsafe { libc::madvise(start.cast(), length, libc::MADV_HUGEPAGE) };
}

/// Maps `length` zeroed bytes for the rest of the process's life, at `address` if that is free.
pub(in crate::sys) fn reserve(address: usize, length: usize, sharing: Sharing) -> io::Result<*mut u8> {
    let sharing = match sharing {
        Sharing::Private => libc::MAP_PRIVATE,
        Sharing::WithForks => libc::MAP_SHARED,
    };
    let flags = sharing | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: without MAP_FIXED the address is only a hint, so no mapping is replaced.
    let start = unsafe { libc::mmap(address as *mut _, length, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
    if start == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(start.cast()) }
}
