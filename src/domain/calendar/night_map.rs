//! Nights, looked up by listing and date.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize, Serializer};

use crate::domain::{ListingId, Night, Nights};

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(from = "Vec<Night>")]
pub struct NightMap(BTreeMap<(ListingId, NaiveDate), Night>);

impl NightMap {
    pub fn get(&self, listing: &ListingId, date: NaiveDate) -> Option<&Night> {
        self.0.get(&(listing.clone(), date))
    }

    pub fn get_mut(&mut self, listing: &ListingId, date: NaiveDate) -> Option<&mut Night> {
        self.0.get_mut(&(listing.clone(), date))
    }

    pub fn insert(&mut self, night: Night) {
        self.0.insert((night.listing_id.clone(), night.date), night);
    }

    pub fn remove(&mut self, listing: &ListingId, date: NaiveDate) {
        self.0.remove(&(listing.clone(), date));
    }

    pub fn within<'a>(&'a self, listing: &'a ListingId, nights: Nights) -> impl Iterator<Item = &'a Night> {
        nights.dates().filter_map(|date| self.get(listing, date))
    }

    /// From the earliest night to the latest.
    pub fn extent(&self) -> Option<Nights> {
        Nights::spanning(self.iter().map(|night| night.date))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Night> {
        self.0.values()
    }

    /// The nights as an operation stores and shows them. A host's note can hold a door code, the ledger
    /// never forgets, and a token that may only propose sees its own operations.
    pub fn without_notes(&self) -> Vec<Night> {
        self.iter().map(|night| Night { note: None, ..night.clone() }).collect()
    }
}

impl Serialize for NightMap {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.without_notes().serialize(to)
    }
}

impl FromIterator<Night> for NightMap {
    fn from_iter<I: IntoIterator<Item = Night>>(nights: I) -> Self {
        Self(nights.into_iter().map(|night| ((night.listing_id.clone(), night.date), night)).collect())
    }
}

impl From<Vec<Night>> for NightMap {
    fn from(nights: Vec<Night>) -> Self {
        nights.into_iter().collect()
    }
}

impl From<NightMap> for Vec<Night> {
    fn from(map: NightMap) -> Self {
        map.0.into_values().collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::domain::{Operation, State, run_samples::*};

    fn change_night(site: &mut NightMap, of_february: u8, change: impl FnOnce(&mut Night)) {
        change(site.get_mut(&"7".parse().unwrap(), day(of_february)).unwrap());
    }

    #[test]
    fn a_stored_operation_holds_no_note() {
        let mut site = february();
        change_night(&mut site, 2, |night| night.note = Some("door code 4711".into()));
        let mut run = drafted(vec![change(2, 2, json!({ "state": "blocked" }))], &site);
        run.approve("owner", false, NOW).unwrap();
        press(&mut run, &mut site, 1);
        assert!(!json!(run).to_string().contains("door code"));
    }

    #[test]
    fn notes_minimums_and_what_can_be_booked_neither_age_a_draft_nor_fail_a_proof() {
        let before = february();
        let run = drafted(vec![change(2, 2, json!({ "state": "blocked" }))], &before);
        let (edit, mut site) = (run.presses[0].edit.as_ref().unwrap(), before.clone());
        for date in 1..=3 {
            change_night(&mut site, date, |night| {
                (night.bookable, night.min_nights, night.note) =
                    (Some(false), Some(3), Some("Sample".into()));
            });
        }
        assert_eq!(edit.check_basis(&work(&run).drafted, &site), Ok(()));
        change_night(&mut site, 2, |night| edit.setting.apply(night));
        assert_eq!(edit.compare(&before, &site).unwrap().wrong, []);
    }

    #[test]
    fn opening_a_gap_night_is_no_press_and_blocking_it_is_one_that_can_be_undone() {
        let mut site = february();
        change_night(&mut site, 2, |night| night.bookable = Some(false));
        let effect = |run: &Operation| work(run).effect(&run.presses, false);
        let opening = drafted(vec![change(2, 2, json!({ "state": "open" }))], &site);
        assert!(opening.presses.is_empty());
        assert!(matches!(&effect(&opening).warnings[..], [only] if only.contains("minimum stay")));
        let blocking = drafted(vec![change(2, 2, json!({ "state": "blocked" }))], &site);
        assert_eq!((blocking.presses.len(), effect(&blocking).warnings.len()), (1, 0));
        assert_eq!(effect(&blocking).inverse, [change(2, 2, json!({ "state": "open" }))]);
    }

    #[test]
    fn a_gap_night_that_an_older_release_drafted_as_blocked_can_still_be_blocked() {
        let stored = json!([{
            "listing_id": "7", "date": day(2), "state": "blocked", "reason": "unknown", "still_closed_by": "unknown",
            "reservation_id": null, "price": 100, "price_type": "default", "currency": "EUR",
        }]);
        let stored: NightMap = serde_json::from_value(stored).unwrap();
        let mut run = drafted(vec![change(2, 2, json!({ "state": "blocked" }))], &stored);
        let mut site = february();
        change_night(&mut site, 2, |night| night.bookable = Some(false));
        assert_eq!(run.presses[0].edit.as_ref().unwrap().check_basis(&stored, &site), Ok(()));
        run.approve("owner", false, NOW).unwrap();
        press(&mut run, &mut site, 1);
        assert_eq!(run.state, State::Confirmed);
    }
}
