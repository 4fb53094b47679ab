//! `kind: command`: any program, started in a workspace of its own.

use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::run_tests::Mailbox;
use super::runner::Isolation;
use super::transcript::{Reader, Stream};
use super::workspace::Workspace;
use super::{Ending, Failure, Generated, Generator, Request, Runner, isolation};
use crate::files;
use crate::process::{End, Finished, Infra, Launch};

/// Bytes kept of each stream. The reader sees all.
const TRANSCRIPT_LIMIT: usize = 4 << 20;
/// `EX_TEMPFAIL`, with which a program of no known format asks to be tried again.
const TRY_AGAIN: i32 = 75;

struct Placeholders(Vec<(&'static str, String)>);

impl Placeholders {
    /// In one pass, so that a value is never searched for placeholders itself.
    fn fill(&self, template: &str) -> String {
        let mut pieces = template.split('{');
        let start = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(start, |text, piece| {
            let known = |(name, rest)| Some(self.0.iter().find(|(known, _)| *known == name)?.1.clone() + rest);
            text + &piece.split_once('}').and_then(known).unwrap_or_else(|| format!("{{{piece}"))
        })
    }
}

pub(super) fn launch(generator: &Generator, request: &Request, generated: &mut Generated) -> Result<()> {
    let (runner, workspace) = (generator.runner, Workspace::new(generator)?);
    let mailbox = Mailbox::install(&workspace)?;
    let launch = prepare(generator, request, &workspace, &mailbox)?;
    let mut reader = Reader::new(runner.transcript, generator.skill.map(|skill| skill.name.as_str()));
    let mut limit = None;
    let watch = |line: &[u8]| {
        reader.read(line);
        let audit = &reader.audit;
        // Where a stream has no turns, each tool call is one.
        let turns = audit.turns.unwrap_or_else(|| audit.tools.iter().flatten().map(|(_, calls)| calls).sum());
        limit = limit.or((turns > runner.max_turns).then_some(Ending::TurnLimit));
        limit = limit.or(runner
            .cost(audit)
            .zip(runner.max_cost_usd)
            .filter(|(cost, most)| cost > most)
            .map(|_| Ending::CostLimit));
        let is_hopeless = matches!(reader.failure, Some(Failure::Fatal(_))) || generator.mismatch(audit).is_some();
        if is_hopeless || limit.is_some() && !reader.concluded {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let try_out = || request.try_out.context("there are no tests to run")?(&workspace.answer());
    let (finished, test_runs) = mailbox.serve(try_out, || launch.run_watched(watch));
    let finished = finished?;
    let errors: &[u8] = if finished.stderr.is_empty() { b"" } else { b"\n[standard error]\n" };
    generated.transcript = [&finished.stdout, errors, &finished.stderr].concat();
    generated.answer = workspace.answer();
    let room = workspace.check_room();
    generated.reply = reader.reply.take().unwrap_or_else(|| String::from_utf8_lossy(&finished.stdout).into_owned());
    let ending = match finished.end {
        _ if reader.audit.ending != Ending::Finished => reader.audit.ending,
        End::Exited(0) => Ending::Finished,
        End::Exited(code) => Ending::Exited(code),
        End::Signalled(signal) => Ending::Signalled(signal),
        _ => limit.unwrap_or(Ending::TimeLimit),
    };
    let failure = generator.mismatch(&reader.audit).or_else(|| failure(runner, &reader, ending, &finished, generated));
    generated.audit = reader.audit(runner.tools.as_deref());
    let audit = &mut generated.audit;
    (audit.ending, audit.test_runs, audit.edited) = (ending, Some(test_runs), Some(workspace.edited()?));
    failure.map_or(room, |failure| Err(failure.into()))
}

/// Whether the launch shows the service's or the machine's failure, and not the generator's own work.
fn failure(
    runner: &Runner,
    reader: &Reader,
    ending: Ending,
    finished: &Finished,
    generated: &Generated,
) -> Option<Failure> {
    let is_quiet = finished.stderr.is_empty() && runner.transcript == Stream::Text;
    let errors = String::from_utf8_lossy(if is_quiet { &finished.stdout } else { &finished.stderr });
    let last: Vec<_> = errors.trim().lines().rev().take(3).collect();
    let why = format!(
        "`{}` ended with {:?}: {}",
        runner.command[0],
        finished.end,
        last.into_iter().rev().collect::<Vec<_>>().join(" ")
    );
    let left_nothing = generated.answer.is_empty();
    match ending {
        _ if matches!(reader.failure, Some(Failure::Fatal(_))) => reader.failure.clone(),
        _ if left_nothing && errors.contains("No space left on device") => Some(Failure::Transient(why)),
        Ending::TurnLimit | Ending::CostLimit | Ending::CutOff => None,
        // Time that went on waiting for the service is not the agent's.
        Ending::TimeLimit if !left_nothing => None,
        Ending::TimeLimit => reader
            .failure
            .clone()
            .or(reader.is_waiting().then(|| Failure::Transient("no reply within `timeout_s`".to_owned()))),
        _ if reader.failure.is_some() => reader.failure.clone(),
        Ending::Exited(126 | 127) if left_nothing => {
            Some(Failure::Fatal(format!("{why}; a runner's `read` can name further paths")))
        }
        Ending::Exited(TRY_AGAIN) | Ending::Signalled(libc::SIGKILL | libc::SIGTERM | libc::SIGHUP) => {
            Some(Failure::Transient(why))
        }
        _ if reader.concluded => None,
        // Older versions of Kiro print only text.
        Ending::Finished if matches!(runner.transcript, Stream::Text | Stream::Kiro) => None,
        _ if runner.transcript == Stream::Text => Failure::known(&why).filter(|_| left_nothing),
        _ => Some(Failure::of(&format!("the transcript has no end; {why}"))),
    }
}

fn prepare(generator: &Generator, request: &Request, workspace: &Workspace, mailbox: &Mailbox) -> Result<Launch> {
    let (runner, question) = (generator.runner, &request.subject.question);
    let path = |path: &Path| path.to_string_lossy().into_owned();
    let prompt_file = workspace.home.join("prompt.md");
    std::fs::write(&prompt_file, &request.prompt)?;
    let mut values = Placeholders(vec![
        ("prompt", request.prompt.clone()),
        ("prompt_file", path(&prompt_file)),
        ("test_file", path(&workspace.root.join(generator.benchset.test_file(question)))),
        ("workspace", path(&workspace.root)),
        ("home", path(&workspace.home)),
        ("mailbox", path(&mailbox.0)),
        ("question", question.id.clone()),
        ("attempt", request.name.clone()),
        ("model", generator.model.unwrap_or_default().to_owned()),
        ("max_turns", runner.max_turns.to_string()),
        ("max_cost_usd", runner.max_cost_usd.map(|most| most.to_string()).unwrap_or_default()),
    ]);
    let own = |template: &str| {
        let place = workspace.root.join(values.fill(template));
        let inside = [&workspace.root, &workspace.home].iter().any(|folder| place.starts_with(folder))
            && !place.iter().any(|part| part == "..");
        ensure!(inside, "the runner's path `{template}` must be under {{workspace}} or {{home}}");
        Ok(place)
    };
    let skills = own(runner.skill_dir.as_deref().unwrap_or("{home}/skills"))?;
    let places = runner.files.keys().map(|template| own(template)).collect::<Result<Vec<_>>>()?;
    let skill = generator
        .skill
        .map(|skill| skill.install(&skills.join(&skill.name)).map(|()| skills.join(&skill.name)))
        .transpose()?;
    values.0.push(("skill", path(&skill.clone().unwrap_or_default())));
    for (place, text) in places.iter().zip(runner.files.values()) {
        files::write(place, values.fill(text)).context(Infra("cannot prepare the workspace".to_owned()))?;
    }
    let words = runner.command.iter().chain(runner.skill_args.iter().filter(|_| skill.is_some()));
    let words = words.chain(runner.cost_args.iter().filter(|_| runner.max_cost_usd.is_some()));
    let command: Vec<_> = words.map(|word| runner.locate(word).unwrap_or_else(|| values.fill(word).into())).collect();
    let mut env = runner.environment(&workspace.home, &workspace.temp);
    env.extend(runner.set_env.iter().map(|(name, value)| (name.into(), values.fill(value).into())));
    let own: Vec<PathBuf> = [&workspace.root, &workspace.home, &workspace.temp, &mailbox.0].map(Clone::clone).into();
    Ok(Launch {
        env,
        stdin: runner.stdin.as_ref().map(|_| request.prompt.clone().into()).unwrap_or_default(),
        timeout: Duration::from_secs_f64(runner.timeout_s),
        confinement: (runner.isolation == Isolation::Landlock)
            .then(|| isolation::confinement(generator, &command, own)),
        output_cap: TRANSCRIPT_LIMIT,
        ..Launch::new(command, &workspace.root)
    })
}

impl Runner {
    /// A word that names a file relative to the runner's own, as an absolute path.
    pub(super) fn locate(&self, word: &str) -> Option<OsString> {
        let path = self.folder.join(word);
        (Path::new(word).is_relative() && word.contains(['/', '.']) && path.is_file()).then(|| path.into())
    }

    fn environment(&self, home: &Path, temp: &Path) -> Vec<(OsString, OsString)> {
        let passed = self
            .env
            .iter()
            .map(String::as_str)
            .chain(["PATH"])
            .filter_map(|name| Some((name.into(), std::env::var_os(name)?)));
        passed.chain([("HOME".into(), home.into()), ("TMPDIR".into(), temp.into())]).collect()
    }

    /// The first line that the `version_command` prints.
    pub(crate) fn version(&self) -> Result<Option<String>> {
        if self.version_command.is_empty() {
            return Ok(None);
        }
        let home = tempfile::Builder::new().prefix("evalsuite-").tempdir()?;
        let command = self.version_command.iter().map(|word| self.locate(word).unwrap_or(word.into())).collect();
        let launch = Launch { env: self.environment(home.path(), home.path()), ..Launch::new(command, home.path()) };
        let finished = launch.run().with_context(|| format!("the runner `{}` needs its program on PATH", self.name))?;
        let output = super::secrets::clean(self, &finished.output());
        ensure!(finished.end == End::Exited(0), "the `version_command` of `{}` failed: {output}", self.name);
        Ok(output.trim().lines().next().map(str::to_owned))
    }
}
