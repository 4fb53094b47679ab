//! Keeps the keys that a generator was given out of all that is stored.

use bstr::ByteSlice;

use super::{Failure, Generated, Runner};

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

pub(super) fn redact(runner: &Runner, mut generated: Generated) -> Generated {
    let Generated { answer, reply, transcript, audit, failure } = &mut generated;
    for secret in values(runner) {
        let clean = |text: &mut String| *text = text.replace(&secret, MARK);
        // A short word, such as `local`, is a dummy key, and replacing it would break an answer.
        if secret.len() > 8 || !secret.bytes().all(|byte| byte.is_ascii_lowercase()) {
            let files = std::mem::take(answer).into_iter();
            *answer = files
                .map(|(path, bytes)| {
                    (path.to_string_lossy().replace(&secret, MARK).into(), bytes.replace(&secret, MARK))
                })
                .collect();
        }
        *transcript = transcript.replace(&secret, MARK);
        audit.edited.iter_mut().flatten().chain([&mut *reply]).for_each(clean);
        if let Some(Failure::Transient(why) | Failure::Fatal(why)) = failure {
            clean(why);
        }
    }
    generated
}
