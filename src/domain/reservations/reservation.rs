//! A reservation, from whichever page or export shows it.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::{Amount, Currency, ListingId, ThreadId, plain_words};

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    ToSchema,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum ReservationStatus {
    Requested,
    Confirmed,
    Current,
    Completed,
    #[strum(to_string = "canceled", serialize = "cancelled")]
    Canceled,
    Declined,
    Expired,
}

/// What the source does not show is `None`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Reservation {
    /// The confirmation code.
    pub reservation_id: String,
    pub guest: Option<String>,
    /// Null when the pack has no word for `status_text`.
    pub status: Option<ReservationStatus>,
    /// The status in the site's words.
    pub status_text: Option<String>,
    pub check_in: NaiveDate,
    pub check_out: NaiveDate,
    pub booked_on: Option<NaiveDate>,
    pub adults: Option<u32>,
    pub children: Option<u32>,
    pub infants: Option<u32>,
    pub listing_id: Option<ListingId>,
    pub listing_name: Option<String>,
    /// The host's own name for the listing, as last seen on the grid.
    pub listing_nickname: Option<String>,
    pub thread_id: Option<ThreadId>,
    /// A canceled stay can still have one.
    pub payout: Option<Amount>,
    /// For a sign that several currencies share, such as `$`, it is the listing's.
    pub currency: Option<Currency>,
    /// The payout as the site wrote it.
    pub payout_text: Option<String>,
    /// Each other field whose text was not understood, with that text.
    #[serde(skip)]
    pub unread: Vec<(&'static str, String)>,
}

impl Reservation {
    /// A stay of which nothing else is known yet.
    pub fn new(reservation_id: String, check_in: NaiveDate, check_out: NaiveDate) -> Self {
        Self {
            reservation_id,
            guest: None,
            status: None,
            status_text: None,
            check_in,
            check_out,
            booked_on: None,
            adults: None,
            children: None,
            infants: None,
            listing_id: None,
            listing_name: None,
            listing_nickname: None,
            thread_id: None,
            payout: None,
            currency: None,
            payout_text: None,
            unread: Vec::new(),
        }
    }

    /// Whether each word of `name` begins one of the guest's names, letter case and accents aside.
    pub fn is_for(&self, name: &str) -> bool {
        let (wanted, own) = (plain_words(name), plain_words(self.guest.as_deref().unwrap_or_default()));
        // Scripts without letter case may also put no space between names.
        let fits = |word: &str, own: &str| {
            own.starts_with(word) || !word.contains(char::is_lowercase) && own.contains(word)
        };
        !wanted.is_empty() && wanted.iter().all(|word| own.iter().any(|own| fits(word, own)))
    }
}

/// By check-in, and by code within a day, so that pages of the list never overlap.
pub fn sort_by_check_in(reservations: &mut [Reservation]) {
    reservations.sort_by(|a, b| (a.check_in, &a.reservation_id).cmp(&(b.check_in, &b.reservation_id)));
}

/// A sentence for each kind of text that was shown and not understood.
pub fn unread_texts(reservations: &[Reservation]) -> Vec<String> {
    let note = |what: &str, field: &str, text: &dyn Fn(&Reservation) -> Option<&String>| {
        let mut unread = reservations.iter().filter_map(text);
        let first = unread.next()?;
        Some(format!(
            "`{field}` is null in {} of the reservations: {what} such as {first:?}",
            unread.count() + 1
        ))
    };
    let status = note("the selector pack has no words for a status", "status", &|each| {
        each.status_text.as_ref().filter(|_| each.status.is_none())
    });
    let payout = note("we cannot read an amount", "payout", &|each| {
        each.payout_text.as_ref().filter(|_| each.payout.is_none())
    });
    let others = ["booked_on", "adults", "children", "infants"].map(|field| {
        note("we cannot be sure of a value", field, &|each| {
            each.unread.iter().find(|(unread, _)| *unread == field).map(|(_, text)| text)
        })
    });
    [status, payout].into_iter().chain(others).flatten().collect()
}
