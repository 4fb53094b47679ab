//! What `fuzz/` feeds: the code of our own that reads untrusted bytes. Each panics only on a fault.

use crate::generate::transcript::{Reader, Stream};
use crate::source::{self, Bounds, LogCalls, Source};
use crate::{key, lint, mutate, text};

/// What Lua takes is parsed through the masked view, and its mutants and twins compile and keep their lines.
pub fn source(bytes: &[u8]) {
    let source = match Source::parse("fuzz.lua", bytes.to_owned(), Bounds::default()) {
        Ok(source) => source,
        Err(error) => return assert!(source::compile("=", bytes, true).is_err(), "{error}"),
    };
    let (log_calls, lines) = (LogCalls::default(), source::line_starts(bytes).len());
    let check = |version: &[u8]| {
        source::compile("=", version, true).unwrap();
        assert_eq!(source::line_starts(version).len(), lines);
    };
    for mutant in mutate::plant(&source, None, &log_calls) {
        check(&[&bytes[..mutant.span.start], &mutant.replacement, &bytes[mutant.span.end..]].concat());
        mutate::Excerpt::around(&source, mutant.span)
            .inspect(|alone| _ = source::compile("=", &alone.with(&mutant), true).unwrap());
        mutant.diff(&source, text::Encoding::default());
    }
    check(&mutate::marked(&source).bytes);
    source.functions().iter().for_each(|function| check(&mutate::twin(&source, function)));
    lint::check("fuzz.lua", bytes, &log_calls, Bounds::default()).unwrap();
}

pub fn transcript(bytes: &[u8]) {
    for stream in [Stream::Claude, Stream::Codex, Stream::Pi, Stream::Kiro] {
        let mut reader = Reader::new(stream, Some("skill"));
        bytes.split(|&byte| byte == b'\n').for_each(|line| reader.read(line));
    }
}

pub fn rulings(bytes: &[u8]) {
    let _ = key::rulings::parse(&encoding_rs::UTF_8.decode(bytes).0);
}

#[test]
fn odd_inputs_break_nothing() {
    for input in [&b"return\rnot\ra"[..], b"{\"type\":\"result\"}", b"question;mutant;stage;verdict\n\"\xff"] {
        [source, transcript, rulings].iter().for_each(|target| target(input));
    }
}
