//! `kind: replay`: answers that were recorded earlier.

use anyhow::Result;

use super::{Generated, Generator, Request};
use crate::files;

/// Takes `<dir>/<question>/<attempt>_spec.lua`, or else `<dir>/<question>_spec.lua`, with the helpers beside it.
pub(super) fn replay(generator: &Generator, request: &Request, generated: &mut Generated) -> Result<()> {
    let (dir, question, benchset) =
        (generator.runner.dir.clone().unwrap_or_default(), &request.subject.question, generator.benchset);
    if request.try_out.is_none() {
        generated.reply = files::read_text(&dir.join(&question.id).join(format!("{}.json", request.name)))?;
        return Ok(());
    }
    let places = [
        dir.join(&question.id).join(format!("{}_spec.lua", request.name)),
        dir.join(format!("{}_spec.lua", question.id)),
    ];
    let Some(found) = places.iter().find(|path| path.exists()) else { return Ok(()) };
    generated.answer.insert(benchset.test_file(question), files::read(found)?);
    for entry in found.parent().unwrap_or(&dir).read_dir()? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if name.ends_with(".lua") && !name.contains("_spec") && !name.starts_with('.') {
            generated.answer.insert(benchset.test_dir.join(&name), files::read(&found.with_file_name(name))?);
        }
    }
    Ok(())
}
