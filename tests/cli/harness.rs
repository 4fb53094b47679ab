//! The built-in `spec` harness.
