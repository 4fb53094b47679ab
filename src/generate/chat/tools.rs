//! The files as the built-in agent sees them: the project, the skill and its own answer.
//!
//! The model's paths are looked up in a list and never opened as given, so none leads out. Its answer stays in memory.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use walkdir::WalkDir;

use super::SHOWN;
use crate::benchset::Answer;
use crate::generate::Generator;
use crate::generate::answer::MOST_FILES;
use crate::generate::workspace::PRELUDE;
use crate::project::{ProjectPath, roles};
use crate::{files, text};

/// Where the skill appears among the project's files.
const SKILL_FOLDER: &str = ".skill";
/// A larger file is neither read nor searched.
const MOST_BYTES: u64 = 8 << 20;
const MOST_MATCHES: usize = 100;
/// In bytes; a longer name could not be stored.
const LONGEST_PATH: usize = 200;

pub(super) struct Files<'a> {
    generator: &'a Generator<'a>,
    /// The project's files, the skill's and the prelude.
    given: BTreeMap<ProjectPath, Given<'a>>,
}

enum Given<'a> {
    /// With its real place.
    File(PathBuf),
    Prelude(&'a [u8]),
}

impl<'a> Files<'a> {
    pub(super) fn open(generator: &'a Generator<'a>) -> Result<Self> {
        let withheld = &generator.agent_files.withheld;
        let mut given = BTreeMap::new();
        let skill = generator.skill.map(|skill| (skill.folder(), SKILL_FOLDER));
        for (folder, shown_at) in [(generator.project, "")].into_iter().chain(skill) {
            let folder = folder.canonicalize()?;
            let may_see = |real: PathBuf| {
                let inside = ProjectPath::from_root(&folder, &real);
                inside.is_ok_and(|path| shown_at == SKILL_FOLDER || !withheld.contains(&path))
            };
            for entry in WalkDir::new(&folder).follow_links(true).into_iter().flatten() {
                if entry.file_type().is_file() && entry.path().canonicalize().is_ok_and(may_see) {
                    let path = ProjectPath::new(shown_at)?.join(&ProjectPath::from_root(&folder, entry.path())?);
                    given.insert(path, Given::File(entry.into_path()));
                }
            }
        }
        if let Some(prelude) = &generator.benchset.prelude {
            given.insert(ProjectPath::new(PRELUDE)?, Given::Prelude(prelude));
        }
        Ok(Self { generator, given })
    }

    /// The skill's `SKILL.md`, and the names of its other files, which the model can read when it needs them.
    pub(super) fn skill_introduction(&self) -> Option<String> {
        let skill = self.generator.skill?;
        let paths = self.given.keys().filter(|path| path.starts_with(SKILL_FOLDER));
        let paths = paths.map(ToString::to_string).collect::<Vec<_>>().join(", ");
        let instructions = skill.instructions.as_deref().unwrap_or_default();
        Some(format!("The skill `{}` has these files: {paths}.\n\n{instructions}", skill.name))
    }

    pub(super) fn is_the_skills(&self, path: &str) -> bool {
        self.generator.skill.is_some() && parse(path).is_ok_and(|path| path.starts_with(SKILL_FOLDER))
    }

    pub(super) fn list(&self, answer: &Answer, folder: &str) -> Result<String> {
        let folder = parse(folder)?;
        let mut names = BTreeSet::new();
        for path in self.under(answer, &folder)? {
            let mut parts = path.strip_prefix(&folder)?.iter();
            let name = parts.next().unwrap_or(path.as_os_str()).to_string_lossy();
            names.insert(format!("{name}{}\n", if parts.next().is_some() { "/" } else { "" }));
        }
        Ok(if names.is_empty() { "The folder is empty.".to_owned() } else { names.into_iter().collect() })
    }

    pub(super) fn search(&self, answer: &Answer, place: &str, wanted: &str) -> Result<String> {
        let wanted = wanted.to_lowercase();
        let mut matches = Vec::new();
        for path in self.under(answer, &parse(place)?)? {
            let Ok(content) = self.text(answer, path) else { continue };
            for (number, line) in (1..).zip(content.lines()).filter(|(_, line)| line.to_lowercase().contains(&wanted)) {
                if matches.len() == MOST_MATCHES {
                    return Ok(matches.concat() + "There are more; narrow the search.");
                }
                matches.push(format!("{path}:{number}: {}\n", text::shorten(line.trim(), 160)));
            }
        }
        Ok(if matches.is_empty() { "No line holds that.".to_owned() } else { matches.concat() })
    }

    pub(super) fn read(&self, answer: &Answer, path: &str, first_line: Option<usize>) -> Result<String> {
        let content = self.text(answer, &parse(path)?)?;
        let mut page = String::new();
        for (number, line) in (1..).zip(content.lines()).skip(first_line.unwrap_or(1).saturating_sub(1)) {
            if !page.is_empty() && page.len() + line.len() > SHOWN {
                return Ok(format!("{page}[The file goes on at line {number}.]"));
            }
            page += &format!("{}\n", text::shorten(line, SHOWN));
        }
        Ok(if page.is_empty() { "[The file ends here.]".to_owned() } else { page })
    }

    /// Refuses whatever would be left out of an answer, so that all that is written is graded.
    pub(super) fn write(&self, answer: &mut Answer, path: &str, content: &str) -> Result<String> {
        let benchset = self.generator.benchset;
        ensure!(path.len() <= LONGEST_PATH && !path.contains(char::is_control), "give a short, plain path");
        let path = parse(path)?;
        let is_lua = roles::role(&path).is_some();
        ensure!(
            is_lua && path.starts_with(&benchset.test_dir),
            "only .lua files in {}/ can be written",
            benchset.test_dir
        );
        let is_taken = self.given.contains_key(&path) || self.generator.project.join(&path).symlink_metadata().is_ok();
        ensure!(!is_taken, "{path} is the project's own; choose a new name");
        let mut others = self.given.keys().chain(answer.keys()).filter(|other| **other != path);
        ensure!(
            !others.any(|other| other.starts_with(&path) || path.starts_with(other)),
            "{path} would make one name both a file and a folder"
        );
        if content.is_empty() {
            answer.remove(&path);
            return Ok(format!("Removed {path}."));
        }
        ensure!(answer.contains_key(&path) || answer.len() < MOST_FILES, "an answer has at most {MOST_FILES} files");
        answer.insert(path.clone(), benchset.encoding.encode(content));
        Ok(format!("Wrote {path}."))
    }

    /// The files at or below `place`. The test folder is there even while it is empty.
    fn under<'b>(&'b self, answer: &'b Answer, place: &ProjectPath) -> Result<Vec<&'b ProjectPath>> {
        let paths: Vec<_> = self.given.keys().chain(answer.keys()).filter(|path| path.starts_with(place)).collect();
        ensure!(!paths.is_empty() || self.generator.benchset.test_dir.starts_with(place), "there is no {place}");
        Ok(paths)
    }

    fn text(&self, answer: &Answer, path: &ProjectPath) -> Result<String> {
        let encoding = self.generator.benchset.encoding;
        if let Some(bytes) = answer.get(path) {
            return Ok(encoding.decode(bytes));
        }
        let real = match self.given.get(path).with_context(|| format!("there is no file {path}"))? {
            Given::File(real) => real,
            Given::Prelude(bytes) => return Ok(encoding.decode(bytes)),
        };
        ensure!(real.metadata()?.len() <= MOST_BYTES, "{path} is too large");
        let content =
            if path.starts_with(SKILL_FOLDER) { files::read_text(real)? } else { encoding.decode(&files::read(real)?) };
        ensure!(!content.contains('\0'), "{path} is not text");
        Ok(content)
    }
}

fn parse(path: &str) -> Result<ProjectPath> {
    ProjectPath::new(path).ok().context("give a path from the project's root, without `..`")
}

/// Models also write a number as a string.
pub(super) fn number(value: &Value) -> Option<usize> {
    value.as_u64().map(|number| number as usize).or_else(|| value.as_str()?.trim().parse().ok())
}
