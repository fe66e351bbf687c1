//! Figures for Prometheus. No label holds anything that a guest or a caller wrote.

use std::time::Duration;

use chrono::Utc;
use prometheus_client::{
    encoding::text::encode,
    metrics::{family::Family, gauge::Gauge, histogram::Histogram},
    registry::Registry,
};

use super::{Failure, Gateway, Result};
use crate::domain::{AccountName, Caller, Code, Scope};

const SECONDS: [f64; 9] = [0.01, 0.1, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 120.0];

type Labels = Vec<(&'static str, String)>;
type Gauges = Family<Labels, Gauge>;

/// What the store does not know.
pub(super) struct Meters {
    requests: Family<Labels, Histogram>,
    looks: Gauges,
}

impl Default for Meters {
    fn default() -> Self {
        Self { requests: Family::new_with_constructor(|| Histogram::new(SECONDS)), looks: Gauges::default() }
    }
}

impl Meters {
    pub fn note_look(&self, account: &AccountName) {
        self.looks.get_or_create(&vec![("account", account.to_string())]).set(Utc::now().timestamp());
    }
}

impl Gateway {
    /// `route` is the pattern, and never the path that was asked for.
    pub fn note_request(&self, route: &str, status: u16, took: Duration) {
        let labels = vec![("route", route.to_owned()), ("status", status.to_string())];
        self.meters.requests.get_or_create(&labels).observe(took.as_secs_f64());
    }

    /// In the OpenMetrics text format.
    pub async fn metrics(&self, caller: &Caller) -> Result<String> {
        caller.require(Scope::Read)?;
        if caller.account.is_some() {
            return Err(Failure::new(
                Code::Forbidden,
                "the metrics span all accounts, and this token is limited to one",
            ));
        }
        let [states, browsers, needs, operations, webhooks] = std::array::from_fn(|_| Gauges::default());
        let set = |gauges: &Gauges, labels: Labels, value: i64| gauges.get_or_create(&labels).set(value);
        for status in self.account_statuses(caller).await? {
            let (account, label) = (&status.account, ("account", status.account.name.to_string()));
            set(&states, vec![label.clone(), ("state", status.state())], 1);
            if self.is_here(account) {
                let is_running = self.pool.is_running(&self.dir.profile(&account.name)).await;
                set(&browsers, vec![label.clone()], is_running.into());
            }
            set(&needs, vec![label], status.backlog.needing_a_person);
        }
        for (account, state, count) in self.store.operation_counts().await? {
            set(&operations, vec![("account", account), ("state", state)], count);
        }
        for (number, (_, bookmark)) in (1..).zip(self.webhooks()) {
            let behind = self
                .store
                .count_events_after(self.store.bookmark(&bookmark).await?.unwrap_or_default())
                .await?;
            set(&webhooks, vec![("webhook", u32::to_string(&number))], behind);
        }
        let mut registry = Registry::with_prefix("airbnb_gateway");
        registry.register("account_state", "1 for the state that each account is in", states);
        registry.register("browser_running", "Whether the account's Chrome is running", browsers);
        registry.register("operations", "Stored operations", operations);
        registry.register("operations_needing_a_person", "Operations with an escalation", needs);
        registry.register("webhook_backlog", "Events that a webhook has yet to deal with", webhooks);
        registry.register(
            "watcher_last_look_seconds",
            "Unix time of the watcher's last whole look",
            self.meters.looks.clone(),
        );
        registry.register("request_duration_seconds", "Requests to the API", self.meters.requests.clone());
        let mut text = String::new();
        encode(&mut text, &registry).map_err(|error| Failure::new(Code::Internal, error.to_string()))?;
        Ok(text)
    }
}
