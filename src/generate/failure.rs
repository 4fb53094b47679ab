//! Whose failure an error is. [`CAUSES`] decides that for every agent and endpoint.
//!
//! The service's failure must never score, or an outage would look like a worse skill. The generator's own must never
//! be retried, or a skill that overfills the context would look as good as one that does not.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::Error;
use crate::text;

/// How many characters of an error are kept.
const SHOWN: usize = 2000;
const SERVER_ERROR: &str = "a server error";

/// A failure of the service or the machine. It leaves no answer to grade.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum LaunchFailure {
    /// Tried again, and then this attempt's `infra-error`.
    #[error("{0}")]
    Transient(String),
    /// Every other attempt would meet it too, so the run stops.
    #[error("{0}")]
    Fatal(String),
}

/// What follows from an error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Response {
    /// The service has failed for the moment.
    Retry,
    /// The service will go on refusing.
    Stop,
    /// The generator has failed, so what it left is graded.
    Grade,
}

struct Cause {
    name: &'static str,
    response: Response,
    /// Values of an error's structured fields, such as `code` and `type`.
    codes: &'static [&'static str],
    /// The HTTP statuses that it comes with.
    statuses: &'static [u16],
    /// In lower case.
    phrases: &'static [&'static str],
}

impl Cause {
    fn is_named_in(&self, message: &str) -> bool {
        let message = message.to_lowercase();
        self.phrases.iter().any(|phrase| message.contains(phrase))
    }
}

/// A known code decides. Without one, a status narrows the choice to the rows that list it, and the first of those with
/// a phrase of the message wins. If none has, the status means the first row that lists it. Some servers report the
/// model's failure as an error of their own, so a server error gives way to a phrase of a row that is graded.
#[rustfmt::skip]
const CAUSES: [Cause; 10] = [
    Cause {
        name: "a refused request", response: Response::Retry,
        codes: &[],
        statuses: &[400, 422],
        phrases: &[],
    },
    Cause {
        name: "a rate limit", response: Response::Retry,
        codes: &["rate_limit", "rate_limit_error", "rate_limit_exceeded"],
        statuses: &[429],
        // Some providers call their limit for each minute a quota, so this row comes before that one.
        phrases: &["rate limit", "rate_limit", "per min", "perminute", "please retry in"],
    },
    Cause {
        name: "a subscription's limit", response: Response::Stop,
        codes: &["usage_limit_reached"],
        statuses: &[400, 429],
        phrases: &["usage limit"],
    },
    Cause {
        name: "no quota", response: Response::Stop,
        codes: &["insufficient_quota", "billing_error", "billing_hard_limit_reached"],
        statuses: &[400, 402, 429],
        phrases: &["insufficient_quota", "current quota", "quota exceeded", "daily quota", "insufficient balance",
            "credit balance", "insufficient credits", "payment required"],
    },
    Cause {
        name: SERVER_ERROR, response: Response::Retry,
        codes: &["overloaded", "overloaded_error", "server_error", "aborted", "insufficient_system_resource"],
        statuses: &[408, 409, 500],
        phrases: &["overloaded", "high demand", "too many requests", "server_error", "internal server error",
            "bad gateway", "service unavailable", "gateway timeout", "failed to connect", "connection refused",
            "no space left"],
    },
    Cause {
        name: "the service's content filter", response: Response::Retry,
        codes: &["content_filter", "ContentFilterError", "data_inspection_failed", "refusal", "sensitive"],
        statuses: &[400],
        phrases: &["content_filter", "content filter", "content exists risk"],
    },
    Cause {
        name: "the model ran out of tokens", response: Response::Grade,
        codes: &["context_length_exceeded", "exceed_context_size_error", "prompt_too_long", "request_too_large",
            "blocking_limit", "max_output_tokens", "ContextOverflowError", "MessageOutputLengthError"],
        statuses: &[400, 413, 422, 500],
        phrases: &["context length", "context window", "context size", "context limit", "prompt is too long",
            "input is too long", "maximum prompt length", "maximum number of tokens", "model token limit",
            "range of input length", "reduce the length", "output token maximum", "max_output_tokens",
            "maximum model length", "max_model_len"],
    },
    Cause {
        name: "the model's tool call was malformed", response: Response::Grade,
        codes: &["tool_use_failed"],
        statuses: &[400, 500],
        phrases: &["tool_use_failed", "failed to parse tool call", "error parsing tool call"],
    },
    Cause {
        name: "a bad key", response: Response::Stop,
        codes: &["invalid_api_key", "authentication_error", "authentication_failed", "ProviderAuthError"],
        statuses: &[400, 401, 403],
        phrases: &["authentication", "unauthorized", "api key", "api_key", "not logged in"],
    },
    Cause {
        name: "an unknown model", response: Response::Stop,
        codes: &["model_not_found", "ProviderModelNotFoundError"],
        statuses: &[400, 404],
        phrases: &["model_not_found", "model not found", "unknown model", "unknown provider", "model not exist",
            "not exist or you", "is not found for api version"],
    },
];

/// Where errors keep their code, the most exact first.
const CODE_FIELDS: [&str; 8] =
    ["api_error", "terminal_reason", "code", "type", "name", "error", "finish_reason", "stop_reason"];
const STATUS_FIELDS: [&str; 5] = ["status", "statusCode", "api_error_status", "error_status", "code"];
/// The words that announce a status in a message.
const BEFORE_A_STATUS: [&str; 5] = ["http", "status", "statuscode", "code", "error"];
/// What the clients of HTTP and of model APIs raise. Such a name announces a status too.
#[rustfmt::skip]
const CLIENT_EXCEPTIONS: [&str; 19] = [
    "HTTPError", "HTTPStatusError", "URLError", "ClientResponseError", "ConnectionError", "ConnectError",
    "ConnectTimeout", "ReadTimeout", "APIError", "APIStatusError", "APIConnectionError", "APITimeoutError",
    "AuthenticationError", "BadRequestError", "RateLimitError", "ServerError", "InternalServerError",
    "ServiceUnavailableError", "OverloadedError",
];

/// An error that a service or an agent reported.
pub(super) struct Complaint {
    /// `None` if the table does not know it.
    cause: Option<&'static Cause>,
    pub status: Option<u16>,
    message: String,
}

impl Complaint {
    /// `fields` is the event or the body that reports the error, or null.
    pub(super) fn new(fields: &Value, message: &str) -> Self {
        let quoted = quoted_body(message);
        let records = [records(fields), records(&quoted)].concat();
        let values = |names: &'static [&str]| names.iter().flat_map(|name| records.iter().map(move |one| &one[name]));
        let status = values(&STATUS_FIELDS).filter_map(Value::as_u64).find_map(error_status);
        let status = status.or_else(|| announced_status(message));
        let mut codes = values(&CODE_FIELDS).filter_map(Value::as_str);
        let cause = codes.find_map(|code| CAUSES.iter().find(|cause| cause.codes.contains(&code)));
        let cause = cause.or_else(|| cause_without_code(status, message));
        let models_own = CAUSES.iter().find(|cause| cause.response == Response::Grade && cause.is_named_in(message));
        Self {
            cause: cause.map(|cause| models_own.filter(|_| cause.name == SERVER_ERROR).unwrap_or(cause)),
            status,
            message: text::shorten(message.trim(), SHOWN),
        }
    }

    pub(super) fn from_words(message: &str) -> Self {
        Self::new(&Value::Null, message)
    }

    /// An error that the agent is about to retry, whatever its cause.
    pub(super) fn passing(message: &str) -> Self {
        Self { cause: None, status: None, message: text::shorten(message.trim(), SHOWN) }
    }

    pub(super) fn is_known(&self) -> bool {
        self.cause.is_some() || self.is_from_a_client()
    }

    /// Whether the message has the exception of a service's client, as the last line of a traceback does.
    pub(super) fn is_from_a_client(&self) -> bool {
        self.message.split_whitespace().filter_map(|word| word.strip_suffix(':')).any(is_client_exception)
    }

    /// Whether the service refused the request without a reason that the table knows.
    pub(super) fn is_unexplained_refusal(&self) -> bool {
        self.cause.map_or(self.status.is_some(), |cause| cause.codes.is_empty())
    }

    /// An error of an unknown cause is the service's, as it must not score.
    pub(super) fn response(&self) -> Response {
        self.cause.map_or(Response::Retry, |cause| cause.response)
    }

    /// `None` if the failure is the generator's own.
    pub(super) fn failure(&self) -> Option<LaunchFailure> {
        match self.response() {
            Response::Retry => Some(LaunchFailure::Transient(self.to_string())),
            Response::Stop => Some(LaunchFailure::Fatal(self.to_string())),
            Response::Grade => None,
        }
    }
}

impl std::fmt::Display for Complaint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.cause {
            Some(cause) => write!(f, "{}: {}", cause.name, self.message),
            None => f.write_str(&self.message),
        }
    }
}

fn cause_without_code(status: Option<u16>, message: &str) -> Option<&'static Cause> {
    // The table has 500 for every server error.
    let fits = |cause: &&Cause| status.is_none_or(|status| cause.statuses.contains(&status.min(500)));
    let named = CAUSES.iter().filter(fits).find(|cause| cause.is_named_in(message));
    named.or_else(|| status.and(CAUSES.iter().find(fits)))
}

fn is_client_exception(path: &str) -> bool {
    path.rsplit('.').next().is_some_and(|name| CLIENT_EXCEPTIONS.contains(&name))
}

/// An error's record, and those that are nested in it.
fn records(error: &Value) -> Vec<&Value> {
    match error {
        Value::Array(errors) => errors.iter().flat_map(records).collect(),
        Value::Object(_) => {
            let nested = ["error", "data", "errors_info"].iter().flat_map(|name| records(&error[name]));
            std::iter::once(error).chain(nested).collect()
        }
        _ => Vec::new(),
    }
}

/// The service's JSON, which many agents pass on inside their message.
fn quoted_body(message: &str) -> Value {
    let json = message.find('{').map_or("", |start| &message[start..]);
    serde_json::Deserializer::from_str(json).into_iter().next().and_then(Result::ok).unwrap_or_default()
}

fn error_status(number: u64) -> Option<u16> {
    (400..600).contains(&number).then_some(number as u16)
}

/// A status that opens the message, or follows a word such as `HTTP`. Any other number may be a line's or a count.
fn announced_status(message: &str) -> Option<u16> {
    let mut before = "status";
    for word in message.split(|c: char| c.is_whitespace() || c == '=') {
        let word = word.trim_matches(|c: char| ":,.()[]'".contains(c));
        let is_announced = BEFORE_A_STATUS.iter().any(|known| before.eq_ignore_ascii_case(known));
        if (is_announced || is_client_exception(before))
            && let Some(status) = word.parse().ok().and_then(error_status)
        {
            return Some(status);
        }
        before = word;
    }
    None
}

impl From<Error> for LaunchFailure {
    fn from(error: Error) -> Self {
        match error {
            Error::Unmeasured(_) => Self::Transient(error.to_string()),
            Error::BadInput(_) => Self::Fatal(error.to_string()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Response::{Grade, Retry, Stop};
    use super::*;

    #[test]
    fn codes_decide_before_statuses_and_statuses_before_words() {
        for (message, response) in [
            (r#"HTTP 429: {"error": {"code": "insufficient_quota", "message": "See your rate limits."}}"#, Stop),
            (r#"HTTP 413: {"error": {"code": "rate_limit_exceeded", "message": "Reduce the length."}}"#, Retry),
            ("HTTP 429: too many calls with this API key", Retry),
            ("HTTP 503: the authentication service is down", Retry),
            ("HTTP 529", Retry),
            ("HTTP 402", Stop),
            ("unexpected status 401 Unauthorized: rate limits apply", Stop),
            ("Rate limit reached on requests per min. Add a payment method at https://example.com/billing.", Retry),
            ("You exceeded your current quota. Quota exceeded for metric: requests. Please retry in 34s.", Retry),
            ("429 You exceeded your current quota, please check your plan and billing details.", Stop),
            ("HTTP 400: Your credit balance is too low", Stop),
            ("HTTP 400: prompt is too long: 210000 tokens > 200000 maximum", Grade),
            ("HTTP 400: Range of input length should be [1, 129024]", Grade),
            ("HTTP 400: Your request exceeded model token limit: 131072", Grade),
            ("HTTP 500: Context size has been exceeded.", Grade),
            (r#"HTTP 500: {"error": {"message": "Context size has been exceeded.", "type": "server_error"}}"#, Grade),
            ("HTTP 400: The decoder prompt (length 9000) is longer than the maximum model length of 8192.", Grade),
            (r#"HTTP 400: {"error": {"type": "invalid_request_error", "code": "tool_use_failed"}}"#, Grade),
            ("requests.exceptions.HTTPError: 401 Client Error: for url: x", Stop),
            ("httpx.HTTPStatusError: Client error '402 ' for url 'x'", Stop),
            ("openai.RateLimitError: Error code: 429 - {'error': {'code': 'insufficient_quota'}}", Stop),
            ("HTTP 504: context deadline exceeded", Retry),
        ] {
            let complaint = Complaint::from_words(message);
            assert_eq!((complaint.is_known(), complaint.response()), (true, response), "{message}");
        }
    }

    #[test]
    fn a_number_is_a_status_only_where_it_is_announced() {
        for message in ["File \"billing.py\", line 401, in main", "lua: gen.lua:500: oops", "KeyError: 404", "of 429"] {
            assert!(!Complaint::from_words(message).is_known(), "{message}");
        }
        for message in ["HTTP Error 503: no", "Error code: 503 - no", "[API Error: 503 no]", "503: no", "status=503"] {
            assert_eq!(Complaint::from_words(message).status, Some(503), "{message}");
        }
    }
}
