//! What the gateway can do on an account, in a host's terms.

use serde::Serialize;

use super::findings::{PageFinding, PageState, WriteFinding};
use crate::{
    domain::WritePage,
    pages::checkup::{Stop, Tour},
};

const LOOKS_DIFFERENT: &str =
    "Airbnb's page looks different from what we know. Use Airbnb's app until it is mended.";

#[derive(Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    #[strum(to_string = "Read the inbox")]
    ReadInbox,
    Reply,
    #[strum(to_string = "Read the calendar")]
    ReadCalendar,
    #[strum(to_string = "Block and open nights")]
    Block,
    #[strum(to_string = "Set prices")]
    Price,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Fitness {
    Works,
    Partly,
    Broken,
    /// The account has nothing to try it with.
    #[strum(to_string = "Not checked")]
    NotChecked,
}

impl Fitness {
    pub fn needs_mending(self) -> bool {
        matches!(self, Self::Partly | Self::Broken)
    }
}

#[derive(Clone, Serialize)]
pub struct Ability {
    pub task: Task,
    pub state: Fitness,
    /// A sentence, unless it simply works.
    pub detail: Option<String>,
}

impl Ability {
    /// A trial has shown that what the tour took for this control may be something else.
    pub(super) fn doubt(&mut self, control: &str) {
        let task = match control.split('.').next() {
            Some("composer") => Task::Reply,
            Some("price_form") => Task::Price,
            _ => return,
        };
        if self.task == task && self.state == Fitness::Works {
            (self.state, self.detail) = (Fitness::Broken, Some(LOOKS_DIFFERENT.into()));
        }
    }
}

pub(super) fn of(tour: &Tour, pages: &[PageFinding], writes: &[WriteFinding]) -> Vec<Ability> {
    let page = |stop| pages.iter().find(|page| page.page == stop);
    let works = (Fitness::Works, None);
    // A page is also skipped when the one that leads to it is broken.
    let lacking = |stop, is_reached: bool| match page(stop)
        .filter(|page| page.state == PageState::Skipped && is_reached)
    {
        Some(skipped) => (
            Fitness::NotChecked,
            skipped.detail.as_ref().map(|why| format!("It could not be tried, because {why}.")),
        ),
        None if page(stop).is_some_and(|page| page.is_slow) => (
            Fitness::Broken,
            Some("Airbnb's page was slow or answered with an error. Check again in a few minutes.".into()),
        ),
        None => (Fitness::Broken, Some(LOOKS_DIFFERENT.into())),
    };
    let write = |kind: WritePage, stop, is_reached| match writes
        .iter()
        .find(|write| write.page == kind && write.possible)
    {
        Some(write) => {
            (Fitness::Works, write.was_suspended.then(|| "It was suspended, and is no longer.".into()))
        }
        None => lacking(stop, is_reached),
    };
    let inbox = match tour.reads_inbox {
        Some(true) => works.clone(),
        Some(false) => (
            Fitness::Partly,
            Some(
                "Only the latest threads are read, because Airbnb's list looks different from what we know."
                    .into(),
            ),
        ),
        None => lacking(Stop::Inbox, false),
    };
    let has_no_listing = page(Stop::Calendar).is_some_and(|page| page.state == PageState::Skipped);
    let on_nights = |kind, stop| write(kind, stop, tour.reads_nights || has_no_listing);
    let all = [
        (Task::ReadInbox, inbox),
        (Task::Reply, write(WritePage::Thread, Stop::Thread, tour.reads_inbox.is_some())),
        (Task::ReadCalendar, if tour.reads_nights { works } else { lacking(Stop::Calendar, true) }),
        (Task::Block, on_nights(WritePage::Availability, Stop::ListingCalendar)),
        (Task::Price, on_nights(WritePage::PriceForm, Stop::PriceForm)),
    ];
    all.into_iter().map(|(task, (state, detail))| Ability { task, state, detail }).collect()
}
