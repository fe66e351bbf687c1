//! Compares nights with a listing's iCal feed. The feed can lag by hours, so it overrules nothing.

use chrono::{Days, NaiveDate};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::{FeedEvent, Night, NightState};

/// A feed begins today and ends a year on.
const FEED_DAYS: Days = Days::new(365);

/// Consecutive nights on which a feed says otherwise. `to` is exclusive.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FeedDifference {
    pub from: NaiveDate,
    pub to: NaiveDate,
    pub calendar: NightState,
    pub calendar_reservation_id: Option<String>,
    pub feed: NightState,
    pub feed_reservation_id: Option<String>,
}

pub fn is_in_a_feed(night: &Night, today: NaiveDate) -> bool {
    (today..today + FEED_DAYS).contains(&night.date)
}

/// `nights` are one listing's, in order.
pub fn feed_differences(nights: &[Night], events: &[FeedEvent], today: NaiveDate) -> Vec<FeedDifference> {
    let mut found: Vec<FeedDifference> = Vec::new();
    for night in nights.iter().filter(|night| is_in_a_feed(night, today)) {
        let on_it = events.iter().filter(|event| (event.from..event.to).contains(&night.date));
        let (feed, code) = match on_it.max_by_key(|event| event.reserved) {
            Some(event) if event.reserved => (NightState::Booked, event.reservation_id.clone()),
            Some(_) => (NightState::Blocked, None),
            None => (NightState::Open, None),
        };
        let other_stay = code.as_ref().zip(night.reservation_id.as_ref()).is_some_and(|(a, b)| a != b);
        // How a feed shows a request to book, or a gap too short to book, is unknown; it may be as a block.
        let is_off_sale = night.state == NightState::Booked || night.is_in_a_gap();
        let agrees = feed == night.state || feed == NightState::Blocked && is_off_sale;
        if agrees && !other_stay {
            continue;
        }
        let difference = FeedDifference {
            from: night.date,
            to: night.date + Days::new(1),
            calendar: night.state,
            calendar_reservation_id: night.reservation_id.clone(),
            feed,
            feed_reservation_id: code,
        };
        match found.last_mut() {
            Some(last)
                if *last == (FeedDifference { from: last.from, to: night.date, ..difference.clone() }) =>
            {
                last.to = difference.to;
            }
            _ => found.push(difference),
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::{NightState::*, *};
    use crate::domain::{BlockReason, samples::*};

    #[test]
    fn a_feed_differs_by_state_or_by_stay_and_says_nothing_of_the_past() {
        let booked = |day| Night { state: Booked, reservation_id: Some("HMSAMPLE01".into()), ..night(day) };
        let nights = [
            booked("2030-01-31"),
            booked("2030-02-01"),
            booked("2030-02-02"),
            night("2030-02-03"),
            night("2030-02-04"),
            blocked("2030-02-05", BlockReason::Rule),
            blocked("2030-02-06", BlockReason::Host),
            Night { bookable: Some(false), ..night("2030-02-07") },
            Night { bookable: Some(false), ..night("2030-02-08") },
        ];
        let event = |from, to, code: Option<&str>| FeedEvent {
            from: date(from),
            to: date(to),
            reserved: code.is_some(),
            reservation_id: code.map(Into::into),
        };
        let events = [
            event("2030-02-01", "2030-02-02", Some("HMSAMPLE01")),
            event("2030-02-02", "2030-02-05", Some("HMSAMPLE02")),
            event("2030-02-05", "2030-02-06", None),
            event("2030-02-07", "2030-02-08", None),
        ];
        let found = feed_differences(&nights, &events, date("2030-02-01"));
        let found: Vec<_> = found.iter().map(|each| (each.from, each.to, each.calendar, each.feed)).collect();
        assert_eq!(
            found,
            [
                (date("2030-02-02"), date("2030-02-03"), Booked, Booked),
                (date("2030-02-03"), date("2030-02-05"), Open, Booked),
                (date("2030-02-06"), date("2030-02-07"), Blocked, Open),
            ]
        );
    }
}
