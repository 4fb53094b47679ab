//! The observed version of a file, and the mutants that its observations give.

use super::*;

fn observed_text(source: &Source, function: Option<&Function>) -> String {
    String::from_utf8(observed(0, source, function, &log_calls())).unwrap()
}

/// The mutants of `function f(a) BODY end` if `a` was `literal` in `count` of 9 evaluations.
fn with_usual_value(body: &str, literal: &str, count: u64) -> Vec<String> {
    let source = parse(format!("function f(a) {body} end"));
    let text = observed_text(&source, None);
    let (_, rest) = text.split_once("evalsuite_observe(0, ").unwrap();
    let (index, _) = rest.split_once(',').unwrap();
    let mut observations = Observations::default();
    observations.add(index.parse().unwrap(), Some(literal.to_owned()), count);
    observations.add(index.parse().unwrap(), None, 9 - count);
    let mutants = plant(&source, None, &log_calls(), &"usual-value".parse().unwrap(), &observations);
    mutants.into_iter().map(|mutant| String::from_utf8(mutant.replacement).unwrap()).collect()
}

#[test]
fn only_single_values_that_can_vary_are_observed() {
    let source = parse("local MAX = 3 function f(a) a.n = a.list[a.at] + MAX log.info(a.n) return E.FULL, g(#a) end");
    let expected = "local MAX = 3 function f(a) a.n = @13, a.list[@16, a.at)]) + MAX log.info(a.n) \
        return E.FULL, g(@30, #a)) end";
    assert_eq!(observed_text(&source, None), expected.replace('@', "(\"\").evalsuite_observe(0, "));
}

#[test]
fn a_function_has_the_indices_that_it_has_in_the_whole_file() {
    let source = parse("function f(a) return a end\nfunction g(b) return b end");
    let whole = observed_text(&source, None);
    let alone = observed_text(&source, source.function("g").ok());
    assert_eq!(alone.lines().next(), Some("function f(a) return a end"));
    assert_eq!(alone.lines().last(), whole.lines().last());
}

#[test]
fn a_file_that_would_nest_too_deeply_is_not_observed() {
    let source = parse(format!("function f(a) return {}a{} end", "a.t[".repeat(120), "]".repeat(120)));
    assert_eq!(observed(0, &source, None, &log_calls()), source.bytes());
}

#[test]
fn a_usual_value_is_a_literal_that_was_seen_often_and_fits_its_place() {
    assert_eq!(with_usual_value("return a", "\"x y\"", 3), ["\"x y\""]);
    assert_eq!(with_usual_value("return a ^ 2", "-1.5", 9), ["(-1.5)"]);
    assert_eq!(with_usual_value("if a then g() end", "false", 9), ["false"]);
    assert!(with_usual_value("if a then g() end", "7", 9).is_empty());
    assert!(with_usual_value("return a", "7", 2).is_empty());
}

#[test]
fn without_observations_there_is_no_usual_value() {
    let source = parse("function f(a) return a end");
    assert!(plant(&source, None, &log_calls(), &"usual-value".parse().unwrap(), &Observations::default()).is_empty());
}
