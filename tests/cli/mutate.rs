//! The `mutate` command.
