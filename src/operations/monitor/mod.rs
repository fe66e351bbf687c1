//! How the service is doing: its health, and figures for Prometheus.

mod health;

use std::{sync::Arc, time::Instant};

use prometheus_client::{
    encoding::text::encode,
    metrics::{family::Family, gauge::Gauge},
    registry::Registry,
};
use tokio::sync::Mutex;

use super::{AccountAdmin, Webhooks};
use crate::{
    domain::{Caller, Code, Scope},
    runtime::{Chromes, DataDir, Failure, Labels, Meters, Result, Runtime, ThisNode},
    store::Store,
};

type Gauges = Family<Labels, Gauge>;

pub struct Monitor {
    dir: DataDir,
    store: Store,
    node: Arc<ThisNode>,
    chromes: Arc<Chromes>,
    meters: Meters,
    admin: Arc<AccountAdmin>,
    webhooks: Arc<Webhooks>,
    /// When the database last took a write.
    last_commit: Mutex<Option<Instant>>,
}

impl Monitor {
    pub fn new(runtime: &Runtime, admin: Arc<AccountAdmin>, webhooks: Arc<Webhooks>) -> Arc<Self> {
        let Runtime { dir, store, node, chromes, meters, .. } = runtime.clone();
        Arc::new(Self { dir, store, node, chromes, meters, admin, webhooks, last_commit: Default::default() })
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
        let [states, browsers, needs, operations, backlogs, disabled] =
            std::array::from_fn(|_| Gauges::default());
        let set = |gauges: &Gauges, labels: Labels, value: i64| gauges.get_or_create(&labels).set(value);
        for status in self.admin.statuses(caller).await? {
            let (account, label) = (&status.account, ("account", status.account.name.to_string()));
            set(&states, vec![label.clone(), ("state", status.state())], 1);
            if self.node.is_here(account) {
                let is_running = self.chromes.is_running(&account.name).await;
                set(&browsers, vec![label.clone()], is_running.into());
            }
            set(&needs, vec![label], status.backlog.needing_a_person);
        }
        for (account, state, count) in self.store.operation_counts().await? {
            set(&operations, vec![("account", account), ("state", state)], count);
        }
        for status in self.webhooks.statuses().await? {
            let label = ("webhook", status.number.to_string());
            set(&backlogs, vec![label.clone()], status.backlog);
            set(&disabled, vec![label], status.is_disabled.into());
        }
        let mut registry = Registry::with_prefix("airbnb_gateway");
        registry.register("account_state", "1 for the state that each account is in", states);
        registry.register("browser_running", "Whether the account's Chrome is running", browsers);
        registry.register("operations", "Stored operations", operations);
        registry.register("operations_needing_a_person", "Operations with an escalation", needs);
        registry.register("webhook_backlog", "Events that a webhook has yet to deal with", backlogs);
        registry.register("webhook_disabled", "Whether a webhook is off, having answered 410", disabled);
        self.meters.register(&mut registry);
        let mut text = String::new();
        encode(&mut text, &registry).map_err(|error| Failure::new(Code::Internal, error.to_string()))?;
        Ok(text)
    }
}
