//! What suites see of busted, held against the real one. The cases are the tasks of `tests/harness/seen/project`.

use std::process::Command;

use crate::common::{Folder, Output};

/// Each task, with its successes, failures and errors.
const TASKS: [(&str, [usize; 3]); 8] = [
    ("start", [6, 0, 2]),
    ("doubles", [4, 1, 4]),
    ("globals", [5, 0, 4]),
    ("events", [3, 1, 0]),
    ("returned", [2, 0, 0]),
    ("wrapped", [4, 1, 0]),
    ("outside", [1, 0, 0]),
    ("patterns", [1, 0, 0]),
];

/// The successes, failures and errors in busted's line of counts.
#[track_caller]
fn counts(output: &Output) -> Vec<usize> {
    let line = output.stdout.lines().find(|line| line.contains(" pending") && line.contains(" / "));
    let line = line.unwrap_or_else(|| panic!("no counts in {output:?}"));
    line.split(" / ").take(3).map(|count| count.split(' ').next().unwrap().parse().unwrap()).collect()
}

/// Holds a runner to the counts of each task, and to failing only the tests that say `red:`.
fn check_tasks(left_out: &[&str], runner: impl Fn(&Folder) -> Command) {
    let folder = Folder::copy_of("tests/harness/seen");
    for (task, expected) in TASKS.into_iter().filter(|(task, _)| !left_out.contains(task)) {
        let mut command = runner(&folder);
        let output = Output::from(command.args(["--run", task]).current_dir(folder.path("project")).output().unwrap());
        assert_eq!(counts(&output), expected, "{task}:\n{}", output.stdout);
        let lines: Vec<_> = output.stdout.lines().collect();
        for pair in lines.windows(2).filter(|pair| pair[0].starts_with("Failure ->") || pair[0].starts_with("Error ->"))
        {
            assert!(pair[1].contains("red:"), "{task}:\n{}", output.stdout);
        }
    }
}

#[test]
fn suites_see_what_they_see_under_busted() {
    check_tasks(&[], |folder| folder.command(&["test"]));
}

/// Debian has no Lua 5.5.
#[cfg(not(feature = "lua55"))]
#[test]
#[ignore = "needs busted, and this dialect's interpreter"]
fn real_busted_gives_the_same_results() {
    let busted = || {
        let lua = crate::dialects::OWN.trim_start_matches("lua");
        let mut command = Command::new(format!("lua{lua}"));
        command.args(["/usr/bin/busted", "--output", "plainTerminal"]);
        command
    };
    // busted calls the function that a helper returns since 2.2. `LUA_PATH` can lead to a newer one than Debian's.
    let is_old = busted().arg("--version").output().unwrap().stdout.starts_with(b"2.1.");
    check_tasks(if is_old { &["returned"] } else { &[] }, |_| busted());
    for (project, path) in [("like_busted", None), ("reds", Some("spec/counted_spec.lua")), ("configured", None)] {
        let folder = Folder::copy_of(&format!("tests/harness/{project}"));
        let real = Output::from(busted().args(path).current_dir(folder.path("")).output().unwrap());
        let own = Output::from(folder.command(&["test"]).args(path).output().unwrap());
        assert_eq!(counts(&own), counts(&real), "{project}");
    }
}

#[test]
fn a_module_on_a_path_that_leaves_the_project_is_mutated_in_place_and_in_a_copy() {
    let folder = Folder::copy_of("tests/harness/seen");
    for flags in [&[][..], &["--trusted"]] {
        let mut mutate = folder.command(&["mutate", "../common/rates.lua", "--run", "outside"]);
        let output = Output::from(mutate.args(flags).current_dir(folder.path("project")).output().unwrap());
        output.exits(0).says("Kill rate 100.0%");
    }
}

#[test]
fn busteds_options_overrule_the_file() {
    let folder = Folder::empty();
    folder.write("ci/busted.lua", "return { default = { pattern = '_spec' } }").write("boot.lua", "BOOT = arg[1]");
    folder.write("lib/a.test.lua", "it('sets', function() _G.LEFT = LEVEL .. BOOT end)");
    folder.write("lib/b.test.lua", "it('finds', function() assert.equal('1x', LEFT) end)");
    folder.write("lib/c.test.lua", "it('is excluded', error)").write("lib/deep/d.test.lua", "it('is below', error)");
    let options = "test lib -f ci/busted.lua -p %.test --exclude-pattern ^c -e LEVEL=1 --helper boot.lua \
                   --helper-argument x --no-auto-insulate --no-recursive";
    folder.run(&options.split(' ').collect::<Vec<_>>()).exits(0).says("2 successes / 0 failures / 0 errors");
}

#[test]
#[ignore = "needs this dialect's interpreter"]
#[cfg(not(feature = "lua55"))]
fn a_trusted_test_can_start_the_interpreter_in_arg() {
    let spec = r#"it('starts it', function()
        assert.equal(_VERSION, io.popen(arg[-1] .. ' -e "io.write(_VERSION)"'):read('*a')) end)"#;
    Folder::empty().write("spec/a_spec.lua", spec).run(&["test", "--trusted"]).exits(0);
}
