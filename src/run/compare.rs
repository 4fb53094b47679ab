//! The difference between two runs, and what may be concluded from it.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};

use super::figures::Interval;
use super::{Attempt, MutantRecord, QuestionRecord, Run, RunStatus};
use crate::stats::{self, ALPHA, Band, Estimate, Rate, Sample, Thresholds};

pub(crate) struct Comparison<'a> {
    pub base: &'a Run,
    pub new: &'a Run,
    pub thresholds: Thresholds,
    /// New less base, over the questions that both have measured.
    pub difference: Option<Estimate>,
    pub paired: Option<Estimate>,
    /// With Holm's correction for `rivals` comparisons.
    pub p_value: Option<f64>,
    pub rivals: usize,
}

/// A question that one of the runs holds out is held out in all, as an older run may not know of it.
pub(crate) fn share_holdouts(base: &mut Run, news: &mut [Run]) {
    let mut questions: Vec<_> = news.iter_mut().chain([base]).flat_map(|run| &mut run.questions).collect();
    let held_out = questions.iter().filter(|question| question.holdout);
    let ids: BTreeSet<_> = held_out.map(|question| question.id.clone()).collect();
    questions.iter_mut().for_each(|question| question.holdout = ids.contains(&question.id));
}

/// The base's sample and the new run's, for each of the questions at which both have one.
pub(super) fn paired_samples<'a>(
    base: &Run,
    new: &Run,
    questions: impl IntoIterator<Item = &'a QuestionRecord>,
) -> Vec<(Sample, Sample)> {
    questions.into_iter().filter_map(|question| base.sample(question).zip(new.sample(question))).collect()
}

/// Compares each of `news` with `base`.
pub(crate) fn compare<'a>(base: &'a Run, news: &'a [Run], thresholds: Thresholds) -> Result<Vec<Comparison<'a>>> {
    for run in news.iter().chain([base]) {
        ensure!(
            run.k() > 1,
            "{} is a dry run: one attempt a question shows no noise. Run it with --k 3 or more",
            run.name
        );
    }
    let compare = |new: &'a Run| {
        require_same_grading(base, new)?;
        let pairs = paired_samples(base, new, &base.questions);
        let difference = Estimate::difference(&pairs);
        let p_value = difference.as_ref().and_then(Estimate::p_value);
        Ok(Comparison {
            base,
            new,
            thresholds,
            difference,
            paired: Estimate::paired(&pairs),
            p_value,
            rivals: news.len(),
        })
    };
    let mut comparisons = news.iter().map(compare).collect::<Result<Vec<_>>>()?;
    let adjusted =
        stats::holm(&comparisons.iter().map(|comparison| comparison.p_value.unwrap_or(1.0)).collect::<Vec<_>>());
    for (comparison, adjusted) in comparisons.iter_mut().zip(adjusted) {
        comparison.p_value = comparison.p_value.and(Some(adjusted));
    }
    Ok(comparisons)
}

pub(crate) fn require_same_grading(base: &Run, new: &Run) -> Result<()> {
    let refuse =
        |what: String, advice: &str| bail!("{} and {} were graded on different {what}. {advice}", base.name, new.name);
    let regrade = "`evalsuite regrade` on each run's folder brings it up to today's key and settings; give it --repeats if those differ";
    let [old_ids, new_ids] =
        [base, new].map(|run| run.questions.iter().map(|question| question.id.as_str()).collect::<BTreeSet<_>>());
    if old_ids != new_ids {
        let odd = Vec::from_iter(old_ids.symmetric_difference(&new_ids).copied()).join(", ");
        let advice =
            "Run both on the same questions; `evalsuite regrade --out` only drops those that have left the benchset";
        return refuse(format!("questions: only one has {odd}"), advice);
    }
    let manifests = base.manifest.as_ref().zip(new.manifest.as_ref());
    let differs = |old: &&QuestionRecord| match new.question(&old.id).filter(|_| manifests.is_some()) {
        Some(own) => old.fingerprint != own.fingerprint || ids(old) != ids(own),
        None => {
            let [before, after] =
                [base, new].map(|run| run.attempts_at(old).map(Attempt::planted).find(|&count| count > 0));
            before.zip(after).is_some_and(|(before, after)| before != after)
        }
    };
    let changed: Vec<_> = base.questions.iter().filter(differs).map(|question| question.id.as_str()).collect();
    if !changed.is_empty() {
        return refuse(format!("mutants, in {}", changed.join(", ")), regrade);
    }
    match manifests.map(|(old, new)| old.changes_of_grading(new)).filter(|changes| !changes.is_empty()) {
        Some(changes) => refuse(changes.join(", "), regrade),
        None => Ok(()),
    }
}

fn ids(question: &QuestionRecord) -> BTreeSet<&str> {
    question.mutants.iter().map(|fault| fault.id.0.as_str()).collect()
}

impl Run {
    /// What makes another run of the same generator.
    fn command_for_another(&self) -> String {
        let mut words = vec!["evalsuite", "run"];
        if let Some(manifest) = self.manifest.as_ref().filter(|manifest| !manifest.recorded) {
            words.extend(["--runner", &manifest.runner]);
            words.extend(manifest.model.iter().flat_map(|model| ["--model", model]));
            words.extend(manifest.skill.iter().flat_map(|_| ["--skill", "DIR"]));
        }
        words.extend(["--k", "3"]);
        shlex::try_join(words).unwrap_or_default()
    }
}

impl<'a> Comparison<'a> {
    pub(crate) fn interval(&self) -> Interval {
        Interval::of_difference(self.difference.as_ref())
    }

    pub(crate) fn paired_interval(&self) -> Interval {
        Interval::of_difference(self.paired.as_ref())
    }

    /// New less base on the questions that are held out, or on the others. `None` unless some are held out.
    pub(crate) fn difference_where(&self, holdout: bool) -> Option<Estimate> {
        let questions = &self.new.questions;
        let wanted = questions.iter().filter(|question| question.holdout == holdout);
        let pairs = paired_samples(self.base, self.new, wanted);
        Estimate::difference(&pairs).filter(|_| questions.iter().any(|question| question.holdout))
    }

    pub(crate) fn band(&self) -> Option<Band> {
        self.difference.as_ref().map(|difference| self.thresholds.band(difference.mean))
    }

    /// Whether the interval excludes zero, after the correction.
    pub(crate) fn is_certain(&self) -> bool {
        self.p_value.is_some_and(|p| p < ALPHA)
    }

    pub(crate) fn incomplete(&self) -> Option<&'a Run> {
        [self.new, self.base].into_iter().find(|run| run.status() == RunStatus::Incomplete)
    }

    /// An incomplete run that allows no conclusion. A bare table may have uneven numbers of attempts by design.
    fn cut_short(&self) -> Option<&'a Run> {
        let has_failed = |run: &Run| {
            run.progress().0 < run.attempts.len()
                || run.questions.iter().any(|question| run.measured(question).count() < 2)
        };
        [self.new, self.base]
            .into_iter()
            .find(|run| run.status() == RunStatus::Incomplete && (run.manifest.is_some() || has_failed(run)))
    }

    /// A run that has under two attempts at some question once its calibration answers are left out.
    pub(crate) fn too_few_left(&self) -> Option<&'a Run> {
        let is_thin = |run: &Run, left_out: &Attempt| {
            run.attempts.iter().filter(|attempt| attempt.question == left_out.question).count() < 2
        };
        [self.new, self.base].into_iter().find(|run| run.left_out.iter().any(|left_out| is_thin(run, left_out)))
    }

    pub(crate) fn has_conclusion(&self) -> bool {
        self.cut_short().is_none() && self.too_few_left().is_none()
    }

    /// Whether the whole interval is in the noise band.
    fn is_ruled_out(&self) -> bool {
        let Interval { low, high, .. } = self.interval();
        [low, high].iter().all(|end| end.is_some_and(|end| self.thresholds.band(end) == Band::Noise))
    }

    /// The size of the difference in points, with the digits that keep it off a threshold which it is not on.
    pub(crate) fn size(&self) -> Option<String> {
        let Thresholds { likely, actionable } = self.thresholds;
        Some(stats::beside(stats::points(self.difference.as_ref()?.mean).abs(), &[0.0, likely, actionable]))
    }

    /// The `--k` at which the difference seen would be detected, or one that is no noise if it is smaller.
    pub(crate) fn k_to_settle(&self) -> Option<usize> {
        let difference = self.difference.as_ref().filter(|_| !self.is_certain() && !self.is_ruled_out())?;
        difference.k_to_detect(difference.mean.abs().max(self.thresholds.likely / 100.0), ALPHA / self.rivals as f64)
    }

    /// `None` without both manifests.
    pub(crate) fn changes(&self) -> Option<Vec<String>> {
        Some(self.base.manifest.as_ref()?.changes_of_generator(self.new.manifest.as_ref()?))
    }

    /// The mutants that all attempts of one run kill and none of the other; true where the new run is the one that
    /// kills. Those of held-out questions are not among them.
    pub(crate) fn flips(&self) -> Vec<(&'a QuestionRecord, &'a MutantRecord, bool)> {
        let shown = self.new.questions.iter().filter(|question| !question.holdout);
        let faults = shown.flat_map(|question| question.mutants.iter().map(move |fault| (question, fault)));
        let flip = |(question, fault)| match [self.base, self.new].map(|run| run.kill_share(question, fault)) {
            [Some(Rate(old)), Some(Rate(new))] if (new - old).abs() == 1.0 => Some((question, fault, new > old)),
            _ => None,
        };
        faults.filter(|_| self.base.manifest.is_some()).filter_map(flip).collect()
    }

    /// The one plain sentence.
    pub(crate) fn conclusion(&self) -> String {
        if let Some(run) = self.too_few_left() {
            return format!(
                "No conclusion: {} has fewer than two attempts a question beside those that chose the key, which \
                 score too low. Compare new ones instead: `{}`.",
                run.name,
                run.command_for_another()
            );
        }
        let (Some(difference), Some(band), None) = (&self.difference, self.band(), self.cut_short()) else {
            let run = self.cut_short().unwrap_or(self.new);
            let ((done, all), next) = (run.progress(), run.next_step());
            return format!(
                "No conclusion: {} is incomplete, with {done} of {all} attempts measured; {next}.",
                run.name
            );
        };
        let (new, base) = (&self.new.name, &self.base.name);
        let (word, change) = if difference.mean < 0.0 { ("worse", "drop") } else { ("better", "gain") };
        let k = self.k_to_settle().map_or("only a --k over 1000".to_owned(), |k| format!("--k {k} on both sides"));
        match (band, self.is_certain()) {
            (Band::Actionable, true) => format!("{new} is {word} than {base}, by enough to act on."),
            (Band::Likely, true) => {
                format!("{new} is likely {word} than {base}, though by too little to act on alone.")
            }
            (Band::Noise, true) => format!("{new} scores {word} than {base}, but by too little to matter."),
            (Band::Noise, false) if difference.spread() == stats::Spread::NoneSeen => {
                format!("{new} scores the same as {base}, with no spread seen in either.")
            }
            (Band::Noise, false) if self.is_ruled_out() => {
                format!("{new} does not differ from {base} by {} points or more.", self.thresholds.likely)
            }
            (Band::Noise, false) => format!(
                "No change is shown between {base} and {new}; {k} would detect one of {} points.",
                self.thresholds.likely
            ),
            (_, false) => {
                format!(
                    "Nothing can be concluded, as the {change} in {new} cannot be told from noise; {k} would settle it."
                )
            }
        }
    }
}
