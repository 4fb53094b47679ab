//! Comparisons, the gate and reports.
