//! What must hold for every mutant of random programs.

use super::*;
use crate::source::{Kind, Node};

const SEEDS: u64 = 150;

#[test]
fn every_classic_mutant_is_the_tree_that_was_meant() {
    for seed in 0..SEEDS {
        let source = parse(programs::random(seed));
        for site in sites(&source, None, &log_calls(), &Operators::default(), &Observations::default()) {
            let mutated = parse(mutant_of(&source, &site).apply(&source));
            let found = shape(mutated.root(), &|_| None);
            let expected = |new: &String| shape(source.root(), &|node| (node == site.node).then(|| new.clone()));
            assert!(meant(&site).iter().any(|new| expected(new) == found), "seed {seed}, {}", site.operator.name);
        }
    }
}

#[test]
fn every_mutant_compiles_and_keeps_its_lines_closures_and_reach() {
    let mut operators = HashSet::new();
    for seed in 0..SEEDS {
        let source = parse(programs::random(seed));
        for site in sites(&source, None, &log_calls(), &Operators::all(), &always(&source, "-7")) {
            check(&source, &site);
            operators.insert(site.operator.name);
        }
    }
    for operator in Operators::all().iter() {
        assert!(operators.contains(operator.name), "no program has a site for {}", operator.name);
    }
}

#[test]
fn twins_and_marked_and_observed_files_keep_their_lines() {
    for seed in 0..SEEDS {
        let source = parse(programs::random(seed));
        let twin = parse(twin(&source, source.function("g").unwrap()));
        assert_eq!(closures(&twin), closures(&source));
        assert_ne!(
            source::compile("=", twin.bytes(), true).unwrap(),
            source::compile("=", source.bytes(), true).unwrap()
        );
        let target = crate::exec::Target { file: "m.lua".as_ref(), source: &source, function: None };
        let marked = target.marked(0, &mut Vec::new());
        assert_eq!(closures(&parse(marked.text)), closures(&source));
        assert_eq!(closures(&parse(observed(0, &source, None, &log_calls()))), closures(&source));
    }
}

fn mutant_of(source: &Source, site: &Site) -> Mutant {
    Mutant::new(source, MutantId::of([""]), site.operator.name, site.edits.clone())
}

fn check(source: &Source, site: &Site) {
    let mutant = mutant_of(source, site);
    let text = mutant.apply(source);
    let context = format!("{} on\n{}\ngives\n{}", mutant.operator, source.bytes().escape_ascii(), text.escape_ascii());
    assert!(mutant.bytecode(source).is_ok(), "{context}");

    let mutated = parse(text);
    assert_eq!(source::line_starts(mutated.bytes()).len(), source::line_starts(source.bytes()).len(), "{context}");
    assert_eq!(closures(&mutated), closures(source), "{context}");
    if let Some(excerpt) = Excerpt::around(source, mutant.span) {
        let alone = parse(excerpt.with(&mutant));
        let whole = closures(source);
        let own = closures(&alone);
        assert!(whole.windows(own.len()).any(|part| part == own), "{context}");
    }
    if site.operator.is_subtle() {
        assert_eq!(logs(&mutated), logs(source), "{context}");
    }
    // The statement at the reach is in the site's function, and no edit can run without it.
    let function = site.node.enclosing_function();
    let mut reached =
        function.own_descendants().filter(|node| node.is_statement() && Some(node.line()) == mutant.reach);
    assert!(reached.any(|statement| leads_to(statement, &mutant.edits)), "{context}");
}

fn leads_to(statement: Node, edits: &[Edit]) -> bool {
    let next_label = statement.later_siblings().find(|later| later.kind() == Kind::Label);
    let end = next_label.map_or(statement.parent().span().end, |label| label.span().start);
    edits.iter().all(|edit| Span { start: statement.span().start, end }.holds(edit.span))
}

/// The line and the text of each log call.
fn logs(source: &Source) -> Vec<(u32, &[u8])> {
    let log_calls = log_calls();
    let calls = source.root().descendants().filter(|&node| log_calls.matches(node));
    calls.map(|call| (call.line(), call.text())).collect()
}

#[derive(Debug, PartialEq)]
struct Closure {
    lines: (u32, u32),
    upvalues: Vec<String>,
}

fn closures(source: &Source) -> Vec<Closure> {
    let closure = |function: &Function| {
        let node = function.node(source);
        let mut upvalues = Vec::new();
        for name in node.descendants().filter(|name| matches!(name.kind(), Kind::Name(_))) {
            let upvalue = match name.declaration() {
                Some(local) if node.span().holds(local.span()) => continue,
                Some(_) => name.path(),
                None => "_ENV".to_owned(),
            };
            if !upvalues.contains(&upvalue) {
                upvalues.push(upvalue);
            }
        }
        Closure { lines: function.defined, upvalues }
    };
    source.functions().iter().map(closure).collect()
}

/// The tree without its brackets, with each leaf's and operator's text.
fn shape(node: Node, change: &dyn Fn(Node) -> Option<String>) -> String {
    if let Some(changed) = change(node) {
        return changed;
    }
    let children: Vec<_> = node.children().map(|child| shape(child, change)).collect();
    let label = match node.kind() {
        Kind::Parentheses => return children.concat(),
        Kind::Binary(_) | Kind::Unary(_) => String::from_utf8_lossy(node.operator()).into_owned(),
        Kind::Name(_) | Kind::Number | Kind::Symbol => String::from_utf8_lossy(node.text()).into_owned(),
        Kind::Field(_) => "field".to_owned(),
        kind => format!("{kind:?}"),
    };
    format!("({label} {})", children.join(" "))
}

/// What the site's node should become, said without the edits' brackets and spacing.
fn meant(site: &Site) -> Vec<String> {
    let (node, plain) = (site.node, |node| shape(node, &|_| None));
    let new = site.edits.iter().find(|edit| edit.span.start < edit.span.end).map_or("", |edit| &edit.text);
    match site.operator.name {
        "number-off-by-one" | "boolean-flipped" => vec![format!("({new} )")],
        "not-dropped" => vec![plain(node.first())],
        "default-dropped" => {
            vec![plain(node.first()), format!("(or {} (and (nil ) {}))", plain(node.first()), plain(node.last()))]
        }
        "loop-cut-short" if node.kind() == Kind::Repeat => {
            vec![format!("(Repeat {} (or (true ) {}))", plain(node.first()), plain(node.last()))]
        }
        "loop-cut-short" => {
            let body = plain(node.last());
            let bodies = [format!("{} (Break ))", &body[..body.len() - 1]), format!("(Block (Do {body}) (Break ))")];
            bodies.map(|body| shape(node, &|inner| (inner == node.last()).then(|| body.clone()))).into()
        }
        _ if node.is_statement() => vec!["(Do (Block ))".to_owned(), format!("(If (false ) (Block {}))", plain(node))],
        _ => vec![format!("({new} {} {})", plain(node.first()), plain(node.last()))],
    }
}
