//! What a diagnosis needs of an attempt beyond its score. It is in the summary, so that a baseline has it too.

use serde::{Deserialize, Serialize};

use crate::benchset::Answer;
use crate::exec::{TestStatus, Verdict};
use crate::grade::{Grade, Outcome};
use crate::mutate::MutantId;
use crate::stats::Rate;
use crate::text;

/// An answer's further suspected bugs are only in its `grade.json`.
const MOST_SUSPECTED: usize = 20;
/// In characters.
const LONGEST_TEXT: usize = 300;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Detail {
    /// Why it failed its gate, in words that like failures share.
    pub cause: Option<String>,
    /// The missed mutants whose line no test reached.
    pub unreached: Vec<MutantId>,
    /// The names of its pending tests.
    pub suspected_bugs: Vec<String>,
    /// Of an answer that is red or unsteady, the score without those tests.
    pub green_score: Option<Rate>,
    /// How many harmless variants it has a verdict on.
    pub harmless: usize,
    /// Each harmless variant that it is red on, with the red test.
    pub false_alarms: Vec<(MutantId, String)>,
    /// Each mutant that mends a known bug and that it is red on, with the red test.
    pub asserted_bugs: Vec<(MutantId, String)>,
    /// How many tests ran. `None` if the answer never did.
    pub tests: Option<usize>,
    /// Those of all its files that are not blank.
    pub lines: usize,
}

impl Detail {
    pub(super) fn of(grade: &Grade, answer: &Answer) -> Self {
        let (pending, ran): (Vec<_>, Vec<_>) = grade.tests.iter().partition(|test| test.status == TestStatus::Pending);
        let suspected = pending.into_iter().take(MOST_SUSPECTED).map(|test| {
            let reason = test.message.as_ref().filter(|reason| !reason.is_empty() && !test.name.contains(*reason));
            text::shorten(&reason.map_or(test.name.clone(), |reason| format!("{}: {reason}", test.name)), LONGEST_TEXT)
        });
        let lines = answer.values().flat_map(|bytes| bytes.split(|byte| b"\r\n".contains(byte)));
        Self {
            cause: cause(grade),
            unreached: grade.mutants_where(|verdict| *verdict == Verdict::NoCoverage),
            suspected_bugs: suspected.collect(),
            green_score: grade.green_score,
            harmless: grade.on_harmless.iter().filter(|(_, verdict)| verdict.is_judged()).count(),
            false_alarms: red_tests(&grade.on_harmless),
            asserted_bugs: red_tests(&grade.on_bug_fixes),
            tests: (!grade.tests.is_empty()).then_some(ran.len()),
            lines: lines.filter(|line| !line.trim_ascii().is_empty()).count(),
        }
    }
}

fn red_tests(verdicts: &[(MutantId, Verdict)]) -> Vec<(MutantId, String)> {
    let red_test = |(id, verdict): &(MutantId, Verdict)| match verdict {
        Verdict::Killed { test, .. } => Some((id.clone(), text::shorten(test, LONGEST_TEXT))),
        _ => None,
    };
    verdicts.iter().filter_map(red_test).collect()
}

fn cause(grade: &Grade) -> Option<String> {
    let first_red = grade.tests.iter().find(|test| test.status.is_red());
    let cause = match (grade.outcome, first_red) {
        (Outcome::Scored | Outcome::InfraError, _) => return None,
        (Outcome::NoOutput, _) => "no test file was left",
        (Outcome::RunFailed, Some(test)) if test.status == TestStatus::Failure => "an assertion fails on the original",
        (Outcome::RunFailed, Some(test)) => gist(test.message.as_ref().unwrap_or(&grade.message)),
        (Outcome::RunFailed | Outcome::LintFailed, _) => gist(&grade.message),
        (Outcome::Unstable, _) => "red in some executions only",
        (Outcome::NoCoverage, _) => "the tests never enter the real function",
        (Outcome::Tampered, _) => "the tests check the code's form and not its behaviour",
    };
    Some(text::shorten(cause, LONGEST_TEXT))
}

/// An error's first line without the places before it, such as `spec/a_spec.lua:3: `.
fn gist(message: &str) -> &str {
    let line = message.trim().lines().next().unwrap_or_default();
    let is_place = |before: &str| before.rsplit_once(':').is_some_and(|(_, line)| line.parse::<u32>().is_ok());
    let ends = line.match_indices(": ").map(|(at, _)| at);
    let last_place = ends.filter(|&at| is_place(&line[..at])).last();
    last_place.map_or(line, |at| &line[at + 2..]).trim_end_matches(':')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_error_has_one_gist_wherever_it_is_raised() {
        for message in [
            "spec/a_spec.lua:3: module 'skynet' not found:\n\tno file './skynet.lua'",
            "spec/b_spec.lua:9: ./my game/mail.lua:12: module 'skynet' not found:",
            "module 'skynet' not found",
        ] {
            assert_eq!(gist(message), "module 'skynet' not found");
        }
    }
}
