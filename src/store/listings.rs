//! Listings' names, as last seen.

use std::collections::{BTreeMap, BTreeSet};

use sqlx::{query, query_as};

use super::{Result, Store, Transaction, parsed};
use crate::domain::{AccountName, ListingId};

const NAMES: &str = "SELECT listing_id, name FROM listings WHERE $1 IS NULL OR account = $1";

impl Store {
    pub async fn listing_names(&self, account: Option<&AccountName>) -> Result<BTreeMap<ListingId, String>> {
        names(query_as(NAMES).bind(account.map(AccountName::as_str)).fetch_all(&self.0).await?)
    }

    /// Writes only if a name is new.
    pub async fn remember_listings(
        &self,
        account: &AccountName,
        mut seen: BTreeMap<ListingId, String>,
    ) -> Result<()> {
        let known: Vec<(String, String)> = query_as(NAMES).bind(account.as_str()).fetch_all(&self.0).await?;
        let known = BTreeMap::from_iter(known);
        seen.retain(|id, name| known.get(id.as_str()) != Some(name));
        if seen.is_empty() {
            return Ok(());
        }
        let mut transaction = self.begin().await?;
        for (id, name) in seen {
            let insert = query(
                "INSERT INTO listings (account, listing_id, name) VALUES ($1, $2, $3)
                 ON CONFLICT (account, listing_id) DO UPDATE SET name = $3",
            );
            insert.bind(account.as_str()).bind(id.as_str()).bind(name).execute(&mut *transaction.0).await?;
        }
        transaction.commit().await
    }
}

impl Transaction {
    pub async fn listing_names(&mut self, account: &AccountName) -> Result<BTreeMap<ListingId, String>> {
        names(query_as(NAMES).bind(account.as_str()).fetch_all(&mut *self.0).await?)
    }
}

/// Titles need not be unique, and an approver must never take one listing for another.
fn names(rows: Vec<(String, String)>) -> Result<BTreeMap<ListingId, String>> {
    let mut bearers = BTreeMap::<_, BTreeSet<_>>::new();
    for (id, name) in &rows {
        bearers.entry(name).or_default().insert(id);
    }
    let distinct =
        |id, name: &String| if bearers[name].len() > 1 { format!("{name} #{id}") } else { name.clone() };
    rows.iter().map(|(id, name)| Ok((parsed(id)?, distinct(id, name)))).collect()
}
