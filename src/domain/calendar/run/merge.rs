//! One press for equal blocks or openings on listings that follow each other on the grid.

use std::collections::BTreeMap;

use crate::domain::{Availability, Code, Edit, ListingId, Operation, Press, PressState, Problem, Setting};

/// As many as one picture shows.
const MOST_ROWS: usize = 36;

/// How many rows down the grid each listing is.
pub type Rows = BTreeMap<ListingId, i64>;

/// Merged blocks come first and merged openings last, which keeps each listing's own order.
/// Prices are entered on one listing's form, and never merged.
pub fn merge(edits: Vec<Edit>, rows: &Rows) -> Vec<Edit> {
    let row = |edit: &Edit| rows.get(&edit.listing_id).filter(|_| matches!(edit.setting, Setting::State(_)));
    let mut sorted = Vec::from_iter(edits.into_iter().enumerate());
    sorted.sort_by_key(|(_, edit)| (edit.setting, edit.nights.first(), edit.nights.last(), row(edit)));
    let joins = |(_, above): &(usize, Edit), (_, below): &(usize, Edit)| {
        (above.setting, above.nights) == (below.setting, below.nights)
            && row(above).zip(row(below)).is_some_and(|(above, below)| *below == above + 1)
    };
    let groups = sorted.chunk_by(joins).flat_map(|group| group.chunks(MOST_ROWS));
    let mut merged = Vec::from_iter(groups.map(|group| {
        let ((place, first), others) = (&group[0], &group[1..]);
        let turn = match first.setting {
            _ if others.is_empty() => 1,
            Setting::State(Availability::Blocked) => 0,
            _ => 2,
        };
        let also = others.iter().map(|(_, edit)| edit.listing_id.clone()).collect();
        ((turn, *place), Edit { also, ..first.clone() })
    }));
    merged.sort_by_key(|(order, _)| *order);
    merged.into_iter().map(|(_, edit)| edit).collect()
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
    use crate::domain::Nights;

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
            let merged = merge(edits.clone(), &rows);
            for id in &ids {
                let own = |edits: &[Edit]| {
                    let own = edits.iter().filter(|edit| edit.listings().any(|listing| listing == id));
                    Vec::from_iter(own.map(|edit| (edit.nights, edit.setting)))
                };
                assert_eq!(own(&merged), own(&edits));
            }
            for edit in merged.iter().filter(|edit| !edit.also.is_empty()) {
                assert!(edit.check_rows(&rows).is_ok() && edit.check_rows(&Rows::new()).is_err());
                assert!(matches!(edit.setting, Setting::State(_)));
                largest = largest.max(edit.listings().count());
            }
            assert_eq!(merge(edits.clone(), &Rows::new()), edits);
        }
        assert_eq!(largest, MOST_ROWS);
    }
}
