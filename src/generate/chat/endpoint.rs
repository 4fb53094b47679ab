//! One request to an OpenAI-compatible endpoint.

use std::net::IpAddr;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use ureq::Proxy;
use ureq::http::{HeaderMap, Response, Uri};
use ureq::tls::{RootCerts, TlsConfig};

use crate::generate::failure::Complaint;
use crate::generate::{LaunchFailure, Runner};
use crate::process::{self, POLL};

/// The longest pause that a server can ask for.
const LONGEST_WAIT_S: f64 = 120.0;
const MOST_BYTES: u64 = 64 << 20;
/// With these `finish_reason`s it was the service that ended the reply.
const BROKEN_OFF: [&str; 7] =
    ["error", "network_error", "abort", "aborted", "content_filter", "sensitive", "insufficient_system_resource"];

pub(super) enum Reply {
    Completed(Value),
    Refused {
        complaint: Complaint,
        /// The pause that the server asks for.
        wait: Option<Duration>,
        /// A reply that was broken off is charged too.
        usage: Value,
    },
    /// The deadline came first.
    TooLate,
}

pub(super) fn post(runner: &Runner, body: &str, deadline: Instant) -> Result<Reply, LaunchFailure> {
    use_ring();
    let url = format!("{}/chat/completions", runner.base_url.as_deref().unwrap_or_default().trim_end_matches('/'));
    let url: Uri = url.parse().map_err(malformed)?;
    let settings = ureq::Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .timeout_global(Some(deadline.saturating_duration_since(process::now()) + POLL * 4))
        .proxy(proxy_for(&url))
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build());
    let mut request = settings.build().new_agent().post(url).content_type("application/json");
    if let Some(key) = runner.api_key_env.as_ref().and_then(|name| std::env::var(name).ok()) {
        request = request.header("authorization", format!("Bearer {}", key.trim()));
    }

    // The request has a thread of its own, so that Ctrl-C need not wait for the server.
    let (sender, replies) = mpsc::channel();
    let body = body.to_owned();
    std::thread::spawn(move || _ = sender.send(request.send(body).and_then(read).or_else(unreachable)));
    while process::now() < deadline {
        match replies.recv_timeout(POLL) {
            Ok(reply) => return reply,
            Err(RecvTimeoutError::Timeout) => process::check_running()?,
            Err(RecvTimeoutError::Disconnected) => return Err(LaunchFailure::Fatal("the request failed".to_owned())),
        }
    }
    Ok(Reply::TooLate)
}

/// Chooses the cryptography of TLS. The other choice, aws-lc, takes a quarter of the whole build's time.
#[expect(deprecated, reason = "ring has no post-quantum key exchange, which docs/chat.md says")]
fn use_ring() {
    // This fails only if it has been done before.
    let _ = rustls::crypto::ring::default_provider().install_default();
}

/// The environment's proxy for the URL's scheme. ureq alone would take any proxy for any URL, even for this machine.
fn proxy_for(url: &Uri) -> Option<Proxy> {
    let host = url.host()?.trim_matches(['[', ']']);
    let is_local = host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback());
    if is_local || Proxy::try_from_env()?.is_no_proxy(url) {
        return None;
    }
    let own = format!("{}_proxy", url.scheme_str()?);
    let names = [own.clone(), own.to_uppercase(), "all_proxy".to_owned(), "ALL_PROXY".to_owned()];
    names.iter().find_map(|name| Proxy::new(&std::env::var(name).ok()?).ok())
}

fn read(mut response: Response<ureq::Body>) -> Result<Reply, ureq::Error> {
    let status = response.status();
    let bytes = response.body_mut().with_config().limit(MOST_BYTES).read_to_vec()?;
    let text = String::from_utf8_lossy(&bytes);
    let body: Value = serde_json::from_str(&text).unwrap_or_default();
    let choice = &body["choices"][0];
    let reason = choice["finish_reason"].as_str().unwrap_or_default();
    let error = [&choice["error"], &body["error"]].into_iter().find(|error| !is_empty(error));
    let has_said_nothing = is_empty(&choice["message"]["content"]) && is_empty(&choice["message"]["tool_calls"]);
    let complaint = if !status.is_success() {
        let status = status.as_u16();
        Complaint::new(&json!({ "status": status, "error": body }), &format!("HTTP {status}: {}", text.trim()))
    } else if let Some(error) = error {
        Complaint::new(error, &format!("the reply holds an error: {error}"))
    } else if BROKEN_OFF.contains(&reason) {
        Complaint::new(choice, &format!("the reply was broken off with `{reason}`"))
    } else if choice["message"].is_object() && !(has_said_nothing && reason.is_empty()) {
        return Ok(Reply::Completed(body));
    } else {
        Complaint::new(&body, &format!("the reply holds no message: {}", text.trim()))
    };
    if status.is_redirection() {
        let location = response.headers().get("location").and_then(|location| location.to_str().ok());
        return Err(ureq::Error::BadUri(format!("it redirects to {}", location.unwrap_or("nowhere"))));
    }
    Ok(Reply::Refused { complaint, wait: wait(response.headers()), usage: body["usage"].clone() })
}

fn is_empty(value: &Value) -> bool {
    [Value::Null, json!(""), json!([]), json!({})].contains(value)
}

fn unreachable(error: ureq::Error) -> Result<Reply, LaunchFailure> {
    let is_tls = match &error {
        ureq::Error::BadUri(_) | ureq::Error::Http(_) => return Err(malformed(error)),
        ureq::Error::Io(cause) => {
            matches!(cause.get_ref().and_then(|cause| cause.downcast_ref()), Some(rustls::Error::InvalidCertificate(_)))
        }
        other => matches!(other, ureq::Error::Rustls(_) | ureq::Error::Tls(_)),
    };
    if is_tls {
        let advice = "SSL_CERT_FILE can name the certificates to trust";
        return Err(LaunchFailure::Fatal(format!("cannot trust the `base_url`: {error}; {advice}")));
    }
    let complaint = Complaint::passing(&format!("cannot reach the `base_url`: {error}"));
    Ok(Reply::Refused { complaint, wait: None, usage: Value::Null })
}

fn malformed(error: impl std::fmt::Display) -> LaunchFailure {
    LaunchFailure::Fatal(format!("the `base_url` or the key is wrong: {error}"))
}

/// `Retry-After` holds either seconds or a date.
fn wait(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| Some(headers.get(name)?.to_str().ok()?.trim());
    let number = |name| header(name)?.parse::<f64>().ok();
    let until_date = || {
        let date = jiff::fmt::rfc2822::parse(header("retry-after")?).ok()?;
        Some(date.timestamp().duration_since(jiff::Timestamp::now()).as_secs_f64())
    };
    let seconds = number("retry-after-ms").map(|ms| ms / 1000.0).or(number("retry-after")).or_else(until_date)?;
    Duration::try_from_secs_f64(seconds.min(LONGEST_WAIT_S)).ok()
}

#[test]
fn a_server_names_its_pause_in_milliseconds_in_seconds_or_by_a_date() {
    let seconds = |name: &'static str, value: &str| {
        let headers = HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())]);
        wait(&headers).map(|wait| wait.as_secs_f64())
    };
    assert_eq!(seconds("retry-after-ms", "1500"), Some(1.5));
    assert_eq!(seconds("retry-after", "7"), Some(7.0));
    assert_eq!(seconds("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT"), Some(LONGEST_WAIT_S));
    assert_eq!(seconds("retry-after", "Sat, 01 Jan 2000 00:00:00 GMT"), None);
}
