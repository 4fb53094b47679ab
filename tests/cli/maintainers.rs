//! What a maintainer steers `mutate` with: its settings, choices of mutants, resuming, and how survivors are shown.

use std::process::{Command, Stdio};
use std::time::Duration;

use crate::common::{Folder, Output};
use crate::mutants::{in_report, project, sum_project, verdicts};

/// Its tests kill some mutants of `M.fee`, and never call `M.unused`.
fn shop() -> Folder {
    let module = "local M = {}\nfunction M.fee(n)\n  need(n >= 0)\n  if n > 100 then return 0 end\n  return n % 7\nend\n\
                  function M.unused(a, b)\n  return a < b and a + 1\nend\nreturn M\n";
    project(module, "_G.need = function() end it('charges', function() assert.equal(3, require('m').fee(10)) end)")
}

/// The lines of `--list`.
fn listed(folder: &Folder, arguments: &[&str]) -> Vec<String> {
    folder.run(&[&["mutate", "--list"], arguments].concat()).exits(0).stdout.lines().map(str::to_owned).collect()
}

fn id_in(line: &str) -> &str {
    line.rsplit('[').next().unwrap().trim_end_matches(']')
}

#[test]
fn the_file_gives_the_options_that_the_command_line_does_not() {
    let folder = shop();
    folder.write("tools/build.lua", "return 1 + 1").write("checks/a_spec.lua", folder.read("spec/m_spec.lua"));
    folder.write("spec/m_spec.lua", "it('is red', error)");
    let settings = "\u{feff}format: 1\r\npaths: [src]\r\ntests: checks\r\nignore_calls: [need]\r\nmin-kill-rate: 90\r\n\
                    limit: {cpu_s: 20}\r\ntrusted: false\r\nharness: spec\r\njson: out.json\r\n";
    folder.write(".evalsuite.yaml", settings).run(&["mutate", "--every-red"]).exits(1).notes("floor of 90%");
    assert!(in_report(&folder.json("out.json")).iter().all(|mutant| mutant.file == "src/m.lua" && mutant.line != 3));
    folder.run(&["mutate", "--min-kill-rate", "1"]).exits(0);
    folder.run(&["test"]).exits(0).says("1 success");
    folder.run(&["test", "spec"]).exits(1);
    folder.run(&["test", "--no-config"]).exits(1);
    folder.run(&["test", "--test-command", "true"]).exits(0);
    assert!(listed(&folder, &["tools"]).iter().all(|line| line.starts_with("tools/build.lua")));
    folder.run(&["mutate", "--help"]).exits(0).says("--in-diff");
    folder.write(".evalsuite.yaml", "# Nothing yet.\n").run(&["mutate", "--list"]).exits(0);
}

#[test]
fn a_mistake_in_the_file_is_refused_by_name() {
    let folder = sum_project();
    for (settings, cause) in [
        ("exclud: [a]", "did you mean `exclude`"),
        ("trusted: please", "`trusted` is true or false"),
        ("repeats: many", "--repeats"),
        ("tests: [[a]]", "`tests` takes"),
        ("format: 2", "format 1"),
    ] {
        folder.write(".evalsuite.yaml", settings).run(&["mutate"]).exits(2).notes(cause).notes(".evalsuite.yaml");
    }
}

#[test]
fn exclude_takes_a_name_at_any_depth_and_a_path_from_the_root() {
    let folder = sum_project();
    for file in ["src/vendor/json.lua", "src/item_data.lua", "src/deep/npc_data.lua"] {
        folder.write(file, "return x + y");
    }
    let files = |globs: &[&str]| {
        let arguments: Vec<_> = globs.iter().flat_map(|glob| ["--exclude", glob]).collect();
        let mut files: Vec<_> =
            listed(&folder, &arguments).iter().map(|line| line.split(':').next().unwrap().to_owned()).collect();
        files.dedup();
        files
    };
    assert_eq!(files(&["vendor/", "*_data.lua"]), ["src/m.lua"]);
    assert_eq!(files(&["./src/vendor/**", "src/*_data.lua"]), ["src/deep/npc_data.lua", "src/m.lua"]);
    folder.run(&["mutate", "--exclude", "[a"]).exits(2).notes("--exclude");
}

#[test]
fn list_runs_no_test_and_each_of_its_ids_reruns_one_mutant() {
    let folder = shop();
    let all = verdicts(&folder, &[]);
    let lines = listed(&folder, &[]);
    assert_eq!(lines.len(), all.len());
    for (line, mutant) in lines.iter().zip(&all) {
        assert_eq!(verdicts(&folder, &["--mutant", id_in(line)]), std::slice::from_ref(mutant));
    }
    let killed = &lines[all.iter().position(|mutant| mutant.status == "Killed").unwrap()];
    folder.run(&["mutate", "--mutant", &format!("src/m.lua:{}", id_in(killed))]).exits(0).says("killed by `charges`");
    folder.run(&["mutate", "--mutant", "m-0000000000"]).exits(2).notes("no mutant `m-0000000000`");
    assert_eq!(listed(folder.write("spec/m_spec.lua", "it('is red', error)"), &[]), lines);
}

#[test]
fn the_shards_share_the_mutants_out() {
    let folder = shop();
    folder.write("src/unloaded.lua", "return x + y");
    let show = |arguments: &[&str]| verdicts(&folder, arguments).into_iter().map(|mutant| format!("{mutant:?}"));
    let mut whole: Vec<_> = show(&[]).collect();
    let mut parts: Vec<_> = ["1/3", "2/3", "3/3"].iter().flat_map(|shard| show(&["--shard", shard])).collect();
    whole.sort();
    parts.sort();
    assert_eq!(parts, whole);
    assert_eq!(listed(&folder, &["--shard", "1/3"]).len(), whole.len().div_ceil(3));
    folder.run(&["mutate", "--shard", "0/3"]).exits(2).notes("I from 1 to N");
}

#[test]
fn survivors_are_grouped_by_function_and_an_uncovered_function_is_one_line() {
    let output =
        shop().run(&["mutate", "--ignore-calls", "need"]).exits(0).says("src/m.lua:2: M.fee: ").says("n >= 100");
    let about_unused: Vec<_> =
        output.stdout.lines().filter(|line| line.contains("unused") || line.contains("a < b")).collect();
    assert_eq!(about_unused.len(), 1, "{}", output.stdout);
    assert!(about_unused[0].starts_with("src/m.lua:7: M.unused: no coverage") && !output.stdout.contains("need("));
}

#[test]
fn over_50_survivors_are_a_line_each() {
    let lines_for = |survivors: usize| {
        let module = format!("return {{\n{}}}", "  true,\n".repeat(survivors));
        project(&module, "it('loads', function() require('m') end)").run(&["mutate", "--repeats", "1"]).exits(0).stdout
    };
    let (diffs, brief) = (lines_for(50), lines_for(51));
    assert_eq!(diffs.lines().filter(|line| line.trim() == "+ false,").count(), 50, "{diffs}");
    assert_eq!(brief.lines().filter(|line| line.ends_with("] `true` -> `false`")).count(), 51, "{brief}");
    assert!(brief.lines().count() < 65, "{brief}");
}

#[test]
fn annotations_name_lines_by_their_path_in_the_repository() {
    let (repository, shop) = (Folder::empty(), shop());
    repository
        .write(".git/HEAD", "")
        .write("a, b/src/m.lua", shop.read("src/m.lua").replace("then return 0", "then return n % 2"));
    repository.write("a, b/spec/m_spec.lua", shop.read("spec/m_spec.lua"));
    let mut mutate = repository.command(&["mutate", "--annotations"]);
    Output::from(mutate.current_dir(repository.path("a, b")).output().unwrap())
        .exits(0)
        .says("::warning file=a%2C b/src/m.lua,line=4,title=comparison-boundary survived::- if n > 100 then return n %25 2 end%0A+ if n >= 100")
        .says("::warning file=a%2C b/src/m.lua,line=7,title=No coverage::M.unused");
}

/// A project of 20 mutants, 6 of which die. While the file `slow` exists, its test takes so long that a round has only
/// 16 mutants, and never ends on the last one.
struct SlowProject {
    folder: Folder,
    outside: Folder,
}

impl SlowProject {
    fn new() -> Self {
        let module: String = (1..=20).map(|n| format!("M[#M + 1] = {}\n", n % 2 == 0)).collect();
        let spec = "it('waits', function()
            while io.open(os.getenv('GATE')) do
              require('busted').sleep(0.13)
              if require('m')[20] then break end
            end
            for n = 1, 6 do assert.equal(n % 2 == 0, require('m')[n]) end end)";
        Self { folder: project(&format!("local M = {{}}\n{module}return M"), spec), outside: Folder::empty() }
    }

    fn mutate(&self, flags: &[&str]) -> Command {
        let mut command = self.folder.command(&["mutate", "--operators", "boolean-flipped", "--trusted"]);
        command.args(["--repeats", "1", "--jobs", "1", "--json", "out.json"]).args(flags);
        command.env("XDG_CACHE_HOME", self.outside.path("cache")).env("GATE", self.outside.path("slow"));
        command
    }

    /// Sends the signal once the first verdicts are stored.
    fn interrupt(&self, signal: &str) -> Output {
        self.outside.write("slow", "");
        let mut command = self.mutate(&["--min-kill-rate", "0"]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        while self.stored() == 0 && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(20));
        }
        assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap().success());
        let output = child.wait_with_output().unwrap();
        std::fs::remove_file(self.outside.path("slow")).unwrap();
        output.into()
    }

    fn stored(&self) -> usize {
        let entries = self.outside.path("cache/evalsuite/mutate").read_dir().into_iter().flatten().flatten();
        entries.filter(|entry| entry.path().extension().is_some_and(|ending| ending == "json")).count()
    }

    fn finish(&self, flags: &[&str]) -> Output {
        Output::from(self.mutate(flags).output().unwrap()).exits(0)
    }
}

#[test]
fn an_interruption_reports_the_verdicts_so_far_and_resume_completes_them() {
    let slow = SlowProject::new();
    slow.interrupt("TERM").exits(3).says("more to go").notes("--resume");
    let partial = in_report(&slow.folder.json("out.json"));
    let judged = partial.iter().filter(|mutant| mutant.status != "Pending").count();
    assert_eq!((partial.len(), judged), (20, 16));

    slow.finish(&["--resume"]).notes("Going on from 16 stored").says("6 of 20 mutants killed");
    let resumed = slow.folder.read("out.json");
    assert_eq!(slow.stored(), 0);
    slow.finish(&["--resume"]).notes("starting anew");
    assert_eq!(slow.folder.read("out.json"), resumed);
}

#[test]
fn resume_starts_anew_once_a_test_has_changed() {
    let slow = SlowProject::new();
    slow.interrupt("INT").exits(3);
    slow.folder.edit("spec/m_spec.lua", "n = 1, 6", "n = 9, 12");
    slow.finish(&["--resume"]).notes("spec/m_spec.lua has changed").says("4 of 20 mutants killed");
}

#[test]
fn resume_starts_anew_once_a_file_of_expected_output_has_changed() {
    for (file, before) in [("spec/expected.out", "1"), ("spec/expected.log", "1"), ("spec/expected.txt", "")] {
        let slow = SlowProject::new();
        slow.folder.write(file, before);
        slow.interrupt("INT").exits(3);
        slow.folder.write(file, "2");
        slow.finish(&["--resume"]).notes(&format!("{file} has changed"));
    }
}
