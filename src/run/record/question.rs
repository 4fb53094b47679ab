//! A run's copy of its questions and their mutants.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::key::{Key, KillingTest, QuestionKey};
use crate::mutate::{Mutant, MutantId};
use crate::source::Source;
use crate::text::Encoding;

/// A question as it was graded, so that a run can be read without its benchset.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct QuestionRecord {
    pub id: String,
    pub file: PathBuf,
    pub function: String,
    pub scenario: Option<String>,
    pub archetype: Option<String>,
    /// Whether its faults stay out of every diagnosis.
    #[serde(default)]
    pub holdout: bool,
    pub fingerprint: String,
    /// Of the first line of `source`.
    pub line: u32,
    pub source: String,
    /// Those that count.
    pub mutants: Vec<MutantRecord>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub harmless: Vec<MutantRecord>,
    /// The mutants that were ruled `original-bug`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bug_fixes: Vec<MutantRecord>,
    /// The digests of the answers that took part in choosing them.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub calibration: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct MutantRecord {
    pub id: MutantId,
    pub operator: String,
    /// Where that is not its operator.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    kind: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    pub line: u32,
    /// In characters, from 1.
    pub column: usize,
    pub diff: String,
    /// From the key's own tests.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub killing_test: Option<KillingTest>,
}

impl MutantRecord {
    pub(crate) fn of(mutant: &Mutant, source: &Source, encoding: Encoding) -> Self {
        let (line, column) = source.position(mutant.place(source).start, encoding);
        Self {
            id: mutant.id.clone(),
            operator: mutant.operator.clone(),
            kind: (mutant.kind != mutant.operator).then(|| mutant.kind.clone()),
            note: mutant.note.clone(),
            line,
            column,
            diff: mutant.diff(source, encoding),
            killing_test: None,
        }
    }

    pub(crate) fn kind(&self) -> &str {
        self.kind.as_ref().unwrap_or(&self.operator)
    }
}

impl QuestionRecord {
    pub(in crate::run) fn of(key: &Key, entry: &QuestionKey) -> Self {
        let (code, encoding) = (&entry.code, key.benchset.encoding);
        let question = code.question.clone();
        let killing_tests = key.killing_tests(entry);
        let record = |mutant: &Mutant| MutantRecord {
            killing_test: killing_tests.get(&mutant.id).filter(|_| !question.holdout).cloned(),
            ..MutantRecord::of(mutant, &code.source, encoding)
        };
        let versions = entry.versions();
        Self {
            id: question.id,
            file: question.file.to_path_buf(),
            function: question.function,
            scenario: question.scenario,
            archetype: question.archetype,
            holdout: question.holdout,
            fingerprint: code.fingerprint.clone(),
            line: *code.function.lines.start(),
            source: code.listing(encoding),
            mutants: versions.mutants.iter().map(record).collect(),
            harmless: versions.harmless.iter().map(record).collect(),
            bug_fixes: versions.bug_fixes.iter().map(record).collect(),
            calibration: entry.calibration.clone(),
        }
    }
}
