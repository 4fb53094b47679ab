//! `bench inject`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::ArgGroup;

use super::bench::Scope;
use crate::curate::{self, Change, Custom, Planting};
use crate::document::Document;
use crate::error::Result;
use crate::mutate::Operators;

const OWN: &str = "A fault of your own";

#[derive(clap::Args)]
#[command(group = ArgGroup::new("own").conflicts_with_all(["top_up", "operators"]))]
pub(super) struct Inject {
    #[command(flatten)]
    scope: Scope,
    /// The kinds of fault: classic, subtle, all, or names of operators [default: classic]
    #[arg(long, value_name = "GROUP|NAME,...")]
    operators: Option<Operators>,
    /// Mutants a question
    #[arg(long, value_name = "N", default_value = "12")]
    count: NonZeroUsize,
    /// The same seed gives the same set [default: `seed` in evalsuite.yaml]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Add mutants in place of those that were ruled out
    #[arg(long)]
    top_up: bool,

    /// Replace this code of the function...
    #[arg(long, value_name = "CODE", group = "own", requires = "with", allow_hyphen_values = true, help_heading = OWN)]
    replace: Option<String>,
    /// ...with this
    #[arg(long, value_name = "CODE", requires = "replace", allow_hyphen_values = true, help_heading = OWN)]
    with: Option<String>,
    /// ...on this line, if it stands on several
    #[arg(long, value_name = "N", requires = "replace", help_heading = OWN)]
    line: Option<u32>,
    /// Plant the bug that this commit fixed
    #[arg(long, value_name = "COMMIT", group = "own", help_heading = OWN)]
    revert: Option<String>,
    /// Plant the bug that this diff fixed, or if the code lacks its change, that change
    #[arg(long, value_name = "FILE", group = "own", help_heading = OWN)]
    patch: Option<PathBuf>,
    /// What sort of fault it is, for reports to group by
    #[arg(long, value_name = "NAME", requires = "own", help_heading = OWN)]
    kind: Option<String>,
    /// One sentence on the fault [default: a commit's subject]
    #[arg(long, value_name = "TEXT", requires = "own", allow_hyphen_values = true, help_heading = OWN)]
    note: Option<String>,
    /// The change is a refactoring and no fault: a test that is red on it raises a false alarm
    #[arg(long, requires = "own", conflicts_with = "revert", help_heading = OWN)]
    harmless: bool,
}

impl Inject {
    pub(super) fn run(self) -> Result<Document> {
        let bench = self.scope.open_to_execute()?;
        let line = self.line;
        let replacement = self.replace.zip(self.with).map(|(replace, with)| Change::Replace { replace, with, line });
        if let Some(change) = replacement.or(self.revert.map(Change::Revert)).or(self.patch.map(Change::Patch)) {
            let custom = Custom { change, kind: self.kind, note: self.note, harmless: self.harmless };
            return curate::add_custom(&bench, &custom);
        }
        let planting = Planting {
            operators: self.operators.unwrap_or_default(),
            count: self.count.get(),
            seed: self.seed.unwrap_or(bench.evaluation.settings.seed),
            top_up: self.top_up,
        };
        curate::inject(&bench, &planting)
    }
}
