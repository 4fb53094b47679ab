//! `kind: command`: any program, started in a workspace of its own.

use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::aftermath::Aftermath;
use super::run_tests::Mailbox;
use super::runner::Isolation;
use super::transcript::Reader;
use super::workspace::Workspace;
use super::{Audit, Ending, Generated, Generator, LaunchFailure, Request, Runner, TryOut, answer, isolation};
use crate::error::{Error, OrUnmeasured, Result, ensure};
use crate::files;
use crate::process::{self, End, Launch};
use crate::project::TempFolder;

/// Bytes kept of each stream. The reader sees all.
const TRANSCRIPT_LIMIT: usize = 4 << 20;
const UNPREPARED: &str = "cannot prepare the workspace";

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

pub(super) fn launch(generator: &Generator, request: &Request, generated: &mut Generated) -> Result<(), LaunchFailure> {
    let runner = generator.runner;
    runner.require_same_scripts().map_err(Error::from)?;
    let workspace = Workspace::new(generator).or_unmeasured(UNPREPARED)?;
    let mailbox = Mailbox::install(&workspace).or_unmeasured(UNPREPARED)?;
    let launch = prepare(generator, request, &workspace, &mailbox)?;

    let mut reader = Reader::new(runner.transcript, generator.skill.map(|skill| skill.name.as_str()));
    let started = process::now();
    let mut last_heard = started;
    let mut limit = None;
    let watch = |line: &[u8]| {
        last_heard = process::now();
        reader.read(line);
        limit = limit.or(limit_passed(runner, &reader.audit));
        let is_hopeless = reader.is_hopeless() || generator.mismatch(&reader.audit).is_some();
        if is_hopeless || limit.is_some() && !reader.concluded {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let try_out = || {
        let (answer, warnings) = answer::collect(generator, &workspace.root);
        let result = generator.try_out(request, &answer)?;
        let warnings: String = warnings.iter().map(|warning| format!("warning: {warning}\n")).collect();
        Ok(TryOut { text: warnings + &result.text, ..result })
    };
    let ((finished, ended), test_runs) = mailbox.serve(try_out, || (launch.run_watched(watch), process::now()));
    reader.audit.seconds = Some((ended - started).as_secs_f64());
    // What an interrupted launch has spent counts too.
    let finished = finished.inspect_err(|_| generated.audit = reader.audit.clone())?;

    let errors: &[u8] = if finished.stderr.is_empty() { b"" } else { b"\n[standard error]\n" };
    generated.transcript = [&finished.stdout, errors, &finished.stderr].concat();
    (generated.answer, reader.audit.warnings) = answer::collect(generator, &workspace.root);
    let room = workspace.check_room().or_unmeasured("the workspace's disk is full");
    generated.reply = reader.reply.clone().unwrap_or_else(|| String::from_utf8_lossy(&finished.stdout).into_owned());
    let aftermath = Aftermath {
        runner,
        finished: &finished,
        limit,
        left_nothing: generated.answer.is_empty(),
        silence: ended.saturating_duration_since(last_heard),
    };
    let failure = aftermath.judge(&mut reader);

    generated.audit = reader.audit(runner.declared_tools());
    generated.audit.test_runs = Some(test_runs);
    generated.audit.edited = Some(workspace.edited().or_unmeasured("cannot read the workspace")?);
    match generator.mismatch(&generated.audit).or(failure) {
        Some(failure) => Err(failure),
        None => Ok(room?),
    }
}

fn limit_passed(runner: &Runner, audit: &Audit) -> Option<Ending> {
    // Where a stream has no turns, each tool call is one.
    let turns = audit.turns.unwrap_or_else(|| audit.tools.iter().flatten().map(|(_, calls)| calls).sum());
    if turns > runner.max_turns {
        return Some(Ending::TurnLimit);
    }
    (runner.cost(audit)? > runner.max_cost_usd?).then_some(Ending::CostLimit)
}

fn prepare(generator: &Generator, request: &Request, workspace: &Workspace, mailbox: &Mailbox) -> Result<Launch> {
    let (runner, question) = (generator.runner, &request.code.question);
    let path = |path: &Path| path.to_string_lossy().into_owned();
    let prompt_file = workspace.home.join("prompt.md");
    std::fs::write(&prompt_file, &request.prompt).or_unmeasured(UNPREPARED)?;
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
        .transpose()
        .or_unmeasured(UNPREPARED)?;
    values.0.push(("skill", path(&skill.clone().unwrap_or_default())));
    for (place, text) in places.iter().zip(runner.files.values()) {
        files::write(place, values.fill(text)).or_unmeasured(UNPREPARED)?;
    }
    let words = runner.command.iter().chain(runner.skill_args.iter().filter(|_| skill.is_some()));
    let words = words.chain(runner.cost_args.iter().filter(|_| runner.max_cost_usd.is_some()));
    let command: Vec<_> = words.map(|word| runner.locate(word).unwrap_or_else(|| values.fill(word).into())).collect();
    let mut env = runner.environment(&workspace.home, &workspace.temp);
    env.extend(runner.set_env.iter().map(|(name, value)| (name.into(), values.fill(value).into())));
    let is_confined = runner.isolation == Isolation::Landlock;
    let shared_memory = workspace.beside("shm").or_unmeasured(UNPREPARED)?;
    let own = [&workspace.root, &workspace.home, &workspace.temp, &mailbox.0, &shared_memory].map(PathBuf::clone);
    Ok(Launch {
        env,
        stdin: runner.stdin.as_ref().map(|_| request.prompt.clone().into()).unwrap_or_default(),
        timeout: Duration::from_secs_f64(runner.timeout_s),
        mounts: is_confined
            .then(|| isolation::own_shared_memory(generator, shared_memory))
            .flatten()
            .into_iter()
            .collect(),
        confinement: is_confined.then(|| isolation::confinement(generator, &command, own.into())),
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
        let home = TempFolder::new()?;
        let command = self.version_command.iter().map(|word| self.locate(word).unwrap_or(word.into())).collect();
        let launch = Launch { env: self.environment(home.path(), home.path()), ..Launch::new(command, home.path()) };
        let finished = launch
            .run()
            .map_err(|error| error.context(format!("the runner `{}` needs its program on PATH", self.name)))?;
        let output = super::secrets::clean(self, &finished.output());
        ensure!(finished.end == End::Exited(0), "the `version_command` of `{}` failed: {output}", self.name);
        Ok(output.trim().lines().next().map(str::to_owned))
    }
}
