//! A test that asserts nothing: not itself, not through a helper, and not in a hook that runs around it.

use super::{Context, TESTS, is_assertion, is_given_to};
use crate::source::{Kind, Node, Source};

/// A function with one of these in its name is taken to assert.
const CHECKING_WORDS: [&str; 5] = ["assert", "expect", "check", "verify", "should"];
/// A module with one of these in its name is taken for the tests' own.
const SUPPORT_WORDS: [&str; 4] = ["spec", "test", "helper", "support"];
/// How many locals are followed from a name to what it stands for.
const MOST_ALIASES: usize = 4;

pub(super) fn check<'a>(source: &'a Source, context: &Context) -> Vec<(Node<'a>, String)> {
    let is_checked = |test: Node| asserts(test, context) || hooks_after(test).any(|hook| asserts(hook, context));
    let tests = source.root().descendants().filter(|&node| is_given_to(node, &TESTS) && !is_checked(node));
    tests.map(|test| (test, "this test asserts nothing, so only an error can fail it".to_owned())).collect()
}

/// The calls of `after_each` in the blocks around a test.
fn hooks_after(test: Node) -> impl Iterator<Item = Node> {
    let statements = test.ancestors().filter(|node| node.kind() == Kind::Block).flat_map(Node::children);
    let calls = statements.filter(|statement| statement.kind() == Kind::CallStatement).map(Node::first);
    calls.filter(|call| call.first().text() == b"after_each")
}

/// Follows the functions of the file that `code` calls or hands on.
fn asserts(code: Node, context: &Context) -> bool {
    let mut seen = vec![code];
    let mut next = 0;
    while let Some(&function) = seen.get(next) {
        for call in function.descendants().filter(|node| node.kind() == Kind::Call) {
            if is_check(call.first()) || is_foreign_helper(call.first(), context) {
                return true;
            }
            for used in call.children().filter(|used| matches!(used.kind(), Kind::Name(_) | Kind::Field(_))) {
                let path = used.path().replace(':', ".");
                let helpers = code.source.functions().iter().filter(|known| known.name.replace(':', ".") == path);
                let new: Vec<_> =
                    helpers.map(|known| known.node(code.source)).filter(|node| !seen.contains(node)).collect();
                seen.extend(new);
            }
        }
        next += 1;
    }
    false
}

/// `callee`, and then the value of each local at its base.
fn origins(callee: Node) -> impl Iterator<Item = Node> {
    std::iter::successors(Some(callee), |node| node.base().declaration()?.initial_value()).take(MOST_ALIASES)
}

fn is_check(callee: Node) -> bool {
    let path = callee.path().to_lowercase();
    CHECKING_WORDS.iter().any(|word| path.contains(word))
        || ["error", "pending", "fail", "busted.fail"].contains(&&*path)
        || origins(callee).any(|origin| origin.base().text() == b"assert")
}

/// Whether `callee` is from a module of the tests' own, or is a loaded module's function that uses luassert.
fn is_foreign_helper(callee: Node, context: &Context) -> bool {
    let is_support = |origin: Node| {
        let name = origin.base().parent().last().path().to_lowercase();
        matches!(origin.base().text(), b"require" | b"dofile") && SUPPORT_WORDS.iter().any(|word| name.contains(word))
    };
    let last_word = |path: &str| path.rsplit(['.', ':']).next().map(str::to_owned);
    let called = last_word(&callee.path());
    let uses_luassert = |node: Node| is_assertion(node) && node.first() != node.base();
    let mut namesakes = context.under_test.iter().filter(|(_, function)| last_word(&function.name) == called);
    origins(callee).any(is_support)
        || namesakes.any(|(module, function)| function.node(module).descendants().any(uses_luassert))
}

#[test]
fn an_assertion_in_a_helper_counts() {
    let text = "local function paid(x) assert.equal(1, x) end local function again() again() end\n\
        it('a', function() paid(f()) end)\nit('b', function() again() end)\nit('c', function() pending('bug') end)\n\
        local eq = assert.equal it('d', function() eq(1, f()) end) it('e', function() each(list, paid) end)";
    assert_eq!(super::flagged("no-assertion", text), [3]);
}

#[test]
fn an_assertion_in_a_hook_or_in_a_module_of_the_tests_counts() {
    let text = "local util, shop = require('spec.util'), require('shop') local run = util.run\n\
        describe('a', function() it('b', function() got = 1 end) after_each(function() assert(got) end) end)\n\
        it('c', function() run('x') end)\nit('d', function() shop.buy() end)";
    assert_eq!(super::flagged("no-assertion", text), [4]);
}
