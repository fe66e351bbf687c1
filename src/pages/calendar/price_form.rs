//! The price form of one listing's calendar.

use super::selection::Selection;
use crate::{
    domain::{Amount, Code, Edit},
    pages::{
        PageError, Ready, Visit,
        error::Result,
        visit::{missing, not_yet},
        writes::Write,
    },
};

/// Begins the load that `enter` needs.
pub fn set_out(visit: &Visit, edit: &Edit) {
    Selection::set_out(visit, visit.pack.entry("address.price_form"), edit);
}

/// Enters the price and reads the form back. Its controls show before they respond, so each
/// shortfall is an error only at the deadline.
pub async fn enter(visit: &Visit, edit: &Edit, price: Amount) -> Result<Ready> {
    let pack = &visit.pack;
    let selection = Selection::open(visit, pack.entry("address.price_form"), edit).await?;
    let (input, submit) = (pack.entry("price_form.input"), pack.entry("price_form.submit"));
    let differs = |what: &str| PageError::new(Code::ReadBackDiffers, format!("the price form {what}"));
    let mut shortfall = missing(input, "waiting for the price form").into();
    let mut watch = visit.watch();
    while watch.again().await? {
        let Some(field) = visit.single(input).await? else {
            pass_range_button(visit).await?;
            continue;
        };
        if !selection.is_exact().await? {
            shortfall = differs("did not cover exactly the approved listing and nights");
            continue;
        }
        let button = visit.single(submit).await?;
        let holds_price = shows(&field.value, price);
        shortfall = match button {
            Some(button) if holds_price && !button.disabled => {
                return Ready::at(visit, button, Write::PriceForm(edit.clone())).await;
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

pub(super) async fn pass_range_button(visit: &Visit) -> Result<()> {
    let buttons = visit.all(visit.pack.entry("listing.sidebar_button")).await?;
    match buttons.iter().find(|button| visit.pack.entry("price_form.range").is_match(&button.text)) {
        Some(range) => not_yet(visit.tab.click(&range.handle).await),
        None => Ok(()),
    }
}

/// Whether a field shows this whole price, with or without a currency sign and grouped thousands.
fn shows(value: &str, price: Amount) -> bool {
    let groups: Vec<_> =
        value.split(|c: char| !c.is_ascii_digit()).filter(|group| !group.is_empty()).collect();
    groups.iter().skip(1).all(|group| group.len() == 3) && groups.concat() == price.to_string()
}
