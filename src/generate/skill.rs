//! A skill: a folder of prompts that steers the agent.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::transcript::TranscriptFormat;
use super::{Kind, Runner};
use crate::benchset::yaml;
use crate::files;
use crate::project::{Exclude, TempFolder, copy_folder};

const MAIN_FILE: &str = "SKILL.md";

pub(crate) struct Skill {
    pub name: String,
    pub digest: String,
    /// The text of its `SKILL.md`, if it has one.
    pub(super) instructions: Option<String>,
    /// Made once, so that edits to the skill during a long run change nothing.
    copy: TempFolder,
}

impl Skill {
    pub(crate) fn open(folder: &Path) -> Result<Self> {
        let has_files = folder.read_dir().is_ok_and(|mut entries| entries.next().is_some());
        ensure!(
            has_files,
            "the skill {} is not a folder with files; give the one that holds its SKILL.md",
            folder.display()
        );
        let copy = TempFolder::new()?;
        copy_folder(folder, &Exclude::default(), copy.path())?;
        let digest = Exclude::default().digest(copy.path())?;

        // Agents miss the front matter behind a byte order mark, so they get plain text.
        let main_file = copy.path().join(MAIN_FILE);
        let instructions = files::read_text(&main_file).ok().map(|text| text.replace("\r\n", "\n"));
        if let Some(text) = &instructions {
            files::write(&main_file, text)?;
        }
        let named = instructions.as_deref().and_then(|text| front_matter(text, "name"));
        let named = named.filter(|name| !name.contains('/') && name.starts_with(char::is_alphanumeric));
        let name =
            named.unwrap_or(folder.canonicalize()?.file_name().unwrap_or_default().to_string_lossy().into_owned());
        Ok(Self { name, digest, instructions, copy })
    }

    /// Refuses a skill that this runner's model would never get to see.
    pub(super) fn require_usable(&self, runner: &Runner, prompt: &str) -> Result<()> {
        let name = &self.name;
        let format = runner.transcript;
        if runner.kind == Kind::Chat {
            ensure!(!self.text()?.is_empty(), "the skill `{name}` has no .md or .txt file for the model to read");
            return Ok(());
        }
        // A program of no known format, or one that is told the skill's folder, may read any files.
        let is_handed_over = runner.skill_dir.is_none();
        if format == TranscriptFormat::Text || is_handed_over {
            return Ok(());
        }
        let text = self.instructions.as_deref().with_context(|| format!("the skill `{name}` has no {MAIN_FILE}"))?;
        for key in ["name", "description"].into_iter().filter(|_| format.needs_front_matter()) {
            ensure!(
                front_matter(text, key).is_some(),
                "`{}` passes over the skill `{name}`, as its {MAIN_FILE} has no `{key}` in its front matter; add one",
                runner.name
            );
        }
        let is_withheld =
            front_matter(text, "disable-model-invocation").is_some_and(|value| value.eq_ignore_ascii_case("true"));
        // A prompt can call a skill as a user would, by a command.
        let is_command = |text: &str| text.starts_with(&format!("/{name}"));
        let is_called = is_command(prompt) || runner.command.iter().any(|word| is_command(word));
        ensure!(
            !(is_withheld && format.can_withhold_a_skill()) || is_called,
            "`{}` keeps the skill `{name}` from the model, as its {MAIN_FILE} says `disable-model-invocation`; remove \
             that line",
            runner.name
        );
        Ok(())
    }

    pub(super) fn folder(&self) -> &Path {
        self.copy.path()
    }

    /// Replaces whatever is at `to`, so that no file of an older version is mixed in.
    pub(super) fn install(&self, to: &Path) -> Result<()> {
        if to.symlink_metadata().is_ok() {
            std::fs::remove_dir_all(to)?;
        }
        copy_folder(self.copy.path(), &Exclude::default(), to).map(drop)
    }

    /// Its Markdown and text files in one, `SKILL.md` first, for a model that cannot open files.
    pub(super) fn text(&self) -> Result<String> {
        let mut paths = Exclude::default().walk(self.copy.path())?;
        paths.retain(|path| path.extension().is_some_and(|end| end == "md" || end == "txt"));
        paths.sort_by_key(|path| **path != *Path::new(MAIN_FILE));
        let part =
            |path: &Path| Ok(format!("# {}\n\n{}\n", path.display(), files::read_text(&self.copy.path().join(path))?));
        paths.iter().map(|path| part(path)).collect()
    }
}

/// The value of a key of the front matter. It is read by the line, as agents also take front matter that is not YAML.
fn front_matter(text: &str, key: &str) -> Option<String> {
    let (front, _) = text.strip_prefix("---")?.split_once("\n---")?;
    let value = front.lines().find_map(|line| line.strip_prefix(key)?.trim_start().strip_prefix(':'))?;
    Some(yaml::from_text(value).unwrap_or_else(|_| value.trim().to_owned()))
}
