//! Lints a project's own test files, with the modules that each loads as its code under test.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Context, Finding, TESTS, is_given_to};
use crate::source::{Bounds, Kind, LogCalls, Source};

/// Where busted and Lua look for a module.
const USUAL_TEMPLATES: [&str; 4] = ["src/?.lua", "src/?/init.lua", "?.lua", "?/init.lua"];

pub(crate) struct Linter {
    log_calls: LogCalls,
    /// What module paths are relative to.
    pub root: PathBuf,
    templates: Vec<String>,
    /// `None` for a module that does not parse, or that holds more tests.
    modules: HashMap<PathBuf, Option<Source>>,
}

impl Linter {
    /// `path` holds lists of templates, which are searched before the usual ones.
    pub(crate) fn new(log_calls: LogCalls, path: &[String]) -> Self {
        let templates =
            path.iter().flat_map(|list| list.split(';')).chain(USUAL_TEMPLATES).map(str::to_owned).collect();
        Self { log_calls, root: PathBuf::new(), templates, modules: HashMap::new() }
    }

    /// Fails if the file does not compile.
    pub(crate) fn check(&mut self, file: &Path) -> Result<Vec<Finding>> {
        let source = Source::read(file, Bounds::default())?;
        let loaded = self.loaded_modules(&source);
        for module in &loaded {
            self.modules.entry(module.clone()).or_insert_with(|| read_code(module));
        }
        let modules = loaded.iter().filter_map(|module| self.modules[module].as_ref());
        let under_test = modules.flat_map(|module| module.functions().iter().map(move |function| (module, function)));
        Ok(super::check(&source, &Context { log_calls: &self.log_calls, under_test: under_test.collect() }))
    }

    fn loaded_modules(&self, source: &Source) -> Vec<PathBuf> {
        let mut modules = Vec::new();
        for call in source.root().descendants().filter(|node| node.kind() == Kind::Call) {
            let Some(name) = call.last().string().map(String::from_utf8_lossy) else { continue };
            let candidates = match &*call.first().path() {
                "require" | "mock.fresh" => {
                    self.templates.iter().map(|template| template.replace('?', &name.replace('.', "/"))).collect()
                }
                "dofile" | "loadfile" => vec![name.into_owned()],
                _ => continue,
            };
            modules.extend(candidates.iter().map(|path| self.root.join(path)).find(|path| path.is_file()));
        }
        modules.sort();
        modules.dedup();
        modules
    }
}

fn read_code(module: &Path) -> Option<Source> {
    let source = Source::read(module, Bounds::default()).ok()?;
    let holds_tests = source.root().descendants().any(|node| is_given_to(node, &TESTS));
    (!holds_tests).then_some(source)
}
