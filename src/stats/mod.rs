//! The arithmetic of kill rates and their noise.
