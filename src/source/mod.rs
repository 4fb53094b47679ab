//! Lua source: its bytes, its parse and its functions.
