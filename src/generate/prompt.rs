//! What a generator is asked, from the benchset's template.

use anyhow::{Context, Result};
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};

use super::{Generator, Kind, workspace};
use crate::benchset::{Benchset, QuestionCode};
use crate::exec::Harness;
use crate::source::DIALECT;

pub(crate) fn template(benchset: &Benchset) -> String {
    benchset.prompt.as_deref().unwrap_or(include_str!("prompt.md")).replace("\r\n", "\n")
}

/// Fails if the template is wrong, or if the agent could not follow the skill that the prompt names.
pub(crate) fn prompt(generator: &Generator, code: &QuestionCode) -> Result<String> {
    let (benchset, question) = (generator.benchset, &code.question);
    let test_command = match &benchset.setup.harness {
        Harness::Command(words) => Some(words.join(" ")),
        Harness::Spec | Harness::Script => None,
    };
    let values = serde_json::json!({
        "question": question.id,
        "function": if code.function.is_anonymous() { "function" } else { &code.function.name },
        "file": question.file.to_string_lossy(),
        "line": code.function.lines.start(),
        "module": benchset.module(question).filter(|_| code.load_error.is_none()),
        "loader": benchset.loader(question),
        "load_error": code.load_error,
        "prelude": benchset.prelude.as_deref().map(|bytes| benchset.encoding.decode(bytes)),
        "prelude_file": generator.runner.opens_files().then_some(workspace::PRELUDE),
        "source": code.listing(benchset.encoding),
        "test_file": benchset.test_file(question),
        "test_dir": benchset.test_dir,
        "lua": if DIALECT == "luajit" { "5.1 (LuaJIT)" } else { DIALECT },
        "harness": benchset.setup.harness.name(),
        "test_command": test_command,
        "skill": generator.skill.map(|skill| &skill.name),
        "workspace": generator.runner.kind != Kind::Chat,
    });
    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    let render = |template: &str| templates.render_str(template, Serde(&values));
    let mut prompt = render(&template(benchset)).context("the benchset's `prompt` template is wrong")?;
    let loading = render(include_str!("loading.md"))?;
    if !loading.trim().is_empty() {
        prompt = format!("{}\n\n{}\n", prompt.trim_end(), loading.trim());
    }
    if let Some(skill) = generator.skill {
        skill.require_usable(generator.runner, &prompt)?;
    }
    Ok(prompt)
}
