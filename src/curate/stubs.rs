//! `bench stubs`: finds what each question's file needs of its host, and drafts a prelude that fakes it.

use std::collections::BTreeSet;
use std::fmt;

use rayon::prelude::*;

use super::Bench;
use crate::benchset::{QuestionCode, editing};
use crate::document::{Block, Document, row};
use crate::error::{Result, ensure};
use crate::exec::Harness;
use crate::grade::{Grader, LoadFailure};
use crate::{files, mutate};

const PRELUDE: &str = "prelude.lua";
/// A file that needs more is beyond what inert fakes can do.
const MOST_FAKES: usize = 200;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Missing {
    Module(String),
    Global(String),
}

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Module(name) => write!(f, "module `{name}`"),
            Self::Global(name) => write!(f, "global `{name}`"),
        }
    }
}

/// What a file needs before it loads.
pub(super) struct Needs {
    pub missing: BTreeSet<Missing>,
    /// Why it does not load even with those faked.
    pub failure: Option<LoadFailure>,
}

impl Needs {
    /// Fakes what each error points to until the file loads, and then drops the globals that were not to blame.
    pub(super) fn of(grader: &Grader, code: &QuestionCode) -> Result<Self> {
        let mut missing = BTreeSet::new();
        while let Some(failure) = grader.load(code, &prelude(&missing))? {
            let module = failure.missing_module().map(|name| Missing::Module(name.to_owned()));
            let suspect = module.or(failure.last_global.clone().map(Missing::Global));
            if missing.len() == MOST_FAKES || !suspect.is_some_and(|suspect| missing.insert(suspect)) {
                return Ok(Self { missing, failure: Some(failure) });
            }
        }
        for global in missing.clone().into_iter().filter(|one| matches!(one, Missing::Global(_))) {
            missing.remove(&global);
            if grader.load(code, &prelude(&missing))?.is_some() {
                missing.insert(global);
            }
        }
        Ok(Self { missing, failure: None })
    }

    pub(super) fn list(&self) -> String {
        self.missing.iter().map(Missing::to_string).collect::<Vec<_>>().join(", ")
    }
}

fn prelude(missing: &BTreeSet<Missing>) -> String {
    let line = |one: &Missing| {
        let (Missing::Module(name) | Missing::Global(name)) = one;
        let quoted = mutate::quoted(name.as_bytes());
        match one {
            Missing::Module(_) => format!("package.preload[{quoted}] = function() return fake({quoted}) end\n"),
            Missing::Global(_) => format!("_G[{quoted}] = fake({quoted})\n"),
        }
    };
    format!("{}\n{}", include_str!("fake.lua"), missing.iter().map(line).collect::<String>())
}

/// Gives the findings, and whether every question's file loads now. A prelude that exists is never written to.
pub(crate) fn stubs(bench: &Bench) -> Result<(Document, bool)> {
    let (benchset, grader) = (&bench.key.benchset, bench.grader()?);
    ensure!(
        !matches!(benchset.setup.harness, Harness::Command(_)),
        "a test command loads the project in its own way, so what it lacks cannot be seen; fake the host in its setup"
    );
    let codes = bench.questions.iter().map(|question| bench.key.code(question)).collect::<anyhow::Result<Vec<_>>>()?;
    let all = codes.par_iter().map(|code| Needs::of(&grader, code)).collect::<Result<Vec<_>>>()?;
    let missing: BTreeSet<_> = all.iter().flat_map(|needs| needs.missing.clone()).collect();
    let draft = prelude(&missing);

    let mut document = Document::default();
    let rows = codes.iter().zip(&all).filter(|(_, needs)| !needs.missing.is_empty());
    document.table(row!["question", "needs"], rows.map(|(code, needs)| row![code.question.id, needs.list()]));
    let mut is_ready = true;
    for code in &codes {
        if let Some(LoadFailure { message, .. }) = grader.load(code, &draft)? {
            let id = &code.question.id;
            document
                .warnings([format!("`{id}` does not load with inert fakes, so the prelude needs a hand: {message}")]);
            is_ready = false;
        }
    }

    let path = benchset.setup.prelude.clone().unwrap_or(benchset.file.with_file_name(PRELUDE));
    if missing.is_empty() {
        document.text("No module or global is missing, so nothing was written.");
    } else if path.symlink_metadata().is_ok() {
        let naming = if benchset.setup.prelude.is_none() { ", and name it as `prelude` in benchset.yaml" } else { "" };
        document.text(format!("{} exists, and stays as it is. Add what you want of this{naming}:", path.display()));
        document.add(Block::Code(draft));
        is_ready = false;
    } else {
        let settings = editing::with_setting(&benchset.file, "prelude", PRELUDE)?;
        files::write(&path, draft)?;
        files::write(&benchset.file, settings)?;
        document.text(format!(
            "Wrote {}, and named it in benchset.yaml. Read it, and edit it as you like.",
            path.display()
        ));
    }
    if is_ready {
        document.text("Next: `evalsuite bench harden --runner claude-code --model MODEL`.");
    }
    Ok((document, is_ready))
}
