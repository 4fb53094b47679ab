//! The built-in `spec` harness, on the projects in `tests/harness`. `busted.rs` holds them against real busted.

use crate::common::Folder;

fn project(name: &str) -> Folder {
    Folder::copy_of(&format!("tests/harness/{name}"))
}

fn configured_with(options: &str, spec: &str) -> Folder {
    let folder = Folder::empty();
    folder.write(".busted", format!("return {{ default = {{ {options} }} }}")).write("spec/a_spec.lua", spec);
    folder
}

#[test]
fn blocks_globals_assertions_and_doubles_behave_as_in_busted() {
    project("like_busted")
        .run(&["test"])
        .exits(0)
        .says("49 successes / 0 failures / 0 errors / 2 pending")
        .says("a suspected bug");
}

#[test]
fn declarative_mocks_end_with_their_owner_and_huge_values_are_handled() {
    project("own").run(&["test"]).exits(0).says("19 successes / 0 failures / 0 errors / 0 pending");
}

#[test]
fn each_red_is_counted_as_busted_counts_it_and_explained() {
    project("reds")
        .run(&["test", "spec/counted_spec.lua"])
        .exits(1)
        .says(" / 4 failures / 11 errors / 0 pending")
        .says("counted_spec.lua:3: Expected objects to be the same.")
        .says("First difference at .bag[2].id: expected 2, got 3")
        .says("counted_spec.lua:5: no gold")
        .says("the 'same' function requires a minimum of 2 arguments, got: 1")
        .says("[code] = 404")
        .says("unknown modifier/assertion: 'is_ture'")
        .says("unknown modifier/matcher: 'is_strng'")
        .says("'it' not supported inside current context block")
        .says("a broken after_each after_each");
}

#[test]
fn a_test_that_stubs_the_standard_library_does_not_break_the_harness() {
    project("reds")
        .run(&["test", "spec/careless_spec.lua"])
        .exits(1)
        .says("2 successes / 2 failures / 3 errors / 0 pending")
        .says("First difference at .gold: expected 1.5, got 'none'")
        .says(if cfg!(feature = "lua55") { "<no error object>" } else { "error object: nil" })
        .says("stack overflow");
}

#[test]
fn a_file_that_does_not_compile_is_an_error_and_the_next_still_runs() {
    let folder = Folder::empty();
    folder.write("spec/a_spec.lua", "it('is cut off', function(").write("spec/b_spec.lua", "it('b', function() end)");
    folder.run(&["test"]).exits(1).says("a_spec.lua:1:").says(" / 0 failures / 1 error");
}

#[test]
fn dot_busted_chooses_files_paths_helper_and_tags() {
    let folder = project("configured");
    folder.run(&["test"]).exits(0).says("3 successes / 0 failures");
    folder.run(&["test", "--run", "slow"]).exits(0).says("1 success");
    folder.run(&["test", "--run", "shallow"]).exits(0).says("3 successes / 0 failures");
    folder.run(&["test", "checks/unmatched.lua"]).exits(0).says("1 success");
    folder.run(&["test", "--run", "fast"]).exits(2).notes("no task 'fast'; it has: _all, default, shallow, slow");
}

#[test]
fn dot_busted_can_sort_stop_early_and_run_statements() {
    let spec = "it('c', error) it('b', function() assert.equal(2, LEVEL + 1) error('x') end) it('a', function() end)";
    configured_with("sort = true, ['keep-going'] = false, e = 'LEVEL = 1'", spec)
        .run(&["test"])
        .exits(1)
        .says("1 success")
        .says(" / 0 failures / 1 error");
}

#[test]
fn a_dot_busted_that_cannot_be_honoured_is_refused_by_name() {
    for (options, cause) in [
        ("patern = '_test'", "'patern' is not supported"),
        ("directory = 'sub'", "'directory' is not supported"),
        ("lazy = 'yes'", "'lazy' must be true or false"),
        ("ROOT = { 'tests' }", "tests: no such file or folder"),
        ("helper = 'gone.lua'", "the helper gone.lua does not exist"),
        ("filter = '[a'", "'[a' is not a Lua pattern"),
        ("ROOT = ", ".busted does not load"),
        ("ROOT = error('no root')", "no root"),
    ] {
        configured_with(options, "it('a', function() end)").run(&["test"]).exits(2).notes(cause);
    }
}
