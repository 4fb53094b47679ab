//! What the standard library cannot do with files.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::{MemfdFlags, Mode, OFlags};

/// A file without a name that holds `bytes`, open at its start.
pub(crate) fn in_memory(bytes: &[u8]) -> io::Result<File> {
    let mut file = File::from(rustix::fs::memfd_create("input", MemfdFlags::CLOEXEC)?);
    file.write_all(bytes)?;
    file.rewind()?;
    Ok(file)
}

/// Opens a regular file for reading, unless a link of any kind leads to it. `path` is absolute.
///
/// Another process may be swapping files for links meanwhile, so it is the open file that is judged.
pub(crate) fn open_unlinked(path: &Path) -> Option<File> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(path, flags, Mode::empty()).ok()?);
    let found = file.metadata().ok()?;
    let real = std::fs::read_link(format!("/proc/self/fd/{}", file.as_raw_fd())).ok()?;
    (found.is_file() && found.nlink() == 1 && real == path).then_some(file)
}

/// Makes standard input read nothing, and sends standard output to where standard error goes.
pub(crate) fn merge_output() -> io::Result<()> {
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    Ok(rustix::stdio::dup2_stdout(io::stderr())?)
}

/// Discards what this process prints from now on.
pub(crate) fn discard_output() -> io::Result<()> {
    print_to(&File::options().write(true).open("/dev/null")?)
}

/// Sends what this process prints from now on to `file`.
pub(crate) fn print_to(file: &File) -> io::Result<()> {
    rustix::stdio::dup2_stdout(file)?;
    Ok(rustix::stdio::dup2_stderr(file)?)
}
