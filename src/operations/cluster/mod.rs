//! Several nodes on one PostgreSQL. An account lives on the node that holds its profile.

mod forwarding;
mod identity;
mod moving;
mod overview;
mod working;

use std::collections::BTreeMap;

pub use self::{
    forwarding::Forwarded,
    overview::{LatestThreads, Stays},
};
use super::{Failure, Gateway, Result};
use crate::{
    domain::{Account, Code, NodeName},
    store::Node,
};

pub struct NodeStatus {
    pub node: Node,
    pub accounts: usize,
}

impl Gateway {
    pub fn node(&self) -> Option<&NodeName> {
        self.node.as_ref()
    }

    pub(super) fn run(&self) -> Option<&str> {
        self.run.get().map(String::as_str)
    }

    /// The account's node, unless that is this one.
    pub fn elsewhere<'a>(&self, account: &'a Account) -> Option<&'a NodeName> {
        account.node.as_ref().filter(|home| self.node().is_some_and(|own| own != *home))
    }

    pub fn is_here(&self, account: &Account) -> bool {
        self.elsewhere(account).is_none()
    }

    /// A request comes this far for another node's account only if that node did not take it.
    pub(super) fn check_is_here(&self, account: &Account) -> Result<()> {
        let (Some(home), name) = (self.elsewhere(account), &account.name) else { return Ok(()) };
        let why = match self.run() {
            Some(_) if self.settings.read_only => {
                "which does not answer, or is not asked to write by this read-only node"
            }
            Some(_) => "which does not answer; once it is back, make the very same request again",
            None => "so run this there, in the data directory that has served as that node",
        };
        Err(Failure::new(Code::NodeDown, format!("`{name}` lives on node `{home}`, {why}")))
    }

    /// Every node that has served, or that an account waits for.
    pub async fn node_statuses(&self) -> Result<Vec<NodeStatus>> {
        self.require_nodes()?;
        let known = self.store.nodes().await?.into_iter();
        let mut all =
            BTreeMap::from_iter(known.map(|node| (node.name.clone(), NodeStatus { node, accounts: 0 })));
        for name in self.accounts().await?.into_iter().filter_map(|account| account.node) {
            let node = Node { name: name.clone(), url: None, is_up: false };
            all.entry(name).or_insert(NodeStatus { node, accounts: 0 }).accounts += 1;
        }
        Ok(all.into_values().collect())
    }

    /// Lets a new data directory take the name of one that is lost.
    pub async fn forget_node(&self, name: &NodeName) -> Result<()> {
        if self.known_node(name).await?.is_up {
            return Err(Failure::new(Code::Conflict, format!("node `{name}` is up; stop it first")));
        }
        Ok(self.store.forget_node(name).await?)
    }

    pub(super) fn require_nodes(&self) -> Result<()> {
        let why = "this needs PostgreSQL: give its address as --database-url";
        self.node().map(drop).ok_or_else(|| Failure::new(Code::InvalidRequest, why))
    }

    async fn known_node(&self, name: &NodeName) -> Result<Node> {
        self.require_nodes()?;
        let found = self.store.nodes().await?.into_iter().find(|node| node.name == *name);
        let why = || format!("there is no node `{name}`; `airbnb-gateway serve --node {name}` makes one");
        found.ok_or_else(|| Failure::new(Code::NotFound, why()))
    }
}
