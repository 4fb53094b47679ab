//! The one rule for which Lua files are tests, which are their helpers, and which are the project's own code.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use walkdir::{DirEntry, WalkDir};

use super::{Files, ProjectPath};
use crate::files;

/// What busted looks for in a test file's name.
const SPEC: &str = "_spec";
const TEST_FOLDERS: [&str; 3] = ["test", "tests", "spec"];
const INSTALLED_FOLDERS: [&str; 2] = ["lua_modules", "node_modules"];

/// What a file in a folder of tests is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    Test,
    Helper,
}

/// `None` for a file that is not Lua, or is hidden, as editors' and macOS's own files are.
pub(crate) fn role(file: &Path) -> Option<Role> {
    let name = file.file_name()?.to_string_lossy();
    if name.starts_with('.') || !name.ends_with(".lua") {
        None
    } else if name.contains(SPEC) {
        Some(Role::Test)
    } else {
        Some(Role::Helper)
    }
}

/// The helpers in `folder` and below it, by the paths that they have once `folder` is the project's `test_dir`.
pub(crate) fn helpers(folder: &Path, test_dir: &ProjectPath) -> Result<Files> {
    let mut helpers = Files::new();
    for entry in WalkDir::new(folder).follow_links(true).into_iter().flatten() {
        if entry.file_type().is_file() && role(entry.path()) == Some(Role::Helper) {
            let path = test_dir.join(&ProjectPath::from_root(folder, entry.path())?);
            helpers.insert(path, files::read(entry.path())?);
        }
    }
    Ok(helpers)
}

/// The files that the `script` harness runs: those named, and in folders the Lua files with `test` or `spec` in their
/// name. Without paths it looks in the usual folders.
pub(crate) fn scripts(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let usual: Vec<_> = TEST_FOLDERS.into_iter().map(PathBuf::from).filter(|folder| folder.is_dir()).collect();
    let mut scripts = Vec::new();
    for path in if paths.is_empty() { &usual } else { paths } {
        for entry in WalkDir::new(path).follow_links(true).sort_by_file_name() {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().to_lowercase();
            let is_script = role(name.as_ref()).is_some() && (name.contains("test") || name.contains("spec"));
            if entry.file_type().is_file() && (is_script || entry.depth() == 0) {
                scripts.push(entry.into_path());
            }
        }
    }
    ensure!(!scripts.is_empty(), "found no Lua file with `test` or `spec` in its name; name the test scripts");
    Ok(scripts)
}

/// Whether a walk that leaves out hidden files and folders takes this one. It always takes its start.
pub(crate) fn is_visible(entry: &DirEntry) -> bool {
    entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
}

/// Whether a walk over a project's own code should take this file or enter this folder.
///
/// Outside a folder of tests only a name that ends in `_spec` is a test's, since `item_special.lua` is code.
pub(crate) fn is_own_code(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_test = TEST_FOLDERS.contains(&&*name) || name.strip_suffix(".lua").is_some_and(|stem| stem.ends_with(SPEC));
    let is_foreign = INSTALLED_FOLDERS.contains(&&*name) || name.starts_with('.');
    entry.depth() == 0 || !(is_test || is_foreign || leads_into_the_walk(entry))
}

/// The walk meets what such a link leads to anyway.
fn leads_into_the_walk(entry: &DirEntry) -> bool {
    let leads_to = |start: &Path| Some(entry.path().canonicalize().ok()?.starts_with(start.canonicalize().ok()?));
    entry.path_is_symlink() && entry.path().ancestors().nth(entry.depth()).and_then(leads_to) == Some(true)
}
