//! YAML files. Only this module touches serde_yaml, which is no longer maintained.

use std::cell::Cell;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use serde::de::{self, DeserializeOwned, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::{files, text};

const SIZE_SETTING: &str = "EVALSUITE_YAML_KB";
const DEFAULT_KB: usize = 2048;
/// The parser takes quadratic time in the depth of brackets, and refuses more than 128 levels only afterwards.
const MOST_OPEN_BRACKETS: usize = 1000;

/// The `format` key that every file has.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub(crate) struct Format;

impl TryFrom<u32> for Format {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        (version == 1)
            .then_some(Self)
            .ok_or_else(|| format!("this evalsuite reads format 1, not {version}; install a later one"))
    }
}

impl From<Format> for u32 {
    fn from(_: Format) -> Self {
        1
    }
}

pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let most_kb = std::env::var(SIZE_SETTING).ok().and_then(|kb| kb.parse().ok()).unwrap_or(DEFAULT_KB);
    let too_large =
        format!("over {most_kb} KB with its aliases expanded; raise the limit {SIZE_SETTING} in the environment");
    let room = most_kb.saturating_mul(1024);
    ensure!(path.metadata().map_or(0, |found| found.len()) <= room as u64, "{}: {too_large}", path.display());
    let text = files::read_text(path)?;
    let parse = || {
        let depth = |open: &mut usize, byte| {
            *open = (*open + usize::from(b"[{".contains(&byte))).saturating_sub(usize::from(b"]}".contains(&byte)));
            Some(*open)
        };
        ensure!(
            text.bytes().scan(0, depth).all(|open| open <= MOST_OPEN_BRACKETS),
            "its nesting is too deep; flatten it"
        );
        let room = Cell::new(Some(room));
        let measured = Measure(&room).deserialize(serde_yaml::Deserializer::from_str(&text));
        ensure!(
            room.get().is_some() && !measured.is_err_and(|error| error.to_string().contains("repetition")),
            "{too_large}"
        );
        from_text(&text)
    };
    parse().map_err(|error| anyhow!("{}: {error}", path.display()))
}

/// An unknown key or value is an error that suggests the near one.
pub(crate) fn from_text<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_yaml::from_str(text).map_err(|error| {
        let message = error.to_string();
        let mut quoted = message.split_once("unknown ").map_or("", |(_, rest)| rest).split('`').skip(1).step_by(2);
        anyhow!("{message}{}", quoted.next().map_or(String::new(), |word| text::suggest(word, quoted)))
    })
}

pub(super) fn to_text(value: &impl Serialize) -> Result<String> {
    Ok(serde_yaml::to_string(value)?)
}

pub(crate) fn write(path: &Path, comment: &str, value: &impl Serialize) -> Result<()> {
    files::write(path, format!("# {comment}\n{}", to_text(value)?))
}

/// Takes each node and byte of a document from the room that is left, and keeps nothing.
#[derive(Clone, Copy)]
struct Measure<'a>(&'a Cell<Option<usize>>);

impl Measure<'_> {
    fn take<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        self.0.set(self.0.get().and_then(|room| room.checked_sub(bytes + 1)));
        self.0.get().map(drop).ok_or_else(|| E::custom("too large"))
    }
}

impl<'de> DeserializeSeed<'de> for Measure<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, node: D) -> Result<(), D::Error> {
        self.take(0)?;
        node.deserialize_any(self)
    }
}

macro_rules! small_values {
    ($($visit:ident($($kind:ty)?)),*) => { $(fn $visit<E>(self $(, _: $kind)?) -> Result<(), E> { Ok(()) })* };
}

impl<'de> Visitor<'de> for Measure<'_> {
    type Value = ();

    small_values!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64));

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("any value")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.take(text.len())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while entries.next_entry_seed(self, self)?.is_some() {}
        Ok(())
    }
}
