//! A test's change to a global or a module that is never undone, so that later tests run on it.

use std::collections::HashMap;

use super::{Context, TESTS, is_given_to};
use crate::source::{Kind, Node, Source};

const CLEAN_UPS: [&str; 7] =
    ["after_each", "teardown", "lazy_teardown", "strict_teardown", "finally", "before_each", "setup"];

pub(super) fn check<'a>(source: &'a Source, _: &Context) -> Vec<(Node<'a>, String)> {
    let mut writes = HashMap::<_, Vec<Node>>::new();
    for target in source.root().descendants().flat_map(Node::targets).filter(|&target| is_shared(target)) {
        writes.entry(target.path()).or_default().push(target);
    }
    let within = |node: Node<'a>, names| node.ancestors().find(|&outer| is_given_to(outer, names));
    let mut found = Vec::new();
    for (path, writes) in
        writes.iter().filter(|(_, writes)| writes.iter().all(|&write| within(write, &CLEAN_UPS).is_none()))
    {
        // A second write in the same test is taken for the undoing.
        for own in writes.chunk_by(|&a, &b| within(a, &TESTS) == within(b, &TESTS)) {
            if own.len() == 1 && within(own[0], &TESTS).is_some() {
                found.push((
                    own[0],
                    format!("`{path}` is changed and never put back; use mock.global, mock.field or mock.module"),
                ));
            }
        }
    }
    found.sort_by_key(|(write, _)| write.span());
    found
}

/// A global, or a field of a global or of a required module.
fn is_shared(target: Node) -> bool {
    let base = target.base();
    match base.declaration() {
        None => base.kind() == Kind::Name(None),
        Some(local) => base != target && local.initial_value().is_some_and(|value| value.base().text() == b"require"),
    }
}

#[test]
fn a_change_that_is_put_back_is_no_leak() {
    let text = "local m, own = require('m'), {}\nit('a', function() os.time = f end)\n\
        it('b', function() m.rate = 2 own.x = 1 end)\n\
        it('c', function() local old = m.f m.f = g m.f = old end)\nit('d', function() G = 1 end) after_each(function() G = nil end)";
    assert_eq!(super::flagged("leak", text), [2, 3]);
}
