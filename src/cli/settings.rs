//! `.evalsuite.yaml`: a project's usual options for `test` and `mutate`.
//!
//! Its keys are the options' long names. They become arguments, so that they are checked as the command line is.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, anyhow, bail};
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command, Parser};
use serde_json::Value;

use crate::benchset::yaml::{self, Format};
use crate::error::Result;
use crate::text;

const FILE: &str = ".evalsuite.yaml";
/// The key for `mutate`'s files and folders, which have no option.
const PATHS: &str = "paths";

#[derive(Default, serde::Deserialize)]
struct File {
    #[serde(default, rename = "format")]
    _format: Format,
    #[serde(flatten)]
    options: BTreeMap<String, Value>,
}

/// The process's arguments, with the file's settings for the options that they do not give.
pub(super) fn parse_arguments<Arguments: Parser>() -> Result<Arguments> {
    let mut words: Vec<_> = std::env::args_os().collect();
    let program = Arguments::command();
    let is_for_project = words.get(1).is_some_and(|name| name == "test" || name == "mutate");
    if !is_for_project || !Path::new(FILE).exists() {
        return parse();
    }
    // An option may require another, which only the file gives.
    let matches = program.clone().ignore_errors(true).get_matches();
    let Some((name, given)) = matches.subcommand().filter(|(_, given)| !is_given(given, "no_config")) else {
        return parse();
    };
    let file: Option<File> = yaml::read(FILE.as_ref())?;
    let Settings { options, paths } = settings(&program, name, given, file.unwrap_or_default()).context(FILE)?;
    words.splice(2..2, paths.into_iter().chain(options));
    Arguments::try_parse_from(words).map_err(|error| {
        let message = error.to_string();
        anyhow!(
            "{}\nThe options of {FILE} were added to the command line.",
            message.trim_start_matches("error: ").trim_end()
        )
        .into()
    })
}

/// Like `Parser::parse`, which would end with 0 even if the help could not be written.
fn parse<Arguments: Parser>() -> Result<Arguments> {
    Arguments::try_parse().or_else(|error| match error.print() {
        Err(why) if why.kind() != ErrorKind::BrokenPipe => {
            Err(anyhow!("cannot write to standard output: {why}").into())
        }
        _ => std::process::exit(error.exit_code()),
    })
}

/// As arguments.
#[derive(Default)]
struct Settings {
    options: Vec<OsString>,
    paths: Vec<OsString>,
}

fn settings(program: &Command, name: &str, given: &ArgMatches, file: File) -> anyhow::Result<Settings> {
    let subcommand = |name| program.find_subcommand(name).expect("the program has this command");
    let (command, mutate) = (subcommand(name), subcommand("mutate"));
    let mut settings = Settings::default();
    for (key, value) in file.options {
        let key = key.replace('_', "-");
        if key == PATHS {
            if name == "mutate" && !is_given(given, PATHS) {
                settings.paths = values(&key, &value)?.iter().map(|path| Path::new(".").join(path).into()).collect();
            }
            continue;
        }
        if option(mutate, &key).is_none() {
            let known = mutate.get_arguments().filter_map(Arg::get_long).chain([PATHS]);
            bail!("`{key}` is no option of `mutate`{}", text::suggest(&key, known));
        }
        // `test` has only some of the options.
        let Some(option) = option(command, &key).filter(|option| !is_overruled(command, option, given)) else {
            continue;
        };
        match (option.get_action().takes_values(), &value) {
            (true, _) => {
                settings.options.extend(values(&key, &value)?.iter().map(|value| format!("--{key}={value}").into()))
            }
            (false, Value::Bool(is_set)) => settings.options.extend(is_set.then(|| format!("--{key}").into())),
            (false, _) => bail!("`{key}` is true or false"),
        }
    }
    Ok(settings)
}

fn option<'a>(command: &'a Command, key: &str) -> Option<&'a Arg> {
    let has_name = |option: &&Arg| option.get_long_and_visible_aliases().is_some_and(|names| names.contains(&key));
    command.get_arguments().find(has_name)
}

fn is_given(given: &ArgMatches, id: &str) -> bool {
    given.ids().any(|known| known == id) && given.value_source(id) == Some(ValueSource::CommandLine)
}

/// Whether the command line gives this option, or one that cannot go with it.
fn is_overruled(command: &Command, option: &Arg, given: &ArgMatches) -> bool {
    let excludes = |one: &Arg, other: &Arg| command.get_arg_conflicts_with(one).contains(&other);
    let mut on_command_line = command.get_arguments().filter(|other| is_given(given, other.get_id().as_str()));
    on_command_line.any(|other| other == option || excludes(option, other) || excludes(other, option))
}

/// A list repeats its option, and a map gives it `NAME=VALUE` for each entry.
fn values(key: &str, value: &Value) -> anyhow::Result<Vec<String>> {
    let word = |value: &Value| match value {
        Value::String(text) => Ok(text.clone()),
        Value::Number(number) => Ok(number.to_string()),
        _ => bail!("`{key}` takes a text or a number, or a list of them, and not {value}"),
    };
    match value {
        Value::Array(items) => items.iter().map(word).collect(),
        Value::Object(entries) => entries.iter().map(|(name, value)| Ok(format!("{name}={}", word(value)?))).collect(),
        _ => Ok(vec![word(value)?]),
    }
}
