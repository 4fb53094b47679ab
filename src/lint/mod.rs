//! Rules on test files. They are proxies, so they only warn. To add one, write its file and list it here.

mod constant_assertion;
mod copied_function;
mod leak;
mod linter;
mod log_assertion;
mod lost_local;
mod no_assertion;

use serde::{Deserialize, Serialize};

pub(crate) use linter::Linter;

use crate::source::{Function, Kind, LogCalls, Node, Source};

/// The one rule that is an error in reference tests.
pub(crate) const LOST_LOCAL: &str = "lost-local";

/// What the rules know beside the test file.
pub(crate) struct Context<'a> {
    pub log_calls: &'a LogCalls,
    /// The functions that the tests are for, as far as that is known.
    pub under_test: Vec<(&'a Source, &'a Function)>,
}

type Rule = for<'a> fn(&'a Source, &Context) -> Vec<(Node<'a>, String)>;

const RULES: [(&str, Rule); 6] = [
    (LOST_LOCAL, lost_local::check),
    ("no-assertion", no_assertion::check),
    ("constant-assertion", constant_assertion::check),
    ("leak", leak::check),
    ("log-assertion", log_assertion::check),
    ("copied-function", copied_function::check),
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Finding {
    pub rule: String,
    pub line: u32,
    pub message: String,
}

impl Finding {
    pub(crate) fn describe(&self, file: &std::path::Path) -> String {
        format!("{}:{}: {} [{}]", file.display(), self.line, self.message, self.rule)
    }
}

pub(crate) fn check(source: &Source, context: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (rule, check) in RULES {
        let finding = |(node, message): (Node, _)| Finding { rule: rule.to_owned(), line: node.line(), message };
        findings.extend(check(source, context).into_iter().map(finding));
    }
    findings.sort_by_key(|finding| finding.line);
    findings.dedup();
    findings
}

/// Whether `node` is a whole assertion, such as `assert.spy(s).was.called()`, and not a call within its chain.
fn is_assertion(node: Node) -> bool {
    let goes_on = matches!(node.parent().kind(), Kind::Field(_))
        || node.parent().kind() == Kind::Call && node.parent().first() == node;
    node.kind() == Kind::Call && !goes_on && node.base().text() == b"assert"
}

/// Whether `node` is a function given to one of these, such as `it`.
fn is_given_to(node: Node, names: &[&str]) -> bool {
    let call = node.parent();
    node.kind() == Kind::Function
        && call.kind() == Kind::Call
        && names.iter().any(|name| name.as_bytes() == call.first().text())
}

/// The functions with which busted declares a test.
pub(crate) const TESTS: [&str; 3] = ["it", "test", "spec"];

/// The lines that a rule flags in `text`.
#[cfg(test)]
fn flagged(rule: &str, text: &str) -> Vec<u32> {
    let context = Context { log_calls: &LogCalls::new(&["log.*".to_owned()]).unwrap(), under_test: Vec::new() };
    let findings = check(&crate::source::tests::parse(text), &context);
    findings.iter().filter(|finding| finding.rule == rule).map(|finding| finding.line).collect()
}
