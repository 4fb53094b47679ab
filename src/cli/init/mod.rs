//! `init`: a new evaluation folder, for the sample or for a project of one's own.

use std::path::{Path, PathBuf};

use anyhow::Context;
use include_dir::{Dir, include_dir};
use minijinja::value::Serde;
use serde_json::json;

use super::{Exit, say};
use crate::curate::Survey;
use crate::error::{Result, bail};
use crate::files;

const SETTINGS: &str = include_str!("../../../evalsuite.yaml");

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
        /// Make it for this Lua project instead of the sample, with settings proposed from its code
        #[arg(long, value_name = "PATH")]
        project: Option<PathBuf>,
    },
}

/// By their path in the new folder.
type Files = Vec<(PathBuf, Vec<u8>)>;

impl Command {
    pub(super) fn run(self) -> Result<Exit> {
        let Self::Init { dir, project } = self;
        let (mut wanted, next) = match project {
            Some(project) => for_project(&dir, &project)?,
            None => (sample(), "There, `evalsuite run --k 3` replays the sample's recorded answers.".to_owned()),
        };
        let is_taken = |path: &Path| dir.join(path).symlink_metadata().is_ok();
        if let Some((path, _)) = wanted.iter().find(|(path, _)| is_taken(path)) {
            bail!("{} exists already, so nothing was written; give a new folder", dir.join(path).display());
        }
        wanted.extend(
            Some((".gitignore".into(), b"/reports\n".into())).filter(|(path, _): &(PathBuf, _)| !is_taken(path)),
        );
        wanted.iter().try_for_each(|(path, bytes)| files::write(&dir.join(path), bytes))?;
        say(format!("Made an evaluation folder in {}. {next}", dir.display()));
        Ok(Exit::Done)
    }
}

fn sample() -> Files {
    let mut wanted = vec![("evalsuite.yaml".into(), SETTINGS.into())];
    for (name, folder) in &FOLDERS {
        let embedded = files::embedded(folder).into_iter();
        wanted.extend(embedded.map(|file| (Path::new(name).join(file.path()), file.contents().into())));
    }
    wanted
}

/// Gives the files, and what to do next.
fn for_project(dir: &Path, project: &Path) -> Result<(Files, String)> {
    let project = project.canonicalize().with_context(|| format!("cannot open {}", project.display()))?;
    let Survey { path, hide, log_calls } = Survey::of(&project)?;
    let name = project.file_name().map(|name| heck::AsKebabCase(name.to_string_lossy()).to_string());
    let name = name.filter(|name| !name.is_empty()).unwrap_or("project".to_owned());
    let folder = Path::new("benchsets").join(&name);
    std::fs::create_dir_all(dir).with_context(|| format!("cannot make {}", dir.display()))?;
    let root = pathdiff::diff_paths(&project, dir.canonicalize()?.join(&folder)).unwrap_or(project);

    // A JSON string is a YAML string too.
    let quoted = |counts: Vec<(String, usize)>| {
        Vec::from_iter(counts.into_iter().map(|(text, count)| (json!(text).to_string(), count)))
    };
    let values = json!({
        "root": serde_json::to_string(&root)?,
        "path": quoted(path),
        "hide": quoted(Vec::from_iter(hide)),
        "log_calls": quoted(Vec::from_iter(log_calls)),
    });
    let benchset = minijinja::Environment::new().render_str(include_str!("benchset.yaml.jinja"), Serde(values))?;
    let settings =
        SETTINGS.lines().filter(|line| !line.starts_with("# Replays")).map(|line| match line.split(':').next() {
            Some("benchset") => format!("benchset: {}\n", json!(name)),
            Some("runner") => "runner: claude-code\n".to_owned(),
            _ => format!("{line}\n"),
        });

    let launches = |(path, bytes): &(PathBuf, Vec<u8>)| {
        path.parent() == Some(Path::new("runners")) && !String::from_utf8_lossy(bytes).contains("kind: replay")
    };
    let mut wanted: Files = sample().into_iter().filter(launches).collect();
    wanted.push(("evalsuite.yaml".into(), settings.collect::<String>().into()));
    wanted.push((folder.join("benchset.yaml"), benchset.into()));
    let next = format!(
        "There, check the settings in {}/benchset.yaml.\nNext: `evalsuite bench scan --top 16 --add`.",
        folder.display()
    );
    Ok((wanted, next))
}
