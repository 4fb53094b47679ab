//! Starts a Lua state, and gives `boot.lua` the functions through which it reaches the worker.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use mlua::{Function, Lua, LuaString, Result, Table};
use walkdir::WalkDir;

use super::event::Event;
use super::raw::{child, heap, swap};
use super::stream::{Stream, miss};
use crate::exec::job::{Miss, Task};
use crate::exec::{Cause, Harness, Status, TestResult};

/// In bytes; longer names and messages are cut.
const TEXT_LIMIT: usize = 8 << 10;

/// Runs the suite to its end. Under the `script` harness that is from file `index` on, each in a state of its own.
pub(super) fn run(stream: &'static Stream, index: usize) -> ! {
    let suite = &stream.job().suite;
    if suite.setup.harness == Harness::Script && index == suite.tests.len() {
        stream.finish();
    }
    let lua = heap::new_state(stream.seed, suite.setup.limits.memory_bytes() as usize).unwrap_or_else(|e| miss(e));
    let boot = || {
        let host = lua.create_table()?;
        add_reporting(lua, &host, stream, index)?;
        add_loading(lua, &host, stream)?;
        add_files(lua, &host, stream)?;
        lua.load(&stream.prepared.library["boot"]).call::<()>((host, config(lua, stream, index)?))
    };
    match boot() {
        Ok(()) => stream.finish(),
        Err(error) => miss(Miss::Lost(format!("the harness failed: {error}"))),
    }
}

fn config(lua: &Lua, stream: &Stream, index: usize) -> Result<Table> {
    let suite = &stream.job().suite;
    let (setup, selection, config) = (&suite.setup, &suite.selection, lua.create_table()?);
    let joined = |templates: &[String]| Some(templates.join(";")).filter(|joined| !joined.is_empty());
    config.set("paths", suite.tests.as_slice())?;
    config.set("script", suite.tests.get(index).filter(|_| setup.harness == Harness::Script).map(PathBuf::as_path))?;
    config.set("lpath", joined(&setup.path))?;
    config.set("cpath", joined(&setup.cpath))?;
    config.set("installed", suite.ambient)?;
    config.set("machine", std::env::consts::ARCH)?;
    config.set("prelude", setup.prelude.as_deref())?;
    config.set("seed", stream.seed)?;
    config.set("programs", setup.allow.programs)?;
    config.set("internals", setup.allow.internals)?;
    config.set("tracing", matches!(stream.job().task, Task::Trace(_)))?;
    config.set("swaps", swap::SUPPORTED)?;
    config.set("task", selection.task.as_deref())?;
    config.set("tags", selection.tags.as_slice())?;
    config.set("exclude_tags", selection.exclude_tags.as_slice())?;
    config.set("filter", selection.filter.as_slice())?;
    config.set("filter_out", selection.filter_out.as_slice())?;
    Ok(config)
}

fn cut(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.len().min(TEXT_LIMIT)]
}

fn text(string: &LuaString) -> String {
    String::from_utf8_lossy(cut(&string.as_bytes())).into_owned()
}

/// As C sees it, which is up to the first NUL.
fn path(string: &LuaString) -> PathBuf {
    OsStr::from_bytes(string.as_bytes().split(|&byte| byte == 0).next().unwrap_or_default()).into()
}

fn add_reporting(lua: &Lua, host: &Table, stream: &'static Stream, index: usize) -> Result<()> {
    host.set("begin", lua.create_function(|_, name: LuaString| Ok(stream.begin(cut(&name.as_bytes()))))?)?;
    let file = |_: &Lua, name: LuaString| {
        child::record(&Event::File(&name.as_bytes()));
        Ok(())
    };
    host.set("file", lua.create_function(file)?)?;
    let report = |_: &Lua, (status, name, message, place): (LuaString, LuaString, Option<_>, Option<_>)| {
        let status = match &*status.as_bytes() {
            b"success" => Status::Success,
            b"failure" => Status::Failure,
            b"pending" => Status::Pending,
            _ => Status::Error,
        };
        let optional = |string: Option<LuaString>| string.as_ref().map(text);
        let result = || TestResult { status, name: text(&name), message: optional(message), place: optional(place) };
        stream.report(status, result);
        Ok(())
    };
    host.set("report", lua.create_function(report)?)?;
    host.set("is_mutant", lua.create_function(|_, ()| Ok(stream.patch.get().is_some()))?)?;
    host.set("refuse", lua.create_function(|_, why: LuaString| -> Result<()> { miss(Miss::Refused(text(&why))) })?)?;
    let exit = |_: &Lua, ()| -> Result<()> {
        child::flush();
        child::end(&Event::Stopped(Cause::Exit))
    };
    host.set("exit", lua.create_function(exit)?)?;
    host.set("next_script", lua.create_function(move |_, ()| -> Result<()> { run(stream, index + 1) })?)
}

fn add_loading(lua: &Lua, host: &Table, stream: &'static Stream) -> Result<()> {
    let (prepared, job) = (stream.prepared, stream.job());
    let library =
        |lua: &Lua, name: String| prepared.library.get(&name).map(|code| lua.load(code).into_function()).transpose();
    host.set("library", lua.create_function(library)?)?;

    let identity = |path: &Path| path.metadata().ok().map(|found| (found.dev(), found.ino()));
    let wanted = job.target.as_ref().and_then(|target| identity(&target.file));
    // With a `module`, it notes a file that was found for a name which fits the target too.
    let is_target = move |_: &Lua, (name, module): (LuaString, Option<LuaString>)| {
        let (path, Some(target)) = (path(&name), &job.target) else { return Ok(false) };
        let found = identity(&path);
        let fits = |module: LuaString| {
            let name = text(&module).replace('.', "/");
            [format!("{name}.lua"), format!("{name}/init.lua")].iter().any(|file| target.file.ends_with(file))
        };
        if found.is_some() && found != wanted && module.is_some_and(fits) {
            stream.load_namesake(&path);
        }
        Ok(found.is_some() && found == wanted)
    };
    host.set("is_target", lua.create_function(is_target)?)?;

    // Gives the target as this execution is to see it, as bytecode or else as text. A swap may get one function.
    let target = move |lua: &Lua, (chunk, to_swap): (LuaString, bool)| {
        stream.load(&chunk.as_bytes());
        let original = job.target.as_ref().map_or(&[][..], |target| &target.bytes);
        let (Some(patch), Task::Split { patches, chunk: expected }) = (stream.patch.get(), &job.task) else {
            return Ok((None, Some(lua.create_string(original)?), None));
        };
        let part = patches[patch].0.excerpt.as_ref().map(|&(index, _)| index);
        match prepared.patched[patch].as_ref().filter(|_| chunk == *expected && (to_swap || part.is_none())) {
            Some(code) => Ok((Some(lua.load(code).into_function()?), None, part)),
            None => Ok((None, Some(lua.create_string(patches[patch].0.apply(original))?), None)),
        }
    };
    host.set("target", lua.create_function(target)?)?;

    let swap = |_: &Lua, (loaded, mutant, part): (Function, Option<Function>, _)| {
        if mutant.is_some_and(|mutant| swap::swap(loaded, mutant, part)) { Ok(()) } else { miss(Miss::Unsplittable) }
    };
    host.set("swap", lua.create_function(swap)?)?;
    let notes: [(_, fn(&Stream)); 3] =
        [("touch", Stream::touch), ("chance", Stream::take_a_chance), ("finalizer", Stream::add_finalizer)];
    for (name, note) in notes {
        let tell = move |_: &Lua, ()| {
            note(stream);
            Ok(())
        };
        host.set(name, lua.create_function(tell)?)?;
    }
    Ok(())
}

fn add_files(lua: &Lua, host: &Table, stream: &'static Stream) -> Result<()> {
    let job = stream.job();
    host.set("may", lua.create_function(|_, (name, write): (LuaString, bool)| Ok(job.may(&path(&name), write)))?)?;
    // Native code can do anything, so it must not be a file that a test wrote or that an answer brought.
    let is_library = |_: &Lua, name: LuaString| {
        let real = path(&name).canonicalize().unwrap_or_default();
        Ok(job.may(&real, false) && !job.may(&real, true) && real.extension().is_some_and(|end| end != "lua"))
    };
    host.set("is_library", lua.create_function(is_library)?)?;
    host.set("scratch", job.scratch.as_path())?;
    let list = |_: &Lua, name: LuaString| {
        let visible = |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_bytes().starts_with(b".");
        let entries = WalkDir::new(path(&name)).follow_links(true).into_iter().filter_entry(visible).flatten();
        let mut files: Vec<_> = entries.filter(|entry| entry.file_type().is_file()).map(|e| e.into_path()).collect();
        files.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        Ok(path(&name).exists().then_some(files))
    };
    host.set("list", lua.create_function(list)?)
}
