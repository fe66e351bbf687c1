//! Noticing that another node is down, and saying that this one is back.
//!
//! When PostgreSQL has been away, every heartbeat is old for a moment. So a node must be down at many looks in a
//! row, made by a node that is itself up. Looks are counted rather than seconds, since none is made while the
//! database is away or this process stands still.

use std::{collections::HashMap, time::Duration};

use crate::{
    domain::NodeName,
    runtime::Result,
    store::{Node, Store},
};

const PAUSE: Duration = Duration::from_secs(1);
/// They begin once the node has been silent for 15 seconds.
const LOOKS_AT_A_SILENT_NODE: u32 = 15;
/// As long in all, so that a restart is no outage.
const LOOKS_AT_A_STOPPED_NODE: u32 = 30;

pub struct Lookout {
    store: Store,
    own: NodeName,
    /// At how many looks in a row each node was down, and whether as a stopped one. A node that starts has an
    /// address a moment before it is up, and its looks as a stopped node must not count as silence then.
    missed: HashMap<(NodeName, bool), u32>,
}

impl Lookout {
    pub fn new(store: Store, own: NodeName) -> Self {
        Self { store, own, missed: HashMap::new() }
    }

    pub async fn watch(mut self) {
        loop {
            if let Err(error) = self.look().await {
                tracing::debug!(code = %error.problem.code, "the other nodes could not be seen");
            }
            tokio::time::sleep(PAUSE).await;
        }
    }

    /// A look that fails, or that finds this node down, starts every count anew.
    async fn look(&mut self) -> Result<()> {
        let before = std::mem::take(&mut self.missed);
        let (up, down): (Vec<Node>, Vec<Node>) =
            self.store.nodes().await?.into_iter().partition(|node| node.is_up);
        if !up.iter().any(|node| node.name == self.own) {
            return Ok(());
        }
        // Only a node itself says that it is back, so two that disagree of a third cannot take turns to tell.
        self.store.tell_of_node(&self.own, false).await?;
        for Node { name, url, .. } in down {
            let seen = (name.clone(), url.is_none());
            let looks = before.get(&seen).map_or(1, |looks| looks.saturating_add(1));
            if looks >= if url.is_some() { LOOKS_AT_A_SILENT_NODE } else { LOOKS_AT_A_STOPPED_NODE } {
                self.store.tell_of_node(&name, true).await?;
            }
            self.missed.insert(seen, looks);
        }
        Ok(())
    }
}
