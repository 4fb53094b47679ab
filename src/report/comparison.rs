//! Comparisons and the gate, in words, tables and JSON.

use serde_json::{Value, json};

use super::{run, signed};
use crate::document::{Block, Document, known, row};
use crate::grade::Outcome;
use crate::run::{Asked, Comparison, Decision, Figures, Gate, Interval, Run};
use crate::stats::{Estimate, Rate, Spread, points};

pub(crate) fn document(comparisons: &[Comparison]) -> Document {
    let mut document = Document::default();
    if let [only] = comparisons {
        verdict(&mut document, only);
        places(&mut document, only);
    } else {
        versions(&mut document, comparisons);
    }
    document
}

pub(crate) fn gate(gate: &Gate, comparison: &Comparison) -> Document {
    let mut document = decision(gate);
    verdict(&mut document, comparison);
    places(&mut document, comparison);
    document
}

pub(super) fn decision(gate: &Gate) -> Document {
    let mut document = Document::default();
    let word = match gate.decision() {
        Decision::Pass => "passed",
        Decision::NoConclusion => "no conclusion",
        Decision::Fail => "failed",
    };
    let reasons = gate.checks.iter().filter(|check| check.1 == gate.decision()).map(|(_, _, reason)| reason.as_str());
    document
        .add(Block::Headline(format!("Gate: {word}. {}", reasons.collect::<Vec<_>>().join(" "))))
        .warnings(gate.warning.clone());
    document
}

fn range(interval: Interval, estimate: Option<&Estimate>) -> String {
    match (estimate.map(Estimate::spread), interval.low.zip(interval.high)) {
        (Some(Spread::NoneSeen), Some((point, _))) => format!("{}, no spread seen", signed(point)),
        (_, Some((low, high))) => format!("{} to {}", signed(low), signed(high)),
        _ => "unknown".to_owned(),
    }
}

pub(super) fn difference(comparison: &Comparison) -> String {
    let sign = if comparison.interval().mean.is_some_and(|mean| mean < 0.0) { '-' } else { '+' };
    known(comparison.size().map(|size| format!("{sign}{size}")))
}

/// The new run's name.
pub(super) fn label(comparison: &Comparison) -> String {
    format!("{}{}", comparison.new.name, if comparison.incomplete().is_some() { " (incomplete)" } else { "" })
}

fn changes(comparison: &Comparison) -> String {
    known(
        comparison.changes().map(|changes| if changes.is_empty() { "nothing".to_owned() } else { changes.join(", ") }),
    )
}

fn confounded(comparison: &Comparison) -> Vec<String> {
    let (base, new) = (comparison.base, comparison.new);
    let mut warnings = Vec::new();
    if comparison.changes().is_some_and(|changes| changes.len() > 1) {
        warnings.push(format!("More than one thing differs in {}, so a change cannot be put down to one.", new.name));
    }
    if base.manifest.as_ref().zip(new.manifest.as_ref()).is_some_and(|(a, b)| a.digests.harness != b.digests.harness) {
        warnings.push(format!(
            "Different versions of the harness graded {} and {}; `regrade` the older.",
            base.name, new.name
        ));
    }
    warnings
}

fn caveats(document: &mut Document, run: &Run) {
    let bare = run
        .manifest
        .is_none()
        .then(|| "It has no manifest, so what was measured and how it was graded cannot be checked.".to_owned());
    let recorded = run.manifest.as_ref().is_some_and(|manifest| manifest.recorded);
    document.0.extend(recorded.then(|| Block::Text(format!("{} replays recordings.", run.name))));
    document.warnings(
        bare.into_iter().chain(run::caveats(run, &Figures::of(run))).map(|caveat| format!("{}: {caveat}", run.name)),
    );
}

pub(super) fn verdict(document: &mut Document, comparison: &Comparison) {
    let (interval, sides) = (comparison.interval(), [("base", comparison.base), ("new", comparison.new)]);
    let (mean, range_seen) = (difference(comparison), range(interval, comparison.difference.as_ref()));
    let incomplete = if comparison.incomplete().is_some() { " (incomplete)" } else { "" };
    document.add(Block::Headline(format!(
        "Difference {mean} points (95% interval: {range_seen}), band {}{incomplete}",
        known(comparison.band())
    )));
    document.text(comparison.conclusion());
    document.table(
        row!["side", "run", "k", "kill rate"],
        sides.map(|(side, run)| row![side, run.name, run.k(), run::rate(run, &Figures::of(run))]),
    );
    let paired = range(comparison.paired_interval(), comparison.paired.as_ref());
    document.text(match comparison.paired_interval().low {
        Some(_) => format!("On other functions like these (the paired interval across questions): {paired}."),
        None => "There are too few questions to say whether it would hold on other functions.".to_owned(),
    });
    document.text(format!("What differs: {}.", changes(comparison))).warnings(confounded(comparison));
    sides.into_iter().for_each(|(_, run)| caveats(document, run));
}

/// Where the change is. Only what moved is listed, the greatest drop first.
pub(super) fn places(document: &mut Document, comparison: &Comparison) {
    let (base, new, start) = (comparison.base, comparison.new, document.0.len());
    let (before, after) = (Figures::of(base), Figures::of(new));
    let mut moved = |name: &str, mut rates: Vec<(&String, f64, f64)>| {
        rates.retain(|(_, old, new)| points(new - old) != 0.0);
        rates.sort_by(|a, b| points(a.2 - a.1).total_cmp(&points(b.2 - b.1)));
        document.table(
            row![name, "base", "new", "points"],
            rates.into_iter().map(|(label, old, new)| row![label, Rate(old), Rate(new), signed(new - old)]),
        );
    };
    moved(
        "question",
        base.questions
            .iter()
            .filter_map(|question| Some((&question.id, base.sample(question)?.mean, new.sample(question)?.mean)))
            .collect(),
    );
    moved(
        "operator",
        before
            .by_operator
            .iter()
            .filter_map(|(name, old)| Some((name, old.0, after.by_operator.get(name)?.0)))
            .collect(),
    );
    let gates = Outcome::GATES.into_iter().filter(|&gate| before.count(gate) + after.count(gate) > 0);
    let stopped = |run: &Run, figures: &Figures, gate| format!("{}/{}", figures.count(gate), run.progress().0);
    document.table(
        row!["gate", "base", "new"],
        gates.map(|gate| row![gate, stopped(base, &before, gate), stopped(new, &after, gate)]),
    );
    let mut flips = comparison.flips();
    flips.sort_by_key(|&(_, _, gained)| gained);
    let flipped = flips.into_iter().map(|(question, fault, gained)| {
        row![
            if gained { "never, now always" } else { "always, now never" },
            question.id,
            fault.id,
            fault.operator,
            format!("{}:{}", question.file.display(), fault.line)
        ]
    });
    document.table(row!["killed", "question", "mutant", "operator", "place"], flipped);
    if document.0.len() > start {
        document.0.insert(start, Block::Heading("Where the change is".to_owned()));
    }
}

pub(super) fn versions(document: &mut Document, comparisons: &[Comparison]) {
    let Some(base) = comparisons.first().map(|first| first.base) else { return };
    document.add(Block::Headline(format!(
        "{} runs against {}, at {}",
        comparisons.len(),
        base.name,
        run::rate(base, &Figures::of(base))
    )));
    let rows = comparisons.iter().map(|one| {
        let (interval, rate) = (one.interval(), known(Figures::of(one.new).kill_rate.mean.map(Rate)));
        let p = known(one.p_value.map(|p| format!("{p:.4}")));
        row![
            label(one),
            rate,
            difference(one),
            range(interval, one.difference.as_ref()),
            p,
            known(one.band()),
            changes(one)
        ]
    });
    document.table(row!["run", "kill rate", "points", "95% interval", "p (Holm)", "band", "what differs"], rows);
    document.text("Each interval stands alone; the p-values and the conclusions have Holm's correction.");
    for comparison in comparisons {
        document.text(comparison.conclusion()).warnings(confounded(comparison));
    }
    [base].into_iter().chain(comparisons.iter().map(|one| one.new)).for_each(|run| caveats(document, run));
}

/// `comparisons` lists them all. A single one's keys are at the top too.
pub(crate) fn json(comparisons: &[Comparison]) -> Value {
    let side = |run: &Run| {
        let (has_manifest, rate) = (run.manifest.is_some(), Figures::of(run).kill_rate);
        json!({"name": run.name, "status": run.status(), "k": run.k(), "has_manifest": has_manifest, "kill_rate": rate})
    };
    let one = |comparison: &Comparison| {
        let (base, new) = (comparison.base, comparison.new);
        let mean = |run: &Run, question: &Asked| run.sample(question).map(|sample| sample.mean);
        let question = |asked: &Asked| json!({"id": asked.id, "base": mean(base, asked), "new": mean(new, asked)});
        let flips = comparison.flips().into_iter().map(
            |(question, fault, gained)| json!({"question": question.id, "mutant": fault.id, "now_killed": gained}),
        );
        json!({
            "base": side(base),
            "new": side(new),
            "difference": comparison.interval(),
            "band": comparison.band(),
            "paired": comparison.paired_interval(),
            "p_value": comparison.p_value,
            "significant": comparison.is_certain(),
            "k_to_settle": comparison.k_to_settle(),
            "conclusion": comparison.conclusion(),
            "differs": comparison.changes(),
            "questions": base.questions.iter().map(question).collect::<Value>(),
            "flipped": flips.collect::<Vec<_>>(),
        })
    };
    let mut all = if let [only] = comparisons { one(only) } else { json!({}) };
    all["comparisons"] = comparisons.iter().map(one).collect();
    all
}
