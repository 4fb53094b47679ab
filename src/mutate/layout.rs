//! Lays changed code out for people. A mutant keeps the number of every line, so it puts its statements on one.

use crate::source::{self, Class, Source};

const STARTS_LINE: [&str; 11] =
    ["if", "elseif", "else", "end", "for", "while", "repeat", "until", "local", "return", "break"];
const ENDS_LINE: [&str; 4] = ["then", "else", "do", "repeat"];
const ENDS_VALUE: [&str; 10] = [")", "]", "}", "...", ";", "end", "nil", "true", "false", "break"];
const OPENS_BLOCK: [&str; 5] = ["then", "else", "do", "repeat", "function"];
const CLOSES_BLOCK: [&str; 4] = ["end", "else", "elseif", "until"];

/// A token of a line, but no comment.
struct Word<'a> {
    start: usize,
    text: &'a str,
    class: Class,
}

fn words(line: &str) -> Vec<Word<'_>> {
    let word = |token: source::Token| {
        Some(Word { start: token.span.start, text: line.get(token.span.range())?, class: token.class })
    };
    super::rewrite::code_tokens(line.as_bytes()).into_iter().filter_map(word).collect()
}

/// The line, cut wherever a statement starts or a block ends.
fn statements(line: &str) -> Vec<&str> {
    let is_boundary = |left: &Word, right: &Word| {
        let ends_value =
            matches!(left.class, Class::Name | Class::Number | Class::String) || ENDS_VALUE.contains(&left.text);
        STARTS_LINE.contains(&right.text)
            || ENDS_LINE.contains(&left.text)
            || ends_value && (right.class == Class::Name || right.text == "goto")
    };
    let words = words(line);
    let cuts = words.windows(2).filter(|pair| is_boundary(&pair[0], &pair[1])).map(|pair| pair[1].start);
    let ends: Vec<_> = [0].into_iter().chain(cuts).chain([line.len()]).collect();
    ends.windows(2).map(|pair| line[pair[0]..pair[1]].trim()).collect()
}

fn starts_by_closing(line: &str) -> bool {
    words(line).first().is_some_and(|word| CLOSES_BLOCK.contains(&word.text))
}

/// How many more blocks are open after the line than before it.
fn opened(line: &str) -> isize {
    let count = |keywords: &[&str]| words(line).iter().filter(|word| keywords.contains(&word.text)).count() as isize;
    count(&OPENS_BLOCK) - count(&CLOSES_BLOCK)
}

pub(super) fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// What the file indents a block by.
pub(super) fn indentation_step(source: &Source) -> String {
    let statements = source.root().descendants().filter(|node| node.is_statement());
    let before = statements.map(|node| &source.bytes()[source.line_start(node.line())..node.span().start]);
    let step = before.into_iter().find(|text| !text.is_empty() && text.iter().all(|byte| b" \t".contains(byte)));
    String::from_utf8_lossy(step.unwrap_or(b"  ")).into_owned()
}

/// Gives each statement a line of its own, in the `new` lines that hold more than any of the lines they replace.
pub(super) fn laid_out(old: &[String], new: Vec<String>, step: &str) -> Vec<String> {
    let replaced = old.iter().filter(|line| !new.contains(line));
    let usual = replaced.map(|line| statements(line).len()).max().unwrap_or(1);
    let first = old.first().map_or("", String::as_str);
    let mut depth = indentation(first).matches(step).count() as isize + isize::from(starts_by_closing(first));

    let mut lines = Vec::new();
    for line in &new {
        let pieces = statements(line);
        if pieces.len() <= usual || old.contains(line) {
            depth += opened(line);
            lines.extend((!line.is_empty() || old.contains(line)).then(|| line.clone()));
            continue;
        }
        for piece in pieces {
            let level = depth - isize::from(starts_by_closing(piece));
            lines.push(step.repeat(level.max(0) as usize) + piece);
            depth += opened(piece);
        }
    }
    lines
}

/// The lines as one text to compare, in which neither spacing nor comments differ.
pub(super) fn comparable(lines: &[String]) -> String {
    let code = |line: &String| words(line).iter().map(|word| word.text).collect::<Vec<_>>().join(" ") + "\n";
    lines.iter().map(code).collect()
}
