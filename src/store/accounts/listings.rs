//! Listings' names and currencies, as last seen.

use std::collections::{BTreeMap, BTreeSet};

use sqlx::{query, query_as};

use crate::{
    domain::{AccountName, Listing, ListingId},
    store::{Result, Store, Transaction, parsed},
};

const LISTINGS: &str =
    "SELECT listing_id, name, nickname, currency FROM listings WHERE $1 IS NULL OR account = $1";

type Row = (String, String, Option<String>, Option<String>);

impl Store {
    pub async fn listings(&self, account: Option<&AccountName>) -> Result<Vec<Listing>> {
        listings(query_as(LISTINGS).bind(account.map(AccountName::as_str)).fetch_all(&self.0).await?)
    }

    pub async fn listing_names(&self, account: Option<&AccountName>) -> Result<BTreeMap<ListingId, String>> {
        Ok(names(&self.listings(account).await?))
    }

    /// Writes only what is new. A page that names no currency tells nothing of nicknames either, so both are kept.
    pub async fn remember_listings(&self, account: &AccountName, seen: Vec<Listing>) -> Result<()> {
        let known = self.listings(Some(account)).await?;
        let news = |mut seen: Listing| {
            let known = known.iter().find(|known| known.listing_id == seen.listing_id);
            if let Some(known) = known.filter(|_| seen.currency.is_none()) {
                seen.nickname = seen.nickname.or_else(|| known.nickname.clone());
                seen.currency.clone_from(&known.currency);
            }
            (known != Some(&seen)).then_some(seen)
        };
        let news = Vec::from_iter(seen.into_iter().filter_map(news));
        if news.is_empty() {
            return Ok(());
        }
        let mut transaction = self.begin().await?;
        for Listing { listing_id, name, nickname, currency } in news {
            query(
                "INSERT INTO listings (account, listing_id, name, nickname, currency) VALUES ($1, $2, $3, $4, $5)
                 ON CONFLICT (account, listing_id) DO UPDATE SET name = $3, nickname = $4, currency = $5",
            )
            .bind(account.as_str())
            .bind(listing_id.as_str())
            .bind(name)
            .bind(nickname)
            .bind(currency.map(|currency| currency.to_string()))
            .execute(&mut *transaction.0)
            .await?;
        }
        transaction.commit().await
    }
}

impl Transaction {
    pub async fn listing_names(&mut self, account: &AccountName) -> Result<BTreeMap<ListingId, String>> {
        Ok(names(&listings(query_as(LISTINGS).bind(account.as_str()).fetch_all(&mut *self.0).await?)?))
    }
}

fn listings(rows: Vec<Row>) -> Result<Vec<Listing>> {
    let listing = |(id, name, nickname, currency): Row| {
        let currency = currency.as_deref().map(parsed).transpose()?;
        Ok(Listing { listing_id: parsed(&id)?, name, nickname, currency })
    };
    rows.into_iter().map(listing).collect()
}

/// Neither titles nor nicknames need be unique, and an approver must never take one listing for another.
fn names(listings: &[Listing]) -> BTreeMap<ListingId, String> {
    let mut bearers = BTreeMap::<_, BTreeSet<_>>::new();
    for listing in listings {
        for name in [listing.name.clone(), listing.label()] {
            bearers.entry(name).or_default().insert(&listing.listing_id);
        }
    }
    let distinct = |listing: &Listing| match listing.label() {
        label if bearers[&label].len() > 1 => format!("{label} #{}", listing.listing_id),
        label => label,
    };
    listings.iter().map(|listing| (listing.listing_id.clone(), distinct(listing))).collect()
}
