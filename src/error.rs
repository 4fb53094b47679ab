//! The two ways in which a command can fail. Each has its own exit code.
//!
//! Code that only reads input returns `anyhow` errors, which `?` turns into [`Error::BadInput`]. Code that executes
//! something returns this type, so that the compiler keeps the two kinds apart.

use std::fmt;

#[derive(Debug)]
pub(crate) enum Error {
    /// A wrong call or bad input, which the user has to fix.
    BadInput(anyhow::Error),
    /// A failure to measure that is not the fault of the code or the tests. Another try may succeed.
    Unmeasured(anyhow::Error),
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn unmeasured(why: impl Into<String>) -> Self {
        Self::Unmeasured(anyhow::anyhow!(why.into()))
    }

    /// Makes any failure the machine's, with what could not be done.
    fn into_unmeasured(self, what: &str) -> Self {
        let (Self::BadInput(error) | Self::Unmeasured(error)) = self;
        Self::Unmeasured(error.context(what.to_owned()))
    }

    /// Puts `context` before the message, and keeps the kind.
    pub(crate) fn context(self, context: String) -> Self {
        match self {
            Self::BadInput(error) => Self::BadInput(error.context(context)),
            Self::Unmeasured(error) => Self::Unmeasured(error.context(context)),
        }
    }
}

impl<E: Into<anyhow::Error>> From<E> for Error {
    fn from(error: E) -> Self {
        Self::BadInput(error.into())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::BadInput(error) | Self::Unmeasured(error)) = self;
        write!(f, "{error:#}")
    }
}

/// Every failure among some things at once, so that one try shows all that is to be fixed.
pub(crate) fn all<T>(thing: &str, results: Vec<Result<T>>) -> Result<Vec<T>> {
    let errors: Vec<_> = results.iter().filter_map(|result| result.as_ref().err()).collect();
    if errors.is_empty() {
        return results.into_iter().collect();
    }
    let list: String = errors.iter().map(|error| format!("\n  {}", error.to_string().trim_end())).collect();
    let message = anyhow::anyhow!("refused {}:{list}", crate::text::count(errors.len(), thing));
    let is_unmeasured = errors.iter().all(|error| matches!(error, Error::Unmeasured(_)));
    Err(if is_unmeasured { Error::Unmeasured(message) } else { Error::BadInput(message) })
}

pub(crate) trait OrUnmeasured<T> {
    /// Marks a failure as the machine's, with what could not be done.
    fn or_unmeasured(self, what: &str) -> Result<T>;
}

impl<T, E: Into<Error>> OrUnmeasured<T> for Result<T, E> {
    fn or_unmeasured(self, what: &str) -> Result<T> {
        self.map_err(|error| error.into().into_unmeasured(what))
    }
}

/// Returns [`Error::BadInput`] with a formatted message.
macro_rules! bail {
    ($($message:tt)+) => {
        return Err($crate::error::Error::BadInput(anyhow::anyhow!($($message)+)))
    };
}

/// Returns [`Error::BadInput`] with a formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            $crate::error::bail!($($message)+);
        }
    };
}

pub(crate) use {bail, ensure};
