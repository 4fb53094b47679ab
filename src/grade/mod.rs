//! Grades an answer: the gates that it must pass, and then its verdict on each mutant.

mod beside;
mod evidence;
mod grader;
mod lint_gate;
mod loading;
mod outcome;

pub(crate) use beside::Versions;
pub(crate) use grader::{Grader, Options, TARGET};
pub(crate) use loading::LoadFailure;
pub(crate) use outcome::{Grade, Outcome};
