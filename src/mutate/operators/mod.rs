//! The kinds of fault. To add one, write its file and list it here.

mod arithmetic;
mod boolean;
mod boundary;
mod break_removed;
mod call;
mod default;
mod guard;
mod logic;
mod loop_cut;
mod negation;
mod not;
mod number;
mod swap;
mod write;

use super::Edit;
use crate::source::Node;

pub(crate) struct Operator {
    pub name: &'static str,
    /// The fault at this node, if it is a site.
    pub(super) edits: fn(Node) -> Option<Vec<Edit>>,
}

pub(crate) const OPERATORS: [Operator; 13] = [
    Operator { name: "comparison-negated", edits: negation::edits },
    Operator { name: "comparison-boundary", edits: boundary::edits },
    Operator { name: "logic-swapped", edits: logic::edits },
    Operator { name: "arithmetic-swapped", edits: arithmetic::edits },
    Operator { name: "number-off-by-one", edits: number::edits },
    Operator { name: "boolean-flipped", edits: boolean::edits },
    Operator { name: "not-dropped", edits: not::edits },
    Operator { name: "default-dropped", edits: default::edits },
    Operator { name: "write-removed", edits: write::edits },
    Operator { name: "guard-removed", edits: guard::edits },
    Operator { name: "call-removed", edits: call::edits },
    Operator { name: "loop-cut-short", edits: loop_cut::edits },
    Operator { name: "break-removed", edits: break_removed::edits },
];
