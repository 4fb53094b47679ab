//! `bench rule`: the flags and the prompt.

use std::io::Write;
use std::path::Path;

use anyhow::Context;

use super::bench::Scope;
use super::{Exit, note, say};
use crate::curate::{self, Bench, Judge};
use crate::error::Result;
use crate::key::Ruling;
use crate::{benchset, text};

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    scope: Scope,
    /// Only show the open mutants
    #[arg(long, conflicts_with = "mutant")]
    list: bool,
    /// Rule on this mutant, open or not, without a prompt
    #[arg(long, value_name = "ID", requires_all = ["verdict", "reason"])]
    mutant: Option<String>,
    /// killable, equivalent or original-bug
    #[arg(long, requires = "mutant")]
    verdict: Option<String>,
    /// Why, for whoever reads the ruling later
    #[arg(long, value_name = "TEXT", requires = "mutant", allow_hyphen_values = true)]
    reason: Option<String>,
    /// The person who rules [default: git's user.name]
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
    /// The model that rules; its word is stored with the stage `screen`, never `human`
    #[arg(long, value_name = "NAME", conflicts_with = "by")]
    model: Option<String>,
}

impl Arguments {
    pub(super) fn run(self) -> Result<Exit> {
        let bench = self.scope.open()?;
        if let (Some(mutant), Some(verdict), Some(reason)) = (&self.mutant, &self.verdict, &self.reason) {
            confirm(&self.judge()?.rule(&bench, None, mutant, verdict, reason)?);
            return Ok(Exit::Done);
        }
        let (cases, mut ruled) = (curate::queue(&bench)?, 0);
        if self.list && !cases.is_empty() {
            say(format!("{}\n", curate::list(&bench)?.terminal()));
        }
        for case in cases.iter().filter(|_| !self.list) {
            say(format!("{}\n", case.evidence.terminal()));
            match self.interview(&bench, &case.question, &case.mutant.0)? {
                Some(done) => ruled += usize::from(done),
                None => break,
            }
        }
        say(format!("{}, {ruled} ruled on now", text::count(cases.len(), "open mutant")));
        Ok(Exit::Done)
    }

    fn judge(&self) -> anyhow::Result<Judge> {
        let git = || String::from_utf8(benchset::git(Path::new("."), &["config", "user.name"]).ok()?).ok();
        let person = || {
            self.by
                .clone()
                .or_else(git)
                .or_else(|| std::env::var("USER").ok())
                .map(|name| Judge::Person(name.trim().to_owned()))
        };
        self.model.clone().map(Judge::Model).or_else(person).context("say who rules, with --by or --model")
    }

    /// Whether a ruling was given; `None` to stop.
    fn interview(&self, bench: &Bench, question: &str, mutant: &str) -> Result<Option<bool>> {
        let judge = self.judge()?;
        loop {
            let verdict = match ask("[k]illable, [e]quivalent, [o]riginal-bug, [s]kip or [q]uit?")
                .map(|word| word.to_lowercase())
                .as_deref()
            {
                Some("k" | "killable") => "killable",
                Some("e" | "equivalent") => "equivalent",
                Some("o" | "original-bug") => "original-bug",
                Some("s" | "skip") => return Ok(Some(false)),
                Some("q" | "quit") | None => return Ok(None),
                Some(_) => continue,
            };
            let Some(reason) = std::iter::from_fn(|| ask("Reason:")).find(|reason| !reason.is_empty()) else {
                note("A ruling needs a reason, so that one was not recorded.");
                return Ok(None);
            };
            confirm(&judge.rule(bench, Some(question), mutant, verdict, &reason)?);
            return Ok(Some(true));
        }
    }
}

/// `None` at the end of the input.
fn ask(question: &str) -> Option<String> {
    let _ = write!(std::io::stderr(), "{question} ");
    Some(std::io::stdin().lines().next()?.ok()?.trim().to_owned())
}

fn confirm(ruling: &Ruling) {
    say(format!(
        "Recorded: {} of `{}` is {} (stage {}, by {})",
        ruling.mutant, ruling.question, ruling.verdict, ruling.stage, ruling.by
    ));
}
