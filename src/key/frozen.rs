//! `mutants/<set>/<question>.yaml`. Edits are counted in the function's tokens, so that they outlast any layout.

use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::benchset::Subject;
use crate::benchset::yaml::{self, Format};
use crate::mutate::{Edit, Mutant, MutantId};
use crate::source::Span;
use crate::text::Encoding;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Frozen {
    pub format: Format,
    /// Of the function's code when the mutants were planted.
    pub fingerprint: String,
    /// How often the function was replanted. Its mutants get new ids each time, so that no old ruling passes for new.
    #[serde(default)]
    pub planting: u32,
    pub mutants: Vec<Stored>,
    /// Ids of earlier plantings, which `rulings.csv` may still name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub retired: Vec<MutantId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Stored {
    pub id: MutantId,
    pub operator: String,
    /// Its ids in earlier plantings, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub was: Vec<MutantId>,
    /// Only for people, as is `diff`.
    pub line: u32,
    pub diff: String,
    pub edits: Vec<StoredEdit>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredEdit {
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

impl Frozen {
    pub(super) fn read(path: &Path) -> Result<Option<Self>> {
        path.exists().then(|| yaml::read(path)).transpose()
    }

    pub(super) fn write(&self, path: &Path) -> Result<()> {
        yaml::write(path, "Written by `evalsuite bench inject`. Rulings refer to these ids.", self)
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = &MutantId> {
        self.mutants.iter().map(|mutant| &mutant.id).chain(&self.retired)
    }
}

fn tokens(subject: &Subject) -> Vec<Span> {
    subject.source.code(subject.function.span).map(|(span, _)| span).collect()
}

impl Stored {
    pub(crate) fn freeze(subject: &Subject, mutant: &Mutant, encoding: Encoding) -> Self {
        let tokens = tokens(subject);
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
            StoredEdit { token, action, count, text: text.clone() }
        };
        Self {
            id: mutant.id.clone(),
            operator: mutant.operator.clone(),
            was: Vec::new(),
            line: subject.source.line(mutant.place(&subject.source).start),
            diff: mutant.diff(&subject.source, encoding),
            edits: mutant.edits.iter().map(store).collect(),
        }
    }

    pub(crate) fn thaw(&self, subject: &Subject) -> Result<Mutant> {
        let tokens = tokens(subject);
        let place = |edit: &StoredEdit| {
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
        let mutant = Mutant::new(&subject.source, self.id.clone(), &self.operator, edits);
        // One that does not compile would be killed by every test.
        mutant.bytecode(&subject.source).with_context(|| format!("the mutant {} does not compile", self.id))?;
        Ok(mutant)
    }
}
