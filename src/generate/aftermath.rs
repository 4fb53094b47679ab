//! How a program's launch ended, and whether the service or the machine ended it.
//!
//! An error that the program reported is named by the table in `failure.rs`. This file finds the error, also where a
//! program has only its exit code and its last words to tell it with.

use std::time::Duration;

use signal_hook::consts::{SIGHUP, SIGKILL, SIGTERM};

use super::failure::{Complaint, Response};
use super::transcript::{Reader, TranscriptFormat};
use super::{Ending, LaunchFailure, Runner};
use crate::process::{End, Finished};
use crate::text;

/// `EX_TEMPFAIL`, with which a program of no known format asks to be tried again.
const TRY_AGAIN: i32 = 75;
/// Gemini CLI and Qwen Code exit with this at a turn limit of their own.
const OUT_OF_TURNS: i32 = 53;

pub(super) struct Aftermath<'a> {
    pub runner: &'a Runner,
    pub finished: &'a Finished,
    /// The limit at which evalsuite ended the program.
    pub limit: Option<Ending>,
    pub left_nothing: bool,
    /// How long standard output had been silent at the end.
    pub silence: Duration,
}

impl Aftermath<'_> {
    /// Puts the ending into the reader's audit. Gives a failure unless the answer is to be graded.
    pub(super) fn judge(&self, reader: &mut Reader) -> Option<LaunchFailure> {
        let ending = self.ending(reader);
        reader.audit.ending = ending;
        if let Some(complaint) = self.complaint(reader) {
            if complaint.response() == Response::Grade {
                reader.audit.ending = Ending::CutOff;
                reader.audit.warnings.push(complaint.to_string());
            }
            return complaint.failure();
        }
        let failure = self.unreported_failure(reader, ending);
        // Its last words may be an error or a model's prose, so they are only shown.
        if failure.is_none() && self.runner.transcript == TranscriptFormat::Text {
            let why = self.describe();
            if self.left_nothing {
                reader.audit.warnings.push(format!("the generator left no answer; {why}"));
            } else if ending != Ending::Finished && Complaint::from_words(&why).is_known() {
                reader.audit.warnings.push(format!("the answer is graded, though the service may have failed; {why}"));
            }
        }
        failure
    }

    fn ending(&self, reader: &Reader) -> Ending {
        let has_own_turn_limit = matches!(self.runner.transcript, TranscriptFormat::Gemini | TranscriptFormat::Qwen);
        match self.finished.end {
            _ if reader.audit.ending != Ending::Finished => reader.audit.ending,
            End::Exited(0) => Ending::Finished,
            End::Exited(OUT_OF_TURNS) if has_own_turn_limit => Ending::TurnLimit,
            End::Exited(code) => Ending::Exited(code),
            End::Signalled(signal) => Ending::Signalled(signal),
            End::Stopped => self.limit.unwrap_or(Ending::Stopped),
            _ => self.limit.unwrap_or(Ending::TimeLimit),
        }
    }

    /// The error that ended the launch, from the transcript's events or else from the program's last words.
    fn complaint(&self, reader: &mut Reader) -> Option<Complaint> {
        let ending = reader.audit.ending;
        if matches!(ending, Ending::TurnLimit | Ending::CostLimit) && !reader.is_hopeless() {
            return None;
        }
        if reader.complaint.is_some() {
            return reader.complaint.take();
        }
        let last_words = Complaint::from_words(&self.describe());
        let is_believed = match ending {
            // Some agents tell only on standard error that they are retrying, and there an old error stays the last.
            Ending::TimeLimit => {
                self.silence.as_secs_f64() > self.runner.timeout_s / 2.0 && last_words.status.is_some()
            }
            Ending::Exited(TRY_AGAIN | 126 | 127) => false,
            // A generator that has an answer may have ended with the output of its own tests, which can say anything.
            Ending::Exited(_) | Ending::Signalled(_) if !self.left_nothing => match self.runner.transcript {
                TranscriptFormat::Text => last_words.is_from_a_client(),
                _ => !reader.concluded && last_words.status.is_some(),
            },
            Ending::Exited(_) | Ending::Signalled(_) => !reader.concluded,
            _ => false,
        };
        Some(last_words).filter(|last_words| is_believed && last_words.is_known())
    }

    fn unreported_failure(&self, reader: &Reader, ending: Ending) -> Option<LaunchFailure> {
        let why = self.describe();
        match (ending, self.runner.transcript) {
            _ if self.left_nothing && self.errors().contains("No space left on device") => {
                Some(LaunchFailure::Transient(why))
            }
            (Ending::TimeLimit, _) if self.left_nothing && reader.is_waiting() => {
                Some(LaunchFailure::Transient("no reply within `timeout_s`".to_owned()))
            }
            (Ending::TimeLimit | Ending::TurnLimit | Ending::CostLimit | Ending::CutOff, _) => None,
            (Ending::Exited(126 | 127), _) if self.left_nothing => {
                Some(LaunchFailure::Fatal(format!("{why}; a runner's `read` can name further paths")))
            }
            (Ending::Exited(TRY_AGAIN) | Ending::Signalled(SIGKILL | SIGTERM | SIGHUP), _) => {
                Some(LaunchFailure::Transient(why))
            }
            _ if reader.concluded => None,
            // Older versions of Kiro print only text.
            (_, TranscriptFormat::Text) | (Ending::Finished, TranscriptFormat::Kiro) => None,
            _ => Complaint::from_words(&format!("the transcript has no end; {why}")).failure(),
        }
    }

    /// Standard error, or all that a program of no known format printed if it left nothing else to go by.
    fn errors(&self) -> String {
        let Finished { stdout, stderr, .. } = self.finished;
        let is_quiet = stderr.is_empty() && self.left_nothing && self.runner.transcript == TranscriptFormat::Text;
        String::from_utf8_lossy(if is_quiet { stdout } else { stderr }).into_owned()
    }

    fn describe(&self) -> String {
        let errors = self.errors();
        // A traceback indents its frames, whose names and code are no message. A line of JSON is kept.
        let is_message = |line: &&str| !line.starts_with([' ', '\t']) || line.trim_start().starts_with('"');
        let lines: Vec<_> = errors.trim().lines().filter(is_message).collect();
        let last_words = lines[lines.len().saturating_sub(3)..].join(" ");
        format!("`{}` ended with {:?}: {}", self.runner.command[0], self.finished.end, text::shorten(&last_words, 1500))
    }
}
