//! What each classic operator does.

use super::mutated;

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
