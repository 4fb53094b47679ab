//! A past bug, from the commit or the diff that fixed it, as edits to today's function.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use bstr::ByteSlice;
use diffy::patch_set::{FileOperation, ParseOptions, PatchSet};

use crate::benchset::{Benchset, QuestionCode, git};
use crate::files;
use crate::mutate::{self, Edit};
use crate::source::{Function, Source};

#[derive(Default)]
pub(super) struct Past {
    pub edits: Vec<Edit>,
    /// Of the commit.
    pub subject: Option<String>,
    /// What the curator should know of how it was planted.
    pub remarks: Vec<String>,
}

/// `None` if the commit did not change the function.
pub(super) fn from_commit(benchset: &Benchset, code: &QuestionCode, commit: &str) -> Result<Option<Past>> {
    let git = |arguments: &[&str]| git(&benchset.checkout.0, arguments);
    let line = |arguments: &[&str]| Ok::<_, anyhow::Error>(git(arguments)?.trim().to_str_lossy().into_owned());
    let fix = line(&["rev-parse", "--verify", "--end-of-options", &format!("{commit}^{{commit}}")])
        .with_context(|| format!("`{commit}` is not a commit of {}", benchset.checkout.0.display()))?;
    let parent = line(&["rev-parse", "--verify", &format!("{fix}^")]).with_context(|| {
        format!(
            "`{commit}` has no parent here, so what it changed is unknown; a shallow clone needs `git fetch --deepen`"
        )
    })?;
    let file_at = |revision: &str| git(&["cat-file", "blob", &format!("{revision}:./{}", code.question.file)]).ok();
    let Some((buggy, fixed)) = file_at(&parent).zip(file_at(&fix)) else { return Ok(None) };
    let subject = line(&["show", "--no-patch", "--format=%s", &fix])?;
    Ok(carry_over(benchset, code, fixed, buggy)?.map(|past| Past { subject: Some(subject), ..past }))
}

/// Reverses a diff whose change the code has, and applies one whose change it lacks. `None` if it is of other code.
pub(super) fn from_diff(benchset: &Benchset, code: &QuestionCode, path: &Path) -> Result<Option<Past>> {
    let diff = files::read_diff(path)?;
    let today = code.source.bytes().replace("\r\n", "\n");
    for file in PatchSet::parse_bytes(&diff, ParseOptions::unidiff()) {
        let file =
            file.with_context(|| format!("{} is not a unified diff; make one with `git diff`", path.display()))?;
        let (FileOperation::Modify { original, modified }, Some(patch)) = (file.operation(), file.patch().as_text())
        else {
            continue;
        };
        if ![original, modified].iter().any(|name| name.to_path_lossy().ends_with(&code.question.file)) {
            continue;
        }
        let (changed, remark) = match (diffy::apply_bytes(&today, &patch.reverse()), diffy::apply_bytes(&today, patch))
        {
            (Ok(unfixed), _) => (unfixed, None),
            (_, Ok(patched)) => (patched, Some("The code lacks this diff's change, so that change is the fault.")),
            (Err(why), _) => {
                bail!("{} does not apply to {} in either direction: {why}", path.display(), code.question.file)
            }
        };
        let Some(mut past) = carry_over(benchset, code, today, changed)? else { return Ok(None) };
        past.remarks.extend(remark.map(str::to_owned));
        past.subject = subject(&diff);
        return Ok(Some(past));
    }
    Ok(None)
}

/// As `git format-patch` writes it.
fn subject(diff: &[u8]) -> Option<String> {
    let subject = diff.lines().find_map(|line| line.strip_prefix(b"Subject: "))?.to_str_lossy();
    let after_tag = subject.strip_prefix("[PATCH").and_then(|rest| rest.split_once("] "));
    Some(after_tag.map_or(&*subject, |(_, text)| text).to_owned())
}

/// Makes the change between two versions of the file in today's function. `None` if it is not in the function.
fn carry_over(benchset: &Benchset, code: &QuestionCode, fixed: Vec<u8>, buggy: Vec<u8>) -> Result<Option<Past>> {
    if fixed == buggy {
        return Ok(None);
    }
    let parse = |name, bytes| Source::parse(name, bytes, benchset.setup.limits.bounds());
    let fixed = parse("the file with the fix", fixed)?;
    let buggy = parse("the file with the fault", buggy)?;
    let today = mutate::plain_lines(&code.source, &code.function)?;
    let (Some(after), Some(before)) = (counterpart(&fixed, code, &today), counterpart(&buggy, code, &today)) else {
        return Ok(None);
    };
    if after.fingerprint(&fixed) == before.fingerprint(&buggy) {
        return Ok(None);
    }
    let merged = diffy::merge(&mutate::plain_lines(&fixed, after)?, &today, &mutate::plain_lines(&buggy, before)?);
    let merged = merged.map_err(|conflict| {
        anyhow!(
            "the fix cannot be reversed, as its lines have changed since; write the fault with --replace:\n{conflict}"
        )
    })?;
    let edits = mutate::becoming(&code.source, &code.function, &merged)?;
    if edits.is_empty() {
        bail!("`{}` does not have that fix, so there is nothing to reverse", code.function.name);
    }
    let is_all_inside = code_outside(&fixed, after).eq(code_outside(&buggy, before));
    let remark = format!("The change also touches code outside `{}`, which stays as it is.", code.function.name);
    Ok(Some(Past { edits, subject: None, remarks: (!is_all_inside).then_some(remark).into_iter().collect() }))
}

/// The question's function in another version of its file: of those with its name, the one most like it.
fn counterpart<'a>(version: &'a Source, code: &QuestionCode, today: &str) -> Option<&'a Function> {
    let has_name = |function: &&Function| {
        function.name == code.function.name || function.is_anonymous() && code.function.is_anonymous()
    };
    let likeness = |function| strsim::sorensen_dice(&mutate::plain_lines(version, function).unwrap_or_default(), today);
    version.functions().iter().filter(has_name).max_by(|one, other| likeness(one).total_cmp(&likeness(other)))
}

fn code_outside<'a>(source: &'a Source, function: &'a Function) -> impl Iterator<Item = Vec<u8>> {
    source.code(source.root().span()).filter(|(span, _)| !function.span.holds(*span)).map(|(_, text)| text.into())
}
