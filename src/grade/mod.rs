//! Gates and verdicts.
