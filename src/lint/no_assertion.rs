//! A test that asserts nothing, itself or through a helper.

use super::{TESTS, is_given_to};
use crate::source::{Kind, LogCalls, Node, Source};

pub(super) fn check<'a>(source: &'a Source, _: &LogCalls) -> Vec<(Node<'a>, String)> {
    let tests = source.root().descendants().filter(|&node| is_given_to(node, &TESTS) && !asserts(node));
    tests.map(|test| (test, "this test asserts nothing, so only an error can fail it".to_owned())).collect()
}

fn asserts(test: Node) -> bool {
    let (mut seen, mut next) = (vec![test], 0);
    while let Some(&function) = seen.get(next) {
        for callee in function.descendants().filter(|node| node.kind() == Kind::Call).map(Node::first) {
            let alias = callee.base().declaration().and_then(Node::initial_value);
            if alias.is_some_and(|value| value.base().text() == b"assert") {
                return true;
            }
            let path = callee.path().to_lowercase();
            // A helper from another file can only be known by its name.
            if ["assert", "expect", "check", "verify"].iter().any(|word| path.contains(word))
                || ["error", "pending"].contains(&&*path)
            {
                return true;
            }
            let helpers = test.source.functions().iter().filter(|known| known.name.eq_ignore_ascii_case(&path));
            let new: Vec<_> =
                helpers.map(|known| known.node(test.source)).filter(|node| !seen.contains(node)).collect();
            seen.extend(new);
        }
        next += 1;
    }
    false
}

#[test]
fn an_assertion_in_a_helper_counts() {
    let text = "local function paid(x) assert.equal(1, x) end local function again() again() end\n\
        it('a', function() paid(f()) end)\nit('b', function() again() end)\nit('c', function() pending('bug') end)\n\
        local eq = assert.equal it('d', function() eq(1, f()) end)";
    assert_eq!(super::flagged("no-assertion", text), [3]);
}
