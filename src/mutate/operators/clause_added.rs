//! A condition gains a clause from a nearby one: `if a` becomes `if a and b`, `if a and not b` or `if a or b`.

use super::{Context, Edit, Operator, Rule};
use crate::mutate::analysis::{
    calls_beyond_library, clauses, exclude_each_other, is_condition, is_decided_at, nearest, without_not,
};
use crate::source::{Kind, Node};

pub(super) const OPERATOR: Operator = Operator {
    name: "clause-added",
    habit: "Test features together: repeat each case with the conditions near it both true and false.",
    rule: Rule::Subtle(faults),
};

const CLAUSES_PER_SITE: usize = 3;

fn faults(condition: Node, context: &Context) -> Vec<Vec<Edit>> {
    if !is_condition(condition) || condition.parent().kind() != Kind::If {
        return Vec::new();
    }
    let mut borrowed: Vec<(Node, String)> = Vec::new();
    for clause in nearest(condition, is_condition).into_iter().flat_map(clauses) {
        let is_repeat = borrowed.iter().any(|(other, _)| without_not(*other).is_same_code(without_not(clause)));
        if borrowed.len() < CLAUSES_PER_SITE && !is_repeat && adds_something(clause, condition) {
            borrowed.extend(context.copy(clause, condition).map(|code| (clause, code)));
        }
    }
    let mut faults = Vec::new();
    for (clause, code) in borrowed {
        faults.push(and(condition, &code));
        faults.push(and(condition, &negated(clause, &code)));
        faults.push(vec![Edit::after(condition, &format!("or {code}"))]);
    }
    faults
}

/// Whether the clause can be either true or false at the condition, and has no effect of its own.
fn adds_something(clause: Node, condition: Node) -> bool {
    !condition.mentions(without_not(clause))
        && !exclude_each_other(condition, clause)
        && !is_decided_at(clause, condition)
        && !calls_beyond_library(clause)
}

fn negated(clause: Node, code: &str) -> String {
    match clause.kind() {
        Kind::Binary(_) => format!("not ({code})"),
        _ if clause.operator() == b"not" => code["not".len()..].trim_start().to_owned(),
        _ => format!("not {code}"),
    }
}

fn and(condition: Node, code: &str) -> Vec<Edit> {
    if condition.operator() == b"or" {
        Edit::around(condition, "(", &format!(") and {code}"))
    } else {
        vec![Edit::after(condition, &format!("and {code}"))]
    }
}
