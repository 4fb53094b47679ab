//! A test that kills a mutant, cut out of its file for a report to show.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{Key, QuestionKey, Standing};
use crate::benchset::Answer;
use crate::lint::TESTS;
use crate::mutate::MutantId;
use crate::source::{Bounds, Kind, Node, Source, lines};
use crate::text::{self, Encoding};

/// In characters.
const LONGEST: usize = 2000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct KillingTest {
    pub name: String,
    /// `None` if its title is not in the file's text.
    pub code: Option<String>,
}

/// The parsed files of an answer.
pub(crate) struct TestFiles(Vec<Source>);

impl TestFiles {
    pub(crate) fn of(answer: &Answer, bounds: Bounds) -> Self {
        Self(answer.values().filter_map(|bytes| Source::parse("a test", bytes.clone(), bounds).ok()).collect())
    }

    /// `name` has the titles of the test's blocks before its own.
    pub(crate) fn test(&self, name: &str) -> KillingTest {
        let calls = self.0.iter().flat_map(|source| source.root().descendants());
        let fitting = calls.filter(|&node| is_test(node)).filter_map(|test| Some((fit(test, name)?, test)));
        let best = fitting.max_by_key(|&(fit, _)| fit);
        KillingTest { name: name.to_owned(), code: best.map(|(_, test)| code(test)) }
    }
}

impl Key {
    /// For each mutant that the key's own tests kill, the one that does. Tests that cannot be read give none, and stop a
    /// run elsewhere.
    pub(crate) fn killing_tests(&self, entry: &QuestionKey) -> HashMap<MutantId, KillingTest> {
        let bounds = self.benchset.setup.limits.bounds();
        let own_tests = self.tests(&entry.code.question).unwrap_or_default();
        let files: HashMap<_, _> =
            own_tests.iter().map(|test| (test.name.as_str(), TestFiles::of(&test.answer, bounds))).collect();
        let mut tests = HashMap::new();
        for (mutant, standing) in &entry.mutants {
            if let Some((by, test)) = standing.killer() {
                tests.extend(files.get(by).map(|files| (mutant.id.clone(), files.test(test))));
            }
        }
        tests
    }
}

impl Standing {
    /// The name of the key's tests that killed it, and that of the one test, as `bench verify` recorded them.
    fn killer(&self) -> Option<(&str, &str)> {
        let ruling = self.execution.as_ref().filter(|_| self.is_killed())?;
        Some((&ruling.by, ruling.reason.split_once(" in: ")?.1))
    }
}

fn is_test(node: Node) -> bool {
    node.kind() == Kind::Call && TESTS.contains(&node.first().path().as_str())
}

/// How well the test's title fits `name`: whether it ends the name, and how much of it is literal text. A title may be
/// built with `..` or `format`.
fn fit(test: Node, name: &str) -> Option<(bool, usize)> {
    let title = test.children().nth(1)?;
    let literals = title.descendants().filter_map(|node| str::from_utf8(node.string()?).ok());
    let parts: Vec<_> = literals.filter_map(|literal| literal.split(['%', '\\']).next()).collect();
    let length = parts.iter().map(|part| part.len()).sum();
    (length > 0 && parts.iter().all(|part| name.contains(part))).then(|| (name.ends_with(&parts.concat()), length))
}

/// With the loop that makes the test, if one does.
fn code(test: Node) -> String {
    let loops =
        test.ancestors().take_while(|node| node.kind() != Kind::Function).filter(|node| node.kind() == Kind::For);
    let span = test.source.whole_lines(loops.last().unwrap_or(test).span());
    let lines = lines(test.source.text(span), Encoding::default());
    let indent = &lines[0][..lines[0].len() - lines[0].trim_start().len()];
    let lines: Vec<_> = lines.iter().map(|line| line.strip_prefix(indent).unwrap_or(line)).collect();
    text::shorten(lines.join("\n").trim_end(), LONGEST)
}
