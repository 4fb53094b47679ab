//! A run's folder. Each attempt has one of its own, in which `launch.json` is written last and marks it whole.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::stored::{GradeFile, LaunchFile};
use super::write::INPUTS;
use super::{Attempt, QuestionRecord, SUMMARY, table};
use crate::benchset::{Answer, read_answer};
use crate::files;
use crate::generate::Generated;
use crate::grade::{Grade, Outcome};
use crate::project::{self, Exclude, copy_folder};

const LOCK: &str = ".lock";
pub(super) const ATTEMPTS: &str = "attempts";
const RECORDS: [&str; 4] = [SUMMARY, table::NAME, INPUTS, ATTEMPTS];
const LAUNCH: &str = "launch.json";
const GRADE: &str = "grade.json";

#[derive(Clone, Debug)]
pub(crate) struct Folder(pub PathBuf);

/// How far an attempt has come. Only a graded one has a score; a summary calls the others `infra-error`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    LaunchFailed,
    /// Its answer is stored, but grading has not been done, has failed, or was for other mutants.
    Ungraded,
    Graded,
}

/// The right to write a folder, which ends with the process however that ends.
pub(crate) struct Lock {
    path: PathBuf,
    _held: File,
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

impl Folder {
    /// Makes the folder if need be.
    pub(crate) fn lock(&self) -> Result<Lock> {
        let path = self.0.join(LOCK);
        let open = || File::options().create(true).append(true).open(&path);
        let file = fs::create_dir_all(&self.0)
            .and_then(|()| open())
            .with_context(|| format!("cannot write to {}", self.0.display()))?;
        // The last holder may have removed the file between its opening here and its locking.
        let is_mine =
            file.try_lock().is_ok() && path.metadata().ok().map(|found| found.ino()) == Some(file.metadata()?.ino());
        ensure!(is_mine, "another evalsuite is writing to {}; wait for it, or give another --out", self.0.display());
        let lock = Lock { path, _held: file };
        self.finish_replacing()?;
        Ok(lock)
    }

    /// Locks a folder that holds nothing yet.
    pub(crate) fn create(path: &Path) -> Result<(Self, Lock)> {
        let folder = Self(path.to_owned());
        let lock = folder.lock()?;
        ensure!(folder.is_empty(), "{} is not empty; give a new folder", path.display());
        Ok((folder, lock))
    }

    /// But for a lock, or the temporary file of a write that was cut short.
    pub(crate) fn is_empty(&self) -> bool {
        let is_own = |name: &str| name == LOCK || name.starts_with(".tmp");
        self.0.read_dir().into_iter().flatten().flatten().all(|entry| is_own(&entry.file_name().to_string_lossy()))
    }

    /// The absolute paths of what it stores.
    pub(crate) fn records(&self) -> Vec<PathBuf> {
        RECORDS.iter().chain(&["report.html"]).filter_map(|name| self.0.join(name).canonicalize().ok()).collect()
    }

    /// Whether this absolute path is of a file in which some run or baseline is stored.
    pub(crate) fn holds_as_record(path: &Path) -> bool {
        let is_record = |part: &Path| RECORDS.iter().any(|name| part.ends_with(name));
        let is_in_run = |part: &Path| [SUMMARY, table::NAME].iter().all(|name| part.with_file_name(name).exists());
        path.ancestors().any(|part| is_record(part) && is_in_run(part))
    }

    pub(super) fn has_attempts(&self) -> bool {
        self.0.join(ATTEMPTS).is_dir()
    }

    fn of(&self, question: &str, attempt: u32) -> PathBuf {
        self.0.join(ATTEMPTS).join(question).join(attempt.to_string())
    }

    pub(crate) fn store_launch(&self, question: &str, attempt: u32, prompt: &str, generated: &Generated) -> Result<()> {
        let folder = self.of(question, attempt);
        // The record of an earlier launch, which failed, stays until this one's replaces it.
        for entry in folder.read_dir().into_iter().flatten() {
            let path = entry?.path();
            if !path.ends_with(LAUNCH) {
                project::remove(&path)?;
            }
        }
        self.store_answer(question, attempt, &generated.answer)?;
        files::write(&folder.join("prompt.md"), prompt)?;
        if !generated.transcript.is_empty() {
            files::write(&folder.join("transcript.txt"), &generated.transcript)?;
        }
        let Generated { audit, failure, .. } = generated;
        let digest = Attempt::digest_of(&read_answer(&folder.join("answer"))?, audit);
        files::write_json(&folder.join(LAUNCH), &LaunchFile { audit: audit.clone(), failure: failure.clone(), digest })
    }

    /// Writes the `launch.json` of an attempt that has an answer, from what a summary knows of it.
    pub(crate) fn store_record(&self, attempt: &Attempt) -> Result<()> {
        let record = LaunchFile { audit: attempt.audit.clone(), failure: None, digest: attempt.digest.clone() };
        files::write_json(&self.of(&attempt.question, attempt.attempt).join(LAUNCH), &record)
    }

    /// Writes a damaged or missing `launch.json` again, if the answer that a summary tells of is still there.
    pub(super) fn mend_launch(&self, attempt: &Attempt) -> Result<()> {
        let folder = self.of(&attempt.question, attempt.attempt);
        let is_lost =
            attempt.answered && folder.is_dir() && files::read_json::<LaunchFile>(&folder.join(LAUNCH)).is_err();
        if is_lost && self.intact_answer(attempt).is_ok() { self.store_record(attempt) } else { Ok(()) }
    }

    pub(crate) fn store_answer(&self, question: &str, attempt: u32, answer: &Answer) -> Result<()> {
        answer
            .iter()
            .try_for_each(|(path, bytes)| files::write(&self.of(question, attempt).join("answer").join(path), bytes))
    }

    pub(crate) fn store_grade(&self, question: &str, attempt: u32, grade: &Grade) -> Result<()> {
        files::write_json(&self.of(question, attempt).join(GRADE), &GradeFile::from(grade.clone()))
    }

    pub(crate) fn remove_grade(&self, question: &str, attempt: u32) -> Result<()> {
        let path = self.of(question, attempt).join(GRADE);
        if path.exists() {
            fs::remove_file(path)?;
        }
        Ok(())
    }

    pub(crate) fn answer_root(&self, attempt: &Attempt) -> PathBuf {
        self.of(&attempt.question, attempt.attempt).join("answer")
    }

    /// Fails if an answer that was there has gone, which would otherwise be graded `no-output`.
    pub(crate) fn answer(&self, attempt: &Attempt) -> Result<Answer> {
        let root = self.answer_root(attempt);
        let may_be_empty = matches!(attempt.outcome, Outcome::NoOutput | Outcome::InfraError);
        ensure!(root.is_dir() || may_be_empty, "the stored answer {} is missing; restore it", root.display());
        read_answer(&root)
    }

    /// Also fails if the answer is not the one that was stored.
    pub(crate) fn intact_answer(&self, attempt: &Attempt) -> Result<Answer> {
        let answer = self.answer(attempt)?;
        ensure!(
            attempt.digest.is_none() || attempt.digest == Attempt::digest_of(&answer, &attempt.audit),
            "the stored answer {} has changed since its launch; restore it, or `regrade` the run to take it as it is",
            self.answer_root(attempt).display()
        );
        Ok(answer)
    }

    /// A baseline has none. Nor does a damaged one count, as grading the answer makes it again.
    pub(crate) fn grade(&self, question: &str, attempt: u32) -> Result<Option<Grade>> {
        let path = self.of(question, attempt).join(GRADE);
        let text = path.exists().then(|| files::read_text(&path)).transpose()?;
        Ok(text.and_then(|text| serde_json::from_str::<GradeFile>(&text).ok()).map(Grade::from))
    }

    /// `None` if its launch never ended.
    pub(crate) fn attempt(&self, question: &QuestionRecord, number: u32) -> Result<Option<(Stage, Attempt)>> {
        let path = self.of(&question.id, number).join(LAUNCH);
        if !path.exists() {
            return Ok(None);
        }
        let remedy = || format!("restore the record of {}/{number}, or delete it to launch that again", question.id);
        let LaunchFile { audit, failure, digest } = files::read_json(&path).with_context(remedy)?;
        // A grade may be for other mutants, such as that of a calibration attempt.
        let is_usable = |grade: &Grade| match grade.outcome {
            Outcome::Scored => grade.verdicts.iter().map(|(id, _)| id).eq(question.mutants.iter().map(|one| &one.id)),
            outcome => outcome != Outcome::InfraError,
        };
        let grade = self.grade(&question.id, number)?.filter(is_usable);
        let stage = match (failure, &grade) {
            (Some(_), _) => Stage::LaunchFailed,
            (None, None) => Stage::Ungraded,
            (None, Some(_)) => Stage::Graded,
        };
        let answer = read_answer(&path.with_file_name("answer"))?;
        let answer = (stage != Stage::LaunchFailed).then_some(&answer);
        let mut attempt = Attempt::new(question, number, grade.as_ref(), answer, audit);
        if let Some(digest) = digest.filter(|_| attempt.answered) {
            attempt.calibration = question.calibration.contains(&digest);
            attempt.digest = Some(digest);
        }
        Ok(Some((stage, attempt)))
    }

    pub(crate) fn copy_attempt(&self, attempt: &Attempt, to: &Self) -> Result<()> {
        let [from, to] = [self, to].map(|folder| folder.of(&attempt.question, attempt.attempt));
        if from.exists() {
            copy_folder(&from, &Exclude::default(), &to)?;
        }
        Ok(())
    }
}
