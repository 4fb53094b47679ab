//! Takes an answer from a workspace, and names each new file that is not part of it.

use std::io::Read;
use std::path::Path;

use walkdir::WalkDir;

use super::Generator;
use super::workspace::PRELUDE;
use crate::benchset::Answer;
use crate::project::ProjectPath;
use crate::project::roles::{self, Role};
use crate::sys::linux::file;

/// An answer's files, test files first; more are left out.
pub(super) const MOST_FILES: usize = 64;
/// How many of the files that are left out for one reason are named.
const MOST_NAMED: usize = 5;

/// The new regular `.lua` files under the test folder, and a warning for each way in which others were left out or cut.
pub(super) fn collect(generator: &Generator, workspace: &Path) -> (Answer, Vec<String>) {
    let Generator { benchset, project, .. } = generator;
    let is_of_interest = |path: &ProjectPath| {
        // Where the test folder is the whole workspace, most files in it have other purposes.
        let is_among_tests = path.starts_with(&benchset.test_dir) && benchset.test_dir.file_name().is_some();
        is_among_tests || path.extension().is_some_and(|ending| ending == "lua")
    };
    let entries = WalkDir::new(workspace).sort_by_file_name().into_iter().flatten();
    let mut new: Vec<_> = entries
        .filter(|entry| !entry.file_type().is_dir())
        .filter_map(|entry| ProjectPath::from_root(workspace, entry.path()).ok())
        .filter(|path| is_of_interest(path) && project.join(path).symlink_metadata().is_err())
        .collect();
    new.retain(|path| benchset.prelude.is_none() || **path != *Path::new(PRELUDE));
    new.sort_by_key(|path| roles::role(path) != Some(Role::Test));

    // One byte over the limit lets the lint gate name it.
    let most_bytes = benchset.setup.limits.test_file_kb.saturating_mul(1024).saturating_add(1);
    let mut answer = Answer::new();
    let mut affected = std::collections::BTreeMap::<_, Vec<_>>::new();
    for path in new {
        let what = if !path.starts_with(&benchset.test_dir) {
            format!("left out of the answer, as it is outside {}/", benchset.test_dir)
        } else if roles::role(&path).is_none() || path.to_str().is_none() {
            "left out of the answer, which takes only plainly named .lua files".to_owned()
        } else if answer.len() == MOST_FILES {
            format!("left out of the answer, which takes only {MOST_FILES} files")
        } else if let Some(bytes) = read(&workspace.join(&path), most_bytes) {
            let is_whole = (bytes.len() as u64) < most_bytes;
            answer.insert(path.clone(), bytes);
            if is_whole {
                continue;
            }
            "cut at the limit `test_file_kb`".to_owned()
        } else {
            "left out of the answer, which takes no links or special files".to_owned()
        };
        affected.entry(what).or_default().push(path.to_string());
    }
    (answer, affected.into_iter().map(|(what, paths)| format!("{what}: {}", name_some(&paths))).collect())
}

/// At most `most_bytes` of a file that is the workspace's own.
fn read(path: &Path, most_bytes: u64) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    file::open_unlinked(path)?.take(most_bytes).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

fn name_some(paths: &[String]) -> String {
    match paths.split_at_checked(MOST_NAMED) {
        Some((named, rest)) if !rest.is_empty() => format!("{} and {} more", named.join(", "), rest.len()),
        _ => paths.join(", "),
    }
}
