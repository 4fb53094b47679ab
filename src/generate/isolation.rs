//! What a generator's program may read and write.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::Generator;
use crate::process;
use crate::sys::linux::confine::{Confinement, around};
use crate::sys::linux::mount::Mount;

const SYSTEM: [&str; 13] = [
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/etc",
    "/etc/resolv.conf",
    "/opt",
    "/nix",
    "/snap",
    "/proc",
    "/sys",
];
const DEVICES: [&str; 8] =
    ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts"];
/// Where the programs of a folder on `PATH` keep the rest of themselves, beside that folder.
const BESIDE_PROGRAMS: [&str; 7] = ["lib", "lib64", "libexec", "versions", "plugins", "ssl", "pyvenv.cfg"];

/// The system, the installed programs and the files that the command names; and to write, only `own`.
pub(super) fn confinement(generator: &Generator, command: &[OsString], own: Vec<PathBuf>) -> Confinement {
    let runner = generator.runner;
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders: Vec<_> = std::env::split_paths(&path).filter(|folder| folder.is_absolute()).collect();
    let beside = folders.iter().flat_map(|folder| BESIDE_PROGRAMS.map(|name| folder.with_file_name(name)));
    let program = folders.iter().find_map(|folder| folder.join(&command[0]).canonicalize().ok());
    let package =
        program.iter().flat_map(|real| real.ancestors()).filter(|folder| folder.ends_with("node_modules")).last();
    let installed = SYSTEM.iter().map(PathBuf::from).chain(beside).chain(package.map(Path::to_owned));
    let mut read = around(&installed.collect::<Vec<_>>(), &[generator.evaluation.to_owned()]);
    read.extend(around(&folders, &[generator.evaluation.join("runners")]));
    // A folder on `PATH` must not open the other attempts' workspaces.
    read.retain(|folder| !std::env::temp_dir().starts_with(folder));

    let named = |paths: &[PathBuf]| paths.iter().map(|path| resolve(path, &runner.folder)).collect::<Vec<_>>();
    let scripts = command.iter().map(PathBuf::from).filter(|word| word.is_absolute() && word.is_file());
    read.extend(scripts.chain(program).chain(named(&runner.read)));
    let write = DEVICES.iter().map(PathBuf::from).chain(own).chain(named(&runner.write)).collect();
    // This program holds the mutator, and the key of the benchset that `init` writes.
    Confinement { read, write, deny: generator.forbidden.iter().cloned().chain(std::env::current_exe()).collect() }
}

/// Lays a folder of the launch's own over `/dev/shm`, which Python's `multiprocessing` needs. The real one stays closed,
/// as other attempts and the user's programs share it.
pub(super) fn own_shared_memory(generator: &Generator, folder: PathBuf) -> Option<Mount> {
    let over = Path::new("/dev/shm").canonicalize().ok()?;
    let would_hide = [&folder, generator.evaluation, &generator.runner.folder].iter().any(|own| own.starts_with(&over));
    (!would_hide && process::can_mount()).then_some(Mount { source: folder, over })
}

fn resolve(path: &Path, folder: &Path) -> PathBuf {
    match path.strip_prefix("~").ok().zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => folder.join(path),
    }
}
