//! A Lua project's files: paths that stay inside it, which files are tests, and private copies.

mod links;
mod mirror;
mod path;
pub(crate) mod roles;
mod snapshot;
mod spare;
mod stamps;
mod temporary;
mod tree;
mod working_copy;

use std::collections::BTreeMap;

pub(crate) use mirror::Mirror;
pub(crate) use path::ProjectPath;
pub(crate) use snapshot::{Contents, Snapshot};
pub(crate) use spare::{Loan, Spares};
pub(crate) use temporary::{TempFolder, remove};
pub(crate) use tree::{Exclude, copy_folder};
pub(crate) use working_copy::WorkingCopy;

/// Files to lay over a project, such as an answer's.
pub(crate) type Files = BTreeMap<ProjectPath, Vec<u8>>;
