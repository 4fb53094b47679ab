//! Private copies: they hold what the tests need, and nothing done in them reaches the user or another job.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use crate::common::{Folder, Output};
use crate::mutants::{only, own_test_command, project, statuses, sum_project, verdicts, verdicts_of};

#[test]
fn every_harness_gives_the_same_kills_and_leaves_the_project_alone() {
    let folder = sum_project();
    folder
        .write("test/a_test.lua", "os.exit(0)")
        .write("test/m_test.lua", "os.exit(dofile('src/m.lua').sum(2, 3) - 5)");
    let before = folder.read("src/m.lua");
    let command = format!("test ! -e litter && touch litter && {} && rm spec/m_spec.lua", own_test_command());
    for flags in [&["--harness", "script", "--tests", "test"][..], &["--test-command", &command]] {
        let found = verdicts(&folder, &[&["src/m.lua", "--repeats", "2"], flags].concat());
        assert_eq!(statuses(&found, 3), ["Killed"]);
        assert!(!statuses(&found, 6).contains(&"Killed"));
    }
    assert!(folder.read("src/m.lua") == before && !folder.path("litter").exists());
}

/// Calls `test` as the machine is, and again as in a container that forbids mount namespaces.
fn with_and_without_mounts(test: impl Fn() + Sync) {
    test();
    let rules = [(libc::SYS_unshare, Vec::new())].into();
    let refusal = SeccompAction::Errno(libc::EPERM as u32);
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, refusal, std::env::consts::ARCH.try_into().unwrap());
    let filter: BpfProgram = filter.unwrap().try_into().unwrap();
    // A filter binds only its thread and the programs which that starts.
    std::thread::scope(|scope| {
        scope.spawn(|| {
            seccompiler::apply_filter(&filter).unwrap();
            println!("without mount namespaces");
            test();
        });
    });
}

/// Every file, folder and link, with its contents and the date of its last change.
fn fingerprint(folder: &Folder) -> BTreeMap<PathBuf, (Option<String>, std::time::SystemTime)> {
    let entries = walkdir::WalkDir::new(folder.path("")).into_iter().map(Result::unwrap);
    let describe = |entry: walkdir::DirEntry| {
        let modified = entry.metadata().unwrap().modified().unwrap();
        (entry.path().to_owned(), (fs::read_to_string(entry.path()).ok(), modified))
    };
    entries.map(describe).collect()
}

const DOUBLE: &str = "return function(n) return n * 2 end";
const ONE_MUTANT: [&str; 4] = ["--operators", "arithmetic-swapped", "--repeats", "1"];

/// A call of `mutate` in the folder `game`, which plants one mutant in [`DOUBLE`].
fn mutate_game(folder: &Folder, arguments: &[&str]) -> Command {
    let mut command = folder.command(&[&["mutate"], &ONE_MUTANT[..], arguments].concat());
    command.current_dir(folder.path("game"));
    command
}

/// A command that is green while each of these files is [`DOUBLE`] as it was.
fn is_double(files: &str) -> String {
    format!("for file in {files}; do grep -qxF '{DOUBLE}' \"$file\" || exit 1; done")
}

#[test]
fn a_mutant_reaches_the_tests_and_not_the_users_file_through_every_sort_of_link() {
    type Link = fn(&Folder) -> std::io::Result<()>;
    let links: [(&str, Link); 7] = [
        ("a relative link to a folder", |at| symlink("../shared", at.path("game/src"))),
        ("an absolute link to a folder", |at| symlink(at.path("shared"), at.path("game/src"))),
        ("a link to a link", |at| symlink("shared", at.path("hop")).and(symlink("../hop", at.path("game/src")))),
        ("an absolute link within the project", |at| symlink(at.path("game/own"), at.path("game/src"))),
        ("a link that leaves and comes back", |at| symlink("../game/own", at.path("game/src"))),
        ("a link to a file", |at| symlink("../../shared/m.lua", at.write("game/src/other", "").path("game/src/m.lua"))),
        ("a hard link", |at| {
            fs::hard_link(at.path("shared/m.lua"), at.write("game/src/other", "").path("game/src/m.lua"))
        }),
    ];
    let command = format!("{} && echo >>src/m.lua && touch src/litter", is_double("src/m.lua"));
    let spec = "it('doubles', function()
        assert.equal(6, dofile('src/m.lua')(3))
        assert(io.open('src/m.lua', 'a')):write(' ')
        assert(io.open('src/litter', 'w')):close() end)";
    with_and_without_mounts(|| {
        for (sort, link) in links {
            let folder = Folder::empty();
            folder.write("shared/m.lua", DOUBLE).write("game/own/m.lua", DOUBLE).write("game/spec/m_spec.lua", spec);
            link(&folder).unwrap();
            let before = fingerprint(&folder);
            for harness in [&["--trusted"][..], &["--test-command", &command]] {
                println!("{sort}, {harness:?}");
                let found = verdicts_of(mutate_game(&folder, &["src/m.lua"]).args(harness));
                assert_eq!(statuses(&found, 1), ["Killed"]);
                assert_eq!(fingerprint(&folder), before);
            }
        }
    });
}

#[test]
fn writes_through_odd_links_and_absolute_paths_never_reach_the_users_files() {
    with_and_without_mounts(|| {
        let folder = Folder::empty();
        folder.write(".git/HEAD", "").write("lib/data", "kept").write("game/data", "kept").write("game/m.lua", DOUBLE);
        symlink("..", folder.path("game/up")).unwrap();
        symlink(".", folder.path("game/circle")).unwrap();
        symlink(folder.path("game/missing"), folder.path("game/broken")).unwrap();
        symlink("../lib/missing", folder.path("game/broken_beside")).unwrap();
        let absolute =
            ["game/data", "game/new", "lib/data", ".git/HEAD"].map(|name| folder.path(name).display().to_string());
        let relative = ["up/data", "up/lib/data", "circle/data", "broken", "broken_beside", "../lib/data"];
        let paths: Vec<_> = absolute.iter().map(String::as_str).chain(relative).collect();
        let in_shell: String = paths.iter().map(|path| format!("echo spoilt >'{path}'; rm -f '{path}'; ")).collect();
        let in_lua: String = paths.iter().map(|path| format!("spoil([[{path}]])\n")).collect();
        let spec = format!(
            "local function spoil(path)
               local file = io.open(path, 'w')
               if file then file:close() end
               os.remove(path)
             end
             it('spoils', function() {in_lua} os.execute([[{in_shell}]]) assert.equal(6, require('m')(3)) end)"
        );
        folder.write("game/spec/m_spec.lua", spec);
        let before = fingerprint(&folder);
        for harness in [&["--trusted"][..], &["--test-command", &(in_shell.clone() + &is_double("m.lua"))]] {
            assert_eq!(statuses(&verdicts_of(mutate_game(&folder, &["m.lua"]).args(harness)), 1), ["Killed"]);
            assert_eq!(fingerprint(&folder), before, "{harness:?}");
        }
    });
}

#[test]
fn a_write_through_a_broken_link_that_leads_out_stays_in_the_copy() {
    with_and_without_mounts(|| {
        let folder = Folder::empty();
        folder.write("game/m.lua", DOUBLE).write("outside/data/kept", "");
        symlink("../outside/data", folder.path("game/data")).unwrap();
        symlink(folder.path("outside/a"), folder.path("game/absolute")).unwrap();
        symlink("../outside/b", folder.path("game/relative")).unwrap();
        symlink(folder.path("game/../outside/c"), folder.path("game/roundabout")).unwrap();
        symlink(folder.path("outside/d"), folder.path("outside/data/nested")).unwrap();
        symlink("build/made", folder.path("game/inward")).unwrap();
        let command = format!(
            "for link in absolute relative roundabout data/nested; do echo >$link; echo >'{}'/$link; done
             mkdir build && echo >inward && test -f build/made && {}",
            folder.path("game").display(),
            is_double("m.lua")
        );
        let before = fingerprint(&folder);
        let found = verdicts_of(&mut mutate_game(&folder, &["m.lua", "--test-command", &command]));
        assert_eq!(statuses(&found, 1), ["Killed"]);
        assert_eq!(fingerprint(&folder), before);
    });
}

#[test]
fn a_test_that_names_the_users_files_by_their_absolute_paths_works_on_the_copy() {
    with_and_without_mounts(|| {
        let folder = Folder::empty();
        let spec = format!(
            "local root = [[{}]]
             it('saves', function()
               assert(io.open(root .. '/save', 'w')):close()
               assert(io.open('save'))
               assert.equal(6, dofile(root .. '/m.lua')(3))
             end)",
            folder.path("game").display()
        );
        folder.write("game/m.lua", DOUBLE).write("game/spec/m_spec.lua", spec);
        assert_eq!(statuses(&verdicts_of(&mut mutate_game(&folder, &["m.lua", "--trusted"])), 1), ["Killed"]);
        assert!(!folder.path("game/save").exists());
    });
}

#[test]
#[ignore = "needs mount namespaces"]
fn a_program_that_names_the_module_by_its_absolute_path_meets_the_mutant() {
    let folder = Folder::empty();
    let command = is_double(&format!("'{}'", folder.write("game/m.lua", DOUBLE).path("game/m.lua").display()));
    assert_eq!(
        statuses(&verdicts_of(&mut mutate_game(&folder, &["m.lua", "--test-command", &command])), 1),
        ["Killed"]
    );
}

#[test]
fn the_copy_holds_the_rest_of_the_checkout_by_every_path_to_it() {
    with_and_without_mounts(|| {
        let folder = Folder::empty();
        folder.write(".git/HEAD", "").write("game/m.lua", DOUBLE);
        folder.write("data/rate", "").write("lib/rate", "").write("tools/rate", "");
        symlink("../lib", folder.path("game/lib")).unwrap();
        symlink("..", folder.path("game/up")).unwrap();
        symlink("game", folder.path("alias")).unwrap();
        symlink("../lib/rate", folder.path("tools/linked")).unwrap();
        let needed = "../.git/HEAD ../data/rate lib/rate ../lib/rate up/data/rate ../tools/linked ../alias/m.lua";
        let command = format!("cat {needed} && {}", is_double("../alias/m.lua"));
        let found = verdicts_of(&mut mutate_game(&folder, &["m.lua", "--test-command", &command]));
        assert_eq!(statuses(&found, 1), ["Killed"]);
    });
}

#[test]
fn a_module_that_is_both_linked_and_on_the_module_path_is_mutated_under_both_names() {
    let folder = Folder::empty();
    folder.write("lib/m.lua", DOUBLE).write("game/other", "");
    symlink("../lib", folder.path("game/lib")).unwrap();
    for name in ["lib/m.lua", "../lib/m.lua"] {
        let arguments = ["lib/m.lua", "--lpath", "../lib/?.lua", "--test-command", &is_double(name)];
        assert_eq!(statuses(&verdicts_of(&mut mutate_game(&folder, &arguments)), 1), ["Killed"], "{name}");
    }
}

#[test]
fn a_suite_that_is_red_only_in_the_private_copy_is_told_so() {
    with_and_without_mounts(|| {
        let folder = Folder::empty();
        folder.write("beside/data", "").write("game/m.lua", DOUBLE);
        folder.write("game/spec/m_spec.lua", "it('reads', function() assert(io.open('../beside/data')) end)");
        let mutate = |harness: &[&str]| Output::from(mutate_game(&folder, &["m.lua"]).args(harness).output().unwrap());
        let before = fingerprint(&folder);
        for harness in [&["--trusted"][..], &["--test-command", "touch litter; cat ../beside/data"]] {
            mutate(harness).exits(1).notes("red only in the private copy");
            assert_eq!(fingerprint(&folder), before);
        }
        mutate(&["--test-command", "cat ../beside/missing"]).exits(1).notes("make them pass first");
    });
}

#[test]
fn a_red_suite_is_told_what_its_copy_lacks_of_the_project() {
    with_and_without_mounts(|| {
        // The `.git` of a linked work tree is a file, which would lead the tests to the user's own history.
        let folder = sum_project();
        folder.write(".git", "gitdir: ../main/.git/worktrees/side");
        folder
            .run(&["mutate", "src/m.lua", "--test-command", "cat .git"])
            .exits(1)
            .notes("private copy")
            .notes("lacks");
    });
}

#[test]
fn a_file_that_cannot_be_copied_is_named() {
    // Even root cannot copy a file whose path is just short of the kernel's limit to a longer path.
    let folder = sum_project();
    let mut deep = folder.path("assets");
    while deep.as_os_str().len() < 3900 {
        deep.push("d".repeat(50));
    }
    let name = format!("{}.png", "f".repeat(4085 - deep.as_os_str().len()));
    folder.write(deep.join(&name), "");
    folder.run(&["mutate", "src/m.lua", "--trusted"]).exits(3).notes("cannot copy").notes(&name);
}

#[test]
fn jobs_never_meet_each_others_files() {
    let module = format!("return function() return {{ {} }} end", "true, ".repeat(60));
    let spec = "it('holds the lock', function()
        require('m')()
        for _ = 1, 20 do
          assert.is_nil((io.open('lock')))
          assert(io.open('lock', 'w')):close()
          assert(os.remove('lock'))
        end end)";
    let found = verdicts(&project(&module, spec), &["src/m.lua", "--trusted", "--jobs", "4"]);
    assert_eq!(statuses(&found, 1), ["Survived"]);
}

#[test]
fn a_file_that_one_mutant_leaves_reaches_neither_the_next_nor_the_user() {
    let module = "return function()\n  assert(io.open('lock', 'w')):close()\n  os.remove('lock')\n  return true, true, true\nend";
    let folder = project(module, "it('runs', function() assert.is_nil((io.open('lock'))) require('m')() end)");
    let found = verdicts(&folder, &["src/m.lua", "--trusted", "--jobs", "1"]);
    assert_eq!(only(&found, 3, "call-removed").status, "Survived");
    assert_eq!(statuses(&found, 4), ["Survived"]);
    assert!(!folder.path("lock").exists());
}

/// A command that is red if the last execution's change is still there. That change keeps the file's length and inode.
const REWRITES_IN_PLACE: &str =
    "grep -q + state && printf - 1<>state && grep -q 'local M' src/m.lua && ! grep -q do src/m.lua";

#[test]
fn a_change_that_keeps_a_files_length_and_date_is_undone() {
    let folder = sum_project();
    folder.write("state", "+");
    let command = format!("touch -r state date && {REWRITES_IN_PLACE} && touch -r date state");
    assert_eq!(
        statuses(&verdicts(&folder, &["src/m.lua", "--jobs", "1", "--test-command", &command]), 3),
        ["Survived"]
    );
}

#[test]
#[ignore = "needs mount namespaces"]
fn a_change_is_undone_on_a_file_system_with_coarse_dates() {
    let module = format!("local M = {{ {} }}", "1 + 1, ".repeat(12));
    let (folder, temporary) = (project(&module, ""), Folder::empty());
    folder.write("state", "+");
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--mount", "sh", "-c", "mount -t ramfs none \"$TMPDIR\" && exec \"$@\"", "sh"]);
    command.args([env!("CARGO_BIN_EXE_evalsuite"), "mutate", "src/m.lua", "--jobs", "1"]);
    command.args(["--test-command", REWRITES_IN_PLACE]).env("TMPDIR", temporary.path("")).current_dir(folder.path(""));
    assert_eq!(statuses(&verdicts_of(&mut command), 1), ["Survived"]);
}
