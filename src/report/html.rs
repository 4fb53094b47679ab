//! Pages that open offline. They hold no script, and the templates escape all text.

use anyhow::Result;
use minijinja::value::Serde;
use serde_json::{Value, json};

use super::listing::{self, Fate, Shown};
use super::{comparison, mutation, run};
use crate::document::{Document, known, row};
use crate::exec::Status;
use crate::generate::Audit;
use crate::grade::{FileVerdicts, Grade, Outcome};
use crate::run::{Asked, Attempt, Comparison, Fault, Figures, Gate, Run};
use crate::stats::Rate;
use crate::text::{self, Encoding};

/// In characters; the whole of a longer test file is in the run's folder.
const LONGEST_FILE: usize = 200_000;

fn render(page: Value) -> Result<String> {
    let mut templates = minijinja::Environment::new();
    templates.add_template("page.html", include_str!("page/page.html"))?;
    templates.add_template("parts.html", include_str!("page/parts.html"))?;
    templates.add_template("style.css", include_str!("page/style.css"))?;
    Ok(text::terminal(&templates.get_template("page.html")?.render(Serde(page))?))
}

pub(crate) fn mutation(judged: &[FileVerdicts], encoding: Encoding) -> Result<String> {
    let mut top = Document::default();
    mutation::totals(&mut top, judged);
    top.0.reverse();
    let section = |(index, file): (usize, &FileVerdicts)| {
        let show = |(mutant, verdict): &(_, crate::grade::Verdict)| {
            let (fault, fate) = (
                Fault::of(mutant, &file.source, encoding),
                if verdict.is_kill() { Fate::Killed } else { Fate::Survived },
            );
            Shown {
                anchor: format!("f{index}-{}", fault.id),
                fault,
                fate,
                verdicts: vec![(mutation::describe(verdict), fate, String::new())],
            }
        };
        let mut mutants: Vec<_> = file.mutants.iter().map(show).collect();
        mutants.sort_by_key(|shown| shown.fate);
        let rate = Rate::of(mutants.iter().filter(|shown| shown.fate == Fate::Killed).count(), mutants.len());
        let lines = listing::lines(&encoding.decode(file.source.bytes()), 1, &mutants);
        let (name, open) = (file.path.display().to_string(), judged.len() == 1);
        json!({"name": name, "rate": known(rate), "lines": lines, "mutants": mutants, "open": open})
    };
    render(
        json!({"title": "Mutants", "top": top, "sections": judged.iter().enumerate().map(section).collect::<Value>()}),
    )
}

pub(crate) fn run(run: &Run) -> Result<String> {
    let (figures, mut top, mut rest) = (Figures::of(run), Document::default(), Document::default());
    run::headline(&mut top, run, &figures);
    run::details(&mut rest, run, &figures);
    let gates = run::gates(run, &figures);
    let funnel =
        json!({"measured": run.progress().0, "gates": gates, "unmeasured": figures.count(Outcome::InfraError)});
    let (plot, sections) = (plot(run, &[run]), sections(run)?);
    render(json!({"title": run.name, "top": top, "funnel": funnel, "plot": plot, "sections": sections, "rest": rest}))
}

/// With one comparison, the page goes on to the new run's questions.
pub(crate) fn comparison(comparisons: &[Comparison], gate: Option<&Gate>) -> Result<String> {
    let (mut top, mut rest) = (Document::default(), Document::default());
    let mut page = json!({"title": "Comparison", "gate": gate.map(comparison::decision), "bands": bands(comparisons)});
    if let [only] = comparisons {
        comparison::verdict(&mut top, only);
        comparison::places(&mut rest, only);
        (page["plot"], page["sections"]) = (plot(only.new, &[only.base, only.new]), sections(only.new)?.into());
    } else {
        comparison::versions(&mut top, comparisons);
    }
    (page["top"], page["rest"]) = (json!(top), json!(rest));
    render(page)
}

/// Places are percentages of the plot's width.
fn bands(comparisons: &[Comparison]) -> Value {
    let Some(thresholds) = comparisons.first().map(|first| first.thresholds) else { return Value::Null };
    let ends = comparisons
        .iter()
        .map(Comparison::interval)
        .flat_map(|interval| [interval.low, interval.mean, interval.high])
        .flatten();
    let reach = ends.map(f64::abs).fold((thresholds.actionable / 50.0).max(0.01), f64::max) * 1.1;
    let place = |difference: f64| 50.0 + 50.0 * difference / reach;
    let row = |comparison: &Comparison| {
        let interval = comparison.interval();
        let [mean, low, high] =
            [interval.mean, interval.low, interval.high].map(|end| end.or(interval.mean).map(place));
        let label = comparison::difference(comparison);
        json!({"name": comparison::label(comparison), "label": label, "mean": mean, "low": low, "high": high})
    };
    let ticks = [-thresholds.actionable, -thresholds.likely, 0.0, thresholds.likely, thresholds.actionable]
        .map(|points| (points + 0.0, place(points / 100.0)));
    json!({"ticks": ticks, "rows": comparisons.iter().map(row).collect::<Value>()})
}

fn plot(linked: &Run, runs: &[&Run]) -> Value {
    let row = |question: &Asked| {
        let series = |run: &&Run| {
            let dots = run
                .attempts_at(question)
                .filter_map(|attempt| Some((attempt.score()?, attempt.outcome == Outcome::Scored, result(attempt))));
            let mean = run.sample(question).map(|sample| Rate(sample.mean));
            json!({"mean": mean, "label": known(mean), "dots": dots.collect::<Vec<_>>()})
        };
        json!({"name": question.id, "series": runs.iter().map(series).collect::<Value>()})
    };
    linked.questions.iter().map(row).collect()
}

fn result(attempt: &Attempt) -> String {
    match attempt.outcome {
        Outcome::Scored => format!("attempt {}: killed {} of {}", attempt.attempt, attempt.killed, attempt.mutants),
        outcome => format!("attempt {}: {outcome}", attempt.attempt),
    }
}

fn sections(run: &Run) -> Result<Vec<Value>> {
    let section = |(index, question): (usize, &Asked)| {
        let grade = |attempt: &Attempt| {
            run.folder.as_ref().map(|folder| folder.grade(&question.id, attempt.attempt)).transpose()
        };
        let attempts = run
            .attempts_at(question)
            .map(|attempt| Ok((attempt, grade(attempt)?.flatten())))
            .collect::<Result<Vec<_>>>()?;
        let show = |fault: &Fault| {
            let verdict = |(attempt, grade): &(&Attempt, Option<Grade>)| {
                let (fate, word) = match attempt.outcome {
                    Outcome::Scored if attempt.kills.contains(&fault.id) => (Fate::Killed, "killed".to_owned()),
                    Outcome::Scored => (Fate::Survived, "missed".to_owned()),
                    outcome => (Fate::Unknown, outcome.to_string()),
                };
                let found = grade.iter().flat_map(|grade| &grade.verdicts).find(|(id, _)| *id == fault.id);
                (
                    format!("{} {word}", attempt.attempt),
                    fate,
                    found.map(|(_, verdict)| mutation::describe(verdict)).unwrap_or_default(),
                )
            };
            let verdicts: Vec<_> = attempts.iter().map(verdict).collect();
            let fate = match [Fate::Killed, Fate::Survived].map(|fate| verdicts.iter().any(|verdict| verdict.1 == fate))
            {
                [true, true] => Fate::Mixed,
                [true, false] => Fate::Killed,
                [false, true] => Fate::Survived,
                [false, false] => Fate::Unknown,
            };
            Shown { anchor: format!("q{index}-{}", fault.id), fault: fault.clone(), fate, verdicts }
        };
        let mut mutants: Vec<_> = question.mutants.iter().map(show).collect();
        mutants.sort_by_key(|shown| (shown.fate, shown.fault.line));
        let about = format!("{} in {}", question.function, question.file.display());
        let shown = attempts.iter().map(|(attempt, grade)| self::attempt(run, attempt, grade.as_ref()));
        Ok(json!({
            "name": question.id,
            "about": (!question.source.is_empty()).then_some(about),
            "rate": known(run.sample(question).map(|sample| Rate(sample.mean))),
            "lines": listing::lines(&question.source, question.line, &mutants),
            "mutants": mutants,
            "attempts": shown.collect::<Value>(),
        }))
    };
    run.questions.iter().enumerate().map(section).collect()
}

fn attempt(run: &Run, attempt: &Attempt, grade: Option<&Grade>) -> Value {
    // A summary can be read without the answers beside it.
    let answer = run.folder.as_ref().and_then(|folder| folder.answer(attempt).ok()).unwrap_or_default();
    let files = answer.iter().map(|(path, bytes)| {
        (path.display().to_string(), text::shorten(&encoding_rs::UTF_8.decode(bytes).0, LONGEST_FILE))
    });
    let tests = |wanted: fn(Status) -> bool| {
        grade.iter().flat_map(|grade| &grade.tests).filter(|test| wanted(test.status)).collect::<Vec<_>>()
    };
    let lint = grade.iter().flat_map(|grade| &grade.lint).map(|(path, finding)| finding.describe(path));
    json!({
        "title": result(attempt),
        "scored": attempt.outcome == Outcome::Scored,
        "message": grade.map(|grade| &grade.message),
        "passed": tests(|status| status == Status::Success).len(),
        "red": tests(Status::is_red),
        "pending": tests(|status| status == Status::Pending),
        "lint": lint.collect::<Value>(),
        "files": files.collect::<Vec<_>>(),
        "audit": audit(&attempt.audit),
    })
}

fn audit(audit: &Audit) -> Vec<Vec<String>> {
    let list = |items: Option<Vec<String>>| {
        known(items.map(|items| if items.is_empty() { "none".to_owned() } else { items.join(", ") }))
    };
    let yes = |fact: Option<bool>| known(fact.map(|fact| if fact { "yes" } else { "no" }));
    vec![
        row!["ending", audit.ending],
        row!["test runs", known(audit.test_runs)],
        row!["turns", known(audit.turns)],
        row![
            "tool calls",
            list(
                audit.tools.as_ref().map(|tools| tools.iter().map(|(name, calls)| format!("{name} {calls}")).collect())
            )
        ],
        row!["tokens in", known(audit.input_tokens)],
        row!["tokens out", known(audit.output_tokens)],
        row!["cost", known(audit.cost_usd.map(|cost| format!("${cost:.4}")))],
        row!["seconds", known(audit.seconds.map(|seconds| format!("{seconds:.1}")))],
        row!["retries", audit.retries],
        row!["compactions", known(audit.compactions)],
        row!["skill opened", yes(audit.skill_used)],
        row!["tools not as declared", list(audit.tools_differing.clone())],
        row!["project files edited", list(audit.edited.clone())],
    ]
}
