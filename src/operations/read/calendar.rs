//! Listings and their calendars.

use chrono::{Days, NaiveDate, Utc};

use super::{Reader, Reads};
use crate::{
    domain::{
        Cell, Code, Flag, FlagKind, ListingId, Night, NightState, Nights, Source, flags, horizon, spans,
    },
    pages::{
        Purpose,
        calendar::{Calendar, View, read::NightsReading},
    },
    runtime::{Failure, Read, Result},
    wire::{CalendarResult, Caveats, Lack, ListingsResult, Range},
};

const DEFAULT_DAYS: Days = Days::new(60);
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
        Reader { account, .. }: &Reader,
        screenshot: bool,
    ) -> Result<Read<ListingsResult>> {
        let today = account.today(Utc::now());
        let read = self.sessions.read(account, Purpose::Read, screenshot, |session, visit| {
            Box::pin(async move {
                let listings = Calendar::open(visit).await?.listings_with_currency(today).await?;
                self.listing_names.remember(&session.account.name, &listings).await;
                Ok((listings, Vec::new()))
            })
        });
        let read = self.sharing.share(format!("{} {screenshot}", account.name), read).await?;
        Ok(read.map(|listings| ListingsResult { listings }))
    }

    pub async fn calendar(
        &self,
        Reader { account, .. }: &Reader,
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
                        let listings = calendar.listings().await?;
                        self.listing_names.remember(&session.account.name, &listings).await;
                        listings.into_iter().map(|listing| listing.listing_id).collect()
                    }
                };
                let reading = calendar.read(&listings, wanted).await?;
                if let Some(listing) = listings.first().filter(|_| screenshot) {
                    calendar.show(listing, range.from).await?;
                }
                let flags = flags(&reading.nights, &calendar.stays());
                let warnings = warnings(&flags, &reading.disagreeing);
                Ok(((reading, flags), warnings))
            })
        });
        let key = format!("{} {:?} {wanted} {screenshot}", account.name, query.listing_id);
        let mut read = self.sharing.share(key, read).await?;
        note_blanks(&read.value.0, &mut read.caveats);
        let feeds = self.check_feeds(&account.name, &read.value.0.nights, today).await;
        feeds.iter().for_each(|feed| feed.tell(&mut read.caveats));
        let mut listing_names = self.store.listing_names(Some(&account.name)).await?;
        listing_names.retain(|id, _| read.value.0.nights.iter().any(|night| night.listing_id == *id));
        Ok(read.map(|(reading, flags)| CalendarResult {
            range,
            listing_names,
            spans: spans(&reading.nights),
            flags,
            nights: query.nights.then_some(reading.nights),
            source: reading.source,
            dom_nights: reading.disagreeing,
            feeds,
        }))
    }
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
