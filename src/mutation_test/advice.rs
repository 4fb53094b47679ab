//! What to try next with a project's suite that is red or cannot be found, and doubts about one that is green.

use std::path::{Path, PathBuf};

use regex_lite::Regex;
use walkdir::WalkDir;

use super::test_files::is_spec;
use crate::error::Error;
use crate::exec::{Execution, FailurePattern, Harness, Suite, TestStatus};
use crate::project::roles;
use crate::source::{Dialect, Source};
use crate::text;

/// How many files and folders are looked at for a hint.
const MOST_ENTRIES: usize = 20_000;
/// How many red tests are looked at for a hint.
const MOST_REDS: usize = 50;

/// Why a green execution may not mean that the tests pass.
pub(crate) fn doubts(suite: &Suite, green: &Execution, pattern: Option<&FailurePattern>) -> Vec<String> {
    let mut doubts = Vec::new();
    let pattern = pattern.cloned().unwrap_or_else(FailurePattern::usual);
    if let Some(line) = pattern.find(&green.output).filter(|_| suite.setup.harness != Harness::Spec) {
        doubts.push(format!(
            "the tests exit with 0, but print what looks like a failure: `{}`. If it is one, fix it, and make them \
             exit with another code when they fail",
            text::shorten(line.trim(), 200)
        ));
    }
    if let Some(refusal) = &green.first_refusal {
        doubts.push(format!("the tests pass, but may skip something, as {refusal}"));
    }
    doubts
}

/// The options that may turn a red execution green.
pub(crate) fn next_steps(suite: &Suite, red: &Execution) -> Vec<String> {
    let reds = red.tests.iter().filter(|test| test.status.is_red());
    let messages: Vec<_> = reds.filter_map(|test| test.message.as_deref()).take(MOST_REDS).collect();
    let first = |step: &dyn Fn(&str) -> Option<String>| messages.iter().find_map(|message| step(message));
    let is_spec_file = |file: &String| read(suite, file.as_ref()).is_none_or(|source| is_spec(&source));
    let ran_no_spec =
        red.tests.iter().all(|test| test.status == TestStatus::Error) && !red.files.iter().any(is_spec_file);
    if matches!(suite.setup.harness, Harness::Command(_)) {
        return Vec::new();
    } else if suite.setup.harness == Harness::Spec && ran_no_spec {
        return how_to_run_tests(suite).into_iter().collect();
    }

    let mut steps = Vec::new();
    steps.extend(first(&other_dialect));
    steps.extend(script_folder(suite, red).or_else(|| first(&missing_module)));
    steps.extend(first(&missing_host));
    steps.extend(other_timezone(suite));
    match &red.first_refusal {
        Some(refusal) => steps.push(refusal.clone()),
        None if red.ran_foreign_code && !suite.is_trusted() && steps.is_empty() => steps.push(
            "the sandbox also keeps C modules from writing files and opening sockets; if the tests need that, give \
             `--trusted`"
                .to_owned(),
        ),
        None => {}
    }
    steps
}

/// Adds how to run the project's tests to an error that says that they are not where busted looks.
pub(super) fn on_missing_tests(suite: &Suite, error: Error) -> Error {
    let is_missing = error.to_string().contains("no such file or folder");
    match is_missing.then(|| how_to_run_tests(suite)).flatten() {
        Some(step) => anyhow::anyhow!("{error}\nhint: {step}").into(),
        None => error,
    }
}

fn read(suite: &Suite, file: &Path) -> Option<Source> {
    Source::read(file, suite.setup.limits.bounds()).ok()
}

/// The Lua files of the project, which is the working folder.
fn lua_files() -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(".").sort_by_file_name().into_iter().filter_entry(roles::is_visible).flatten();
    let paths = entries.take(MOST_ENTRIES).map(|entry| entry.path().iter().skip(1).collect::<PathBuf>());
    paths.filter(|path| roles::role(path).is_some())
}

fn quoted(path: &Path) -> String {
    let path = path.to_string_lossy();
    shlex::try_quote(&path).unwrap_or_default().into_owned()
}

fn how_to_run_tests(suite: &Suite) -> Option<String> {
    let word_in = |text: &std::ffi::OsStr| {
        ["test", "spec", "Test", "Spec"].into_iter().find(|word| text.to_string_lossy().contains(word))
    };
    let candidates: Vec<_> = lua_files().filter(|path| word_in(path.as_os_str()).is_some()).collect();
    let is_spec_file = |path: &&PathBuf| read(suite, path).is_some_and(|source| is_spec(&source));
    let specs: Vec<_> = candidates.iter().filter(is_spec_file).collect();
    if let Some(spec) = specs.first() {
        let common = spec.ancestors().skip(1).find(|folder| specs.iter().all(|spec| spec.starts_with(folder)))?;
        let folder = if common.as_os_str().is_empty() { Path::new(".") } else { common };
        let pattern = word_in(spec.file_name()?).unwrap_or("lua");
        let step = format!("`--tests {} --pattern {pattern}`", quoted(folder));
        return Some(format!("{} is written for busted; try {step}", spec.display()));
    }
    let script = candidates.iter().find(|path| path.file_name().and_then(word_in).is_some()).or(candidates.first())?;
    let named = if roles::scripts(&[]).is_ok() { String::new() } else { format!(" --tests {}", quoted(script)) };
    Some(format!(
        "{} is not written for busted; try `--harness script{named}`, or give the project's own runner as \
         `--test-command`",
        script.display()
    ))
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

fn other_dialect(message: &str) -> Option<String> {
    let at_place = |place: regex_lite::Captures| {
        let file = std::fs::read(&place[1]).ok()?;
        Dialect::advice(message, &file, place[2].parse().ok()?)
    };
    let by_line = pattern(r"(\S+\.lua):(\d+):").captures_iter(message).find_map(at_place);
    by_line.or_else(|| Dialect::advice(message, b"", 0))
}

/// A script that names `../` was written to be run from its own folder.
fn script_folder(suite: &Suite, red: &Execution) -> Option<String> {
    let script = Path::new(&red.reds.first()?.test.file);
    let folder =
        script.parent().filter(|folder| suite.setup.harness == Harness::Script && folder.file_name().is_some())?;
    let names_parent = pattern(r#"["';]\.\./"#).is_match(&crate::files::read_text(script).ok()?);
    names_parent.then_some(format!(
        "{} names a path from its own folder, so call evalsuite there: `cd {}`, and then `--harness script --tests {}`. \
         Give `mutate` the code's path from that folder too",
        script.display(),
        quoted(folder),
        quoted(script.file_name()?.as_ref())
    ))
}

fn missing_module(message: &str) -> Option<String> {
    let module = pattern(r"module '([^']+)' not found").captures(message)?[1].to_owned();
    let stem = module.replace('.', "/");
    let template = |path: PathBuf| {
        ["?.lua", "?/init.lua"].into_iter().find_map(|template| {
            let name = template.replace('?', &stem);
            let folder = path.ancestors().nth(name.split('/').count()).filter(|_| path.ends_with(&name))?;
            Some(folder.join(template))
        })
    };
    Some(match lua_files().find_map(template) {
        Some(template) => format!("the project has the module `{module}`; try `--lpath {}`", quoted(&template)),
        None => format!(
            "install the module `{module}` for {}, or say where it is with `--lpath` or `--cpath`",
            Dialect::OWN
        ),
    })
}

fn missing_host(message: &str) -> Option<String> {
    let host = &pattern(r"global '(vim|ngx|love|kong|minetest)'").captures(message)?[1];
    Some(format!("`{host}` comes from a host program; run that as `--test-command`, or fake it in a `--prelude`"))
}

/// A project's CI sets `TZ` for tests that need it, and the harness does not read that.
fn other_timezone(suite: &Suite) -> Option<String> {
    let zone = std::env::var("TZ").ok().filter(|zone| !zone.is_empty() && *zone != suite.setup.timezone)?;
    Some(format!("the tests ran in {}, whatever TZ says; try `--timezone {zone}`", suite.setup.timezone))
}
