//! Plants single faults.
