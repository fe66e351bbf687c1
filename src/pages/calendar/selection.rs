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
        Ok(Self { visit, edit, path: visit.go(address, &borrowed(&values(edit))).await? })
    }

    /// Begins the load that `open` needs.
    pub fn set_out(visit: &Visit, address: &Entry, edit: &Edit) {
        visit.set_out(address, &borrowed(&values(edit)));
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

fn values(Edit { listing_id, nights, .. }: &Edit) -> [String; 3] {
    [listing_id.to_string(), nights.first().to_string(), nights.last().to_string()]
}

fn borrowed([listing, first, last]: &[String; 3]) -> [(&str, &str); 3] {
    [("listing", listing), ("first", first), ("last", last)]
}
