//! What grows with a run, as rows of `operation_parts`: its work, and each press, step and screenshot.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use serde::{Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};

use crate::{
    domain::{List, ListingId, Operation, Press, Shared, Shot, Step, Work},
    store::{Result, StoreError},
};

/// Hashes to a group. The record's hash of the parts rests on this number, so it is part of the format.
const GROUP: usize = 128;

type Hash = [u8; 32];

/// Their order is part of the format.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Name {
    Work,
    Presses,
    Steps,
    Screenshots,
}

/// Its list, its place there and its JSON.
pub type Row = (Name, usize, String);

#[derive(Clone, Default)]
pub struct Parts {
    /// One item: the work, its listings' names and the draft's warnings.
    work: List<(Work, BTreeMap<ListingId, String>, Vec<String>)>,
    presses: List<Press>,
    steps: List<Step>,
    screenshots: List<Shot>,
    groups: BTreeMap<(Name, usize), Arc<Group>>,
}

/// The hashes of neighbouring rows, and the hash of those. A step hashes only the groups that it changes.
#[derive(Clone, Default)]
struct Group(Vec<Hash>, OnceLock<Hash>);

impl Parts {
    /// Takes them out of a run. They have no hashes.
    pub fn take_from(run: &mut Operation) -> Self {
        use std::mem::{replace, take};
        let work = replace(&mut run.work, Work::Calendar(Shared::default()));
        Self {
            work: vec![(work, take(&mut run.listing_names), take(&mut run.warnings))].into(),
            presses: take(&mut run.presses),
            steps: take(&mut run.steps),
            screenshots: take(&mut run.screenshots),
            groups: BTreeMap::new(),
        }
    }

    pub fn put_into(&self, run: &mut Operation) -> Result<()> {
        (run.work, run.listing_names, run.warnings) = self.work.first().ok_or_else(missing)?.clone();
        (run.presses, run.steps, run.screenshots) =
            (self.presses.clone(), self.steps.clone(), self.screenshots.clone());
        Ok(())
    }

    /// Whether writing over the rows of `earlier` would leave none of them behind.
    pub fn covers(&self, earlier: &Self) -> bool {
        self.presses.len() >= earlier.presses.len()
            && self.steps.len() >= earlier.steps.len()
            && self.screenshots.len() >= earlier.screenshots.len()
    }

    /// The rows that make these of `earlier`, in order.
    pub fn rows_changed_from(&self, earlier: &Self) -> Result<Vec<Row>> {
        fn rows<T: Serialize + PartialEq>(name: Name, now: &List<T>, earlier: &List<T>) -> Result<Vec<Row>> {
            now.changed_from(earlier)
                .map(|(place, item)| Ok((name, place, serde_json::to_string(item)?)))
                .collect()
        }
        let mut all = rows(Name::Work, &self.work, &earlier.work)?;
        all.extend(rows(Name::Presses, &self.presses, &earlier.presses)?);
        all.extend(rows(Name::Steps, &self.steps, &earlier.steps)?);
        all.extend(rows(Name::Screenshots, &self.screenshots, &earlier.screenshots)?);
        Ok(all)
    }

    /// Each row replaces an item, or follows its list's last.
    pub fn with(mut self, rows: &[Row]) -> Result<Self> {
        fn set<T: DeserializeOwned + Clone>(list: &mut List<T>, place: usize, body: &str) -> Result<()> {
            match place.cmp(&list.len()) {
                std::cmp::Ordering::Less => list[place] = serde_json::from_str(body)?,
                std::cmp::Ordering::Equal => list.push(serde_json::from_str(body)?),
                std::cmp::Ordering::Greater => return Err(missing()),
            }
            Ok(())
        }
        for (name, place, body) in rows {
            match name {
                Name::Work => set(&mut self.work, *place, body),
                Name::Presses => set(&mut self.presses, *place, body),
                Name::Steps => set(&mut self.steps, *place, body),
                Name::Screenshots => set(&mut self.screenshots, *place, body),
            }?;
            let Group(hashes, sum) = Arc::make_mut(self.groups.entry((*name, place / GROUP)).or_default());
            hashes.resize(hashes.len().max(place % GROUP + 1), Hash::default());
            (hashes[place % GROUP], *sum) = (Sha256::digest(body).into(), OnceLock::new());
        }
        Ok(self)
    }

    /// Whether `body` is what these have in that place. `None` stands for no row.
    pub fn has(&self, name: Name, place: usize, body: Option<&String>) -> bool {
        let known = self.groups.get(&(name, place / GROUP)).and_then(|group| group.0.get(place % GROUP));
        known.copied() == body.map(|body| Sha256::digest(body).into())
    }

    pub fn sha256(&self) -> String {
        let mut all = Sha256::new();
        for ((name, _), group) in &self.groups {
            all.update([*name as u8]);
            all.update(group.1.get_or_init(|| Sha256::digest(group.0.as_flattened()).into()));
        }
        hex::encode(all.finalize())
    }
}

fn missing() -> StoreError {
    StoreError::Unreadable("a part of an operation is missing".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Ledgers hold it, so it must never change.
    #[test]
    fn the_hash_of_parts_is_that_of_format_10() {
        let shot = r#"{"step":"before","sha256":"","at":"2030-02-01T00:00:00Z"}"#;
        let rows = Vec::from_iter((0..130).map(|place| (Name::Screenshots, place, shot.to_owned())));
        let parts = Parts::default().with(&rows).unwrap();
        assert_eq!(parts.sha256(), "014490581c6da1b1ef7063e6c27ee7767dc14c9c8a9bd16ad027e0e0048529d4");
    }
}
