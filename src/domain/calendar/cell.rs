//! A night as the page draws it, which tells less than its responses.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::{Amount, BlockReason, Currency, ListingId, Night, NightState};

/// A night as its cell is drawn.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Cell {
    pub listing_id: ListingId,
    pub date: NaiveDate,
    pub state: NightState,
    /// `unknown` if the cell says that the night is unavailable, `rule` if it only shows no price.
    pub reason: Option<BlockReason>,
    /// After promotions.
    pub shown_price: Option<Amount>,
    pub currency: Option<Currency>,
    /// It is open without a price, under the bar of a minimum-stay gap.
    #[serde(skip)]
    pub is_a_gap: bool,
}

impl Cell {
    pub fn new(
        listing_id: ListingId,
        date: NaiveDate,
        state: NightState,
        reason: Option<BlockReason>,
        shown: Option<(Amount, Option<Currency>)>,
    ) -> Self {
        let (shown_price, currency) = shown.unzip();
        Self { listing_id, date, state, reason, shown_price, currency: currency.flatten(), is_a_gap: false }
    }

    /// A shown price is not the one that the host set, so the night has none.
    pub fn night(&self) -> Night {
        Night {
            listing_id: self.listing_id.clone(),
            date: self.date,
            state: self.state,
            reason: self.reason.or((self.state == NightState::Blocked).then_some(BlockReason::Unknown)),
            still_closed_by: self.reason.filter(|reason| *reason == BlockReason::Rule),
            reservation_id: None,
            price: None,
            price_type: None,
            currency: None,
            bookable: self.is_a_gap.then_some(false),
            min_nights: None,
            note: None,
            coarse: true,
        }
    }

    /// Closed for no better reason than that it shows no price, which a menu can hide.
    pub fn is_only_bare(&self) -> bool {
        self.state == NightState::Blocked && self.reason != Some(BlockReason::Unknown)
    }
}
