//! One run, in words and tables.

use std::collections::{BTreeMap, BTreeSet};

use super::{diagnosis, measures};
use crate::document::{Block, Document, known, row};
use crate::generate::Ending;
use crate::grade::Outcome;
use crate::run::{Attempt, Figures, QuestionRecord, Run, RunStatus};
use crate::stats::{Estimate, Rate, Spread, points};
use crate::text::count;

/// From this kill rate up, gate failures too rare to show in a run make its interval too narrow.
const NEAR_PERFECT: f64 = 0.95;

/// What `run` prints: the headline comes last, where the eye lands.
pub(crate) fn brief(run: &Run) -> Document {
    let (figures, mut document) = (Figures::of(run), Document::default());
    questions(&mut document, run);
    if figures.count(Outcome::Scored) < run.attempts.len() {
        funnel(&mut document, run, &figures);
    }
    diagnosis::ranking(&mut document, &run.losses(), true);
    measures::of_run(&mut document, run);
    headline(&mut document, run, &figures);
    document
}

pub(crate) fn full(run: &Run) -> Document {
    let (figures, mut document) = (Figures::of(run), Document::default());
    headline(&mut document, run, &figures);
    measures::of_run(&mut document, run);
    let losses = run.losses();
    diagnosis::ranking(&mut document, &losses, false);
    losses.iter().for_each(|loss| diagnosis::explain(&mut document, run, loss));
    diagnosis::findings(&mut document, run);
    document.add(Block::Heading("Questions and gates".to_owned()));
    questions(&mut document, run);
    funnel(&mut document, run, &figures);
    details(&mut document, run, &figures);
    document
}

/// The kill rate with its interval, or with why it has none.
pub(super) fn rate(run: &Run, figures: &Figures) -> String {
    let interval = figures.kill_rate.low.zip(figures.kill_rate.high);
    let noise = match (figures.estimate.as_ref().map(Estimate::spread), interval) {
        (Some(Spread::NoneSeen), _) => "no spread seen".to_owned(),
        (_, Some((low, high))) => format!("95% interval {} to {}", Rate(low), Rate(high)),
        _ if run.status() == RunStatus::DryRun => "a dry run, so no interval".to_owned(),
        _ => "too few attempts for an interval".to_owned(),
    };
    let incomplete = if run.status() == RunStatus::Incomplete { "; incomplete" } else { "" };
    format!("{} ({noise}{incomplete})", known(figures.kill_rate.mean.map(Rate)))
}

pub(super) fn headline(document: &mut Document, run: &Run, figures: &Figures) {
    let size = format!("{} x {}", count(run.questions.len(), "question"), count(run.k() as usize, "attempt"));
    document.add(Block::Headline(format!("Kill rate {} over {size}", rate(run, figures))));
    if figures.count(Outcome::Scored) > 0 {
        let (scored, coverage) = (known(figures.kill_rate_when_scored), known(figures.coverage));
        document.text(format!("Attempts that passed the gates: kill rate {scored}, line coverage {coverage}."));
    }
    if let Some(change) = figures.detectable_change.filter(|&change| change <= 1.0) {
        document.text(format!("Two runs like this one can detect a change of {:.1} points.", change * 100.0));
    }
    if run.manifest.as_ref().is_some_and(|manifest| manifest.recorded) {
        document.text("These answers are recordings, replayed: no agent was launched.");
    }
    document.warnings(caveats(run, figures));
}

pub(super) fn caveats(run: &Run, figures: &Figures) -> Vec<String> {
    let (mut caveats, (done, all), manifest) = (Vec::new(), run.progress(), run.manifest.as_ref());
    if run.status() == RunStatus::Incomplete {
        caveats
            .push(format!("The run is incomplete: its figures rest on {done} of {all} attempts; {}.", run.next_step()));
    }
    if figures.kill_rate.low.is_some() && figures.kill_rate.mean.is_some_and(|mean| mean >= NEAR_PERFECT) {
        caveats.push(
            "Near a perfect score the interval is too narrow, as a rare gate failure may not have shown.".to_owned(),
        );
    }
    if manifest.is_some_and(|manifest| manifest.isolation == "none") {
        caveats.push(
            "The runner says `isolation: none`: nothing in evalsuite kept the generator from the key.".to_owned(),
        );
    }
    let models: BTreeSet<_> =
        run.attempts.iter().map(|attempt| &attempt.audit.models).filter(|named| !named.is_empty()).collect();
    caveats.extend((models.len() > 1).then(|| "The attempts' transcripts name different models; pin one.".to_owned()));
    let calibration = run.attempts.iter().filter(|attempt| attempt.calibration).count();
    caveats.extend((calibration > 0).then(|| {
        format!(
            "It scores {}. Answers that took part in choosing the key score too low, so `compare` and `gate` leave \
             them out.",
            count(calibration, "calibration answer")
        )
    }));
    caveats.extend((!run.left_out.is_empty()).then(|| {
        format!(
            "{} left out, as answers that chose the key score too low.",
            count(run.left_out.len(), "calibration answer")
        )
    }));
    let lacks_detail = |attempt: &Attempt| attempt.detail.is_none() && attempt.score().is_some();
    caveats.extend((manifest.is_some() && run.attempts.iter().any(lacks_detail)).then(|| {
        "It does not record why attempts failed or which lines they reached; `evalsuite regrade` adds that.".to_owned()
    }));
    let flaky: usize = run.attempts.iter().map(|attempt| attempt.flaky).sum();
    caveats.extend(
        (flaky > 0)
            .then(|| format!("{} flaky: red in some executions only, which is no kill.", count(flaky, "verdict"))),
    );
    let unjudged: usize = run.attempts.iter().map(|attempt| attempt.unjudged.len()).sum();
    caveats.extend((unjudged > 0).then(|| {
        format!(
            "In {}, a mutant has no verdict and is left out of the score; grade.json says why.",
            count(unjudged, "case")
        )
    }));
    let mut audit = |what: &str, found: fn(&Attempt) -> bool| {
        let attempts = run.attempts.iter().filter(|attempt| found(attempt)).count();
        caveats.extend((attempts > 0).then(|| format!("In {}, {what}.", count(attempts, "attempt"))));
    };
    audit("the generator edited the project's files, which grading ignores", |attempt| {
        attempt.audit.edited.as_ref().is_some_and(|files| !files.is_empty())
    });
    audit("the agent's tools differed from those declared", |attempt| {
        attempt.audit.tools_differing.as_ref().is_some_and(|tools| !tools.is_empty())
    });
    audit("the generator failed and left nothing, which scores 0; see its transcript.txt", |attempt| {
        attempt.outcome == Outcome::NoOutput && matches!(attempt.audit.ending, Ending::Exited(_) | Ending::Signalled(_))
    });
    audit("the model never opened the skill", |attempt| attempt.audit.skill_used == Some(false));
    caveats.extend(run.ending_warnings());
    caveats
}

/// By their kill rate, or beside a `base` by its change.
pub(super) fn weakest_first<'a>(run: &'a Run, base: Option<&Run>) -> Vec<&'a QuestionRecord> {
    let rate = |run: &Run, question| run.sample(question).map_or(0.0, |sample| sample.mean);
    let strength = |question| points(rate(run, question) - base.map_or(0.0, |base| rate(base, question)));
    let mut questions: Vec<_> = run.questions.iter().map(|question| (question, strength(question))).collect();
    questions.sort_by(|(_, one), (_, other)| one.total_cmp(other));
    questions.into_iter().map(|(question, _)| question).collect()
}

fn questions(document: &mut Document, run: &Run) {
    let result = |attempt: &Attempt| match attempt.outcome {
        Outcome::Scored => format!("{}/{}", attempt.killed, attempt.mutants),
        outcome => outcome.to_string(),
    };
    let rows = weakest_first(run, None).into_iter().map(|question| {
        let attempts: Vec<_> = run.attempts_at(question).map(result).collect();
        row![
            if question.holdout { format!("{} (held out)", question.id) } else { question.id.clone() },
            known(run.sample(question).map(|sample| Rate(sample.mean))),
            known(run.coverage(question)),
            attempts.join("  ")
        ]
    });
    document.table(row!["question", "kill rate", "coverage", "attempts"], rows);
}

/// Each gate with how many attempts it stopped, and how many were left after it.
fn gates(run: &Run, figures: &Figures) -> Vec<(Outcome, usize, usize)> {
    let pass = |left: &mut usize, gate| {
        *left = left.saturating_sub(figures.count(gate));
        Some((gate, figures.count(gate), *left))
    };
    Outcome::GATES.into_iter().scan(run.progress().0, pass).collect()
}

fn funnel(document: &mut Document, run: &Run, figures: &Figures) {
    let (gates, unmeasured) = (gates(run, figures), figures.count(Outcome::InfraError));
    let line = |head: &str, cell: fn(&(Outcome, usize, usize)) -> String| {
        [head.to_owned()].into_iter().chain(gates.iter().map(cell)).collect()
    };
    let rows = [
        line("stopped", |gate| gate.1.to_string()),
        line(&format!("left of {}", run.progress().0), |gate| gate.2.to_string()),
    ];
    document.table(line("gate", |gate| gate.0.to_string()), rows);
    document.warnings(
        (unmeasured > 0).then(|| format!("{} ended as infra-error, which has no score.", count(unmeasured, "attempt"))),
    );
}

pub(super) fn details(document: &mut Document, run: &Run, figures: &Figures) {
    let heading = |text: &str| {
        Block::Heading(format!(
            "{text}{}",
            if run.status() == RunStatus::Incomplete { " (incomplete run)" } else { "" }
        ))
    };
    let passing = figures.passing.iter().flat_map(|at| {
        [
            row![format!("pass@{0}: any of {0} passes the gates", at.k), at.pass_at_k],
            row![format!("pass^{0}: all of {0} pass the gates", at.k), at.pass_hat_k],
        ]
    });
    let rest = [
        row!["mutants killed by any attempt", known(figures.killed_by_any)],
        row!["mutants killed by every attempt", known(figures.killed_by_every)],
        row!["cost per attempt", known(figures.cost_usd_per_attempt.map(|cost| format!("${cost:.4}")))],
    ];
    document.add(heading("Further figures")).table(row!["figure", "value"], passing.chain(rest));
    let breakdowns: [(_, &BTreeMap<_, _>); 3] =
        [("scenario", &figures.by_scenario), ("archetype", &figures.by_archetype), ("kind", &figures.by_kind)];
    for (name, rates) in breakdowns.into_iter().filter(|(_, rates)| !rates.is_empty()) {
        let mut rates = Vec::from_iter(rates);
        rates.sort_by(|(_, one), (_, other)| one.0.total_cmp(&other.0));
        let rows = rates.into_iter().map(|(label, rate)| row![label, rate]);
        document.add(heading(&format!("By {name}"))).table(row![name, "kill rate"], rows);
    }
    if let Some(manifest) = &run.manifest {
        let named = Some(Vec::from_iter(manifest.models.iter().cloned()).join(", ")).filter(|named| !named.is_empty());
        let rows = [
            row!["benchset", format!("{} on Lua {}", manifest.benchset, manifest.lua)],
            row!["runner", manifest.runner],
            row!["agent's version", known(manifest.agent.as_ref())],
            row!["model asked for", manifest.model.as_deref().unwrap_or("none")],
            row!["model in the transcripts", known(named)],
            row!["skill", manifest.skill.as_deref().unwrap_or("none")],
            row!["isolation", manifest.isolation],
        ];
        document.add(Block::Heading("What was measured".to_owned())).table(row!["input", "value"], rows);
    }
}
