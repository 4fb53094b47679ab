//! `bench scan --top`: the functions that make the best questions, taken together.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};

use super::archetype::snake_case;
use super::scan::{Candidate, CandidateStatus, Scan};
use crate::benchset::{Benchset, Question, editing};
use crate::files;
use crate::project::ProjectPath;

/// What is left of a candidate's merit for each question that has the same file, folder, archetype or difficulty.
const SAME_FILE: f64 = 0.4;
const SAME_FOLDER: f64 = 0.8;
const SAME_ARCHETYPE: f64 = 0.8;
const SAME_DIFFICULTY: f64 = 0.95;

impl Candidate {
    /// How much it can test. Roots keep mere length from winning, and what is hard to call or to mock counts less.
    fn merit(&self) -> f64 {
        let facts = &self.facts;
        let richness = (facts.site_count() * facts.sites.len() * facts.branches) as f64;
        let reach = match (facts.exported, self.is_nested) {
            (_, true) => 0.3,
            (false, false) => 0.6,
            (true, false) => 1.0,
        };
        richness.sqrt() * reach * 0.5_f64.powi(self.reasons.len() as i32)
    }

    fn merit_beside(&self, questions: &[Candidate]) -> f64 {
        let left_by = |other: &Candidate| {
            let likenesses = [
                (self.file == other.file, SAME_FILE),
                (self.file.parent() == other.file.parent(), SAME_FOLDER),
                (self.archetype == other.archetype, SAME_ARCHETYPE),
                (self.difficulty()["branching"] == other.difficulty()["branching"], SAME_DIFFICULTY),
            ];
            likenesses.into_iter().filter(|&(is_same, _)| is_same).map(|(_, left)| left).product::<f64>()
        };
        self.merit() * questions.iter().map(left_by).product::<f64>()
    }

    pub(crate) fn difficulty(&self) -> BTreeMap<&'static str, &'static str> {
        let grade = |count: usize, medium, high| {
            ["low", "medium", "high"][usize::from(count >= medium) + usize::from(count >= high)]
        };
        BTreeMap::from([
            ("branching", grade(self.facts.branches, 6, 10)),
            ("mocks", grade(self.facts.dependencies.len(), 2, 5)),
            ("side_effects", grade(self.facts.effects.len(), 2, 5)),
            ("visibility", if self.facts.exported { "exported" } else { "local" }),
        ])
    }
}

impl Scan {
    /// The `count` best beside the benchset's present questions, the best first. `skipped` hears of unreadable files.
    pub(crate) fn top(&self, count: usize, mut skipped: impl FnMut(anyhow::Error)) -> Result<Vec<Candidate>> {
        let (mut questions, mut eligible) = (Vec::new(), Vec::new());
        self.run_on_own_code(|file| {
            for candidate in file.map_err(&mut skipped).unwrap_or_default() {
                match candidate.status {
                    CandidateStatus::Question => questions.push(candidate),
                    CandidateStatus::Admitted if candidate.function.parse::<u32>().is_err() => eligible.push(candidate),
                    _ => {}
                }
            }
            Ok(())
        })?;
        let known = questions.len();
        for _ in 0..count.min(eligible.len()) {
            let merits: Vec<_> = eligible.iter().map(|candidate| candidate.merit_beside(&questions)).collect();
            let best = (0..merits.len()).rev().max_by(|&one, &other| merits[one].total_cmp(&merits[other]));
            questions.extend(best.map(|best| eligible.remove(best)));
        }
        let mut top = questions.split_off(known);
        self.add_history(&mut top);
        Ok(top)
    }

    /// Writes the candidates into the benchset, and gives their ids.
    pub(crate) fn add(&self, benchset: &Benchset, candidates: &[Candidate]) -> Result<Vec<String>> {
        ensure!(self.root == benchset.root, "only functions of the benchset's own project can be added");
        let mut ids: Vec<_> = benchset.questions.iter().map(|question| question.id.to_lowercase()).collect();
        let mut questions = Vec::new();
        for candidate in candidates {
            ids.push(new_id(candidate, &ids));
            let folder = candidate.file.parent().and_then(Path::file_name);
            let difficulty =
                candidate.difficulty().into_iter().map(|(name, grade)| (name.to_owned(), grade.to_owned()));
            questions.push(Question {
                id: ids[ids.len() - 1].clone(),
                file: ProjectPath::new(candidate.file.clone())?,
                function: candidate.selector.clone(),
                scenario: folder.map(|folder| folder.to_string_lossy().into_owned()),
                archetype: Some(candidate.archetype.to_owned()),
                holdout: false,
                difficulty: difficulty.collect(),
            });
        }
        files::write(&benchset.file, editing::with_questions(&benchset.file, benchset.questions.len(), &questions)?)?;
        Ok(ids.split_off(benchset.questions.len()))
    }
}

/// The function's own name, with its file's before it if that is short or taken, and then with a number.
fn new_id(candidate: &Candidate, taken: &[String]) -> String {
    let own = snake_case(candidate.function.rsplit(['.', ':']).next().unwrap_or_default());
    let file = candidate.file.file_stem().unwrap_or_default().to_string_lossy();
    let full = snake_case(&format!("{file} {own}"));
    let names = Some(own).filter(|own| own.contains('_')).into_iter().chain([full.clone()]);
    let mut names = names.chain((2..).map(|number| format!("{full}_{number}")));
    names.find(|name| !taken.contains(name)).expect("the numbers never end")
}
