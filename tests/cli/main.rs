//! Tests of the command line, in one program so that they link once.

mod agents;
mod bench;
mod busted;
mod chat;
mod common;
mod copies;
mod diagnosis;
mod dialects;
mod differential;
mod drift;
mod exec;
mod grade;
mod harden;
mod harness;
mod lint;
mod loaders;
mod maintainers;
mod mutants;
mod mutate;
mod project;
mod report;
mod run;
mod scripts;
mod shortcuts;
mod verdicts;
mod warnings;
