//! Failures that are not the generator's own work, and whether waiting can help.

use serde::{Deserialize, Serialize};

use crate::process::Infra;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Failure {
    /// Tried again, and then this attempt's `infra-error`.
    #[error("{0}")]
    Transient(String),
    /// Every other attempt would meet it too, so the run stops.
    #[error("{0}")]
    Fatal(String),
}

/// Quota comes before the rate limit, as both can be a 429.
const FATAL: [(&str, &[&str]); 3] = [
    ("no quota", &["quota", "billing", "insufficient balance", "credit balance", "usage limit", "402"]),
    ("a bad key", &["authentication", "unauthorized", "api key", "api_key", "not logged in", "401", "403"]),
    ("an unknown model", &["model_not_found", "unknown model", "unknown provider", "model not found", "404"]),
];
const TRANSIENT: [&str; 14] = [
    "failed to connect",
    "connection refused",
    "rate limit",
    "rate_limit",
    "overloaded",
    "server_error",
    "high demand",
    "no space left",
    "429",
    "500",
    "502",
    "503",
    "504",
    "529",
];

impl Failure {
    /// Names an error event's text, if it is of a known kind.
    pub(super) fn known(text: &str) -> Option<Self> {
        let (lower, text) = (text.to_lowercase(), crate::text::shorten(text.trim(), 2000));
        let has = |sign: &&str| match sign.parse::<u16>() {
            Ok(_) => lower.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c)).any(|word| word == *sign),
            Err(_) => lower.contains(sign),
        };
        // Some providers call their limit for each minute a quota.
        let passes = ["rate_limit", "per minute", "perminute"].iter().any(has);
        if lower.contains("model") && lower.contains("not exist") {
            return Some(Self::Fatal(format!("an unknown model: {text}")));
        }
        match FATAL.iter().find(|(_, signs)| !passes && signs.iter().any(has)) {
            Some((name, _)) => Some(Self::Fatal(format!("{name}: {text}"))),
            None => (passes || TRANSIENT.iter().any(has)).then_some(Self::Transient(text)),
        }
    }

    /// An error event is the service's failure even if its kind is unknown.
    pub(super) fn of(text: &str) -> Self {
        Self::known(text).unwrap_or_else(|| Self::Transient(crate::text::shorten(text.trim(), 2000)))
    }
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        let passes = error.is::<Infra>() || error.is::<std::io::Error>();
        error
            .downcast()
            .unwrap_or_else(|error| if passes { Self::Transient } else { Self::Fatal }(format!("{error:#}")))
    }
}
