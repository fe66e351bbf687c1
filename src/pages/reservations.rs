//! The reservations table, which swaps its rows in place a page at a time.

use super::{
    PageError, Reading, Unreadable, Visit,
    error::Result,
    read::{self, ToldPage},
    sources::{self, Lull},
    visit::{missing, not_yet},
};
use crate::{
    browser::Element,
    domain::{Code, Locale, Reservation, Source, reconcile_reservations},
};

/// A page with fewer rows is the last.
const PAGE_SIZE: usize = 40;

pub struct ReservationsPage<'a> {
    visit: &'a Visit,
    responses: std::result::Result<Vec<Reservation>, Unreadable>,
    dom: std::result::Result<Vec<Reservation>, Unreadable>,
    pages_read: usize,
    /// How many responses had come by the page before, and which of them it was read from.
    bodies_seen: usize,
    last_told: Option<ToldPage>,
    /// What the first row of the page before said.
    first_row: Option<String>,
    total: Option<u64>,
    has_more: bool,
}

impl<'a> ReservationsPage<'a> {
    /// Reads the first page. `None` if the site has retired the table for this account.
    pub async fn open(visit: &'a Visit) -> Result<Option<Self>> {
        visit.go(visit.pack.entry("address.reservations"), &[]).await?;
        let mut page = Self {
            visit,
            responses: Ok(Vec::new()),
            dom: Ok(Vec::new()),
            pages_read: 0,
            bodies_seen: 0,
            last_told: None,
            first_row: None,
            total: None,
            has_more: false,
        };
        Ok(page.take_page().await?.then_some(page))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.total == Some(0)
    }

    pub(super) fn has_more(&self) -> bool {
        self.has_more
    }

    /// Why one of the sources has given nothing.
    pub(super) fn unreadable(self) -> Option<Unreadable> {
        self.responses.err().or(self.dom.err())
    }

    /// Every page, or an error.
    pub async fn read_all(mut self) -> Result<Reading<Vec<Reservation>>> {
        while self.has_more {
            self.visit.keep_pace().await;
            self.press_next().await?;
            if !self.take_page().await? {
                return Err(PageError::new(
                    Code::SiteError,
                    "the reservations table went away between two pages",
                ));
            }
        }
        let reading = Reading::join(self.responses, self.dom, reconcile_reservations, None)?;
        if self.total != Some(0) {
            self.visit.note_sources(&reading);
        }
        match self.total.filter(|_| reading.source != Source::Dom) {
            Some(total) if (reading.value.len() as u64) < total => Err(PageError::new(
                Code::SiteError,
                format!("the site counts {total} reservations, but its pages held {}", reading.value.len()),
            )),
            _ => Ok(reading),
        }
    }

    /// Waits for the next page from both sources, and goes on without one that does not come.
    async fn take_page(&mut self) -> Result<bool> {
        let (visit, pack) = (self.visit, &self.visit.pack);
        let (operation, row) = (pack.entry("operation.reservations"), pack.entry("reservations.row"));
        let (mut watch, mut lull) = (visit.watch(), Lull::default());
        while watch.again().await? {
            if pack.entry("gate.no_reservations_address").is_match(&visit.path().await?) {
                return Ok(false);
            }
            let rows = visit.all(row).await?;
            let drawn = rows
                .first()
                .map(|row| row.text.clone())
                .filter(|text| !text.is_empty() && self.first_row.as_ref() != Some(text));
            let bodies = visit.responses(operation);
            let pages =
                bodies.iter().skip(self.bodies_seen).map(|body| read::reservations_response(pack, body));
            let told = likeliest(pages, self.last_told.as_ref(), drawn.as_deref());
            let is_empty = matches!(&told, Some(Ok(page)) if page.total == Some(0));
            let is_whole = matches!(told, Some(Ok(_))) && drawn.is_some() || is_empty;
            if !is_whole && !lull.outlasts_grace(visit, told.is_some() || drawn.is_some()) {
                continue;
            }
            let told = told.unwrap_or_else(|| Err(missing(operation, "reading the reservations")));
            let shown = match drawn {
                Some(_) => Self::table(visit).await?,
                None => Err(missing(row, "reading the reservations")),
            };
            self.has_more = match (told.as_ref().ok().and_then(|page| page.has_more), self.next().await?) {
                (Some(has_more), _) => has_more,
                (None, Some(next)) => !next.disabled,
                (None, None) => {
                    rows.len().max(told.as_ref().map_or(0, |page| page.bookings.len())) >= PAGE_SIZE
                }
            };
            self.total = told.as_ref().ok().and_then(|page| page.total);
            (self.bodies_seen, self.last_told) = (bodies.len(), told.as_ref().ok().cloned());
            append(&mut self.responses, told.map(|page| page.bookings));
            append(&mut self.dom, shown);
            if let (Err(unreadable), Err(_)) = (&self.responses, &self.dom) {
                return Err(sources::explain(visit, unreadable.clone()));
            }
            (self.first_row, self.pages_read) = (drawn, self.pages_read + 1);
            return Ok(true);
        }
        let doing =
            format!("reading page {} of the reservations, nor was `{}`", self.pages_read + 1, row.name);
        Err(sources::explain(visit, missing(operation, &doing)))
    }

    pub(super) async fn table(visit: &Visit) -> Result<std::result::Result<Vec<Reservation>, Unreadable>> {
        let locale = visit.language().await.and_then(|tag| tag.parse::<Locale>().ok());
        let day_first = locale.and_then(|locale| locale.day_first());
        Ok(read::reservations_html(&visit.pack, &visit.tab.html().await?, day_first))
    }

    pub(super) async fn next(&self) -> Result<Option<Element>> {
        self.visit.single(self.visit.pack.entry("reservations.next")).await
    }

    /// Exactly once: a second press would skip a page.
    async fn press_next(&self) -> Result<()> {
        let (visit, pack) = (self.visit, &self.visit.pack);
        let mut watch = visit.watch();
        while watch.again().await? {
            let Some(next) = self.next().await? else { continue };
            match visit.tab.click(&next.handle).await {
                Ok(()) => return Ok(()),
                covered => not_yet(covered)?,
            }
        }
        let lacking = missing(pack.entry("reservations.next"), "turning the page of reservations");
        Err(visit.lacking_words(pack.entry("language.messaging"), lacking).await)
    }
}

/// Several answers can fit: the HTML's first data, a repeat of the page `before`, or another list of stays.
/// The best begins with the `drawn` first row, and else counts its reservations.
fn likeliest(
    pages: impl Iterator<Item = std::result::Result<ToldPage, Unreadable>>,
    before: Option<&ToldPage>,
    drawn: Option<&str>,
) -> Option<std::result::Result<ToldPage, Unreadable>> {
    let fitness = |page: &ToldPage| {
        let first = page.bookings.first().zip(drawn);
        (first.is_some_and(|(stay, row)| row.contains(&stay.reservation_id)), page.total)
    };
    pages
        .filter(|page| before.is_none() || page.as_ref().ok() != before)
        .max_by_key(|page| page.as_ref().ok().map(fitness))
}

/// A source that lacks one page is no source. A new booking can push a row onto the next page too.
fn append(
    whole: &mut std::result::Result<Vec<Reservation>, Unreadable>,
    page: std::result::Result<Vec<Reservation>, Unreadable>,
) {
    match (whole.as_mut(), page) {
        (Ok(whole), Ok(mut page)) => {
            page.retain(|new| whole.iter().all(|known| known.reservation_id != new.reservation_id));
            whole.extend(page);
        }
        (Ok(_), Err(unreadable)) => *whole = Err(unreadable),
        (Err(_), _) => {}
    }
}
