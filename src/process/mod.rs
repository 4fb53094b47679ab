//! Child processes that are confined, limited and never outlive the tool.

/// Plays this module's internal role, if the process was started for it.
pub(crate) fn serve() -> Option<std::process::ExitCode> {
    None
}

/// A failure to measure that is not the fault of the code or tests being measured.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Infra(pub String);
