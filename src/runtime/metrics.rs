//! The figures that the store does not know. No label holds anything that a guest or a caller wrote.

use std::time::Duration;

use chrono::Utc;
use prometheus_client::{
    metrics::{family::Family, gauge::Gauge, histogram::Histogram},
    registry::Registry,
};

use crate::domain::AccountName;

const SECONDS: [f64; 9] = [0.01, 0.1, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 120.0];

pub type Labels = Vec<(&'static str, String)>;

#[derive(Clone)]
pub struct Meters {
    requests: Family<Labels, Histogram>,
    looks: Family<Labels, Gauge>,
}

impl Default for Meters {
    fn default() -> Self {
        Self { requests: Family::new_with_constructor(|| Histogram::new(SECONDS)), looks: Family::default() }
    }
}

impl Meters {
    pub fn note_look(&self, account: &AccountName) {
        self.looks.get_or_create(&vec![("account", account.to_string())]).set(Utc::now().timestamp());
    }

    /// `route` is the pattern, and never the path that was asked for.
    pub fn note_request(&self, route: &str, status: u16, took: Duration) {
        let labels = vec![("route", route.to_owned()), ("status", status.to_string())];
        self.requests.get_or_create(&labels).observe(took.as_secs_f64());
    }

    pub fn register(&self, registry: &mut Registry) {
        let Self { requests, looks } = self.clone();
        registry.register("watcher_last_look_seconds", "Unix time of the watcher's last whole look", looks);
        registry.register("request_duration_seconds", "Requests to the API", requests);
    }
}
