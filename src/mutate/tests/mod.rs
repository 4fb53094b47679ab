//! What the tests of planting share.

mod classic;
mod diffs;
mod observing;
mod planting;
mod programs;
mod properties;
mod subtle;

use super::*;
use crate::source::tests::parse;

fn log_calls() -> LogCalls {
    LogCalls::new(&["log.*".to_owned()]).unwrap()
}

/// Observations by which every expression always had the value `literal`.
fn always(source: &Source, literal: &str) -> Observations {
    let mut observations = Observations::default();
    for node in source.root().descendants() {
        observations.add(node.id() as u32, Some(literal.to_owned()), 1);
    }
    observations
}

fn mutants(source: &Source, operators: &str) -> Vec<Mutant> {
    plant(source, None, &log_calls(), &operators.parse().unwrap(), &always(source, "7"))
}

/// The whole text of each mutant.
fn mutated(text: impl AsRef<[u8]>, operators: &str) -> Vec<String> {
    let source = parse(text);
    let text_of = |mutant: &Mutant| String::from_utf8_lossy(&mutant.apply(&source)).into_owned();
    mutants(&source, operators).iter().map(text_of).collect()
}
