//! Rules on test files.
