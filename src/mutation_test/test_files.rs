//! Which of a project's files are its tests, by its settings and by what they hold.

use std::path::{Path, PathBuf};

use crate::exec::{Engine, Grants, Harness, Location, Setup, Suite};
use crate::lint::TESTS;
use crate::source::{Kind, Node, Source};

const BLOCKS: [&str; 7] = ["describe", "context", "insulate", "expose", "it", "spec", "test"];

/// What the suite is made of. All paths are absolute, and free of links.
#[derive(Default)]
pub(crate) struct TestFiles {
    /// Files and folders that hold tests only.
    pub paths: Vec<PathBuf>,
    /// What `.busted` names outside the project.
    pub outside: Vec<PathBuf>,
}

/// Finds the suite's files, and lets it read those that `.busted` names outside the project.
pub(crate) fn find_tests(suite: &mut Suite) -> TestFiles {
    // Under every harness `.busted` tells which files are tests. It runs in place, and so may only read.
    let allow = Grants { read: vec!["/".into()], ..Grants::default() };
    let setup = Setup { harness: Harness::Spec, prelude: None, allow, ..suite.setup.clone() };
    let surveyor = Engine { suite: Suite { setup, ..suite.clone() }, location: Location::InPlace };
    // What is wrong with the settings is reported when the suite runs, if they matter to it.
    let survey = surveyor.survey().unwrap_or_default();

    let real = |path: &PathBuf| suite.root.join(path).canonicalize().ok();
    let mut paths: Vec<_> = survey.files.iter().filter_map(real).collect();
    let mut outside = Setup::template_folders(&suite.root, &survey.templates);
    let folders = paths.iter().filter(|path| !path.starts_with(&suite.root)).filter_map(|path| path.parent());
    outside.extend(folders.map(Into::into));
    outside.sort();
    outside.dedup();

    let beside_code: Vec<_> = paths.iter().filter(|test| is_beside_its_module(test)).cloned().collect();
    let holds_code =
        |path: &PathBuf| suite.root.starts_with(path) || beside_code.iter().any(|test| test.starts_with(path));
    paths.extend(suite.tests.iter().filter_map(real).filter(|path| path.is_file() || !holds_code(path)));
    suite.setup.allow.read.extend(outside.clone());
    TestFiles { paths, outside }
}

/// As `shop.test.lua` and `shop_spec.lua` are beside `shop.lua`.
fn is_beside_its_module(test: &Path) -> bool {
    let module = test.file_stem().and_then(|stem| stem.to_str()?.rsplit_once(['.', '_']));
    module.is_some_and(|(name, _)| test.with_file_name(format!("{name}.lua")).is_file())
}

/// Whether the file declares busted's blocks or tests at its top level.
pub(super) fn is_spec(source: &Source) -> bool {
    let calls = source.root().children().filter(|statement| statement.kind() == Kind::CallStatement);
    calls.map(Node::first).any(|call| declares(call, &BLOCKS))
}

/// Whether `call` gives a function to a global with one of these names.
fn declares(call: Node, names: &[&str]) -> bool {
    call.kind() == Kind::Call
        && call.first().kind() == Kind::Name(None)
        && names.contains(&&*call.first().path())
        && call.last().kind() == Kind::Function
}

/// As `test.lua`, `shop_test.lua` and `shop.spec.lua` have.
pub(super) fn has_test_name(file: &Path) -> bool {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    stem.split(['_', '.', '-']).any(|word| ["test", "tests", "spec"].contains(&word))
}

/// Whether the file is a spec with a test in it, uses LuaUnit, or is a script of asserts with a test's name.
pub(super) fn holds_tests(file: &Path, source: &Source) -> bool {
    let root = source.root();
    let loads_luaunit = |call: Node| {
        call.kind() == Kind::Call && call.first().text() == b"require" && call.last().string() == Some(b"luaunit")
    };
    let asserts = |node: Node| node.kind() == Kind::CallStatement && node.first().first().text() == b"assert";
    let is_module = root.children().any(|statement| statement.kind() == Kind::Return);
    is_spec(source) && root.descendants().any(|call| declares(call, &TESTS))
        || root.own_descendants().any(loads_luaunit)
        || has_test_name(file) && !is_module && root.own_descendants().any(asserts)
}
