//! A project as it was at a git revision.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::project::TempFolder;

/// Runs git in `folder` and gives what it printed.
pub(crate) fn git(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    finish(Command::new("git").current_dir(folder).args(arguments))
}

fn finish(git: &mut Command) -> Result<Vec<u8>> {
    let output = git.output().context("cannot run git")?;
    ensure!(output.status.success(), "git says: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(output.stdout)
}

/// Gives a temporary folder whose `project` is `folder` at `rev`. The checkout and its index are left alone.
pub(super) fn export(folder: &Path, rev: &str) -> Result<TempFolder> {
    let export = || -> Result<TempFolder> {
        let line = |arguments: &[&str]| {
            Ok::<_, anyhow::Error>(String::from_utf8(git(folder, arguments)?)?.trim_end().to_owned())
        };
        let tree = line(&["rev-parse", "--verify", "--end-of-options", &format!("{rev}:./")])?;
        let history = line(&["rev-parse", "--absolute-git-dir"])?;
        let into = TempFolder::new()?;
        let (project, index) = (into.path().join("project"), into.path().join("index"));
        std::fs::create_dir(&project)?;
        for arguments in [["read-tree", &tree], ["checkout-index", "--all"]] {
            let mut git = Command::new("git");
            git.current_dir(&project)
                .env("GIT_DIR", &history)
                .env("GIT_WORK_TREE", &project)
                .env("GIT_INDEX_FILE", &index);
            finish(git.args(["-c", "core.sparseCheckout=false"]).args(arguments))?;
        }
        Ok(into)
    };
    export().with_context(|| format!("cannot export `{rev}` of {}", folder.display()))
}
