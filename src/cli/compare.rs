//! `compare` and `gate`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::{Exit, emit, outputs, percent, say};
use crate::benchset::{Evaluation, GateRules};
use crate::document::Document;
use crate::error::Result;
use crate::files;
use crate::report::{comparison, html, junit};
use crate::run::{self, CiGate, Comparison, Decision, Run};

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
        /// Pass a drop that cannot be told from noise
        #[arg(long)]
        pass_inconclusive: bool,
        #[command(flatten)]
        options: GateOptions,
    },
}

/// What `gate` and `run --against` share.
#[derive(clap::Args, Default, PartialEq)]
pub(super) struct GateOptions {
    /// Also fail if the new kill rate is under this
    #[arg(long, value_name = "PCT", value_parser = percent)]
    min_kill_rate: Option<f64>,
    /// Also fail if any one question loses more than this
    #[arg(long, value_name = "POINTS", value_parser = percent)]
    max_question_drop: Option<f64>,
    /// Treat a likely drop as an actionable one
    #[arg(long)]
    fail_likely: bool,
    /// Write JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    pages: Pages,
}

#[derive(clap::Args, Default, PartialEq)]
pub(super) struct Pages {
    /// Write Markdown, for a pull request
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Write a page that draws the difference over the noise bands
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl GateOptions {
    /// The rules of the settings, with these options over them.
    pub(super) fn rules(&self, settings: GateRules) -> GateRules {
        GateRules {
            fail_likely: self.fail_likely || settings.fail_likely,
            min_kill_rate: self.min_kill_rate.or(settings.min_kill_rate),
            max_question_drop: self.max_question_drop.or(settings.max_question_drop),
            ..settings
        }
    }

    pub(super) fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.pages.outputs().chain(&self.junit)
    }

    /// Tells the gate's decision in every form that was asked for.
    pub(super) fn conclude(&self, gate: &CiGate, comparison: &Comparison) -> Result<Exit> {
        let document = comparison::gate(gate, comparison);
        say(document.terminal());
        self.pages.write(&document, std::slice::from_ref(comparison), Some(gate))?;
        self.junit.iter().try_for_each(|path| files::write(path, junit::gate(gate, comparison)?))?;
        if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) {
            // One write keeps the text together when several commands add to the file.
            let text = format!("\n{}\n", document.markdown());
            let summary = std::fs::File::options().create(true).append(true).open(path);
            summary
                .and_then(|mut file| file.write_all(text.as_bytes()))
                .context("cannot add to $GITHUB_STEP_SUMMARY")?;
        }
        Ok(match gate.decision() {
            Decision::Pass => Exit::Done,
            Decision::Fail => Exit::Failed,
            Decision::NoConclusion => Exit::NoConclusion,
        })
    }
}

impl Pages {
    fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.markdown.iter().chain(&self.html)
    }

    fn write(&self, document: &Document, comparisons: &[Comparison], gate: Option<&CiGate>) -> anyhow::Result<()> {
        self.markdown.iter().try_for_each(|path| files::write(path, document.markdown()))?;
        self.html.iter().try_for_each(|path| files::write(path, html::comparison(comparisons, gate)?))
    }
}

pub(super) fn read(path: &Path) -> Result<Run> {
    Ok(Run::read(path)?.without_calibration())
}

impl Command {
    pub(super) fn run(self) -> Result<Exit> {
        let settings = Evaluation::find()?.map(|evaluation| evaluation.settings).unwrap_or_default();
        match self {
            Self::Compare { base, new, json, pages } => {
                outputs::check(pages.outputs(), new.iter().chain([&base]))?;
                let mut base = read(&base)?;
                let mut news = new.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?;
                run::share_holdouts(&mut base, &mut news);
                let comparisons = run::compare(&base, &news, settings.noise)?;
                let document = comparison::document(&comparisons);
                if json {
                    emit(serde_json::to_string_pretty(&comparison::json(&comparisons))?)
                } else {
                    say(document.terminal())
                }
                pages.write(&document, &comparisons, None)?;
                Ok(if comparisons.iter().all(Comparison::has_conclusion) { Exit::Done } else { Exit::NoConclusion })
            }
            Self::Gate { base, new, pass_inconclusive, options } => {
                outputs::check(options.outputs(), [&base, &new])?;
                let (mut base, mut new) = (read(&base)?, [read(&new)?]);
                run::share_holdouts(&mut base, &mut new);
                let mut rules = options.rules(settings.gate);
                rules.pass_inconclusive |= pass_inconclusive;
                let comparisons = run::compare(&base, &new, settings.noise)?;
                options.conclude(&CiGate::new(&comparisons[0], rules), &comparisons[0])
            }
        }
    }
}
