//! `mutants/<set>/<question>.yaml`. Edits are counted in the function's tokens, so that they outlast any layout.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::benchset::QuestionCode;
use crate::benchset::yaml::{self, Format};
use crate::mutate::{Edit, Mutant, MutantId};
use crate::source::Span;
use crate::text::Encoding;

/// The operator of a fault that a curator or a model wrote.
pub(crate) const CUSTOM: &str = "custom";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct KeyFile {
    pub format: Format,
    /// Of the function's code when the mutants were planted.
    pub fingerprint: String,
    /// The function as it was then, to tell what a later change has touched.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    /// How often the function was replanted. Its mutants get new ids each time, so that old rulings can be told from new.
    #[serde(default)]
    pub planting: u32,
    pub mutants: Vec<FrozenMutant>,
    /// Faults that models proposed, and that `bench harden` may choose from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub proposed: Vec<FrozenMutant>,
    /// A curator's refactorings, which good tests survive.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub harmless: Vec<FrozenMutant>,
    /// A curator's faults, refactorings and ruled mutants whose code has changed. They are only there to be read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lost: Vec<FrozenMutant>,
    /// The ids of former mutants, which `rulings.csv` may still name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub retired: Vec<MutantId>,
    /// The digests of the answers that have ever taken part in choosing the mutants.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub calibration: BTreeSet<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FrozenMutant {
    pub id: MutantId,
    pub operator: String,
    /// The name that its author gave this sort of fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// The model that proposed it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// Its ids in earlier plantings, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub was: Vec<MutantId>,
    /// Only for people, as is `diff`.
    pub line: u32,
    pub diff: String,
    pub edits: Vec<FrozenEdit>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FrozenEdit {
    /// From 0, at the bracket before the parameters.
    pub token: usize,
    pub action: Action,
    /// How many tokens are replaced.
    #[serde(default)]
    pub count: usize,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Action {
    Replace,
    InsertBefore,
    InsertAfter,
}

impl KeyFile {
    pub(super) fn read(path: &Path) -> Result<Option<Self>> {
        path.exists().then(|| yaml::read(path)).transpose()
    }

    pub(super) fn write(&self, path: &Path) -> Result<()> {
        yaml::write(path, "Written by `evalsuite bench`. Rulings refer to these ids.", self)
    }

    /// Retires the mutants that are not among the new ones.
    pub(crate) fn replace_mutants(&mut self, mutants: Vec<FrozenMutant>) {
        let mut ids: Vec<_> =
            self.retired.iter().chain(self.mutants.iter().map(|mutant| &mutant.id)).cloned().collect();
        ids.retain(|id| mutants.iter().all(|mutant| mutant.id != *id));
        self.retired = ids;
        self.mutants = mutants;
        self.mutants.sort_by_key(|mutant| mutant.edits.first().map(|edit| edit.token));
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = &MutantId> {
        self.mutants.iter().map(|mutant| &mutant.id).chain(&self.retired)
    }
}

impl FrozenMutant {
    pub(crate) fn freeze(code: &QuestionCode, mutant: &Mutant, encoding: Encoding) -> Self {
        let tokens = &code.tokens;
        let store = |Edit { span, text }: &Edit| {
            let before = |offset| tokens.partition_point(|token| token.start < offset);
            let (token, count) = (before(span.start), before(span.end) - before(span.start));
            let (token, action) = match tokens.get(token) {
                _ if count > 0 => (token, Action::Replace),
                Some(next) if next.start == span.start && !text.starts_with([')', ' ']) => {
                    (token, Action::InsertBefore)
                }
                _ => (token - 1, Action::InsertAfter),
            };
            FrozenEdit { token, action, count, text: text.clone() }
        };
        Self {
            id: mutant.id.clone(),
            operator: mutant.operator.clone(),
            kind: None,
            note: None,
            model: None,
            was: Vec::new(),
            line: code.source.line(mutant.place(&code.source).start),
            diff: mutant.diff(&code.source, encoding),
            edits: mutant.edits.iter().map(store).collect(),
        }
    }

    pub(crate) fn kind(&self) -> &str {
        self.kind.as_ref().unwrap_or(&self.operator)
    }

    /// Whether a curator wrote it.
    pub(crate) fn is_curators(&self) -> bool {
        self.operator == CUSTOM && self.model.is_none()
    }

    pub(crate) fn thaw(&self, code: &QuestionCode) -> Result<Mutant> {
        Ok(self.thaw_with_bytecode(code)?.0)
    }

    pub(crate) fn thaw_with_bytecode(&self, code: &QuestionCode) -> Result<(Mutant, Vec<u8>)> {
        let tokens = &code.tokens;
        let place = |edit: &FrozenEdit| {
            let first = tokens.get(edit.token)?;
            let span = match edit.action {
                Action::Replace => Span { end: tokens[edit.token..].get(edit.count.checked_sub(1)?)?.end, ..*first },
                Action::InsertBefore => Span::at(first.start),
                Action::InsertAfter => Span::at(first.end),
            };
            (!edit.text.contains(['\n', '\r'])).then(|| Edit { span, text: edit.text.clone() })
        };
        let in_order = |edits: &Vec<Edit>| !edits.is_empty() && edits.is_sorted_by(|a, b| a.span.end <= b.span.start);
        let edits = self.edits.iter().map(place).collect::<Option<_>>().filter(in_order);
        let edits =
            edits.with_context(|| format!("the edits of {} do not fit the function; restore its file", self.id))?;
        let mut mutant = Mutant::new(&code.source, self.id.clone(), &self.operator, edits);
        mutant.kind = self.kind().to_owned();
        mutant.note.clone_from(&self.note);
        // One that does not compile would be killed by every test.
        let bytecode =
            mutant.bytecode(&code.source).with_context(|| format!("the mutant {} does not compile", self.id))?;
        Ok((mutant, bytecode))
    }
}
