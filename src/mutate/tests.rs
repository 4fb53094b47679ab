//! What each operator does, and what must hold for every mutant of random programs.

use super::*;
use crate::source::tests::parse;

fn mutated(text: &str, operator: &str) -> Vec<String> {
    let source = parse(text);
    let mutants = plant(&source, None, &LogCalls::new(&["log.*".to_owned()]).unwrap());
    let own = mutants.iter().filter(|mutant| mutant.operator == operator);
    own.map(|mutant| String::from_utf8(mutant.apply(&source)).unwrap()).collect()
}

#[test]
fn each_operator_plants_its_fault() {
    let cases: &[(&str, &str, &[&str])] = &[
        ("comparison-negated", "return a<b", &["return a>=b"]),
        ("comparison-boundary", "return a <= b, a == b", &["return a < b, a == b"]),
        ("logic-swapped", "return a or b or c", &["return (a or b) and c", "return a and b or c"]),
        ("arithmetic-swapped", "return a+-b, -a^b", &["return a- -b, -a^b", "return a+-b, -(a*b)"]),
        ("number-off-by-one", "return 9", &["return 10"]),
        ("number-off-by-one", "return.50", &["return 1.50"]),
        ("number-off-by-one", "return 0xF, 1e3", &["return 0x10, 1e3", "return 0xF, (1e3 + 1)"]),
        ("boolean-flipped", "return true", &["return false"]),
        ("not-dropped", "return not a, not f()", &["return a, not f()", "return not a, (f())"]),
        ("default-dropped", "return x or {}, a and b or 1", &["return x, a and b or 1"]),
        ("not-dropped", "return\rnot\ra", &["return\r \na"]),
        ("default-dropped", "return f() or 0", &["return (f())"]),
        ("default-dropped", "if a or b then f() end", &[]),
        ("write-removed", "a = b t.x = 1; (f)()", &["do end t.x = 1; (f)()", "a = b do end; (f)()"]),
        ("guard-removed", "if a then\r\nreturn\r\nend f()", &["do end\r\n\r\n f()"]),
        ("call-removed", "f() log.info(1) log:warn()", &["do end log.info(1) log:warn()"]),
        ("call-removed", "local g return function() g() end", &["local g return function() if false then g() end end"]),
        ("loop-cut-short", "for i = a, b do f() end", &["for i = a, b do f() break end"]),
        ("loop-cut-short", "repeat f() until a", &["repeat f() until true or (a)"]),
        ("break-removed", "while a do break end", &["while a do do end end"]),
        ("number-off-by-one", "log.info(1, function() return 2 end)", &[]),
    ];
    for (operator, text, expected) in cases {
        assert_eq!(mutated(text, operator), *expected, "{operator} on {text}");
    }
}

#[test]
fn a_mutant_with_the_bytecode_of_the_original_or_of_another_is_dropped() {
    assert_eq!(mutated("return 2 + 0", "arithmetic-swapped"), [""; 0]);
    assert_eq!(mutated("return function() return 1 + 2 end", "number-off-by-one").len(), 1);
}

#[test]
fn an_ignore_comment_covers_a_line_or_a_function() {
    let text = "a = 1 -- evalsuite: ignore\n-- evalsuite: ignore (logged only)\nfunction f()\n return 2\nend\nreturn 3";
    assert_eq!(mutated(text, "number-off-by-one"), [text.replace('3', "4")]);
}

#[test]
fn ids_are_distinct_and_survive_edits_elsewhere() {
    let ids = |text: String| {
        let source = parse(text);
        let mutants = plant(&source, Some(source.function("f").unwrap()), &LogCalls::default());
        mutants.into_iter().map(|mutant| mutant.id).collect::<Vec<_>>()
    };
    let function = "function f(a) if a == 1 or a == 1 then return 1 end end";
    let plain = ids(function.to_owned());
    assert_eq!(plain.iter().collect::<HashSet<_>>().len(), plain.len());
    assert_eq!(plain, ids(format!("{}\n{}", function.replace(" f(", " g("), function.replace(' ', " -- x\n"))));
}

struct Programs(fastrand::Rng);

impl Programs {
    /// Fills each `E` with an expression, `B` with a block and `_` with some layout.
    fn fill(&mut self, template: &str, depth: u8) -> String {
        let piece = |c| match c {
            'E' => self.expression(depth),
            'B' => (0..self.0.u8(..3).min(depth)).map(|_| self.statement(depth - 1) + " ").collect(),
            '_' => self.0.choice(["", "", " ", "\n", "\r\n", "\r", " --[[\n]]", " --x\n"]).unwrap().to_owned(),
            c => c.to_string(),
        };
        template.chars().map(piece).collect()
    }

    fn expression(&mut self, depth: u8) -> String {
        let leaves = ["a", "up", "t.x", "f()", "1", "0.5", "true", "{}", "'s'", "-a"];
        let inner = [
            "E_+_E",
            "E_- E",
            "E_*_E",
            "E_^_E",
            "E_%_E",
            "E .. E",
            "E_<_E",
            "E_==_E",
            "E _or E",
            "E _and E",
            "not _E",
            "(_E_)",
            "f(E,_E)",
            "t[E] or 0",
            "function() B end",
        ];
        let template = if depth == 0 { self.0.choice(leaves) } else { self.0.choice(inner) };
        let depth = self.0.u8(..depth.max(1));
        self.fill(template.unwrap(), depth)
    }

    fn statement(&mut self, depth: u8) -> String {
        let templates = [
            "t.x_=_E",
            "up = E",
            "f(E)",
            "a = E;_(f)(E)",
            "local a, b = E",
            "if E then _B return E end",
            "if E then B else B end",
            "while E do _B if a then break end _end",
            "for i = 1, E do B end",
            "repeat B until E",
            "for k in f() do if k then goto on end local z = E ::on:: end",
        ];
        let known = templates.len() - usize::from(cfg!(feature = "lua51"));
        let template = templates[self.0.usize(..known)];
        self.fill(template, depth)
    }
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
    match site.operator {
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

fn upvalues(source: &Source) -> Vec<Vec<Vec<u8>>> {
    let of = |function: Node| {
        let outer = |name: &Node| name.declaration().is_none_or(|at| !function.span().holds(at.span()));
        let names = function.descendants().filter(|node| matches!(node.kind(), Kind::Name(_))).filter(outer);
        let mut seen = HashSet::new();
        names
            .map(|name| name.declaration().map_or(&b"_ENV"[..], Node::text).to_owned())
            .filter(|name| seen.insert(name.clone()))
            .collect()
    };
    source.functions().iter().map(|function| of(function.node(source))).collect()
}

#[test]
fn every_mutant_compiles_keeps_its_lines_and_upvalues_and_is_the_tree_that_was_meant() {
    let mut operators = HashSet::new();
    for seed in 0..150 {
        let text = Programs(fastrand::Rng::with_seed(seed)).fill("local up function g(a)_B B end", 3);
        let source = parse(&text);
        for site in sites(&source, None, &LogCalls::default()) {
            let mutant = Mutant::new(&source, MutantId::of([""]), site.operator, site.edits.clone());
            let mutated = parse(mutant.apply(&source));
            let context =
                format!("seed {seed}, {}:\n{text}\n{}", site.operator, String::from_utf8_lossy(mutated.bytes()));
            let expected = |new: &String| shape(source.root(), &|node| (node == site.node).then(|| new.clone()));
            assert!(meant(&site).iter().any(|new| expected(new) == shape(mutated.root(), &|_| None)), "{context}");
            let lines =
                |source: &Source| source.functions().iter().map(|function| function.defined).collect::<Vec<_>>();
            assert_eq!((lines(&mutated), upvalues(&mutated)), (lines(&source), upvalues(&source)), "{context}");
            let own = site.node.ancestors().find(|node| node.is_statement()).unwrap();
            assert!(own.ancestors().any(|outer| Some(outer.line()) == mutant.reach), "{context}");
            operators.insert(site.operator);
        }
        let function = source.function("g").unwrap();
        let twin = parse(twin(&source, function));
        assert_eq!((twin.function("g").unwrap().defined, upvalues(&twin)), (function.defined, upvalues(&source)));
        assert_ne!(
            source::compile("=", twin.bytes(), true).unwrap(),
            source::compile("=", source.bytes(), true).unwrap()
        );
        assert_eq!(parse(marked(&source).bytes).function("g").unwrap().defined, function.defined);
    }
    assert_eq!(operators.len(), OPERATORS.len());
}
