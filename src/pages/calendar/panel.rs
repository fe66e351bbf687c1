//! Selecting nights on the grid, and its edit panel, for blocking and opening.

use chrono::NaiveDate;
use serde_json::json;

use super::{Grid, read, scroll::Journey};
use crate::{
    browser::{Element, Script},
    domain::{Availability, Code, Edit, ListingId, readings},
    pages::{
        PageError, Ready, Visit,
        error::Result,
        gates,
        visit::{between_documents, missing, not_yet, only},
        writes::Write,
    },
};

const TAP_CELL: Script = Script(include_str!("../scripts/tap-cell.js"));

pub struct Panel<'a> {
    visit: &'a Visit,
    grid: Grid<'a>,
    edit: &'a Edit,
}

impl<'a> Grid<'a> {
    /// Taps the first night of the first listing and then the last of the last, which may be the same cell.
    pub async fn select(mut self, edit: &'a Edit) -> Result<Panel<'a>> {
        edit.check_rows(&self.known.places)?;
        gates::require_no_dialog(self.visit).await?;
        let (listing, first) = (&edit.listing_id, edit.nights.first());
        let unselected = self.tap(edit, listing, first).await?;
        let mut watch = self.visit.watch();
        while self.cell(listing, first).await?.is_some_and(|(_, label)| label == unselected) {
            if !watch.again().await? {
                return Err(PageError::new(
                    Code::ReadBackDiffers,
                    "the grid did not take the first night's selection",
                ));
            }
        }
        self.tap(edit, edit.also.last().unwrap_or(listing), edit.nights.last()).await?;
        Ok(Panel { visit: self.visit, grid: self, edit })
    }

    /// Returns the cell's label from before the tap.
    async fn tap(&mut self, edit: &Edit, listing: &ListingId, date: NaiveDate) -> Result<String> {
        let mut watch = self.visit.watch();
        while watch.again().await? {
            let (cell, label) = self.bring(listing, date, Journey::default()).await?;
            if between_documents(self.visit.tab.run_on(&cell.handle, TAP_CELL, json!(null)).await)? {
                return Ok(label);
            }
            // What covers it may lie only along an edge. Several rows must all stay in view.
            if let Some(scroller) = self.scroller().await? {
                let down = if edit.also.is_empty() { cell.centre.1 - scroller.centre.1 } else { 0.0 };
                self.scroll_by(cell.centre.0 - scroller.centre.0, down).await?;
            }
        }
        Err(PageError::new(
            Code::UnknownDialog,
            format!("something covers the cell of {date}; see the screenshot"),
        ))
    }
}

impl Panel<'_> {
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
                    None => {
                        let lacking = missing(pack.entry("panel.save"), "looking for Save");
                        visit.lacking_words(pack.entry("language.calendar"), lacking).await
                    }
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

    /// Finds the radios and Save, and reads the panel back, without touching any.
    pub(super) async fn find_controls(self) -> Result<()> {
        let (visit, pack) = (self.visit, &self.visit.pack);
        let (mut watch, mut shortfall) = (visit.watch(), "did not open".to_owned());
        while watch.again().await? {
            let available = visit.single(pack.entry("panel.available")).await?;
            let Some(radio) = visit.single(pack.entry("panel.blocked")).await?.and(available) else {
                continue;
            };
            let ancestors = self.ancestors(&radio).await?;
            let Some(panel) = ancestors.last() else { continue };
            shortfall = match (self.difference(panel).await?, self.save_button(&ancestors).await?) {
                (Some(difference), _) => difference.into(),
                (None, None) => "has no Save that we know".into(),
                (None, Some(_)) => match self.selection_difference().await? {
                    Some(difference) => format!("opened, but {difference}"),
                    None => return Ok(()),
                },
            };
        }
        Err(PageError::new(Code::ReadBackDiffers, format!("the edit panel {shortfall}")))
    }

    /// The radio's ancestors, nearest first, up to the largest that leaves out the grid. That one
    /// is the panel, whose own markup is unknown.
    async fn ancestors(&self, radio: &Element) -> Result<Vec<Element>> {
        let grid = self.visit.pack.entry("grid.scroller").filled(&[]);
        Ok(self.visit.tab.ancestors(&radio.handle, &grid).await?)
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
        let approved = self.edit.listings().count().to_string();
        Ok(count.filter(|count| count.as_str() != approved).map(|_| "covered another number of listings"))
    }

    /// The panel only counts its listings, so the drawn cells must tell which are selected.
    async fn selection_difference(&self) -> Result<Option<String>> {
        let pack = &self.visit.pack;
        let drawn = read::grid_cells(pack, &self.grid.drawn_cells().await?);
        let is_drawn = |listing: &&ListingId| drawn.titles.iter().any(|(id, _)| id == *listing);
        if let Some(listing) = self.edit.listings().find(|listing| !is_drawn(listing)) {
            return Ok(Some(format!("the grid does not show listing {listing}")));
        }
        Ok(drawn.cells.iter().find_map(|(cell, label)| {
            let (listing, date) = (&cell.listing_id, cell.date);
            let (_, title) = drawn.titles.iter().find(|(id, _)| id == listing)?;
            let approved = self.edit.names(listing, date);
            let state = if approved { "is not selected" } else { "is selected too" };
            (read::is_selected(pack, label, title)? != approved)
                .then(|| format!("on the grid, {date} on listing {listing} {state}"))
        }))
    }
}
