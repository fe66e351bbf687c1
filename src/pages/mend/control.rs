//! The controls that a write needs: what finds each, what it is like, and how it last looked.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{
    browser::Element,
    domain::Availability,
    pages::Visit,
    selectors::{Entry, Pack},
};

/// In pixels. A control that lies further from its old place is in another.
const NEAR: f64 = 300.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Control {
    Composer,
    Send,
    /// These three are in the grid's panel.
    Available,
    Blocked,
    Save,
    /// These four are on one listing's calendar.
    Price,
    SavePrice,
    Block,
    Open,
}

/// The entries that find a control.
pub(super) struct Entries<'a> {
    pub css: Option<&'a Entry>,
    pub words: Option<&'a Entry>,
}

impl Control {
    pub fn choosing(state: Availability) -> Self {
        if state == Availability::Open { Self::Available } else { Self::Blocked }
    }

    /// In a host's words, and the question that is put to the host.
    fn wording(self) -> (&'static str, &'static str) {
        match self {
            Self::Composer => {
                ("the box in which you write to a guest", "Is this where you write to the guest?")
            }
            Self::Send => ("the button that sends a message", "Is this the button that sends your message?"),
            Self::Available => {
                ("the choice that opens a night", "Is this the choice that makes a night available?")
            }
            Self::Blocked => ("the choice that blocks a night", "Is this the choice that blocks a night?"),
            Self::Save => (
                "the button that saves the calendar",
                "Is this the button that saves a change to the calendar?",
            ),
            Self::Price => ("the field for a night's price", "Is this where you type a night’s price?"),
            Self::SavePrice => ("the button that saves a price", "Is this the button that saves the price?"),
            Self::Block => ("the button that blocks a night", "Is this what you press to block a night?"),
            Self::Open => {
                ("the button that opens a night", "Is this what you press to open a blocked night?")
            }
        }
    }

    pub fn what(self) -> &'static str {
        self.wording().0
    }

    pub fn question(self) -> &'static str {
        self.wording().1
    }

    /// What a candidate has done to pass its trial.
    pub fn trial(self) -> &'static str {
        match self {
            Self::Composer => "it lies under the messages, and typing in it turned a button on",
            Self::Send => "typing in the message box turned it on",
            Self::Available => "it is chosen on an open night",
            Self::Blocked => {
                "it is not chosen on an open night, and choosing it took the place of the other choice"
            }
            Self::Save => "changing a night's availability turned it on",
            Self::Price => "it holds the night's price, and typing another turned a button on",
            Self::SavePrice => "typing another price turned it on",
            Self::Block => "it is offered for an open night",
            Self::Open => "it is offered for a blocked night",
        }
    }

    pub(super) fn entries(self, pack: &Pack) -> Entries<'_> {
        let (css, words) = match self {
            Self::Composer => (Some(pack.entry("composer.box")), None),
            Self::Send => (Some(pack.entry("composer.send")), None),
            Self::Available => {
                (Some(pack.entry("panel.available")), Some(pack.entry("calendar.available_choice")))
            }
            Self::Blocked => (Some(pack.entry("panel.blocked")), Some(pack.entry("calendar.blocked_choice"))),
            Self::Save => (None, Some(pack.entry("panel.save"))),
            Self::Price => (Some(pack.entry("price_form.input")), None),
            Self::SavePrice => (Some(pack.entry("price_form.submit")), None),
            Self::Block => (None, Some(pack.entry("listing.block"))),
            Self::Open => (None, Some(pack.entry("listing.open"))),
        };
        Entries { css, words }
    }

    pub(in crate::pages) fn name(self, pack: &Pack) -> String {
        let Entries { css, words } = self.entries(pack);
        css.or(words).map(|entry| entry.name.clone()).unwrap_or_default()
    }

    /// What it is likely to be called, and what it is never called.
    fn names(self, pack: &Pack) -> (&Entry, &Entry) {
        match self {
            Self::Composer => (pack.entry("like.composer"), pack.entry("unlike.composer")),
            Self::Send => (pack.entry("like.send"), pack.entry("unlike.button")),
            Self::Save | Self::SavePrice => (pack.entry("like.save"), pack.entry("unlike.button")),
            Self::Available | Self::Open => (pack.entry("like.available"), pack.entry("like.blocked")),
            Self::Blocked | Self::Block => (pack.entry("like.blocked"), pack.entry("like.available")),
            Self::Price => (pack.entry("like.price"), pack.entry("unlike.price")),
        }
    }

    pub(super) fn is_likely_called(self, pack: &Pack, element: &Element) -> bool {
        self.names(pack).0.is_match(&name_of(element))
    }

    pub(in crate::pages) fn is_never_called(self, pack: &Pack, element: &Element) -> bool {
        [&name_of(element), element.attribute("placeholder")]
            .iter()
            .any(|name| self.names(pack).1.is_match(name))
    }
}

/// The first line of what a person hears it called, or of the hint in it.
pub(super) fn name_of(element: &Element) -> String {
    // An editable element's name falls back on what has been typed in it.
    let name = Some(&*element.name).filter(|name| *name != element.value.trim()).unwrap_or_default();
    let names = [name]
        .into_iter()
        .chain(["placeholder", "aria-placeholder", "title"].map(|hint| element.attribute(hint)));
    names
        .filter_map(|name| name.lines().next())
        .map(str::trim)
        .find(|name| !name.is_empty())
        .unwrap_or_default()
        .into()
}

/// How a control looked when it was last found on an account.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint {
    role: String,
    pub(super) name: String,
    /// Of its name and its hooks.
    words: BTreeSet<String>,
    /// Of the names of the controls next to it.
    neighbours: BTreeSet<String>,
    place: (f64, f64),
}

impl Fingerprint {
    pub(super) fn of(element: &Element) -> Self {
        let name = name_of(element);
        let hooks = element
            .attributes
            .iter()
            .filter(|(name, _)| ["id", "name"].contains(&&***name) || name.starts_with("data-"));
        Self {
            role: [element.attribute("role"), element.attribute("type")].concat(),
            words: words(hooks.map(|(_, value)| value).chain([&name])),
            neighbours: words(element.beside.iter()),
            place: (element.centre.0.round(), element.centre.1.round()),
            name,
        }
    }

    /// From 0 to 1: by its words, and by its role, place and neighbours.
    pub(super) fn likeness(&self, other: &Self) -> (f64, f64) {
        let shared =
            |a: &BTreeSet<String>, b| a.intersection(b).count() as f64 / a.union(b).count().max(1) as f64;
        let distance = (self.place.0 - other.place.0).hypot(self.place.1 - other.place.1);
        let setting = 0.2 * f64::from(self.role == other.role)
            + 0.4 * (1.0 - distance / NEAR).max(0.0)
            + 0.4 * shared(&self.neighbours, &other.neighbours);
        (shared(&self.words, &other.words), setting)
    }
}

fn words<'a>(texts: impl Iterator<Item = &'a String>) -> BTreeSet<String> {
    let words = texts.flat_map(|text| text.split(|c: char| !c.is_alphabetic()));
    words.filter(|word| word.len() > 2).map(str::to_lowercase).collect()
}

/// An account's fingerprints.
pub trait Memory: Send + Sync {
    fn recall(&self, control: Control) -> Option<Fingerprint>;
    fn remember(&self, control: Control, fingerprint: Fingerprint);
}

impl Visit {
    pub(in crate::pages) fn remember(&self, control: Control, element: &Element) {
        self.memory.remember(control, Fingerprint::of(element));
    }
}
