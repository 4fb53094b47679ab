//! Settings, benchsets and their questions.

mod answer;
pub(crate) mod editing;
mod evaluation;
mod export;
mod file;
pub(crate) mod yaml;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, bail, ensure};

pub(crate) use answer::{Answer, answer_digest, read_answer};
pub(crate) use evaluation::{Evaluation, GateRules, Pins};
pub(crate) use export::git;
pub(crate) use file::{Admission, Question, Rejected};
use file::{File, HarnessName, Root, Words};

use crate::exec::{Harness, Setup, Target};
use crate::mutate;
use crate::project::{ProjectPath, TempFolder};
use crate::source::{self, Function, LogCalls, Source, Span};
use crate::text::{self, Encoding};

#[derive(Clone)]
pub(crate) struct Benchset {
    pub name: String,
    /// Its `benchset.yaml`.
    pub file: PathBuf,
    /// Absolute: the project, or its export.
    pub root: PathBuf,
    /// The project's own folder and the revision that is used, for its history.
    pub checkout: (PathBuf, Option<String>),
    pub setup: Setup,
    /// The keys of `benchset.yaml` that decide a grade, with their defaults, and with paths as they are written.
    pub settings: BTreeMap<String, serde_json::Value>,
    pub lint_command: Option<Vec<String>>,
    pub log_calls: LogCalls,
    pub encoding: Encoding,
    pub test_dir: ProjectPath,
    /// Globs for files that no generator or test sees.
    pub hide: Vec<String>,
    /// The template's text, if the benchset has its own.
    pub prompt: Option<String>,
    /// What the prelude held when the benchset was opened, for generators to read.
    pub prelude: Option<Vec<u8>>,
    pub admission: Admission,
    pub questions: Vec<Question>,
    pub rejected: Vec<Rejected>,
    parsed: Arc<Mutex<HashMap<ProjectPath, Arc<Source>>>>,
    _export: Option<Arc<TempFolder>>,
}

/// A question with its code.
pub(crate) struct QuestionCode {
    pub question: Question,
    pub source: Arc<Source>,
    pub function: Function,
    /// A digest of the function's code, and the tokens that frozen edits count. After a change inside a log call, both
    /// stand for the code as it was frozen.
    pub fingerprint: String,
    pub tokens: Vec<Span>,
    /// Why the file does not load as [`Benchset::loader`] says, once a run has tried that.
    pub load_error: Option<String>,
}

impl Benchset {
    fn load(name: &str, path: &Path) -> Result<Self> {
        let file = yaml::read(path)?;
        Self::new(name, path, file).with_context(|| path.display().to_string())
    }

    fn new(name: &str, path: &Path, mut file: File) -> Result<Self> {
        let folder = path.parent().unwrap_or(path);
        file.lua.as_deref().map(source::require_dialect).transpose()?;
        let timezone = file.timezone.get_or_insert_with(|| "UTC".to_owned()).clone();
        let settings = serde_json::from_value(serde_json::to_value(&file)?)?;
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
        let setup = Setup {
            harness,
            path: file.path,
            cpath: file.cpath,
            prelude: file
                .prelude
                .as_ref()
                .map(open)
                .transpose()
                .context("restore the `prelude`, or take out that setting")?,
            timezone,
            limits: file.limits,
            allow: file.allow,
        };
        setup.check()?;
        let mut ids = HashSet::new();
        for Question { id, .. } in &file.questions {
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
        }
        Ok(Self {
            name: name.to_owned(),
            file: path.to_owned(),
            root,
            checkout: (project, rev),
            prelude: setup.prelude.as_deref().map(crate::files::read).transpose()?,
            setup,
            settings,
            lint_command: file.lint_command.map(Words::split),
            log_calls: LogCalls::new(&file.log_calls)?,
            encoding: file.encoding,
            test_dir: ProjectPath::new(file.test_dir.unwrap_or("spec".into()))?,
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
    pub(crate) fn code(&self, question: &Question, fingerprint: Option<&str>) -> Result<QuestionCode> {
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
        Ok(QuestionCode {
            question: question.clone(),
            fingerprint: function.fingerprint(&source),
            tokens: source.code(function.span).map(|(span, _)| span).collect(),
            load_error: None,
            source,
            function,
        })
    }

    /// What stands before and after the `?` in each place that `require` looks.
    pub(crate) fn module_templates(&self) -> impl Iterator<Item = (&str, &str)> {
        let own = self.setup.path.iter().flat_map(|list| list.split(';'));
        let templates = own.chain(["src/?.lua", "?.lua", "?/init.lua"]);
        templates.filter_map(|template| template.trim_start_matches("./").split_once('?'))
    }

    /// The name by which `require` finds a question's file. A path with a dot in it has none.
    pub(crate) fn module(&self, question: &Question) -> Option<String> {
        let file = question.file.to_string_lossy();
        let name = |(before, after)| file.strip_prefix(before)?.strip_suffix(after);
        let name = self.module_templates().filter_map(name).find(|name| !name.contains('.'))?;
        Some(name.trim_end_matches("/init").replace('/', "."))
    }

    /// The Lua expression that loads a question's file.
    pub(crate) fn loader(&self, question: &Question) -> String {
        match self.module(question) {
            Some(module) => format!("require({})", mutate::quoted(module.as_bytes())),
            None => format!("dofile({})", mutate::quoted(question.file.as_os_str().as_encoded_bytes())),
        }
    }

    /// Where a question's tests go, from the root.
    pub(crate) fn test_file(&self, question: &Question) -> ProjectPath {
        let name = ProjectPath::new(format!("{}_spec.lua", question.id));
        self.test_dir.join(&name.expect("an id has no slash"))
    }
}

impl QuestionCode {
    pub(crate) fn target(&self) -> Target<'_> {
        Target { file: &self.question.file, source: &self.source, function: Some(&self.function) }
    }

    /// The function's lines, as text.
    pub(crate) fn listing(&self, encoding: Encoding) -> String {
        let (head, end) = (self.source.line_start(*self.function.lines.start()), self.function.span.end);
        let text = encoding.decode(self.source.text(self.source.whole_lines(Span { start: head, end })));
        text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n").trim_end().to_owned()
    }
}

/// As `benchset.yaml` has it.
impl Harness {
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Spec => "spec",
            Self::Script => "script",
            Self::Command(_) => "command",
        }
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
