//! Launches test generators and takes back their answers.

/// Plays this module's internal role, if the process was started for it.
pub(crate) fn serve() -> Option<std::process::ExitCode> {
    None
}
