//! Which operators to plant, as `--operators` gives them.

use std::str::FromStr;

use super::operators::{OPERATORS, Operator, USUAL_VALUE};
use crate::text;

const GROUPS: [&str; 3] = ["classic", "subtle", "all"];

/// A choice of operators. Their order is that of the list, however they were named.
#[derive(Clone, Debug)]
pub(crate) struct Operators(Vec<&'static Operator>);

impl Operators {
    pub(crate) fn all() -> Self {
        Self(OPERATORS.iter().collect())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &'static Operator> {
        self.0.iter().copied()
    }

    /// Whether observing the tests would give further mutants.
    pub(crate) fn needs_observations(&self) -> bool {
        self.iter().any(|operator| operator.name == USUAL_VALUE)
    }
}

/// The classic operators.
impl Default for Operators {
    fn default() -> Self {
        Self(Self::all().iter().filter(|operator| !operator.is_subtle()).collect())
    }
}

impl FromStr for Operators {
    type Err = String;

    /// Reads groups and names of operators, with commas between them.
    fn from_str(list: &str) -> Result<Self, String> {
        let words: Vec<_> = list.split(',').map(str::trim).collect();
        let known = || GROUPS.into_iter().chain(OPERATORS.iter().map(|operator| operator.name));
        if let Some(unknown) = words.iter().find(|&&word| !known().any(|name| name == word)) {
            let suggestion = text::suggest(unknown, known());
            return Err(format!("`{unknown}` is not classic, subtle, all or the name of an operator{suggestion}"));
        }
        let is_chosen = |operator: &&Operator| {
            let group = if operator.is_subtle() { "subtle" } else { "classic" };
            ["all", group, operator.name].iter().any(|word| words.contains(word))
        };
        Ok(Self(Self::all().iter().filter(is_chosen).collect()))
    }
}
