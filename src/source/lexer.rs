//! Cuts any bytes into Lua's tokens. What is not valid Lua is cut somehow, and never refused.

use bstr::ByteSlice;

use super::Span;

const KEYWORDS: [&str; 21] = [
    "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "if", "in", "local", "nil", "not", "or",
    "repeat", "return", "then", "true", "until", "while",
];
const LONG_SYMBOLS: [&str; 10] = ["...", "..", "==", "~=", "<=", ">=", "//", "::", "<<", ">>"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Keyword,
    /// `goto` too, which is a keyword in some dialects only.
    Name,
    Number,
    String,
    Comment,
    Symbol,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub span: Span,
    pub class: Class,
}

/// The length of what `loadfile` skips: a byte order mark, and a first line that starts with `#`.
fn preamble(bytes: &[u8]) -> usize {
    let mark = if bytes.starts_with(b"\xef\xbb\xbf") { 3 } else { 0 };
    if bytes.get(mark) == Some(&b'#') { bytes.find_byte(b'\n').unwrap_or(bytes.len()) } else { mark }
}

/// What Lua compiles of a file. Its lines keep their numbers.
pub(crate) fn without_preamble(bytes: &[u8]) -> &[u8] {
    &bytes[preamble(bytes)..]
}

pub(crate) fn tokens(bytes: &[u8]) -> Vec<Token> {
    let (mut tokens, mut start) = (Vec::new(), preamble(bytes));
    while start < bytes.len() {
        let rest = &bytes[start..];
        let (class, length) = match rest {
            [b' ' | b'\t'..=b'\r', ..] => {
                start += 1;
                continue;
            }
            [b'-', b'-', text @ ..] => {
                (Class::Comment, 2 + long_bracket(text).or_else(|| text.find_byteset(b"\r\n")).unwrap_or(text.len()))
            }
            [b'"' | b'\'', ..] => (Class::String, short_string(rest)),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Class::Number, number(rest)),
            _ if is_word(rest[0]) => {
                let word = &rest[..rest.iter().take_while(|&&byte| is_word(byte)).count()];
                let is_keyword = KEYWORDS.iter().any(|keyword| keyword.as_bytes() == word);
                (if is_keyword { Class::Keyword } else { Class::Name }, word.len())
            }
            _ => long_bracket(rest).map(|length| (Class::String, length)).unwrap_or_else(|| {
                (
                    Class::Symbol,
                    LONG_SYMBOLS.iter().find(|long| rest.starts_with_str(long)).map_or(1, |long| long.len()),
                )
            }),
        };
        tokens.push(Token { span: Span { start, end: start + length }, class });
        start += length;
    }
    tokens
}

/// LuaJIT allows high bytes in names.
fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80
}

fn long_bracket(text: &[u8]) -> Option<usize> {
    let level = text.strip_prefix(b"[")?.iter().take_while(|&&byte| byte == b'=').count();
    let body = text[1 + level..].strip_prefix(b"[")?;
    Some(body.find(format!("]{}]", "=".repeat(level))).map_or(text.len(), |at| at + 2 * (level + 2)))
}

fn short_string(text: &[u8]) -> usize {
    let mut at = 1;
    while at < text.len() && text[at] != text[0] {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    text.len().min(at + 1)
}

fn number(text: &[u8]) -> usize {
    let (mut at, exponent) = if matches!(text, [b'0', b'x' | b'X', ..]) { (2, b'p') } else { (0, b'e') };
    while let Some(byte) = text.get(at).map(u8::to_ascii_lowercase) {
        let is_suffix = cfg!(feature = "luajit") && b"uli".contains(&byte);
        match text.get(at + 1) {
            Some(b'+' | b'-') if byte == exponent => at += 2,
            _ if byte.is_ascii_hexdigit() || byte == b'.' || byte == exponent || is_suffix => at += 1,
            _ => break,
        }
    }
    at
}
