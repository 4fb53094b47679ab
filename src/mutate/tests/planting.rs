//! What holds for planting as a whole: which mutants are left out, their ids, their reach and the choice of operators.

use super::*;

#[test]
fn a_mutant_with_the_bytecode_of_the_original_or_of_another_is_dropped() {
    assert_eq!(mutated("return 2 + 0", "arithmetic-swapped"), [""; 0]);
    assert_eq!(mutated("return function() return 1 + 2 end", "number-off-by-one").len(), 1);
}

#[test]
fn a_text_has_the_same_bytecode_on_every_thread() {
    let text = b"return { alpha = 1, beta = 2, gamma = 3, delta = 4, [true] = 5, [0.5] = 6, epsilon = f() }";
    let on_a_new_thread = |_| std::thread::spawn(|| source::compile("=", text, true).unwrap()).join().unwrap();
    let bytecodes: HashSet<_> = (0..20).map(on_a_new_thread).collect();
    assert_eq!(bytecodes.len(), 1);
}

#[test]
fn an_ignore_comment_covers_a_line_or_a_function() {
    let text = "a = 1 -- evalsuite: ignore\n-- evalsuite: ignore (logged only)\nfunction f()\n return 2\nend\nreturn 3";
    assert_eq!(mutated(text, "number-off-by-one"), [text.replace('3', "4")]);
}

const SHOP: &str = "function f(user, price) if user.banned then return nil, 'banned' end \
    if user.gold < price or price == 1 or price == 1 then return nil, 'poor' end \
    user.gold = user.gold - price bank.pay(user.id, price) return user.gold end";

fn ids(text: &str, operators: &str) -> Vec<MutantId> {
    let source = parse(text);
    let function = source.function("f").unwrap();
    let operators = operators.parse().unwrap();
    let mutants = plant(&source, Some(function), &log_calls(), &operators, &always(&source, "7"));
    mutants.into_iter().map(|mutant| mutant.id).collect()
}

#[test]
fn ids_are_distinct_and_survive_edits_elsewhere_and_a_new_layout() {
    // Which mutants are alike can depend on the layout, as some dialects keep line numbers in their bytecode.
    let site_ids = |text: &str| {
        let source = parse(text);
        let sites = sites(&source, source.function("f").ok(), &log_calls(), &Operators::all(), &always(&source, "7"));
        site::identify(&source, &sites)
    };
    let plain = site_ids(SHOP);
    assert_eq!(plain.iter().collect::<HashSet<_>>().len(), plain.len());
    let other_function = SHOP.replace(" f(", " g(");
    let restyled = SHOP.replace(' ', " -- x\n").replace('.', " . ").replace('\'', "\"");
    assert_eq!(plain, site_ids(&format!("{other_function}\n{restyled}")));
}

#[test]
fn an_id_does_not_depend_on_the_other_operators() {
    let mut all = ids(SHOP, "all");
    let added = ids(SHOP, "clause-added");
    assert!(!added.is_empty() && added.iter().all(|id| all.contains(id)));
    let classic = ids(SHOP, "classic");
    all.retain(|id| classic.contains(id));
    assert_eq!(all, classic);
}

#[test]
fn of_a_classic_and_a_subtle_mutant_that_are_alike_the_classic_one_stays() {
    let source = parse("function g(a) if a then return 1 end return 2 end");
    let operators = "result-changed,number-off-by-one".parse().unwrap();
    let mutants = plant(&source, None, &log_calls(), &operators, &Observations::default());
    let kinds: Vec<_> = mutants.iter().map(|mutant| mutant.operator.as_str()).collect();
    assert_eq!(kinds, ["number-off-by-one", "number-off-by-one", "result-changed"]);
}

#[test]
fn operators_are_chosen_by_group_and_by_name() {
    let names = |operators: Operators| operators.iter().map(|operator| operator.name).collect::<Vec<_>>();
    let chosen = |list: &str| names(list.parse().unwrap());
    assert_eq!(chosen("classic"), names(Operators::default()));
    assert_eq!(chosen("subtle, classic"), names(Operators::all()));
    assert_eq!(chosen("all"), names(Operators::all()));
    assert_eq!(chosen("classic,break-added").len(), 14);
    assert_eq!(chosen("break-added,not-dropped,break-added"), ["not-dropped", "break-added"]);
    assert!("clause-aded".parse::<Operators>().unwrap_err().ends_with("did you mean `clause-added`?"));
    assert!("".parse::<Operators>().is_err());
    assert!(Operators::all().needs_observations() && !Operators::default().needs_observations());
}

#[test]
fn the_manual_lists_every_operator() {
    let manual = include_str!("../../../docs/operators.md");
    for operator in Operators::all().iter() {
        assert!(manual.contains(&format!("`{}`", operator.name)), "{}", operator.name);
        assert!(operator.habit.ends_with('.'), "{}", operator.name);
    }
}

#[test]
fn a_mutant_is_reached_at_its_first_edit_and_placed_at_its_fault() {
    let source = parse(
        "function f(a)
            if a.busy then
                return
            end
            a.busy = true
            send(a)
        end",
    );
    let reach_and_place = |operator: &str| {
        let mutant = &mutants(&source, operator)[0];
        (mutant.reach, source.line(mutant.place(&source).start))
    };
    assert_eq!(reach_and_place("effect-before-guard"), (Some(2), 5));
    assert_eq!(reach_and_place("effect-copied-to-exit"), (Some(3), 3));
    assert_eq!(reach_and_place("state-after-call"), (Some(5), 5));
}

#[test]
#[cfg(not(feature = "lua51"))]
fn edits_that_a_jump_can_land_between_are_reached_at_the_statement_around_them() {
    let source = parse("function f(a)\n do\n goto on\n if a.x then return end\n ::on::\n a.y = 1\n end\n end");
    assert_eq!(mutants(&source, "effect-before-guard")[0].reach, Some(2));
}

#[test]
fn a_curators_own_fault_has_no_reach() {
    let source = parse("function f(a) a.x = 1 end");
    let removed = mutants(&source, "write-removed").remove(0);
    assert_eq!(removed.reach, Some(1));
    assert_eq!(Mutant::new(&source, removed.id, "custom", removed.edits).reach, None);
}
