//! All of the tool's `unsafe` code. It runs only in worker processes, which have a single thread.
#![allow(unsafe_code)]

pub(super) mod child;
pub(super) mod heap;
pub(super) mod meter;
pub(super) mod swap;
