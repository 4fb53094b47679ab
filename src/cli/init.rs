//! `init`: a new evaluation folder.

use super::Exit;

#[derive(clap::Subcommand)]
pub(super) enum Command {}

impl Command {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        match self {}
    }
}
