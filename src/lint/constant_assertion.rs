//! An assertion whose result the code under test cannot change.

use super::is_assertion;
use crate::source::{Kind, LogCalls, Node, Source};

pub(super) fn check<'a>(source: &'a Source, _: &LogCalls) -> Vec<(Node<'a>, String)> {
    let is_constant = |call: &Node| {
        let mut inputs = call.descendants().filter(|&node| node != call.base());
        // `assert(false, ...)` marks a place that must not be reached.
        let always_fails =
            call.first() == call.base() && call.children().nth(1).is_some_and(|value| value.text() == b"false");
        !always_fails
            && !inputs.any(|node| matches!(node.kind(), Kind::Name(_) | Kind::Function) || node.text() == b"...")
    };
    let found = source.root().descendants().filter(|&node| is_assertion(node)).filter(is_constant);
    found.map(|call| (call, "this assertion is on constants, so it checks nothing".to_owned())).collect()
}

#[test]
fn only_constants_are_flagged() {
    let text = "assert.is_true(true)\nassert.same({ a = 1 }, { a = 1 + 0 })\nassert.equal(1, x)\n\
        assert.spy(s).was.called(1)\nassert(false)";
    assert_eq!(super::flagged("constant-assertion", text), [1, 2]);
}
