//! `bench screen`: asks a model whether each mutant is equivalent.

use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use minijinja::context;
use serde::Deserialize;

use super::ask::{self, Asker, Reply};
use super::{Asking, Bench};
use crate::benchset::QuestionCode;
use crate::document::{Document, row};
use crate::error;
use crate::key::{Ruling, RulingVerdict, Stage, Standing};
use crate::mutate::Mutant;
use crate::text::{self, Encoding};

#[derive(Deserialize)]
struct Opinion {
    token: String,
    verdict: String,
    reason: String,
}

/// Records each opinion as it comes. With `again`, it also asks about the mutants that have been screened.
pub(crate) fn screen(bench: &Bench, asking: &Asking, again: bool) -> error::Result<Document> {
    let asker = Asker::new(bench, asking)?;
    let entries = bench.entries()?;
    let encoding = bench.key.benchset.encoding;
    let is_wanted = |standing: &Standing| standing.human.is_none() && (again || standing.screen.is_none());
    let mut waiting = Vec::new();
    for entry in &entries {
        waiting.extend(entry.mutants_where(is_wanted).into_iter().map(|mutant| (&entry.code, mutant)));
    }

    let rulings = Mutex::new(Vec::new());
    asker.for_each(&waiting, |(code, mutant)| {
        let Reply { text, model } = asker.ask(code, &mutant.id.0, prompt(code, mutant, encoding)?)?;
        let token = encoding.decode(code.source.text(mutant.place(&code.source)));
        let (verdict, reason) = read(&text, &token).unwrap_or_else(|why| (RulingVerdict::BadRecord, why.to_string()));
        let ruling = Ruling {
            question: code.question.id.clone(),
            mutant: mutant.id.clone(),
            stage: Stage::Screen,
            by: model,
            verdict,
            reason: text::shorten(&reason, 600),
        };
        bench.key.record(std::slice::from_ref(&ruling))?;
        rulings.lock().expect("no holder of the lock panics").push(ruling);
        Ok(())
    })?;

    let rulings = rulings.into_inner().unwrap_or_default();
    let mut document = Document::default();
    let tally =
        |id: &str, verdict| rulings.iter().filter(|ruling| ruling.question == id && ruling.verdict == verdict).count();
    let findings =
        [RulingVerdict::Killable, RulingVerdict::Equivalent, RulingVerdict::OriginalBug, RulingVerdict::BadRecord];
    let rows = entries.iter().map(|entry| {
        [row![entry.id()], findings.map(|verdict| tally(entry.id(), verdict).to_string()).into()].concat()
    });
    document.table([row!["question"], findings.map(|verdict| verdict.to_string()).into()].concat(), rows);
    document.text(format!(
        "Screened {}. A bad record is not used, and is asked again next time.",
        text::count(waiting.len(), "mutant")
    ));
    Ok(document)
}

fn prompt(code: &QuestionCode, mutant: &Mutant, encoding: Encoding) -> Result<String> {
    let source = &code.source;
    let (line, column) = source.position(mutant.place(source).start, encoding);
    let values = context! {
        function => code.function.name.clone(),
        file => code.question.file.to_string_lossy().into_owned(),
        source => ask::listing(code, encoding),
        diff => mutant.diff(source, encoding),
        line,
        column,
    };
    Ok(minijinja::Environment::new().render_str(include_str!("screen.md"), values)?)
}

/// The last JSON object of the reply that is an opinion, if it is about `token`.
fn read(reply: &str, token: &str) -> Result<(RulingVerdict, String)> {
    let opinion: Opinion = ask::last_json(reply)
        .with_context(|| format!("no JSON object with token, verdict and reason in: {}", reply.trim()))?;
    let quoted = opinion.token.trim().trim_matches('`');
    ensure!(quoted == token, "it quotes `{quoted}` where the token is `{token}`");
    Ok((Stage::Human.verdict(&opinion.verdict)?, opinion.reason))
}
