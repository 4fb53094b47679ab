//! Runs test files against the original code or a replacement, within limits.

/// Plays this module's internal role, if the process was started for it.
pub(crate) fn serve() -> Option<std::process::ExitCode> {
    None
}
