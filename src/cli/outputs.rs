//! Keeps a file that the user names for a report from replacing one that cannot be made again.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use bstr::ByteSlice;

use crate::run::Folder;

/// Checked before any work is done.
pub(super) fn check<'a>(
    outputs: impl IntoIterator<Item = &'a PathBuf>,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    let inputs: Vec<_> = inputs.into_iter().filter_map(|input| input.canonicalize().ok()).collect();
    let mut named = Vec::new();
    // A terminal or a pipe loses nothing by being written to.
    for output in outputs.into_iter().filter(|output| output.is_file() || !output.exists()) {
        let real = output.canonicalize().or_else(|_| std::path::absolute(output))?;
        ensure!(!named.contains(&real), "{} is named for two outputs; give each its own file", output.display());
        if let Some(what) = precious(output, &real, &inputs).filter(|_| output.exists()) {
            bail!("{} is {what}, which no output replaces; name another file", output.display());
        }
        named.push(real);
    }
    Ok(())
}

fn precious(named: &Path, real: &Path, inputs: &[PathBuf]) -> Option<&'static str> {
    let ends_in = |endings: &[&str]| {
        let names = [named, real].map(|path| path.to_string_lossy().to_lowercase());
        names.iter().any(|name| endings.iter().any(|ending| name.ends_with(ending)))
    };
    if ends_in(&[".lua", ".rockspec", ".busted", ".luacheckrc"]) || is_lua_script(real) {
        Some("Lua source")
    } else if ends_in(&[".yaml", ".yml", "/rulings.csv", "/skill.md"]) {
        Some("a file of settings, of the key or of a skill")
    } else if real.ancestors().any(holds_inputs) {
        Some("part of a benchset, a key, a runner or a skill")
    } else if Folder::holds_as_record(real) {
        Some("a record of a run")
    } else {
        inputs.iter().any(|input| input == real).then_some("an input")
    }
}

/// Whether this is a skill's folder or one of an evaluation's own. Whoever works inside one keeps their reports there too.
fn holds_inputs(folder: &Path) -> bool {
    let is_named_so = ["benchsets", "mutants", "runners", "skills"].iter().any(|name| folder.ends_with(name));
    let is_evaluations = is_named_so && folder.with_file_name("evalsuite.yaml").exists();
    let is_worked_in = std::env::current_dir().is_ok_and(|here| here.starts_with(folder));
    (is_evaluations || folder.join("SKILL.md").exists()) && !is_worked_in
}

fn is_lua_script(path: &Path) -> bool {
    let mut start = Vec::new();
    let _ = std::fs::File::open(path).and_then(|file| file.take(200).read_to_end(&mut start));
    start.lines().next().is_some_and(|line| line.starts_with(b"#!") && line.contains_str("lua"))
}
