//! `kind: replay`: answers that were recorded earlier.

use anyhow::{Context, Result};

use super::{Generated, Generator, Request};
use crate::files;
use crate::project::roles;

/// Takes `<dir>/<question>/<attempt>_spec.lua`, or else `<dir>/<question>_spec.lua`, with the helpers beside and
/// below it.
pub(super) fn replay(generator: &Generator, request: &Request, generated: &mut Generated) -> Result<()> {
    let recordings = generator.runner.recordings.as_ref().context("the runner has no recordings")?.path();
    let question = &request.code.question;
    if request.try_out.is_none() {
        generated.reply = files::read_text(&recordings.join(&question.id).join(format!("{}.json", request.name)))?;
        return Ok(());
    }
    let own_folder = recordings.join(&question.id);
    let places =
        [own_folder.join(format!("{}_spec.lua", request.name)), recordings.join(format!("{}_spec.lua", question.id))];
    let Some(found) = places.iter().find(|path| path.exists()) else { return Ok(()) };
    generated.answer = roles::helpers(found.parent().unwrap_or(recordings), &generator.benchset.test_dir)?;
    generated.answer.insert(generator.benchset.test_file(question), files::read(found)?);
    Ok(())
}
