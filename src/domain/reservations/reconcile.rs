//! Comparing two readings of the reservations. The sentences hold codes, and never a guest's name.

use crate::domain::{Reservation, ReservationStatus};

/// The responses' reservations, then those that only the table has, and the material disagreements.
pub fn reconcile_reservations(
    mut responses: Vec<Reservation>,
    dom: &Vec<Reservation>,
) -> (Vec<Reservation>, Vec<String>) {
    let mut found = Vec::new();
    for row in dom {
        let code = &row.reservation_id;
        match responses.iter().find(|told| told.reservation_id == *code) {
            Some(told) => found.extend(told.differences(row).map(|what| {
                format!("the page and its responses disagree on the {what} of reservation {code}")
            })),
            None => {
                found.push(format!("reservation {code} is on the page but not in the responses"));
                responses.push(row.clone());
            }
        }
    }
    (responses, found)
}

impl Reservation {
    /// The material facts that both readings have and that differ, as words. Rounding is no difference,
    /// nor is a shortened name or a stay that has only begun or ended meanwhile.
    pub fn differences(&self, other: &Self) -> Option<String> {
        fn differ<T>(a: Option<T>, b: Option<T>, test: impl Fn(T, T) -> bool) -> bool {
            a.zip(b).is_some_and(|(a, b)| test(a, b))
        }
        let stage = |status| match status {
            ReservationStatus::Current | ReservationStatus::Completed => ReservationStatus::Confirmed,
            other => other,
        };
        let is_other_guest = |a: &String, b: &String| !self.is_for(b) && !other.is_for(a);
        let facts = [
            ("dates", (self.check_in, self.check_out) != (other.check_in, other.check_out)),
            ("guest", differ(self.guest.as_ref(), other.guest.as_ref(), is_other_guest)),
            ("party", differ(self.adults, other.adults, |a, b| a != b)),
            ("payout", differ(self.payout, other.payout, |a, b| (a.as_f64() - b.as_f64()).abs() >= 1.0)),
            ("status", differ(self.status, other.status, |a, b| stage(a) != stage(b))),
        ];
        let differing: Vec<_> = facts.iter().filter(|(_, differs)| *differs).map(|(fact, _)| *fact).collect();
        (!differing.is_empty()).then(|| differing.join(" and "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::samples::date;

    fn stay(code: &str, guest: &str, payout: f64) -> Reservation {
        Reservation {
            guest: Some(guest.into()),
            payout: payout.try_into().ok(),
            ..Reservation::new(code.into(), date("2030-02-01"), date("2030-02-04"))
        }
    }

    #[test]
    fn dates_guests_and_payouts_are_material_but_rounding_and_a_short_name_are_not() {
        let told = vec![stay("HM1", "Zoë Sample", 120.5), stay("HM2", "Ann Sample", 90.0)];
        let moved = Reservation { check_out: date("2030-02-05"), ..stay("HM2", "Bo Sample", 95.0) };
        let shown = vec![stay("HM1", "zoe", 121.0), moved, stay("HM3", "Cy", 1.0)];
        let (joined, found) = reconcile_reservations(told.clone(), &shown);
        assert_eq!(joined, [&told[..], &shown[2..]].concat());
        assert_eq!(
            found,
            [
                "the page and its responses disagree on the dates and guest and payout of reservation HM2",
                "reservation HM3 is on the page but not in the responses"
            ]
        );
    }

    #[test]
    fn a_guest_is_found_by_the_starts_of_their_names_in_any_case_and_without_accents() {
        let is_for = |guest, name| stay("HM1", guest, 1.0).is_for(name);
        assert!(is_for("Zoë Anne-Marie Sample", " SAMPLE,  zoe ") && is_for("Zoë Anne-Marie Sample", "mar"));
        assert!(is_for("見本太郎", "太郎"));
        assert!(!is_for("Joanna Sample", "ann") && !is_for("Joanna Sample", "joanna other"));
        assert!(!is_for("Joanna Sample", "?"));
    }
}
