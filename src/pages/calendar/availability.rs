//! Blocking and opening on one listing's calendar. There is no Save: the first press commits.

use super::selection::Selection;
use crate::{
    browser::Element,
    domain::{Availability, Code},
    pages::{
        PageError, Ready, Visit,
        error::Result,
        visit::{missing, only},
        writes::Write,
    },
    selectors::{Entry, Pack},
};

pub(super) fn words(pack: &Pack, state: Availability) -> &Entry {
    match state {
        Availability::Blocked => pack.entry("listing.block"),
        Availability::Open => pack.entry("listing.open"),
    }
}

pub(super) async fn button(visit: &Visit, words: &Entry) -> Result<Option<Element>> {
    let mut buttons = visit.all(visit.pack.entry("listing.sidebar_button")).await?;
    buttons.retain(|button| button.visible && words.is_match(&button.text));
    only(words, buttons)
}

/// Presses nothing. The nights of one edit are all open or all closed, so the menu of a mixed
/// selection never stands in the way.
pub async fn find_button(selection: &Selection<'_>, state: Availability) -> Result<Ready> {
    let (visit, pack) = (selection.visit, &selection.visit.pack);
    let (mut watch, mut difference) = (visit.watch(), None);
    while watch.again().await? {
        let Some(button) = button(visit, words(pack, state)).await? else { continue };
        difference = Some(match selection.is_exact().await? {
            false => "did not select exactly the approved listing and nights",
            true if button.disabled => "kept its button disabled",
            true => return Ready::at(visit, button, Write::Availability(selection.edit.clone())).await,
        });
    }
    Err(match difference {
        Some(what) => PageError::new(Code::ReadBackDiffers, format!("the listing's calendar {what}")),
        None => {
            let lacking = missing(words(pack, state), "looking among `listing.sidebar_button`");
            visit.lacking_words(pack.entry("language.calendar"), lacking).await
        }
    })
}
