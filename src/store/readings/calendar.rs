//! Stays and nights as they were last read, and how the nights have changed.

use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::of_account;
use crate::{
    domain::{AccountName, Cell, ListingId, Night, NightChange, Nights, Reservation, Source, Stay, ThreadId},
    store::{Result, Store, Transaction, database::Sql, time},
};

/// This is a stored record.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct KnownNight {
    pub night: Night,
    pub read_at: DateTime<Utc>,
    pub source: Source,
    /// The stays that hold it, or that end on its day.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stays: Vec<Stay>,
    /// Its cell, if that said otherwise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cell: Option<Cell>,
    /// Why its reading had only some of the nights from the responses.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shortfall: Option<String>,
}

fn within(select: &mut Sql, listing: Option<&ListingId>, nights: Option<Nights>) {
    if let Some(nights) = nights {
        select.push(" AND night >= ").push_bind(nights.first().to_string());
        select.push(" AND night <= ").push_bind(nights.last().to_string());
    }
    if let Some(listing) = listing {
        select.push(" AND listing_id = ").push_bind(listing.to_string());
    }
}

impl Store {
    /// Those that end on or after `from`, and begin on or before `until`.
    pub async fn known_stays(
        &self,
        account: &AccountName,
        from: Option<NaiveDate>,
        until: Option<NaiveDate>,
    ) -> Result<Vec<Reservation>> {
        let mut select = of_account("SELECT body FROM known_stays", account);
        for (test, day) in [(" AND check_out >= ", from), (" AND check_in <= ", until)] {
            day.map(|day| select.push(test).push_bind(day.to_string()));
        }
        select.push(" ORDER BY check_in, code");
        self.bodies(select).await
    }

    /// The one with this code, or else the thread's latest.
    pub async fn known_stay(
        &self,
        account: &AccountName,
        code: Option<&str>,
        thread: Option<&ThreadId>,
    ) -> Result<Option<Reservation>> {
        for (column, value) in [("code", code), ("thread_id", thread.map(ThreadId::as_str))] {
            let Some(value) = value else { continue };
            let mut select = of_account("SELECT body FROM known_stays", account);
            select.push(format!(" AND {column} = ")).push_bind(value.to_owned()).push(" ORDER BY check_in");
            if let Some(stay) = self.bodies(select).await?.pop() {
                return Ok(Some(stay));
            }
        }
        Ok(None)
    }

    pub async fn known_nights(
        &self,
        account: &AccountName,
        listing: Option<&ListingId>,
        nights: Nights,
    ) -> Result<Vec<KnownNight>> {
        let mut select = of_account("SELECT body FROM known_nights", account);
        within(&mut select, listing, Some(nights));
        self.bodies(select).await
    }

    /// The latest seen first.
    pub async fn night_changes(
        &self,
        account: &AccountName,
        listing: Option<&ListingId>,
        nights: Option<Nights>,
        most: u32,
    ) -> Result<Vec<NightChange>> {
        let mut select = of_account("SELECT body FROM night_changes", account);
        within(&mut select, listing, nights);
        select.push(" ORDER BY seen_at DESC, listing_id, field, night LIMIT ").push_bind(i64::from(most));
        self.bodies(select).await
    }
}

impl Transaction {
    pub async fn put_stays(
        &mut self,
        account: &AccountName,
        stays: &[Reservation],
        gone: &[String],
    ) -> Result<()> {
        for code in gone {
            let mut delete = of_account("DELETE FROM known_stays", account);
            delete.push(" AND code = ").push_bind(code.clone());
            delete.build().execute(&mut *self.0).await?;
        }
        let row = |stay: &Reservation| {
            let thread = stay.thread_id.as_ref().map(ThreadId::to_string).unwrap_or_default();
            [
                stay.reservation_id.clone(),
                thread,
                stay.check_in.to_string(),
                stay.check_out.to_string(),
                json!(stay).to_string(),
            ]
        };
        let columns = ["code", "thread_id", "check_in", "check_out", "body"];
        self.put(account, "known_stays", columns, 1, stays.iter().map(row).collect()).await
    }

    pub async fn put_nights(
        &mut self,
        account: &AccountName,
        nights: &[KnownNight],
        changes: &[NightChange],
    ) -> Result<()> {
        let row = |known: &KnownNight| {
            [known.night.date.to_string(), known.night.listing_id.to_string(), json!(known).to_string()]
        };
        self.put(
            account,
            "known_nights",
            ["night", "listing_id", "body"],
            2,
            nights.iter().map(row).collect(),
        )
        .await?;
        let row = |change: &NightChange| {
            let NightChange { date, listing_id, seen_at, field, .. } = change;
            [
                date.to_string(),
                listing_id.to_string(),
                time(*seen_at),
                field.to_string(),
                json!(change).to_string(),
            ]
        };
        let columns = ["night", "listing_id", "seen_at", "field", "body"];
        self.put(account, "night_changes", columns, 4, changes.iter().map(row).collect()).await
    }
}
