//! The values that expressions have while a suite runs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A target calls this as `OBSERVER(TARGET, INDEX, value)`, and gets the value back. It is a method of strings, as
/// those can be reached from any environment and without an upvalue.
pub(crate) const OBSERVER: &str = "(\"\").evalsuite_observe";

/// An expression's further distinct values only add to its total.
const MOST_DISTINCT: usize = 64;

/// What was seen of the expressions of one target, by their index.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Observations(BTreeMap<u32, Values>);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Values {
    /// By their Lua source.
    literals: BTreeMap<String, u64>,
    total: u64,
}

/// An expression's most frequent number, boolean or short string.
pub(crate) struct UsualValue<'a> {
    /// As Lua source on one line.
    pub literal: &'a str,
    /// How often the expression had that value...
    pub count: u64,
    /// ...of how often it was evaluated, with values of any type.
    pub total: u64,
}

impl Observations {
    /// Counts evaluations of an expression. `None` is a value that has no short literal.
    pub(crate) fn add(&mut self, index: u32, literal: Option<String>, count: u64) {
        let values = self.0.entry(index).or_default();
        values.total += count;
        let has_room = values.literals.len() < MOST_DISTINCT;
        if let Some(literal) = literal.filter(|literal| has_room || values.literals.contains_key(literal)) {
            *values.literals.entry(literal).or_default() += count;
        }
    }

    pub(crate) fn merge(&mut self, other: Self) {
        for (index, Values { literals, total }) in other.0 {
            self.add(index, None, total - literals.values().sum::<u64>());
            literals.into_iter().for_each(|(literal, count)| self.add(index, Some(literal), count));
        }
    }

    pub(crate) fn usual_value(&self, index: u32) -> Option<UsualValue<'_>> {
        let values = self.0.get(&index)?;
        let (literal, &count) = values.literals.iter().max_by_key(|&(_, count)| count)?;
        Some(UsualValue { literal, count, total: values.total })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_observations_of_several_executions_add_up() {
        let mut all = Observations::default();
        for (literal, count, others) in [("1", 2, 1), ("2", 3, 0), ("2", 1, 1), ("3", 1, 0)] {
            let mut one = Observations::default();
            one.add(0, Some(literal.to_owned()), count);
            one.add(0, None, others);
            all.merge(one);
        }
        let usual = all.usual_value(0).unwrap();
        assert_eq!((usual.literal, usual.count, usual.total), ("2", 4, 9));
    }
}
