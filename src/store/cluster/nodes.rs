//! The nodes: where each is, which process speaks for it, and the passes with which they ask each other.

use std::net::IpAddr;

use chrono::{DateTime, Utc};
use sqlx::{Row, query, query_scalar};
use tokio::net::UdpSocket;
use url::Url;

use crate::{
    domain::{AccountName, Caller, Code, NodeName, Problem, TokenName},
    store::{Backend, Result, Store, Transaction, column, optional_column, parsed, time},
};

pub struct Node {
    pub name: NodeName,
    /// `None` once it has stopped in good order.
    pub url: Option<Url>,
    /// The queue has heard from it lately.
    pub is_up: bool,
}

impl Store {
    pub async fn nodes(&self) -> Result<Vec<Node>> {
        if !self.is_shared() {
            return Ok(Vec::new());
        }
        let rows = query("SELECT * FROM nodes ORDER BY name").fetch_all(&self.0).await?;
        let living = self.living_workers().await?;
        let node = |row| {
            let (name, url) = (column(row, "name")?, optional_column(row, "url")?);
            let worker: Option<String> = row.try_get("worker_id")?;
            Ok(Node { is_up: url.is_some() && worker.is_some_and(|id| living.contains(&id)), name, url })
        };
        rows.iter().map(node).collect()
    }

    /// This machine's address on the way to the database, among those that the wildcard `listen` stands for.
    /// PostgreSQL sees a pooler's address instead, so it is asked only if the way begins with a local hop.
    pub async fn own_address(&self, listen: IpAddr) -> Result<Option<IpAddr>> {
        let Backend::Postgres { queue, .. } = &self.1 else { return Ok(None) };
        let database = queue.connect_options();
        let routed = address_towards(listen, database.get_host(), database.get_port()).await;
        if let Some(own) = routed.ok().filter(|own| !own.is_loopback()) {
            return Ok(Some(own));
        }
        let address: Option<String> =
            query_scalar("SELECT host(inet_client_addr())").fetch_one(&self.0).await?;
        let seen: Option<IpAddr> = address.as_deref().map(parsed).transpose()?;
        Ok(seen.filter(|seen| seen.is_ipv4() || listen.is_ipv6()))
    }

    /// Makes `run` the process that speaks for the node. False if the name is another directory's.
    pub async fn take_node(&self, name: &NodeName, directory: &str, run: &str, url: &Url) -> Result<bool> {
        let insert = query(
            "INSERT INTO nodes (name, directory_id, run_id, url) VALUES ($1, $2, $3, $4)
             ON CONFLICT (name) DO UPDATE SET run_id = $3, url = $4 WHERE nodes.directory_id = $2",
        );
        let insert = insert.bind(name.as_str()).bind(directory).bind(run).bind(url.as_str());
        let mut transaction = self.begin().await?;
        let is_taken = insert.execute(&mut *transaction.0).await?.rows_affected() == 1;
        transaction.commit().await.map(|()| is_taken)
    }

    pub async fn speaks_for_a_node(&self, run: &str) -> Result<bool> {
        Ok(query("SELECT 1 FROM nodes WHERE run_id = $1").bind(run).fetch_optional(&self.0).await?.is_some())
    }

    pub async fn leave_node(&self, run: &str) -> Result<()> {
        query("UPDATE nodes SET url = NULL WHERE run_id = $1").bind(run).execute(&self.0).await?;
        Ok(())
    }

    /// Frees the name for another data directory.
    pub async fn forget_node(&self, name: &NodeName) -> Result<()> {
        let mut transaction = self.begin().await?;
        query("DELETE FROM nodes WHERE name = $1").bind(name.as_str()).execute(&mut *transaction.0).await?;
        transaction.commit().await
    }

    pub async fn add_node_pass(
        &self,
        sha256: &str,
        node: &NodeName,
        caller: &TokenName,
        expires_at: DateTime<Utc>,
    ) -> Result<()> {
        query("DELETE FROM node_passes WHERE expires_at <= $1")
            .bind(time(Utc::now()))
            .execute(&self.0)
            .await?;
        let insert =
            query("INSERT INTO node_passes (sha256, node, caller, expires_at) VALUES ($1, $2, $3, $4)");
        let insert = insert.bind(sha256).bind(node.as_str()).bind(caller.as_str());
        insert.bind(time(expires_at)).execute(&self.0).await?;
        Ok(())
    }

    /// Uses the pass up. Returns whom it stood for, if it was still good.
    pub async fn use_node_pass(&self, sha256: &str, node: &NodeName) -> Result<Option<Caller>> {
        let delete = query_scalar::<_, String>(
            "DELETE FROM node_passes WHERE sha256 = $1 AND node = $2 AND expires_at > $3 RETURNING caller",
        );
        let delete = delete.bind(sha256).bind(node.as_str()).bind(time(Utc::now()));
        let Some(name) = delete.fetch_all(&self.0).await?.pop() else { return Ok(None) };
        self.caller_named(&name).await
    }
}

impl Transaction {
    /// A node that was frozen may wake to find its account moved, or itself replaced. Without a `run`
    /// there are no nodes.
    pub async fn check_holder(
        &mut self,
        account: &AccountName,
        run: Option<&str>,
    ) -> Result<std::result::Result<(), Problem>> {
        let Some(run) = run else { return Ok(Ok(())) };
        let select = query(
            "SELECT 1 FROM accounts JOIN nodes ON nodes.name = accounts.node WHERE accounts.name = $1 AND run_id = $2",
        );
        let found = select.bind(account.as_str()).bind(run).fetch_optional(&mut *self.0).await?;
        Ok(found
            .map(drop)
            .ok_or_else(|| Problem::new(Code::NodeDown, format!("`{account}` has left this node"))))
    }
}

/// Connecting a UDP socket chooses a route, and sends nothing.
async fn address_towards(listen: IpAddr, host: &str, port: u16) -> std::io::Result<IpAddr> {
    let socket = UdpSocket::bind((listen, 0)).await?;
    socket.connect((host.trim_matches(['[', ']']), port)).await?;
    Ok(socket.local_addr()?.ip().to_canonical())
}
