//! Finds what `test` and `mutate` need in a project that has no configuration.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use walkdir::WalkDir;

/// The files that the `script` harness runs: those named, and in folders the Lua files with a test's name.
pub(crate) fn find_scripts(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let usual: Vec<_> = ["test", "tests", "spec"].map(PathBuf::from).into_iter().filter(|at| at.is_dir()).collect();
    let mut scripts = Vec::new();
    for path in if paths.is_empty() { &usual } else { paths } {
        for entry in WalkDir::new(path).follow_links(true).sort_by_file_name() {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().to_lowercase();
            let is_test = name.ends_with(".lua")
                && !name.starts_with('.')
                && ["test", "spec"].iter().any(|word| name.contains(word));
            if entry.file_type().is_file() && (is_test || entry.depth() == 0) {
                scripts.push(entry.into_path());
            }
        }
    }
    ensure!(!scripts.is_empty(), "found no Lua file with `test` or `spec` in its name; name the test scripts");
    Ok(scripts)
}

/// What one's own tests may read outside `root`: the checkout around it, and the folders on the module paths.
pub(crate) fn ambient_folders<'a>(root: &Path, templates: impl Iterator<Item = &'a String>) -> Vec<PathBuf> {
    let is_path = |name: &str| name.starts_with("LUA_PATH") || name.starts_with("LUA_CPATH");
    let variables = std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_path));
    let lists: Vec<_> = variables.filter_map(|(_, list)| list.into_string().ok()).chain(templates.cloned()).collect();
    let checkout = root.ancestors().find(|folder| folder.join(".git").exists());
    template_folders(root, &lists).chain(checkout.map(Path::to_owned)).collect()
}

/// The folder before the `?` of each template, in lists that may join several with `;`.
pub(super) fn template_folders(root: &Path, lists: &[String]) -> impl Iterator<Item = PathBuf> {
    let folder = |template: &str| Some(root.join(&template[..=template.split('?').next()?.rfind('/')?]));
    lists.iter().flat_map(|list| list.split(';')).filter_map(folder)
}
