//! Measures how well AI agents write tests for Lua code.
//!
//! The public surface is the command line, the files and the harness's Lua API. `docs/architecture.md` maps the source.

mod benchset;
mod cli;
mod curate;
mod document;
mod error;
mod exec;
mod files;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod generate;
mod grade;
mod key;
mod lint;
mod mutate;
mod mutation_test;
mod process;
mod project;
mod report;
mod run;
mod source;
mod stats;
mod sys;
mod text;

pub use cli::main;
