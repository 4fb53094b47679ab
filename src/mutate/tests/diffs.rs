//! What a person sees of a mutant.

use crate::exec::Observations;
use crate::mutate::{Mutant, MutantId, Operators, plant, replacing_code};
use crate::source::LogCalls;
use crate::source::tests::parse;

fn diffs(operators: &str, body: &str) -> Vec<String> {
    let source = parse(format!("local up, limit\nfunction f(a, t)\n{body}\nend"));
    let operators: Operators = operators.parse().unwrap();
    let mutants = plant(&source, None, &LogCalls::default(), &operators, &Observations::default());
    mutants.iter().map(|mutant| mutant.diff(&source, Default::default())).collect()
}

#[test]
fn a_diff_shows_the_fault_and_not_how_it_is_planted() {
    for (operator, body, expected) in [
        ("guard-removed", "  if a then\n    up()\n    return\n  end", "- if a then\n-   up()\n-   return\n- end\n"),
        ("call-removed", "  a()", "- a()\n"),
        ("default-dropped", "  return a or limit", "- return a or limit\n+ return a\n"),
        ("result-dropped", "  return a, up", "- return a, up\n+ return a, nil\n"),
        (
            "loop-cut-short",
            "  for _ in ipairs(t) do\n    a()\n  end",
            "  for _ in ipairs(t) do\n    a()\n+   break\n  end\n",
        ),
        ("loop-cut-short", "  repeat a() until t", "- repeat a() until t\n+ repeat a() until true\n"),
        ("comparison-negated", "  if a < 1 then a() end", "- if a < 1 then a() end\n+ if a >= 1 then a() end\n"),
        (
            "effect-before-guard",
            "\tif a then\n\t\treturn\n\tend\n\tt.n = 1",
            "+ t.n = 1\n  if a then\n  \treturn\n  end\n- t.n = 1\n",
        ),
    ] {
        assert_eq!(diffs(operator, body).first().map(String::as_str), Some(expected), "{operator}");
    }
}

#[test]
fn no_diff_of_the_sample_is_empty_or_shows_dead_code() {
    let project = concat!(env!("CARGO_MANIFEST_DIR"), "/benchsets/game/project/reward");
    for entry in std::fs::read_dir(project).unwrap() {
        let source = parse(std::fs::read(entry.unwrap().path()).unwrap());
        for mutant in plant(&source, None, &LogCalls::default(), &Operators::all(), &Observations::default()) {
            let diff = mutant.diff(&source, Default::default());
            let planted = ["if false", "do end", "break end", "nil and", "true or", "false and"];
            assert!(diff.lines().any(|line| !line.starts_with(' ')), "{}", mutant.operator);
            assert!(!planted.iter().any(|text| diff.contains(text)), "{diff}");
        }
    }
}

#[test]
fn a_curators_fault_is_laid_out_again() {
    let source = parse("function f(a)\n  if a then\n    -- Why.\n    g(1)\n  end\n  h()\nend");
    let change = (&b"if a then g(1) end h()"[..], &b"h()\nif a then\n  g(1)\n  g(2)\nend"[..]);
    let edits = replacing_code(&source, &source.functions()[0], change, None).unwrap();
    let diff = Mutant::new(&source, MutantId(String::new()), "custom", edits).diff(&source, Default::default());
    assert_eq!(diff, "+ h()\n  if a then\n    -- Why.\n    g(1)\n+   g(2)\n  end\n- h()\n");
}
