//! `bench verify`: runs the key's tests on every mutant, and records what they show.

use rayon::prelude::*;

use super::Bench;
use crate::document::{Document, row};
use crate::error::{Error, Result};
use crate::exec::Verdict;
use crate::key::{NEVER_RAN, QuestionKey, Ruling, RulingVerdict, Stage, Standing};

/// Adds a ruling only where the verdict is new. Gives the questions whose tests failed, too.
pub(crate) fn verify(bench: &Bench) -> Result<(Document, Vec<Error>)> {
    let grader = bench.grader()?;
    let mut entries = bench.entries()?;
    let verify = |entry: &QuestionKey| bench.key.verify(&grader, entry, |_| true);
    let verifications: Vec<_> = entries.par_iter().with_max_len(1).map(verify).collect();

    let mut rulings = Vec::new();
    let mut rows = Vec::new();
    let mut warnings = Vec::new();
    let mut failed = Vec::new();
    for (entry, verification) in entries.iter_mut().zip(verifications) {
        match verification {
            Ok(found) => {
                warnings.extend(found.failed_proofs.iter().map(|why| format!("question `{}`: {why}", entry.id())));
                for (mutant, by, verdict) in found.verdicts {
                    let (verdict, reason) = ruling_of(verdict);
                    let question = entry.id().to_owned();
                    let ruling = Ruling { question, mutant, stage: Stage::Execution, by, verdict, reason };
                    rulings.extend(apply_if_new(entry, ruling));
                }
                rows.push(tally(entry));
            }
            Err(error @ Error::Unmeasured(_)) => return Err(error),
            Err(error) => failed.push(error),
        }
    }
    bench.key.record(&rulings)?;

    let mut document = Document::default();
    document.table(row!["question", "mutants", "killed", "count", "open", "ruled in, but missed"], rows);
    document.warnings(warnings);
    if failed.is_empty() && entries.iter().any(|entry| entry.count(Standing::is_open) > 0) {
        document.text("`evalsuite bench rule --list` shows the open mutants. Most need a test in the reference.");
    }
    Ok((document, failed))
}

fn ruling_of(verdict: Verdict) -> (RulingVerdict, String) {
    match verdict {
        Verdict::Killed { cause, test } => (RulingVerdict::Killable, format!("{cause} in: {test}")),
        Verdict::Flaky => (RulingVerdict::Survived, "flaky: red in some executions only".to_owned()),
        Verdict::Survived => (RulingVerdict::Survived, "green in every execution".to_owned()),
        Verdict::NoCoverage => (RulingVerdict::Survived, NEVER_RAN.to_owned()),
        Verdict::Unjudged(obstacle) => (RulingVerdict::Survived, format!("no verdict: {obstacle}")),
    }
}

/// Gives the ruling back if it changes its mutant's standing.
fn apply_if_new(entry: &mut QuestionKey, ruling: Ruling) -> Option<Ruling> {
    let (_, standing) = entry.mutants.iter_mut().find(|(mutant, _)| mutant.id == ruling.mutant)?;
    // Planting avoids dead lines, so it matters too whether the line ran.
    let is_new = standing
        .execution
        .as_ref()
        .is_none_or(|old| (old.verdict, old.reason == NEVER_RAN) != (ruling.verdict, ruling.reason == NEVER_RAN));
    is_new.then(|| standing.execution.insert(ruling).clone())
}

fn tally(entry: &QuestionKey) -> Vec<String> {
    row![
        entry.id(),
        entry.mutants.len(),
        entry.count(Standing::is_killed),
        entry.count(Standing::counts),
        entry.count(Standing::is_open),
        entry.count(Standing::is_hole)
    ]
}
