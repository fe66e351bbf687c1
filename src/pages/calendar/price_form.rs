//! The price form of one listing's calendar.

use super::{controls, selection::Selection};
use crate::{
    browser::Element,
    domain::{Amount, Code, Edit},
    pages::{
        PageError, Ready, Visit,
        error::Result,
        guard::Write,
        mend::Control,
        sources::Lull,
        visit::{missing, not_yet},
    },
};

/// Enters the price and reads the form back. Its controls show before they respond, so each
/// shortfall is an error only once the page has settled.
pub(super) async fn enter(visit: &Visit, edit: &Edit, price: Amount, write: Write) -> Result<Ready> {
    let pack = &visit.pack;
    let selection = Selection::open(visit, pack.entry("address.price_form"), edit).await?;
    let absence = || missing(pack.entry("price_form.input"), "waiting for the price form").into();
    let differs = |what: &str| PageError::new(Code::ReadBackDiffers, format!("the price form {what}"));
    let (mut watch, mut lull, mut shortfall) = (visit.watch(), Lull::default(), absence());
    while watch.again().await? && !lull.has_settled(visit) {
        shortfall = match (field(visit).await?, selection.shortfall().await?) {
            (None, unselected) => {
                open_field(visit).await?;
                controls::unlock_price(visit).await?;
                unselected.filter(|error| !error.is_about_markup()).unwrap_or_else(absence)
            }
            (_, Some(unselected)) => unselected,
            (Some(field), None) => {
                let holds_price = controls::shows(&field.value, price);
                let shortfall = match submit(visit).await? {
                    Some(button) if holds_price && !button.disabled => {
                        visit.remember(Control::Price, &field);
                        visit.remember(Control::SavePrice, &button);
                        return Ready::at(visit, button, write).await;
                    }
                    Some(_) if holds_price => {
                        differs("kept Save disabled, as it may for a price outside the site's limits")
                    }
                    Some(_) => differs("did not hold the approved price"),
                    None => missing(pack.entry("price_form.submit"), "looking for Save").into(),
                };
                controls::type_price(visit, &field, price).await?;
                shortfall
            }
        };
    }
    Err(shortfall)
}

pub(super) async fn field(visit: &Visit) -> Result<Option<Element>> {
    let pack = &visit.pack;
    match visit.single(pack.entry("price_form.input")).await? {
        None => controls::named(visit, pack.entry("panel.field"), pack.entry("price_form.name")).await,
        found => Ok(found),
    }
}

pub(super) async fn submit(visit: &Visit) -> Result<Option<Element>> {
    let pack = &visit.pack;
    match visit.single(pack.entry("price_form.submit")).await? {
        None => controls::named(visit, pack.entry("listing.sidebar_button"), pack.entry("panel.save")).await,
        found => Ok(found),
    }
}

/// Presses the button that stands before the field: the range of mixed prices, or the price's own card.
pub(super) async fn open_field(visit: &Visit) -> Result<()> {
    let (pack, buttons) = (&visit.pack, visit.all(visit.pack.entry("listing.sidebar_button")).await?);
    let range = buttons.iter().find(|button| pack.entry("price_form.range").is_match(&button.text));
    match range
        .or_else(|| buttons.iter().find(|button| controls::is_called(button, pack.entry("price_form.name"))))
    {
        Some(button) => not_yet(visit.tab.click(&button.handle).await),
        None => Ok(()),
    }
}
