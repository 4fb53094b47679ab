//! An assertion on log calls. Logs are not behaviour, so it earns nothing and breaks when their wording changes.

use super::{Context, is_assertion};
use crate::source::{Kind, Node, Source};

pub(super) fn check<'a>(source: &'a Source, context: &Context) -> Vec<(Node<'a>, String)> {
    let is_log = |node: Node| {
        let spied = node.declaration().and_then(Node::initial_value).filter(|value| value.kind() == Kind::Call);
        let spied = spied.filter(|call| ["spy.on", "stub", "stub.new"].contains(&&*call.first().path()));
        let path = spied.map(|call| call.children().skip(1).take(2).map(Node::path).collect::<Vec<_>>().join("."));
        matches!(node.kind(), Kind::Name(_) | Kind::Field(_))
            && context.log_calls.names(&path.unwrap_or_else(|| node.path()))
    };
    let found = source.root().descendants().filter(|&node| is_assertion(node) && node.descendants().any(is_log));
    found.map(|call| (call, "this assertion is on a log call, which is not behaviour".to_owned())).collect()
}

#[test]
fn a_spy_on_a_log_call_is_flagged_under_any_name() {
    let text = "assert.spy(log.info).was.called()\nlocal s = spy.on(log, 'warn') assert.spy(s).was.called()\n\
        assert.spy(mail.send).was.called()";
    assert_eq!(super::flagged("log-assertion", text), [1, 2]);
}
