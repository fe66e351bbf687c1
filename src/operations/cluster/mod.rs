//! Several nodes on one PostgreSQL. An account lives on the node that holds its profile.

mod lookout;
mod moving;
pub mod peers;
pub mod worker;

use std::{collections::BTreeMap, sync::Arc};

use crate::{
    domain::{Code, NodeName},
    runtime::{Accounts, Failure, Result, Runtime, ThisNode},
    store::{Node, Store},
};

pub struct NodeStatus {
    pub node: Node,
    pub accounts: usize,
}

pub struct Nodes {
    store: Store,
    accounts: Accounts,
    node: Arc<ThisNode>,
}

impl Nodes {
    pub fn new(runtime: &Runtime) -> Arc<Self> {
        let Runtime { store, accounts, node, .. } = runtime.clone();
        Arc::new(Self { store, accounts, node })
    }

    /// Every node that has served, or that an account waits for.
    pub async fn statuses(&self) -> Result<Vec<NodeStatus>> {
        self.node.require_nodes()?;
        let known = self.store.nodes().await?.into_iter();
        let mut all =
            BTreeMap::from_iter(known.map(|node| (node.name.clone(), NodeStatus { node, accounts: 0 })));
        for name in self.accounts.all().await?.into_iter().filter_map(|account| account.node) {
            let node = Node { name: name.clone(), url: None, is_up: false };
            all.entry(name).or_insert(NodeStatus { node, accounts: 0 }).accounts += 1;
        }
        Ok(all.into_values().collect())
    }

    /// Lets a new data directory take the name of one that is lost.
    pub async fn forget(&self, name: &NodeName) -> Result<()> {
        if self.known(name).await?.is_up {
            return Err(Failure::new(Code::Conflict, format!("node `{name}` is up; stop it first")));
        }
        Ok(self.store.forget_node(name).await?)
    }

    async fn known(&self, name: &NodeName) -> Result<Node> {
        self.node.require_nodes()?;
        let found = self.store.nodes().await?.into_iter().find(|node| node.name == *name);
        let why = || format!("there is no node `{name}`; `airbnb-gateway serve --node {name}` makes one");
        found.ok_or_else(|| Failure::new(Code::NotFound, why()))
    }
}
