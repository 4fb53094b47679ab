//! Keeps the keys that a generator was given out of all that is stored.

use bstr::ByteSlice;
use walkdir::WalkDir;

use super::{Generated, Generator, LaunchFailure, Runner};
use crate::benchset::Answer;
use crate::project::{ProjectPath, roles};

/// A name in Lua too, so that a test file which held a key still compiles.
const MARK: &str = "REDACTED";
const SECRET_NAMES: [&str; 9] =
    ["KEY", "TOKEN", "SECRET", "PASS", "PASSWD", "PASSWORD", "AUTH", "CREDENTIAL", "CREDENTIALS"];

/// Values of the runner's variables that have a secret's name, or that come from the user and have a secret's length.
fn values(runner: &Runner) -> Vec<String> {
    let is_named = |name: &str| {
        runner.api_key_env.as_deref() == Some(name)
            || name.to_uppercase().split('_').any(|word| SECRET_NAMES.iter().any(|secret| word.ends_with(secret)))
    };
    let passed =
        runner.env.iter().chain(&runner.api_key_env).filter_map(|name| Some((name, std::env::var(name).ok()?)));
    let passed = passed.filter(|(name, value)| is_named(name) || value.len() >= 12 && !value.starts_with('/'));
    let set = runner.set_env.iter().filter(|(name, _)| is_named(name)).map(|(_, value)| value.clone());
    let mut values: Vec<_> = passed.map(|(_, value)| value).chain(set).map(|value| value.trim().to_owned()).collect();
    values.retain(|value| value.len() >= 5 && value.parse::<u32>().is_err());
    values.extend(values.clone().iter().map(|value| serde_json::json!(value).to_string().trim_matches('"').to_owned()));
    values.sort_by_key(|value| std::cmp::Reverse(value.len()));
    values
}

pub(super) fn clean(runner: &Runner, text: &str) -> String {
    values(runner).iter().fold(text.to_owned(), |text, secret| text.replace(secret, MARK))
}

/// The values that are taken out of an answer too.
///
/// Replacing a word of the code would change what the tests do. So a short word without a digit, such as `EMPTY`, is
/// taken for a dummy key, and so is a value that the project's own Lua holds.
fn values_in_answers(generator: &Generator, is_used: impl Fn(&str) -> bool) -> Vec<String> {
    let is_in_project = |value: &str| {
        let entries = WalkDir::new(generator.project).into_iter().flatten();
        let mut sources = entries.filter(|entry| roles::role(entry.path()).is_some());
        sources.any(|source| std::fs::read(source.path()).is_ok_and(|code| code.contains_str(value)))
    };
    let is_word = |value: &str| value.len() <= 8 && value.bytes().all(|byte| byte.is_ascii_alphabetic());
    let mut values = values(generator.runner);
    values.retain(|value| is_used(value) && !is_word(value) && !is_in_project(value));
    values
}

/// The answer as it is stored and graded.
pub(super) fn redact_answer(generator: &Generator, answer: &Answer) -> Answer {
    let is_used =
        |value: &str| answer.iter().any(|(path, bytes)| path.to_string().contains(value) || bytes.contains_str(value));
    let mut answer = answer.clone();
    for secret in values_in_answers(generator, is_used) {
        let redact_file = |(path, bytes): (ProjectPath, Vec<u8>)| {
            let renamed = ProjectPath::new(path.to_string().replace(&secret, MARK));
            (renamed.unwrap_or(path), bytes.replace(&secret, MARK))
        };
        answer = answer.into_iter().map(redact_file).collect();
    }
    answer
}

pub(super) fn redact(generator: &Generator, mut generated: Generated) -> Generated {
    let Generated { answer, reply, transcript, audit, failure } = &mut generated;
    let written = std::mem::take(answer);
    *answer = redact_answer(generator, &written);
    for (path, _) in answer.iter().filter(|(path, bytes)| written.get(*path) != Some(bytes)) {
        audit.warnings.push(format!("the value of one of the runner's variables became {MARK} in {path}"));
    }
    // A reply may hold code too, such as a proposed mutant.
    for secret in values_in_answers(generator, |value| reply.contains(value)) {
        *reply = reply.replace(&secret, MARK);
    }
    for secret in values(generator.runner) {
        let clean = |text: &mut String| *text = text.replace(&secret, MARK);
        *transcript = transcript.replace(&secret, MARK);
        audit.edited.iter_mut().flatten().chain(&mut audit.warnings).for_each(clean);
        if let Some(LaunchFailure::Transient(why) | LaunchFailure::Fatal(why)) = failure {
            clean(why);
        }
    }
    generated
}
