//! One attempt to deliver an event to a webhook, and what the receiver's answer asks of us.

use std::time::{Duration, SystemTime};

use chrono::Utc;
use reqwest::{
    Client, StatusCode,
    header::{DATE, HeaderMap, RETRY_AFTER},
};
use standardwebhooks::{HEADER_WEBHOOK_ID, HEADER_WEBHOOK_SIGNATURE, HEADER_WEBHOOK_TIMESTAMP};

use crate::{domain::StoredEvent, runtime::Webhook};

/// One wrong header must not silence a webhook for days.
const LONGEST_ASKED_WAIT: Duration = Duration::from_hours(1);

pub enum Refusal {
    /// HTTP 410: the receiver wants no more.
    Gone,
    Failed {
        why: String,
        asked_wait: Option<Duration>,
    },
}

impl Webhook {
    pub(super) async fn post(&self, client: &Client, event: &StoredEvent) -> Result<(), Refusal> {
        let failed = |why: String| Refusal::Failed { why, asked_wait: None };
        let (id, now, body) = (event.id.to_string(), Utc::now().timestamp(), event.payload());
        let mut signatures = Vec::new();
        for secret in std::iter::once(&self.secret).chain(&self.previous_secret) {
            signatures
                .push(secret.0.sign(&id, now, body.as_bytes()).map_err(|error| failed(error.to_string()))?);
        }
        let request = client
            .post(self.url.0.clone())
            .header("content-type", "application/json")
            .header(HEADER_WEBHOOK_ID, id)
            .header(HEADER_WEBHOOK_TIMESTAMP, now)
            .header(HEADER_WEBHOOK_SIGNATURE, signatures.join(" "));
        let answer =
            request.body(body).send().await.map_err(|error| failed(error.without_url().to_string()))?;
        match answer.status() {
            status if status.is_success() => Ok(()),
            StatusCode::GONE => Err(Refusal::Gone),
            status => Err(Refusal::Failed {
                why: format!("it answered HTTP {}", status.as_u16()),
                asked_wait: asked_wait(answer.headers()).map(spread),
            }),
        }
    }
}

/// A date is measured against the answer's own `Date`, since the receiver's clock may differ from ours.
fn asked_wait(headers: &HeaderMap) -> Option<Duration> {
    let asked = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    if !asked.is_empty() && asked.bytes().all(|byte| byte.is_ascii_digit()) {
        return Some(Duration::from_secs(asked.parse().unwrap_or(u64::MAX)));
    }
    let now = headers.get(DATE).and_then(|date| httpdate::parse_http_date(date.to_str().ok()?).ok());
    httpdate::parse_http_date(asked).ok()?.duration_since(now.unwrap_or_else(SystemTime::now)).ok()
}

/// Up to a tenth longer, so that all who were told the same time do not come back together.
fn spread(wait: Duration) -> Duration {
    wait.min(LONGEST_ASKED_WAIT).mul_f64(1.0 + fastrand::f64() / 10.0).min(LONGEST_ASKED_WAIT)
}
