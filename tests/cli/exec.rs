//! Loading, limits and the sandbox.

use crate::common::{Folder, Output};

fn test(folder: &Folder, body: &str, flags: &[&str]) -> Output {
    folder.write("spec/a_spec.lua", format!("it('a', function()\n{body}\nend)"));
    folder.run(&[&["test"], flags].concat())
}

#[track_caller]
fn passes(body: &str, flags: &[&str]) {
    test(&Folder::empty(), body, flags).exits(0).says("1 success / 0 failures / 0 errors / 0 pending");
}

#[test]
fn a_hang_shows_its_last_lines_with_an_arrow_and_what_to_check() {
    let body = "local n = 0\nwhile n >= 0 do\n  n = n + 1\nend";
    let output = test(&Folder::empty(), body, &["--limit", "steps=100000"]).exits(1);
    output.says("the limit `steps`").says("a_spec.lua:4: n = n + 1").says("  -> spec/a_spec.lua:").says("Check that");
}

#[test]
fn loops_that_hooks_miss_are_stopped_too() {
    let finalizer = "local function forever() while true do end end
        if newproxy then getmetatable(newproxy(true)).__gc = forever else setmetatable({}, { __gc = forever }) end
        collectgarbage() collectgarbage()";
    let coroutines = "while true do coroutine.wrap(function() for _ = 1, 50 do end end)() end";
    let unhooked = "debug.sethook() while true do end";
    for body in [finalizer, coroutines, unhooked] {
        test(&Folder::empty(), body, &["--limit", "steps=200000", "--limit", "cpu_s=0.2"])
            .exits(1)
            .says("Stopped after");
    }
}

#[test]
fn endless_recursion_is_an_error() {
    test(&Folder::empty(), "local function f() return 1 + f() end f()", &[]).exits(1).says("stack overflow");
}

#[test]
fn a_test_that_only_waits_is_no_conclusion() {
    test(&Folder::empty(), "io.popen('sleep 30'):read()", &["--trusted", "--limit", "wall_s=0.2"])
        .exits(3)
        .notes("wall_s");
}

#[test]
fn output_is_truncated_and_stays_text() {
    let output =
        test(&Folder::empty(), "print('\\27[2J') for _ = 1, 1e4 do assert(io.write(('x'):rep(99))) end", &[]).exits(0);
    assert!(output.stdout.len() < 100_000 && !output.stdout.contains('\x1b'));
}

#[test]
fn the_sandbox_refuses_by_name_what_trusted_allows() {
    let (folder, outside) = (Folder::empty(), Folder::empty());
    outside.write("secret.lua", "return 1");
    let secret = format!("{:?}", outside.path("secret.lua").to_str().unwrap());
    for body in [
        "assert(io.open('new.txt', 'w'))",
        &format!("assert(io.open({secret}))"),
        &format!("for _ in io.lines({secret}) do end"),
        &format!("dofile({secret})"),
        &format!("assert(os.remove({secret}))"),
        "os.execute('true')",
        "io.popen('true'):close()",
        "assert(load(string.dump(function() end)))",
        "package.loadlib('none', 'none')",
    ] {
        test(&folder, body, &[]).exits(1).says("--trusted");
        assert!(outside.path("secret.lua").exists());
        test(&folder, body, &["--trusted"]).exits(0);
        outside.write("secret.lua", "return 1");
    }
}

#[test]
fn the_tools_own_functions_are_out_of_reach() {
    let body = "
        for _, f in ipairs({ io.open, load, require, it, string.dump, debug.getinfo, (package.searchers or package.loaders)[2] }) do
          assert.is_nil((debug.getupvalue(f, 1)))
        end
        assert.equal('a_spec.lua', debug.getinfo(1, 'S').short_src:match('[^/]*$'))
        assert.equal('a_spec.lua', debug.getinfo(coroutine.running() or 1, coroutine.running() and 1 or 'S').short_src:match('[^/]*$'))
        local mine = 7
        assert.same({ 'mine', 7 }, { debug.getlocal(1, 1) })
        local level = 2
        while debug.getinfo(level) do
          assert.is_nil((debug.getlocal(level, 1)))
          assert.is_nil((debug.getupvalue(debug.getinfo(level).func or print, 1)))
          level = level + 1
        end
        for name in pairs(debug.getregistry()) do assert.matches('^_[A-Z]+$', name) end";
    passes(body, &[]);
}

#[test]
fn a_scratch_file_can_be_written_and_read() {
    passes(
        "local path = os.tmpname() assert(io.open(path, 'w')):close() assert(os.remove(path)) assert(io.tmpfile())",
        &[],
    );
}

#[test]
fn the_time_zone_is_pinned_and_settable() {
    let folder = Folder::empty();
    folder.write("spec/a_spec.lua", "it('a', function() print('hour ' .. os.date('%H', 0)) end)");
    let hour = |flags: &[&str]| {
        Output::from(folder.command(&[&["test"], flags].concat()).env("TZ", "XYZ-3").output().unwrap())
    };
    hour(&[]).says("hour 00");
    hour(&["--timezone", "CST-8"]).says("hour 08");
    hour(&["--timezone", "Asia/Shangai"]).exits(2).notes("no time zone");
}

#[test]
#[cfg(any(feature = "lua54", feature = "lua53"))]
fn the_order_of_pairs_follows_the_seed() {
    let body = "local t, order = {}, {} for i = 1, 30 do t['k' .. i], t[{}] = i, -i end t[next], t[type] = 0, 99
        for _, i in pairs(t) do order[#order + 1] = i end print(table.concat(order, ' '))";
    let folder = Folder::empty();
    let order = |seed| test(&folder, body, &["--seed", seed]).exits(0).stdout;
    assert_eq!(order("1"), order("1"));
    assert_ne!(order("1"), order("2"));
}

#[test]
fn a_prelude_fakes_the_host_and_a_broken_one_is_named() {
    let folder = Folder::empty();
    folder.write("host.lua", "Host = { zone = 3 }").write("src/addon.lua", "Addon = { zone = Host.zone }");
    test(&folder, "require('addon') assert.equal(3, Addon.zone)", &["--prelude", "host.lua"]).exits(0);
    folder.write("host.lua", "error('no host')");
    test(&folder, "", &["--prelude", "host.lua"]).exits(1).says("host.lua:1: no host");
}

/// Debian's `lua-cjson`, `lua-lpeg` and `lua-filesystem`, which `.ci/run` installs. It has none for Lua 5.5.
#[cfg(not(feature = "lua55"))]
#[test]
#[ignore = "needs C modules to be installed"]
fn c_modules_load_and_the_kernel_confines_them() {
    let body = "
        assert.same({ a = 1 }, require('cjson').decode('{\"a\": 1}'))
        assert.equal(3, require('lpeg').P('ab'):match('abc'))
        assert.equal('directory', require('lfs').attributes('spec', 'mode'))
        assert.is_nil((require('lfs').mkdir('made')))";
    passes(body, &[]);
}

#[test]
fn a_wrong_call_is_refused_by_name() {
    let folder = Folder::empty();
    folder.run(&["test"]).exits(2).notes("spec");
    folder.run(&["test", "nowhere"]).exits(2).notes("nowhere");
    test(&folder, "", &["--limit", "cpu=1"]).exits(2).notes("cpu_s");
    test(&folder, "", &["--limit", "cpu_s=0"]).exits(2).notes("cpu_s");
}

#[test]
fn a_wrong_call_of_setmetatable_is_blamed_on_its_caller() {
    test(&Folder::empty(), "setmetatable({}, 1)", &[]).exits(1).says("a_spec.lua:2: bad argument #2 to 'setmetatable'");
}

#[test]
fn same_lets_eq_decide_for_inner_tables_only() {
    let body = "local always = { __eq = function() return true end }
        local a, b = setmetatable({ 1 }, always), setmetatable({ 2 }, always)
        assert.same({ a }, { b }) assert.not_same(a, b) assert.not_same({ a }, { { 2 } })";
    passes(body, &[]);
}

#[test]
fn memory_that_was_freed_in_blocks_of_other_sizes_does_not_count() {
    let body = "
        for size = 48, 48 + 23 * 16, 16 do
          local strings = {}
          for i = 1, 4e6 / size do strings[i] = ('x'):rep(size - 8) .. 1e7 + i end
          strings = nil
          collectgarbage()
        end";
    passes(body, &["--limit", "memory_mb=16", "--limit", "cpu_s=60"]);
}
