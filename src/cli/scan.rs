//! `bench scan`: rows are printed as they come, so the table's columns have fixed widths.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, note, use_jobs};
use crate::benchset::Evaluation;
use crate::curate::{Candidate, Scan};
use crate::text;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Table,
    Csv,
}

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A folder or file [default: the benchset's root]
    path: Option<PathBuf>,
    /// Whose `admission`, `log_calls` and `rejected` apply [default: `benchset` in evalsuite.yaml]
    #[arg(long, value_name = "NAME")]
    benchset: Option<String>,
    #[arg(long, value_enum, default_value = "table")]
    format: Format,
    /// Only those that could become questions
    #[arg(long)]
    admitted: bool,
    /// Files at once [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Arguments {
    pub(super) fn run(self) -> Result<Exit> {
        use_jobs(self.jobs)?;
        let evaluation = if self.benchset.is_some() {
            Some(Evaluation::open()?)
        } else {
            Evaluation::find()?.filter(Evaluation::has_benchset)
        };
        let benchset = evaluation.map(|evaluation| evaluation.benchset(self.benchset.as_deref())).transpose()?;
        let scan = Scan::new(benchset.as_ref(), self.path.as_deref())?;
        let (mut out, mut functions, mut admitted, mut skipped) = (std::io::BufWriter::new(std::io::stdout()), 0, 0, 0);
        let mut print = |cells: &[String]| Ok(out.write_all(&self.line(cells)?)?);
        let done = print(&Candidate::COLUMNS.map(str::to_owned)).and_then(|()| {
            scan.run(|file| {
                let candidates = file.unwrap_or_else(|error| {
                    skipped += 1;
                    note(format!("warning: skipped {error:#}"));
                    Vec::new()
                });
                functions += candidates.len();
                admitted += candidates.iter().filter(|candidate| candidate.is_eligible()).count();
                candidates
                    .iter()
                    .filter(|candidate| !self.admitted || candidate.is_eligible())
                    .try_for_each(|candidate| print(&candidate.cells()))
            })
        });
        match done.and_then(|()| Ok(out.flush()?)) {
            Err(error)
                if error
                    .downcast_ref()
                    .is_some_and(|error: &std::io::Error| error.kind() == std::io::ErrorKind::BrokenPipe) => {}
            Err(error) => return Err(error),
            Ok(()) => note(format!(
                "{admitted} of {} admitted; {} skipped",
                text::count(functions, "function"),
                text::count(skipped, "file")
            )),
        }
        Ok(Exit::Done)
    }

    fn line(&self, cells: &[String]) -> Result<Vec<u8>> {
        if self.format == Format::Csv {
            let mut row = csv::Writer::from_writer(Vec::new());
            row.write_record(cells.iter().map(|cell| text::cell(&text::terminal(cell))))?;
            return Ok(row.into_inner()?);
        }
        let [
            file,
            function,
            line,
            status,
            lines,
            branches,
            sites,
            changes,
            visibility,
            dependencies,
            effects,
            _,
            reasons,
        ] = cells
        else {
            unreachable!("a row has every column")
        };
        let size = |list: &str, head: &str| {
            if line == "line" { head.to_owned() } else { list.split_terminator("; ").count().to_string() }
        };
        let (place, mocks, effects) = (format!("{file}:{line}"), size(dependencies, "mocks"), size(effects, "effects"));
        let row = format!(
            "{place:36} {function:28} {status:8} {lines:>5} {branches:>8} {sites:>5} {mocks:>5} \
             {effects:>7} {changes:>7} {visibility:10} {reasons}"
        );
        Ok((text::terminal(row.trim_end()).replace('\n', " ") + "\n").into())
    }
}
