//! What each subtle operator does, and what none of them may do.

use super::*;

const HEAD: &str = "local up, dep function M:f(a, b) ";

/// Holds the mutants of a method with this body to the expected bodies.
#[track_caller]
fn assert_faults(operator: &str, body: &str, expected: &[&str]) {
    let mutants = mutated(format!("{HEAD}{body} end"), operator);
    let bodies: Vec<_> = mutants.iter().map(|text| &text[HEAD.len()..text.len() - " end".len()]).collect();
    assert_eq!(bodies, expected);
}

#[test]
fn a_clause_is_added_from_a_condition_nearby() {
    assert_faults(
        "clause-added",
        "if a or b then g() end while not a.x do end",
        &[
            "if (a or b) and not a.x then g() end while not a.x do end",
            "if (a or b) and a.x then g() end while not a.x do end",
            "if a or b or not a.x then g() end while not a.x do end",
        ],
    );
    assert_faults(
        "clause-added",
        "if a then return end if b > 1 then g() end",
        &[
            "if a and b > 1 then return end if b > 1 then g() end",
            "if a and not (b > 1) then return end if b > 1 then g() end",
            "if a or b > 1 then return end if b > 1 then g() end",
        ],
    );
}

#[test]
fn no_clause_is_added_that_is_decided_out_of_scope_unchecked_or_a_call() {
    assert_faults("clause-added", "if a == 1 then g() elseif a == 2 then h() end", &[]);
    assert_faults("clause-added", "if b then return end local a = g() if a then h() end", &[]);
    assert_faults("clause-added", "if not a then return end if a.x then h() end", &[]);
    assert_faults("clause-added", "if g() then h() end if h() then g() end", &[]);
}

#[test]
fn an_expression_becomes_its_usual_value() {
    assert_faults("usual-value", "g(a.id, E.FULL, up)", &["g(7, E.FULL, up)"]);
    assert_faults("usual-value", "self.at = dep.now()", &["self.at = (7 or dep.now())"]);
    assert_faults("usual-value", "up = up + 1 return up", &["up = 7 + 1 return up", "up = up + 1 return 7"]);
}

#[test]
fn a_neighbouring_field_is_cleared() {
    assert_faults(
        "neighbour-field-cleared",
        "g(a.id, a.used or 0) a.x = 1 a.y[b] = 2",
        &["g(a.id, a.used or 0) a.x = 1 a.y[b] = 2 a.used = nil"],
    );
    assert_faults("neighbour-field-cleared", "a.x = 1 return a.used or 0", &[]);
}

#[test]
fn guards_are_swapped() {
    assert_faults(
        "guards-swapped",
        "if a then return 1 end if b then return 2 end",
        &["if b then return 2 end if a then return 1 end do end"],
    );
    assert_faults(
        "guards-swapped",
        "if a then return 1 end local c = b.x if c then return 2 end",
        &["do end local c = b.x if c then return 2 end if a then return 1 end"],
    );
    assert_faults("guards-swapped", "if a then return 1 end if b then return 1 end", &[]);
    assert_faults("guards-swapped", "if a then error('too long') end if b then error('too late') end", &[]);
    assert_faults("guards-swapped", "if not a then return 1 end if a.x then return 2 end", &[]);
    assert_faults("guards-swapped", "if a then return 1 end g() if b then return 2 end", &[]);
}

#[test]
fn a_variable_becomes_a_related_one() {
    assert_faults(
        "related-variable",
        "local c = math.min(a, 9) g(c) g(a) g(b)",
        &["local c = math.min(a, 9) g(a) g(a) g(b)", "local c = math.min(a, 9) g(c) g(c) g(b)"],
    );
    assert_faults("related-variable", "local c = a g(c)", &[]);
    assert_faults("related-variable", "local c = g(a + 1) c.x = 1 g(c)", &[]);
}

#[test]
fn a_field_becomes_its_sibling() {
    assert_faults(
        "sibling-field",
        "g(a.x + 1, a.y * 2, a.name == 's')",
        &["g(a.y + 1, a.y * 2, a.name == 's')", "g(a.x + 1, a.x * 2, a.name == 's')"],
    );
    assert_faults("sibling-field", "g(a.id) g(self.id)", &["g(self.id) g(self.id)", "g(a.id) g(a.id)"]);
    assert_faults("sibling-field", "return a.x - a.y", &[]);
    assert_faults("sibling-field", "function a:x() end g(b.x)", &[]);
}

#[test]
fn an_order_becomes_an_equality() {
    assert_faults("order-to-equality", "return a >= 1, b < 2", &["return a == 1, b < 2", "return a >= 1, b ~= 2"]);
    assert_faults("order-to-equality", "while a < b do g(#a > 0) end", &[]);
}

#[test]
fn an_effect_moves_before_a_guard() {
    assert_faults(
        "effect-before-guard",
        "if b then return end a.x = 1 N = 2",
        &["a.x = 1 if b then return end do end N = 2", "N = 2 if b then return end a.x = 1 do end"],
    );
    assert_faults("effect-before-guard", "if not a then return end a.x = 1", &[]);
    assert_faults("effect-before-guard", "local t = {} if b then return end t.x = 1 a = t return a", &[]);
}

#[test]
fn a_break_is_added() {
    assert_faults(
        "break-added",
        "for i = 1, 9 do if a then g() end end",
        &["for i = 1, 9 do if a then g() break end end", "for i = 1, 9 do if a then g() else break end end"],
    );
    assert_faults(
        "break-added",
        "while b do if a then return else log.warn() end end",
        &["while b do if a then return else log.warn() break end end"],
    );
    assert_faults("break-added", "while b do if a then g() end break end", &[]);
    if !cfg!(feature = "lua51") {
        assert_faults(
            "break-added",
            "while b do if a then goto on end g() ::on:: end",
            &["while b do if a then break end g() ::on:: end"],
        );
    }
}

#[test]
fn an_effect_is_copied_to_an_exit() {
    assert_faults(
        "effect-copied-to-exit",
        "if b then return end self:save(a)",
        &["if b then self:save(a) return end self:save(a)"],
    );
    assert_faults("effect-copied-to-exit", "if b then g() return end g()", &[]);
}

#[test]
fn an_argument_is_wrong() {
    assert_faults("argument-wrong", "dep.send(a.id, 1)", &["dep.send(a, 1)"]);
    assert_faults("argument-wrong", "dep.send(a)", &["dep.send(b)"]);
    assert_faults("argument-wrong", "dep.send(a, b)", &["dep.send(b, a)"]);
    assert_faults("argument-wrong", "self:send(a) return math.abs(a)", &[]);
}

#[test]
fn an_argument_is_dropped() {
    assert_faults("argument-dropped", "g(a, { n = 1 })", &["g(a)", "g(a, { n = nil })"]);
    assert_faults("argument-dropped", "g(h(), b)", &["g(h(), nil)"]);
    assert_faults("argument-dropped", "g(a, function() end)", &["g(a, (nil and function() end))"]);
    assert_faults("argument-dropped", "g(a) g(a, false) table.insert(a, b)", &[]);
}

#[test]
fn a_clause_is_dropped() {
    assert_faults("clause-dropped", "if a and b then g() end", &["if b then g() end", "if a then g() end"]);
    assert_faults("clause-dropped", "return a:g() or b > 1", &["return b > 1", "return (a:g())"]);
    assert_faults(
        "clause-dropped",
        "if up or a then g() end",
        &["if (false and up) or a then g() end", "if up then g() end"],
    );
    assert_faults("clause-dropped", "return a and 1 or 2, b or {}", &[]);
}

#[test]
fn a_result_is_dropped() {
    assert_faults("result-dropped", "return nil, 'full'", &["return nil"]);
    assert_faults("result-dropped", "return { n = a }", &["return nil", "return { n = nil }"]);
    assert_faults("result-dropped", "if a then return false end return g()", &[]);
}

#[test]
fn a_result_is_changed() {
    assert_faults(
        "result-changed",
        "if a then return nil, E.X end return nil, E.Y",
        &["if a then return nil, E.Y end return nil, E.Y", "if a then return nil, E.X end return nil, E.X"],
    );
    assert_faults(
        "result-changed",
        "return a * 2, b or 0",
        &["return a * 2 + 1, b or 0", "return a * 2, (b or 0) + 1"],
    );
}

#[test]
fn a_string_is_changed() {
    assert_faults("string-changed", "a.state = 'done'", &["a.state = 'don'"]);
    assert_faults("string-changed", "g('Well done!', type(a) == 'table', b:find('abc'), require 'm.n')", &[]);
}

#[test]
fn state_is_marked_after_a_call() {
    assert_faults(
        "state-after-call",
        "if a.busy then return end a.busy = true local r = dep.call(b) return r",
        &["if a.busy then return end do end local r = dep.call(b) a.busy = true return r"],
    );
    assert_faults("state-after-call", "a.busy = true dep.call(b)", &[]);
    assert_faults("state-after-call", "if a.busy then return end a.busy = true log.info(b)", &[]);
    assert_faults("state-after-call", "if a.busy then return end a.busy = true local a = dep.call(b) return a", &[]);
}

#[test]
fn pairs_becomes_ipairs() {
    assert_faults("pairs-to-ipairs", "for k in pairs(a) do g(k) end", &["for k in ipairs(a) do g(k) end"]);
}

#[test]
fn no_fault_adds_or_reorders_an_upvalue() {
    assert_faults("effect-before-guard", "if up then return end dep.send()", &[]);
    assert_faults("effect-copied-to-exit", "if a then return up end dep.send()", &[]);
    assert!(
        mutated("local pairs = pairs function f(t) for k in pairs(t) do t[k] = 1 end end", "subtle")
            .iter()
            .all(|text| !text.contains("ipairs"))
    );
    if cfg!(feature = "lua54") {
        assert_faults("usual-value", "local c <const> = a return function() c() end", &[]);
    }
}

#[test]
fn logs_messages_and_what_only_feeds_them_get_no_fault() {
    assert_faults("subtle", "local id = a.id local text = 'id' .. id if b > 1 then log.info(text, a.name) end", &[]);
    assert_faults("subtle", "local text = 'bad' .. a.id error(text)", &[]);
    assert_faults("subtle", "return nil, 'no such user: ' .. a.name", &[]);
}

#[test]
fn log_calls_and_ignored_lines_are_neither_moved_nor_copied() {
    let moving = "effect-before-guard,effect-copied-to-exit,guards-swapped";
    assert_faults(moving, "if a then return end log.info(b)", &[]);
    assert_faults(moving, "if a then return end\n g(b) -- evalsuite: ignore\n", &[]);
    assert_faults(moving, "if a then return end -- evalsuite: ignore\n g(b)\n", &[]);
    assert_faults(moving, "if a then log.warn() return 1 end if b then log.warn() return 2 end", &[]);
}

#[test]
fn code_outside_functions_gets_no_fault() {
    assert!(mutated("local m = require('mod') m.register('name', { id = m.id })", "subtle").is_empty());
}

#[test]
fn moved_code_is_put_on_one_line_whatever_its_bytes() {
    let text = b"function f(a) if a then return end\r\ng('\xd6\xd01', -- \xff\r\n a) end";
    let expected = "function f(a) g('\\214\\2081', a) if a then return end\r\ndo end\r\n end";
    assert_eq!(mutated(text, "effect-before-guard"), [expected]);
    assert_faults("effect-before-guard", "if a then return end g([[\n]])", &[]);
}
