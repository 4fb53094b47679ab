//! `compare` and `gate`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{Exit, emit, percent, say};
use crate::benchset::{Evaluation, GateRules};
use crate::document::Document;
use crate::files;
use crate::report::{comparison, html, junit};
use crate::run::{self, Comparison, Decision, Gate, Run};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Say whether runs differ from a base by more than noise
    Compare {
        /// A run folder, a baseline, a summary.json or an attempts.csv
        base: PathBuf,
        /// The same; several give a table with Holm's correction
        #[arg(required = true)]
        new: Vec<PathBuf>,
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        pages: Pages,
    },
    /// Fail CI if a run is worse than a base
    Gate {
        /// A run folder, a baseline, a summary.json or an attempts.csv
        base: PathBuf,
        /// The same
        new: PathBuf,
        /// Also fail if the new kill rate is under this
        #[arg(long, value_name = "PCT", value_parser = percent)]
        min_kill_rate: Option<f64>,
        /// Treat a likely drop as an actionable one
        #[arg(long)]
        fail_likely: bool,
        /// Pass a drop that cannot be told from noise
        #[arg(long)]
        pass_inconclusive: bool,
        /// Write JUnit XML
        #[arg(long, value_name = "FILE")]
        junit: Option<PathBuf>,
        #[command(flatten)]
        pages: Pages,
    },
}

#[derive(clap::Args)]
pub(super) struct Pages {
    /// Write Markdown, for a pull request
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Write a page that draws the difference over the noise bands
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl Pages {
    fn write(&self, document: &Document, comparisons: &[Comparison], gate: Option<&Gate>) -> Result<()> {
        self.markdown.iter().try_for_each(|path| files::write(path, document.markdown()))?;
        self.html.iter().try_for_each(|path| files::write(path, html::comparison(comparisons, gate)?))
    }
}

impl Command {
    pub(super) fn run(self) -> Result<Exit> {
        let settings = Evaluation::find()?.map(|evaluation| evaluation.settings).unwrap_or_default();
        match self {
            Self::Compare { base, new, json, pages } => {
                let (base, news) =
                    (Run::read(&base)?, new.iter().map(|path| Run::read(path)).collect::<Result<Vec<_>>>()?);
                let comparisons = run::compare(&base, &news, settings.noise)?;
                let document = comparison::document(&comparisons);
                if json {
                    emit(serde_json::to_string_pretty(&comparison::json(&comparisons))?)
                } else {
                    say(document.terminal())
                }
                pages.write(&document, &comparisons, None)?;
                let incomplete = comparisons.iter().any(|comparison| comparison.cut_short().is_some());
                Ok(if incomplete { Exit::NoConclusion } else { Exit::Done })
            }
            Self::Gate { base, new, min_kill_rate, fail_likely, pass_inconclusive, junit, pages } => {
                let (base, new, set) = (Run::read(&base)?, [Run::read(&new)?], settings.gate);
                let rules = GateRules {
                    fail_likely: fail_likely || set.fail_likely,
                    pass_inconclusive: pass_inconclusive || set.pass_inconclusive,
                    min_kill_rate: min_kill_rate.or(set.min_kill_rate),
                };
                let comparisons = run::compare(&base, &new, settings.noise)?;
                let gate = Gate::new(&comparisons[0], rules);
                let document = comparison::gate(&gate, &comparisons[0]);
                say(document.terminal());
                pages.write(&document, &comparisons, Some(&gate))?;
                junit.iter().try_for_each(|path| files::write(path, junit::gate(&gate, &comparisons[0])?))?;
                if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) {
                    let summary = std::fs::File::options().create(true).append(true).open(path);
                    summary
                        .and_then(|mut file| writeln!(file, "\n{}", document.markdown()))
                        .context("cannot add to $GITHUB_STEP_SUMMARY")?;
                }
                Ok(match gate.decision() {
                    Decision::Pass => Exit::Done,
                    Decision::Fail => Exit::Failed,
                    Decision::NoConclusion => Exit::NoConclusion,
                })
            }
        }
    }
}
