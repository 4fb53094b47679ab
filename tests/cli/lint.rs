//! The `lint` command.
