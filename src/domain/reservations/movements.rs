//! Who comes and goes on a day, and stays that collide.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::{ListingId, Reservation, ReservationStatus};

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct Movements {
    pub arrivals: Vec<Reservation>,
    pub departures: Vec<Reservation>,
    /// The arrivals at a listing that another guest leaves on the same day.
    pub turnovers: Vec<Reservation>,
    /// Requests to arrive that have not been accepted.
    pub requests: Vec<Reservation>,
}

impl Reservation {
    pub fn is_called_off(&self) -> bool {
        use ReservationStatus::{Canceled, Declined, Expired};
        matches!(self.status, Some(Canceled | Declined | Expired))
    }

    pub fn is_requested(&self) -> bool {
        self.status == Some(ReservationStatus::Requested)
    }

    /// One whose status has no known word counts: a guest at a locked door is the worse mistake.
    pub fn goes_ahead(&self) -> bool {
        !self.is_called_off() && !self.is_requested()
    }

    /// The table alone gives only a title.
    pub fn shares_a_listing_with(&self, other: &Self) -> bool {
        match (&self.listing_id, &other.listing_id) {
            (Some(own), Some(others)) => own == others,
            _ => self.listing_name.is_some() && self.listing_name == other.listing_name,
        }
    }
}

impl Movements {
    pub fn on(day: NaiveDate, stays: &[Reservation]) -> Self {
        let those = |holds: &dyn Fn(&Reservation) -> bool| {
            Vec::from_iter(stays.iter().filter(|stay| holds(stay)).cloned())
        };
        let arrives = |stay: &Reservation| stay.goes_ahead() && stay.check_in == day;
        let departures = those(&|stay| stay.goes_ahead() && stay.check_out == day);
        Self {
            arrivals: those(&arrives),
            turnovers: those(&|stay| {
                arrives(stay) && departures.iter().any(|other| other.shares_a_listing_with(stay))
            }),
            requests: those(&|stay| stay.is_requested() && stay.check_in == day),
            departures,
        }
    }
}

/// Two stays that hold the same nights.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DoubleBooking {
    pub listing_id: ListingId,
    /// In order, so that a pair is always written alike.
    pub reservation_ids: [String; 2],
    pub from: NaiveDate,
    /// Exclusive.
    pub to: NaiveDate,
}

/// Those that are not over yet. A title is not enough to go by, since two flats may share one.
pub fn double_bookings(stays: &[Reservation], today: NaiveDate) -> Vec<DoubleBooking> {
    let stays = Vec::from_iter(stays.iter().filter(|stay| stay.goes_ahead() && stay.check_out > today));
    let collision = |(a, b): (&Reservation, &Reservation)| {
        let (from, to) = (a.check_in.max(b.check_in), a.check_out.min(b.check_out));
        let collides = from < to && a.listing_id == b.listing_id && a.reservation_id < b.reservation_id;
        let listing_id = a.listing_id.as_ref().filter(|_| collides)?.clone();
        Some(DoubleBooking {
            listing_id,
            reservation_ids: [a, b].map(|stay| stay.reservation_id.clone()),
            from,
            to,
        })
    };
    stays.iter().flat_map(|a| stays.iter().map(move |b| (*a, *b))).filter_map(collision).collect()
}

#[cfg(test)]
mod tests {
    use super::{ReservationStatus::*, *};

    #[test]
    fn only_stays_that_go_ahead_arrive_leave_turn_over_or_collide() {
        let day = |day| NaiveDate::from_ymd_opt(2030, 2, day).unwrap();
        let stays = [
            ("LEAVES", "7", 1, 5, Some(Current)),
            ("FOLLOWS", "7", 5, 8, Some(Confirmed)),
            ("UNKNOWN", "8", 5, 9, None),
            ("CANCELED", "8", 2, 5, Some(Canceled)),
            ("ASKS", "7", 5, 7, Some(Requested)),
            ("COLLIDES", "8", 8, 12, Some(Confirmed)),
        ]
        .map(|(code, listing, from, to, status)| Reservation {
            listing_id: listing.parse().ok(),
            status,
            ..Reservation::new(code.into(), day(from), day(to))
        });
        let Movements { arrivals, departures, turnovers, requests } = Movements::on(day(5), &stays);
        let codes = |stays: Vec<Reservation>| {
            Vec::from_iter(stays.into_iter().map(|stay| stay.reservation_id)).join(" ")
        };
        assert_eq!(
            [arrivals, departures, turnovers, requests].map(codes),
            ["FOLLOWS UNKNOWN", "LEAVES", "FOLLOWS", "ASKS"]
        );
        let [double] = &double_bookings(&stays, day(1))[..] else { panic!() };
        assert_eq!(
            (double.reservation_ids.join(" "), double.from, double.to),
            ("COLLIDES UNKNOWN".into(), day(8), day(9))
        );
        assert_eq!(double_bookings(&stays, day(9)), []);
    }
}
