//! What a run measured, as `summary.json` and `attempts.csv` hold it.

mod detail;
mod folder;
mod manifest;
mod question;
mod replace;
mod stored;
mod table;
mod write;

use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use detail::Detail;
pub(crate) use folder::Folder;
pub(super) use folder::{Lock, Stage};
pub(super) use manifest::Digests;
pub(crate) use manifest::{Manifest, Shard};
pub(crate) use question::{MutantRecord, QuestionRecord};

use super::{Figures, Interval, Measure};
use crate::benchset::yaml::Format;
use crate::benchset::{Answer, answer_digest};
use crate::exec::{Coverage, Verdict};
use crate::files;
use crate::generate::Audit;
use crate::grade::{Grade, Outcome};
use crate::mutate::MutantId;
use crate::stats::{Rate, Sample};
use stored::SummaryFile;

const SUMMARY: &str = "summary.json";

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum RunStatus {
    Complete,
    Incomplete,
    DryRun,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Run {
    /// As the user called it.
    pub name: String,
    /// Where its attempts are stored, if it was read from there.
    pub folder: Option<Folder>,
    /// Whether the folder holds only the summary and the answers.
    pub baseline: bool,
    /// A bare `attempts.csv` has none, and of its questions only the ids.
    pub manifest: Option<Manifest>,
    pub questions: Vec<QuestionRecord>,
    /// In the order of the questions, and then by number.
    pub attempts: Vec<Attempt>,
    /// The calibration answers that were taken out of `attempts` for a comparison.
    pub left_out: Vec<Attempt>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Attempt {
    pub question: String,
    /// From 1.
    pub attempt: u32,
    pub outcome: Outcome,
    pub killed: usize,
    /// How many its score is over: all of the question's, less the unjudged ones.
    pub mutants: usize,
    pub kills: Vec<MutantId>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unjudged: Vec<MutantId>,
    pub flaky: usize,
    pub coverage: Option<Coverage>,
    /// Whether the launch finished, so that its answer is stored.
    pub answered: bool,
    /// Of its answer.
    #[serde(default)]
    pub digest: Option<String>,
    /// Whether its answer took part in choosing the mutants, and so scores too low.
    #[serde(default)]
    pub calibration: bool,
    /// A bare table has none, nor does a baseline of format 1 until it is regraded.
    #[serde(default)]
    pub detail: Option<Detail>,
    pub audit: Audit,
}

impl Attempt {
    /// Without a grade, its outcome is `infra-error`.
    pub(super) fn new(
        question: &QuestionRecord,
        number: u32,
        grade: Option<&Grade>,
        answer: Option<&Answer>,
        audit: Audit,
    ) -> Self {
        let mutants_where =
            |wanted: fn(&Verdict) -> bool| grade.map_or(Vec::new(), |grade| grade.mutants_where(wanted));
        let kills = mutants_where(Verdict::is_kill);
        let unjudged = mutants_where(|verdict| !verdict.is_judged());
        let digest = answer.and_then(|answer| Self::digest_of(answer, &audit));
        Self {
            question: question.id.clone(),
            attempt: number,
            outcome: grade.map_or(Outcome::InfraError, |grade| grade.outcome),
            killed: kills.len(),
            mutants: question.mutants.len() - unjudged.len(),
            kills,
            unjudged,
            flaky: mutants_where(|verdict| *verdict == Verdict::Flaky).len(),
            coverage: grade.and_then(|grade| grade.coverage),
            answered: answer.is_some(),
            calibration: digest.as_ref().is_some_and(|digest| question.calibration.contains(digest)),
            digest,
            detail: grade.zip(answer).map(|(grade, answer)| Detail::of(grade, answer)),
            audit,
        }
    }

    /// All empty answers are alike, so one is known by how long its launch took. Were it not, leaving out calibration
    /// answers would keep their zeros.
    pub(crate) fn digest_of(answer: &Answer, audit: &Audit) -> Option<String> {
        if answer.values().all(|bytes| bytes.trim_ascii().is_empty()) {
            return audit.seconds.map(|seconds| files::digest([seconds.to_string()]));
        }
        Some(answer_digest(answer))
    }

    /// How many mutants its question has.
    pub(crate) fn planted(&self) -> usize {
        self.mutants + self.unjudged.len()
    }

    /// What could not be measured has none.
    pub(crate) fn score(&self) -> Option<Rate> {
        self.outcome.score(self.killed, self.mutants)
    }

    /// Its score without its red and unsteady tests.
    pub(crate) fn green_score(&self) -> Option<Rate> {
        match self.outcome {
            Outcome::RunFailed | Outcome::Unstable => self.detail.as_ref()?.green_score,
            _ => self.score(),
        }
    }

    /// Whether it passed the gates, and has a verdict on this mutant that is no kill.
    pub(crate) fn misses(&self, mutant: &MutantId) -> bool {
        self.outcome == Outcome::Scored && !self.kills.contains(mutant) && !self.unjudged.contains(mutant)
    }
}

impl Run {
    pub(super) fn new(manifest: Manifest, questions: Vec<QuestionRecord>) -> Self {
        Self { manifest: Some(manifest), questions, ..Self::default() }
    }

    /// Reads a run folder, a baseline, a `summary.json` or a bare `attempts.csv`.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let is_inside = path.ends_with(SUMMARY) || path.ends_with(table::NAME);
        Folder(if is_inside { path.with_file_name("") } else { path.to_owned() }).finish_replacing()?;
        let inside = [SUMMARY, table::NAME].map(|name| path.join(name)).into_iter().find(|file| file.exists());
        let name = path.display().to_string();
        ensure!(!path.is_dir() || inside.is_some(), "{name} is not a run: it holds no {SUMMARY} or {}", table::NAME);
        let file = inside.unwrap_or(path.to_owned());
        // A table does not tell of the attempts that it lacks, so an unfinished run is read through its summary.
        if file.ends_with(table::NAME)
            && let Ok(run) = Self::read(&file.with_file_name(SUMMARY))
            && run.status() == RunStatus::Incomplete
        {
            return Ok(Self { name, ..run });
        }
        let mut run = if file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json")) {
            let SummaryFile { baseline, manifest, questions, attempts, .. } = write::read_summary(&file)?;
            let folder = file.ends_with(SUMMARY).then(|| Folder(file.with_file_name("")));
            Self { name, folder, baseline, manifest, questions, attempts, left_out: Vec::new() }
        } else {
            Self { name, ..table::read(&file)? }
        };
        // A run that was killed has finished more than its summary knows.
        let has_attempts = run.folder.as_ref().is_some_and(Folder::has_attempts);
        if run.status() == RunStatus::Incomplete && !run.baseline && has_attempts {
            run.refresh()?;
        }
        run.check().map_err(|error| error.context(format!("{} is damaged", file.display())))?;
        run.add_details();
        Ok(run)
    }

    /// A summary may be older than [`Detail`], while its folder has the grades that tell most of it.
    fn add_details(&mut self) {
        let Some(folder) = &self.folder else { return };
        for attempt in self.attempts.iter_mut().filter(|attempt| attempt.detail.is_none()) {
            let grade = folder.grade(&attempt.question, attempt.attempt).ok().flatten();
            attempt.detail = grade.and_then(|grade| Some(Detail::of(&grade, &folder.answer(attempt).ok()?)));
        }
    }

    /// The run as it is compared: without the answers that chose the key.
    pub(crate) fn without_calibration(self) -> Self {
        let (left_out, attempts) = self.attempts.into_iter().partition(|attempt| attempt.calibration);
        Self { left_out, attempts, ..self }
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
    pub(crate) fn stored(&self) -> Result<(&Manifest, &Folder)> {
        let stored = self.manifest.as_ref().zip(self.folder.as_ref());
        stored.ok_or_else(|| anyhow::anyhow!("{} has no stored answers; give a run folder or a baseline", self.name))
    }

    /// Takes the attempts from the folder's own records.
    pub(super) fn refresh(&mut self) -> Result<()> {
        let (_, folder) = self.stored()?;
        let mut attempts = Vec::new();
        for (question, number) in self.slots() {
            attempts.extend(folder.attempt(question, number)?.map(|(_, attempt)| attempt));
        }
        self.attempts = attempts;
        Ok(())
    }

    pub(crate) fn summary(&self) -> serde_json::Value {
        let figures = Figures::of(self);
        serde_json::json!({
            "format": Format,
            "status": self.status(),
            "kill_rate": figures.kill_rate,
            "green_kill_rate": Interval::of_rate(Measure::GreenKillRate.estimate(self).as_ref()),
            "false_alarm_rate": Measure::FalseAlarmRate.estimate(self).map(|estimate| estimate.mean),
            "losses": self.losses(),
            "cut_short": self.cut_short(),
            "baseline": self.baseline,
            "manifest": self.manifest,
            "figures": figures,
            "questions": self.questions,
            "attempts": self.attempts,
        })
    }

    pub(crate) fn k(&self) -> u32 {
        let counts = self.questions.iter().map(|question| self.attempts_at(question).count() as u32);
        let numbers = self.attempts.iter().chain(&self.left_out).map(|attempt| attempt.attempt);
        let most = || counts.chain(numbers).max().unwrap_or(0);
        self.manifest.as_ref().map_or_else(most, |manifest| manifest.k)
    }

    /// Every attempt that a whole run has.
    pub(super) fn slots(&self) -> impl Iterator<Item = (&QuestionRecord, u32)> {
        let k = self.k();
        self.questions.iter().flat_map(move |question| (1..=k).map(move |attempt| (question, attempt)))
    }

    /// The attempts that are this run's to make: those of its shard, or all.
    pub(super) fn share(&self) -> impl Iterator<Item = (&QuestionRecord, u32)> {
        self.manifest.as_ref().and_then(|manifest| manifest.shard).unwrap_or_default().take(self.slots())
    }

    /// Raises `k`, unless it is that high already.
    pub(super) fn grow_to(&mut self, k: u32) {
        self.manifest.iter_mut().for_each(|manifest| manifest.k = manifest.k.max(k));
    }

    /// What its own launches have cost, if any tells.
    pub(crate) fn spent_usd(&self) -> Option<f64> {
        let own = self.attempts.iter().filter(|attempt| !attempt.audit.reused);
        own.filter_map(|attempt| attempt.audit.cost_usd).reduce(|sum, cost| sum + cost)
    }

    pub(crate) fn attempts_at<'a>(&'a self, question: &'a QuestionRecord) -> impl Iterator<Item = &'a Attempt> + Clone {
        self.attempts.iter().filter(|attempt| attempt.question == question.id)
    }

    /// The question's attempts that have a score.
    pub(crate) fn measured<'a>(&'a self, question: &'a QuestionRecord) -> impl Iterator<Item = &'a Attempt> + Clone {
        self.attempts_at(question).filter(|attempt| attempt.score().is_some())
    }

    pub(crate) fn sample(&self, question: &QuestionRecord) -> Option<Sample> {
        Sample::of(self.attempts_at(question).filter_map(Attempt::score))
    }

    pub(crate) fn question(&self, id: &str) -> Option<&QuestionRecord> {
        self.questions.iter().find(|question| question.id == id)
    }

    /// How many attempts have a score, and how many should.
    pub(crate) fn progress(&self) -> (usize, usize) {
        let all = self.questions.len() * self.k() as usize;
        (self.attempts.iter().filter_map(Attempt::score).count(), all.saturating_sub(self.left_out.len()))
    }

    pub(crate) fn status(&self) -> RunStatus {
        match self.progress() {
            (done, all) if done < all || self.questions.is_empty() || self.k() == 0 => RunStatus::Incomplete,
            _ if self.k() == 1 => RunStatus::DryRun,
            _ => RunStatus::Complete,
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
        let lacks = |(question, number): &(&QuestionRecord, u32)| {
            !self.measured(question).any(|attempt| attempt.attempt == *number)
        };
        self.share().filter(lacks).map(|(question, attempt)| format!("{}/{attempt}", question.id)).collect()
    }
}
