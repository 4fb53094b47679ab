//! Loading, limits and the sandbox.
