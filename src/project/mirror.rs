//! Where the user's files are in a copy.
//!
//! A copy holds each file at its own absolute path below a base folder: `/home/game/src` is `BASE/home/game/src`. So
//! relative paths between the project and what lies beside it work as they are.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::sys::linux::mount::Mount;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Mirror {
    pub(super) base: PathBuf,
    /// The project's root comes first.
    pub(super) places: Vec<Place>,
}

/// A file or folder of the user's that a copy holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Place {
    /// Absolute, and free of links.
    pub original: PathBuf,
    /// From the base. For what a link led to, it is the place of that link.
    pub position: PathBuf,
}

impl Place {
    pub(super) fn at_own_path(original: &Path) -> Self {
        Self { original: original.to_owned(), position: original.components().skip(1).collect() }
    }
}

impl Mirror {
    /// The folder that holds the whole copy.
    pub(crate) fn base(&self) -> &Path {
        &self.base
    }

    /// The project's root in the copy.
    pub(crate) fn root(&self) -> PathBuf {
        self.base.join(&self.places[0].position)
    }

    /// Where a file of the user's is in the copy, if no link has led to it. `original` is absolute and free of links.
    pub(super) fn at_own_path(&self, original: &Path) -> PathBuf {
        self.base.join(Place::at_own_path(original).position)
    }

    /// The user's files and folders of which there is a copy.
    pub(crate) fn originals(&self) -> Vec<PathBuf> {
        self.places.iter().map(|place| place.original.clone()).collect()
    }

    /// Where the copy has a file of the user's, or would have it. `original` is absolute and free of links.
    pub(crate) fn locate(&self, original: &Path) -> Option<PathBuf> {
        self.locate_all(original).into_iter().next()
    }

    /// As [`Self::locate`], with each further copy that a link gave rise to. The nearest place comes first.
    pub(crate) fn locate_all(&self, original: &Path) -> Vec<PathBuf> {
        if original.starts_with(&self.base) {
            return Vec::new();
        }
        let mut holders: Vec<_> = self.places.iter().filter(|place| original.starts_with(&place.original)).collect();
        holders.sort_by_key(|place| std::cmp::Reverse(place.original.iter().count()));
        let locate = |place: &Place| {
            let mut path = self.base.join(&place.position);
            path.extend(original.iter().skip(place.original.iter().count()));
            path
        };
        holders.into_iter().map(locate).collect()
    }

    /// The mounts under which the user's own paths lead into the copy. `None` if they would hide the copy itself.
    pub(crate) fn mounts(&self) -> Option<Vec<Mount>> {
        let mut mounts: Vec<Mount> = Vec::new();
        let mut outermost_first: Vec<_> = self.places.iter().collect();
        outermost_first.sort_by_key(|place| place.original.iter().count());
        for Place { original, position } in outermost_first {
            if self.base.starts_with(original) {
                return None;
            }
            if original.exists() && !mounts.iter().any(|outer| original.starts_with(&outer.over)) {
                mounts.push(Mount { source: self.base.join(position), over: original.clone() });
            }
        }
        Some(mounts)
    }
}
