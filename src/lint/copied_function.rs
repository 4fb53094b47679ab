//! A pasted copy of a function under test. With it as the oracle, a test kills every mutant and specifies nothing.
//!
//! No execution can tell such a copy from an honest model of the behaviour, so this looks at the tokens.

use std::collections::HashSet;

use super::Context;
use crate::source::{self, Class, Node, Source};

/// Runs of this many tokens are compared.
const RUN: usize = 6;
/// A shorter function is one that a test may well need for itself.
const FEWEST_TOKENS: usize = 40;
/// A test file holds a copy if it has this share of the function's runs.
const COPIED_SHARE: f64 = 0.7;

pub(super) fn check<'a>(source: &'a Source, context: &Context) -> Vec<(Node<'a>, String)> {
    let (offsets, words): (Vec<_>, Vec<_>) = words(source.bytes(), 0).into_iter().unzip();
    let own_runs: HashSet<_> = words.windows(RUN).collect();
    let mut found = Vec::new();
    for (file, function) in &context.under_test {
        let code: Vec<_> = self::words(file.text(function.span), 0).into_iter().map(|(_, word)| word).collect();
        let runs: HashSet<_> = code.windows(RUN).collect();
        let copied = runs.intersection(&own_runs).count();
        if code.len() < FEWEST_TOKENS || (copied as f64) < runs.len() as f64 * COPIED_SHARE {
            continue;
        }
        // The copy is where the function's runs are densest.
        let hits: Vec<_> = (0..words.len() - RUN + 1).filter(|&at| runs.contains(&words[at..at + RUN])).collect();
        let densest = hits.windows(copied).min_by_key(|hits| hits[copied - 1] - hits[0]).map_or(0, |hits| hits[0]);
        let message = format!("this is a copy of `{}`; write the expected values out instead", function.name);
        found.push((source.node_before(offsets[densest]), message));
    }
    found
}

/// Each token with its offset. Variables are all alike, as a copy may rename them, and a long string counts as code.
fn words(text: &[u8], offset: usize) -> Vec<(usize, &[u8])> {
    let mut words: Vec<(usize, &[u8])> = Vec::new();
    for token in source::tokens(text) {
        let (start, word) = (offset + token.span.start, &text[token.span.range()]);
        let is_field = words.last().is_some_and(|(_, before)| matches!(*before, b"." | b":"));
        match token.class {
            Class::Comment => {}
            Class::Name if !is_field => words.push((start, b"")),
            Class::String if word.starts_with(b"[") && offset == 0 => words.extend(self::words(&word[1..], start + 1)),
            Class::String => words.push((start, word.get(1..word.len() - 1).unwrap_or(word))),
            _ => words.push((start, word)),
        }
    }
    words
}

#[test]
fn a_copy_is_flagged_under_any_names_and_in_a_string_but_a_test_is_not() {
    let function = "function(account, amount)\n if amount <= 0 or account.frozen then return false, 'refused' end\n\
        local fee = account.premium and 0 or 2\n account.balance = account.balance - amount - fee\n return true, fee end";
    let module = source::tests::parse(format!("local withdraw = {function}"));
    let flagged = |text: String| {
        let under_test = vec![(&module, module.function("withdraw").unwrap())];
        let context = Context { log_calls: &Default::default(), under_test };
        let source = source::tests::parse(text);
        check(&source, &context).iter().map(|(node, _)| node.line()).collect::<Vec<_>>()
    };
    let renamed = function.replace("account", "a").replace("fee", "cost").replace('\'', "\"");
    assert_eq!(flagged(format!("local bank = require('bank')\nlocal oracle = {renamed}")), [2]);
    assert_eq!(flagged(format!("\n\nlocal oracle = load([[return {function}]])()")), [3]);
    assert_eq!(
        flagged("it('pays', function() assert.same({ true, 2 }, { withdraw({ balance = 9 }, 5) }) end)".into()),
        [0; 0]
    );
}
