//! What a generator is asked, from the benchset's template.

use anyhow::{Context, Result};
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};

use super::{Generator, Kind};
use crate::benchset::{Benchset, Subject};
use crate::exec::Harness;
use crate::source::DIALECT;

pub(crate) fn template(benchset: &Benchset) -> String {
    benchset.prompt.as_deref().unwrap_or(include_str!("prompt.md")).replace("\r\n", "\n")
}

pub(crate) fn prompt(generator: &Generator, subject: &Subject) -> Result<String> {
    let (benchset, question) = (generator.benchset, &subject.question);
    let (harness, test_command) = match &benchset.setup.harness {
        Harness::Spec => ("spec", None),
        Harness::Script => ("script", None),
        Harness::Command(words) => ("command", Some(words.join(" "))),
    };
    let file = question.file.to_string_lossy();
    let module = module_templates(benchset).find_map(|(before, after)| file.strip_prefix(before)?.strip_suffix(after));
    let values = serde_json::json!({
        "question": question.id,
        "function": if subject.function.is_anonymous() { "function" } else { &subject.function.name },
        "file": file,
        "line": subject.function.lines.start(),
        "module": module.map(|module| module.trim_end_matches("/init").replace('/', ".")),
        "source": subject.listing(benchset.encoding),
        "test_file": benchset.test_file(question),
        "test_dir": benchset.test_dir,
        "lua": if DIALECT == "luajit" { "5.1 (LuaJIT)" } else { DIALECT },
        "harness": harness,
        "test_command": test_command,
        "skill": generator.skill.map(|skill| &skill.name),
        "workspace": generator.runner.kind != Kind::Chat,
    });
    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    templates.render_str(&template(benchset), Serde(values)).context("the benchset's `prompt` template is wrong")
}

/// What stands before and after the `?` in each place that `require` looks.
pub(super) fn module_templates(benchset: &Benchset) -> impl Iterator<Item = (&str, &str)> {
    let templates =
        benchset.setup.path.iter().flat_map(|list| list.split(';')).chain(["src/?.lua", "?.lua", "?/init.lua"]);
    templates.filter_map(|template| template.trim_start_matches("./").split_once('?'))
}
