//! The `command` harness: an external program runs the tests in a private copy of the project.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rayon::prelude::*;

use super::access::Access;
use super::execution::Red;
use super::launch::Site;
use super::printed::UsualLines;
use super::verdict::Ending;
use super::{
    Cause, Engine, Execution, Green, Halt, Judging, OUTPUT_LIMIT, Obstacle, Patch, Suite, TestId, TestResult,
    TestStatus, Traced,
};
use crate::error::{Error, OrUnmeasured, Result};
use crate::process::{End, Finished, Launch};
use crate::sys::linux::confine::Confinement;
use crate::sys::linux::signal;
use crate::sys::lua::meter::{Budget, Cost};

/// The command with each argument `{test_file}` replaced by the files.
pub(crate) fn with_files(command: &[String], files: &[PathBuf]) -> Vec<OsString> {
    let expand = |word: &String| match word.split_once("{test_file}") {
        Some((before, after)) => {
            files.iter().map(|file| [before.as_ref(), file.as_os_str(), after.as_ref()].join("".as_ref())).collect()
        }
        None => vec![word.into()],
    };
    command.iter().flat_map(expand).collect()
}

/// A file of the user's, and the text that its copy is to have.
type Replacement<'a> = (&'a Path, &'a [u8]);

enum Tried {
    Executed(Execution),
    Stopped(Obstacle),
}

pub(super) fn original(engine: &Engine, words: &[String], budget: Budget) -> Result<Execution> {
    match execute(engine, words, None, budget)? {
        Tried::Executed(execution) => Ok(execution),
        Tried::Stopped(obstacle) => Err(Error::unmeasured(obstacle.to_string())),
    }
}

/// For each patch, its ending in each repeat, up to the first obstacle.
pub(super) fn execute_patches(
    engine: &Engine,
    words: &[String],
    green: &Green,
    traced: &Traced,
    patches: &[Patch],
    judging: Judging,
) -> Result<Vec<Vec<Ending>>, Halt> {
    let targets = engine.target_files(traced.targets);
    let repeats = engine.suite.repeats as usize;
    let execute_patch = |patch: &Patch| {
        let target = &targets[patch.target];
        let text = patch.apply(&target.text);
        let mut endings: Vec<Ending> = Vec::new();
        while endings.len() < repeats && endings.iter().all(Ending::is_ok) {
            endings.push(match execute(engine, words, Some((&target.path, &text)), green.budget)? {
                Tried::Executed(execution) => Ok(reds_of(execution, green, judging)),
                Tried::Stopped(obstacle) => Err(obstacle),
            });
        }
        (judging.progress)(repeats);
        Ok(endings)
    };
    let endings: Vec<_> = patches.par_iter().with_max_len(1).map(execute_patch).collect::<Result<_>>()?;
    // What the command needs may have gone away meanwhile, which would read as kills.
    let any_red = endings.iter().flatten().flatten().any(|reds| !reds.is_empty());
    if any_red && let Some(red) = original(engine, words, green.budget)?.reds.pop() {
        return Err(Halt::Unsteady { test: red.name });
    }
    Ok(endings)
}

/// A command that exits with 0 is red all the same if it prints a failure.
fn reds_of(mut execution: Execution, green: &Green, judging: Judging) -> Vec<Red> {
    let output = std::mem::take(&mut execution.output);
    let pattern = judging.failure_pattern.filter(|_| execution.reds.is_empty());
    if let Some(line) = pattern.and_then(|pattern| green.usual_lines.new_failure(&output, pattern)) {
        let test = TestId { name: execution.tests[0].name.clone(), ..TestId::default() };
        execution.add_printed_failure(line, &test);
    }
    execution.reds
}

/// One execution, which is tried again while that may help.
fn execute(engine: &Engine, words: &[String], replacement: Option<Replacement>, budget: Budget) -> Result<Tried> {
    let name = match words {
        [shell, flag, line, ..] if shell == "sh" && flag == "-c" => line.clone(),
        _ => words.join(" "),
    };
    let mut tries = 0;
    loop {
        tries += 1;
        let finished = engine.at_site(|site| {
            if let (Some(copy), Some((file, text))) = (site.copy, replacement) {
                copy.replace(file, text).or_unmeasured("cannot plant a mutant")?;
            }
            let finished = launch(&engine.suite, words, site, budget).run();
            finished.or_unmeasured(&format!("cannot run the test command `{name}`"))
        })?;
        // A shell reports a child that was killed from outside as 128 and the signal. The tests' own code would repeat.
        if tries == 1 && matches!(finished.end, End::Exited(code) if signal::is_from_outside(code - 128)) {
            continue;
        }
        match interpret(&name, &finished, &engine.suite, budget) {
            Tried::Stopped(obstacle) if tries < obstacle.most_tries() => {}
            tried => return Ok(tried),
        }
    }
}

fn launch(suite: &Suite, words: &[String], site: &Site, budget: Budget) -> Launch {
    let access = Access::new(suite, site.copy.map(|copy| &copy.mirror), &site.scratch);
    let tests: Vec<_> =
        suite.tests.iter().map(|test| if test.is_absolute() { access.redirect(test) } else { test.clone() }).collect();
    let mut launch = Launch::new(with_files(words, &tests), &site.folder);
    launch.env = environment(suite, site, &access);
    launch.timeout = Duration::from_secs_f64(budget.wall_s);
    launch.cpu = Some(Duration::from_secs_f64(budget.cpu_s));
    launch.memory = Some(suite.setup.limits.memory_bytes());
    launch.output_cap = OUTPUT_LIMIT;
    if !suite.ambient && !suite.is_trusted() {
        // Nobody knows what a team's own runner reads, so only what is forbidden is kept from it.
        let write = access.writable.into_iter().chain([site.folder.clone(), "/dev".into()]).collect();
        launch.confinement = Some(Confinement { read: vec!["/".into()], write, deny: access.forbidden });
    }
    site.shield_originals(&mut launch);
    launch
}

/// Hands the paths and the prelude on in the variables that Lua interpreters read.
fn environment(suite: &Suite, site: &Site, access: &Access) -> Vec<(OsString, OsString)> {
    let mut environment = suite.environment(&site.folder, &site.scratch);
    let in_copy = |template: &str| match template.starts_with('/') {
        true => access.redirect(template.as_ref()).to_string_lossy().into_owned(),
        false => template.to_owned(),
    };
    for (name, lists) in [("LUA_PATH", &suite.setup.path), ("LUA_CPATH", &suite.setup.cpath)] {
        let templates: Vec<_> = lists.iter().flat_map(|list| list.split(';')).map(in_copy).collect();
        if !templates.is_empty() {
            environment.push((name.into(), format!("{};;", templates.join(";")).into()));
        }
    }
    if let Some(prelude) = &suite.setup.prelude {
        let mut setting = OsString::from("@");
        setting.push(access.redirect(prelude));
        environment.push(("LUA_INIT".into(), setting));
    }
    environment
}

/// The whole command counts as one test, called `name`.
fn interpret(name: &str, finished: &Finished, suite: &Suite, budget: Budget) -> Tried {
    let (cause, message) = match finished.end {
        End::Exited(0) => (Cause::Exit, None),
        End::Exited(code) => (Cause::Exit, Some(format!("exited with {code}"))),
        End::OutOfMemory => (Cause::Memory, Some("stopped at the limit `memory_mb`".to_owned())),
        End::OutOfCpu => {
            (Cause::Cpu, Some(format!("stopped after {:.1} s of CPU time (the limit `cpu_s`)", budget.cpu_s)))
        }
        End::Signalled(number) if !signal::is_from_outside(number) => {
            (Cause::Error, Some(format!("crashed with signal {number}")))
        }
        End::TimedOut => return Tried::Stopped(Obstacle::waiting(name)),
        End::Signalled(_) | End::Stopped => {
            return Tried::Stopped(Obstacle::Lost(format!("`{name}` was ended from outside")));
        }
    };
    let mut execution = Execution {
        files: suite.tests.iter().map(|test| test.to_string_lossy().into_owned()).collect(),
        output: finished.output(),
        printed: UsualLines::of(&finished.output()),
        cost: Cost { steps: 0, cpu_s: finished.cpu.as_secs_f64() },
        ..Execution::default()
    };
    let status = if message.is_some() { TestStatus::Failure } else { TestStatus::Success };
    let test = TestId { name: name.to_owned(), ..TestId::default() };
    execution.add(TestResult { status, name: name.to_owned(), message, place: None }, cause, &test);
    Tried::Executed(execution)
}
