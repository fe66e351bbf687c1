//! Nights, looked up by listing and date.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::{ListingId, Night, Nights};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<Night>", into = "Vec<Night>")]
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
        let dates = || self.iter().map(|night| night.date);
        Nights::new(dates().min()?, dates().max()?).ok()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Night> {
        self.0.values()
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
