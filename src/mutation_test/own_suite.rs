//! A project's own suite: where it runs, and why it is red.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::advice;
use crate::error::Result;
use crate::exec::{Engine, Harness, Location, Original, Setup, Suite};
use crate::project::{Exclude, Files, Snapshot};

const MOST_GAPS_SHOWN: usize = 5;

pub(crate) struct OwnSuite {
    pub suite: Suite,
    /// With one, the suite runs in private copies.
    snapshot: Option<Snapshot>,
}

impl OwnSuite {
    /// For the original alone, which runs in place unless it is a test command.
    pub(crate) fn for_original(suite: Suite) -> Result<Self> {
        let is_command = matches!(suite.setup.harness, Harness::Command(_));
        Self::new(suite, is_command.then(Vec::new))
    }

    pub(super) fn in_place(suite: Suite) -> Self {
        Self { suite, snapshot: None }
    }

    /// For mutants in the files `targets`, which are absolute or from the root.
    pub(super) fn for_mutants(suite: Suite, targets: Vec<PathBuf>) -> Result<Self> {
        let needs_copy = suite.needs_private_copy();
        Self::new(suite, needs_copy.then_some(targets))
    }

    /// `copied` asks for a snapshot, and names further files that it must hold.
    fn new(suite: Suite, copied: Option<Vec<PathBuf>>) -> Result<Self> {
        let Some(files) = copied else { return Ok(Self::in_place(suite)) };
        let mut contents = suite.contents(&Exclude::default());
        contents.files.extend(files.iter().map(|file| suite.root.join(file)));
        // In a linked work tree `.git` is a file, which leads to a history that is not the copy's own.
        contents
            .surroundings
            .extend(checkout(&suite.root).map(|folder| folder.join(".git")).filter(|git| git.is_dir()));
        Ok(Self { snapshot: Some(Snapshot::take(&contents)?), suite })
    }

    pub(super) fn is_copied(&self) -> bool {
        self.snapshot.is_some()
    }

    pub(crate) fn engine(&self) -> Engine<'_> {
        const NO_FILES: &Files = &Files::new();
        let location = self.snapshot.as_ref().map_or(Location::InPlace, |snapshot| Location::Copy(snapshot, NO_FILES));
        Engine { suite: self.suite.clone(), location }
    }

    /// Executes the suite on the code as it is.
    pub(crate) fn original(&self) -> Result<Original> {
        self.engine().original().map_err(|error| advice::on_missing_tests(&self.suite, error))
    }

    /// Leaves tests out until the rest is green, or leaving out more does not help.
    pub(super) fn leave_out_red_tests(&mut self) -> Result<()> {
        while let Original::Red(executions) = self.original()? {
            let left_out = &mut self.suite.selection.left_out;
            let red: BTreeSet<_> =
                executions.into_iter().flat_map(|execution| execution.reds).map(|red| red.test).collect();
            if red.is_subset(left_out) {
                // These are no tests and ran all the same, as the prelude does.
                left_out.retain(|test| !red.contains(test));
                break;
            }
            left_out.extend(red);
        }
        Ok(())
    }

    /// For a suite that is red: if it is green outside its private copy, a sentence that says so.
    pub(crate) fn blame_the_copy(&self) -> Result<Option<String>> {
        let Some(snapshot) = &self.snapshot else { return Ok(None) };
        let suite = Suite { repeats: 1, ..self.suite.clone() };
        let in_place = Engine { suite, location: Location::ShieldedInPlace(snapshot) };
        if let Original::Red(_) = in_place.original()? {
            return Ok(None);
        }
        let mut sentence = format!(
            "the tests are red only in the private copy in which they run, so they need something that it lacks. \
             It holds {}",
            list(&snapshot.pristine().originals())
        );
        if !snapshot.left_out.is_empty() {
            sentence += &format!(", but not {}, which is too large or cannot be read", list(&snapshot.left_out));
        }
        Ok(Some(sentence + ". Name what they need with --lpath, or call evalsuite from a folder that holds it"))
    }

    /// A sentence on what the copy lacks of the folders that it holds. It also stands in for those folders when
    /// [`Self::blame_the_copy`] runs the suite in place, so no execution tells whether that is why a suite is red.
    pub(super) fn gaps_in_the_copy(&self) -> Option<String> {
        let lacking = &self.snapshot.as_ref()?.lacking;
        let shown = lacking.get(..MOST_GAPS_SHOWN).unwrap_or(lacking);
        let rest = if shown.len() < lacking.len() { " and more" } else { "" };
        (!shown.is_empty()).then(|| format!("They ran in a private copy, which lacks {}{rest}", list(shown)))
    }
}

fn list(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ")
}

/// The root of the git repository that holds `root`.
pub(crate) fn checkout(root: &Path) -> Option<&Path> {
    root.ancestors().find(|folder| folder.join(".git").exists())
}

/// What one's own tests may read outside `root`: the checkout around it, and the folders on the environment's paths.
pub(crate) fn ambient_folders(root: &Path) -> Vec<PathBuf> {
    let mut folders: Vec<_> = checkout(root).map(Path::to_owned).into_iter().collect();
    for (name, list) in std::env::vars_os() {
        if name.to_str().is_some_and(|name| name.starts_with("LUA_PATH") || name.starts_with("LUA_CPATH")) {
            folders.extend(Setup::template_folders(root, &list.to_string_lossy()));
        }
    }
    folders
}
