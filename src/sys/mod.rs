//! What lies below safe, portable Rust: Linux's own calls, and the inside of the Lua VM.
//!
//! All of the tool's `unsafe` code is here. Every function that leaves this module is safe to call: it checks its own
//! preconditions. Nothing here knows the rest of the tool.
#![allow(unsafe_code)]

pub(crate) mod linux;
pub(crate) mod lua;
