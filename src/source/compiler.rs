//! Lua's own compiler, which judges what is valid. Nothing is run here.

use anyhow::{Result, anyhow, bail, ensure};
use mlua::{Lua, LuaOptions, StdLib};

use super::lexer::preamble;

/// The Lua that this binary embeds, as a benchset names it.
pub(crate) const DIALECT: &str = match (cfg!(feature = "lua53"), cfg!(feature = "lua51"), cfg!(feature = "luajit")) {
    (true, _, _) => "5.3",
    (_, true, _) => "5.1",
    (_, _, true) => "luajit",
    _ => "5.4",
};

thread_local! {
    static LUA: Lua = Lua::new_with(StdLib::NONE, LuaOptions::new()).expect("a bare Lua state starts");
}

pub(crate) fn require_dialect(wanted: &str) -> Result<()> {
    let feature = match wanted.to_lowercase().trim_start_matches("lua").trim() {
        "5.4" => "lua54",
        "5.3" => "lua53",
        "5.1" => "lua51",
        "jit" => "luajit",
        _ => bail!("`lua: {wanted}` is not supported; give 5.4, 5.3, 5.1 or luajit"),
    };
    ensure!(
        feature.ends_with(&DIALECT.replace('.', "")),
        "it asks for Lua {wanted}, and this binary has {DIALECT}; in evalsuite's source, run \
         `cargo install --locked --path . --no-default-features --features {feature}`"
    );
    Ok(())
}

/// The bytecode of a file's text. `strip` leaves out lines and names where the dialect can.
pub(crate) fn compile(chunk_name: &str, bytes: &[u8], strip: bool) -> Result<Vec<u8>> {
    let text = &bytes[preamble(bytes)..];
    ensure!(text.first() != Some(&0x1b), "1: this is bytecode; give the source");
    LUA.with(|lua| match lua.load(text).set_name(chunk_name).into_function() {
        Ok(chunk) => Ok(chunk.dump(strip)),
        Err(mlua::Error::SyntaxError { message, .. } | mlua::Error::RuntimeError(message)) => Err(anyhow!(message)),
        Err(error) => Err(anyhow!(error.to_string())),
    })
}

/// The error starts with `name`, which Lua would shorten.
pub(super) fn check(name: &str, bytes: &[u8]) -> Result<()> {
    let Err(error) = compile("=", bytes, true) else { return Ok(()) };
    let message = error.to_string();
    let too_deep = ["stack overflow", "syntax levels", "C levels"].iter().any(|words| message.contains(words));
    let advice = if too_deep { "; Lua itself limits nesting to 200 levels, so flatten it" } else { "" };
    bail!("{name}:{}{advice}", message.trim_start_matches(':'))
}
