//! Checking what the service answers. The tests in `tests/gateway` share this file.

use std::time::{Duration, Instant};

use chrono::{Days, NaiveDate, Utc};
use reqwest::RequestBuilder;
use serde_json::{Value, json};

pub const PATIENCE: Duration = Duration::from_secs(120);

#[must_use = "check it"]
pub struct Answer {
    pub status: u16,
    pub headers: reqwest::header::HeaderMap,
    pub body: Value,
}

impl Answer {
    pub async fn to(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Self { status, headers, body: response.json().await.unwrap() }
    }

    /// The body of a result in this `state`, with the status that goes with it.
    #[track_caller]
    pub fn is(self, state: &str) -> Value {
        let status = if ["drafted", "approved"].contains(&state) { 202 } else { 200 };
        assert_eq!((self.status, self.body["state"].as_str()), (status, Some(state)), "{:#}", self.body);
        self.body
    }

    /// The body of an operation that is in `state`, for the reason `code`.
    #[track_caller]
    pub fn stopped(self, state: &str, code: &str) -> Value {
        let operation = self.is(state);
        assert_eq!(operation["error"]["code"], code, "{operation:#}");
        operation
    }

    /// The body of a problem whose detail holds `cause`.
    #[track_caller]
    pub fn refused(self, status: u16, code: &str, cause: &str) -> Value {
        assert_eq!((self.status, self.body["code"].as_str()), (status, Some(code)), "{:#}", self.body);
        assert_eq!(self.headers["content-type"], "application/problem+json");
        assert!(text(&self.body["detail"]).contains(cause), "{:#}", self.body);
        self.body
    }
}

pub async fn eventually(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !holds().await {
        assert!(Instant::now() < deadline, "timed out waiting until {what}");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value}"))
}

#[track_caller]
pub fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("not a list: {value}"))
}

/// One field of every item.
#[track_caller]
pub fn each(list: &Value, field: &str) -> Vec<Value> {
    items(list).iter().map(|item| item[field].clone()).collect()
}

/// Counted from the day on which the test began.
pub fn day(from_today: u64) -> NaiveDate {
    thread_local!(static TODAY: NaiveDate = Utc::now().date_naive());
    TODAY.with(|today| *today + Days::new(from_today))
}

/// One change of the nights from day `first` to day `last`.
pub fn nights(listing: &str, first: u64, last: u64, field: &str, value: impl Into<Value>) -> Value {
    json!({ "listing_id": listing, "first_night": day(first), "last_night": day(last), field: value.into() })
}
