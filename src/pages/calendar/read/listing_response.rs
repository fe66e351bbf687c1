//! Reads the response of one listing's calendar, which says whether a night is closed but not why.

use std::collections::HashSet;

use chrono::NaiveDate;
use serde::Deserialize;
use serde_json::Value;

use super::{CalendarResponse, shape::holder_of, stay::WireStay};
use crate::{
    domain::{Amount, BlockReason, Currency, ListingId, Night, NightState, PriceType},
    pages::Unreadable,
};

const DAYS: &str = "calendarGridViewSection";
const SECTIONS: &str = "/data/presentation/hostCalendar/sections";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WireDay {
    day: NaiveDate,
    available: bool,
    /// Its inside is unknown, and may be like the grid's.
    reservation_data: Option<Value>,
    price_data: Option<Price>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Price {
    native_price: Option<Amount>,
    price: Option<Amount>,
    currency: Option<Currency>,
    listing_smart_pricing_enabled: Option<bool>,
}

/// The object that holds the days, wherever it is; or else the calendar's other sections.
pub(super) fn sections(body: &Value) -> Option<&Value> {
    holder_of(body, DAYS).or_else(|| body.pointer(SECTIONS).filter(|sections| sections.is_object()))
}

/// A response without the days is empty: the page asks for its other sections under the same name.
pub fn listing_response(body: &Value, listing: &ListingId) -> Result<CalendarResponse, Unreadable> {
    let sections =
        sections(body).ok_or_else(|| Unreadable::new(&SECTIONS[1..].replace('/', "."), "missing"))?;
    let days: Option<Vec<WireDay>> = serde_path_to_error::deserialize(&sections[DAYS]["days"])
        .map_err(|error| Unreadable::new(&format!("days{}", error.path()), error.inner()))?;

    let (mut response, mut known) = (CalendarResponse::default(), HashSet::new());
    for day in days.unwrap_or_default() {
        let (is_booked, stay) = match day.reservation_data.as_ref().map(WireStay::deserialize) {
            Some(Ok(stay)) => {
                let stay = stay.holding(listing, day.day, day.available);
                (stay.is_some(), stay)
            }
            unreadable => (unreadable.is_some() && !day.available, None),
        };
        let state = match day.available {
            _ if is_booked => NightState::Booked,
            true => NightState::Open,
            false => NightState::Blocked,
        };
        let price = day.price_data.unwrap_or_default();
        response.promoted.extend(price.price.map(|shown| (listing.clone(), day.day, shown)));
        response.nights.push(Night {
            listing_id: listing.clone(),
            date: day.day,
            state,
            reason: (state == NightState::Blocked).then_some(BlockReason::Unknown),
            still_closed_by: None,
            reservation_id: stay.as_ref().map(|stay| stay.reservation_id.clone()),
            price: price.native_price,
            price_type: (price.listing_smart_pricing_enabled == Some(true)).then_some(PriceType::Unknown),
            currency: price.currency,
            // No source shows a minimum, a note or a gap in this response.
            bookable: (state != NightState::Open).then_some(false),
            min_nights: None,
            note: None,
            coarse: true,
        });
        response.stays.extend(stay.filter(|stay| known.insert(stay.clone())));
    }
    Ok(response)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{NightState::*, *};

    fn night(available: bool, reservation: Value) -> Result<Night, Unreadable> {
        let price = json!({ "nativePrice": 398, "price": 318, "currency": "EUR" });
        let day = json!({ "day": "2030-02-01", "available": available, "reservationData": reservation, "priceData": price });
        let sections = json!({ "calendarGridViewSection": { "days": [day] } });
        let body = json!({ "data": { "presentation": { "hostCalendar": { "sections": sections } } } });
        listing_response(&body, &"7".parse().unwrap()).map(|mut response| response.nights.remove(0))
    }

    #[test]
    fn the_days_are_found_under_any_name() {
        let days = json!({ "days": [{ "day": "2030-02-01", "available": true }] });
        let read =
            |body| listing_response(&body, &"7".parse().unwrap()).map(|response| response.nights.len());
        assert_eq!(read(json!({ "data": { "other": [{ "calendarGridViewSection": days }] } })).unwrap(), 1);
        assert!(read(json!({ "data": { "other": days } })).is_err());
    }

    #[test]
    fn a_night_is_booked_whatever_the_reservation_holds_but_not_on_checkout_day() {
        let leaving = json!({ "confirmationCode": "HMSAMPLE01", "startDate": "2030-01-30", "endDate": "2030-02-01", "status": 1 });
        let cases = [
            (true, json!(null), Open),
            (false, json!(null), Blocked),
            (false, json!({ "anything": 1 }), Booked),
            (true, leaving, Open),
        ];
        for (available, reservation, state) in cases {
            let night = night(available, reservation).unwrap();
            assert_eq!((night.state, night.price), (state, 398.0.try_into().ok()));
        }
    }
}
