//! Explains an execution that was stopped: the limit, the last lines that ran, and what to check.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use bstr::ByteSlice;

use crate::exec::Cause;
use crate::exec::access::Mode;
use crate::exec::job::Job;

const LINES_SHOWN: usize = 8;
const LINE_WIDTH: usize = 120;

pub(super) fn explain(job: &Job, cause: Cause, lines: &[(&[u8], u32)]) -> String {
    let loops = "Check that the loop's condition changes, and that no mock (a fixed clock, a stub) keeps it true.";
    let limits = &job.suite.setup.limits;
    let (limit, advice) = match cause {
        Cause::Steps => (format!("Stopped after {} steps (the limit `steps`).", limits.steps), loops.to_owned()),
        Cause::Cpu => (
            format!(
                "Stopped after {} s of CPU time in one test or {} s in all (the limits `cpu_s` and `suite_cpu_s`).",
                limits.cpu_s, limits.suite_cpu_s
            ),
            format!("{loops} A pattern that backtracks or a `__gc` that never ends hangs too."),
        ),
        Cause::Memory => (
            format!("Stopped at {} MB of memory (the limit `memory_mb`).", limits.memory_mb),
            "Check for a table or string that grows without end.".to_owned(),
        ),
        Cause::Exit | Cause::Assertion | Cause::Error | Cause::Output => {
            return "os.exit was called before the suite had ended. Stub it if the code under test calls it."
                .to_owned();
        }
    };
    // Only chunks loaded from files have a name that starts with `@`, which leaves out the harness.
    let mut ran: Vec<_> = lines.iter().filter_map(|&(chunk, line)| Some((chunk.strip_prefix(b"@")?, line))).collect();
    ran.dedup();
    let ran = &ran[ran.len().saturating_sub(LINES_SHOWN)..];
    let mut text = limit + if ran.is_empty() { "\n" } else { " The last lines executed:\n" };
    for (index, &(file, line)) in ran.iter().enumerate() {
        let arrow = if index + 1 == ran.len() { "->" } else { "  " };
        text += &format!("  {arrow} {}:{line}: {}\n", file.as_bstr(), quote(job, file, line).unwrap_or_default());
    }
    text + &advice
}

fn quote(job: &Job, file: &[u8], line: u32) -> Option<String> {
    // A test names its chunks as it likes, so the name must not lead out of the sandbox.
    let path = job.access.redirect(OsStr::from_bytes(file).as_ref());
    if !path.is_file() || !job.access.allows(&path, Mode::Read) {
        return None;
    }
    let source = std::fs::read(path).ok()?;
    let text = source.lines().nth((line as usize).checked_sub(1)?)?;
    Some(text.trim().chars().take(LINE_WIDTH).collect())
}
