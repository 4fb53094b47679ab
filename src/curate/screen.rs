//! `bench screen`: asks a model whether each mutant is equivalent.

use std::sync::Mutex;

use anyhow::{Context, Result, bail, ensure};
use minijinja::context;
use serde::Deserialize;

use super::Bench;
use crate::benchset::Subject;
use crate::document::{Document, row};
use crate::generate::{Failure, Generator, Request, Runner};
use crate::key::{Finding, Ruling, Stage};
use crate::mutate::Mutant;
use crate::process::{self, Infra};
use crate::text::{self, Encoding};

/// Lines shown on each side of the function, where its constants and helpers are.
const CONTEXT_LINES: usize = 150;

pub(crate) struct Screening {
    pub runner: Option<String>,
    pub model: Option<String>,
    pub agents: usize,
    /// Also those that have been screened.
    pub again: bool,
}

#[derive(Deserialize)]
struct Opinion {
    token: String,
    verdict: String,
    reason: String,
}

/// Records each opinion as it comes. `progress` hears how many mutants there are in all.
pub(crate) fn screen(bench: &Bench, screening: &Screening, progress: &(dyn Fn(usize) + Sync)) -> Result<Document> {
    let (runner, benchset) = (Runner::open(&bench.evaluation, screening.runner.as_deref())?, &bench.key.benchset);
    let model = screening.model.as_deref().or(runner.model.as_deref());
    runner.check(model, None, 1)?;
    let (grader, entries) = (bench.grader()?, bench.entries()?);
    let (evaluation, secret) = (&*bench.evaluation.root, bench.evaluation.secrets());
    let generator = Generator {
        runner: &runner,
        benchset,
        project: grader.project(),
        evaluation,
        secret,
        model,
        pinned_model: None,
        skill: None,
    };
    let wanted = |entry: &crate::key::Entry| {
        entry.mutants_where(|standing| standing.human.is_none() && (screening.again || standing.screen.is_none()))
    };
    let waiting: Vec<_> =
        entries.iter().flat_map(|entry| wanted(entry).into_iter().map(|mutant| (&entry.subject, mutant))).collect();
    let (total, waiting, rulings) = (waiting.len(), Mutex::new(waiting.into_iter()), Mutex::new(Vec::new()));
    let ask = |subject: &Subject, mutant: Mutant| -> Result<()> {
        let request = Request {
            subject,
            name: mutant.id.to_string(),
            prompt: prompt(subject, &mutant, benchset.encoding)?,
            try_out: None,
        };
        let generated = generator.generate(&request);
        if let Some(Failure::Transient(why) | Failure::Fatal(why)) = generated.failure {
            bail!(Infra(format!("{why}. The opinions so far are recorded, and the same command goes on from there")));
        }
        let token = benchset.encoding.decode(subject.source.text(mutant.place(&subject.source)));
        let (verdict, reason) =
            read(&generated.reply, &token).unwrap_or_else(|why| (Finding::BadRecord, why.to_string()));
        let by = generated.audit.models.first().map(String::as_str).or(model).unwrap_or(&runner.name).to_owned();
        let ruling = Ruling {
            question: subject.question.id.clone(),
            mutant: mutant.id,
            stage: Stage::Screen,
            by,
            verdict,
            reason: text::shorten(&reason, 600),
        };
        bench.key.record(std::slice::from_ref(&ruling))?;
        rulings.lock().expect("no holder of the lock panics").push(ruling);
        progress(total);
        Ok(())
    };
    let failed = std::sync::OnceLock::new();
    std::thread::scope(|scope| {
        for _ in 0..screening.agents.min(total) {
            scope.spawn(|| {
                let mut next = std::iter::from_fn(|| waiting.lock().ok()?.next());
                if let Err(error) = next.try_for_each(|(subject, mutant)| ask(subject, mutant)) {
                    let _ = failed.set(error);
                    process::stop();
                }
            });
        }
    });
    failed.into_inner().map_or(Ok(()), Err)?;
    let (rulings, mut document) = (rulings.into_inner().unwrap_or_default(), Document::default());
    let tally =
        |id: &str, verdict| rulings.iter().filter(|ruling| ruling.question == id && ruling.verdict == verdict).count();
    let findings = [Finding::Killable, Finding::Equivalent, Finding::OriginalBug, Finding::BadRecord];
    let rows = entries.iter().map(|entry| {
        [row![entry.id()], findings.map(|verdict| tally(entry.id(), verdict).to_string()).into()].concat()
    });
    document.table([row!["question"], findings.map(|verdict| verdict.to_string()).into()].concat(), rows);
    document.text(format!(
        "Screened {}. A bad record is not used, and is asked again next time.",
        text::count(total, "mutant")
    ));
    Ok(document)
}

fn prompt(subject: &Subject, mutant: &Mutant, encoding: Encoding) -> Result<String> {
    let (source, lines) = (&subject.source, &subject.function.lines);
    let (line, column) = source.position(mutant.place(source).start, encoding);
    let shown = (*lines.start() as usize).saturating_sub(CONTEXT_LINES)..=*lines.end() as usize + CONTEXT_LINES;
    let numbered =
        (1..).zip(crate::source::lines(source.bytes(), encoding)).filter(|(number, _)| shown.contains(number));
    let values = context! {
        function => subject.function.name.clone(),
        file => subject.question.file.to_string_lossy().into_owned(),
        source => numbered.map(|(number, text)| format!("{number:>5} | {text}")).collect::<Vec<_>>().join("\n"),
        diff => mutant.diff(source, encoding),
        line,
        column,
    };
    Ok(minijinja::Environment::new().render_str(include_str!("screen.md"), values)?)
}

/// The last JSON object of the reply that is an opinion, if it is about `token`.
fn read(reply: &str, token: &str) -> Result<(Finding, String)> {
    let starts = reply.rmatch_indices('{').take(1000).map(|(at, _)| &reply[at..]);
    let opinion =
        starts.filter_map(|rest| serde_json::Deserializer::from_str(rest).into_iter::<Opinion>().next()?.ok()).next();
    let opinion =
        opinion.with_context(|| format!("no JSON object with token, verdict and reason in: {}", reply.trim()))?;
    let quoted = opinion.token.trim().trim_matches('`');
    ensure!(quoted == token, "it quotes `{quoted}` where the token is `{token}`");
    Ok((Stage::Human.verdict(&opinion.verdict)?, opinion.reason))
}
