//! Comparisons and the gate, in words, tables and JSON.

use serde_json::{Value, json};

use super::{diagnosis, measures, run, signed};
use crate::document::{Block, Document, known, row};
use crate::run::{CiGate, Comparison, Decision, Figures, Interval, Measure, QuestionRecord, Run};
use crate::stats::{Estimate, Rate, Spread, points};

/// How many of the rows that got worse come with examples.
const EXPLAINED_ROWS: usize = 3;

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

pub(crate) fn gate(gate: &CiGate, comparison: &Comparison) -> Document {
    let mut document = decision(gate);
    verdict(&mut document, comparison);
    places(&mut document, comparison);
    document
}

pub(super) fn decision(gate: &CiGate) -> Document {
    let mut document = Document::default();
    let word = match gate.decision() {
        Decision::Pass => "passed",
        Decision::NoConclusion => "no conclusion",
        Decision::Fail => "failed",
    };
    let reasons = gate.checks.iter().filter(|check| check.1 == gate.decision()).map(|(_, _, reason)| reason.as_str());
    document
        .add(Block::Headline(format!("Gate: {word}. {}", reasons.collect::<Vec<_>>().join(" "))))
        .warnings(gate.warnings.clone());
    document
}

pub(super) fn range(interval: Interval, estimate: Option<&Estimate>) -> String {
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
    let Some((before, after)) = base.manifest.as_ref().zip(new.manifest.as_ref()) else { return warnings };
    if !before.changes_of_tool(after).is_empty() {
        warnings.push(format!(
            "Different versions of evalsuite and its harness graded {} and {}; `regrade` the older.",
            base.name, new.name
        ));
    }
    if before.seed != after.seed {
        warnings.push(format!(
            "The runs were graded with different seeds ({}, then {}), which can move a test that rests on chance.",
            before.seed, after.seed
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
    for (holdout, which) in [(true, "held-out"), (false, "other")] {
        if let Some(difference) = comparison.difference_where(holdout) {
            let noise = range(Interval::of_difference(Some(&difference)), Some(&difference));
            document
                .text(format!("On the {which} questions: {} points (95% interval: {noise}).", signed(difference.mean)));
        }
    }
    document.text(format!("What differs: {}.", changes(comparison))).warnings(confounded(comparison));
    sides.into_iter().for_each(|(_, run)| caveats(document, run));
    measures::of_comparison(document, comparison);
}

/// Where the change is. Only what moved is listed, the greatest drop first.
fn places(document: &mut Document, comparison: &Comparison) {
    let (base, new) = (comparison.base, comparison.new);
    shifts(document, comparison);
    let moved = |question: &QuestionRecord| {
        let (before, after) = (base.sample(question)?.mean, new.sample(question)?.mean);
        (points(after - before) != 0.0).then(|| row![question.id, Rate(before), Rate(after), signed(after - before)])
    };
    let questions = run::weakest_first(new, Some(base)).into_iter().filter_map(moved);
    document.table(row!["question", "base", "new", "points"], questions);
    flips(document, comparison);
    let worse = diagnosis::shifts(base, new).into_iter().filter(|shift| shift.new > shift.base);
    worse.take(EXPLAINED_ROWS).for_each(|shift| diagnosis::explain(document, new, &shift.loss));
}

/// The difference in the rows of the losses, which add up to it.
pub(super) fn shifts(document: &mut Document, comparison: &Comparison) {
    let mut shifts = diagnosis::shifts(comparison.base, comparison.new);
    // The rows that explain the most come first, which after a gain are the greatest gains.
    if comparison.interval().mean.is_some_and(|difference| difference > 0.0) {
        shifts.reverse();
    }
    document.0.extend((!shifts.is_empty()).then(|| Block::Heading("Where the change is".to_owned())));
    let rows = shifts.iter().map(|diagnosis::Shift { loss, base, new }| {
        row![diagnosis::label(loss), diagnosis::size(*base), diagnosis::size(*new), signed(base - new)]
    });
    document.table(row!["points lost to", "base", "new", "gain"], rows);
}

pub(super) fn flips(document: &mut Document, comparison: &Comparison) {
    let mut flips = comparison.flips();
    flips.sort_by_key(|&(_, _, gained)| gained);
    document.0.extend((!flips.is_empty()).then(|| Block::Heading("Mutants that changed sides".to_owned())));
    let rows = flips.into_iter().map(|(question, fault, gained)| {
        let killed = if gained { "never, now always" } else { "always, now never" };
        row![killed, question.id, fault.id, fault.kind(), diagnosis::place(question, fault)]
    });
    document.table(row!["killed", "question", "mutant", "kind", "place"], rows);
}

pub(super) fn versions(document: &mut Document, comparisons: &[Comparison]) {
    let Some(base) = comparisons.first().map(|first| first.base) else { return };
    document.add(Block::Headline(format!(
        "{} runs against {}, at {}",
        comparisons.len(),
        base.name,
        run::rate(base, &Figures::of(base))
    )));
    document.0.extend(best(comparisons).map(Block::Text));
    let rows = comparisons.iter().map(|one| {
        let (interval, rate) = (one.interval(), known(Figures::of(one.new).kill_rate.mean.map(Rate)));
        let p = known(one.p_value.map(|p| if p < 0.0001 { "under 0.0001".to_owned() } else { format!("{p:.4}") }));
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
        measures::of_comparison(document, comparison);
    }
    [base].into_iter().chain(comparisons.iter().map(|one| one.new)).for_each(|run| caveats(document, run));
}

/// Names the run with the highest kill rate, among those that allow a conclusion.
fn best(comparisons: &[Comparison]) -> Option<String> {
    let gains =
        comparisons.iter().filter(|one| one.has_conclusion()).filter_map(|one| Some((one, one.interval().mean?)));
    let (best, gain) = gains.max_by(|(_, one), (_, other)| one.total_cmp(other))?;
    let (base, new) = (&best.base.name, &best.new.name);
    Some(match best.is_certain() {
        _ if gain <= 0.0 => format!("The best is the base, {base}: no run scores higher."),
        true => format!("The best is {new}, {} points above {base}.", best.size()?),
        false => format!("The best is {new}, though its lead over {base} cannot be told from noise."),
    })
}

/// `comparisons` lists them all. A single one's keys are at the top too.
pub(crate) fn json(comparisons: &[Comparison]) -> Value {
    let side = |run: &Run| {
        json!({
            "name": run.name,
            "status": run.status(),
            "k": run.k(),
            "has_manifest": run.manifest.is_some(),
            "kill_rate": Figures::of(run).kill_rate,
            "cut_short": run.manifest.as_ref().map(|_| run.cut_short()),
        })
    };
    let one = |comparison: &Comparison| {
        let (base, new) = (comparison.base, comparison.new);
        let mean = |run: &Run, question: &QuestionRecord| run.sample(question).map(|sample| sample.mean);
        let question =
            |asked: &QuestionRecord| json!({"id": asked.id, "base": mean(base, asked), "new": mean(new, asked)});
        let flips = comparison.flips().into_iter().map(
            |(question, fault, gained)| json!({"question": question.id, "mutant": fault.id, "now_killed": gained}),
        );
        let shift = |diagnosis::Shift { loss, base, new }| json!({"group": loss.group, "name": loss.name, "base": base, "new": new});
        let on_holdout = comparison.difference_where(true);
        let mut all = json!({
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
            "losses": diagnosis::shifts(base, new).into_iter().map(shift).collect::<Value>(),
            "holdout": on_holdout.map(|difference| Interval::of_difference(Some(&difference))),
        });
        for measure in Measure::ALL {
            let [before, after] = [base, new].map(|run| measure.estimate(run).map(|estimate| estimate.mean));
            all[measure.key()] =
                json!({"base": before, "new": after, "difference": measures::interval(measure, comparison)});
        }
        all
    };
    let mut all = if let [only] = comparisons { one(only) } else { json!({}) };
    all["comparisons"] = comparisons.iter().map(one).collect();
    all
}
