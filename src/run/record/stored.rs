//! The JSON files of a run's folder, as format 1 has them.
//!
//! A field may be added here, with a default. None may be renamed or removed, and that also holds for the records that
//! these files embed: [`Manifest`], [`QuestionRecord`], [`Attempt`] and [`Audit`].

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Attempt, Manifest, QuestionRecord};
use crate::benchset::yaml::Format;
use crate::exec::{Cause, Coverage, Obstacle, TestResult, TestStatus, Verdict};
use crate::generate::{Audit, LaunchFailure};
use crate::grade::{Grade, Outcome};
use crate::lint::Finding;
use crate::mutate::MutantId;
use crate::stats::Rate;

/// What is read of `summary.json`. Its other keys are figures, which are computed again.
#[derive(Deserialize)]
pub(super) struct SummaryFile {
    #[serde(rename = "format")]
    _format: Format,
    #[serde(default)]
    pub baseline: bool,
    pub manifest: Option<Manifest>,
    pub questions: Vec<QuestionRecord>,
    pub attempts: Vec<Attempt>,
}

/// `launch.json`.
#[derive(Serialize, Deserialize)]
pub(super) struct LaunchFile {
    pub audit: Audit,
    pub failure: Option<LaunchFailure>,
    /// Of the answer as it was stored, so that later damage shows.
    #[serde(default)]
    pub digest: Option<String>,
}

/// `grade.json`.
#[derive(Serialize, Deserialize)]
pub(super) struct GradeFile {
    outcome: Outcome,
    message: String,
    tests: Vec<StoredTest>,
    lint: Vec<(PathBuf, Finding)>,
    coverage: Option<Coverage>,
    verdicts: Vec<(MutantId, StoredVerdict)>,
    #[serde(default)]
    on_harmless: Vec<(MutantId, StoredVerdict)>,
    #[serde(default)]
    on_bug_fixes: Vec<(MutantId, StoredVerdict)>,
    #[serde(default)]
    green_score: Option<Rate>,
}

#[derive(Serialize, Deserialize)]
struct StoredTest {
    status: TestStatus,
    name: String,
    message: Option<String>,
    place: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum StoredVerdict {
    Killed { cause: Cause, test: String },
    Flaky,
    Survived,
    NoCoverage,
    NoVerdict(Obstacle),
}

impl From<Grade> for GradeFile {
    fn from(grade: Grade) -> Self {
        let test = |TestResult { status, name, message, place }| StoredTest { status, name, message, place };
        let verdict = |verdict| match verdict {
            Verdict::Killed { cause, test } => StoredVerdict::Killed { cause, test },
            Verdict::Flaky => StoredVerdict::Flaky,
            Verdict::Survived => StoredVerdict::Survived,
            Verdict::NoCoverage => StoredVerdict::NoCoverage,
            Verdict::Unjudged(obstacle) => StoredVerdict::NoVerdict(obstacle),
        };
        let verdicts = |all: Vec<_>| all.into_iter().map(|(id, own)| (id, verdict(own))).collect();
        Self {
            outcome: grade.outcome,
            message: grade.message,
            tests: grade.tests.into_iter().map(test).collect(),
            lint: grade.lint,
            coverage: grade.coverage,
            verdicts: verdicts(grade.verdicts),
            on_harmless: verdicts(grade.on_harmless),
            on_bug_fixes: verdicts(grade.on_bug_fixes),
            green_score: grade.green_score,
        }
    }
}

impl From<GradeFile> for Grade {
    fn from(file: GradeFile) -> Self {
        let test = |StoredTest { status, name, message, place }| TestResult { status, name, message, place };
        let verdict = |verdict| match verdict {
            StoredVerdict::Killed { cause, test } => Verdict::Killed { cause, test },
            StoredVerdict::Flaky => Verdict::Flaky,
            StoredVerdict::Survived => Verdict::Survived,
            StoredVerdict::NoCoverage => Verdict::NoCoverage,
            StoredVerdict::NoVerdict(obstacle) => Verdict::Unjudged(obstacle),
        };
        let verdicts = |all: Vec<_>| all.into_iter().map(|(id, own)| (id, verdict(own))).collect();
        Self {
            outcome: file.outcome,
            message: file.message,
            tests: file.tests.into_iter().map(test).collect(),
            lint: file.lint,
            coverage: file.coverage,
            verdicts: verdicts(file.verdicts),
            on_harmless: verdicts(file.on_harmless),
            on_bug_fixes: verdicts(file.on_bug_fixes),
            green_score: file.green_score,
            red_tests: Default::default(),
        }
    }
}
