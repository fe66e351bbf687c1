//! The one function that presses Send or Save.

use std::time::{Duration, Instant};

use chrono::Utc;

use super::{Visit, calendar::SecondStep, error::Result, gates, guard::Write};
use crate::{
    browser::{BrowserError, Element, Handle, Passage, Permit, Wait},
    domain::{Attempt, Code, Problem, Reaction},
};

const PERMIT_LIFETIME: Duration = Duration::from_secs(15);
const ANSWER_PATIENCE: Duration = Duration::from_secs(20);
/// How long the approved request may follow something else: a blocked request, or a dialog that is only a spinner.
const AFTERTHOUGHT: Duration = Duration::from_secs(2);

/// A page that holds exactly what was approved, and the control that commits it.
#[must_use]
pub struct Ready {
    button: Handle,
    by_keyboard: bool,
    write: Write,
    /// Lines that read like the site's warning and were there already: a guest can write those.
    warnings_before: Vec<String>,
    second_step: Option<SecondStep>,
}

impl Ready {
    /// Checks that nothing covers the button, while there is still time to stop cleanly.
    pub(super) async fn at(visit: &Visit, button: Element, write: Write) -> Result<Self> {
        gates::require_no_dialog(visit).await?;
        let mut watch = visit.watch();
        while let Err(obstacle) = visit.tab.aim(&button.handle).await {
            if !matches!(obstacle, BrowserError::NotPressable(_)) || !watch.again().await? {
                return Err(obstacle.into());
            }
        }
        let warnings_before = warnings(visit, &write).await;
        Ok(Self { button: button.handle, by_keyboard: false, warnings_before, write, second_step: None })
    }

    /// For a page that has saved before. The site's notice of that lies over its corner for some seconds, so
    /// the keyboard presses a button that the mouse cannot reach.
    pub(super) async fn under_notices(visit: &Visit, button: Element, write: Write) -> Result<Self> {
        let is_covered = matches!(visit.tab.aim(&button.handle).await, Err(BrowserError::NotPressable(_)));
        if !is_covered || visit.tab.focus_button(&button.handle).await.is_err() {
            return Self::at(visit, button, write).await;
        }
        gates::require_no_dialog(visit).await?;
        Ok(Self {
            button: button.handle,
            by_keyboard: true,
            warnings_before: Vec::new(),
            write,
            second_step: None,
        })
    }

    /// For a control that may commit at once, or may ask for a Save or a confirmation first.
    pub(super) fn with(self, second_step: SecondStep) -> Self {
        Self { second_step: Some(second_step), ..self }
    }

    /// Presses once, whatever comes of it, and returns the site's reaction with a note for the
    /// record. No write can leave the tab afterwards.
    pub async fn press(mut self, visit: &Visit, attempt: Attempt) -> (Reaction, String) {
        if let Err(too_late) = attempt.spend(Utc::now()) {
            return (Reaction::NeverLeft(too_late), "no click was made".into());
        }
        let inspect = Box::new(self.write.inspector(visit.pack.clone()));
        let defer = Box::new(self.write.lookalike(visit.pack.clone()));
        visit.tab.permit(Permit { inspect, defer, lifetime: PERMIT_LIFETIME });
        let click = match self.by_keyboard {
            true => visit.tab.enter_on(&self.button).await,
            false => visit.tab.click(&self.button).await,
        };
        let obstacle = if click.is_ok() { self.await_requests(visit).await } else { None };
        visit.tab.revoke();

        let mut wait = Wait::at_most(ANSWER_PATIENCE);
        while wait.again_in(&visit.tab).await && visit.tab.is_open() && visit.tab.passage().awaits_an_answer()
        {
        }
        let passage = visit.tab.passage();
        (self.reaction(visit, &passage, click.err(), obstacle), note(visit, &passage))
    }

    /// Waits for the page to make its requests. Returns what it shows instead, if it does.
    async fn await_requests(&mut self, visit: &Visit) -> Option<Problem> {
        let (mut wait, mut doubted) = (Wait::at_most(PERMIT_LIFETIME), None);
        while wait.again_in(&visit.tab).await && visit.tab.is_open() {
            let passage = visit.tab.passage();
            if passage.is_complete {
                break;
            }
            if passage.deferred > 0 {
                continue;
            }
            let mut dialog = None;
            if passage.sent.is_empty() && passage.difference.is_none() {
                if let Some(warning) = self.new_warning(visit).await {
                    return Some(Problem::new(
                        Code::Withheld,
                        format!("the site withheld the message: {warning}"),
                    ));
                }
                if let Some(step) = &mut self.second_step
                    && step.take(visit).await.unwrap_or_default()
                {
                    doubted = None;
                    continue;
                }
                dialog = gates::has_dialog(visit).await.unwrap_or_default().then(|| {
                    let why = "the press opened a dialog that we do not know, and nothing was sent; see the screenshot";
                    Problem::new(Code::UnknownDialog, why)
                });
            }
            if dialog.is_none() && passage.difference.is_none() || visit.tab.is_reading() {
                doubted = None;
            } else if doubted.get_or_insert_with(Instant::now).elapsed() >= AFTERTHOUGHT {
                return dialog;
            }
        }
        None
    }

    async fn new_warning(&self, visit: &Visit) -> Option<String> {
        let shown = Some(warnings(visit, &self.write).await)
            .filter(|shown| shown.len() > self.warnings_before.len())?;
        let new: Vec<_> = shown.iter().filter(|line| !self.warnings_before.contains(line)).cloned().collect();
        Some(if new.is_empty() { shown } else { new }.join(" "))
    }

    fn reaction(
        &self,
        visit: &Visit,
        passage: &Passage,
        click_error: Option<BrowserError>,
        obstacle: Option<Problem>,
    ) -> Reaction {
        if !passage.sent.is_empty() {
            let answers = passage.sent.iter().map(|sent| sent.answer.as_ref());
            return self.write.reaction(&visit.pack, answers, passage.is_complete);
        }
        match (&passage.difference, click_error, obstacle) {
            (Some(difference), ..) => Reaction::NeverLeft(Problem::new(
                Code::RequestBlocked,
                format!("the page's request was blocked and nothing left Chrome, because {difference}"),
            )),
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
            (.., Some(obstacle)) => Reaction::NeverLeft(obstacle),
            // The guard does not see into a socket, so this is no proof that nothing was written.
            _ => {
                let blame = visit.blame_on_the_guard().map(|blame| format!("; {blame}")).unwrap_or_default();
                Reaction::Unknown(format!("the page made no request that we know as its write{blame}"))
            }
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

fn note(visit: &Visit, passage: &Passage) -> String {
    let mut note = match &passage.sent[..] {
        [] => "no write left".to_owned(),
        [sent] => format!("one request left, checked against the approval: {}", sent.name),
        several => {
            format!("{} requests left, checked against the approval: {}", several.len(), several[0].name)
        }
    };
    let blocked = Vec::from_iter(visit.tab.blocked());
    if !blocked.is_empty() {
        note += &format!("; the guard blocked {}", blocked.join(", "));
    }
    note
}
