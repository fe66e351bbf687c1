//! The grid's edit panel, for blocking and opening.

use chrono::NaiveDate;

use super::{Grid, label, scroll::id_part};
use crate::{
    browser::Element,
    domain::{Availability, Code, Edit, ListingId, readings},
    pages::{
        PageError, Ready, Visit,
        error::Result,
        visit::{missing, not_yet, only},
        writes::Write,
    },
};

pub struct Panel<'a> {
    visit: &'a Visit,
    grid: Grid<'a>,
    edit: &'a Edit,
}

impl<'a> Panel<'a> {
    pub(super) fn new(grid: Grid<'a>, edit: &'a Edit) -> Self {
        Self { visit: grid.visit, grid, edit }
    }

    /// Chooses the radio and reads the panel back. The panel shows before it holds text and its
    /// controls before they respond, so each shortfall is an error only at the deadline.
    pub async fn choose(self, state: Availability) -> Result<Ready> {
        let (visit, pack) = (self.visit, &self.visit.pack);
        let entry = match state {
            Availability::Blocked => pack.entry("panel.blocked"),
            Availability::Open => pack.entry("panel.available"),
        };
        let differs = |what: &str| PageError::new(Code::ReadBackDiffers, format!("the edit panel {what}"));
        let mut shortfall = missing(entry, "waiting for the edit panel").into();
        let mut watch = visit.watch();
        while watch.again().await? {
            let Some(radio) = visit.single(entry).await? else { continue };
            let ancestors = self.ancestors(&radio).await?;
            let Some(panel) = ancestors.last() else { continue };
            if let Some(difference) = self.difference(panel).await? {
                shortfall = differs(difference);
            } else if !radio.checked {
                shortfall = differs("did not take the choice of availability");
                not_yet(visit.tab.click(&radio.handle).await)?;
            } else {
                shortfall = match self.save_button(&ancestors).await? {
                    None => missing(pack.entry("panel.save"), "looking for Save").into(),
                    Some(save) if save.disabled => differs("kept Save disabled"),
                    Some(save) => match self.selection_difference().await? {
                        Some(difference) => PageError::new(Code::ReadBackDiffers, difference),
                        None => return Ready::at(visit, save, Write::Grid(self.edit.clone())).await,
                    },
                };
            }
        }
        Err(shortfall)
    }

    /// The radio's ancestors, nearest first, up to the largest that leaves out the grid. That one
    /// is the panel, whose own markup is unknown.
    async fn ancestors(&self, radio: &Element) -> Result<Vec<Element>> {
        let mut ancestors: Vec<Element> = Vec::new();
        while let Some(parent) = self.visit.tab.parent(&ancestors.last().unwrap_or(radio).handle).await? {
            if !self.visit.within(&parent.handle, self.visit.pack.entry("grid.scroller")).await?.is_empty() {
                break;
            }
            ancestors.push(parent);
        }
        Ok(ancestors)
    }

    /// The Save nearest the radio: rule-set cards can have their own.
    async fn save_button(&self, ancestors: &[Element]) -> Result<Option<Element>> {
        let (pack, save) = (&self.visit.pack, self.visit.pack.entry("panel.save"));
        for scope in ancestors {
            let mut buttons = self.visit.within(&scope.handle, pack.entry("panel.button")).await?;
            buttons.retain(|button| button.visible && save.is_match(&button.text));
            if !buttons.is_empty() {
                return only(save, buttons);
            }
        }
        Ok(None)
    }

    async fn difference(&self, panel: &Element) -> Result<Option<&'static str>> {
        let pack = &self.visit.pack;
        let fields = self.visit.within(&panel.handle, pack.entry("panel.field")).await?;
        let words = fields.iter().map(|field| field.value.as_str()).chain(panel.text.split_whitespace());
        let dates: Vec<_> = words
            .filter_map(|word| pack.entry("panel.date").captures(word))
            .map(|date| readings(&date[0]))
            .collect();
        // 3/4/2027 reads either way here; the cells' ids and the request guard settle the order.
        let nights = self.edit.nights;
        if !matches!(&dates[..], [first, last, ..] if first.contains(&nights.first()) && last.contains(&nights.last()))
        {
            return Ok(Some("did not show exactly the approved nights"));
        }
        let count =
            pack.entry("panel.listing_count").captures(&panel.text).and_then(|found| found.name("count"));
        Ok(count.filter(|count| count.as_str() != "1").map(|_| "covered more than one listing"))
    }

    /// The panel only counts its listings, so the drawn cells must tell which one is selected.
    async fn selection_difference(&self) -> Result<Option<String>> {
        let (pack, id) = (&self.visit.pack, self.visit.pack.entry("grid.cell_id"));
        for cell in self.visit.all(pack.entry("grid.any_cell")).await? {
            let place =
                id_part::<ListingId>(id, &cell, "listing").zip(id_part::<NaiveDate>(id, &cell, "date"));
            let Some((listing, date)) = place else { continue };
            let Some(row) = self.grid.row_index(&listing).map(|index| &self.grid.rows[index]) else {
                continue;
            };
            let approved = listing == self.edit.listing_id && self.edit.nights.contains(date);
            // A cell's text begins with its label, which saves asking for each of hundreds.
            if !approved
                && label::is_selected(pack, cell.text.lines().next().unwrap_or_default(), row) != Some(true)
            {
                continue;
            }
            if label::is_selected(pack, &self.grid.label(&cell).await?, row) == Some(!approved) {
                let state = if approved { "is not selected" } else { "is selected too" };
                return Ok(Some(format!("on the grid, {date} on listing {listing} {state}")));
            }
        }
        Ok(None)
    }
}
