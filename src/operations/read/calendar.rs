//! Listings and their calendars.

use chrono::{Days, NaiveDate, Utc};

use super::{Reader, Reads};
use crate::{
    domain::{
        Cell, Code, Flag, FlagKind, ListingId, Night, NightState, Nights, Source, flags, horizon, period,
        spans,
    },
    operations::memory::SeenNights,
    pages::{
        Purpose,
        calendar::{Calendar, View, read::NightsReading},
    },
    runtime::{Failure, Read, Result},
    wire::{CalendarResult, Caveats, HistoryResult, Lack, ListingsResult, Range},
};

const DEFAULT_DAYS: Days = Days::new(60);
const MOST_CHANGES: u32 = 1000;
const FURTHEST_BACK: Days = Days::new(365);

pub struct CalendarQuery {
    pub from: Option<NaiveDate>,
    /// Exclusive.
    pub to: Option<NaiveDate>,
    pub listing_id: Option<ListingId>,
    pub nights: bool,
}

impl Reads {
    pub async fn listings(
        &self,
        reader @ Reader { account, .. }: &Reader,
        screenshot: bool,
    ) -> Result<Read<ListingsResult>> {
        if let Some(stored) = reader.accept(screenshot, self.memory.listings(account)).await? {
            return Ok(stored.map(|listings| ListingsResult { listings }));
        }
        let today = account.today(Utc::now());
        let read = self.sessions.read(account, Purpose::Read, screenshot, |session, visit| {
            Box::pin(async move {
                let listings = Calendar::open(visit).await?.listings_with_currency(today).await?;
                self.listing_names.remember(&session.account.name, &listings).await;
                Ok((listings, Vec::new()))
            })
        });
        let read = async {
            let read = read.await?;
            self.memory.see_listings(account, &read).await;
            Ok::<_, Failure>(read)
        };
        let read = self.sharing.share(format!("{} {screenshot}", account.name), read).await?;
        Ok(read.map(|listings| ListingsResult { listings }))
    }

    pub async fn calendar(
        &self,
        reader @ Reader { account, .. }: &Reader,
        query: &CalendarQuery,
        screenshot: bool,
    ) -> Result<Read<CalendarResult>> {
        let today = account.today(Utc::now());
        let (range, wanted) = range(query.from, query.to, today)?;
        let read = self.sessions.read(account, Purpose::Read, screenshot, |session, visit| {
            let only = query.listing_id.clone();
            Box::pin(async move {
                let rows = if only.is_some() { 1 } else { usize::MAX };
                let mut calendar = Calendar::open_at(visit, View::of_nights(rows, wanted)).await?;
                let listings = match only {
                    Some(listing) => vec![listing],
                    None => {
                        let listings = calendar.listings_to_read(wanted).await?;
                        self.listing_names.remember(&session.account.name, &listings).await;
                        listings.into_iter().map(|listing| listing.listing_id).collect()
                    }
                };
                let reading = calendar.read(&listings, wanted).await?;
                if let Some(listing) = listings.first().filter(|_| screenshot) {
                    calendar.show(listing, range.from).await?;
                }
                Ok((SeenNights { reading, stays: calendar.stays() }, Vec::new()))
            })
        });
        let key = format!("{} {:?} {wanted} {screenshot}", account.name, query.listing_id);
        let names = || self.store.listing_names(Some(&account.name));
        let read = async {
            // First, since the store is busy with a long reading afterwards.
            let named = (read.await?, names().await?);
            self.memory.see_nights(account, &named.0, query.listing_id.is_none()).await;
            Ok::<_, Failure>(named)
        };
        let stored = async {
            let stored = self.memory.nights(account, query.listing_id.as_ref(), wanted).await?;
            Ok(stored.filter(|read| read.value.is_whole).map(|read| read.map(|stored| stored.seen)))
        };
        let (read, mut listing_names) = match reader.accept(screenshot, stored).await? {
            Some(stored) => (stored, names().await?),
            None => self.sharing.share(key, read).await?,
        };
        let mut read = read.map_noting(|seen, caveats| {
            let flags = judge(&seen, caveats);
            (seen.reading, flags)
        });
        let feeds = self.check_feeds(reader, &read.value.0.nights, today).await;
        feeds.iter().for_each(|feed| feed.tell(&mut read.caveats));
        listing_names.retain(|id, _| read.value.0.nights.iter().any(|night| night.listing_id == *id));
        Ok(read.map(|(reading, flags)| CalendarResult {
            range,
            today,
            price_bounds: self.settings.bounds_among(&account.name, &reading.nights),
            listing_names,
            spans: spans(&reading.nights),
            flags,
            nights: query.nights.then_some(reading.nights),
            source: reading.source,
            dom_nights: reading.disagreeing,
            feeds,
        }))
    }

    /// What readings and proofs have shown to change. It loads no page. `to` is exclusive.
    pub async fn history(
        &self,
        Reader { account, .. }: &Reader,
        query: &CalendarQuery,
    ) -> Result<HistoryResult> {
        query.from.zip(query.to).map_or(Ok(()), |(from, to)| check_order(from, to))?;
        let days = period(query.from, query.to.and_then(|to| to.pred_opt()))?;
        let mut changes =
            self.memory.changes(account, query.listing_id.as_ref(), days, MOST_CHANGES + 1).await?;
        let has_more = changes.len() > MOST_CHANGES as usize;
        changes.truncate(MOST_CHANGES as usize);
        let mut listing_names = self.store.listing_names(Some(&account.name)).await?;
        listing_names.retain(|id, _| changes.iter().any(|change| change.listing_id == *id));
        Ok(HistoryResult { changes, has_more, listing_names })
    }
}

/// Its flags. What puts it in doubt goes first among the `caveats`, and what it lacks last.
pub fn judge(SeenNights { reading, stays }: &SeenNights, caveats: &mut Caveats) -> Vec<Flag> {
    let flags = flags(&reading.nights, stays);
    let others = std::mem::replace(caveats, Caveats::of_doubts(warnings(&flags, &reading.disagreeing)));
    caveats.add(&others);
    note_blanks(reading, caveats);
    flags
}

fn warnings(flags: &[Flag], disagreeing: &[Cell]) -> Vec<String> {
    let double = flags.iter().filter(|flag| flag.kind == FlagKind::DoubleBooking);
    let double = double.map(|flag| format!("listing {} is double booked on {}", flag.listing_id, flag.date));
    let differing = disagreeing.chunk_by(|a, b| a.listing_id == b.listing_id).map(|cells| {
        let (count, Cell { listing_id, date, .. }) = (cells.len(), &cells[0]);
        format!("the page and its responses disagree on {count} of listing {listing_id}'s nights, first on {date}; see `dom_nights`")
    });
    double.chain(differing).collect()
}

/// The flags rest on prices and on stays, so without either their silence proves nothing.
fn note_blanks(reading: &NightsReading, caveats: &mut Caveats) {
    let count = |state, is_blank: fn(&Night) -> bool| {
        reading.nights.iter().filter(|night| night.state == state && is_blank(night)).count()
    };
    let unpriced = count(NightState::Open, |night| night.price.is_none());
    let nameless = count(NightState::Booked, |night| night.reservation_id.is_none());
    let cause = match &reading.shortfall {
        _ if reading.source == Source::Dom => Some("only the calendar's cells could be read".into()),
        None if nameless > 0 => Some(format!("no stay is named for {nameless} of the booked nights")),
        shortfall => shortfall.clone(),
    };
    if let Some(cause) = cause {
        caveats.lack_gravely(Lack::Stays, format!("{cause}, so a double booking would not show"));
    }
    if unpriced > 0 {
        let why = format!(
            "no price was read for {unpriced} of the open nights, so a wrong one would not be flagged"
        );
        caveats.lack(Lack::Prices, why);
    }
}

pub(super) fn range(
    from: Option<NaiveDate>,
    to: Option<NaiveDate>,
    today: NaiveDate,
) -> Result<(Range, Nights)> {
    let from = from.unwrap_or(today);
    let (earliest, end) = (today - FURTHEST_BACK, horizon(today) + Days::new(1));
    let to = to.unwrap_or((from + DEFAULT_DAYS).min(end));
    if from < earliest || from >= end || to > end {
        let why = format!("the calendar can be read from {earliest} up to {end}");
        return Err(Failure::new(Code::InvalidRequest, why));
    }
    check_order(from, to)?;
    Ok((Range { from, to }, Nights::new(from, to - Days::new(1))?))
}

pub(super) fn check_order(from: NaiveDate, to: NaiveDate) -> Result<()> {
    let why = || {
        format!(
            "the range is empty or reversed: `to` ({to}) is exclusive and must come after `from` ({from})"
        )
    };
    (from < to).then_some(()).ok_or_else(|| Failure::new(Code::InvalidRequest, why()))
}
