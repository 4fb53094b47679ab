//! Settings, benchsets and their questions.

mod evaluation;
mod export;
mod file;
pub(crate) mod yaml;

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, bail, ensure};

pub(crate) use evaluation::{Evaluation, GateRules, Noise, Pins};
pub(crate) use export::git;
pub(crate) use file::{Admission, Question, Rejected};
use file::{File, HarnessName, Root, Words};

use crate::exec::{Files, Harness, Setup};
use crate::source::{self, Function, LogCalls, Source};
use crate::text::{self, Encoding};

/// The files of one attempt, by their path from the project's root.
pub(crate) type Answer = Files;

#[derive(Clone)]
pub(crate) struct Benchset {
    pub name: String,
    /// Absolute: the project, or its export.
    pub root: PathBuf,
    /// The project's own folder and the revision that is used, for its history.
    pub checkout: (PathBuf, Option<String>),
    pub setup: Setup,
    pub lint_command: Option<Vec<String>>,
    pub log_calls: LogCalls,
    pub encoding: Encoding,
    /// Relative to the root.
    pub test_dir: PathBuf,
    /// Globs for files that no generator or test sees.
    pub hide: Vec<String>,
    /// The template's text, if the benchset has its own.
    pub prompt: Option<String>,
    pub admission: Admission,
    pub questions: Vec<Question>,
    pub rejected: Vec<Rejected>,
    parsed: Arc<Mutex<HashMap<PathBuf, Arc<Source>>>>,
    _export: Option<Arc<tempfile::TempDir>>,
}

/// A question with its code.
pub(crate) struct Subject {
    pub question: Question,
    pub source: Arc<Source>,
    pub function: Function,
}

impl Benchset {
    fn load(name: &str, path: &Path) -> Result<Self> {
        let file = yaml::read(path)?;
        Self::new(name, path.parent().unwrap_or(path), file).with_context(|| path.display().to_string())
    }

    fn new(name: &str, folder: &Path, mut file: File) -> Result<Self> {
        file.lua.as_deref().map(source::require_dialect).transpose()?;
        let open = |path: &PathBuf| {
            folder.join(path).canonicalize().with_context(|| format!("cannot open {}", path.display()))
        };
        let (project, rev) = match file.root.context("it needs a `root`, the folder of the Lua project")? {
            Root::Folder(path) => (open(&path)?, None),
            Root::Revision { path, rev } => (open(&path)?, rev),
        };
        let export = rev.as_ref().map(|rev| export::export(&project, rev)).transpose()?;
        let root = export.as_ref().map_or(project.clone(), |export| export.path().join("project")).canonicalize()?;
        let harness = match (file.harness, file.test_command) {
            (HarnessName::Spec, None) => Harness::Spec,
            (HarnessName::Script, None) => Harness::Script,
            (HarnessName::Command, Some(words)) => Harness::Command(words.split()),
            _ => bail!("`harness: command` and `test_command` go together; give both or neither"),
        };
        for granted in file.allow.read.iter_mut().chain(&mut file.allow.write) {
            *granted = open(granted)?;
        }
        let (prelude, timezone) =
            (file.prelude.as_ref().map(open).transpose()?, file.timezone.unwrap_or("UTC".to_owned()));
        let setup = Setup {
            harness,
            path: file.path,
            cpath: file.cpath,
            prelude,
            timezone,
            limits: file.limits,
            allow: file.allow,
        };
        setup.check()?;
        let mut ids = HashSet::new();
        for Question { id, file, .. } in &mut file.questions {
            let is_plain =
                id.starts_with(char::is_alphanumeric) && id.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
            ensure!(
                is_plain,
                "the id `{id}` names files, so it takes only letters and digits, and after the first `_`, `-` and `.`"
            );
            ensure!(
                ids.insert(id.parse::<u64>().map_or(id.to_lowercase(), |number| number.to_string())),
                "two questions have the id `{id}`; rename one"
            );
            *file = within_root(file)?;
        }
        Ok(Self {
            name: name.to_owned(),
            root,
            checkout: (project, rev),
            setup,
            lint_command: file.lint_command.map(Words::split),
            log_calls: LogCalls::new(&file.log_calls)?,
            encoding: file.encoding,
            test_dir: within_root(&file.test_dir.unwrap_or("spec".into()))?,
            hide: file.hide,
            prompt: file.prompt.map(|path| crate::files::read_text(&open(&path)?)).transpose()?,
            admission: file.admission,
            questions: file.questions,
            rejected: file.rejected,
            parsed: Arc::default(),
            _export: export.map(Arc::new),
        })
    }

    /// The questions with these ids, or all, in the benchset's order.
    pub(crate) fn select(&self, ids: &[String]) -> Result<Vec<&Question>> {
        let known = || self.questions.iter().map(|question| question.id.as_str());
        if let Some(id) = ids.iter().find(|id| !known().any(|known| known == *id)) {
            bail!("the benchset `{}` has no question `{id}`{}", self.name, text::suggest(id, known()));
        }
        ensure!(
            !self.questions.is_empty(),
            "the benchset `{}` has no `questions`; `bench scan` lists candidates",
            self.name
        );
        Ok(self.questions.iter().filter(|question| ids.is_empty() || ids.contains(&question.id)).collect())
    }

    /// Edits above an anonymous function move its line, so it is first looked for by its `fingerprint`.
    pub(crate) fn subject(&self, question: &Question, fingerprint: Option<&str>) -> Result<Subject> {
        let mut parsed = self.parsed.lock().expect("no holder of the lock panics");
        if !parsed.contains_key(&question.file) {
            let source = Source::read(&self.root.join(&question.file), self.setup.limits.bounds())?;
            parsed.insert(question.file.clone(), Arc::new(source));
        }
        let source = parsed[&question.file].clone();
        let line = question.function.parse::<u32>().ok();
        let same = source
            .functions()
            .iter()
            .filter(|found| line.is_some() && Some(&*found.fingerprint(&source)) == fingerprint);
        let moved = same.min_by_key(|found| line.map(|line| line.abs_diff(*found.lines.start())));
        let function = moved.map_or_else(|| source.function(&question.function), Ok)?.clone();
        Ok(Subject { question: question.clone(), source, function })
    }

    /// Where a question's tests go, from the root.
    pub(crate) fn test_file(&self, question: &Question) -> PathBuf {
        self.test_dir.join(format!("{}_spec.lua", question.id))
    }
}

impl Subject {
    /// The function's lines, as text.
    pub(crate) fn listing(&self, encoding: Encoding) -> String {
        let (head, end) = (self.source.line_start(*self.function.lines.start()), self.function.span.end);
        let text = encoding.decode(self.source.text(self.source.whole_lines(source::Span { start: head, end })));
        text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n").trim_end().to_owned()
    }
}

impl Words {
    fn split(self) -> Vec<String> {
        match self {
            Self::List(words) => words,
            Self::Line(line) => Harness::shell(&line),
        }
    }
}

fn within_root(path: &Path) -> Result<PathBuf> {
    let parts = || path.components().filter(|part| *part != Component::CurDir);
    ensure!(
        parts().all(|part| matches!(part, Component::Normal(_))),
        "{} must be a path within `root`",
        path.display()
    );
    Ok(parts().collect())
}
