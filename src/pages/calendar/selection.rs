//! Nights selected on one listing's calendar, by its address.

use chrono::NaiveDate;

use crate::{
    domain::Edit,
    pages::{Visit, error::Result},
    selectors::Entry,
};

pub struct Selection<'a> {
    pub visit: &'a Visit,
    pub edit: &'a Edit,
    path: String,
}

impl<'a> Selection<'a> {
    /// No day is clicked: with the panel open, a click would add to the selection.
    pub async fn open(visit: &'a Visit, address: &Entry, edit: &'a Edit) -> Result<Self> {
        let (first, last) = (edit.nights.first().to_string(), edit.nights.last().to_string());
        let values = [("listing", edit.listing_id.as_str()), ("first", &first), ("last", &last)];
        Ok(Self { visit, edit, path: visit.go(address, &values).await? })
    }

    /// Only about three months are drawn, so this compares those; the request guard sees them all.
    pub async fn is_exact(&self) -> Result<bool> {
        let pack = &self.visit.pack;
        let selected = self.dates(pack.entry("listing.selected_day")).await?;
        let mut expected = self.dates(pack.entry("listing.day")).await?;
        expected.retain(|date| self.edit.nights.contains(*date));
        Ok(!selected.is_empty() && selected == expected && self.visit.path().await? == self.path)
    }

    async fn dates(&self, days: &Entry) -> Result<Vec<NaiveDate>> {
        let days = self.visit.all(days).await?;
        Ok(days.iter().filter_map(|day| day.attribute("data-date").parse().ok()).collect())
    }
}
