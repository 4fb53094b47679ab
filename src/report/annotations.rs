//! `mutate`'s survivors as workflow commands, which GitHub Actions shows on the lines of a pull request.

use std::path::{Path, PathBuf};

use super::mutation::{Group, describe};
use crate::mutation_test::{FileVerdicts, checkout};
use crate::text::{self, Encoding};

/// One command for each survivor, and one for each function that no test reaches.
pub(crate) fn github(judged: &[FileVerdicts], encoding: Encoding) -> Vec<String> {
    let mut commands = Vec::new();
    for file in judged {
        let path = from_checkout(&file.path);
        for group in Group::all(file) {
            if group.is_uncovered() {
                commands.push(warning(&path, group.line, "No coverage", &group.summary()));
                continue;
            }
            for (mutant, judged) in group.misses() {
                let line = file.source.line(mutant.place(&file.source).start);
                let title = format!("{} {}", mutant.operator, describe(&judged.verdict));
                let message = format!("{}evalsuite mutate --mutant {}", mutant.diff(&file.source, encoding), mutant.id);
                commands.push(warning(&path, line, &title, &message));
            }
        }
    }
    commands
}

/// GitHub knows a file by its path from the repository's root, of which the project may be one folder.
fn from_checkout(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_default();
    checkout(&absolute).and_then(|root| absolute.strip_prefix(root).ok()).unwrap_or(path).to_owned()
}

fn warning(path: &Path, line: u32, title: &str, message: &str) -> String {
    let data = |text: &str| text::terminal(text).replace('%', "%25").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    format!(
        "::warning file={},line={line},title={}::{}",
        property(&path.to_string_lossy()),
        property(title),
        data(message)
    )
}
