//! The shortcuts of `mutate`: what they skip, and what they must not.

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};

use crate::common::Folder;
use crate::mutants::{exhaustive_verdicts, only, project, statuses, verdicts};

#[test]
fn load_time_and_cached_faults_are_killed() {
    let module = "local M, cache = {}, nil\nlocal RATE = 1 + 2\nfunction M.rate() return RATE end\nfunction M.get()\n  \
                  if cache then return cache end\n  cache = { 4 * 5 }\n  return cache\nend\nreturn M";
    let spec = "local m = require('m') it('warms', function() m.get() end) it('waits', function() end)
                it('checks', function() assert.same({ 3, 20 }, { m.rate(), m.get()[1] }) end)";
    let found = verdicts(&project(module, spec), &["src/m.lua"]);
    assert_eq!((statuses(&found, 2), statuses(&found, 6)), (vec!["Killed"], vec!["Killed"]));
}

#[test]
fn code_that_runs_only_in_a_finalizer_is_still_tested() {
    let module = "local M = { open = 1 }\nfunction M.release()\n M.open = M.open - 1\nend\nreturn M";
    let spec = "local m = require('m') it('waits', function() end) it('releases', function()
        local function make() if newproxy then getmetatable(newproxy(true)).__gc = m.release else setmetatable({}, { __gc = m.release }) end end
        make() collectgarbage() collectgarbage() assert.equal(0, m.open) end)";
    assert_eq!(statuses(&verdicts(&project(module, spec), &["src/m.lua"]), 3), ["Killed"]);
}

#[test]
fn a_mutant_that_is_too_slow_in_some_repeats_only_is_flaky() {
    let module = "return function(n)\n for _ = 1, n do\n break\n end\nend";
    let folder = project(module, "it('waits', function() require('m')(math.random() < 0.5 and 200000 or 1e15) end)");
    let found = exhaustive_verdicts(&folder, &["src/m.lua", "--repeats", "12", "--limit", "step_floor=2000000"]);
    assert!(only(&found, 3, "break-removed").reason.starts_with("flaky"), "{found:?}");
}

/// What a mutant can leave for a later spec file: the statement that leaves it, and what holds unless it has.
const LEAKS: [(&str, &str); 16] = [
    ("string.left = true", "string.left == nil"),
    ("Shared.list[1] = 'left'", "Shared.list[1] == 'fresh'"),
    ("Shared.ratio = 0.1 + 0.2", "Shared.ratio == 0.3"),
    ("Shared.twin = Shared.list", "Shared.twin ~= Shared.list"),
    ("Shared.answer = Shared.answers.no", "Shared.answer()"),
    ("package.preload.left = print", "package.preload.left == nil"),
    ("package.path = package.path .. ';left'", "not package.path:find(';left$')"),
    ("require('counter').bump()", "require('counter').count() == 0"),
    ("Shared.read = select(2, Shared.cell())", "Shared.write(1) and Shared.read() == 1"),
    ("setmetatable(Shared.list, { __index = type })", "Shared.list.other == nil"),
    ("getmetatable('').__call = print", "getmetatable('').__call == nil"),
    ("debug.setmetatable(0, {})", "getmetatable(0) == nil"),
    ("math.random()", "Shared.draw_once() == Shared.next_random"),
    ("math.randomseed(8)", "Shared.draw_once() == Shared.next_random"),
    ("Shared.litter()", "Shared.collect() == nil"),
    if cfg!(feature = "lua55") {
        ("collectgarbage('param', 'pause', 100)", "collectgarbage('param', 'pause') ~= 100")
    } else {
        ("collectgarbage('setpause', 160)", "collectgarbage('setpause', 200) ~= 160")
    },
];

const LEAK_HELPER: &str = "
    require('counter')
    Shared = { list = { 'fresh' }, twin = { 'fresh' }, ratio = 0.3 }
    Shared.answers = { no = function() return false end }
    function Shared.answer() return true end
    function Shared.cell()
      local value = 0
      return function(new) value = new return true end, function() return value end
    end
    Shared.write, Shared.read = Shared.cell()
    function Shared.litter()
      local function note() Shared.collected = true end
      if newproxy then getmetatable(newproxy(true)).__gc = note else setmetatable({}, { __gc = note }) end
    end
    function Shared.collect() collectgarbage() collectgarbage() return Shared.collected end
    function Shared.draw_once() Shared.drawn = Shared.drawn or math.random() return Shared.drawn end
    math.randomseed(7)
    Shared.next_random = math.random()
    math.randomseed(7)";

/// Each leak has a line of the module, on which one mutant causes it. Only the last spec file can notice, and it never
/// loads the module.
#[track_caller]
fn assert_leaks_are_noticed(leaks: &[(&str, &str)], options: &str, flags: &[&str]) {
    let folder = Folder::empty();
    let guarded: String = leaks.iter().map(|(leak, _)| format!("if off == 1 then {leak} end\n")).collect();
    let checks: String = leaks.iter().map(|(_, holds)| format!("assert({holds})\n")).collect();
    folder.write("src/m.lua", format!("local off = tonumber('0')\n{guarded}"));
    folder.write(".busted", format!("return {{ default = {{ helper = 'helper.lua', {options} }} }}"));
    folder.write("helper.lua", LEAK_HELPER);
    folder.write(
        "counter.lua",
        "local n = 0 return { bump = function() n = n + 1 end, count = function() return n end }",
    );
    folder.write("spec/a_spec.lua", "it('loads', function() require('m') end)");
    folder.write("spec/b_spec.lua", "it('is between', function() end)");
    folder.write("spec/c_spec.lua", format!("it('checks', function()\n{checks}end)"));
    let found = verdicts(&folder, &[&["src/m.lua", "--operators", "comparison-negated"], flags].concat());
    let is_missed =
        |&(line, _): &(u64, _)| only(&found, line, "comparison-negated").killers != ["spec/c_spec.lua:0:checks"];
    let missed: Vec<_> = (2..).zip(leaks).filter(is_missed).collect();
    assert_eq!(missed, []);
}

#[test]
fn what_a_mutant_leaves_in_the_lua_state_is_noticed_by_a_later_spec_file() {
    assert_leaks_are_noticed(&LEAKS, "", &[]);
}

#[test]
fn globals_and_loaded_modules_reach_a_later_spec_file_where_files_are_not_insulated() {
    let leaks = [
        ("Left = true", "Left == nil"),
        ("package.loaded.left = true", "package.loaded.left == nil"),
        ("package.loaded.counter = nil", "package.loaded.counter"),
        ("setmetatable(_G, {})", "getmetatable(_G) == nil"),
    ];
    assert_leaks_are_noticed(&leaks, "['auto-insulate'] = false", &[]);
}

#[test]
fn what_a_mutant_leaves_in_files_is_noticed_by_a_later_spec_file() {
    let scratch = [
        ("io.open(os.getenv('TMPDIR') .. '/left', 'w'):close()", "not io.open(os.getenv('TMPDIR') .. '/left')"),
        ("io.input('helper.lua')", "io.input() == io.stdin"),
    ];
    assert_leaks_are_noticed(&scratch, "", &[]);
    let project = [
        ("io.open('left', 'w'):close()", "not io.open('left')"),
        ("os.remove('counter.lua')", "io.open('counter.lua')"),
        ("os.execute('touch started')", "not io.open('started')"),
    ];
    assert_leaks_are_noticed(&project, "", &["--trusted"]);
}

#[test]
fn what_a_mutant_leaves_in_the_registry_is_noticed_by_a_later_spec_file() {
    let leaks = [
        ("debug.getregistry().left = true", "debug.getregistry().left == nil"),
        ("debug.getregistry()[Shared] = true", "debug.getregistry()[Shared] == nil"),
        ("debug.getregistry()[4242] = true", "debug.getregistry()[4242] == nil"),
    ];
    assert_leaks_are_noticed(&leaks, "", &["--trusted"]);
}

#[test]
fn a_mutant_that_rejoined_is_still_killed_by_a_later_spec_file_that_reaches_it() {
    let folder = project(
        "return function(n)\n return n + 1\nend",
        "it('checks', function() assert.equal(3, require('m')(2)) end)",
    );
    folder.write("spec/a_spec.lua", "it('only calls', function() require('m')(2) end)");
    folder.write("spec/b_spec.lua", "it('only loads', function() require('m') end)");
    folder.write("spec/z_spec.lua", "it('is last', function() end)");
    let found = exhaustive_verdicts(&folder, &["src/m.lua"]);
    assert_eq!(only(&found, 2, "arithmetic-swapped").killers, ["spec/m_spec.lua:0:checks"]);
}

/// How often a test file that never loads the module runs, with this many survivors in the file before it.
///
/// A test that wrote a count would turn the shortcut off, so the kernel counts how often the file is opened.
fn runs_of_a_later_file(survivors: usize, flags: &[&str]) -> usize {
    let module = format!("return function() return {{ {} }} end", "true, ".repeat(survivors));
    let folder = project(&module, "assert(require('m')()) if it then it('calls', function() end) end");
    folder.write("spec/z_spec.lua", "if it then it('is unrelated', function() end) end");
    let watcher = inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).unwrap();
    // The kernel merges like events that follow each other, so each opening has its closing watched too.
    inotify::add_watch(&watcher, folder.path("spec/z_spec.lua"), WatchFlags::OPEN | WatchFlags::CLOSE_NOWRITE).unwrap();

    let found = verdicts(&folder, &[&["src/m.lua", "--jobs", "1", "--operators", "boolean-flipped"], flags].concat());
    assert_eq!(found.iter().filter(|mutant| mutant.status == "Survived").count(), survivors);

    let mut buffer = [std::mem::MaybeUninit::uninit(); 4096];
    let mut events = inotify::Reader::new(&watcher, &mut buffer);
    let mut openings = 0;
    while let Ok(event) = events.next() {
        openings += usize::from(event.events().contains(ReadFlags::OPEN));
    }
    // One opening is for the file's digest, by which `--resume` knows that it has not changed.
    openings - 1
}

#[test]
fn a_survivor_skips_the_test_files_that_cannot_differ() {
    // Without a pattern, some survivors are executed again, to see what they print.
    for harness in [&[][..], &["--harness", "script", "--lpath", "src/?.lua", "--failure-pattern", "FAIL"]] {
        // The original, the trace and the trunk each run it once in each of three repeats.
        assert_eq!(runs_of_a_later_file(10, harness), 9);
        assert_eq!(runs_of_a_later_file(10, &[harness, &["--exhaustive"]].concat()), 9 + 10 * 3);
    }
}

#[test]
fn only_exhaustive_builds_the_message_of_a_mutants_failed_assertion() {
    for (flags, is_built) in [(&[][..], false), (&["--exhaustive"], true)] {
        let marks = Folder::empty();
        let spec = format!(
            "assert:add_formatter(function() io.open([[{}]], 'w'):close() end)
             it('checks', function() assert.equal(3, require('m')(2)) end)",
            marks.path("built").display()
        );
        let folder = project("return function(n)\n return n + 1\nend", &spec);
        assert_eq!(statuses(&verdicts(&folder, &[&["src/m.lua", "--trusted"], flags].concat()), 2), ["Killed"]);
        assert_eq!(marks.path("built").exists(), is_built);
    }
}

#[test]
fn a_test_that_catches_a_failed_assertion_gets_its_whole_message() {
    let catchers = ["select(2, pcall(check))", "select(2, coroutine.resume(coroutine.create(check)))"];
    for catcher in catchers {
        let spec = format!(
            "local function check() assert.equal(0, require('m')(2)) end
             it('reads', function() assert.matches('Expected objects to be equal', tostring({catcher})) end)"
        );
        let found = exhaustive_verdicts(&project("return function(n)\n return n + 1\nend", &spec), &["src/m.lua"]);
        assert_eq!(statuses(&found, 2), ["Survived"], "{catcher}");
    }
}

#[test]
fn a_table_with_holes_is_as_long_under_a_mutant_as_under_the_original() {
    let module = "local M = { length = #{ 1, nil, 3, nil } }\nfunction M.next(n)\n  return n + 1\nend\nreturn M";
    let spec = "it('has the length that the text gives', function()
                  assert.equal(#{ 1, nil, 3, nil }, require('m').length)
                  require('m').next(1)
                end)";
    let found = exhaustive_verdicts(&project(module, spec), &["src/m.lua"]);
    assert_eq!(statuses(&found, 3), ["Survived"]);
}
