//! Telling of a node's outage and of its end, once each, however many nodes notice.

use sqlx::query_scalar;

use crate::{
    domain::{AccountName, Event, NodeName},
    store::{Bookmark, Result, Store, parsed},
};

impl Store {
    /// Whether the last event of the node said that it is down.
    pub async fn has_outage(&self, node: &NodeName) -> Result<bool> {
        Ok(self.bookmark(&Bookmark::Outage(node.clone())).await?.unwrap_or(false))
    }

    /// Stores `node.down` or `node.up`, unless that has been told or is no longer true.
    pub async fn tell_of_node(&self, name: &NodeName, is_down: bool) -> Result<()> {
        if self.has_outage(name).await? == is_down {
            return Ok(());
        }
        let (outage, mut transaction) = (Bookmark::Outage(name.clone()), self.begin().await?);
        let is_told = transaction.bookmark::<bool>(&outage).await?.unwrap_or(false) == is_down;
        // The caller may have stood still since it looked.
        let node = self.nodes().await?.into_iter().find(|node| node.name == *name && node.is_up != is_down);
        if let Some(node) = node.filter(|_| !is_told) {
            let select = query_scalar("SELECT name FROM accounts WHERE node = $1 ORDER BY name");
            let names: Vec<String> = select.bind(name.as_str()).fetch_all(&mut *transaction.0).await?;
            let accounts = names.iter().map(|name| parsed(name)).collect::<Result<Vec<AccountName>>>()?;
            let event = match is_down {
                true => Event::node_down(name, &accounts, node.url.is_none()),
                false => Event::node_up(name, &accounts),
            };
            transaction.move_bookmark(&outage, &is_down).await?;
            transaction.add_event(&event).await?;
        }
        transaction.commit().await
    }
}
