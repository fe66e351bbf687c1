//! The order of a run's presses on the grid, and one press for equal changes on listings that follow each other.

use std::collections::BTreeMap;

use crate::domain::{Code, Edit, ListingId, NightMap, Operation, Press, PressState, Problem, Setting};

/// As many as one picture shows.
const MOST_ROWS: usize = 36;

/// How many rows down the grid each listing is.
pub type Rows = BTreeMap<ListingId, i64>;

/// Blocks come first and openings last, which keeps each listing's own order. Within those the presses go by
/// date and then down the grid, so that the next is mostly in view.
pub fn merge(mut edits: Vec<Edit>, rows: &Rows, live: &NightMap) -> Vec<Edit> {
    if rows.is_empty() {
        return edits;
    }
    let row = |edit: &Edit| rows.get(&edit.listing_id).copied();
    edits.sort_by_key(|edit| (edit.setting.turn(), edit.nights.first(), row(edit)));
    let currency = |edit: &Edit| edit.among(live).next().and_then(|night| night.currency.clone());
    // One amount means one thing only in one currency. A price that needs a detour gets it by itself.
    let may_share_a_price = |edit: &Edit| currency(edit).is_some() && !edit.needs_a_detour(live);
    let joins = |above: &Edit, below: &Edit| {
        (above.setting, above.nights) == (below.setting, below.nights)
            && row(above).zip(row(below)).is_some_and(|(above, below)| below == above + 1)
            && (matches!(above.setting, Setting::State(_))
                || currency(above) == currency(below) && [above, below].into_iter().all(may_share_a_price))
    };
    let groups = edits.chunk_by(joins).flat_map(|group| group.chunks(MOST_ROWS));
    let merged = |group: &[Edit]| Edit {
        also: group[1..].iter().map(|edit| edit.listing_id.clone()).collect(),
        ..group[0].clone()
    };
    groups.map(merged).collect()
}

impl Operation {
    /// Makes a merged press one for each listing, which is the same approved content.
    pub fn split_press(&mut self, index: usize) -> Result<(), Problem> {
        let press = self.presses.get(index).filter(|press| press.state == PressState::Planned);
        let Some(edit) = press.and_then(|press| press.edit.clone()).filter(|_| !self.state.has_ended())
        else {
            return Err(Problem::new(Code::Conflict, "the operation has moved on meanwhile"));
        };
        let edits = edit.listings().map(|listing| Edit::new(listing.clone(), edit.nights, edit.setting));
        let mut presses = self.presses.to_vec();
        presses.splice(index..=index, edits.map(|edit| Press { edit: Some(edit), ..Press::default() }));
        self.presses = presses.into();
        Ok(())
    }
}

impl Edit {
    /// Checks that one selection still covers exactly its listings.
    pub fn check_rows(&self, rows: &Rows) -> Result<(), Problem> {
        let follows = |above: &Option<&i64>, below: &Option<&i64>| {
            above.zip(*below).is_some_and(|(above, below)| *below == above + 1)
        };
        if self.listings().map(|listing| rows.get(listing)).is_sorted_by(follows) {
            return Ok(());
        }
        let why = format!("the grid no longer has these rows one after another, so one press cannot {self}");
        Err(Problem::new(Code::BasisChanged, why))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::{Availability, Night, Nights, samples};

    #[test]
    fn merged_presses_change_the_same_nights_in_the_same_order_and_span_no_other_row() {
        let (mut random, mut largest) = (fastrand::Rng::with_seed(7), 0);
        let today = chrono::NaiveDate::from_ymd_opt(2027, 1, 1).unwrap();
        let settings = [
            Setting::State(Availability::Blocked),
            Setting::Price(100.0.try_into().unwrap()),
            Setting::State(Availability::Open),
        ];
        for _ in 0..100 {
            let mut ids = Vec::from_iter((1..=50).map(|id| id.to_string().parse::<ListingId>().unwrap()));
            let odd = random.choice([0, 2, 60]).unwrap();
            let mut edits = Vec::new();
            for (id, (start, setting)) in ids.iter().flat_map(|id| (0..).zip(settings).map(move |s| (id, s)))
            {
                let day = today + chrono::Days::new(3 * start + u64::from(random.u8(..) < odd));
                edits
                    .extend((random.u8(..) >= odd).then(|| Edit::new(id.clone(), Nights::one(day), setting)));
            }
            random.shuffle(&mut ids);
            let rows: Rows = ids.iter().cloned().zip(0..48).collect();
            let currency = |listing: &ListingId| if listing.as_str() == "13" { "USD" } else { "EUR" };
            let live = NightMap::from_iter(edits.iter().map(|edit| Night {
                listing_id: edit.listing_id.clone(),
                currency: currency(&edit.listing_id).parse().ok(),
                price: Some(if edit.listing_id.as_str() == "14" { 100.0 } else { 90.0 }.try_into().unwrap()),
                ..samples::night(&edit.nights.first().to_string())
            }));
            let merged = merge(edits.clone(), &rows, &live);
            for id in &ids {
                let own = |edits: &[Edit]| {
                    let own = edits.iter().filter(|edit| edit.listings().any(|listing| listing == id));
                    Vec::from_iter(own.map(|edit| (edit.nights, edit.setting)))
                };
                assert_eq!(own(&merged), own(&edits));
            }
            for edit in merged.iter().filter(|edit| !edit.also.is_empty()) {
                assert!(edit.check_rows(&rows).is_ok() && edit.check_rows(&Rows::new()).is_err());
                if matches!(edit.setting, Setting::Price(_)) {
                    assert!(edit.listings().all(|listing| !["13", "14"].contains(&listing.as_str())));
                    largest = largest.max(edit.listings().count());
                }
                assert!(edit.listings().count() <= MOST_ROWS);
            }
            assert_eq!(merge(edits.clone(), &Rows::new(), &live), edits);
        }
        assert_eq!(largest, MOST_ROWS);
    }
}
