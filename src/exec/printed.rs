//! What scripts and test commands print. Some runners print their failures and exit with 0 all the same.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::str::FromStr;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde::{Deserialize, Serialize};

/// How runners word a failure. A log line such as `failed to connect` is not among them.
const USUAL_FAILURES: [&str; 5] = [
    r"FAIL(ED|URES?)?\b",
    r"(?i)\[ *fail(ed|ure)? *\]",
    r"(?i)^(\x1b\[[\d;]*m|\W)*(fail|not ok)\b",
    r"(?i)\d (tests? )?(failed|failures?)\b",
    r"(?i)fail(ed|ures) *[:=] *\d",
];

/// A summary that counts no failure.
static NO_FAILURES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)fail\w* *[:=]? *0\b|\b0 (tests? )?fail").expect("the pattern is valid"));

/// How summaries count failures. The order matters, as `passed 2 failed 1` has both forms.
static FAILURE_COUNTS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    let forms = [r"(?i)fail(?:ed|ures?)(?: *[:=] *(\d+)| +(\d+)\s*$)", r"(?i)(\d+) (?:tests? )?fail"];
    forms.map(|form| Regex::new(form).expect("the pattern is valid"))
});

/// A regular expression for the lines that report a failure. An empty one matches none.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct FailurePattern(Regex);

impl FailurePattern {
    pub(crate) fn usual() -> Self {
        let alternatives = USUAL_FAILURES.map(|pattern| format!("({pattern})"));
        alternatives.join("|").parse().expect("the patterns are valid")
    }

    pub(crate) fn any_line() -> Self {
        r"\S".parse().expect("the pattern is valid")
    }

    pub(crate) fn matches(&self, line: &str) -> bool {
        !self.0.as_str().is_empty() && self.0.is_match(line)
    }

    /// The first line of `output` that matches, unless it counts zero failures.
    pub(crate) fn find<'a>(&self, output: &'a str) -> Option<&'a str> {
        output.lines().find(|line| self.matches(line) && !NO_FAILURES.is_match(line))
    }
}

impl FromStr for FailurePattern {
    type Err = regex_lite::Error;

    fn from_str(pattern: &str) -> Result<Self, Self::Err> {
        Regex::new(pattern).map(Self)
    }
}

impl TryFrom<String> for FailurePattern {
    type Error = regex_lite::Error;

    fn try_from(pattern: String) -> Result<Self, Self::Error> {
        pattern.parse()
    }
}

impl From<FailurePattern> for String {
    fn from(pattern: FailurePattern) -> Self {
        pattern.0.as_str().to_owned()
    }
}

/// The lines that a suite prints on the original, each as its [`digest`] and its [`failure_count`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct UsualLines(BTreeSet<(u64, u64)>);

impl UsualLines {
    pub(super) fn of(output: &str) -> Self {
        Self(output.lines().map(|line| (digest(line), failure_count(line))).collect())
    }

    pub(super) fn add(&mut self, more: &Self) {
        self.0.extend(&more.0);
    }

    /// The first line of a patch's `output` that reports a failure, and that the original does not print.
    pub(super) fn new_failure<'a>(&self, output: &'a str, pattern: &FailurePattern) -> Option<&'a str> {
        output.lines().find(|line| self.is_new(line) && pattern.matches(line)).map(str::trim)
    }

    /// A summary that the original prints too is new if it counts more failures.
    fn is_new(&self, line: &str) -> bool {
        let digest = digest(line);
        let worst = self.0.range((digest, 0)..=(digest, u64::MAX)).next_back();
        worst.is_none_or(|&(_, usual)| usual > 0 && failure_count(line) > usual)
    }
}

/// It is 0 for a line that counts no failures.
fn failure_count(line: &str) -> u64 {
    let found = FAILURE_COUNTS.iter().find_map(|form| form.captures(line));
    found.and_then(|found| found.get(1).or(found.get(2))?.as_str().parse().ok()).unwrap_or(0)
}

/// Leaves out what differs between two executions of the same code: times, addresses and temporary folders. A lone 0
/// stays, so that `0 failed` differs from `3 failed`.
fn digest(line: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    for piece in line.split_whitespace().filter(|piece| !piece.contains("/evalsuite-")) {
        for word in piece.split_inclusive(|c: char| !c.is_alphanumeric() && c != '.') {
            let name = word.trim_end_matches(|c: char| !c.is_alphanumeric());
            let is_number = name.starts_with(|c: char| c.is_ascii_digit()) && name != "0";
            (!is_number).then_some(word).hash(&mut hasher);
        }
    }
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_pattern_takes_reports_of_failures_and_leaves_logs_and_zero_counts() {
        let pattern = FailurePattern::usual();
        for line in ["FAIL above", "[fail] x", "not ok 3", "\x1b[31mfail\x1b[0m x", "4 passed, 2 failed", "Failed: 1"] {
            assert_eq!(pattern.find(line), Some(line));
        }
        for line in ["failed to connect", "[pass] fails late", "4 passed, 0 failed", "FAILED: 0", "ok 3"] {
            assert_eq!(pattern.find(line), None, "{line}");
        }
    }

    #[test]
    fn a_summary_is_new_if_it_counts_more_failures_than_the_originals() {
        for form in ["+ passed, - failed in 0.-s", "Passed: + Failed: -", "passed + failed -", "- failures + successes"]
        {
            let line = |failed: u32| form.replace('+', &(9 - failed).to_string()).replace('-', &failed.to_string());
            let usual = UsualLines::of(&line(2));
            let is_new = |failed| usual.new_failure(&line(failed), &FailurePattern::usual()).is_some();
            assert_eq!([1, 2, 3].map(is_new), [false, false, true], "{form}");
        }
    }

    #[test]
    fn a_line_is_new_by_its_words_and_not_by_its_times_or_addresses() {
        let usual = UsualLines::of("0 failed in 0.000s\ntable: 0x55d0\n");
        let new = |output| usual.new_failure(output, &FailurePattern::any_line());
        assert_eq!(new("table: 0x7f3a\n0 failed in 0.013s"), None);
        assert_eq!(new("2 failed in 0.000s"), Some("2 failed in 0.000s"));
    }
}
