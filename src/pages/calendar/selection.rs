//! Nights selected on one listing's calendar, by its address.

use chrono::NaiveDate;

use super::{
    controls,
    listing::{drawn_days, scroll_towards},
};
use crate::{
    browser::Element,
    domain::{Code, Edit},
    pages::{PageError, Visit, error::Result},
    selectors::Entry,
};

pub struct Selection<'a> {
    pub visit: &'a Visit,
    pub edit: &'a Edit,
}

impl<'a> Selection<'a> {
    /// No day is clicked: with the panel open, a click would add to the selection.
    pub async fn open(visit: &'a Visit, address: &Entry, edit: &'a Edit) -> Result<Self> {
        let (first, last) = (edit.nights.first().to_string(), edit.nights.last().to_string());
        visit
            .go(address, &[("listing", edit.listing_id.as_str()), ("first", &first), ("last", &last)])
            .await?;
        Ok(Self { visit, edit })
    }

    /// Why the page does not show exactly the edit's nights as selected, if it does not. It takes a step
    /// towards them if they are not drawn. Only a few months are, and the request guard sees the rest.
    pub async fn shortfall(&self) -> Result<Option<PageError>> {
        let (visit, nights) = (self.visit, self.edit.nights);
        let days = drawn_days(visit, visit.pack.entry("listing.day")).await?;
        let wanted = Vec::from_iter(days.iter().filter(|(date, _)| nights.contains(*date)));
        if wanted.is_empty() {
            scroll_towards(visit, &days, nights.first()).await?;
        } else if let Some((date, _)) = wanted.iter().find(|(_, day)| day.disabled) {
            return Ok(Some(controls::not_editable(&format!(
                "{date} is greyed out on the listing's calendar"
            ))));
        }
        let selected = drawn_days(visit, visit.pack.entry("listing.selected_day")).await?;
        let date = |(date, _): &(NaiveDate, Element)| *date;
        let is_exact = !selected.is_empty()
            && selected.iter().map(date).eq(wanted.into_iter().map(date))
            && visit.path().await?.split('/').any(|part| part == self.edit.listing_id.as_str());
        let why = "the listing's calendar did not select exactly the approved listing and nights";
        Ok((!is_exact).then(|| PageError::new(Code::ReadBackDiffers, why)))
    }
}
