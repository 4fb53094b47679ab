//! A skill: a folder of prompts that steers the agent.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::benchset::yaml;
use crate::exec::{Exclude, Tree};
use crate::files;

pub(crate) struct Skill {
    pub name: String,
    pub digest: String,
    /// Made once, so that edits to the skill during a long run change nothing.
    copy: Tree,
}

#[derive(serde::Deserialize)]
struct FrontMatter {
    name: String,
}

impl Skill {
    pub(crate) fn open(folder: &Path) -> Result<Self> {
        let has_files = folder.read_dir().is_ok_and(|mut entries| entries.next().is_some());
        ensure!(
            has_files,
            "the skill {} is no folder with files; give the one that holds its SKILL.md",
            folder.display()
        );
        let copy = Tree::copy(folder, &Exclude::default())?;
        let text = files::read_text(&folder.join("SKILL.md")).unwrap_or_default();
        let front =
            text.strip_prefix("---").and_then(|rest| yaml::from_text::<FrontMatter>(rest.split("\n---").next()?).ok());
        let named =
            front.map(|front| front.name).filter(|name| !name.contains('/') && name.starts_with(char::is_alphanumeric));
        let name =
            named.unwrap_or(folder.canonicalize()?.file_name().unwrap_or_default().to_string_lossy().into_owned());
        Ok(Self { name, digest: Exclude::default().digest(copy.path())?, copy })
    }

    pub(super) fn install(&self, to: &Path) -> Result<()> {
        Tree::copy_to(self.copy.path(), to)
    }

    /// Its Markdown and text files in one, `SKILL.md` first, for a model that cannot open files.
    pub(super) fn text(&self) -> Result<String> {
        let mut paths = Exclude::default().walk(self.copy.path())?;
        paths.retain(|path| path.extension().is_some_and(|end| end == "md" || end == "txt"));
        paths.sort_by_key(|path| path != Path::new("SKILL.md"));
        let part = |path: &_| {
            Ok(format!("# {}\n\n{}\n", Path::display(path), files::read_text(&self.copy.path().join(path))?))
        };
        paths.iter().map(|path| part(path)).collect()
    }
}
