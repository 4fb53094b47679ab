//! Where the points went, with examples: what the author of a skill should change next.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::diff;
use crate::document::{Block, Document, row};
use crate::exec::Verdict;
use crate::grade::Outcome;
use crate::key::{KillingTest, TestFiles};
use crate::mutate::{MutantId, Operator};
use crate::project::roles::{self, Role};
use crate::run::{Attempt, Case, Group, Loss, MutantRecord, QuestionRecord, Run};
use crate::stats::{beside, points};
use crate::text::{self, count};

pub(super) const EXAMPLES_A_ROW: usize = 2;
/// The rows of the short list, and the entries of any list of findings.
const BRIEF_ROWS: usize = 5;
const MOST_FINDINGS: usize = 40;
/// In characters.
const LONGEST_MESSAGE: usize = 1000;

/// The ranked list. A brief one sums up its smaller rows.
pub(super) fn ranking(document: &mut Document, losses: &[Loss], is_brief: bool) {
    let shown = if is_brief && losses.len() > BRIEF_ROWS + 1 { BRIEF_ROWS } else { losses.len() };
    let (largest, rest) = losses.split_at(shown);
    let mut rows: Vec<_> = largest.iter().map(|loss| row![size(loss.share), label(loss), cases(loss)]).collect();
    if !rest.is_empty() {
        let share = rest.iter().map(|loss| loss.share).sum();
        rows.push(row![size(share), format!("{} more, which `evalsuite report` lists", rest.len()), ""]);
    }
    if !is_brief && !rows.is_empty() {
        document.add(Block::Heading("Where the points went".to_owned()));
    }
    document.table(row!["points", "lost to", "how often"], rows);
}

/// In points.
pub(super) fn size(share: f64) -> String {
    beside(points(share), &[0.0])
}

pub(super) fn label(loss: &Loss) -> String {
    match loss.group {
        Group::Gate => loss.name.clone(),
        Group::Unreached if loss.cases.is_empty() => format!("{}, not reached", loss.name),
        Group::Unnoticed if loss.cases.is_empty() => format!("{}, not noticed", loss.name),
        Group::Unreached | Group::Unnoticed => loss.name.clone(),
    }
}

pub(super) fn cases(loss: &Loss) -> String {
    match (loss.group, loss.count) {
        (Group::Gate, attempts) => count(attempts, "attempt"),
        (_, 1) => "1 miss".to_owned(),
        (_, misses) => format!("{misses} misses"),
    }
}

/// The habit that would win the row's points back.
pub(super) fn habit(loss: &Loss) -> Option<String> {
    let first = loss.cases.first()?;
    let habit = match (loss.group, first.attempt.outcome) {
        (Group::Unreached, _) => "Give every branch a test that enters it, the refusals and the rare ones too.",
        (Group::Unnoticed, _) => return Some(habit_for_kind(loss)),
        (_, Outcome::NoOutput) => "Write the test file early, under the name that the prompt gives.",
        (_, Outcome::Unstable) => "Fix the clock and random numbers, and never rely on the order of `pairs`.",
        (_, Outcome::NoCoverage) => "Load the real module, and mock only what it depends on.",
        (_, Outcome::Tampered) => "Assert on results and effects, never on the text or bytecode of the code.",
        _ => "Run the tests before finishing, and mend what is red or mark it as pending.",
    };
    Some(habit.to_owned())
}

/// A kind that is no operator has only the notes of its faults to go by.
fn habit_for_kind(loss: &Loss) -> String {
    let note = loss.cases.iter().find_map(|case| case.mutant?.note.as_ref());
    match (Operator::named(&loss.name), note) {
        (Some(operator), _) => operator.habit.to_owned(),
        (None, Some(note)) => format!("Write a test that would fail on a mistake such as this: {note}"),
        (None, None) => "Find the input on which the changed code differs, and assert the whole result.".to_owned(),
    }
}

/// The row's mutants, or its attempts at a gate, each once. Those that were missed most often come first.
pub(super) fn distinct<'a>(loss: &Loss<'a>) -> Vec<Case<'a>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for case in &loss.cases {
        let subject = case.mutant.map(|mutant| &mutant.id).ok_or(case.attempt.attempt);
        groups.entry((&case.question.id, subject)).or_default().push(*case);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| Reverse(group.len()));
    groups.into_iter().map(|group| group[0]).collect()
}

/// They are of different questions, as far as the row has those.
pub(super) fn examples<'a>(loss: &Loss<'a>) -> Vec<Case<'a>> {
    let mut cases = distinct(loss);
    let mut seen = BTreeSet::new();
    cases.sort_by_cached_key(|case| !seen.insert(&case.question.id));
    cases.truncate(EXAMPLES_A_ROW);
    cases
}

/// The key's test, or in a run that does not have it, that of another attempt.
pub(super) fn killing_test(run: &Run, question: &QuestionRecord, mutant: &MutantRecord) -> Option<KillingTest> {
    let of_attempt = |attempt: &Attempt| {
        let folder = run.folder.as_ref()?;
        let grade = folder.grade(&question.id, attempt.attempt).ok().flatten();
        let verdict = grade.into_iter().flat_map(|grade| grade.verdicts).find(|(id, _)| *id == mutant.id);
        let Some((_, Verdict::Killed { test, .. })) = verdict else {
            return Some(KillingTest { name: format!("one in {}", test_file(run, attempt)), code: None });
        };
        Some(TestFiles::of(&folder.answer(attempt).ok()?, Default::default()).test(&test))
    };
    let killer = || run.attempts_at(question).find(|attempt| attempt.kills.contains(&mutant.id));
    mutant.killing_test.clone().or_else(|| of_attempt(killer()?))
}

/// The path of the attempt's first test file, or else the attempt's name.
fn test_file(run: &Run, attempt: &Attempt) -> String {
    let stored = run.folder.as_ref().and_then(|folder| {
        let file = folder.answer(attempt).ok()?.into_keys().find(|path| roles::role(path) == Some(Role::Test))?;
        Some(folder.answer_root(attempt).join(file).display().to_string())
    });
    stored.unwrap_or(format!("attempt {} at {}", attempt.attempt, attempt.question))
}

/// What stopped the attempt, and what its first red test said.
pub(super) fn failure(run: &Run, attempt: &Attempt) -> Option<String> {
    let grade = run.folder.as_ref()?.grade(&attempt.question, attempt.attempt).ok()??;
    let red = grade.tests.iter().find(|test| test.status.is_red()).and_then(|test| test.message.as_deref());
    Some(text::shorten(&format!("{}\n{}", grade.message, red.unwrap_or_default()), LONGEST_MESSAGE))
}

pub(super) fn place(question: &QuestionRecord, mutant: &MutantRecord) -> String {
    format!("{}:{}", question.file.display(), mutant.line)
}

/// One row with its habit and its examples.
pub(super) fn explain(document: &mut Document, run: &Run, loss: &Loss) {
    let Some(habit) = habit(loss) else { return };
    let heading = format!("{}: {} points, {}", label(loss), size(loss.share), cases(loss));
    document.add(Block::Heading(heading)).text(habit);
    for Case { question, attempt, mutant } in examples(loss) {
        let file = test_file(run, attempt);
        let Some(mutant) = mutant else {
            document.text(format!("Example: {file}")).0.extend(failure(run, attempt).map(Block::Code));
            continue;
        };
        let note = mutant.note.as_ref().map_or(String::new(), |note| format!(" {note}"));
        let title = format!("Example: {} in {} at {}.{note}", mutant.id, question.function, place(question, mutant));
        document.text(title).add(diff::underlined(&mutant.diff)).text(format!("Missed by {file}"));
        if let Some(KillingTest { name, code }) = killing_test(run, question, mutant) {
            document.text(format!("A test that kills it: {name}")).0.extend(code.map(Block::Code));
        }
    }
}

/// What the answers suspect, and where they are red though they should not be.
pub(super) fn findings(document: &mut Document, run: &Run) {
    let mut suspected = Vec::new();
    let mut alarms = Vec::new();
    let mut asserted = Vec::new();
    for question in &run.questions {
        for (attempt, detail) in run.attempts_at(question).filter_map(|one| Some((one, one.detail.as_ref()?))) {
            let name = format!("{}/{}", question.id, attempt.attempt);
            let red_on = |variants: &[MutantRecord], (id, test): &(MutantId, String)| {
                let variant = variants.iter().find(|variant| variant.id == *id);
                let about = variant
                    .map(|one| format!("{}: {}", place(question, one), one.note.as_deref().unwrap_or(one.kind())));
                row![name, about.unwrap_or(id.to_string()), test]
            };
            suspected.extend(detail.suspected_bugs.iter().map(|reason| row![name, reason]));
            alarms.extend(detail.false_alarms.iter().map(|alarm| red_on(&question.harmless, alarm)));
            asserted.extend(detail.asserted_bugs.iter().map(|bug| red_on(&question.bug_fixes, bug)));
        }
    }
    list(document, "Suspected bugs", row!["attempt", "pending test"], suspected);
    list(document, "False alarms", row!["attempt", "harmless change", "red test"], alarms);
    list(document, "Known bugs that are asserted as right", row!["attempt", "the fix", "red test"], asserted);
}

fn list(document: &mut Document, title: &str, header: Vec<String>, rows: Vec<Vec<String>>) {
    let further = rows.len().saturating_sub(MOST_FINDINGS);
    if !rows.is_empty() {
        document.add(Block::Heading(title.to_owned())).table(header, rows.into_iter().take(MOST_FINDINGS));
    }
    if further > 0 {
        document.text(format!("{further} more are in summary.json."));
    }
}

/// A row of either run's losses, and the share that each run lost to it.
pub(super) struct Shift<'a> {
    pub loss: Loss<'a>,
    pub base: f64,
    pub new: f64,
}

/// The rows that differ, the greatest drop first. The loss is the new run's where it has one.
///
/// There are none if only one side tells its kinds, or if one lacks a question: rows would differ for that alone.
pub(super) fn shifts<'a>(base: &'a Run, new: &'a Run) -> Vec<Shift<'a>> {
    let tells_kinds = |run: &Run| run.questions.iter().any(|question| !question.mutants.is_empty());
    let is_alike = |question| base.sample(question).is_some() == new.sample(question).is_some();
    if tells_kinds(base) != tells_kinds(new) || !base.questions.iter().all(is_alike) {
        return Vec::new();
    }
    let mut shifts: Vec<_> = new.losses().into_iter().map(|loss| Shift { base: 0.0, new: loss.share, loss }).collect();
    for old in base.losses() {
        match shifts.iter_mut().find(|shift| (shift.loss.group, &shift.loss.name) == (old.group, &old.name)) {
            Some(shift) => shift.base = old.share,
            None => shifts.push(Shift { base: old.share, new: 0.0, loss: old }),
        }
    }
    shifts.retain(|shift| points(shift.base - shift.new) != 0.0);
    shifts.sort_by(|one, other| points(one.base - one.new).total_cmp(&points(other.base - other.new)));
    shifts
}
