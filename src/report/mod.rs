//! Results for people and for other tools: terminal, Markdown, HTML, JUnit and JSON.

pub(crate) mod annotations;
pub(crate) mod comparison;
mod diagnosis;
mod diff;
pub(crate) mod html;
pub(crate) mod junit;
mod measures;
pub(crate) mod mutation;
pub(crate) mod run;

/// A difference of fractions, in points with its sign.
fn signed(difference: f64) -> String {
    format!("{:+.1}", (difference * 1000.0).round() / 10.0 + 0.0)
}
