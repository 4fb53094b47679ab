//! Carries a change to a file over into text that a test has made from that file.
//!
//! A test that reads the module gets the original, so the text itself earns no kill. But a loader of its own must run
//! the mutant, and such loaders seldom compile the text as it is: they add exports, cut one function out, or drop
//! `local`. So the change is placed by the tokens around it.

use std::collections::HashMap;
use std::ops::Range;

use crate::source::{self, Class, Span};
use crate::sys::lua::marks;

/// A place fits only if this many tokens in a row are the original's, so that `return 1` is not taken for the module.
const FEWEST_TOKENS: usize = 8;

/// Loaders drop this word to reach a module's own functions, so it does not count when code is compared.
const LOCAL: &[u8] = b"local";

/// The tokens of a text, without its comments. A `local` is part of the next token's span, but not of its word.
struct Code<'a> {
    spans: Vec<Span>,
    words: Vec<&'a [u8]>,
}

impl<'a> Code<'a> {
    fn of(text: &'a [u8]) -> Self {
        let mut code = Self { spans: Vec::new(), words: Vec::new() };
        let mut declaration_start = None;
        for token in source::tokens(text).into_iter().filter(|token| token.class != Class::Comment) {
            let word = &text[token.span.range()];
            if word == LOCAL {
                declaration_start = Some(token.span.start);
            } else {
                code.spans.push(Span { start: declaration_start.take().unwrap_or(token.span.start), ..token.span });
                code.words.push(word);
            }
        }
        code
    }

    /// Each word from this token on, and whether it has a `local`.
    fn tokens(&self, first: usize) -> impl DoubleEndedIterator<Item = (&[u8], bool)> {
        (first..self.words.len()).map(|token| (self.words[token], self.declares(token)))
    }

    /// Whether this token has a `local`.
    fn declares(&self, token: usize) -> bool {
        self.spans[token].range().len() > self.words[token].len()
    }

    /// The bytes of these tokens. For no tokens, it is the place after the one before.
    fn bytes(&self, tokens: Range<usize>) -> Range<usize> {
        match (tokens.is_empty(), tokens.start.checked_sub(1)) {
            (false, _) => self.spans[tokens.start].start..self.spans[tokens.end - 1].end,
            (true, Some(before)) => Span::at(self.spans[before].end).range(),
            (true, None) => Span::at(self.spans.first().map_or(0, |first| first.start)).range(),
        }
    }
}

/// `text` with the change that makes `original` into `changed`. `None` if it does not hold the code that changes.
pub(super) fn transplant(original: &[u8], changed: &[u8], text: &[u8]) -> Option<Vec<u8>> {
    if original.trim_ascii_end() == text.trim_ascii_end() {
        return Some(changed.to_owned());
    }
    let [old, new, made] = [original, changed, text].map(Code::of);
    let same_start = alike(old.tokens(0), new.tokens(0));
    let same_end = alike(old.tokens(same_start).rev(), new.tokens(same_start).rev());
    let removed = same_start..old.words.len() - same_end;
    let place = best_place(&old.words, removed.clone(), &made.words)?;

    // Where the loader has dropped a `local` of the code that changes, the new code loses it too.
    let is_dropped = |&(origin, token): &(usize, usize)| old.declares(origin) && !made.declares(token);
    let dropped: Vec<_> = removed.zip(place.clone()).filter(is_dropped).map(|(origin, _)| old.words[origin]).collect();
    let mut changed = changed.to_owned();
    let added = same_start..new.words.len() - same_end;
    for token in added.clone().filter(|&token| new.declares(token) && dropped.contains(&new.words[token])) {
        changed[new.spans[token].start..][..LOCAL.len()].fill(b' ');
    }

    let added = &changed[new.bytes(added)];
    let place = made.bytes(place);
    let line_breaks = |text: &[u8]| source::line_starts(text).len();
    let padding = b"\n".repeat(line_breaks(&text[place.clone()]).saturating_sub(line_breaks(added)));
    Some([&text[..place.start], b" ", added, b" ", &padding, &text[place.end..]].concat())
}

/// `text` with each of a trace's marks whose statement it has from `original`. `None` if there is no such statement.
///
/// `marks` has the offset in `original` and the index of each mark, in order.
pub(super) fn transplant_marks(original: &[u8], marks: &[(usize, usize)], text: &[u8]) -> Option<Vec<u8>> {
    let [old, made] = [original, text].map(Code::of);
    let token_at = |offset: usize| old.spans.partition_point(|span| span.start < offset);
    let mut marked = Vec::new();
    let mut done = 0;
    for Run { origin, start } in shared_runs(&old.words, &made.words) {
        // After other code, the first token of a run may be in the middle of a statement.
        let first = if start > 0 && origin.start > 0 { origin.start + 1 } else { origin.start };
        let is_before = |&(offset, _): &(usize, usize)| token_at(offset) < first;
        for &(offset, index) in &marks[marks.partition_point(is_before)..] {
            if token_at(offset) >= origin.end {
                break;
            }
            let place = made.spans[start + token_at(offset) - origin.start].start;
            marked.extend(&text[done..place]);
            marked.extend(marks::statement(index).bytes());
            done = place;
        }
    }
    // Where the same tokens have another meaning, a mark may not fit.
    let whole = (!marked.is_empty()).then(|| [&marked, &text[done..]].concat())?;
    source::compile("=", &whole, true).is_ok().then_some(whole)
}

/// Tokens in a row that a text has from the original.
struct Run {
    /// In the original.
    origin: Range<usize>,
    /// In the text.
    start: usize,
}

/// The runs of `made` that are from `old`, in order. Each is as long as can be.
fn shared_runs(old: &[&[u8]], made: &[&[u8]]) -> Vec<Run> {
    let fewest = FEWEST_TOKENS.min(old.len()).max(1);
    let mut origins: HashMap<_, Vec<usize>> = HashMap::new();
    for (origin, words) in old.windows(fewest).enumerate() {
        origins.entry(words).or_default().push(origin);
    }
    let mut runs = Vec::new();
    let mut start = 0;
    while let Some(words) = made.get(start..start + fewest) {
        let extend = |&origin: &usize| origin..origin + alike(old[origin..].iter(), made[start..].iter());
        let longest = origins.get(words).into_iter().flatten().map(extend).max_by_key(Range::len);
        let length = longest.as_ref().map_or(1, Range::len);
        runs.extend(longest.map(|origin| Run { origin, start }));
        start += length;
    }
    runs
}

/// Where `made` has the tokens `removed` of `old` with most of their surroundings, unless they fit elsewhere as well.
fn best_place(old: &[&[u8]], removed: Range<usize>, made: &[&[u8]]) -> Option<Range<usize>> {
    let (place, run) = longest_runs(old, removed.clone(), made).into_iter().next()?;
    let is_long_enough = run >= FEWEST_TOKENS.min(old.len());
    let is_its_own_origin = longest_runs(made, place.clone(), old).iter().any(|(origin, _)| *origin == removed);
    (is_long_enough && is_its_own_origin).then_some(place)
}

/// The places in `to` that have the tokens `part` of `from` within the longest run of like tokens, with its length.
fn longest_runs(from: &[&[u8]], part: Range<usize>, to: &[&[u8]]) -> Vec<(Range<usize>, usize)> {
    let places = (0..(to.len() + 1).saturating_sub(part.len())).map(|start| start..start + part.len());
    let run = |place: Range<usize>| {
        let before = alike(from[..part.start].iter().rev(), to[..place.start].iter().rev());
        let after = alike(from[part.end..].iter(), to[place.end..].iter());
        (place, before + part.len() + after)
    };
    let mut runs: Vec<_> = places.filter(|place| to[place.clone()] == from[part.clone()]).map(run).collect();
    let longest = runs.iter().map(|&(_, run)| run).max();
    runs.retain(|&(_, run)| Some(run) == longest);
    runs
}

/// How many items at the start of the two are equal.
fn alike<T: PartialEq>(these: impl Iterator<Item = T>, those: impl Iterator<Item = T>) -> usize {
    these.zip(those).take_while(|(this, that)| this == that).count()
}

#[cfg(test)]
mod tests {
    const MODULE: &str = "local RATE = 2\nlocal function fee(n) return n * RATE + 1 end\n\
        local function tax(n) return n * RATE + 1 end\nreturn { total = function(n) return fee(n) + tax(n) end }";

    /// Carries over the change of the second `+ 1`, in `tax`.
    fn carried(text: &str) -> Option<String> {
        let changed = MODULE.replace("+ 1 end\nreturn", "- 1 end\nreturn");
        let carried = super::transplant(MODULE.as_bytes(), changed.as_bytes(), text.as_bytes())?;
        Some(String::from_utf8(carried).unwrap().replace("  -  ", " - "))
    }

    #[test]
    fn a_change_follows_its_code_into_what_a_loader_makes_of_the_file() {
        let loaders: [fn(&str) -> String; 4] = [
            str::to_owned,
            |text| format!("local env = ...\n{}", text.replace("return {", "return { fee = fee,")),
            |text| text.replace("local ", ""),
            |text| text.lines().nth(2).unwrap().to_owned() + " return tax",
        ];
        for loader in loaders {
            assert_eq!(carried(&loader(MODULE)), Some(loader(&MODULE.replace("+ 1 end\nreturn", "- 1 end\nreturn"))));
        }
    }

    #[test]
    fn a_change_that_spans_a_declaration_follows_a_loader_that_drops_local() {
        let original = "local function f(n) if n then local a = n + 1 print(a) end return n end";
        let changed = original.replace("local a = n + 1 print(a)", "print(n) local a = n + 1");
        for loader in [|text: &str| text.replace("local ", ""), |text: &str| text.replace("local f", "f")] {
            let carried = super::transplant(original.as_bytes(), changed.as_bytes(), loader(original).as_bytes());
            let words = |text: &str| text.split_whitespace().collect::<String>();
            assert_eq!(words(&String::from_utf8(carried.unwrap()).unwrap()), words(&loader(&changed)));
        }
    }

    #[test]
    fn a_mark_goes_only_where_its_statement_is_still_one() {
        let original = "start() log(a, b) save(a, b) return 1";
        let marked = |text: &str| {
            let marks = [(original.find("save").unwrap(), 0)];
            super::transplant_marks(original.as_bytes(), &marks, text.as_bytes()).map(String::from_utf8)
        };
        let expected = format!("log(a, b) {}save(a, b)", super::marks::statement(0));
        assert_eq!(marked("log(a, b) save(a, b)"), Some(Ok(expected)));
        assert_eq!(marked("x = save(a, b) return 1"), None);
    }

    #[test]
    fn other_code_is_left_alone() {
        assert_eq!(carried("return 1 + 1"), None);
        assert_eq!(carried("local function fee(n) return n * RATE + 1 end return fee"), None);
    }
}
