//! Whether a mutant counts, and whether it waits for a person.

use super::rulings::{Finding, Ruling, Stage};

/// The last ruling of each stage on one mutant.
#[derive(Clone, Debug, Default)]
pub(crate) struct Standing {
    pub screen: Option<Ruling>,
    pub execution: Option<Ruling>,
    pub human: Option<Ruling>,
    /// The last opinions on it before its function changed.
    pub to_confirm: Vec<Ruling>,
}

fn says(ruling: &Option<Ruling>, verdict: Finding) -> bool {
    ruling.as_ref().is_some_and(|ruling| ruling.verdict == verdict)
}

impl Standing {
    pub(super) fn of<'a>(rulings: impl IntoIterator<Item = &'a Ruling>) -> Self {
        let mut standing = Self::default();
        for ruling in rulings.into_iter().filter(|ruling| ruling.verdict != Finding::BadRecord) {
            *match ruling.stage {
                Stage::Screen => &mut standing.screen,
                Stage::Execution => &mut standing.execution,
                Stage::Human => &mut standing.human,
            } = Some(ruling.clone());
        }
        standing
    }

    pub(crate) fn reference_kills(&self) -> bool {
        says(&self.execution, Finding::Killable)
    }

    pub(crate) fn counts(&self) -> bool {
        if self.human.is_some() { says(&self.human, Finding::Killable) } else { self.reference_kills() }
    }

    /// Why a person has to look at it.
    pub(crate) fn open(&self) -> Option<&'static str> {
        match (self.reference_kills(), says(&self.screen, Finding::Equivalent)) {
            _ if self.human.is_some() => None,
            _ if self.to_confirm.iter().any(|old| old.stage == Stage::Human) => {
                Some("a ruling from before the function changed is to confirm")
            }
            _ if self.execution.is_none() => Some("not verified; run `bench verify`"),
            (true, true) => Some("the reference kills it, but the screen calls it equivalent"),
            (false, false) => Some("it survives the reference"),
            _ => None,
        }
    }

    pub(crate) fn is_ruled_out(&self) -> bool {
        !self.counts() && self.open().is_none()
    }

    /// Ruled killable, though the reference misses it.
    pub(crate) fn is_hole(&self) -> bool {
        self.counts() && says(&self.execution, Finding::Survived)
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
