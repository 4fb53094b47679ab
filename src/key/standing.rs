//! Whether a mutant counts, and whether it waits for a person.

use super::rulings::{Ruling, RulingVerdict, Stage};

/// The last ruling of each stage on one mutant.
#[derive(Clone, Debug, Default)]
pub(crate) struct Standing {
    pub screen: Option<Ruling>,
    pub execution: Option<Ruling>,
    pub human: Option<Ruling>,
    /// What the key's tests did to it when a person ruled. It is kept only if its function has changed since.
    execution_when_ruled: Option<RulingVerdict>,
}

/// The reason of an execution's ruling on a mutant that no test reached.
pub(crate) const NEVER_RAN: &str = "its line never ran";

/// Why a mutant waits for a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Open {
    SuspectedBug,
    Unverified,
    Survives,
    Disputed,
    Outdated,
}

impl Open {
    pub(crate) fn reason(self) -> &'static str {
        match self {
            Self::SuspectedBug => "a model suspects a bug in your code, and that waits for a person",
            Self::Unverified => "it is not verified",
            Self::Survives => "it survives the key's tests",
            Self::Disputed => "the key's tests kill it, but the screen calls it equivalent",
            Self::Outdated => {
                "the key's tests treat it otherwise than when it was ruled on, before the function changed"
            }
        }
    }

    pub(crate) fn next_step(self) -> &'static str {
        match self {
            Self::Unverified => "run `bench verify`",
            Self::Survives => "add a test to the reference and run `bench verify`, or settle it with `bench rule`",
            Self::SuspectedBug | Self::Disputed | Self::Outdated => "a person settles it with `bench rule`",
        }
    }
}

fn says(ruling: &Option<Ruling>, verdict: RulingVerdict) -> bool {
    ruling.as_ref().is_some_and(|ruling| ruling.verdict == verdict)
}

impl Standing {
    pub(super) fn of<'a>(rulings: impl IntoIterator<Item = &'a Ruling>) -> Self {
        let mut standing = Self::default();
        for ruling in rulings.into_iter().filter(|ruling| ruling.verdict != RulingVerdict::BadRecord) {
            if ruling.stage == Stage::Human {
                standing.execution_when_ruled = standing.execution.as_ref().map(|execution| execution.verdict);
            }
            *match ruling.stage {
                Stage::Screen => &mut standing.screen,
                Stage::Execution => &mut standing.execution,
                Stage::Human => &mut standing.human,
            } = Some(ruling.clone());
        }
        standing
    }

    /// With the opinions carried over that were given before its function changed, where there are no newer ones.
    pub(super) fn after(self, old: Self) -> Self {
        let is_carried = self.human.is_none() && old.human.is_some();
        let when_ruled = old.execution_when_ruled.or(old.execution.map(|ruling| ruling.verdict));
        Self {
            execution_when_ruled: when_ruled.filter(|_| is_carried),
            human: self.human.or(old.human),
            screen: self.screen.or(old.screen),
            execution: self.execution,
        }
    }

    /// By the reference or a proof.
    pub(crate) fn is_killed(&self) -> bool {
        says(&self.execution, RulingVerdict::Killable)
    }

    pub(crate) fn counts(&self) -> bool {
        if self.human.is_some() { says(&self.human, RulingVerdict::Killable) } else { self.is_killed() }
    }

    pub(crate) fn open(&self) -> Option<Open> {
        if self.human.is_some() {
            let now = self.execution.as_ref().map(|ruling| ruling.verdict);
            let is_outdated = self.execution_when_ruled.zip(now).is_some_and(|(then, now)| then != now);
            return is_outdated.then_some(Open::Outdated);
        }
        match (self.is_killed(), says(&self.screen, RulingVerdict::Equivalent)) {
            _ if says(&self.screen, RulingVerdict::OriginalBug) => Some(Open::SuspectedBug),
            _ if self.execution.is_none() => Some(Open::Unverified),
            (true, true) => Some(Open::Disputed),
            (false, false) => Some(Open::Survives),
            _ => None,
        }
    }

    /// Whether the key's tests never reach it, and it is ruled equivalent all the same.
    pub(super) fn is_on_dead_line(&self) -> bool {
        let is_unreached = self.execution.as_ref().is_some_and(|ruling| ruling.reason == NEVER_RAN);
        is_unreached && self.is_ruled_out() && !self.mends_a_bug()
    }

    pub(crate) fn is_open(&self) -> bool {
        self.open().is_some()
    }

    /// Whether a model's last word is that no test should have to kill it.
    pub(crate) fn is_disputed(&self) -> bool {
        self.screen.is_some() && !says(&self.screen, RulingVerdict::Killable)
    }

    pub(crate) fn is_ruled_out(&self) -> bool {
        !self.counts() && !self.is_open()
    }

    pub(super) fn is_equivalent(&self) -> bool {
        says(&self.human, RulingVerdict::Equivalent)
    }

    /// Whether a person ruled that the mutant is right, and the original wrong.
    pub(super) fn mends_a_bug(&self) -> bool {
        says(&self.human, RulingVerdict::OriginalBug)
    }

    /// Ruled killable, though the reference misses it.
    pub(crate) fn is_hole(&self) -> bool {
        self.counts() && says(&self.execution, RulingVerdict::Survived)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_person_outranks_the_reference_which_outranks_the_screen() {
        for (rows, counts, open) in [
            ("execution,killable", true, false),
            ("execution,killable;screen,equivalent", true, true),
            ("execution,survived", false, true),
            ("screen,killable;execution,survived", false, true),
            ("screen,equivalent;screen,bad-record;execution,survived", false, false),
            ("screen,killable", false, true),
            ("human,killable;execution,survived;screen,equivalent", true, false),
            ("human,killable;human,original-bug;execution,killable", false, false),
        ] {
            let text = format!("question,mutant,stage,verdict\nq,m,{}", rows.replace(';', "\nq,m,"));
            let standing = Standing::of(crate::key::rulings::parse(&text).unwrap().iter().map(|(_, ruling)| ruling));
            assert_eq!((standing.counts(), standing.open().is_some()), (counts, open), "{rows}");
        }
    }
}
