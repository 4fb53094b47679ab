//! Whether a question's file loads as the prompt would tell a generator to load it.

use minijinja::context;

use super::grader::{TARGET, Trial};
use super::{Grade, Grader, Outcome};
use crate::benchset::{Answer, QuestionCode};
use crate::error::Result;
use crate::exec::{Harness, Target};
use crate::text;

/// The probe puts this before its error, around the name of the last global that was read and nil.
const LAST_GLOBAL: (&str, &str) = ("[last global: ", "] ");

pub(crate) struct LoadFailure {
    /// The error's first line.
    pub message: String,
    /// The last global that was read and nil, which may be the cause.
    pub last_global: Option<String>,
}

impl LoadFailure {
    pub(crate) fn missing_module(&self) -> Option<&str> {
        Some(self.message.split_once("module '")?.1.split_once("' not found")?.0)
    }
}

impl Grader {
    /// Loads the file after the prelude and the Lua code `first`. A test command shows nothing, and so never fails.
    pub(crate) fn load(&self, code: &QuestionCode, first: &str) -> Result<Option<LoadFailure>> {
        if matches!(self.benchset.setup.harness, Harness::Command(_)) {
            return Ok(None);
        }
        let values = context! { first, loader => self.benchset.loader(&code.question) };
        let probe = minijinja::Environment::new().render_str(include_str!("probe.lua.jinja"), values)?;
        let answer = Answer::from([(self.benchset.test_file(&code.question), probe.into_bytes())]);
        let mut is_this_file = true;
        let grade = Grade::through_gates(|grade| {
            let (engine, green) = self.run_on_original(&answer, &Trial { repeats: 1, ..self.trial() }, grade)?;
            let targets = [Target { function: None, ..code.target() }];
            is_this_file = engine.is_under_test(&green, &engine.trace(&targets)?, TARGET)?;
            Ok(())
        })?;
        if grade.outcome == Outcome::Scored {
            let message = "another module of that name is found first".to_owned();
            return Ok((!is_this_file).then_some(LoadFailure { message, last_global: None }));
        }

        let error = grade.tests.iter().find_map(|test| test.message.as_ref()).unwrap_or(&grade.message);
        let marked = error.split_once(LAST_GLOBAL.0).and_then(|(_, rest)| rest.split_once(LAST_GLOBAL.1));
        let (global, error) = marked.unwrap_or(("", error));
        Ok(Some(LoadFailure {
            message: text::shorten(error.lines().next().unwrap_or_default().trim_end_matches(':'), 300),
            last_global: (!global.is_empty()).then(|| global.to_owned()),
        }))
    }
}
