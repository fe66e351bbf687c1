//! A reservation, as the calendars' responses hold it.

use chrono::NaiveDate;
use serde::Deserialize;
use serde_json::Value;

use super::shape::holder_of;
use crate::{
    domain::{Currency, ListingId, Reservation, ReservationStatus, Stay},
    pages::read::money,
};

/// Denied, timed out, and the many ways of being cancelled.
const ENDED_STATUSES: [i64; 8] = [2, 5, 8, 9, 10, 11, 13, 16];
const ACCEPTED: i64 = 1;
const PAYOUTS: &str = "reservationResources";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WireStay {
    confirmation_code: String,
    start_date: NaiveDate,
    end_date: NaiveDate,
    status: Option<i64>,
    #[serde(default)]
    guest_info: Value,
    host_currency: Option<String>,
}

impl WireStay {
    /// The stay, if it holds this night. A day can also carry the stay that checks out on it.
    pub fn holding(self, listing: &ListingId, date: NaiveDate, available: bool) -> Option<Stay> {
        let holds = match self.status {
            Some(ACCEPTED) => true,
            Some(status) if ENDED_STATUSES.contains(&status) => false,
            _ => !available,
        };
        let names = ["firstName", "lastName"].map(|name| self.guest_info[name].as_str().unwrap_or_default());
        (holds && date != self.end_date).then(|| Stay {
            reservation_id: self.confirmation_code,
            listing_id: listing.clone(),
            check_in: self.start_date,
            check_out: self.end_date,
            guest: Some(names.join(" ").trim().to_owned()).filter(|name| !name.is_empty()),
            requested: self.status.is_some_and(|status| status != ACCEPTED),
            payout: None,
            currency: self.host_currency.and_then(|code| code.parse::<Currency>().ok()),
        })
    }
}

/// Each code with its payout as the site writes it, from the grid's second response.
pub fn payouts(body: &Value) -> impl Iterator<Item = (&str, &str)> {
    holder_of(body, PAYOUTS)
        .and_then(|holder| holder[PAYOUTS].as_array())
        .into_iter()
        .flatten()
        .filter_map(|stay| stay["confirmationCode"].as_str().zip(stay["hostPayoutFormatted"].as_str()))
}

pub fn reservation(stay: Stay, listing_name: Option<String>, today: NaiveDate) -> Reservation {
    let (payout, named_currency) = stay.payout.as_deref().and_then(money).unzip();
    let status = match stay {
        Stay { requested: true, .. } => ReservationStatus::Requested,
        _ if today < stay.check_in => ReservationStatus::Confirmed,
        _ if today < stay.check_out => ReservationStatus::Current,
        _ => ReservationStatus::Completed,
    };
    Reservation {
        guest: stay.guest,
        status: Some(status),
        listing_id: Some(stay.listing_id),
        listing_name,
        payout,
        currency: named_currency.flatten().or(stay.currency),
        payout_text: stay.payout,
        ..Reservation::new(stay.reservation_id, stay.check_in, stay.check_out)
    }
}
