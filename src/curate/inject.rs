//! `bench inject`: picks and freezes a question's mutants.

use anyhow::{Context, Result, bail, ensure};

use super::Bench;
use crate::benchset::{Question, Subject};
use crate::document::{Document, row};
use crate::key::{Frozen, Stored};
use crate::mutate::{self, Edit, Mutant, MutantId, OPERATORS};
use crate::source::{self, Class, Span, Token};
use crate::{files, text};

/// The operator of a mutant that a curator wrote.
const BY_HAND: &str = "custom";

#[derive(Clone, Copy)]
pub(crate) struct Planting {
    pub count: usize,
    pub seed: u64,
    pub top_up: bool,
}

pub(crate) struct ByHand {
    pub replace: String,
    pub with: String,
    pub line: Option<u32>,
}

/// Leaves a question alone that has mutants for today's code, unless it is to be topped up.
pub(crate) fn inject(bench: &Bench, planting: Planting) -> Result<Document> {
    let (mut document, mut rows, mut warnings, mut changed) = (Document::default(), Vec::new(), Vec::new(), Vec::new());
    for question in &bench.questions {
        let old = bench.key.frozen(question);
        let new = plant(bench, question, planting).with_context(|| format!("question `{}`", question.id))?;
        let action = match old {
            None => "planted".to_owned(),
            Some(old) if old.planting < new.planting => {
                let lost = old.mutants.iter().filter(|mutant| mutant.operator == BY_HAND);
                warnings.extend(lost.map(|mutant| {
                    format!("`{}` changed, so add this mutant by hand again:\n{}", question.id, mutant.diff)
                }));
                format!(
                    "replanted; {} keep old rulings to confirm",
                    new.mutants.iter().filter(|mutant| !mutant.was.is_empty()).count()
                )
            }
            Some(old) if old.mutants.len() < new.mutants.len() => {
                format!("added {}", new.mutants.len() - old.mutants.len())
            }
            Some(_) => "kept".to_owned(),
        };
        let out = new.mutants.iter().filter(|mutant| bench.key.standing(&question.id, mutant).is_ruled_out()).count();
        if action != "kept" || planting.top_up {
            let left = new.mutants.len() - out;
            warnings.extend(
                (left < planting.count)
                    .then(|| format!("`{}` has sites for only {}.", question.id, text::count(left, "mutant"))),
            );
        }
        rows.push(row![question.id, new.mutants.len(), out, action]);
        changed.extend((action != "kept").then_some((question, new)));
    }
    changed.iter().try_for_each(|(question, frozen)| bench.key.freeze(question, frozen))?;
    document.table(row!["question", "mutants", "ruled out", "action"], rows).warnings(warnings);
    document.0.extend(
        (!changed.is_empty()).then(|| crate::document::Block::Text("Next: `evalsuite bench verify`.".to_owned())),
    );
    Ok(document)
}

fn planted_id(id: &MutantId, planting: u32) -> MutantId {
    if planting == 0 { id.clone() } else { MutantId::of([&id.0, &planting.to_string()]) }
}

fn plant(bench: &Bench, question: &Question, planting: Planting) -> Result<Frozen> {
    let (subject, benchset) = (bench.key.subject(question)?, &bench.key.benchset);
    let fingerprint = subject.function.fingerprint(&subject.source);
    let old = bench.key.frozen(question);
    let mut frozen = match old {
        Some(old) if old.fingerprint == fingerprint && !planting.top_up => return Ok(old.clone()),
        Some(old) if old.fingerprint == fingerprint => old.clone(),
        Some(old) => Frozen {
            fingerprint,
            planting: old.planting + 1,
            retired: old.ids().cloned().collect(),
            ..Frozen::default()
        },
        None => Frozen { fingerprint, ..Frozen::default() },
    };
    let mut candidates = Vec::new();
    for mutant in mutate::plant(&subject.source, Some(&subject.function), &benchset.log_calls) {
        let mut stored = Stored {
            id: planted_id(&mutant.id, frozen.planting),
            ..Stored::freeze(&subject, &mutant, benchset.encoding)
        };
        let replanted = old.filter(|old| old.planting < frozen.planting);
        let is_same = |old: &Frozen, earlier: &Stored| earlier.id == planted_id(&mutant.id, old.planting);
        if let Some(earlier) = replanted.and_then(|old| old.mutants.iter().find(|earlier| is_same(old, earlier))) {
            stored.was = [&earlier.was[..], std::slice::from_ref(&earlier.id)].concat();
            frozen.mutants.push(stored);
        } else if !frozen.mutants.iter().any(|known| known.id == stored.id || known.edits == stored.edits) {
            candidates.push(stored);
        }
    }
    ensure!(
        !candidates.is_empty() || !frozen.mutants.is_empty(),
        "`{}` has no site for a fault; choose another function",
        question.function
    );
    let live = frozen.mutants.iter().filter(|mutant| !bench.key.standing(&question.id, mutant).is_ruled_out());
    let mut chosen: Vec<_> = live.cloned().collect();
    let kept = chosen.len();
    let seed = files::digest([question.id.as_bytes(), &planting.seed.to_le_bytes()]);
    choose(&mut chosen, candidates, planting.count, fastrand::Rng::with_seed(u64::from_str_radix(&seed[..16], 16)?));
    frozen.mutants.extend(chosen.drain(kept..));
    frozen.mutants.sort_by_key(|mutant| mutant.edits.first().map(|edit| edit.token));
    Ok(frozen)
}

/// Always takes from an operator that has had the fewest turns, and of its sites the one furthest from those taken.
fn choose(chosen: &mut Vec<Stored>, mut candidates: Vec<Stored>, count: usize, mut random: fastrand::Rng) {
    let mut turns = OPERATORS.map(|operator| operator.name);
    random.shuffle(&mut turns);
    random.shuffle(&mut candidates);
    while chosen.len() < count {
        let rank = |candidate: &Stored| {
            let taken = chosen.iter().filter(|other| other.operator == candidate.operator).count();
            let room = chosen.iter().map(|other| other.line.abs_diff(candidate.line)).min();
            (taken, turns.iter().position(|name| *name == candidate.operator), std::cmp::Reverse(room))
        };
        let Some(best) = (0..candidates.len()).min_by_key(|&at| rank(&candidates[at])) else { return };
        chosen.push(candidates.remove(best));
    }
}

/// Adds a curator's own fault, such as a past bug, to the one question.
pub(crate) fn add_by_hand(bench: &Bench, fault: &ByHand) -> Result<Document> {
    let [question] = &bench.questions[..] else { bail!("name the one question that gets this mutant with --question") };
    let subject = bench.key.entry(question)?.subject;
    let mut frozen = bench.key.frozen(question).cloned().unwrap_or_default();
    let edit = Edit { span: find(&subject, fault)?, text: on_one_line(&fault.with) };
    ensure!(!edit.text.contains(['\n', '\r']), "--with holds a string with a line break; write that as \\n");
    let mutant = Mutant::new(&subject.source, MutantId(String::new()), BY_HAND, vec![edit]);
    let code = mutant.bytecode(&subject.source).context("that mutant does not compile")?;
    ensure!(
        code != source::compile("=mutant", subject.source.bytes(), true)?,
        "that mutant compiles to the original's bytecode, so no test could kill it"
    );
    for known in &frozen.mutants {
        ensure!(
            known.thaw(&subject)?.bytecode(&subject.source)? != code,
            "`{}` has that mutant already, as {}",
            question.id,
            known.id
        );
    }
    let mut stored = Stored::freeze(&subject, &mutant, bench.key.benchset.encoding);
    stored.id = planted_id(&MutantId::of([BY_HAND, &serde_json::to_string(&stored.edits)?]), frozen.planting);
    let mut document = Document::default();
    document
        .text(format!("Added {} to `{}`:", stored.id, question.id))
        .add(crate::document::Block::Code(stored.diff.clone()));
    document.text("Next: `evalsuite bench verify`.");
    frozen.mutants.push(stored);
    bench.key.freeze(question, &frozen)?;
    Ok(document)
}

fn code(tokens: &[Token]) -> impl Iterator<Item = Span> {
    tokens.iter().filter(|token| token.class != Class::Comment).map(|token| token.span)
}

/// Without comments, since a mutant keeps every line's number.
fn on_one_line(text: &str) -> String {
    let (mut line, mut end) = (String::new(), None);
    for span in code(&source::tokens(text.as_bytes())) {
        line += if end.replace(span.end).is_some_and(|end| end < span.start) { " " } else { "" };
        line += &text[span.range()];
    }
    line
}

/// The one run of the function's tokens that spells `replace`, whatever its layout.
fn find(subject: &Subject, fault: &ByHand) -> Result<Span> {
    let (source, text) = (&subject.source, fault.replace.as_bytes());
    let wanted: Vec<_> = code(&source::tokens(text)).map(|span| &text[span.range()]).collect();
    ensure!(!wanted.is_empty(), "--replace is empty");
    let code: Vec<_> = code(source.tokens(subject.function.span)).collect();
    let runs =
        code.windows(wanted.len()).filter(|run| run.iter().map(|&span| source.text(span)).eq(wanted.iter().copied()));
    let spans = runs.map(|run| Span { start: run[0].start, end: run[run.len() - 1].end });
    match spans.filter(|span| fault.line.is_none_or(|line| line == source.line(span.start))).collect::<Vec<_>>()[..] {
        [only] => Ok(only),
        [] => bail!(
            "`{}` has no `{}` there; give whole tokens, as they are in the file",
            subject.function.name,
            fault.replace
        ),
        ref many => {
            let lines: Vec<_> = many.iter().map(|span| source.line(span.start).to_string()).collect();
            bail!("`{}` is on lines {}; give --line, or more of the code", fault.replace, lines.join(", "))
        }
    }
}
