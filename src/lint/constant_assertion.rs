//! An assertion whose result the code under test cannot change.

use super::{Context, is_assertion};
use crate::source::{Kind, Node, Source};

pub(super) fn check<'a>(source: &'a Source, _: &Context) -> Vec<(Node<'a>, String)> {
    let is_constant = |call: &Node| {
        let mut inputs = call.descendants().filter(|&node| node != call.base());
        // `assert(false, ...)` marks a place that must not be reached.
        let always_fails =
            call.first() == call.base() && call.children().nth(1).is_some_and(|value| value.text() == b"false");
        !always_fails && !inputs.any(may_run_code)
    };
    let found = source.root().descendants().filter(|&node| is_assertion(node)).filter(is_constant);
    found.map(|call| (call, "this assertion is on constants, so it checks nothing".to_owned())).collect()
}

fn may_run_code(node: Node) -> bool {
    // The code under test may have given strings a method or an operator.
    let is_string = |node: Node| {
        node.kind() == Kind::String || node.kind() == Kind::Parentheses && node.first().kind() == Kind::String
    };
    let is_built_in = matches!(node.parent().operator(), b"" | b".." | b"==" | b"~=" | b"#" | b"and" | b"or" | b"not");
    let uses_metatable = is_string(node) && (node.is_prefix() || !is_built_in);
    matches!(node.kind(), Kind::Name(_) | Kind::Function) || node.text() == b"..." || uses_metatable
}

#[test]
fn only_constants_are_flagged() {
    let text = "assert.is_true(true)\nassert.same({ a = 1 }, { a = 1 + 0 })\nassert.equal(1, x)\n\
        assert.spy(s).was.called(1)\nassert(false)\nassert.equal('<a>', '<%s>' % 'a') assert(('a'):title())";
    assert_eq!(super::flagged("constant-assertion", text), [1, 2]);
}
