//! Frozen mutants, reference tests and rulings.
