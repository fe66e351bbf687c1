//! The controls that both calendars have, found by their hooks or else by their role and name.

use crate::{
    browser::Element,
    domain::{Amount, Availability, Code},
    pages::{
        PageError, Visit,
        error::Result,
        visit::{not_yet, only},
    },
    selectors::{Entry, Pack},
};

/// The one element of `role` whose name is among `words`.
pub async fn named(visit: &Visit, role: &Entry, words: &Entry) -> Result<Option<Element>> {
    let mut found = visit.all(role).await?;
    // A radio or a switch may be hidden behind its label.
    let may_be_hidden = |control: &Element| ["radio", "checkbox"].contains(&control.attribute("type"));
    found.retain(|control| control.visible || may_be_hidden(control));
    only(words, called(found, words))
}

/// Those whose name is among `words`. An override's words win over the built-in ones.
pub fn called(mut controls: Vec<Element>, words: &Entry) -> Vec<Element> {
    controls.retain(|control| is_called(control, words));
    let is_overridden = |control: &Element| names(control).any(|name| words.is_overridden_as(name));
    if controls.iter().any(is_overridden) {
        controls.retain(is_overridden);
    }
    controls
}

pub fn is_called(control: &Element, words: &Entry) -> bool {
    names(control).any(|name| words.is_match(name))
}

/// A label may go on with a line of explanation.
fn names(control: &Element) -> impl Iterator<Item = &str> {
    [&control.name, &control.text].into_iter().map(|name| name.lines().next().unwrap_or_default().trim())
}

pub fn radio_entries(pack: &Pack, state: Availability) -> (&Entry, &Entry) {
    match state {
        Availability::Blocked => (pack.entry("panel.blocked"), pack.entry("calendar.blocked_choice")),
        Availability::Open => (pack.entry("panel.available"), pack.entry("calendar.available_choice")),
    }
}

pub async fn radio(visit: &Visit, state: Availability) -> Result<Option<Element>> {
    let (hook, words) = radio_entries(&visit.pack, state);
    match visit.single(hook).await? {
        None => named(visit, visit.pack.entry("calendar.radio"), words).await,
        found => Ok(found),
    }
}

/// One step towards a field holding a price. Smart Pricing may lock it until its switch is turned off,
/// which the guard would block if it saved anything.
pub async fn type_price(visit: &Visit, field: &Element, price: Amount) -> Result<()> {
    if !field.disabled && !field.attributes.contains_key("readonly") {
        return not_yet(visit.tab.fill(&field.handle, &price.to_string()).await);
    }
    unlock_price(visit).await
}

pub async fn unlock_price(visit: &Visit) -> Result<()> {
    let pack = &visit.pack;
    match named(visit, pack.entry("calendar.switch"), pack.entry("calendar.smart_pricing")).await? {
        Some(switch) if switch.checked => not_yet(visit.tab.click(&switch.handle).await),
        _ => Ok(()),
    }
}

/// Whether a field shows this whole price, with or without a currency sign and grouped thousands.
pub fn shows(value: &str, price: Amount) -> bool {
    let groups: Vec<_> =
        value.split(|c: char| !c.is_ascii_digit()).filter(|group| !group.is_empty()).collect();
    !value.contains(['-', '–'])
        && groups.iter().skip(1).all(|group| group.len() == 3)
        && groups.concat() == price.to_string()
}

pub fn not_editable(what: &str) -> PageError {
    let why = format!("the site does not let these nights be changed, as when it counts one as past: {what}");
    PageError::new(Code::NightNotEditable, why)
}
