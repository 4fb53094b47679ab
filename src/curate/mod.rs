//! The curator's commands.
