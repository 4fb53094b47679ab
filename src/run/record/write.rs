//! Writes a run's summary and table, and makes a damaged record again from the others.

use std::path::Path;

use anyhow::{Result, anyhow};
use serde_json::{Value, json};

use super::stored::SummaryFile;
use super::{Folder, Run, SUMMARY, table};
use crate::benchset::yaml::Format;
use crate::files;

/// A summary without attempts. It holds all of a run's summary that does not follow from the attempts' own records.
pub(super) const INPUTS: &str = "inputs.json";

pub(super) fn read_summary(file: &Path) -> Result<SummaryFile> {
    match files::read_json(file) {
        Err(error) if can_be_made_again(file) => Err(anyhow!("{error:#}; `evalsuite regrade` makes it again")),
        read => read,
    }
}

/// A summary that is JSON may be a later release's, so it is left as it is.
fn can_be_made_again(summary: &Path) -> bool {
    summary.ends_with(SUMMARY) && summary.with_file_name(INPUTS).exists() && files::read_json::<Value>(summary).is_err()
}

impl Run {
    /// For a run whose summary may be damaged, which then reads as one without attempts.
    pub(in crate::run) fn read_or_inputs(folder: &Path) -> Result<Self> {
        let is_damaged = can_be_made_again(&folder.join(SUMMARY));
        Self::read(&if is_damaged { folder.join(INPUTS) } else { folder.to_owned() })
    }

    pub(in crate::run) fn write(&mut self) -> Result<()> {
        self.write_with(|_| Ok(()))
    }

    /// Writes the run together with the files that `add` puts into the folder that it is given, or nothing.
    pub(in crate::run) fn write_with(&mut self, add: impl FnOnce(&Folder) -> Result<()>) -> Result<()> {
        if let Some(manifest) = &mut self.manifest {
            let answered = self.attempts.iter().filter(|attempt| attempt.answered);
            manifest.models = answered.flat_map(|attempt| attempt.audit.models.clone()).collect();
        }
        let (manifest, folder) = self.stored()?;
        folder.replace(|staged| {
            add(staged)?;
            if !self.baseline {
                let inputs =
                    json!({"format": Format, "manifest": manifest, "questions": self.questions, "attempts": []});
                files::write_json(&staged.0.join(INPUTS), &inputs)?;
            }
            files::write_json(&staged.0.join(SUMMARY), &self.summary())?;
            files::write(&staged.0.join(table::NAME), table::write(self)?)
        })
    }

    /// Reads the run of a folder whose lock the caller holds, after mending what can be mended.
    pub(in crate::run) fn recover(folder: &Folder) -> Result<Self> {
        let [summary, inputs] = [SUMMARY, INPUTS].map(|name| folder.0.join(name));
        if can_be_made_again(&summary) {
            files::write(&summary, files::read(&inputs)?)?;
            Self::read(&folder.0)?.write()?;
        } else if let Ok(SummaryFile { baseline: false, attempts, .. }) = files::read_json(&summary) {
            attempts.iter().try_for_each(|attempt| folder.mend_launch(attempt))?;
        }
        Self::read(&folder.0)
    }
}
