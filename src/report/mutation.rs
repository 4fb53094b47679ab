//! The result of `mutate`, in words and in the format of mutation-testing-report-schema.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use super::diff;
use crate::document::{Block, Document, known, row};
use crate::exec::{Cause, Judged, TestId, Verdict};
use crate::mutate::{Mutant, Operator};
use crate::mutation_test::{FileVerdicts, Tally};
use crate::source::Function;
use crate::stats::Rate;
use crate::text::{Encoding, count};

/// With more survivors than this, each is one line.
const MOST_DIFFS: usize = 50;

pub(super) fn describe(verdict: &Verdict) -> String {
    match verdict {
        Verdict::Killed { cause, test } => format!("killed by `{test}` ({cause})"),
        Verdict::Flaky => "flaky: red in some executions only, which is no kill".to_owned(),
        Verdict::Survived => "survived".to_owned(),
        Verdict::NoCoverage => "survived: no coverage".to_owned(),
        Verdict::Unjudged(obstacle) => format!("has no verdict: {obstacle}"),
    }
}

/// Which mutants are shown one by one.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shown {
    /// Those that are not killed, less those of functions that no test reaches.
    Survivors,
    All,
}

/// The innermost function with a name that holds the mutant.
pub(super) fn named_function<'a>(file: &'a FileVerdicts, mutant: &Mutant) -> Option<&'a Function> {
    let mut around = file.source.functions().iter().filter(|function| function.span.holds(mutant.span));
    around.rfind(|function| !function.is_anonymous())
}

/// The mutants of one named function with its anonymous inner ones, or of the rest of a file.
pub(super) struct Group<'a> {
    /// `None` for the rest of the file.
    name: Option<&'a str>,
    /// Where the function starts, or 1.
    pub line: u32,
    mutants: Vec<&'a (Mutant, Judged)>,
    has_pending: bool,
}

impl<'a> Group<'a> {
    /// In the order of the source.
    pub(super) fn all(file: &'a FileVerdicts) -> Vec<Self> {
        let start = |function: Option<&Function>| function.map(|function| function.span.start);
        let unfinished: BTreeSet<_> = file.pending.iter().map(|mutant| start(named_function(file, mutant))).collect();
        let mut groups = BTreeMap::new();
        for judged in &file.mutants {
            let function = named_function(file, &judged.0);
            let group = groups.entry(start(function)).or_insert_with(|| Self {
                name: function.map(|function| function.name.as_str()),
                line: function.map_or(1, |function| *function.lines.start()),
                mutants: Vec::new(),
                has_pending: unfinished.contains(&start(function)),
            });
            group.mutants.push(judged);
        }
        groups.into_values().collect()
    }

    pub(super) fn is_uncovered(&self) -> bool {
        let is_whole_function = self.name.is_some() && !self.has_pending;
        is_whole_function && self.mutants.iter().all(|(_, judged)| judged.verdict == Verdict::NoCoverage)
    }

    pub(super) fn misses(&self) -> Vec<&'a (Mutant, Judged)> {
        self.mutants.iter().copied().filter(|(_, judged)| !judged.verdict.is_kill()).collect()
    }

    pub(super) fn summary(&self) -> String {
        let name = self.name.unwrap_or("outside named functions");
        let all = count(self.mutants.len(), "mutant");
        if self.is_uncovered() {
            format!("{name}: no coverage, so {all} survived")
        } else {
            format!("{name}: {} of {all} killed", self.mutants.len() - self.misses().len())
        }
    }
}

/// The survivors of each function, then the functions that no test reaches, and then the totals.
pub(crate) fn document(judged: &[FileVerdicts], shown: Shown, encoding: Encoding) -> Document {
    let mut document = Document::default();
    let mut uncovered = Vec::new();
    let loaded = judged.iter().filter(|file| file.loaded);
    let reached = loaded.clone().flat_map(Group::all).filter(|group| !group.is_uncovered());
    let is_brief = shown == Shown::Survivors && reached.map(|group| group.misses().len()).sum::<usize>() > MOST_DIFFS;
    for file in loaded {
        for group in Group::all(file) {
            let summary = format!("{}:{}: {}", file.path.display(), group.line, group.summary());
            let mutants = if shown == Shown::All { group.mutants.clone() } else { group.misses() };
            if group.is_uncovered() && shown == Shown::Survivors {
                uncovered.push(summary);
            } else if !mutants.is_empty() {
                document.add(Block::Heading(summary));
                for (mutant, Judged { verdict, .. }) in mutants {
                    let place = place(file, mutant, encoding);
                    let title = format!("{place}: {} {} [{}]", mutant.operator, describe(verdict), mutant.id);
                    let change = mutant.diff(&file.source, encoding);
                    if is_brief {
                        document.text(format!("{title} {}", diff::in_brief(&change)));
                    } else {
                        document.text(title);
                        document.add(diff::underlined(&change));
                    }
                }
            }
        }
    }
    if !uncovered.is_empty() {
        document.add(Block::Heading("Functions that no test reaches".to_owned()));
        document.0.extend(uncovered.into_iter().map(Block::Text));
    }
    if is_brief {
        document.text("There are too many survivors for diffs; `--function`, `--mutant` or `--html` shows them.");
    }
    totals(&mut document, judged);
    document
}

/// `file:line:column`.
fn place(file: &FileVerdicts, mutant: &Mutant, encoding: Encoding) -> String {
    let (line, column) = file.source.position(mutant.place(&file.source).start, encoding);
    format!("{}:{line}:{column}", file.path.display())
}

/// A line for each mutant that has not been executed.
pub(crate) fn list(listed: &[FileVerdicts], encoding: Encoding) -> String {
    let mutants = listed.iter().flat_map(|file| file.pending.iter().map(move |mutant| (file, mutant)));
    mutants
        .map(|(file, mutant)| format!("{}: {} [{}]\n", place(file, mutant, encoding), mutant.operator, mutant.id))
        .collect()
}

pub(super) fn totals(document: &mut Document, judged: &[FileVerdicts]) {
    let Tally { killed, judged: with_verdict, unjudged, pending } = Tally::of(judged);
    let rows = judged.iter().filter(|file| !file.mutants.is_empty()).map(|file| {
        let kills = file.count(Verdict::is_kill);
        let coverage = file.coverage.and_then(|lines| Rate::of(lines.hit as usize, lines.total as usize));
        row![
            file.path.display(),
            file.mutants.len(),
            kills,
            file.count(|verdict| *verdict == Verdict::Survived),
            file.count(|verdict| *verdict == Verdict::NoCoverage),
            file.count(|verdict| *verdict == Verdict::Flaky),
            known(Rate::of(kills, file.count(Verdict::is_judged))),
            known(coverage)
        ]
    });
    document
        .table(row!["file", "mutants", "killed", "survived", "no coverage", "flaky", "kill rate", "coverage"], rows);
    let mut rest = if unjudged > 0 { format!("; {unjudged} more without a verdict") } else { String::new() };
    if pending > 0 {
        rest += &format!("; interrupted with {pending} more to go");
    }
    document.add(Block::Headline(match Rate::of(killed, with_verdict) {
        Some(rate) => format!("Kill rate {rate}: {killed} of {} killed{rest}", count(with_verdict, "mutant")),
        None if pending > 0 => format!("Kill rate unknown{rest}"),
        None if unjudged > 0 => format!("Kill rate unknown: {} without a verdict", count(unjudged, "mutant")),
        None => "No mutants: there is nothing to plant a fault in here".to_owned(),
    }));
}

pub(crate) fn json(judged: &[FileVerdicts], encoding: Encoding) -> String {
    let mut files = Map::new();
    let several = judged.len() > 1;
    for FileVerdicts { path, source, mutants, pending, .. } in judged {
        // Readers of the format end a line at `\n` only.
        let starts: Vec<_> = [0]
            .into_iter()
            .chain(source.bytes().iter().zip(1..).filter(|&(&byte, _)| byte == b'\n').map(|(_, next)| next))
            .collect();
        let position = |offset: usize| {
            let line = starts.partition_point(|&start| start <= offset);
            let before = encoding.decode(&source.bytes()[starts[line - 1]..offset]);
            json!({"line": line, "column": before.encode_utf16().count() + 1})
        };
        let done = mutants.iter().map(|(mutant, judged)| (mutant, Some(judged)));
        let exported = done.chain(pending.iter().map(|mutant| (mutant, None))).map(|(mutant, judged)| {
            let verdict = judged.map(|judged| &judged.verdict);
            json!({
                "id": if several { format!("{}:{}", path.display(), mutant.id) } else { mutant.id.to_string() },
                "mutatorName": mutant.operator,
                "description": Operator::named(&mutant.operator).map_or("", |operator| operator.habit),
                "replacement": encoding.decode(&mutant.replacement),
                "location": {"start": position(mutant.span.start), "end": position(mutant.span.end)},
                "status": verdict.map_or("Pending", status),
                "statusReason": verdict.map_or("not executed".to_owned(), describe),
                "killedBy": judged.iter().flat_map(|judged| &judged.red_tests).map(test_id).collect::<Value>(),
            })
        });
        let exported: Value = exported.collect();
        let file = json!({"language": "lua", "source": encoding.decode(source.bytes()), "mutants": exported});
        files.insert(path.display().to_string(), file);
    }
    let framework = json!({"name": "evalsuite", "version": env!("CARGO_PKG_VERSION")});
    let report = json!({
        "schemaVersion": "2",
        "thresholds": {"high": 80, "low": 60},
        "framework": framework,
        "files": files,
        "testFiles": test_files(judged),
    });
    format!("{report}\n")
}

fn status(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Killed { cause: Cause::Steps | Cause::Cpu, .. } => "Timeout",
        Verdict::Killed { .. } => "Killed",
        Verdict::Flaky | Verdict::Survived => "Survived",
        Verdict::NoCoverage => "NoCoverage",
        Verdict::Unjudged(_) => "RuntimeError",
    }
}

fn test_id(test: &TestId) -> String {
    format!("{}:{}:{}", test.file, test.occurrence, test.name)
}

/// The tests that kill some mutant, by their file.
fn test_files(judged: &[FileVerdicts]) -> Value {
    let killers: BTreeSet<_> =
        judged.iter().flat_map(|file| &file.mutants).flat_map(|(_, one)| &one.red_tests).collect();
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for test in killers {
        by_file.entry(test.file.clone()).or_default().push(json!({"id": test_id(test), "name": test.name}));
    }
    by_file.into_iter().map(|(file, tests)| (file, json!({"tests": tests}))).collect()
}
