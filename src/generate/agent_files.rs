//! The files with which a project steers agents: its own skills, instructions and settings.
//!
//! They stay out of a launch unless the runner asks for them. A team that commits its skill would otherwise have it in
//! the run without the skill too.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use globset::Glob;
use walkdir::WalkDir;

use super::Runner;
use crate::benchset::Benchset;
use crate::files;
use crate::project::ProjectPath;

/// Files and folders, at any depth. Any folder with a `SKILL.md` counts too.
#[rustfmt::skip]
const NAMES: [&str; 29] = [
    ".agents", "AGENTS.md", "AGENTS.override.md", "AGENT.md", "SKILL.md", ".mcp.json",
    ".claude", "CLAUDE.md", "CLAUDE.local.md",
    ".codebuddy", "CODEBUDDY.md", "CODEBUDDY.local.md",
    ".codex",
    ".gemini", "GEMINI.md",
    ".kiro",
    ".opencode", "opencode.json", "opencode.jsonc",
    ".pi",
    ".qwen", "QWEN.md",
    ".cursor", ".cursorrules", ".clinerules", ".windsurf", ".windsurfrules",
    ".github/copilot-instructions.md", ".github/instructions",
];

/// Files and links, never folders.
#[derive(Default)]
pub(crate) struct AgentFiles {
    /// Those that the runner's `agent_files` ask for.
    pub given: BTreeSet<ProjectPath>,
    pub(super) withheld: BTreeSet<ProjectPath>,
}

impl AgentFiles {
    pub(crate) fn find(runner: &Runner, benchset: &Benchset, project: &Path) -> Result<Self> {
        let mut found = Self::default();
        if !runner.opens_files() {
            return Ok(found);
        }
        let glob = |text: &String| Glob::new(text.trim_start_matches("./").trim_end_matches('/'));
        let wanted: Vec<_> = runner.agent_files.iter().map(glob).collect::<Result<_, _>>().context("`agent_files`")?;
        let wanted: Vec<_> = wanted.iter().map(Glob::compile_matcher).collect();

        let mut paths = Vec::new();
        for entry in WalkDir::new(project).into_iter().flatten().filter(|entry| !entry.file_type().is_dir()) {
            paths.push(ProjectPath::from_root(project, entry.path())?);
        }
        // A folder that holds code under test is the project's, whatever else it holds.
        let holds_code = |folder: &Path| benchset.questions.iter().any(|question| question.file.starts_with(folder));
        let skills = paths.iter().filter(|path| path.ends_with("SKILL.md")).filter_map(|path| path.parent());
        let skills: BTreeSet<_> = skills.filter(|folder| !holds_code(folder)).collect();
        let steers = |place: &Path| NAMES.iter().any(|name| place.ends_with(name)) || skills.contains(place);
        for path in paths.iter().filter(|path| path.ancestors().any(|place| steers(place) && !holds_code(place))) {
            let is_wanted = path.ancestors().any(|place| wanted.iter().any(|glob| glob.is_match(place)));
            if is_wanted { &mut found.given } else { &mut found.withheld }.insert(path.clone());
        }

        // A link that is given, such as CLAUDE.md for AGENTS.md, brings what it leads to.
        let root = project.canonicalize()?;
        let targets: Vec<_> = found.given.iter().filter_map(|path| root.join(path).canonicalize().ok()).collect();
        let is_target = |path: &ProjectPath| targets.iter().any(|target| root.join(path).starts_with(target));
        let (linked, withheld): (BTreeSet<_>, _) = found.withheld.into_iter().partition(is_target);
        found.given.extend(linked);
        Ok(Self { withheld, ..found })
    }

    /// A runner's digest with the given files in it, since they steer the generator as the runner does.
    pub(crate) fn add_to_digest(&self, digest: &str, project: &Path) -> Result<String> {
        let mut digest = digest.to_owned();
        for path in self.given.iter().filter(|path| project.join(path).is_file()) {
            digest = files::digest([digest, path.to_string(), files::read_text(&project.join(path))?]);
        }
        Ok(digest)
    }

    /// Removes the withheld files from a copy of the project, with the folders that this leaves empty.
    pub(super) fn withhold(&self, copy: &Path) -> Result<()> {
        for path in &self.withheld {
            fs::remove_file(copy.join(path))?;
            for folder in path.ancestors().skip(1).filter(|folder| folder.file_name().is_some()) {
                // This fails on a folder that still holds something.
                let _ = fs::remove_dir(copy.join(folder));
            }
        }
        Ok(())
    }
}
