//! What can be planted in a question's function, and what of its key outlasts a change to it.

use super::{Bench, custom};
use crate::benchset::{Benchset, Question, QuestionCode};
use crate::exec::Observations;
use crate::key::{CUSTOM, FrozenMutant, Key, KeyFile, drift};
use crate::mutate::{self, Mutant, MutantId, Operators};

/// A question's mutants for today's code.
pub(super) struct Planted {
    pub file: KeyFile,
    /// What the operators can plant beside those.
    pub spare: Vec<FrozenMutant>,
}

pub(super) fn plant(bench: &Bench, code: &QuestionCode, operators: &Operators, observations: &Observations) -> Planted {
    let benchset = &bench.key.benchset;
    let plant = |operators: &Operators| {
        mutate::plant(&code.source, Some(&code.function), &benchset.log_calls, operators, observations)
    };
    let mut file = match bench.key.frozen(&code.question) {
        Some(old) if old.fingerprint == code.fingerprint => old.clone(),
        Some(old) => replanted(&bench.key, old, code, &plant(&Operators::all())),
        None => KeyFile { fingerprint: code.fingerprint.clone(), ..KeyFile::default() },
    };
    file.code = file.code.or_else(|| drift::stored_code(code).ok());
    let is_new = |new: &FrozenMutant| !file.mutants.iter().any(|known| known.id == new.id || known.edits == new.edits);
    let spare = plant(operators).iter().map(|mutant| freeze(benchset, code, &file, mutant)).filter(is_new).collect();
    Planted { file, spare }
}

fn freeze(benchset: &Benchset, code: &QuestionCode, file: &KeyFile, mutant: &Mutant) -> FrozenMutant {
    FrozenMutant { id: mutant.id.in_planting(file.planting), ..FrozenMutant::freeze(code, mutant, benchset.encoding) }
}

/// What stands on untouched code is carried over, under a new id that remembers the old ones and so their rulings.
fn replanted(key: &Key, old: &KeyFile, code: &QuestionCode, sites: &[Mutant]) -> KeyFile {
    let benchset = &key.benchset;
    let empty = KeyFile {
        fingerprint: code.fingerprint.clone(),
        planting: old.planting + 1,
        retired: old.ids().cloned().collect(),
        calibration: old.calibration.clone(),
        ..KeyFile::default()
    };
    let sites: Vec<_> = sites.iter().map(|site| (&site.id, freeze(benchset, code, &empty, site))).collect();
    let anew = |earlier: &FrozenMutant| {
        if earlier.operator == CUSTOM {
            return custom::freeze(benchset, code, &empty, edits_today(benchset, old, code, earlier)?).ok();
        }
        if old.code.is_none() {
            return same_by_id(&sites, old.planting, earlier).cloned();
        }
        let moved = drift::moved(benchset, old, code, earlier)?;
        let is_same = |site: &&FrozenMutant| site.operator == moved.operator && site.edits == moved.edits;
        sites.iter().map(|(_, site)| site).find(is_same).cloned()
    };
    let is_ruled = |mutant: &FrozenMutant| key.standing(&code.question.id, mutant).human.is_some();
    let mut lost = old.lost.clone();
    let mut carry = |list: &[FrozenMutant]| {
        let mut carried = Vec::new();
        for earlier in list {
            let FrozenMutant { kind, note, model, mut was, id, .. } = earlier.clone();
            was.push(id);
            match anew(earlier) {
                Some(new) => carried.push(FrozenMutant { kind, note, model, was, ..new }),
                None if earlier.is_curators() || is_ruled(earlier) => lost.push(earlier.clone()),
                None => {}
            }
        }
        carried
    };
    KeyFile {
        mutants: carry(&old.mutants),
        proposed: carry(&old.proposed),
        harmless: carry(&old.harmless),
        lost,
        ..empty
    }
}

/// For a key file without code. Ids tell like sites apart only by their order, so a site that has a like one is not found.
fn same_by_id<'a>(
    sites: &'a [(&MutantId, FrozenMutant)],
    planting: u32,
    earlier: &FrozenMutant,
) -> Option<&'a FrozenMutant> {
    let (_, found) = sites.iter().find(|(id, _)| id.in_planting(planting) == earlier.id)?;
    let like = sites.iter().filter(|(_, site)| site.operator == found.operator && site.diff == found.diff);
    (like.count() == 1).then_some(found)
}

/// A key file of the first release has no code, so there only a fault within one line can be found, by its diff.
fn edits_today(
    benchset: &Benchset,
    old: &KeyFile,
    code: &QuestionCode,
    fault: &FrozenMutant,
) -> Option<Vec<mutate::Edit>> {
    if old.code.is_some() {
        return Some(drift::moved(benchset, old, code, fault)?.thaw(code).ok()?.edits);
    }
    let [before, after] = fault.diff.lines().collect::<Vec<_>>()[..] else { return None };
    let after = after.strip_prefix('+').filter(|line| !line.ends_with("..."))?;
    custom::replacement(benchset, code, before.strip_prefix('-')?, after, None).ok()
}

/// One warning for each fault, variant or ruling of the curator's that drift took out of the key.
pub(super) fn lost(question: &Question, file: &KeyFile) -> Vec<String> {
    let warning = |mutant: &FrozenMutant| {
        let step = if mutant.is_curators() {
            "Add it again with `bench inject`"
        } else {
            "See whether its ruling matters still"
        };
        format!(
            "The code under {0} ({2}) of `{1}` has changed. {step}, and then take it out of `lost` in {1}.yaml:\n{3}",
            mutant.id,
            question.id,
            mutant.kind(),
            mutant.diff
        )
    };
    file.lost.iter().map(warning).collect()
}
