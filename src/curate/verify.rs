//! `bench verify`: runs the reference tests on every mutant, and records what they show.

use anyhow::Result;
use rayon::prelude::*;

use super::Bench;
use crate::document::{Document, row};
use crate::grade::Verdict;
use crate::key::{Entry, Finding, Ruling, Stage, Standing};
use crate::process::Infra;

/// Adds a ruling only where the verdict is new. Gives the references that failed, too.
pub(crate) fn verify(bench: &Bench) -> Result<(Document, Vec<anyhow::Error>)> {
    let (grader, mut entries) = (bench.grader()?, bench.entries()?);
    let grade = |entry: &Entry| bench.key.grade_reference(&grader, entry, &entry.mutants_where(|_| true));
    let grades: Vec<_> = entries.par_iter().with_max_len(1).map(grade).collect();
    let (mut rulings, mut rows, mut failed, mut any_open) = (Vec::new(), Vec::new(), Vec::new(), false);
    for (entry, grade) in entries.iter_mut().zip(grades) {
        let verdicts = match grade {
            Ok(grade) => grade.verdicts,
            Err(error) if error.is::<Infra>() => return Err(error),
            Err(error) => {
                failed.push(error);
                continue;
            }
        };
        let question = entry.id().to_owned();
        for ((_, standing), (mutant, verdict)) in entry.mutants.iter_mut().zip(verdicts) {
            let (verdict, reason) = match verdict {
                Verdict::Killed { cause, test } => (Finding::Killable, format!("{cause} in: {test}")),
                Verdict::Flaky => (Finding::Survived, "flaky: red in some executions only".to_owned()),
                Verdict::Survived => (Finding::Survived, "green in every execution".to_owned()),
                Verdict::NoCoverage => (Finding::Survived, "its line never ran".to_owned()),
            };
            if standing.execution.as_ref().is_none_or(|old| old.verdict != verdict) {
                let ruling = Ruling {
                    question: question.clone(),
                    mutant,
                    stage: Stage::Execution,
                    by: "reference".to_owned(),
                    verdict,
                    reason,
                };
                rulings.push(standing.execution.insert(ruling).clone());
            }
        }
        let tally = |wanted: fn(&Standing) -> bool| entry.mutants_where(wanted).len();
        let open = tally(|standing| standing.open().is_some());
        any_open |= open > 0;
        rows.push(row![
            question,
            entry.mutants.len(),
            tally(Standing::reference_kills),
            tally(Standing::counts),
            open,
            tally(Standing::is_hole)
        ]);
    }
    bench.key.record(&rulings)?;
    let mut document = Document::default();
    document.table(row!["question", "mutants", "killed", "count", "open", "ruled in, but missed"], rows);
    if any_open {
        document.text("`evalsuite bench rule --list` shows the open mutants. Most need a test in the reference.");
    }
    Ok((document, failed))
}
