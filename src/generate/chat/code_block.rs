//! Finds the test file in a model's reply.
//!
//! Models break Markdown's rules, such as by opening a fence in mid-line, so a Markdown parser would miss their code.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::source;

/// The functions that declare tests.
const DECLARATIONS: [&str; 5] = ["describe", "context", "it", "test", "spec"];
/// How the other outermost lines of a test file start.
const LUA_OPENINGS: [&str; 7] = ["local ", "function ", "require", "package.", "_G.", "assert", "end"];
/// A block quotes the project's code if at least this share of its lines come from there.
const QUOTED_SHARE: f64 = 0.8;

struct Block<'a> {
    /// The backticks or tildes that opened it.
    fence: &'a str,
    indent: &'a str,
    is_lua: bool,
    code: String,
}

/// The blocks of Lua that could be the test file, the likeliest first. `shown` is the code that the model was shown.
pub(super) fn test_files(reply: &str, shown: &str, is_cut_off: bool) -> Vec<String> {
    let (mut blocks, rest) = split(without_thoughts(reply));
    // Code that no fence closes has to prove itself. In a reply that was cut off, it may compile and yet be half.
    let is_whole = |code: &str| source::compile("=", code.as_bytes(), true).is_ok();
    let rest = if is_whole(&rest) { rest } else { without_prose(&rest) };
    if !is_cut_off && (declares_tests(&rest) || rest.contains("assert")) && is_whole(&rest) {
        blocks.push(rest);
    }
    let shown: HashSet<_> = shown.lines().map(str::trim).collect();
    blocks.retain(|code| !code.trim().is_empty() && (declares_tests(code) || !is_quoted(code, &shown)));
    blocks.sort_by_key(|code| Reverse((declares_tests(code), code.contains("assert"), code.len())));
    blocks
}

/// Some servers leave out the tag that opens the thoughts.
fn without_thoughts(reply: &str) -> &str {
    match reply.split_once("</think>") {
        Some((_, answer)) => answer,
        None if reply.trim_start().starts_with("<think>") => "",
        None => reply,
    }
}

/// From the first line that looks like Lua to the last.
fn without_prose(text: &str) -> String {
    let is_lua = |line: &&str| LUA_OPENINGS.iter().any(|start| line.starts_with(start)) || declares_tests(line);
    let lines: Vec<_> = text.lines().skip_while(|line| !is_lua(line)).collect();
    let count = lines.iter().rposition(is_lua).map_or(0, |last| last + 1);
    lines[..count].join("\n") + "\n"
}

/// The closed blocks that are marked as Lua or as nothing; and an open one, or a reply that has no fence at all.
fn split(reply: &str) -> (Vec<String>, String) {
    let mut closed = Vec::new();
    let mut open = None;
    for line in reply.lines() {
        let Some(block) = &mut open else {
            open = opening(line);
            continue;
        };
        let line = line.strip_prefix(block.indent).unwrap_or(line);
        if !line.trim_end().ends_with(block.fence) {
            block.code += &format!("{line}\n");
            continue;
        }
        let last = line.trim_end().trim_end_matches(&block.fence[..1]);
        if !last.trim().is_empty() {
            block.code += &format!("{last}\n");
        }
        closed.extend(open.take());
    }
    let rest = match open {
        Some(block) if block.is_lua => block.code,
        None if closed.is_empty() => reply.to_owned(),
        _ => String::new(),
    };
    (closed.into_iter().filter(|block| block.is_lua).map(|block| block.code).collect(), rest)
}

/// The block that this line opens. After other words, a fence opens one only if a bare label ends the line.
fn opening(line: &str) -> Option<Block<'_>> {
    let (before, fenced) = line.split_at(["```", "~~~"].iter().filter_map(|fence| line.find(fence)).min()?);
    let label = fenced.trim_start_matches(&fenced[..1]);
    let fence = &fenced[..fenced.len() - label.len()];
    let label = label.trim().to_lowercase();
    let starts_the_line = before.trim().is_empty();
    let opens = if starts_the_line { !label.contains(fence) } else { label.chars().all(char::is_alphanumeric) };
    let is_lua = label.is_empty() || label.starts_with("lua") || label.ends_with(".lua");
    opens.then(|| Block { fence, indent: if starts_the_line { before } else { "" }, is_lua, code: String::new() })
}

pub(super) fn declares_tests(code: &str) -> bool {
    let is_name = |c: char| c.is_alphanumeric() || "_.:".contains(c);
    DECLARATIONS.iter().flat_map(|name| code.match_indices(name)).any(|(start, name)| {
        let arguments = code[start + name.len()..].trim_start().strip_prefix('(');
        !code[..start].ends_with(is_name)
            && arguments.is_some_and(|rest| rest.trim_start().starts_with(['"', '\'', '[']))
    })
}

fn is_quoted(code: &str, shown: &HashSet<&str>) -> bool {
    let lines: Vec<_> = code.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let quoted = lines.iter().filter(|line| shown.contains(*line)).count();
    quoted as f64 >= QUOTED_SHARE * lines.len() as f64
}

#[cfg(test)]
mod tests {
    use super::test_files;

    const TESTS: &str = "it('a', function()\n  f()\nend)\n";
    const MODULE: &str = "local M = {}\nfunction M.emit(x)\n  assert(x, 'a long complaint about x')\nend\nreturn M\n";

    #[test]
    fn the_tests_are_found_however_the_reply_wraps_them() {
        let indented: String = format!("```lua\n{TESTS}```").lines().map(|line| format!("   {line}\r\n")).collect();
        for reply in [
            format!("1. The file:\n{indented}"),
            format!("~~~lua\n{TESTS}~~~"),
            format!("Here: ```lua\n{TESTS}```"),
            format!("```lua\n{}```", TESTS.trim_end()),
            format!("```Lua title=\"a_spec.lua\"\n{TESTS}```"),
            format!("```lua\n{TESTS}"),
            TESTS.to_owned(),
            format!("Here are the tests:\n\n{TESTS}"),
            format!("Here are the tests:\n\n{TESTS}\nThey cover the limit."),
            format!(
                "One ```lua code block, as asked:\n```\n{TESTS}```\nRun it:\n```sh\nbusted --verbose --coverage .\n```"
            ),
            format!("The code:\n```lua\n{MODULE}```\nThe tests:\n```lua\n{TESTS}```"),
            format!("<think>```lua\n{TESTS}{TESTS}```</think>```lua\n{TESTS}```"),
        ] {
            assert_eq!(test_files(&reply, MODULE, false), [TESTS], "{reply}");
        }
    }

    #[test]
    fn tests_come_before_other_code_and_a_longer_fence_holds_a_shorter() {
        let other = "local stubs = { with = 'a rather long line that declares no test' }\n";
        assert_eq!(test_files(&format!("```lua\n{other}```\n```lua\n{TESTS}```"), "", false), [TESTS, other]);
        assert_eq!(test_files("````lua\nx = [[\n```\n]]\n````", "", false), ["x = [[\n```\n]]\n"]);
    }

    #[test]
    fn half_a_file_a_quotation_a_thought_and_prose_are_no_tests() {
        for reply in [format!("```lua\n{MODULE}```\n```lua\n{TESTS}"), format!("<think>```lua\n{TESTS}```")] {
            assert!(test_files(&reply, MODULE, true).is_empty(), "{reply}");
        }
        for reply in ["```lua\nit('is cut", "I cannot assert that.", ""] {
            assert!(test_files(reply, MODULE, false).is_empty(), "{reply}");
        }
    }
}
