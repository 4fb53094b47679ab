//! Runners, isolation and audits.
