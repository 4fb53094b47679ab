//! A name that is read outside the closure or block where it was declared `local`. It is nil there.

use std::collections::{HashMap, HashSet};

use super::Context;
use crate::source::{Kind, Node, Source};

/// Globals of Lua and of the harness that a local often shadows.
const KNOWN: &str = "_G arg assert coroutine debug describe error finally io ipairs it load match math mock next os \
    package pairs pcall pending print require select setup spy spec string stub table teardown test tonumber tostring type unpack utf8";

pub(super) fn check<'a>(source: &'a Source, _: &Context) -> Vec<(Node<'a>, String)> {
    let nodes = || source.root().descendants();
    let targets =
        nodes().flat_map(|node| node.targets().chain((node.kind() == Kind::FunctionStatement).then(|| node.first())));
    let written =
        targets.filter(|target| target.declaration().is_none()).map(|target| target.path().replace("_G.", ""));
    // `mock.global("name", ...)` and `rawset(_G, "name", ...)` make globals too.
    let is_setter =
        |call: &Node| call.kind() == Kind::Call && ["mock.global", "rawset", "stub"].contains(&&*call.first().path());
    let set =
        nodes().filter(is_setter).flat_map(Node::children).filter(|name| name.kind() == Kind::String).map(Node::path);
    let globals: HashSet<_> = written.chain(set).chain(KNOWN.split(' ').map(str::to_owned)).collect();
    let (mut declared, mut found) = (HashMap::new(), Vec::new());
    for node in nodes() {
        if node.kind() == Kind::Declaration && matches!(node.parent().kind(), Kind::Local | Kind::LocalFunction) {
            declared.insert(node.text(), node);
        } else if node.kind() == Kind::Name(None)
            && let Some(local) = declared.get(node.text())
            // `local x = x` copies a real global.
            && !local.parent().descendants().any(|used| used.kind() == Kind::Name(None) && used.text() == node.text())
            && !globals.contains(&node.path())
        {
            let (name, line) = (node.path(), local.line());
            found.push((
                node,
                format!("`{name}` is always nil here: the `local` on line {line} has ended; declare it further out"),
            ));
        }
    }
    found
}

#[test]
fn a_local_of_a_closure_is_lost_but_a_real_global_is_not() {
    let text = "pcall(function() local r, g, m, type = f() end)\nassert.is_nil(r)\n\
        _G.g = 1 mock.global('m', 1) print(g, m, type, Host)\ndo local Host = Host end print(Host) local r print(r)";
    assert_eq!(super::flagged("lost-local", text), [2]);
}
