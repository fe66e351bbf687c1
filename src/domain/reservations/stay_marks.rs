//! What the watcher remembers of the reservations, and what has changed against that. This is a stored record.

use std::collections::{BTreeMap, BTreeSet};

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use crate::domain::{ListingId, Reservation, ReservationStatus};

/// What counts as a change of a stay.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StayMark {
    status: Option<ReservationStatus>,
    check_in: NaiveDate,
    check_out: NaiveDate,
    listing_id: Option<ListingId>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct StayMarks {
    stays: BTreeMap<String, StayMark>,
    /// If the last look was at the calendar, which shows only some stays: those that it showed.
    in_the_calendar: Option<BTreeSet<String>>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct StayChange<'a> {
    /// `new`, `altered` or `missing`.
    pub change: &'static str,
    pub reservation_id: String,
    pub reservation: Option<&'a Reservation>,
    pub previous: Option<StayMark>,
}

impl StayMark {
    fn of(stay: &Reservation) -> Self {
        use ReservationStatus::{Completed, Confirmed, Current};
        // The passing of time changes nothing.
        let status =
            stay.status.map(|status| if matches!(status, Current | Completed) { Confirmed } else { status });
        Self {
            status,
            check_in: stay.check_in,
            check_out: stay.check_out,
            listing_id: stay.listing_id.clone(),
        }
    }

    fn is_called_off(&self) -> bool {
        use ReservationStatus::{Canceled, Declined, Expired};
        matches!(self.status, Some(Canceled | Declined | Expired))
    }

    /// What either source leaves out is no difference.
    fn differs(&self, other: &Self) -> bool {
        (self.check_in, self.check_out) != (other.check_in, other.check_out)
            || self.status.zip(other.status).is_some_and(|(ours, theirs)| ours != theirs)
            || self
                .listing_id
                .as_ref()
                .zip(other.listing_id.as_ref())
                .is_some_and(|(ours, theirs)| ours != theirs)
    }
}

impl StayMarks {
    /// Takes in a look. Stays that are over come and go with the range that a source shows, and are no news.
    pub fn look<'a>(
        &mut self,
        stays: &'a [Reservation],
        at_the_calendar: bool,
        today: NaiveDate,
    ) -> Vec<StayChange<'a>> {
        let mut earlier = std::mem::take(self);
        let mut changes = Vec::new();
        for stay in stays {
            let (code, mark) = (stay.reservation_id.clone(), StayMark::of(stay));
            let previous = earlier.stays.remove(&code);
            let change = match &previous {
                Some(previous) => previous.differs(&mark).then_some("altered"),
                None if earlier.in_the_calendar.is_some() && mark.is_called_off() => None,
                None => (stay.check_out >= today).then_some("new"),
            };
            changes.extend(change.map(|change| StayChange {
                change,
                reservation_id: code.clone(),
                reservation: Some(stay),
                previous,
            }));
            self.stays.insert(code, mark);
        }
        self.in_the_calendar = at_the_calendar.then(|| self.stays.keys().cloned().collect());
        for (code, mark) in earlier.stays.into_iter().filter(|(_, mark)| mark.check_out >= today) {
            if at_the_calendar && !earlier.in_the_calendar.as_ref().is_some_and(|shown| shown.contains(&code))
            {
                self.stays.insert(code, mark);
            } else if !mark.is_called_off() {
                changes.push(StayChange {
                    change: "missing",
                    reservation_id: code,
                    reservation: None,
                    previous: Some(mark),
                });
            }
        }
        changes
    }
}

#[cfg(test)]
mod tests {
    use super::{ReservationStatus::*, *};

    fn day(day: u32) -> NaiveDate {
        NaiveDate::from_ymd_opt(2027, 6, day).unwrap()
    }

    fn stay(code: &str, status: ReservationStatus, out: u32) -> Reservation {
        Reservation { status: Some(status), ..Reservation::new(code.into(), day(1), day(out)) }
    }

    fn look(marks: &mut StayMarks, stays: &[Reservation], at_the_calendar: bool) -> String {
        let changes = marks.look(stays, at_the_calendar, day(5)).into_iter();
        Vec::from_iter(changes.map(|found| format!("{} {}", found.reservation_id, found.change))).join(", ")
    }

    #[test]
    fn a_stay_is_new_altered_or_missing_but_not_for_the_passing_of_time() {
        let (mut marks, before) =
            (StayMarks::default(), ["A", "B", "C", "D"].map(|code| stay(code, Confirmed, 9)));
        look(&mut marks, &[&before[..], &[stay("E", Completed, 2)]].concat(), false);
        let now = [
            stay("A", Current, 9),
            stay("B", Confirmed, 10),
            stay("C", Canceled, 9),
            stay("F", Requested, 9),
            stay("G", Completed, 3),
        ];
        assert_eq!(look(&mut marks, &now, false), "B altered, C altered, F new, D missing");
    }

    #[test]
    fn the_calendar_misses_only_what_it_has_shown() {
        let (mut marks, stays) = (StayMarks::default(), [stay("A", Confirmed, 9), stay("B", Requested, 9)]);
        look(&mut marks, &stays, false);
        for (shown, at_the_calendar, expected) in
            [(1, true, ""), (1, true, ""), (2, false, ""), (1, true, ""), (0, true, "A missing")]
        {
            assert_eq!(look(&mut marks, &stays[..shown], at_the_calendar), expected);
        }
    }
}
