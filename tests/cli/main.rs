//! Tests of the command line, in one program so that they link once.

mod agents;
mod bench;
mod chat;
mod common;
mod exec;
mod grade;
mod harness;

mod mutate;
mod report;
mod run;
