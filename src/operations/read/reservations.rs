//! Reservations: from their table, or from the calendar where the site has retired that.

use chrono::{DateTime, Days, NaiveDate, Utc};

use super::{
    Reader, Reads,
    calendar::{check_order, range},
};
use crate::{
    domain::{
        Account, Code, Listing, ListingId, Nights, Problem, Reservation, ReservationCode, ReservationStatus,
        Source, sort_by_check_in, unread_texts,
    },
    operations::memory::Table,
    pages::{
        InboxPage, Need, Purpose, ReservationsPage, ThreadPage, Visit,
        calendar::{Calendar, View},
    },
    runtime::{Failure, Read, Result},
    wire::{BookingsResult, Lack, Range},
};

const DEFAULT_LIMIT: usize = 1000;
const LARGEST_LIMIT: usize = 10_000;
/// How much of the calendar is searched for stays, unless the caller says.
const SEARCHED_BACK: Days = Days::new(120);
const SEARCHED_AHEAD: Days = Days::new(400);

#[derive(Debug, Default)]
pub struct BookingsQuery {
    pub id: Option<ReservationCode>,
    pub guest: Option<String>,
    pub status: Option<ReservationStatus>,
    pub listing_id: Option<ListingId>,
    pub from: Option<NaiveDate>,
    /// Exclusive.
    pub to: Option<NaiveDate>,
    pub limit: Option<usize>,
    pub offset: usize,
}

impl Reads {
    pub async fn bookings(
        &self,
        reader: &Reader,
        query: &BookingsQuery,
        screenshot: bool,
    ) -> Result<Read<BookingsResult>> {
        query.check()?;
        let account = reader.account();
        let today = account.today(Utc::now());
        let mut read = match reader.accept(screenshot, self.stored_bookings(account, query)).await? {
            Some(stored) => stored,
            None => {
                let key = format!("{} {query:?} {screenshot}", account.name);
                self.sharing.share(key, self.live_bookings(account, query, screenshot)).await?
            }
        };
        let Read { value: result, caveats, .. } = &mut read;
        result.notes.extend(self.complete_from_listings(reader, &mut result.bookings, today).await?);
        for (place, note) in result.notes.iter().enumerate() {
            let is_of_the_calendar = place == 0 && result.calendar_range.is_some();
            caveats.lack(if is_of_the_calendar { Lack::Stays } else { Lack::Fields }, note);
        }
        Ok(read)
    }

    pub(in crate::operations) async fn live_bookings(
        &self,
        account: &Account,
        query: &BookingsQuery,
        screenshot: bool,
    ) -> Result<Read<BookingsResult>> {
        let today = account.today(Utc::now());
        let read = self.sessions.read(account, Purpose::Read, screenshot, |session, visit| {
            Box::pin(async move {
                let (all, warnings) = read_bookings(visit, query, today).await?;
                let named = all.bookings.iter().filter_map(|stay| {
                    let (listing_id, name) = stay.listing_id.clone().zip(stay.listing_name.clone())?;
                    Some(Listing { listing_id, name, nickname: None, currency: None })
                });
                self.listing_names.remember(&session.account.name, &Vec::from_iter(named)).await;
                let mut asked = all.clone();
                query.narrow(&mut asked)?;
                if let Some(code) = &query.id {
                    complete_from_thread(visit, code, query, &mut asked).await?;
                }
                Ok(((all, asked), warnings))
            })
        });
        let Read { value: (all, asked), read_at, caveats, screenshots } = read.await?;
        let all = Read { value: all, read_at, caveats, screenshots };
        self.memory.see_stays(account, &all, query.from.or(query.to).is_none()).await;
        if let Some(stay) = asked.bookings.first().filter(|_| query.id.is_some()) {
            self.memory.see_stay(account, stay).await;
        }
        Ok(all.map(|_| asked))
    }

    /// The last reading of them all with its time, if that is later than `after`.
    pub(in crate::operations) async fn stored_stays(
        &self,
        account: &Account,
        after: Option<DateTime<Utc>>,
    ) -> Result<Option<(DateTime<Utc>, Vec<Reservation>)>> {
        let table = self.memory.table(account).await?.filter(|table| Some(table.read_at) > after);
        let Some(table) = table else { return Ok(None) };
        let mut stays = self.memory.stays(account, None, None).await?;
        stays.retain(|stay| table.value.would_show(stay));
        Ok(Some((table.read_at, stays)))
    }

    /// `None` if the answer may lie in what was not kept, or in a thread.
    async fn stored_bookings(
        &self,
        account: &Account,
        query: &BookingsQuery,
    ) -> Result<Option<Read<BookingsResult>>> {
        let Some(table) = self.memory.table(account).await? else { return Ok(None) };
        let Table { source, calendar_range, notes } = table.value.clone();
        let is_covered = calendar_range.is_none_or(|days| {
            query.from.is_none_or(|from| (days.from..days.to).contains(&from))
                && query.to.is_none_or(|to| days.from < to && to <= days.to)
        });
        let mut stays = self.memory.stays(account, query.from, query.to).await?;
        stays.retain(|stay| table.value.would_show(stay));
        let mut result = BookingsResult { calendar_range, notes, ..BookingsResult::of(stays, source) };
        query.narrow(&mut result)?;
        let oldest = self.settings.retention.oldest_reading().date_naive();
        let is_kept = match query.id {
            Some(_) => result.bookings.iter().any(|stay| stay.thread_id.is_some()),
            None => query.from.is_some_and(|from| from >= oldest),
        };
        Ok((is_covered && is_kept).then(|| table.map(|_| result)))
    }
}

/// All that the account shows, and where its two sources disagree.
pub async fn read_bookings(
    visit: &Visit,
    query: &BookingsQuery,
    today: NaiveDate,
) -> Result<(BookingsResult, Vec<String>)> {
    let table = match ReservationsPage::open(visit).await? {
        Some(page) => Some(page.read_all().await?),
        None => None,
    };
    let why = match table {
        Some(table) if !table.value.is_empty() => {
            let mut result = BookingsResult::of(table.value, table.source);
            let is_disputed =
                |row: &Reservation| table.disagreements.iter().any(|what| what.contains(&row.reservation_id));
            result.dom_bookings = table.dom.into_iter().flatten().filter(is_disputed).collect();
            if result.source == Source::Dom {
                result.notes.push(
                    "only the table's rows could be read, which name no listing's id and no thread".into(),
                );
            }
            return Ok((result, table.disagreements));
        }
        Some(_) => "the reservations table came back empty",
        None => "the site redirects this account away from the reservations table",
    };
    let (searched, nights) = query.searched(today)?;
    // A stay that checks out on the first day holds only the night before.
    let nights = Nights::new(nights.first() - Days::new(1), nights.last())?;
    let bookings = Calendar::open_at(visit, View::of_nights(usize::MAX, nights))
        .await?
        .reservations(nights, today)
        .await?;
    let mut result = BookingsResult::of(bookings, Source::Responses);
    result.calendar_range = Some(searched);
    result.notes.insert(0, format!(
        "{why}, so these are the calendar's stays from {} up to {}; it shows no canceled stays and no threads, \
         and a stay that is missing here is not thereby canceled",
        searched.from, searched.to
    ));
    Ok((result, Vec::new()))
}

/// The inbox's search finds a code's thread, whose panel also shows a stay that the calendar does not.
async fn complete_from_thread(
    visit: &Visit,
    code: &ReservationCode,
    query: &BookingsQuery,
    result: &mut BookingsResult,
) -> Result<()> {
    match result.bookings.first_mut() {
        Some(booking) if booking.thread_id.is_none() => {
            booking.thread_id = InboxPage::thread_of(visit, code.as_str()).await?;
        }
        None if result.calendar_range.is_some() => {
            result.bookings.extend(from_thread(visit, code).await?);
            query.narrow(result)?;
        }
        _ => {}
    }
    if result.total > 0 {
        return Ok(());
    }
    let mut why = vec![format!("no reservation {code} was found")];
    why.append(&mut result.notes);
    Err(Failure::new(Code::NotFound, why.join("; ")))
}

async fn from_thread(visit: &Visit, code: &ReservationCode) -> Result<Option<Reservation>> {
    let Some(id) = InboxPage::thread_of(visit, code.as_str()).await? else { return Ok(None) };
    let page = ThreadPage::open(visit, &id).await?;
    page.await_panel().await?;
    let thread = page.read_back(Need::Either, |thread| thread.reservation_id.is_some()).await?.value;
    // The search also finds a code that someone only wrote in a message.
    let dates = thread.trip.check_in.zip(thread.trip.check_out);
    let dates = dates.filter(|_| thread.reservation_id.as_deref() == Some(code.as_str()));
    Ok(dates.map(|(check_in, check_out)| Reservation {
        guest: thread.guest,
        status: thread.trip.status,
        listing_id: thread.listing_id,
        thread_id: Some(id.clone()),
        ..Reservation::new(code.to_string(), check_in, check_out)
    }))
}

impl BookingsResult {
    fn of(mut bookings: Vec<Reservation>, source: Source) -> Self {
        sort_by_check_in(&mut bookings);
        Self {
            total: bookings.len(),
            notes: unread_texts(&bookings),
            bookings,
            has_more: false,
            next_offset: None,
            source,
            calendar_range: None,
            dom_bookings: Vec::new(),
        }
    }
}

impl BookingsQuery {
    /// Every reservation, on one page.
    pub fn all() -> Self {
        Self { limit: Some(LARGEST_LIMIT), ..Self::default() }
    }

    fn check(&self) -> Result<()> {
        self.from.zip(self.to).map_or(Ok(()), |(from, to)| check_order(from, to))?;
        let why = if self.limit.is_some_and(|limit| !(1..=LARGEST_LIMIT).contains(&limit)) {
            format!("`limit` is from 1 to {LARGEST_LIMIT}")
        } else if self.guest.as_ref().is_some_and(|name| !name.contains(char::is_alphanumeric)) {
            "`guest` holds no name".into()
        } else {
            return Ok(());
        };
        Err(Failure::new(Code::InvalidRequest, why))
    }

    fn searched(&self, today: NaiveDate) -> Result<(Range, Nights)> {
        let from = self.from.unwrap_or(self.to.map_or(today, |to| to.min(today)) - SEARCHED_BACK);
        range(Some(from), Some(self.to.unwrap_or((today + SEARCHED_AHEAD).max(from + Days::new(1)))), today)
    }

    /// Keeps the asked page of those that match.
    fn narrow(&self, result: &mut BookingsResult) -> Result<()> {
        if self.listing_id.is_some() && result.bookings.iter().any(|booking| booking.listing_id.is_none()) {
            let why = "only the table could be read, which names no listing's id; leave out `listing_id`";
            return Err(Problem::markup_changed(why).into());
        }
        result.bookings.retain(|booking| {
            self.id.as_ref().is_none_or(|id| booking.reservation_id == id.as_str())
                && self.guest.as_ref().is_none_or(|name| booking.is_for(name))
                && self.status.is_none_or(|status| booking.status == Some(status))
                && self.listing_id.as_ref().is_none_or(|id| booking.listing_id.as_ref() == Some(id))
                && self.from.is_none_or(|from| booking.check_out >= from)
                && self.to.is_none_or(|to| booking.check_in < to)
        });
        result.total = result.bookings.len();
        let end = self.offset.saturating_add(self.limit.unwrap_or(DEFAULT_LIMIT));
        result.bookings = result.bookings.drain(..).take(end).skip(self.offset).collect();
        result.has_more = result.total > end;
        result.next_offset = result.has_more.then_some(end);
        Ok(())
    }
}
