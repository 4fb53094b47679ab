//! The dialects of Lua. A binary embeds one, and each has a binary of its own name.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use regex_lite::Regex;

use super::{Class, lines, tokens};
use crate::text::Encoding;
use Dialect::{Lua51, Lua53, Lua54, Lua55, LuaJit};

/// [`Dialect::OWN`], as a benchset names it.
pub(crate) const DIALECT: &str = Dialect::OWN.name();

/// Signs that code is for other dialects, with those dialects, the likeliest first. Each is a pattern on an error's
/// message, a line break, and the tokens of the line that the message names.
const SIGNS: [(&str, &[Dialect]); 13] = [
    (r"(global|field|local|upvalue) '(setfenv|getfenv|loadstring|newproxy|getn|gfind)'", &[Lua51, LuaJit]),
    (r"call.* (\(?global '(unpack|module)'|\((local|upvalue) 'unpack'|\(field 'pow')", &[Lua51, LuaJit]),
    (r"number has no integer representation", &[Lua51, LuaJit]),
    (r"invalid escape sequence", &[Lua51]),
    (r"module '(ffi|jit|bit)' not found|global '(jit|bit)'", &[LuaJit]),
    (r"(global|module) 'utf8'|field '.*\n.*(math \. (type|tointeger)|string \. (un)?pack) ", &[Lua54, Lua53, Lua55]),
    (r"attempt to assign to const variable", &[Lua54, Lua53, Lua51, LuaJit]),
    (r" near .*\n(global [\w*<]|.*local <|.*function .*\.\.\. \w+ \))", &[Lua55]),
    (r" near .*\n.*< (const|close) >", &[Lua54, Lua55]),
    (r" near .*\n.*\d [uU]?(LL|ll) ", &[LuaJit]),
    (r" near .*\n.*(goto \w|:: \w+ ::)", &[Lua54, Lua53, Lua55, LuaJit]),
    (r" near .*\n.* (//|<<|>>|&|\||~) ", &[Lua54, Lua53, Lua55]),
    (r" near .*\n.*\bgoto \W", &[Lua51, LuaJit]),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    Lua51,
    Lua53,
    Lua54,
    Lua55,
    LuaJit,
}

/// The command needs another binary. The command line hands over to that one, and shows this only if there is none.
#[derive(Debug, thiserror::Error)]
#[error(
    "{0} needs `{binary}`, as this binary has {own}, and found none beside it or on PATH. In evalsuite's source, run \
     `{install}`",
    binary = .0.binary(),
    own = Dialect::OWN,
    install = .0.install_command()
)]
pub(crate) struct OtherDialect(pub Dialect);

impl Dialect {
    /// The one that this binary embeds.
    pub(crate) const OWN: Self = if cfg!(feature = "lua51") {
        Lua51
    } else if cfg!(feature = "lua53") {
        Lua53
    } else if cfg!(feature = "lua55") {
        Lua55
    } else if cfg!(feature = "luajit") {
        LuaJit
    } else {
        Lua54
    };

    const fn name(self) -> &'static str {
        match self {
            Lua51 => "5.1",
            Lua53 => "5.3",
            Lua54 => "5.4",
            Lua55 => "5.5",
            LuaJit => "luajit",
        }
    }

    /// Such as `lua51`.
    fn feature(self) -> String {
        format!("lua{}", self.name().trim_start_matches("lua").replace('.', ""))
    }

    pub(crate) fn binary(self) -> String {
        if self == Lua54 { "evalsuite".to_owned() } else { format!("evalsuite-{}", self.feature()) }
    }

    fn install_command(self) -> String {
        let (feature, binary) = (self.feature(), self.binary());
        format!("cargo install --locked --path . --no-default-features --features {feature} --bin {binary}")
    }

    pub(crate) fn require(self) -> Result<(), OtherDialect> {
        if self == Self::OWN { Ok(()) } else { Err(OtherDialect(self)) }
    }

    /// The binary for this dialect beside the running one, or else on `PATH`.
    pub(crate) fn installed_binary(self) -> Option<PathBuf> {
        let own = std::env::current_exe().ok()?;
        let name = self.binary();
        let mut candidates = [own.with_file_name(&name)].into_iter().chain(on_path(&name));
        candidates.find(|path| path.canonicalize().is_ok_and(|real| real.is_file() && real != own))
    }

    /// The stand-alone interpreter on `PATH` that is named after this dialect.
    pub(crate) fn interpreter(self) -> Option<PathBuf> {
        let names = [format!("lua{}", self.name()), self.feature()];
        names.iter().flat_map(|name| on_path(name)).find(|path| path.is_file())
    }

    /// What to try, if an error on this line of a file shows that the file is for another dialect.
    pub(crate) fn advice(error: &str, file: &[u8], line: usize) -> Option<String> {
        let lines = lines(file, Encoding::default());
        let text = lines.get(line.wrapping_sub(1)).map_or("", String::as_str);
        let code =
            tokens(text.as_bytes()).into_iter().filter(|token| !matches!(token.class, Class::Comment | Class::String));
        let code: Vec<_> = code.filter_map(|token| text.get(token.span.range())).collect();
        let evidence = format!("{}\n{} ", error.replace('\n', " "), code.join(" "));
        let is_shown = |sign: &str| Regex::new(sign).expect("the signs are valid").is_match(&evidence);
        let (_, dialects) = SIGNS.iter().find(|(sign, dialects)| !dialects.contains(&Self::OWN) && is_shown(sign))?;
        let likeliest = dialects[0];
        Some(format!(
            "this looks like code for {likeliest}, which `--lua {}` or a benchset's `lua` picks",
            likeliest.name()
        ))
    }
}

fn on_path(name: &str) -> Vec<PathBuf> {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&folders).filter(|folder| folder.is_absolute()).map(|folder| folder.join(name)).collect()
}

impl FromStr for Dialect {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> anyhow::Result<Self> {
        match name.to_lowercase().trim_start_matches("lua").trim() {
            "5.1" => Ok(Lua51),
            "5.3" => Ok(Lua53),
            "5.4" => Ok(Lua54),
            "5.5" => Ok(Lua55),
            "jit" => Ok(LuaJit),
            _ => anyhow::bail!("`lua: {name}` is not supported; give 5.1, 5.3, 5.4, 5.5 or luajit"),
        }
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == LuaJit { f.write_str("LuaJIT") } else { write!(f, "Lua {}", self.name()) }
    }
}

/// Fails with [`OtherDialect`] unless this binary has the dialect of that name.
pub(crate) fn require_dialect(name: &str) -> anyhow::Result<()> {
    Ok(name.parse::<Dialect>()?.require()?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::{Bounds, Source};

    #[test]
    fn the_syntax_of_another_dialect_gets_the_option_that_picks_it() {
        for (code, dialects) in [
            ("global function f() end", &[Lua55][..]),
            ("return function(...rest) end", &[Lua55]),
            ("local limit <const> = 1", &[Lua54, Lua55]),
            ("return 7 // 2", &[Lua54, Lua53, Lua55]),
            ("return 1ULL", &[LuaJit]),
            ("return '\\d'", &[Lua51]),
        ] {
            match Source::parse("m.lua", format!("\n{code}").into(), Bounds::default()) {
                Ok(_) => assert!(dialects.contains(&Dialect::OWN), "{code}"),
                Err(error) => assert!(error.to_string().contains(&format!("--lua {}", dialects[0].name())), "{error}"),
            }
        }
        let mistake = Source::parse("m.lua", "return 'a // b' +".into(), Bounds::default());
        assert!(!mistake.unwrap_err().to_string().contains("--lua"));
    }
}
