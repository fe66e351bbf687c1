//! Blocking and opening on one listing's calendar. The control may be a button, a radio or a switch,
//! and any press may be the commit, so the first is made only under the permit.

use std::time::{Duration, Instant};

use super::{controls, selection::Selection};
use crate::{
    browser::{Element, Handle},
    domain::{Availability, Code},
    pages::{
        PageError, Ready, Visit,
        error::Result,
        guard::Write,
        sources::Lull,
        visit::{missing, not_yet},
    },
    selectors::{Entry, Pack},
};

/// A Save, and then a confirmation.
const MOST_STEPS: usize = 2;
/// How long a choice has to commit by itself, before a Save that was there already is pressed.
const BY_ITSELF: Duration = Duration::from_secs(1);

pub(super) fn words(pack: &Pack, state: Availability) -> &Entry {
    match state {
        Availability::Blocked => pack.entry("listing.block"),
        Availability::Open => pack.entry("listing.open"),
    }
}

/// What sets the nights to `state`, and whether it shows that they are so already.
pub(super) async fn control(visit: &Visit, state: Availability) -> Result<Option<(Element, bool)>> {
    let pack = &visit.pack;
    let mut choice = controls::named(visit, pack.entry("listing.sidebar_button"), words(pack, state)).await?;
    if choice.is_none() {
        choice = controls::named(visit, pack.entry("calendar.radio"), words(pack, state)).await?;
    }
    if let Some(choice) = choice.or(controls::radio(visit, state).await?) {
        return Ok(Some((choice.clone(), choice.checked)));
    }
    for when_on in [Availability::Open, Availability::Blocked] {
        for name in [controls::radio_entries(pack, when_on).1, words(pack, when_on)] {
            if let Some(switch) = controls::named(visit, pack.entry("calendar.switch"), name).await? {
                return Ok(Some((switch.clone(), switch.checked == (state == when_on))));
            }
        }
    }
    Ok(None)
}

/// Presses nothing that sets a night.
pub async fn find_control(selection: &Selection<'_>, state: Availability, write: Write) -> Result<Ready> {
    let (visit, pack) = (selection.visit, &selection.visit.pack);
    let differs =
        |what: &str| PageError::new(Code::ReadBackDiffers, format!("the listing's calendar {what}"));
    let (mut watch, mut lull, mut shortfall) = (visit.watch(), Lull::default(), None);
    while watch.again().await? && !lull.has_settled(visit) {
        shortfall = match (control(visit, state).await?, selection.shortfall().await?) {
            (None, unselected) => {
                let menu =
                    controls::named(visit, pack.entry("listing.sidebar_button"), pack.entry("listing.edit"));
                if let Some(menu) = menu.await?.filter(|menu| menu.attribute("aria-expanded") != "true") {
                    not_yet(visit.tab.click(&menu.handle).await)?;
                }
                unselected.filter(|error| !error.is_about_markup())
            }
            (_, Some(unselected)) => Some(unselected),
            (Some((_, true)), _) => Some(differs("shows that choice as made already")),
            (Some((control, _)), _) if control.disabled => Some(differs("kept its control disabled")),
            (Some((control, _)), _) => {
                let second_step = SecondStep::after(visit, &control, state).await?;
                return Ok(Ready::at(visit, control, write).await?.with(second_step));
            }
        };
    }
    let lacking = missing(words(pack, state), "looking among `listing.sidebar_button`, radios and switches");
    Err(shortfall.unwrap_or(visit.lacking_words(pack.entry("language.calendar"), lacking).await))
}

/// The Save or confirmation that a control may ask for. The guard lets the write out once, whichever press makes it.
pub struct SecondStep {
    state: Availability,
    /// The buttons that could be pressed before the control was. They were not asking about it.
    old: Vec<Handle>,
    /// A radio or a switch may wait for a Save that is always enabled.
    is_a_choice: bool,
    pressed: Vec<Handle>,
    last_press: Option<Instant>,
}

impl SecondStep {
    async fn after(visit: &Visit, control: &Element, state: Availability) -> Result<Self> {
        let old = offered(visit, visit.pack.entry("panel.button"), state).await?;
        let is_a_choice =
            !controls::is_called(control, words(&visit.pack, state)) || control.attribute("type") == "radio";
        let old = old.into_iter().map(|button| button.handle).collect();
        Ok(Self { state, old, is_a_choice, pressed: Vec::new(), last_press: None })
    }

    /// Presses the button that the page now offers, if it offers exactly one. Tells whether it did.
    pub async fn take(&mut self, visit: &Visit) -> Result<bool> {
        let (pack, waited) = (&visit.pack, self.last_press.get_or_insert_with(Instant::now).elapsed());
        let mut buttons = offered(visit, pack.entry("panel.button"), self.state).await?;
        buttons.retain(|button| !self.old.contains(&button.handle));
        if buttons.is_empty() && self.is_a_choice && waited >= BY_ITSELF {
            buttons = offered(visit, pack.entry("listing.sidebar_button"), self.state).await?;
        }
        buttons.retain(|button| !self.pressed.contains(&button.handle));
        let [button] = &buttons[..] else { return Ok(false) };
        let passage = visit.tab.passage();
        if self.pressed.len() == MOST_STEPS || !passage.sent.is_empty() || passage.deferred > 0 {
            return Ok(false);
        }
        visit.tab.click(&button.handle).await?;
        self.pressed.push(button.handle.clone());
        self.last_press = None;
        Ok(true)
    }
}

/// The enabled buttons among `role` that go on with a change to `state`.
async fn offered(visit: &Visit, role: &Entry, state: Availability) -> Result<Vec<Element>> {
    let pack = &visit.pack;
    let names = [pack.entry("panel.save"), pack.entry("listing.confirm"), words(pack, state)];
    let mut buttons = visit.all(role).await?;
    buttons.retain(|button| {
        button.visible
            && !button.disabled
            && !button.checked
            && names.iter().any(|name| controls::is_called(button, name))
    });
    Ok(buttons)
}
