//! Lua's own compiler, which judges what is valid. Nothing but a string literal is run here.

use anyhow::{Result, anyhow, bail, ensure};
use mlua::{Function, Lua, LuaOptions, LuaString, StdLib, Table};

use super::Dialect;
use super::lexer::without_preamble;

thread_local! {
    static LUA: Lua = Lua::new_with(StdLib::STRING, LuaOptions::new()).expect("a bare Lua state starts");
}

/// The bytecode of a file's text. `strip` leaves out lines and names where the dialect can.
pub(crate) fn compile(chunk_name: &str, bytes: &[u8], strip: bool) -> Result<Vec<u8>> {
    let text = without_preamble(bytes);
    ensure!(text.first() != Some(&0x1b), "1: this is bytecode; give the source");
    LUA.with(|lua| match lua.load(text).set_name(chunk_name).into_function() {
        Ok(chunk) => dump(lua, &chunk, strip).map_err(|error| anyhow!(error.to_string())),
        Err(mlua::Error::SyntaxError { message, .. } | mlua::Error::RuntimeError(message)) => Err(anyhow!(message)),
        Err(error) => Err(anyhow!(error.to_string())),
    })
}

/// One text always gives the same bytes, so that mutants can be compared by them.
fn dump(lua: &Lua, chunk: &Function, strip: bool) -> mlua::Result<Vec<u8>> {
    if !cfg!(feature = "luajit") {
        return Ok(chunk.dump(strip));
    }
    // LuaJIT orders a constant table's keys differently in each state. `string.dump`'s mode `d` sorts them.
    let string: Table = lua.globals().get("string")?;
    let bytecode: LuaString = string.get::<Function>("dump")?.call((chunk, "d"))?;
    Ok(bytecode.as_bytes().to_vec())
}

/// The bytes that one string token stands for.
pub(crate) fn string_value(token: &[u8]) -> Result<Vec<u8>> {
    let value = LUA.with(|lua| {
        let value: LuaString = lua.load([b"return ", token].concat()).set_name("=").eval()?;
        Ok::<_, mlua::Error>(value.as_bytes().to_vec())
    });
    value.map_err(|_| anyhow!("`{}` is not a whole string", String::from_utf8_lossy(token)))
}

/// The error starts with `name`, which Lua would shorten.
pub(super) fn check(name: &str, bytes: &[u8]) -> Result<()> {
    let Err(error) = compile("=", bytes, true) else { return Ok(()) };
    let message = error.to_string();
    let message = message.trim_start_matches(':');
    if ["stack overflow", "syntax levels", "C levels"].iter().any(|words| message.contains(words)) {
        bail!("{name}:{message}; Lua itself limits nesting to 200 levels, so flatten it");
    }
    let line = message.split(':').next().and_then(|line| line.parse().ok()).unwrap_or(0);
    let advice = Dialect::advice(message, bytes, line).map_or(String::new(), |advice| format!("; {advice}"));
    bail!("{name}:{message}{advice}")
}
