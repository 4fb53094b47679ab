//! `./run-tests`: a script that asks this process to run the tests, so that the generator needs no access to the tool.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};

use super::TryOut;
use super::workspace::Workspace;
use crate::error::Result;
use crate::process::POLL;

pub(super) const NAME: &str = "run-tests";

/// A folder that both sides write to. Plain files also work through a container's mount.
pub(super) struct Mailbox(pub PathBuf);

impl Mailbox {
    pub(super) fn install(workspace: &Workspace) -> Result<Self> {
        let (folder, script) = (workspace.beside("mailbox")?, workspace.root.join(NAME));
        let _ = fs::remove_file(&script);
        fs::write(
            &script,
            include_str!("run-tests.sh").replace("MAILBOX", &shlex::try_quote(&folder.to_string_lossy())?),
        )?;
        fs::set_permissions(script, Permissions::from_mode(0o755))?;
        Ok(Self(folder))
    }

    /// Answers the script while `work` runs, and counts how often.
    pub(super) fn serve<T>(&self, try_out: impl Fn() -> Result<TryOut> + Send, work: impl FnOnce() -> T) -> (T, u32) {
        let (working, ended) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            let server = scope.spawn(move || {
                let mut runs = 0;
                while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                    let mut letters = self.0.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
                    if let Some(ask) = letters
                        .find(|path| path.extension().is_some_and(|end| end == "ask") && fs::remove_file(path).is_ok())
                    {
                        runs += 1;
                        let _ = self.reply(&ask, try_out());
                    }
                }
                runs
            });
            let result = work();
            drop(working);
            (result, server.join().expect("the server does not panic"))
        })
    }

    /// Renames a new file into place, which follows no link that the generator may have left there.
    fn reply(&self, ask: &Path, result: Result<TryOut>) -> Result<()> {
        let mut file = tempfile::Builder::new().permissions(Permissions::from_mode(0o644)).tempfile_in(&self.0)?;
        match result {
            Ok(TryOut { green, text }) => writeln!(file, "{}\n{}", u8::from(!green), crate::text::terminal(&text)),
            Err(error) => writeln!(file, "3\nthe tests could not be run: {error}"),
        }?;
        file.persist(ask.with_extension("reply"))?;
        Ok(())
    }
}
