//! The attempts that did not end by the generator's own choice. They are scored as they stand, so a run says how many.

use serde::Serialize;

use super::Run;
use crate::generate::Ending;
use crate::text::count;

/// How many of a run's scored attempts ended in each way.
#[derive(Serialize)]
pub(crate) struct CutShort {
    time_limit: usize,
    turn_limit: usize,
    cost_limit: usize,
    cut_off: usize,
}

impl Run {
    pub(crate) fn cut_short(&self) -> CutShort {
        let measured = self.attempts.iter().filter(|attempt| attempt.score().is_some());
        let ended = |ending| measured.clone().filter(|attempt| attempt.audit.ending == ending).count();
        CutShort {
            time_limit: ended(Ending::TimeLimit),
            turn_limit: ended(Ending::TurnLimit),
            cost_limit: ended(Ending::CostLimit),
            cut_off: ended(Ending::CutOff),
        }
    }

    /// A sentence for each way in which answers may be less than their generator would have made them.
    pub(crate) fn ending_warnings(&self) -> Vec<String> {
        let CutShort { time_limit, turn_limit, cost_limit, cut_off } = self.cut_short();
        let endings = [
            (time_limit, "ended at the time limit"),
            (turn_limit, "ended at the turn limit"),
            (cost_limit, "ended at the cost limit"),
            (cut_off, "ended cut off, as the model ran out of tokens"),
        ];
        let describe = |(attempts, how)| format!("{} {how}; what was left is graded.", count(attempts, "attempt"));
        let mut warnings: Vec<_> = endings.into_iter().filter(|&(attempts, _)| attempts > 0).map(describe).collect();

        let warned: Vec<_> =
            self.attempts.iter().filter(|attempt| attempt.answered && !attempt.audit.warnings.is_empty()).collect();
        if let Some(first) = warned.first() {
            warnings.push(format!(
                "The audit warns of {}, first of {}/{}: {}",
                count(warned.len(), "answer"),
                first.question,
                first.attempt,
                first.audit.warnings.join("; ")
            ));
        }
        warnings
    }
}
