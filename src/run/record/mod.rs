//! What a run measured, as `summary.json` and `attempts.csv` hold it.

mod folder;
mod manifest;
mod table;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

pub(crate) use folder::Folder;
pub(super) use folder::Lock;
pub(super) use manifest::Digests;
pub(crate) use manifest::{Manifest, Shard};

use super::Figures;
use crate::benchset::yaml::Format;
use crate::files;
use crate::generate::Audit;
use crate::grade::{Coverage, Grade, Outcome};
use crate::key::{Entry, Standing};
use crate::mutate::{Mutant, MutantId};
use crate::stats::{Rate, Sample};
use crate::text::Encoding;

const SUMMARY: &str = "summary.json";

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Status {
    Complete,
    Incomplete,
    DryRun,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Run {
    /// As the user called it.
    #[serde(skip)]
    pub name: String,
    /// Where its attempts are stored, if it was read from there.
    #[serde(skip)]
    pub folder: Option<Folder>,
    format: Format,
    /// Whether the folder holds only the summary and the answers.
    #[serde(default)]
    pub baseline: bool,
    /// A bare `attempts.csv` has none, and of its questions only the ids.
    pub manifest: Option<Manifest>,
    pub questions: Vec<Asked>,
    /// In the order of the questions, and then by number.
    pub attempts: Vec<Attempt>,
}

/// A question as it was graded, so that a run can be read without its benchset.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Asked {
    pub id: String,
    pub file: PathBuf,
    pub function: String,
    pub scenario: Option<String>,
    pub archetype: Option<String>,
    pub fingerprint: String,
    /// Of the first line of `source`.
    pub line: u32,
    pub source: String,
    /// Those that count.
    pub mutants: Vec<Fault>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fault {
    pub id: MutantId,
    pub operator: String,
    pub line: u32,
    /// In characters, from 1.
    pub column: usize,
    pub diff: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Attempt {
    pub question: String,
    /// From 1.
    pub attempt: u32,
    pub outcome: Outcome,
    pub killed: usize,
    pub mutants: usize,
    pub kills: Vec<MutantId>,
    pub flaky: usize,
    pub coverage: Option<Coverage>,
    /// Whether the launch finished, so that its answer is stored.
    pub answered: bool,
    pub audit: Audit,
}

impl Fault {
    pub(crate) fn of(mutant: &Mutant, source: &crate::source::Source, encoding: Encoding) -> Self {
        let (line, column) = source.position(mutant.place(source).start, encoding);
        Self {
            id: mutant.id.clone(),
            operator: mutant.operator.clone(),
            line,
            column,
            diff: mutant.diff(source, encoding),
        }
    }
}

impl Asked {
    pub(super) fn of(entry: &Entry, encoding: Encoding) -> Self {
        let (subject, question) = (&entry.subject, entry.subject.question.clone());
        Self {
            id: question.id,
            file: question.file,
            function: question.function,
            scenario: question.scenario,
            archetype: question.archetype,
            fingerprint: subject.function.fingerprint(&subject.source),
            line: *subject.function.lines.start(),
            source: subject.listing(encoding),
            mutants: entry
                .mutants_where(Standing::counts)
                .iter()
                .map(|mutant| Fault::of(mutant, &subject.source, encoding))
                .collect(),
        }
    }
}

impl Attempt {
    pub(super) fn new(question: &Asked, attempt: u32, grade: &Grade, answered: bool, audit: Audit) -> Self {
        let kills: Vec<_> =
            grade.verdicts.iter().filter(|(_, verdict)| verdict.is_kill()).map(|(id, _)| id.clone()).collect();
        Self {
            question: question.id.clone(),
            attempt,
            outcome: grade.outcome,
            killed: kills.len(),
            mutants: question.mutants.len(),
            kills,
            flaky: grade.verdicts.iter().filter(|(_, verdict)| *verdict == crate::grade::Verdict::Flaky).count(),
            coverage: grade.coverage,
            answered,
            audit,
        }
    }

    /// What could not be measured has none.
    pub(crate) fn score(&self) -> Option<Rate> {
        match self.outcome {
            Outcome::InfraError => None,
            Outcome::Scored => Rate::of(self.killed, self.mutants),
            _ => Some(Rate(0.0)),
        }
    }
}

impl Run {
    pub(super) fn new(manifest: Manifest, questions: Vec<Asked>) -> Self {
        Self { manifest: Some(manifest), questions, ..Self::default() }
    }

    /// Reads a run folder, a baseline, a `summary.json` or a bare `attempts.csv`.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let inside = [SUMMARY, table::NAME].map(|name| path.join(name)).into_iter().find(|file| file.exists());
        ensure!(
            !path.is_dir() || inside.is_some(),
            "{} is no run: it holds no {SUMMARY} or {}",
            path.display(),
            table::NAME
        );
        let file = inside.unwrap_or(path.to_owned());
        // A table does not tell of the attempts that it lacks, so an unfinished run is read through its summary.
        let summary = Some(file.with_file_name(SUMMARY)).filter(|_| file.ends_with(table::NAME));
        if let Some(run) =
            summary.and_then(|beside| Self::read(&beside).ok()).filter(|run| run.status() == Status::Incomplete)
        {
            return Ok(Self { name: path.display().to_string(), ..run });
        }
        let is_json = file.extension().is_some_and(|end| end.eq_ignore_ascii_case("json"));
        let mut run = if is_json { files::read_json(&file)? } else { table::read(&file)? };
        run.name = path.display().to_string();
        run.folder = file.ends_with(SUMMARY).then(|| Folder(file.with_file_name("")));
        // A run that was killed has finished more than its summary knows.
        if run.status() == Status::Incomplete && !run.baseline && run.folder.as_ref().is_some_and(Folder::has_attempts)
        {
            run.refresh()?;
        }
        run.check().map_err(|error| error.context(format!("{} is not as evalsuite wrote it", file.display())))?;
        Ok(run)
    }

    /// Ids name folders, and the counts are divided.
    fn check(&self) -> Result<()> {
        let is_plain = |id: &str| !id.contains('/') && !id.starts_with('.');
        ensure!(
            self.folder.is_none() || self.questions.iter().all(|question| is_plain(&question.id)),
            "a question's id is a path"
        );
        ensure!(
            self.attempts.iter().all(|attempt| attempt.killed <= attempt.mutants),
            "an attempt kills more mutants than there are"
        );
        Ok(())
    }

    /// The manifest and the folder, which a command that reads answers needs.
    pub(super) fn stored(&self) -> Result<(&Manifest, &Folder)> {
        let stored = self.manifest.as_ref().zip(self.folder.as_ref());
        stored.ok_or_else(|| anyhow::anyhow!("{} has no stored answers; give a run folder or a baseline", self.name))
    }

    /// Takes the attempts from the folder's own records.
    pub(super) fn refresh(&mut self) -> Result<()> {
        let (_, folder) = self.stored()?;
        let found = self.slots().filter_map(|(question, attempt)| folder.attempt(question, attempt).transpose());
        self.attempts = found.collect::<Result<_>>()?;
        Ok(())
    }

    pub(super) fn write(&mut self) -> Result<()> {
        if let Some(manifest) = &mut self.manifest {
            manifest.models = self
                .attempts
                .iter()
                .filter(|attempt| attempt.answered)
                .flat_map(|attempt| attempt.audit.models.clone())
                .collect();
        }
        let (_, folder) = self.stored()?;
        files::write_json(&folder.0.join(SUMMARY), &self.summary())?;
        files::write(&folder.0.join(table::NAME), table::write(self)?)
    }

    pub(crate) fn summary(&self) -> serde_json::Value {
        let figures = Figures::of(self);
        serde_json::json!({
            "format": self.format,
            "status": self.status(),
            "kill_rate": figures.kill_rate,
            "baseline": self.baseline,
            "manifest": self.manifest,
            "figures": figures,
            "questions": self.questions,
            "attempts": self.attempts,
        })
    }

    pub(crate) fn k(&self) -> u32 {
        let counts = self.questions.iter().map(|question| self.attempts_at(question).count() as u32);
        let most = || counts.chain(self.attempts.iter().map(|attempt| attempt.attempt)).max().unwrap_or(0);
        self.manifest.as_ref().map_or_else(most, |manifest| manifest.k)
    }

    /// Every attempt that a whole run has.
    pub(super) fn slots(&self) -> impl Iterator<Item = (&Asked, u32)> {
        let k = self.k();
        self.questions.iter().flat_map(move |question| (1..=k).map(move |attempt| (question, attempt)))
    }

    pub(crate) fn attempts_at<'a>(&'a self, question: &'a Asked) -> impl Iterator<Item = &'a Attempt> + Clone {
        self.attempts.iter().filter(|attempt| attempt.question == question.id)
    }

    /// The question's attempts that have a score.
    pub(crate) fn measured<'a>(&'a self, question: &'a Asked) -> impl Iterator<Item = &'a Attempt> + Clone {
        self.attempts_at(question).filter(|attempt| attempt.score().is_some())
    }

    pub(crate) fn sample(&self, question: &Asked) -> Option<Sample> {
        Sample::of(self.attempts_at(question).filter_map(Attempt::score))
    }

    pub(crate) fn question(&self, id: &str) -> Option<&Asked> {
        self.questions.iter().find(|question| question.id == id)
    }

    /// How many attempts have a score, and how many should.
    pub(crate) fn progress(&self) -> (usize, usize) {
        (self.attempts.iter().filter_map(Attempt::score).count(), self.questions.len() * self.k() as usize)
    }

    pub(crate) fn status(&self) -> Status {
        match self.progress() {
            (done, all) if done < all || all == 0 => Status::Incomplete,
            _ if self.k() == 1 => Status::DryRun,
            _ => Status::Complete,
        }
    }

    /// What to do about an incomplete run.
    pub(crate) fn next_step(&self) -> String {
        match self.manifest.as_ref().map(|manifest| manifest.shard) {
            Some(Some(Shard { index, count })) => {
                format!("it is shard {index} of {count}, and `merge` puts the shards together")
            }
            Some(None) => "`run --resume` finishes it".to_owned(),
            None => "its table lacks a score for the others".to_owned(),
        }
    }

    /// The attempts of its shard, or of the whole, that have no score, each as `question/attempt`.
    pub(crate) fn missing(&self) -> Vec<String> {
        let shard = self.manifest.as_ref().and_then(|manifest| manifest.shard).unwrap_or_default();
        let lacks =
            |(question, number): &(&Asked, u32)| !self.measured(question).any(|attempt| attempt.attempt == *number);
        shard.take(self.slots()).filter(lacks).map(|(question, attempt)| format!("{}/{attempt}", question.id)).collect()
    }
}
