//! A run's folder. Each attempt has one of its own, in which `launch.json` is written last and marks it whole.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Asked, Attempt};
use crate::benchset::Answer;
use crate::exec::Tree;
use crate::files;
use crate::generate::{Audit, Failure, Generated};
use crate::grade::{Grade, Outcome};

const LOCK: &str = ".lock";

#[derive(Clone, Debug)]
pub(crate) struct Folder(pub PathBuf);

#[derive(Serialize, Deserialize)]
struct Launched {
    audit: Audit,
    failure: Option<Failure>,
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
        Ok(Lock { path, _held: file })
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

    pub(super) fn has_attempts(&self) -> bool {
        self.0.join("attempts").is_dir()
    }

    fn of(&self, question: &str, attempt: u32) -> PathBuf {
        self.0.join("attempts").join(question).join(attempt.to_string())
    }

    pub(crate) fn store_launch(&self, question: &str, attempt: u32, prompt: &str, generated: &Generated) -> Result<()> {
        let folder = self.of(question, attempt);
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        self.store_answer(question, attempt, &generated.answer)?;
        files::write(&folder.join("prompt.md"), prompt)?;
        if !generated.transcript.is_empty() {
            files::write(&folder.join("transcript.txt"), &generated.transcript)?;
        }
        files::write_json(
            &folder.join("launch.json"),
            &Launched { audit: generated.audit.clone(), failure: generated.failure.clone() },
        )
    }

    pub(crate) fn store_answer(&self, question: &str, attempt: u32, answer: &Answer) -> Result<()> {
        answer
            .iter()
            .try_for_each(|(path, bytes)| files::write(&self.of(question, attempt).join("answer").join(path), bytes))
    }

    pub(crate) fn store_grade(&self, question: &str, attempt: u32, grade: &Grade) -> Result<()> {
        files::write_json(&self.of(question, attempt).join("grade.json"), grade)
    }

    /// Fails if an answer that was there has gone, which would otherwise be graded `no-output`.
    pub(crate) fn answer(&self, attempt: &Attempt) -> Result<Answer> {
        let (root, mut answer) = (self.of(&attempt.question, attempt.attempt).join("answer"), Answer::new());
        let may_be_empty = matches!(attempt.outcome, Outcome::NoOutput | Outcome::InfraError);
        ensure!(root.is_dir() || may_be_empty, "the stored answer {} is missing; restore it", root.display());
        for entry in walkdir::WalkDir::new(&root).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
            if entry.path().extension().is_some_and(|end| end == "lua") {
                answer.insert(entry.path().strip_prefix(&root)?.to_owned(), files::read(entry.path())?);
            }
        }
        Ok(answer)
    }

    /// A baseline has none.
    pub(crate) fn grade(&self, question: &str, attempt: u32) -> Result<Option<Grade>> {
        let path = self.of(question, attempt).join("grade.json");
        path.exists().then(|| files::read_json(&path)).transpose()
    }

    /// `None` if its launch never ended.
    pub(crate) fn attempt(&self, question: &Asked, attempt: u32) -> Result<Option<Attempt>> {
        let path = self.of(&question.id, attempt).join("launch.json");
        let Some(Launched { audit, failure }) = path.exists().then(|| files::read_json(&path)).transpose()? else {
            return Ok(None);
        };
        // A regrade that was cut short may have left one for other mutants.
        let fits = |grade: &Grade| {
            grade.outcome != Outcome::Scored
                || grade.verdicts.iter().map(|(id, _)| id).eq(question.mutants.iter().map(|fault| &fault.id))
        };
        let grade = self.grade(&question.id, attempt)?.filter(fits).unwrap_or(Grade::new(Outcome::InfraError, ""));
        Ok(Some(Attempt::new(question, attempt, &grade, failure.is_none(), audit)))
    }

    pub(crate) fn copy_attempt(&self, attempt: &Attempt, to: &Self) -> Result<()> {
        self.answer(attempt)?;
        let [from, to] = [self, to].map(|folder| folder.of(&attempt.question, attempt.attempt));
        if from.exists() { Tree::copy_to(&from, &to) } else { Ok(()) }
    }
}
