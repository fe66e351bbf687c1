//! A stay, with the nights on either side of it.

use chrono::{DateTime, Days, Utc};

use super::{
    Desk,
    refresh::{Need, Standing, Urge},
};
use crate::{
    domain::{KnownThread, Night, Nights, Reply, Reservation, ReservationCode, ThreadId},
    operations::Reader,
    runtime::Result,
};

pub struct StayView {
    /// One that only a thread shows, such as an inquiry's, may have no code.
    pub stay: Reservation,
    /// The night before check-in, and that of the day of check-out.
    pub before: Option<Night>,
    pub after: Option<Night>,
    /// When those two were read.
    pub nights_read_at: Option<DateTime<Utc>>,
}

impl StayView {
    /// `None` once the stay is over.
    fn nights_around(&self, reader: &Reader) -> Option<Nights> {
        let nights = Nights::new(self.stay.check_in - Days::new(1), self.stay.check_out).ok();
        nights.filter(|nights| nights.last() >= reader.account().today(Utc::now()))
    }
}

impl Desk {
    pub async fn stay(
        &self,
        reader: &Reader,
        urge: Urge,
        code: &ReservationCode,
    ) -> Result<(Option<StayView>, Standing)> {
        let (account, drawn_at) = (reader.account(), Utc::now());
        let mut view = self.stay_of(reader, Some(code.as_str()), None, None).await?;
        if let Some(StayView { stay: stay @ Reservation { thread_id: None, .. }, .. }) = &mut view {
            stay.thread_id = self.memory.thread_of(account, code.as_str()).await?;
        }
        let read_at = self.memory.table(account).await?.map(|table| table.read_at).filter(|_| view.is_some());
        let has_thread = view.as_ref().is_some_and(|view| view.stay.thread_id.is_some());
        let mut standing = self.refresher.keep_fresh(
            reader,
            (urge, drawn_at),
            vec![(Need::Stay(code.clone()), read_at.filter(|_| has_thread))],
        );
        standing.read_at = read_at;
        standing.is_refreshing |=
            self.keep_nights_fresh(reader, (urge, drawn_at), view.as_ref()).is_refreshing;
        Ok((view, standing))
    }

    /// As far as it is stored, since a card must not move under a finger. What is stale is read for the next time.
    pub async fn stay_for_reply(
        &self,
        reader: &Reader,
        reads_nights: bool,
        reply: &Reply,
    ) -> Result<Option<StayView>> {
        let (drawn_at, known) = (Utc::now(), self.memory.thread(reader.account(), &reply.thread_id).await?);
        let view = self
            .stay_of(reader, reply.reservation_id.as_deref(), Some(&reply.thread_id), known.as_ref())
            .await?;
        self.keep_stay_fresh(reader, (Urge::Visit, drawn_at), view.as_ref().filter(|_| reads_nights)).await?;
        Ok(view)
    }

    pub(super) async fn stay_of(
        &self,
        reader: &Reader,
        code: Option<&str>,
        thread: Option<&ThreadId>,
        known: Option<&KnownThread>,
    ) -> Result<Option<StayView>> {
        let (account, code) =
            (reader.account(), code.or(known.and_then(|known| known.row.reservation_id.as_deref())));
        let as_the_thread_shows = || {
            let KnownThread { row, trip, .. } = known?;
            let stay = Reservation::new(code.unwrap_or_default().into(), trip.check_in?, trip.check_out?);
            Some(Reservation { guest: row.guest.clone(), status: trip.status, ..stay })
        };
        let Some(mut stay) = self.memory.stay(account, code, thread).await?.or_else(as_the_thread_shows)
        else {
            return Ok(None);
        };
        stay.listing_id = stay.listing_id.or_else(|| known?.row.listing_id.clone());
        let mut view = StayView { stay, before: None, after: None, nights_read_at: None };
        if let Some((listing, days)) = view.stay.listing_id.as_ref().zip(view.nights_around(reader))
            && let Some(read) = self.memory.nights(account, Some(listing), days).await?
        {
            let night =
                |date| read.value.seen.reading.nights.iter().find(|night| night.date == date).cloned();
            (view.before, view.after) = (night(days.first()), night(days.last()));
            view.nights_read_at = Some(read.read_at).filter(|_| read.value.is_whole);
        }
        Ok(Some(view))
    }

    /// Neither is worth an error on a page that is about something else.
    pub(super) async fn keep_stay_fresh(
        &self,
        reader: &Reader,
        why: (Urge, DateTime<Utc>),
        view: Option<&StayView>,
    ) -> Result<Standing> {
        let read_at = self.memory.table(reader.account()).await?.map(|table| table.read_at);
        let mut standing = self.refresher.keep_fresh(reader, why, vec![(Need::Stays, read_at)]);
        standing.is_refreshing |= self.keep_nights_fresh(reader, why, view).is_refreshing;
        Ok(standing)
    }

    fn keep_nights_fresh(
        &self,
        reader: &Reader,
        why: (Urge, DateTime<Utc>),
        view: Option<&StayView>,
    ) -> Standing {
        let need = |view: &StayView| {
            Some((
                Need::Nights(Some(view.stay.listing_id.clone()?), view.nights_around(reader)?),
                view.nights_read_at,
            ))
        };
        self.refresher.keep_fresh(reader, why, view.and_then(need).into_iter().collect())
    }
}
