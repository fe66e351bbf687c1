//! The price form of one listing's calendar, reached by an address that selects the nights.

use chrono::NaiveDate;

use crate::{
    domain::{Amount, Code, Edit},
    pages::{
        PageError, Ready, Visit,
        error::Result,
        visit::{missing, not_yet},
        writes::Write,
    },
    selectors::Entry,
};

pub struct PriceForm<'a> {
    visit: &'a Visit,
    edit: &'a Edit,
    path: String,
}

impl<'a> PriceForm<'a> {
    /// No day is clicked: with the panel open, a click would add to the selection.
    pub async fn open(visit: &'a Visit, edit: &'a Edit) -> Result<Self> {
        let (first, last) = (edit.nights.first().to_string(), edit.nights.last().to_string());
        let values = [("listing", edit.listing_id.as_str()), ("first", &first), ("last", &last)];
        let path = visit.go(visit.pack.entry("address.price_form"), &values).await?;
        Ok(Self { visit, edit, path })
    }

    /// Enters the price and reads the form back. Its controls show before they respond, so each
    /// shortfall is an error only at the deadline.
    pub async fn enter(self, price: Amount) -> Result<Ready> {
        let (visit, pack) = (self.visit, &self.visit.pack);
        let (input, submit) = (pack.entry("price_form.input"), pack.entry("price_form.submit"));
        let differs = |what: &str| PageError::new(Code::ReadBackDiffers, format!("the price form {what}"));
        let mut shortfall = missing(input, "waiting for the price form").into();
        let mut watch = visit.watch();
        while watch.again().await? {
            let Some(field) = visit.single(input).await? else {
                self.pass_range_button().await?;
                continue;
            };
            if !self.selects_exactly_the_nights().await? {
                shortfall = differs("did not cover exactly the approved listing and nights");
                continue;
            }
            let button = visit.single(submit).await?;
            let holds_price = shows(&field.value, price);
            shortfall = match button {
                Some(button) if holds_price && !button.disabled => {
                    return Ready::at(visit, button, Write::PriceForm(self.edit.clone())).await;
                }
                Some(_) if holds_price => {
                    differs("kept Save disabled, as it may for a price outside the site's limits")
                }
                Some(_) => differs("did not hold the approved price"),
                None => missing(submit, "looking for Save").into(),
            };
            not_yet(visit.tab.fill(&field.handle, &price.to_string()).await)?;
        }
        Err(shortfall)
    }

    async fn pass_range_button(&self) -> Result<()> {
        let pack = &self.visit.pack;
        let buttons = self.visit.all(pack.entry("price_form.button")).await?;
        match buttons.iter().find(|button| pack.entry("price_form.range").is_match(&button.text)) {
            Some(range) => not_yet(self.visit.tab.click(&range.handle).await),
            None => Ok(()),
        }
    }

    /// Only about three months are drawn, so this compares those; the request guard sees them all.
    async fn selects_exactly_the_nights(&self) -> Result<bool> {
        let pack = &self.visit.pack;
        let selected = self.dates(pack.entry("price_form.selected_day")).await?;
        let mut expected = self.dates(pack.entry("price_form.day")).await?;
        expected.retain(|date| self.edit.nights.contains(*date));
        Ok(!selected.is_empty() && selected == expected && self.visit.path().await? == self.path)
    }

    async fn dates(&self, days: &Entry) -> Result<Vec<NaiveDate>> {
        Ok(self
            .visit
            .all(days)
            .await?
            .iter()
            .filter_map(|day| day.attribute("data-date").parse().ok())
            .collect())
    }
}

/// Whether a field shows this whole price, with or without a currency sign and grouped thousands.
fn shows(value: &str, price: Amount) -> bool {
    let groups: Vec<_> =
        value.split(|c: char| !c.is_ascii_digit()).filter(|group| !group.is_empty()).collect();
    groups.iter().skip(1).all(|group| group.len() == 3) && groups.concat() == price.to_string()
}
