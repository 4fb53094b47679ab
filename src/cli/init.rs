//! `init`: a new evaluation folder, from the files built into the binary.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use include_dir::{Dir, include_dir};

use super::{Exit, say};
use crate::files;

static FOLDERS: [(&str, Dir); 4] = [
    ("benchsets", include_dir!("$CARGO_MANIFEST_DIR/benchsets")),
    ("mutants", include_dir!("$CARGO_MANIFEST_DIR/mutants")),
    ("runners", include_dir!("$CARGO_MANIFEST_DIR/runners")),
    ("skills", include_dir!("$CARGO_MANIFEST_DIR/skills")),
];

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Make an evaluation folder, with the sample benchset and the runners
    Init {
        #[arg(default_value = ".")]
        dir: PathBuf,
    },
}

impl Command {
    pub(super) fn run(self) -> Result<Exit> {
        let Self::Init { dir } = self;
        let mut wanted = vec![(dir.join("evalsuite.yaml"), &include_bytes!("../../evalsuite.yaml")[..])];
        for (name, folder) in &FOLDERS {
            wanted.extend(
                files::embedded(folder).into_iter().map(|file| (dir.join(name).join(file.path()), file.contents())),
            );
        }
        let is_taken = |path: &Path| path.symlink_metadata().is_ok();
        if let Some((path, _)) = wanted.iter().find(|(path, _)| is_taken(path)) {
            bail!("{} exists already, so nothing was written; give a new folder", path.display());
        }
        wanted.extend(Some((dir.join(".gitignore"), &b"/reports\n"[..])).filter(|(path, _)| !is_taken(path)));
        wanted.iter().try_for_each(|(path, bytes)| files::write(path, bytes))?;
        say(format!(
            "Made an evaluation folder in {}. There, `evalsuite run --k 3` replays the sample's recorded answers.",
            dir.display()
        ));
        Ok(Exit::Done)
    }
}
