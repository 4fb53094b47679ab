//! `bench scan`: rows are printed as they come, so the table's columns have fixed widths.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::{Exit, note, say, use_jobs};
use crate::benchset::{Benchset, Evaluation};
use crate::curate::{Candidate, Scan};
use crate::document::{Document, known, row};
use crate::error::{Result, ensure};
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
    /// Only the N that can test the most, spread over folders, archetypes and difficulty, and none that is vendored
    #[arg(long, value_name = "N")]
    top: Option<NonZeroUsize>,
    /// Write those into the benchset as questions
    #[arg(long, requires = "top")]
    add: bool,
    /// Files at once [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Arguments {
    pub(super) fn run(self) -> Result<Exit> {
        use_jobs(self.jobs)?;
        let evaluation = if self.benchset.is_some() || self.add {
            Some(Evaluation::open()?)
        } else {
            Evaluation::find()?.filter(Evaluation::has_benchset)
        };
        let benchset = evaluation.map(|evaluation| evaluation.benchset(self.benchset.as_deref())).transpose()?;
        let scan = Scan::new(benchset.as_ref(), self.path.as_deref())?;
        if let Some(count) = self.top {
            return self.top(&scan, count.get(), benchset.as_ref().filter(|_| self.add));
        }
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
            Err(error) => return Err(error.into()),
            Ok(()) => note(format!(
                "{admitted} of {} admitted; {} skipped",
                text::count(functions, "function"),
                text::count(skipped, "file")
            )),
        }
        Ok(Exit::Done)
    }

    fn top(&self, scan: &Scan, count: usize, add_to: Option<&Benchset>) -> Result<Exit> {
        let top = scan.top(count, |error| note(format!("warning: skipped {error:#}")))?;
        ensure!(
            add_to.is_none() || !top.is_empty(),
            "no further function is admitted; `bench scan` says why, and `admission` in benchset.yaml has the limits"
        );
        let ids = add_to.map(|benchset| scan.add(benchset, &top)).transpose()?;
        let header = row![
            "file",
            "line",
            "function",
            "archetype",
            "lines",
            "branches",
            "sites",
            "mocks",
            "changes",
            "fixes",
            "visibility"
        ];
        let rows = top.iter().map(|one| {
            let Candidate { file, line, function, archetype, facts, fixes, .. } = one;
            let (sites, mocks) = (facts.site_count(), facts.dependencies.len());
            let (changes, visibility) = (known(facts.changes), one.difficulty()["visibility"]);
            row![
                file.display(),
                line,
                function,
                archetype,
                facts.lines,
                facts.branches,
                sites,
                mocks,
                changes,
                known(*fixes),
                visibility
            ]
        });
        if self.format == Format::Csv {
            for cells in [header].into_iter().chain(rows) {
                say(String::from_utf8_lossy(&self.line(&cells)?).trim_end());
            }
        } else {
            say(Document::default().table(header, rows).terminal());
        }
        if top.len() < count {
            note(format!("warning: only {} admitted", text::count(top.len(), "further function")));
        }
        if let Some(ids) = ids {
            note(format!(
                "Added {}: {}.\nNext: `evalsuite bench stubs`.",
                text::count(ids.len(), "question"),
                ids.join(", ")
            ));
        }
        Ok(Exit::Done)
    }

    fn line(&self, cells: &[String]) -> anyhow::Result<Vec<u8>> {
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
