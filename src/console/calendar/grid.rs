//! Listings by nights, with a bar for each stay.

use chrono::{Datelike, NaiveDate, Weekday};
use maud::{Markup, html};

use crate::{
    console::{day::stay, parts::words},
    domain::{Account, BlockReason, ListingId, Night, NightState, Nights},
    operations::desk::CalendarView,
};

/// One listing's nights.
pub struct Row<'a> {
    pub account: &'a Account,
    pub listing: &'a ListingId,
    pub name: String,
    pub nights: &'a [Night],
    pub view: &'a CalendarView,
}

impl Row<'_> {
    /// How a form or an address names the listing.
    pub fn key(&self) -> String {
        format!("{}/{}", self.account.name, self.listing)
    }

    fn is_flagged(&self, date: NaiveDate) -> bool {
        self.view.flags.iter().any(|flag| (&flag.listing_id, flag.date) == (self.listing, date))
    }
}

pub fn grid(rows: &[Row<'_>], days: Nights) -> Markup {
    let dates = Vec::from_iter(days.dates());
    html! {
        div.grid tabindex="0" role="region" aria-label="Listings by nights" {
            table {
                thead {
                    tr.months {
                        th scope="col" rowspan="2" { span.unseen { "Listing" } }
                        @for month in dates.chunk_by(|a, b| a.month() == b.month()) {
                            th scope="colgroup" colspan=(month.len()) { span { (month[0].format(if month.len() > 2 { "%B %Y" } else { "%b" })) } }
                        }
                    }
                    tr.days {
                        @for day in &dates {
                            th scope="col" .weekend[matches!(day.weekday(), Weekday::Sat | Weekday::Sun)] { (day.format("%a")) " " strong { (day.day()) } }
                        }
                    }
                }
                tbody { @for row in rows { (listing(row, &dates)) } }
            }
        }
        p.key {
            span.night.open { "Open" } span.night.booked { "Booked" } span.night.requested { "Requested" }
            span.night.blocked { "Blocked or closed" } span.night.open.gap { "Too short to book" }
            span.night.open.flagged { "Worth a look" } span.night.open.noted { "Has a note" }
            span.night.open { "2+ is the minimum stay" }
        }
    }
}

fn listing(row: &Row<'_>, dates: &[NaiveDate]) -> Markup {
    let nights = Vec::from_iter(dates.iter().map(|date| row.nights.iter().find(|night| night.date == *date)));
    let code = |night: &Option<&Night>| {
        night.filter(|night| night.state == NightState::Booked)?.reservation_id.clone()
    };
    html! {
        tr data-listing=(row.key()) {
            th scope="row" {
                bdi { (row.name) }
                @if let Some(currency) = row.nights.iter().find_map(|night| night.currency.as_ref()) { " " span.quiet { (currency) } }
            }
            @for stretch in nights.chunk_by(|a, b| code(a).is_some() && code(a) == code(b)) {
                @match (stretch[0], code(&stretch[0])) {
                    (Some(_), Some(code)) => (bar(&code, stretch, row)),
                    (Some(night), None) => (cell(night, row)),
                    (None, _) => td.unread { "?" span.unseen { "not read" } },
                }
            }
        }
    }
}

fn bar(code: &str, nights: &[Option<&Night>], row: &Row<'_>) -> Markup {
    let stay = row.view.stays.iter().find(|stay| stay.reservation_id == code);
    let is_requested = stay.is_some_and(|stay| stay.requested);
    let is_flagged = nights.iter().flatten().any(|night| row.is_flagged(night.date));
    let guest = stay.and_then(|stay| stay.guest.as_deref()).map_or("Booked".into(), words::typed);
    let dates = stay.map(|stay| words::stay(stay.check_in, stay.check_out)).unwrap_or_default();
    html! {
        td.bar.flagged[is_flagged] colspan=(nights.len()) {
            a.night.booked[!is_requested].requested[is_requested] href=(stay::address(row.account, code)) title={ (guest) ", " (dates) } {
                bdi { (guest) } @if is_requested { " (request)" }
                span.unseen { ", " (dates) @if is_flagged { ", worth a look" } }
            }
        }
    }
}

fn cell(night: &Night, row: &Row<'_>) -> Markup {
    let is_flagged = row.is_flagged(night.date);
    let state = match (night.state, night.reason) {
        (NightState::Blocked, Some(BlockReason::Rule)) => "closed by a rule".into(),
        (NightState::Blocked, Some(BlockReason::Imported)) => "closed by another calendar".into(),
        _ if night.is_in_a_gap() => "open, but too short to book".into(),
        (state, _) => state.to_string(),
    };
    let minimum = night.min_nights.filter(|nights| *nights > 1 && night.state == NightState::Open);
    let remarks = [
        Some(state),
        minimum.map(|nights| format!("at least {nights} nights")),
        night.note.as_ref().map(|note| format!("note: {}", words::typed(note))),
    ];
    let said = Vec::from_iter(remarks.into_iter().flatten()).join(", ");
    html! {
        td.night.(night.state).flagged[is_flagged].gap[night.is_in_a_gap()].noted[night.note.is_some()]
            data-date=(night.date) title=(said) {
            @if let Some(price) = night.price.filter(|_| night.state != NightState::Booked) { (price) }
            @if let Some(nights) = minimum { span.minimum aria-hidden="true" { (nights) "+" } }
            span.unseen { " " (said) @if is_flagged { ", worth a look" } }
        }
    }
}
