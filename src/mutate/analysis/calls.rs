//! Tells calls to Lua's library, to the file's own functions and to its dependencies apart.

use crate::source::{Kind, Node};

/// The globals that tests do not mock. Those that reach the world or run other code, like `os` and `pcall`, are not
/// among them.
const LIBRARY: &str = "assert bit bit32 error getmetatable ipairs math next pairs rawequal rawget rawlen rawset \
    require select setmetatable string table tonumber tostring type unpack utf8";
const STRING_METHODS: &str = "byte find format gmatch gsub len lower match rep reverse sub upper";

/// The name of the library's function that `call` calls, such as `math.floor`, also through a local alias or as a
/// method of a string.
pub(super) fn library_function(call: Node) -> Option<String> {
    if call.kind() != Kind::Call {
        return None;
    }
    let callee = call.first();
    if let Some(method) = callee.method_name() {
        let name = STRING_METHODS.split(' ').find(|name| name.as_bytes() == method)?;
        return Some(format!("string.{name}"));
    }
    let mut path = callee.path();
    if let Some(local) = callee.base().declaration() {
        let aliased = local.initial_value()?.path();
        path = path.replacen(&local.path(), &aliased, 1);
    }
    let global = path.split('.').next()?;
    (LIBRARY.split(' ').any(|name| name == global) && path != "math.random").then_some(path)
}

pub(in crate::mutate) fn is_library_call(node: Node) -> bool {
    library_function(node).is_some()
}

/// Whether evaluating `node` calls something that may have any effect.
pub(in crate::mutate) fn calls_beyond_library(node: Node) -> bool {
    node.own_descendants().any(|inner| inner.kind() == Kind::Call && !is_library_call(inner))
}

/// Whether it is a call to a dependency or a callback, which a test may well have mocked.
pub(in crate::mutate) fn is_outgoing_call(node: Node) -> bool {
    node.kind() == Kind::Call && !is_library_call(node) && !is_own_function(node.first())
}

/// Whether it is a local function, a method of `self`, or a field of a table that the file made.
fn is_own_function(callee: Node) -> bool {
    let was_made_as = |name: Node, kind| {
        let value = name.declaration().and_then(Node::initial_value);
        value.is_some_and(|value| value.kind() == kind)
    };
    match callee.kind() {
        Kind::Field(_) if callee.first().text() == b"self" => callee.method_name().is_some(),
        Kind::Field(_) => was_made_as(callee.first(), Kind::Table),
        _ => was_made_as(callee, Kind::Function),
    }
}
