//! A number off by one: `5` becomes `6`.

use super::{Edit, Operator, Rule};
use crate::source::{Kind, Node};

pub(super) const OPERATOR: Operator = Operator {
    name: "number-off-by-one",
    habit: "Assert exact numbers, with inputs for which every constant changes the result.",
    rule: Rule::Classic(edits),
};

fn edits(node: Node) -> Option<Vec<Edit>> {
    let text = (node.kind() == Kind::Number).then(|| String::from_utf8_lossy(node.text()).to_lowercase())?;
    let plus_one = |integer: i64| integer.checked_add(1);
    let hexadecimal = || Some(format!("{:#x}", plus_one(i64::from_str_radix(text.strip_prefix("0x")?, 16).ok()?)?));
    let integer = || Some(plus_one(text.parse().ok()?)?.to_string());
    let decimal = || {
        let (whole, fraction) =
            text.split_once('.').filter(|(_, rest)| rest.bytes().all(|byte| byte.is_ascii_digit()))?;
        Some(format!("{}.{fraction}", plus_one(format!("0{whole}").parse().ok()?)?))
    };
    let next = hexadecimal().or_else(integer).or_else(decimal).unwrap_or_else(|| format!("({text} + 1)"));
    Some(vec![Edit::replace(node.span(), next)])
}
