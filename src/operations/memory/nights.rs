//! Listings and their nights, and what changes in those.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use chrono::{DateTime, Utc};
use chrono_tz::Tz;

use super::{Look, Memory};
use crate::{
    domain::{
        Account, Baseline, Dates, Listing, ListingId, Night, NightChange, NightMap, Nights, Operation, Press,
        Reservation, Search, Source, Stay,
    },
    pages::calendar::read::NightsReading,
    runtime::{Read, Result},
    store::KnownNight,
    wire::Caveats,
};

/// How many of the latest operations on the same days may have made a change.
const MOST_SUSPECTS: u32 = 200;
/// Storing more nights than this would hold up their answer noticeably.
const MOST_AWAITED: usize = 1000;

#[derive(Clone)]
pub struct SeenNights {
    pub reading: NightsReading,
    pub stays: Vec<Stay>,
}

pub struct StoredNights {
    pub seen: SeenNights,
    /// Whether every night that was asked for is there.
    pub is_whole: bool,
}

impl Memory {
    pub async fn see_listings(&self, account: &Account, read: &Read<Vec<Listing>>) {
        let keep = async {
            let Some(mut transaction) = self.store.begin_remembering(&account.name).await? else {
                return Ok(());
            };
            Look::of(read, &read.value).put(&mut transaction, account, "listings").await?;
            Ok(transaction.commit().await?)
        };
        self.remember(&account.name, keep).await;
    }

    pub async fn listings(&self, account: &Account) -> Result<Option<Read<Vec<Listing>>>> {
        self.look(account, "listings").await
    }

    /// `is_of_all` tells whether every listing was read. A long reading is stored while its answer goes out.
    pub async fn see_nights(self: &Arc<Self>, account: &Account, read: &Read<SeenNights>, is_of_all: bool) {
        let SeenNights { reading, stays } = &read.value;
        let reservation = |stay: &Stay| Reservation {
            listing_id: Some(stay.listing_id.clone()),
            ..Reservation::new(stay.reservation_id.clone(), stay.check_in, stay.check_out)
        };
        let booked = BTreeMap::from_iter(
            stays.iter().filter(|stay| !stay.requested).map(|stay| (&stay.reservation_id, stay)),
        );
        let booked = Vec::from_iter(booked.into_values().map(reservation));
        self.remember(&account.name, self.tell_of_doubles(account, read, &booked)).await;

        // Another node could not wait for our lock.
        if reading.nights.len() <= MOST_AWAITED || self.store.is_shared() {
            return self.remember(&account.name, self.keep_reading(account, read, is_of_all)).await;
        }
        let alone = self.alone(&account.name).await;
        let (memory, account, read) = (self.clone(), account.clone(), read.clone());
        self.tasks.spawn(async move {
            let keep = memory.keep_reading(&account, &read, is_of_all);
            memory.remember_while(alone, &account.name, keep).await;
        });
    }

    async fn keep_reading(&self, account: &Account, read: &Read<SeenNights>, is_of_all: bool) -> Result<()> {
        let SeenNights { reading, stays } = &read.value;
        let known = |night: &Night| {
            let is_here = |stay: &&Stay| {
                stay.listing_id == night.listing_id && (stay.check_in..=stay.check_out).contains(&night.date)
            };
            let cell = reading
                .disagreeing
                .iter()
                .find(|cell| (&cell.listing_id, cell.date) == (&night.listing_id, night.date));
            KnownNight {
                night: night.clone(),
                read_at: read.read_at,
                source: reading.source,
                stays: stays
                    .iter()
                    .filter(is_here)
                    .map(|stay| Stay { payout: None, ..stay.clone() })
                    .collect(),
                cell: cell.cloned(),
                shortfall: reading.shortfall.clone(),
            }
        };
        self.keep_nights(account, reading.nights.iter().collect(), read.read_at, None, |night, _| {
            known(night)
        })
        .await?;
        if is_of_all && let Some(mut transaction) = self.store.begin_remembering(&account.name).await? {
            let rows = reading
                .nights
                .chunk_by(|a, b| a.listing_id == b.listing_id)
                .map(|nights| &nights[0].listing_id);
            Look::of(read, Vec::from_iter(rows)).put(&mut transaction, account, "rows").await?;
            transaction.commit().await?;
        }
        Ok(())
    }

    /// A press has a reading from before it and one from after it. Neither names a stay or holds a note.
    pub(super) async fn see_presses(
        &self,
        account: &Account,
        operation: &Operation,
        presses: &[&Press],
    ) -> Result<()> {
        let seen = presses.iter().filter_map(|press| match (&press.baseline, press.nights_sighting()) {
            (Some(Baseline::Nights(before)), Some(after)) => Some((before, &after.nights)),
            _ => None,
        });
        // Backwards, so that a night stands as it did before the first of them.
        let before = NightMap::from_iter(seen.clone().rev().flat_map(|(before, _)| before.iter().cloned()));
        // A press may have seen its neighbour on an earlier load than the one that confirmed that.
        let own = presses
            .iter()
            .filter_map(|press| Some(press.edit.as_ref()?.among(&press.nights_sighting()?.nights)));
        let after =
            NightMap::from_iter(seen.flat_map(|(_, after)| after.iter()).chain(own.flatten()).cloned());
        let began = presses.first().and_then(|press| press.attempted_at);
        for (nights, at, by) in [(before, began, None), (after, operation.verified_at, Some(operation))] {
            let read_at = at.unwrap_or_default();
            let known = |night: &Night, old: Option<&KnownNight>| KnownNight {
                night: Night { note: old.and_then(|old| old.night.note.clone()), ..night.clone() },
                read_at,
                source: old.map_or(Source::Responses, |old| old.source),
                stays: old.map(|old| old.stays.clone()).unwrap_or_default(),
                cell: None,
                shortfall: old.and_then(|old| old.shortfall.clone()),
            };
            self.keep_nights(account, nights.iter().collect(), read_at, by, known).await?;
        }
        Ok(())
    }

    /// Stores those of which no later reading is known, and how they differ from the one before. `by` is
    /// the operation whose proof this is.
    async fn keep_nights(
        &self,
        account: &Account,
        nights: Vec<&Night>,
        read_at: DateTime<Utc>,
        by: Option<&Operation>,
        known: impl Fn(&Night, Option<&KnownNight>) -> KnownNight,
    ) -> Result<()> {
        let nights = NightMap::from_iter(nights.into_iter().cloned());
        let Some(days) = nights.extent() else { return Ok(()) };
        let listings = Vec::from_iter(BTreeSet::from_iter(nights.iter().map(|night| &night.listing_id)));
        let only = listings.first().copied().filter(|_| listings.len() == 1);
        let old = self.store.known_nights(&account.name, only, days).await?;
        let old = BTreeMap::from_iter(old.iter().map(|old| ((&old.night.listing_id, old.night.date), old)));
        let (mut kept, mut changes) = (Vec::new(), Vec::new());
        for night in nights.iter() {
            let old = old.get(&(&night.listing_id, night.date)).copied();
            if old.is_none_or(|old| old.read_at <= read_at) {
                let differences = old.iter().flat_map(|old| {
                    NightChange::between(&old.night, night, read_at)
                        .into_iter()
                        .map(|change| (change, night, old.read_at))
                });
                changes.extend(differences);
                kept.push(known(night, old));
            }
        }
        if !changes.is_empty() {
            let search = Search {
                account: Some(account.name.clone()),
                period: Some(days),
                dates: Dates::Nights,
                ..Search::default()
            };
            let suspects = match by {
                Some(operation) => vec![operation.clone()],
                None => self.store.search(&search, Tz::UTC, MOST_SUSPECTS).await?,
            };
            for (change, night, last_read) in &mut changes {
                // A reading may have come between a press and its effect.
                change.credit(night, if by.is_some() { DateTime::default() } else { *last_read }, &suspects);
            }
        }
        let Some(mut transaction) = self.store.begin_remembering(&account.name).await? else { return Ok(()) };
        transaction
            .put_nights(&account.name, &kept, &Vec::from_iter(changes.into_iter().map(|(change, ..)| change)))
            .await?;
        Ok(transaction.commit().await?)
    }

    /// As old as its oldest night. `None` if no night is known.
    pub async fn nights(
        &self,
        account: &Account,
        only: Option<&ListingId>,
        days: Nights,
    ) -> Result<Option<Read<StoredNights>>> {
        self.catch_up(&account.name).await;
        let listings = match only {
            Some(listing) => vec![listing.clone()],
            None => self.rows(account).await?,
        };
        let place = BTreeMap::from_iter(listings.iter().zip(0_usize..));
        let mut known = self.store.known_nights(&account.name, only, days).await?;
        known.retain(|known| place.contains_key(&known.night.listing_id));
        known.sort_by_cached_key(|known| (place[&known.night.listing_id], known.night.date));
        let Some(oldest) = known.iter().min_by_key(|known| known.read_at) else { return Ok(None) };
        let is_drawn = known.iter().any(|known| known.source == Source::Dom);
        let (read_at, source) = (oldest.read_at, if is_drawn { Source::Dom } else { oldest.source });
        // Where nights of two readings meet, a stay that has moved is as the later one has it.
        let mut by_age = Vec::from_iter(&known);
        by_age.sort_by_key(|known| known.read_at);
        let stays = BTreeMap::from_iter(
            by_age.iter().flat_map(|known| &known.stays).map(|stay| (&stay.reservation_id, stay)),
        );
        let stays = stays.into_values().cloned().collect();
        let (disagreeing, shortfall) = (
            known.iter().filter_map(|known| known.cell.clone()).collect(),
            known.iter().find_map(|known| known.shortfall.clone()),
        );
        let is_whole = known.len() == listings.len() * days.count();
        let reading = NightsReading {
            nights: known.into_iter().map(|known| known.night).collect(),
            source,
            disagreeing,
            shortfall,
        };
        let stored = StoredNights { seen: SeenNights { reading, stays }, is_whole };
        Ok(Some(Read { read_at, ..Read::new(stored, Caveats::default()) }))
    }

    /// The listings in the calendar's order, as it was last read whole.
    pub async fn rows(&self, account: &Account) -> Result<Vec<ListingId>> {
        self.catch_up(&account.name).await;
        Ok(self.look(account, "rows").await?.map(|rows| rows.value).unwrap_or_default())
    }

    /// The latest seen first.
    pub async fn changes(
        &self,
        account: &Account,
        listing: Option<&ListingId>,
        days: Option<Nights>,
        most: u32,
    ) -> Result<Vec<NightChange>> {
        self.catch_up(&account.name).await;
        Ok(self.store.night_changes(&account.name, listing, days, most).await?)
    }
}
