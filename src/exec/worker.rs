//! The embedded harnesses, seen from the tool: each job goes to a new worker process.

use std::time::Duration;

use anyhow::{Context, Result};

use super::discovery::template_folders;
use super::job::{Budget, Job, Miss, Reply, Target, Task};
use super::{OUTPUT_LIMIT, Suite, WORKER_ROLE};
use crate::process::{End, Infra, Launch};

pub(super) fn ask(suite: &Suite, target: Option<&Target>, task: Task, budget: Budget) -> Result<Reply> {
    let forks = if let Task::Split { patches, .. } = &task { patches.len() } else { 0 };
    // The worker keeps its own limits. This one ends a worker that was stopped from outside.
    let patience_s = (budget.suite_cpu_s + budget.wall_s) * 4.0 * (1 + forks) as f64 * f64::from(suite.repeats);
    let ask = || -> Result<Reply> {
        let folder = tempfile::Builder::new().prefix("evalsuite-").tempdir()?;
        let (scratch, reply) = (folder.path().join("scratch"), folder.path().join("reply"));
        std::fs::create_dir(&scratch)?;
        let mut own = suite.clone();
        for templates in [&suite.setup.path, &suite.setup.cpath] {
            own.setup
                .allow
                .read
                .extend(template_folders(&suite.root, templates).filter(|at| !at.starts_with(&suite.root)));
        }
        let job = Job { suite: own, target: target.cloned(), task, budget, scratch, reply };
        let launch = Launch {
            env: suite.environment(&job.scratch),
            stdin: postcard::to_stdvec(&job)?,
            timeout: Duration::from_secs_f64(patience_s.min(1e9)),
            output_cap: OUTPUT_LIMIT,
            ..Launch::new(vec![crate::process::own_binary(), WORKER_ROLE.into()], &suite.root)
        };
        let finished = launch.run()?;
        let output = String::from_utf8_lossy(&finished.stderr).into_owned();
        if finished.end != End::Exited(0) {
            return Ok(Err(Miss::Lost(format!("a worker ended with {:?}. {output}", finished.end))));
        }
        let mut reply: Reply = postcard::from_bytes(&std::fs::read(&job.reply)?)?;
        if let Some(first) = reply.iter_mut().flatten().next() {
            first.execution.output = output;
        }
        Ok(reply)
    };
    ask().context(Infra("cannot run a worker".to_owned()))
}
