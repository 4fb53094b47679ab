//! Starts a Lua state, and gives `boot.lua` the table `host`, whose functions reach the worker.

use std::cell::Cell;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use mlua::{Function, Lua, LuaString, MultiValue, Result, Table, Value};
use walkdir::WalkDir;

use super::event::{self, Event};
use super::scripts::SCRIPT_DONE;
use super::session::Session;
use crate::exec::access::Mode;
use crate::exec::job::{NoResult, Task};
use crate::exec::target::Mark;
use crate::exec::trace::{Hazard, Note, TargetNote};
use crate::exec::{BustedOption, Suite, Survey, TestResult, TestStatus};
use crate::project::roles;
use crate::source::Dialect;
use crate::sys::linux::fork;
use crate::sys::lua::{self, finalizers, heap, marks};

/// In bytes; longer names and messages are cut.
const TEXT_LIMIT: usize = 8 << 10;
/// In bytes; a longer string is not observed as a value.
const LONGEST_LITERAL: usize = 40;

/// Runs the `spec` harness to the suite's end, or else one script.
pub(super) fn run(session: &'static Session, script: Option<&Path>) -> ! {
    let suite = &session.job.suite;
    let seed = suite.seed_of(session.repeat);
    let lua = lua::open(seed, suite.setup.limits.memory_bytes() as usize);
    let lua = lua.unwrap_or_else(|error| event::give_up(error.into()));
    let boot = || {
        let host = Host { lua, table: lua.create_table()?, session };
        host.add_progress()?;
        host.add_endings()?;
        host.add_loading()?;
        host.add_files()?;
        host.add_hazards()?;
        if let Task::Trace { marks, .. } = &session.job.work.task {
            watch_marks(lua, session, marks)?;
        }
        lua.load(session.job.library["boot"].as_slice()).call::<()>((host.table, config(lua, session, seed, script)?))
    };
    match boot() {
        Ok(()) => session.finish(),
        Err(error) => event::give_up(NoResult::lost(format!("the harness failed: {error}"))),
    }
}

fn config(lua: &Lua, session: &Session, seed: u32, script: Option<&Path>) -> Result<Table> {
    let suite = &session.job.suite;
    let joined = |templates: &[String]| Some(templates.join(";")).filter(|joined| !joined.is_empty());
    let config = lua.create_table()?;
    config.set("script", script)?;
    // A script has no use for the other paths, of which there may be thousands.
    config.set("paths", if script.is_some() { &[] } else { suite.tests.as_slice() })?;
    config.set("lpath", joined(&suite.setup.path))?;
    config.set("cpath", joined(&suite.setup.cpath))?;
    config.set("installed", suite.ambient)?;
    config.set("machine", std::env::consts::ARCH)?;
    config.set("prelude", suite.setup.prelude.as_deref())?;
    config.set("seed", seed)?;
    config.set("memory_mb", suite.setup.limits.memory_mb)?;
    config.set("programs", suite.setup.allow.programs)?;
    config.set("internals", suite.setup.allow.internals)?;
    config.set("tracing", matches!(session.job.work.task, Task::Trace { .. }))?;
    config.set("observing", matches!(session.job.work.task, Task::Observe(_)))?;
    config.set("surveying", matches!(session.job.work.task, Task::Survey))?;
    config.set("interpreter", interpreter(suite))?;
    config.set("config_file", suite.selection.config_file.as_deref())?;
    config.set("task", suite.selection.task.as_deref())?;
    let options = lua.create_table()?;
    for (key, option) in &suite.selection.options {
        match option {
            BustedOption::Flag(flag) => options.set(key.as_str(), *flag)?,
            BustedOption::Text(text) => options.set(key.as_str(), text.as_str())?,
            BustedOption::List(list) => options.set(key.as_str(), list.as_slice())?,
        }
    }
    config.set("options", options)?;
    Ok(config)
}

/// What tests find in `arg[-1]`. Those that may start programs get an installed interpreter of this dialect.
fn interpreter(suite: &Suite) -> PathBuf {
    let installed = suite.setup.allow.programs.then(|| Dialect::OWN.interpreter());
    installed.flatten().unwrap_or("lua".into())
}

fn text(string: &LuaString) -> String {
    let bytes = string.as_bytes();
    String::from_utf8_lossy(&bytes[..bytes.len().min(TEXT_LIMIT)]).into_owned()
}

/// The Lua source of a number, a boolean, or a short string that reads the same in every encoding.
fn literal(value: &Value) -> Option<String> {
    let is_plain = |byte: &u8| matches!(byte, b' '..=b'~') && !b"\"\\".contains(byte);
    match value {
        Value::Boolean(value) => Some(value.to_string()),
        Value::Integer(value) if *value != mlua::Integer::MIN => Some(value.to_string()),
        Value::Number(value) if value.is_finite() => Some(format!("{value:?}")),
        Value::String(value) if value.as_bytes().len() <= LONGEST_LITERAL && value.as_bytes().iter().all(is_plain) => {
            Some(format!("\"{}\"", text(value)))
        }
        _ => None,
    }
}

/// As C sees it, which is up to the first NUL.
fn path(string: &LuaString) -> PathBuf {
    OsStr::from_bytes(string.as_bytes().split(|&byte| byte == 0).next().unwrap_or_default()).into()
}

/// `src/exec/lua/host.lua` describes each function for the Lua side.
struct Host {
    lua: &'static Lua,
    table: Table,
    session: &'static Session,
}

impl Host {
    fn add<A: mlua::FromLuaMulti, R: mlua::IntoLuaMulti>(
        &self,
        name: &str,
        function: impl Fn(&'static Session, &Lua, A) -> Result<R> + 'static,
    ) -> Result<()> {
        let session = self.session;
        self.table.set(name, self.lua.create_function(move |lua, arguments| function(session, lua, arguments))?)
    }

    fn add_progress(&self) -> Result<()> {
        self.add("begin_file", |session, lua, (name, root): (LuaString, Value)| {
            session.begin_file(&text(&name), Some((lua, &root)));
            Ok(())
        })?;
        self.add("begin", |session, lua, (name, occurrence): (LuaString, u32)| {
            Ok(session.begin(Some(lua), &text(&name), occurrence))
        })?;
        type Report = (LuaString, LuaString, Option<LuaString>, Option<LuaString>);
        self.add("report", |session, _, (status, name, message, place): Report| {
            let status = match &*status.as_bytes() {
                b"success" => TestStatus::Success,
                b"failure" => TestStatus::Failure,
                b"pending" => TestStatus::Pending,
                _ => TestStatus::Error,
            };
            session.report(status, || TestResult {
                status,
                name: text(&name),
                message: message.as_ref().map(text),
                place: place.as_ref().map(text),
            });
            Ok(())
        })?;
        self.add("observe", |session, _, (target, index, value): (usize, u32, Value)| {
            // The tool's folders have other names in each execution, so such a literal could only break a mutant.
            let literal = literal(&value).filter(|literal| !session.job.access.is_named_in(literal));
            session.observations.borrow_mut().entry(target).or_default().add(index, literal, 1);
            Ok(())
        })?;
        self.add("skips_messages", |session, _, ()| {
            let skips_messages = session.is_branch() && session.batch().is_some_and(|batch| batch.skips_messages);
            Ok((skips_messages, session.wants_every_red()))
        })
    }

    fn add_endings(&self) -> Result<()> {
        self.add("refuse_suite", |_, _, why: LuaString| -> Result<()> {
            event::give_up(NoResult::BadSuite(text(&why)))
        })?;
        self.add("exit", |session, _, ()| -> Result<()> {
            session.flush();
            event::end(&Event::Exited)
        })?;
        self.add("end_survey", |session, _, (files, templates): (Vec<LuaString>, LuaString)| -> Result<()> {
            let templates = templates.to_string_lossy();
            event::record(&Event::Surveyed(Survey { files: files.iter().map(path).collect(), templates }));
            session.finish()
        })?;
        self.add("close_state", |_, _, ()| -> Result<()> { lua::close_and_exit(1) })?;
        self.add("end_script", |session, _, ()| -> Result<()> {
            session.flush();
            fork::exit(SCRIPT_DONE)
        })
    }

    fn add_loading(&self) -> Result<()> {
        self.add("library", |session, lua, name: String| {
            session.job.library.get(&name).map(|code| lua.load(code.as_slice()).into_function()).transpose()
        })?;
        self.add("load_target", |session, lua, (file, chunk): (LuaString, LuaString)| {
            let target = session.targets.index_of(&path(&file));
            target.map(|target| session.load_target(lua, target, &chunk.as_bytes())).transpose()
        })?;
        self.add("note_module", |session, _, (module, file): (LuaString, LuaString)| {
            for target in session.targets.namesakes(&text(&module), &path(&file)) {
                session.note(Note::Target(target, TargetNote::Namesake(path(&file))));
            }
            Ok(())
        })?;
        self.add("has_read_target", |session, _, ()| Ok(session.targets.is_any_read()))?;
        type Compile = (Function, LuaString, LuaString, MultiValue);
        self.add("compile_as_target", |session, lua, (compile, text, chunk, rest): Compile| {
            heap::as_code(|| {
                let text = match session.transplant(&text.as_bytes(), &chunk.as_bytes()) {
                    Some(changed) => lua.create_string(changed)?,
                    None => text,
                };
                compile.call::<MultiValue>((text, chunk, rest))
            })
        })
    }

    fn add_files(&self) -> Result<()> {
        let access = &self.session.job.access;
        self.table.set("scratch", access.scratch.as_path())?;
        self.add("redirect", |_, _, file: LuaString| Ok(access.redirect(&path(&file))))?;
        self.add("may_read", |_, _, file: LuaString| Ok(access.allows(&path(&file), Mode::Read)))?;
        self.add("use_file", |session, _, (file, writes): (LuaString, bool)| {
            let file = access.redirect(&path(&file));
            let is_allowed = access.allows(&file, if writes { Mode::Write } else { Mode::Read });
            if is_allowed {
                session.use_file(&file, writes);
            }
            Ok(is_allowed.then_some(file))
        })?;
        // Native code can do anything, so it must not be a file that a test wrote or that an answer brought.
        self.add("is_library", |_, _, file: LuaString| {
            let real = path(&file).canonicalize().unwrap_or_default();
            let is_read_only = access.allows(&real, Mode::Read) && !access.allows(&real, Mode::Write);
            Ok(is_read_only && real.extension().is_some_and(|ending| ending != "lua"))
        })?;
        self.add("list", |_, _, root: LuaString| Ok(list(&path(&root), &access.redirect(&path(&root)))))?;
        self.add("refused", |session, _, (grant, message): (LuaString, LuaString)| {
            session.refuse(&text(&grant), &text(&message));
            Ok(())
        })
    }

    fn add_hazards(&self) -> Result<()> {
        for (name, hazard) in [
            ("note_clock", Hazard::Clock),
            ("note_lasting", Hazard::Lasting),
            ("note_finalizer", Hazard::Finalizer),
            ("note_foreign_code", Hazard::ForeignCode),
        ] {
            self.add(name, move |session, _, ()| {
                session.meet_hazard(hazard);
                Ok(())
            })?;
        }
        self.add("watch_finalizers", |_, lua, (real, watcher)| finalizers::watch(lua, real, watcher))?;
        self.add("wall_clock", |session, _, ()| {
            session.meet_hazard(Hazard::Clock);
            Ok(UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64())
        })?;
        self.add("sleep", |_, _, seconds: f64| {
            std::thread::sleep(Duration::try_from_secs_f64(seconds).unwrap_or_default());
            Ok(())
        })?;
        self.add("inherited_cpu_s", |session, _, ()| Ok(session.inherited_cpu.get().as_secs_f64()))?;
        self.add("count_memory_kb", |session, _, ()| {
            session.meet_hazard(Hazard::Passing);
            Ok(heap::data_bytes() as f64 / 1024.0)
        })
    }
}

/// The files in `folder` and below it, in order, by their paths under `shown_as`. `None` if it does not exist.
fn list(shown_as: &Path, folder: &Path) -> Option<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).into_iter().filter_entry(roles::is_visible).flatten() {
        if entry.file_type().is_file() {
            let mut shown = shown_as.to_owned();
            shown.extend(entry.path().strip_prefix(folder).ok()?);
            files.push(shown);
        }
    }
    files.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    folder.exists().then_some(files)
}

/// Notes the first time that each mark runs in each test file.
fn watch_marks(lua: &Lua, session: &'static Session, marks: &'static [Mark]) -> Result<()> {
    let last_files = vec![Cell::new(None); marks.len()];
    let in_coroutine = vec![Cell::new(false); session.job.work.targets.len()];
    marks::watch(lua, move |index, thread| {
        let Some(&mark) = marks.get(index) else { return };
        let (Mark::Line { target, .. } | Mark::Entry { target }) = mark;
        if thread.is_coroutine() && !in_coroutine[target].replace(true) {
            session.note(Note::Target(target, TargetNote::RanInCoroutine));
        }
        let file = Some(session.file_number());
        if last_files[index].get() == file {
            return;
        }
        // A call that the file makes as it loads is not the tests' doing.
        let is_loading =
            |frame: &lua::Frame| frame.is_main_chunk && session.targets.chunks(target).contains(&frame.chunk);
        let note = match mark {
            Mark::Line { line, .. } => TargetNote::Line(line),
            Mark::Entry { .. } if thread.stack().iter().any(is_loading) => return,
            Mark::Entry { .. } => TargetNote::Entered,
        };
        last_files[index].set(file);
        session.note(Note::Target(target, note));
    })
}
