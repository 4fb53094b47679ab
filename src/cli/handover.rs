//! Hands a command over to the binary of the dialect that it needs.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use crate::error::Error;
use crate::source::OtherDialect;

/// If `error` asks for another dialect, the process becomes that one's binary, with the same arguments. It returns only
/// with what is left to report.
pub(super) fn to_other_dialect(error: Error) -> Error {
    let Error::BadInput(cause) = &error else { return error };
    let Some(&OtherDialect(dialect)) = cause.downcast_ref() else { return error };
    let mut arguments = std::env::args_os();
    // Two binaries that bear the name of a dialect which they lack would hand over to each other for ever.
    let is_misnamed = arguments.next().is_some_and(|called| Path::new(&called).ends_with(dialect.binary()));
    let Some(binary) = dialect.installed_binary().filter(|_| !is_misnamed) else { return error };
    let why = Command::new(&binary).args(arguments).exec();
    anyhow::anyhow!("cannot start {}: {why}", binary.display()).into()
}
