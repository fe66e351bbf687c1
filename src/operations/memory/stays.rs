//! Reservations, and telling once of two that collide.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::{Look, Memory};
use crate::{
    domain::{Account, DoubleBooking, Event, EventType, Reservation, Source, ThreadId, double_bookings},
    runtime::{Read, Result},
    wire::{BookingsResult, Range},
};

/// What the last whole reading of the reservations said of itself.
#[derive(Clone, Serialize, Deserialize)]
pub struct Table {
    pub source: Source,
    pub calendar_range: Option<Range>,
    pub notes: Vec<String>,
}

impl Table {
    /// The calendar shows no stay that was called off, and none outside its days.
    pub fn would_show(&self, stay: &Reservation) -> bool {
        self.calendar_range.is_none_or(|days| {
            !stay.is_called_off() && stay.check_out >= days.from && stay.check_in < days.to
        })
    }
}

impl Memory {
    /// `found` is all that the page showed. `is_usual` is false if the calendar was searched over days of the caller's.
    pub async fn see_stays(&self, account: &Account, read: &Read<BookingsResult>, is_usual: bool) {
        let found = &read.value;
        let keep = async {
            if self.table(account).await?.is_some_and(|old| old.read_at > read.read_at) {
                return Ok(());
            }
            let old = self.store.known_stays(&account.name, None, None).await?;
            let mut old =
                BTreeMap::from_iter(old.into_iter().map(|stay| (stay.reservation_id.clone(), stay)));
            let oldest = self.settings.retention.oldest_reading().date_naive();
            let once = BTreeMap::from_iter(found.bookings.iter().map(|stay| (&stay.reservation_id, stay)));
            let changed = Vec::from_iter(
                once.into_values().filter(|stay| stay.check_out >= oldest).filter_map(|stay| {
                    let before = old.remove(&stay.reservation_id);
                    Some(completed(stay, before.as_ref())).filter(|now| Some(now) != before.as_ref())
                }),
            );
            let table = Table {
                source: found.source,
                calendar_range: found.calendar_range,
                notes: found.notes.clone(),
            };
            let gone = Vec::from_iter(
                old.into_values().filter(|stay| table.would_show(stay)).map(|stay| stay.reservation_id),
            );
            let Some(mut transaction) = self.store.begin_remembering(&account.name).await? else {
                return Ok(());
            };
            transaction.put_stays(&account.name, &changed, &gone).await?;
            if is_usual || found.calendar_range.is_none() {
                Look::of(read, table).put(&mut transaction, account, "stays").await?;
            }
            transaction.commit().await?;
            self.tell_of_doubles(account, read, &found.bookings).await
        };
        self.remember(&account.name, keep).await;
    }

    /// For one that was looked up by its code, with its thread.
    pub async fn see_stay(&self, account: &Account, stay: &Reservation) {
        let keep = async {
            let stay = completed(stay, self.stay(account, Some(&stay.reservation_id), None).await?.as_ref());
            let Some(mut transaction) = self.store.begin_remembering(&account.name).await? else {
                return Ok(());
            };
            transaction.put_stays(&account.name, &[stay], &[]).await?;
            Ok(transaction.commit().await?)
        };
        self.remember(&account.name, keep).await;
    }

    pub(super) async fn tell_of_doubles<T>(
        &self,
        account: &Account,
        read: &Read<T>,
        stays: &[Reservation],
    ) -> Result<()> {
        let today = account.today(read.read_at);
        let mut doubles = double_bookings(stays, today);
        if doubles.is_empty() {
            return Ok(());
        }
        let mut told = self
            .look::<Vec<DoubleBooking>>(account, "doubles")
            .await?
            .map(|told| told.value)
            .unwrap_or_default();
        told.retain(|double| double.to >= today);
        doubles.retain(|double| !told.contains(double));
        let Some(mut transaction) = self.store.begin_remembering(&account.name).await? else { return Ok(()) };
        for double in doubles {
            transaction.add_event(&Event::new(EventType::ReservationDoubled, &account.name, &double)).await?;
            told.push(double);
        }
        Look::of(read, told).put(&mut transaction, account, "doubles").await?;
        transaction.commit().await?;
        self.changed.send_replace(());
        Ok(())
    }

    pub async fn table(&self, account: &Account) -> Result<Option<Read<Table>>> {
        self.look(account, "stays").await
    }

    /// Those that end on or after `from`, and begin on or before `until`.
    pub async fn stays(
        &self,
        account: &Account,
        from: Option<NaiveDate>,
        until: Option<NaiveDate>,
    ) -> Result<Vec<Reservation>> {
        Ok(self.store.known_stays(&account.name, from, until).await?)
    }

    /// The one with this code, or else the thread's latest.
    pub async fn stay(
        &self,
        account: &Account,
        code: Option<&str>,
        thread: Option<&ThreadId>,
    ) -> Result<Option<Reservation>> {
        Ok(self.store.known_stay(&account.name, code, thread).await?)
    }
}

/// A stay keeps its thread, which not every source names.
fn completed(stay: &Reservation, before: Option<&Reservation>) -> Reservation {
    let thread_id = stay.thread_id.clone().or_else(|| before?.thread_id.clone());
    Reservation { thread_id, unread: Vec::new(), ..stay.clone() }
}
