//! Which files an execution may touch. The Lua sandbox asks this, and the kernel enforces the same.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Suite;
use crate::project::Mirror;

/// Shared libraries, programs, time zones and locales.
const SYSTEM: [&str; 9] = [
    "/usr",
    "/lib",
    "/lib64",
    "/bin",
    "/etc/ld.so.cache",
    "/etc/alternatives",
    "/etc/localtime",
    "/dev/urandom",
    "/dev/zero",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Read,
    Write,
}

/// All paths are absolute and free of links.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Access {
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
    pub forbidden: Vec<PathBuf>,
    /// A folder of the execution's own, which is empty at its start.
    pub scratch: PathBuf,
    /// The copy in which it runs, if it does.
    pub mirror: Option<Mirror>,
}

impl Access {
    pub(super) fn new(suite: &Suite, mirror: Option<&Mirror>, scratch: &Path) -> Self {
        let setup = &suite.setup;
        let mut readable: Vec<_> = SYSTEM.iter().map(PathBuf::from).collect();
        readable.push(suite.root.clone());
        readable.extend(setup.allow.read.iter().chain(&setup.prelude).cloned());
        readable.extend(setup.module_folders(&suite.root));
        let mut readable = real_paths(&readable);
        let mut writable = real_paths(&setup.allow.write);
        if let Some(mirror) = mirror {
            // A grant of what has a copy is a grant of that copy instead.
            readable.retain(|path| mirror.locate(path).is_none());
            readable.push(mirror.base().to_owned());
            let covered = mirror.originals().into_iter().filter(|original| is_within(original, &writable));
            let granted: Vec<_> = covered.chain(writable.clone()).collect();
            writable.retain(|path| mirror.locate(path).is_none());
            writable.extend(granted.iter().flat_map(|path| mirror.locate_all(path)));
        }
        writable.extend([scratch.to_owned(), "/dev/null".into()]);
        let forbidden = real_paths(&suite.forbidden);
        Self { readable, writable, forbidden, scratch: scratch.to_owned(), mirror: mirror.cloned() }
    }

    /// The path to use for `path`: the same, unless it leads to a file of the user's of which there is a copy.
    pub(super) fn redirect(&self, path: &Path) -> PathBuf {
        let in_copy = |real: PathBuf| self.mirror.as_ref()?.locate(&real).filter(|_| !real.starts_with(&self.scratch));
        let redirected = || {
            let named = with_real_folder(path).unwrap_or_else(|| path.to_owned());
            in_copy(named).or_else(|| in_copy(path.canonicalize().ok()?))
        };
        self.mirror.as_ref().and_then(|_| redirected()).unwrap_or_else(|| path.to_owned())
    }

    /// Whether `text` holds the name of a temporary folder of this execution.
    pub(super) fn is_named_in(&self, text: &str) -> bool {
        let folders = self.scratch.parent().into_iter().chain(self.mirror.as_ref().map(Mirror::base));
        folders.filter_map(|folder| folder.file_name()?.to_str()).any(|name| text.contains(name))
    }

    /// What does not exist and cannot be made is allowed, so that using it fails as usual.
    pub(super) fn allows(&self, path: &Path, mode: Mode) -> bool {
        let real = match (path.canonicalize(), mode) {
            (Ok(real), _) => Some(real),
            (Err(_), Mode::Read) => None,
            (Err(_), Mode::Write) => with_real_folder(path),
        };
        let Some(real) = real else { return true };
        let is_granted = is_within(&real, &self.writable) || mode == Mode::Read && is_within(&real, &self.readable);
        is_granted && !is_within(&real, &self.forbidden)
    }
}

fn is_within(path: &Path, folders: &[PathBuf]) -> bool {
    folders.iter().any(|folder| path.starts_with(folder))
}

fn real_paths(paths: &[PathBuf]) -> Vec<PathBuf> {
    paths.iter().filter_map(|path| path.canonicalize().ok()).collect()
}

/// The path with its folder absolute and free of links. Its last part need not exist, and may be a link.
fn with_real_folder(path: &Path) -> Option<PathBuf> {
    let folder = std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?;
    Some(folder.join(path.file_name()?))
}
