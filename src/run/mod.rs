//! Schedules attempts and keeps the run folder.

pub(crate) mod record;
