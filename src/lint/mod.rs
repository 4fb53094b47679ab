//! Rules on test files. They are proxies, so they only warn. To add one, write its file and list it here.

mod constant_assertion;
mod leak;
mod log_assertion;
mod lost_local;
mod no_assertion;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::source::{Bounds, Kind, LogCalls, Node, Source};

/// The one rule that is an error in reference tests.
pub(crate) const LOST_LOCAL: &str = "lost-local";

type Rule = for<'a> fn(&'a Source, &LogCalls) -> Vec<(Node<'a>, String)>;

const RULES: [(&str, Rule); 5] = [
    (LOST_LOCAL, lost_local::check),
    ("no-assertion", no_assertion::check),
    ("constant-assertion", constant_assertion::check),
    ("leak", leak::check),
    ("log-assertion", log_assertion::check),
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

/// Fails if the file does not compile.
pub(crate) fn check(name: &str, bytes: &[u8], log_calls: &LogCalls, bounds: Bounds) -> Result<Vec<Finding>> {
    let source = Source::parse(name, bytes.to_owned(), bounds)?;
    let mut findings = Vec::new();
    for (rule, check) in RULES {
        let finding = |(node, message): (Node, _)| Finding { rule: rule.to_owned(), line: node.line(), message };
        findings.extend(check(&source, log_calls).into_iter().map(finding));
    }
    findings.sort_by_key(|finding| finding.line);
    findings.dedup();
    Ok(findings)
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

const TESTS: [&str; 3] = ["it", "test", "spec"];

/// The lines that a rule flags in `text`.
#[cfg(test)]
fn flagged(rule: &str, text: &str) -> Vec<u32> {
    let findings = check("t.lua", text.as_bytes(), &LogCalls::new(&["log.*".to_owned()]).unwrap(), Bounds::default());
    findings.unwrap().iter().filter(|finding| finding.rule == rule).map(|finding| finding.line).collect()
}
