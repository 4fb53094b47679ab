//! `attempts.csv`.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};

use super::{Attempt, QuestionRecord, Run};
use crate::document::row;
use crate::generate::Audit;
use crate::grade::Outcome;
use crate::mutate::MutantId;
use crate::text::{self, Row, Table};

pub(super) const NAME: &str = "attempts.csv";
const CONTRACT: [&str; 5] = ["question", "attempt", "outcome", "killed", "mutants"];
const FURTHER: [&str; 9] =
    ["flaky", "lines_hit", "lines", "seconds", "cost_usd", "test_runs", "turns", "input_tokens", "output_tokens"];

/// The ids of the mutants without a verdict. Only a table that has such a mutant has this column.
const UNJUDGED: &str = "unjudged";

/// `yes` for a calibration answer. Only a table that has one has this column.
const CALIBRATION: &str = "calibration";

/// What is unknown is an empty cell.
pub(super) fn write(run: &Run) -> Result<Vec<u8>> {
    fn cell(value: Option<impl ToString>) -> String {
        value.map_or(String::new(), |value| value.to_string())
    }
    let mut rows = csv::Writer::from_writer(Vec::new());
    let has_unjudged = run.attempts.iter().any(|attempt| !attempt.unjudged.is_empty());
    let has_calibration = run.attempts.iter().any(|attempt| attempt.calibration);
    let rare = [has_unjudged.then_some(UNJUDGED), has_calibration.then_some(CALIBRATION)];
    rows.write_record(CONTRACT.into_iter().chain(FURTHER).chain(rare.into_iter().flatten()))?;
    for whole in &run.attempts {
        let Attempt { question, attempt, outcome, killed, mutants, unjudged, flaky, coverage, audit, .. } = whole;
        let mut cells = row![
            text::cell(question),
            attempt,
            outcome,
            killed,
            mutants,
            flaky,
            cell(coverage.map(|lines| lines.hit)),
            cell(coverage.map(|lines| lines.total)),
            cell(audit.seconds.map(|seconds| format!("{seconds:.1}"))),
            cell(audit.cost_usd),
            cell(audit.test_runs),
            cell(audit.turns),
            cell(audit.input_tokens),
            cell(audit.output_tokens),
        ];
        cells.extend(has_unjudged.then(|| unjudged.iter().map(|id| id.0.as_str()).collect::<Vec<_>>().join(" ")));
        cells.extend(has_calibration.then(|| cell(whole.calibration.then_some("yes"))));
        rows.write_record(cells)?;
    }
    Ok(rows.into_inner()?)
}

/// Reads the contract's five columns.
pub(super) fn read(path: &Path) -> Result<Run> {
    let table = Table::read(path, &CONTRACT)?;
    let mut run = Run::default();
    let mut seen = HashSet::new();
    ensure!(!table.rows.is_empty(), "{} has no attempts", path.display());
    for row in &table.rows {
        let mut add = || {
            let attempt = parse(&table, row)?;
            let (id, number) = (&attempt.question, attempt.attempt);
            ensure!(seen.insert((id.clone(), number)), "attempt {number} of `{id}` is there twice; remove one");
            if run.question(id).is_none() {
                run.questions.push(QuestionRecord { id: id.clone(), ..QuestionRecord::default() });
            }
            let other =
                run.attempts.iter().find(|other| other.question == *id && other.mutants.min(attempt.mutants) > 0);
            ensure!(
                other.is_none_or(|other| other.planted() == attempt.planted()),
                "`{id}` has another number of mutants in an earlier row"
            );
            run.attempts.push(attempt);
            Ok(())
        };
        add().with_context(|| format!("{}: row {}", path.display(), row.number))?;
    }
    Ok(run)
}

fn parse(table: &Table, row: &Row) -> Result<Attempt> {
    let word = table.get(row, "outcome");
    let outcome: Outcome =
        text::variant(&word.to_lowercase()).map_err(|why| anyhow!("`{word}` is not an outcome: {why}"))?;
    let number = |column| match table.get(row, column) {
        "" if outcome != Outcome::Scored && column != "attempt" => Ok(0),
        cell => {
            // `10.00` is ten, but `1.000` may be a thousand.
            let whole = cell.strip_suffix(".0").or(cell.strip_suffix(".00")).unwrap_or(cell);
            whole.parse::<u32>().map_err(|_| anyhow!("`{column}` is `{cell}`; give a whole number"))
        }
    };
    let question = table.get(row, "question").to_owned();
    let killed = number("killed")? as usize;
    let mutants = number("mutants")? as usize;
    ensure!(!question.is_empty(), "`question` is empty");
    ensure!(killed <= mutants, "`killed` is over `mutants`");
    ensure!(mutants > 0 || outcome != Outcome::Scored, "a scored attempt needs `mutants` above 0");
    Ok(Attempt {
        question,
        attempt: number("attempt")?,
        outcome,
        killed,
        mutants,
        kills: Vec::new(),
        unjudged: table.get(row, UNJUDGED).split_whitespace().map(|id| MutantId(id.to_owned())).collect(),
        flaky: 0,
        coverage: None,
        answered: false,
        digest: None,
        calibration: table.get(row, CALIBRATION).eq_ignore_ascii_case("yes"),
        detail: None,
        audit: Audit::default(),
    })
}
