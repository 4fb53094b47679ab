//! Asks a model about a question's code, through any runner, and reads the JSON in its reply.

use std::sync::{Mutex, OnceLock};

use serde::de::DeserializeOwned;

use super::Bench;
use crate::benchset::QuestionCode;
use crate::error::{Error, Result};
use crate::generate::{AgentFiles, Generator, Request, Runner};
use crate::grade::Grader;
use crate::project::Spares;
use crate::text::Encoding;
use crate::{process, source};

/// Lines shown on each side of the function, where its constants and helpers are.
const CONTEXT_LINES: usize = 150;
/// How many opening braces of a reply are tried as the start of its JSON, from the last one back.
const MOST_STARTS: usize = 20_000;

pub(crate) struct Asking<'a> {
    pub runner: Option<String>,
    pub model: Option<String>,
    pub agents: usize,
    /// Hears of each reply, with how many there will be in all.
    pub progress: &'a (dyn Fn(usize) + Sync),
}

pub(super) struct Asker<'a> {
    bench: &'a Bench,
    asking: &'a Asking<'a>,
    runner: Runner,
    /// It holds the copy of the project from which workspaces are made.
    pub grader: Grader,
    agent_files: AgentFiles,
    workspaces: Spares,
}

pub(super) struct Reply {
    pub text: String,
    /// As the transcript names it, or else as it was asked for.
    pub model: String,
}

impl<'a> Asker<'a> {
    pub(super) fn new(bench: &'a Bench, asking: &'a Asking<'a>) -> Result<Self> {
        let runner = Runner::open(&bench.evaluation, asking.runner.as_deref())?;
        runner.check(asking.model.as_deref().or(runner.model.as_deref()), None, 1)?;
        let grader = bench.grader()?;
        let agent_files = AgentFiles::find(&runner, &bench.key.benchset, &grader.project())?;
        Ok(Self { bench, asking, runner, grader, agent_files, workspaces: Spares::default() })
    }

    /// A `replay` runner answers with the file `QUESTION/NAME.json`.
    pub(super) fn ask(&self, code: &QuestionCode, name: &str, prompt: String) -> Result<Reply> {
        let model = self.asking.model.as_deref().or(self.runner.model.as_deref());
        let generator = Generator {
            runner: &self.runner,
            benchset: &self.bench.key.benchset,
            project: &self.grader.project(),
            agent_files: &self.agent_files,
            workspaces: &self.workspaces,
            evaluation: &self.bench.evaluation.root,
            forbidden: self.bench.evaluation.key_paths(),
            model,
            pinned_model: None,
            skill: None,
        };
        let generated = generator.generate(&Request { code, name: name.to_owned(), prompt, try_out: None });
        if let Some(failure) = generated.failure {
            return Err(Error::unmeasured(format!("{failure}. The replies so far are recorded")));
        }
        let named = generated.audit.models.first().map(String::as_str);
        Ok(Reply { model: named.or(model).unwrap_or(&self.runner.name).to_owned(), text: generated.reply })
    }

    /// Works through the items on as many threads as there are agents, and stops them all at the first failure.
    pub(super) fn for_each<T: Sync>(&self, items: &[T], work: impl Fn(&T) -> Result<()> + Sync) -> Result<()> {
        let waiting = Mutex::new(items.iter());
        let failed = OnceLock::new();
        let take_next = || waiting.lock().ok()?.next();
        std::thread::scope(|scope| {
            for _ in 0..self.asking.agents.min(items.len()) {
                scope.spawn(|| {
                    while let Some(item) = take_next() {
                        if let Err(error) = work(item) {
                            let _ = failed.set(error);
                            return process::stop();
                        }
                        (self.asking.progress)(items.len());
                    }
                });
            }
        });
        failed.into_inner().map_or(Ok(()), Err)
    }
}

/// The function and what is around it, with the numbers of the lines.
pub(super) fn listing(code: &QuestionCode, encoding: Encoding) -> String {
    let lines = &code.function.lines;
    let shown = (*lines.start() as usize).saturating_sub(CONTEXT_LINES)..=*lines.end() as usize + CONTEXT_LINES;
    let numbered = (1..).zip(source::lines(code.source.bytes(), encoding)).filter(|(number, _)| shown.contains(number));
    numbered.map(|(number, text)| format!("{number:>5} | {text}")).collect::<Vec<_>>().join("\n")
}

/// The last JSON object in the reply that is a `T`, whatever words are around it.
pub(super) fn last_json<T: DeserializeOwned>(reply: &str) -> Option<T> {
    let mut starts = reply.rmatch_indices('{').take(MOST_STARTS).map(|(at, _)| &reply[at..]);
    starts.find_map(|rest| serde_json::Deserializer::from_str(rest).into_iter().next()?.ok())
}
