//! Faults and harmless variants that a curator or a model writes, and `bench inject` for a curator's.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::Bench;
use super::past::{self, Past};
use super::plant::plant;
use crate::benchset::{Benchset, QuestionCode};
use crate::document::{Block, Document};
use crate::error;
use crate::exec::{Observations, Verdict};
use crate::key::{CUSTOM, FrozenMutant, KeyFile};
use crate::mutate::{self, Edit, Mutant, MutantId, Operators};
use crate::source::{self, Source};

pub(crate) struct Custom {
    pub change: Change,
    pub kind: Option<String>,
    pub note: Option<String>,
    /// It is a refactoring, and no fault.
    pub harmless: bool,
}

pub(crate) enum Change {
    Replace {
        replace: String,
        with: String,
        line: Option<u32>,
    },
    /// The commit that fixed it.
    Revert(String),
    Patch(PathBuf),
}

/// The kind of a fault from history, unless the curator names another.
const PAST_BUG: &str = "past-bug";
/// The same for a harmless variant.
const REFACTORING: &str = "refactoring";

/// A replacement goes to the one question. A past bug goes to each of the questions whose function it is in.
pub(crate) fn add_custom(bench: &Bench, custom: &Custom) -> error::Result<Document> {
    let benchset = &bench.key.benchset;
    let is_replacement = matches!(custom.change, Change::Replace { .. });
    error::ensure!(
        !is_replacement || bench.questions.len() == 1,
        "name the one question that gets this mutant with --question"
    );
    let kind = custom.kind.as_deref().map(kind_name).transpose()?;

    let mut document = Document::default();
    let mut changed = Vec::new();
    for question in &bench.questions {
        let code = bench.key.code(question)?;
        let found = match &custom.change {
            Change::Replace { replace, with, line } => {
                Ok(Some(Past { edits: replacement(benchset, &code, replace, with, *line)?, ..Past::default() }))
            }
            Change::Revert(commit) => past::from_commit(benchset, &code, commit),
            Change::Patch(path) => past::from_diff(benchset, &code, path),
        };
        let within_question = || format!("question `{}`", question.id);
        let Some(Past { edits, subject, remarks }) = found.with_context(within_question)? else { continue };
        if bench.key.frozen(question).is_some() {
            bench.key.entry(question)?;
        }
        let mut file = plant(bench, &code, &Operators::default(), &Observations::default()).file;
        let mut fault = freeze(benchset, &code, &file, edits).with_context(within_question)?;
        let usual_kind = if custom.harmless { Some(REFACTORING) } else { (!is_replacement).then_some(PAST_BUG) };
        fault.kind = kind.clone().or(usual_kind.map(str::to_owned));
        fault.note = custom.note.clone().or(subject);
        document.text(format!("Added {} to `{}`:", fault.id, question.id));
        document.add(Block::Code(fault.diff.clone())).warnings(remarks);
        if custom.harmless {
            error::ensure!(
                file.harmless.iter().all(|known| known.id != fault.id),
                "`{}` has that variant already",
                question.id
            );
            require_harmless(bench, &code, &fault)?;
            file.harmless.push(fault);
        } else {
            require_new_fault(&code, &fault, file.mutants.iter().chain(&file.harmless))
                .with_context(within_question)?;
            file.replace_mutants([file.mutants.clone(), vec![fault]].concat());
        }
        changed.push((question, file));
    }
    let functions: Vec<_> = bench.questions.iter().map(|question| format!("`{}`", question.function)).collect();
    error::ensure!(!changed.is_empty(), "that change does not touch the code of {}", functions.join(" or "));
    changed.iter().try_for_each(|(question, file)| bench.key.freeze(question, file))?;
    if !custom.harmless {
        document.text("Next: `evalsuite bench verify`.");
    }
    Ok(document)
}

/// A variant that is not harmless would accuse every good answer, so the reference must survive it, or else the proofs.
fn require_harmless(bench: &Bench, code: &QuestionCode, variant: &FrozenMutant) -> error::Result<()> {
    let grader = bench.grader()?;
    let variant = [variant.thaw(code)?];
    let judges = match bench.key.reference(&code.question)? {
        Some(reference) => vec![reference],
        None => bench.key.tests(&code.question)?,
    };
    for judge in judges {
        if let Some((_, Verdict::Killed { test, .. })) = judge.run(&grader, code, &variant)?.verdicts.first() {
            let question = &code.question.id;
            error::bail!("that change is not harmless: the {} of `{question}` is red on it at `{test}`", judge.name);
        }
    }
    Ok(())
}

pub(super) fn kind_name(text: &str) -> Result<String> {
    let name = text.split_whitespace().collect::<Vec<_>>().join(" ");
    ensure!(!name.is_empty(), "the kind is empty; give a short name such as `stale-cache`");
    Ok(name)
}

pub(super) fn replacement(
    benchset: &Benchset,
    code: &QuestionCode,
    replace: &str,
    with: &str,
    line: Option<u32>,
) -> Result<Vec<Edit>> {
    let [replace, with] = [replace, with].map(|text| benchset.encoding.encode(text));
    mutate::replacing_code(&code.source, &code.function, (&replace, &with), line)
}

/// Fails unless the edits compile, and change nothing but the function.
pub(super) fn freeze(
    benchset: &Benchset,
    code: &QuestionCode,
    file: &KeyFile,
    edits: Vec<Edit>,
) -> Result<FrozenMutant> {
    let mutant = Mutant::new(&code.source, MutantId(String::new()), CUSTOM, edits);
    mutant.bytecode(&code.source).context("that mutant does not compile")?;
    let mutated = Source::parse("that mutant", mutant.apply(&code.source), benchset.setup.limits.bounds())?;
    let is_followed_alike = |function: &source::Function| {
        mutated.bytes()[function.span.end..].trim_ascii() == code.source.bytes()[code.function.span.end..].trim_ascii()
    };
    let function = mutated.functions().iter().find(|function| function.span.start == code.function.span.start);
    ensure!(function.is_some_and(is_followed_alike), "that mutant does not stay inside `{}`", code.function.name);

    let mut frozen = FrozenMutant::freeze(code, &mutant, benchset.encoding);
    frozen.id = MutantId::of([CUSTOM, &serde_json::to_string(&frozen.edits)?]).in_planting(file.planting);
    Ok(frozen)
}

/// Fails if `fault` has the bytecode of the original, or of one of the `known` mutants.
pub(super) fn require_new_fault<'a>(
    code: &QuestionCode,
    fault: &FrozenMutant,
    known: impl IntoIterator<Item = &'a FrozenMutant>,
) -> Result<()> {
    let bytecode = |frozen: &FrozenMutant| frozen.thaw_with_bytecode(code).map(|(_, bytecode)| bytecode);
    let own = bytecode(fault)?;
    let original = source::compile("=mutant", code.source.bytes(), true)?;
    ensure!(own != original, "that mutant compiles to the original's bytecode, so no test could kill it");
    for other in known {
        ensure!(bytecode(other)? != own, "the key has that mutant already, as {}", other.id);
    }
    Ok(())
}
