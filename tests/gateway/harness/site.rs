//! The practice site, through its controls.

use std::path::Path;

use serde_json::Value;

use super::{Running, binary, http, items};

pub const SEND: &str = "CreateBulkMessagesMutation";
/// For `send_visible_after_ms`.
pub const UNTIL_RELEASED: u32 = u32::MAX;

pub struct Site {
    pub url: String,
    _process: Running,
}

impl Site {
    pub fn start(data_dir: &Path, flags: &[&str]) -> Self {
        let (process, url) = Running::server(binary(data_dir).args(["practice", "--bundle"]).args(flags));
        Self { url, _process: process }
    }

    pub async fn state(&self) -> Value {
        self.state_of(400).await
    }

    /// The nights are most of the state, and slow to fetch.
    pub async fn state_of(&self, days: u16) -> Value {
        let address = format!("{}/__practice/state?days={days}", self.url);
        http().get(address).send().await.unwrap().json().await.unwrap()
    }

    pub async fn control(&self, name: &str, body: Value) -> Value {
        let response =
            http().post(format!("{}/__practice/{name}", self.url)).json(&body).send().await.unwrap();
        assert!(response.status().is_success(), "{name}: {}", response.text().await.unwrap());
        response.json().await.unwrap()
    }

    pub async fn faults(&self, faults: Value) {
        self.control("faults", faults).await;
    }

    /// Shows the messages that were sent late.
    pub async fn release(&self) {
        self.control("release", Value::Null).await;
    }

    pub async fn thread_id(&self, index: usize) -> String {
        self.state_of(0).await["threads"][index]["id"].as_str().unwrap().to_owned()
    }

    /// How many pages have been asked for.
    pub async fn loads(&self) -> u64 {
        self.state_of(0).await["pages_asked"].as_u64().unwrap()
    }

    /// The name of every write request that has arrived, stored or not.
    pub async fn writes(&self) -> Vec<String> {
        items(&self.state_of(0).await["writes"])
            .iter()
            .map(|write| write["operation"].as_str().unwrap().to_owned())
            .collect()
    }

    /// How many messages, in any thread, are exactly `text`.
    pub async fn copies(&self, text: &str) -> usize {
        let state = self.state_of(0).await;
        items(&state["threads"])
            .iter()
            .flat_map(|thread| items(&thread["messages"]))
            .filter(|message| message["text"] == text)
            .count()
    }

    /// Each night that differs from an earlier state, as `listing date state price`.
    pub async fn changed_nights(&self, earlier: &Value) -> Vec<String> {
        let (now, mut changed) = (self.state().await, Vec::new());
        for (then, listing) in items(&earlier["listings"]).iter().zip(items(&now["listings"])) {
            for (date, old) in then["nights"].as_object().unwrap() {
                let Some(new) = listing["nights"].get(date) else { continue };
                if ["state", "reason", "price", "min_nights", "note", "rule_set"]
                    .iter()
                    .any(|field| old[field] != new[field])
                {
                    changed.push(
                        format!("{} {date} {} {}", listing["id"], new["state"], new["price"])
                            .replace('"', ""),
                    );
                }
            }
        }
        changed
    }
}
