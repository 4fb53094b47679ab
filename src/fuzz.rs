//! What `fuzz/` feeds: the code of our own that reads untrusted bytes. Each panics only on a fault.

use crate::exec::Target;
use crate::generate::transcript::{Reader, TranscriptFormat};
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
    for mutant in mutate::plant(&source, None, &log_calls, &mutate::Operators::all(), &Default::default()) {
        check(&[&bytes[..mutant.span.start], &mutant.replacement, &bytes[mutant.span.end..]].concat());
        mutate::Excerpt::around(&source, mutant.span)
            .inspect(|alone| _ = source::compile("=", &alone.with(&mutant), true).unwrap());
        mutant.diff(&source, text::Encoding::default());
    }
    check(&Target { file: "fuzz.lua".as_ref(), source: &source, function: None }.marked(0, &mut Vec::new()).text);
    check(&mutate::observed(0, &source, None, &log_calls));
    source.functions().iter().for_each(|function| check(&mutate::twin(&source, function)));
    let under_test = source.functions().iter().map(|function| (&source, function)).collect();
    lint::check(&source, &lint::Context { log_calls: &log_calls, under_test });
}

pub fn transcript(bytes: &[u8]) {
    use TranscriptFormat::{Claude, Codex, Gemini, Kiro, Opencode, Pi};
    for stream in [Claude, Codex, Gemini, Opencode, Pi, Kiro] {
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
