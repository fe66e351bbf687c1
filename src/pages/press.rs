//! The one function that presses Send or Save.

use std::time::Duration;

use chrono::Utc;

use super::{Visit, error::Result, gates, writes::Write};
use crate::{
    browser::{Answer, BrowserError, Element, Handle, Passage, Permit, Wait},
    domain::{Attempt, Code, Problem, Reaction},
};

const PERMIT_LIFETIME: Duration = Duration::from_secs(15);
const ANSWER_PATIENCE: Duration = Duration::from_secs(20);

/// A page that holds exactly what was approved, and the button that commits it.
#[must_use]
pub struct Ready {
    button: Handle,
    write: Write,
    /// Lines that read like the site's warning and were there already: a guest can write those.
    warnings_before: Vec<String>,
}

impl Ready {
    /// Checks that nothing covers the button, while there is still time to stop cleanly.
    pub(super) async fn at(visit: &Visit, button: Element, write: Write) -> Result<Self> {
        gates::require_no_dialog(visit).await?;
        let mut watch = visit.watch();
        while watch.again().await?
            && matches!(visit.tab.aim(&button.handle).await, Err(BrowserError::NotPressable(_)))
        {}
        visit.tab.aim(&button.handle).await?;
        Ok(Self { button: button.handle, warnings_before: warnings(visit, &write).await, write })
    }

    /// Clicks once, whatever comes of it, and returns the site's reaction with a note for the
    /// record. No listed write can leave the tab afterwards.
    pub async fn press(self, visit: &Visit, attempt: Attempt) -> (Reaction, String) {
        if let Err(too_late) = attempt.spend(Utc::now()) {
            return (Reaction::NeverLeft(too_late), "no click was made".into());
        }
        let write = self.write.clone();
        visit.tab.permit(Permit {
            names: write.names(&visit.pack),
            inspect: Box::new(move |body| write.inspect(body)),
            lifetime: PERMIT_LIFETIME,
        });
        let click = visit.tab.click(&self.button).await;
        let warning = if click.is_ok() { self.await_request(visit).await } else { None };
        visit.tab.revoke();

        let mut wait = Wait::at_most(ANSWER_PATIENCE);
        let unanswered = |passage: Passage| passage.left && passage.answer.is_none();
        while wait.again_in(&visit.tab).await && visit.tab.is_open() && unanswered(visit.tab.passage()) {}
        let passage = visit.tab.passage();
        (self.reaction(&passage, click.err(), warning), note(&passage))
    }

    /// Waits for the page to make its request. Returns the warning, if it shows one instead.
    async fn await_request(&self, visit: &Visit) -> Option<String> {
        let mut wait = Wait::at_most(PERMIT_LIFETIME);
        while wait.again_in(&visit.tab).await && visit.tab.is_open() {
            let passage = visit.tab.passage();
            if passage.left || passage.blocked.is_some() {
                break;
            }
            let shown = warnings(visit, &self.write).await;
            if shown.len() > self.warnings_before.len() {
                let new: Vec<_> =
                    shown.iter().filter(|line| !self.warnings_before.contains(line)).cloned().collect();
                return Some(if new.is_empty() { shown } else { new }.join(" "));
            }
        }
        None
    }

    fn reaction(
        &self,
        passage: &Passage,
        click_error: Option<BrowserError>,
        warning: Option<String>,
    ) -> Reaction {
        if let Some(difference) = &passage.blocked {
            let detail =
                format!("the page's request was blocked and nothing left Chrome, because {difference}");
            return Reaction::NeverLeft(Problem::new(Code::RequestBlocked, detail));
        }
        match (&passage.answer, click_error, warning) {
            (Some(Answer::Received { status, body }), ..) => self.write.reaction(*status, body),
            (Some(Answer::Lost(error)), ..) => {
                Reaction::Unknown(format!("the request left but its answer was lost ({error})"))
            }
            _ if passage.left => Reaction::Unknown("the request left but no answer came".into()),
            // These two come from aiming, before the mouse has moved.
            (_, Some(error @ (BrowserError::NotPressable(_) | BrowserError::Stale)), _) => {
                Reaction::NeverLeft(Problem::new(
                    Code::ReadBackDiffers,
                    format!("no click was made: {error}"),
                ))
            }
            (_, Some(error), _) => {
                Reaction::Unknown(format!("the click may or may not have landed ({error})"))
            }
            (.., Some(warning)) => {
                let problem =
                    Problem::new(Code::Withheld, format!("the site withheld the message: {warning}"));
                // An unknown request could be the write under a new name.
                if passage.unknown.is_empty() {
                    Reaction::NeverLeft(problem)
                } else {
                    Reaction::Refused(problem)
                }
            }
            _ => Reaction::Unknown("the page made no request that we know as its write".into()),
        }
    }
}

/// The page's lines that read like a warning, our own text aside.
async fn warnings(visit: &Visit, write: &Write) -> Vec<String> {
    let Write::Reply(_, text) = write else { return Vec::new() };
    let page = visit.all(visit.pack.entry("composer.page")).await.unwrap_or_default();
    let is_ours = |line: &str| {
        text.as_str().lines().any(|own| {
            !own.trim().is_empty()
                && line.contains(own.trim())
                && visit.pack.entry("composer.withheld").is_match(own)
        })
    };
    let lines = page.iter().flat_map(|page| page.text.lines());
    lines
        .filter(|line| visit.pack.entry("composer.withheld").is_match(line) && !is_ours(line))
        .map(str::to_owned)
        .collect()
}

fn note(passage: &Passage) -> String {
    let mut note = match (passage.left, passage.unchecked) {
        (true, false) => "one request left, checked against the approval",
        (true, true) => "one request left, unchecked: its body could not be read in full",
        (false, _) => "no listed write left",
    }
    .to_owned();
    if !passage.unknown.is_empty() {
        note += &format!(
            "; unknown requests meanwhile: {}",
            Vec::from_iter(passage.unknown.iter().cloned()).join(", ")
        );
    }
    note
}
