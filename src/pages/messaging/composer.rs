//! The box in which a reply is written.

use std::time::Duration;

use serde_json::json;

use super::ThreadPage;
use crate::{
    browser::{BrowserError, Element, Script, Wait},
    domain::{Code, ReplyText},
    pages::{
        PageError, Ready, Visit,
        error::Result,
        gates,
        guard::Write,
        mend::Control,
        sources::{self, GRACE, Lull},
        visit::{missing, only},
    },
    selectors::{Entry, Grade},
};

const HAS_STORED_DRAFT: Script = Script(include_str!("../scripts/has-stored-draft.js"));
/// An editor may take a few frames to show what it was given.
const ECHO: Duration = Duration::from_secs(2);
/// The most of a closed thread's notice that an error quotes.
const NOTICE_CHARS: usize = 200;

pub struct Composer<'a> {
    page: &'a ThreadPage<'a>,
}

impl<'a> Composer<'a> {
    pub fn on(page: &'a ThreadPage<'a>) -> Self {
        Self { page }
    }

    /// What the box holds once it is there and free, which may be a draft that a person left.
    pub async fn settled_text(&self) -> Result<String> {
        let page = self.page;
        self.field().await?;
        gates::require_no_dialog(page.visit).await?;
        let keys = page.visit.pack.entry("composer.drafts").filled(&[]);
        // A stored draft may return a moment after the box, and would then replace our text.
        if page.visit.tab.run(HAS_STORED_DRAFT, json!({ "keys": keys, "thread": page.id })).await? {
            self.comes_to_hold(|held| !held.is_empty()).await?;
        }
        self.text().await
    }

    async fn text(&self) -> Result<String> {
        Ok(self.field().await?.value.trim().to_owned())
    }

    /// Replaces the box's contents with `text`, and reads it back.
    pub async fn write(&self, text: &ReplyText) -> Result<Ready> {
        let visit = self.page.visit;
        let told = self.page.told().ok().and_then(|told| told.character_limit);
        let field = self.field().await?;
        let limit = told.or(field.attribute("maxlength").parse().ok());
        if limit.is_some_and(|limit| text.as_str().chars().count() > limit) {
            return Err(too_long(text, limit));
        }
        self.enter(text, limit).await?;
        let button = match self.enabled_send(GRACE).await? {
            Some(button) => button,
            None => self.try_shorter(text, limit).await?,
        };
        visit.remember(Control::Composer, &field);
        visit.remember(Control::Send, &button);
        let ready = Ready::at(visit, button, Write::Reply(self.page.id.clone(), text.clone())).await?;
        if !self.page.is_here().await? || !text.is_exactly(&self.text().await?) {
            return Err(PageError::new(
                Code::ReadBackDiffers,
                "the thread or the composer changed before the press",
            ));
        }
        Ok(ready)
    }

    /// Takes `text` out of the box again, if that is what it holds.
    pub async fn withdraw(visit: &Visit, text: &ReplyText) -> Result<()> {
        if let Some(field) = visible(visit, visit.pack.entry("composer.box")).await?
            && text.is_like(&field.value)
        {
            visit.tab.fill(&field.handle, "").await?;
        }
        Ok(())
    }

    async fn enter(&self, text: &ReplyText, limit: Option<usize>) -> Result<()> {
        self.fill(text.as_str()).await?;
        if self.comes_to_hold(|held| text.is_exactly(held)).await? && reads_alike(&self.field().await?, text)
        {
            return Ok(());
        }
        // Should Shift+Enter ever send, the guard blocks it: there is no permit yet.
        self.page.visit.tab.fill_by_lines(&self.field().await?.handle, text.as_str()).await?;
        if self.comes_to_hold(|held| text.is_exactly(held)).await? {
            return Ok(());
        }
        let held = self.text().await?;
        self.fill("").await?;
        let is_cut = |rest: &str| !held.is_empty() && !rest.trim_start_matches(' ').starts_with('\n');
        if text.as_str().strip_prefix(&held).is_some_and(is_cut) {
            return Err(too_long(text, limit.or(Some(held.chars().count()))));
        }
        Err(PageError::new(Code::ReadBackDiffers, "the composer did not hold exactly the approved text"))
    }

    /// Send has stayed off. Either the page was not listening yet, or the text is over a limit that
    /// no answer told or that is counted in another way. One letter tells which.
    async fn try_shorter(&self, text: &ReplyText, limit: Option<usize>) -> Result<Element> {
        let (visit, mut watch, mut comes_on) = (self.page.visit, self.page.visit.watch(), false);
        while !comes_on && watch.again().await? {
            self.fill("").await?;
            self.fill("a").await?;
            comes_on = self.enabled_send(ECHO).await?.is_some();
        }
        self.enter(text, limit).await?;
        if !comes_on {
            let send = visit.pack.entry("composer.send");
            return Err(sources::explain(visit, missing(send, "waiting for Send to be enabled")));
        }
        // Send may be on from the letter for a frame more.
        let mut wait = Wait::at_most(ECHO);
        while wait.again_in(&visit.tab).await && self.enabled_send(Duration::ZERO).await?.is_some() {}
        self.enabled_send(GRACE).await?.ok_or_else(|| too_long(text, limit))
    }

    /// Send is never `disabled`, only `aria-disabled`, and takes a click either way.
    async fn enabled_send(&self, patience: Duration) -> Result<Option<Element>> {
        let (visit, mut wait) = (self.page.visit, Wait::at_most(patience));
        while wait.again_in(&visit.tab).await {
            let button = visible(visit, visit.pack.entry("composer.send")).await?;
            if let Some(button) = button.filter(|button| !button.disabled) {
                return Ok(Some(button));
            }
        }
        Ok(None)
    }

    /// A notice can open at any moment and take the focus, and the box can be drawn anew.
    async fn fill(&self, text: &str) -> Result<()> {
        let visit = self.page.visit;
        let (mut watch, mut outcome) = (visit.watch(), Ok(()));
        while watch.again().await? {
            outcome = visit.tab.fill(&self.field().await?.handle, text).await;
            match outcome {
                Err(BrowserError::NotPressable(_) | BrowserError::Stale) => {
                    gates::require_no_dialog(visit).await?
                }
                _ => break,
            }
        }
        Ok(outcome?)
    }

    /// Waits for the box. A closed thread has a notice in its place, as may one that is still loading.
    async fn field(&self) -> Result<Element> {
        let (visit, entry) = (self.page.visit, self.page.visit.pack.entry("composer.box"));
        if let Some(field) = visible(visit, entry).await?.filter(takes_text) {
            return Ok(field);
        }
        let (mut watch, mut lull, mut is_off) = (visit.watch(), Lull::default(), false);
        while watch.again().await? {
            match visible(visit, entry).await? {
                Some(field) if takes_text(&field) => return Ok(field),
                found => is_off = found.is_some(),
            }
            let notices = visit.all(visit.pack.entry("composer.closed")).await?;
            let notice = notices.iter().find(|notice| notice.visible && !notice.text.is_empty());
            if lull.outlasts_grace(visit, notice.is_some())
                && let Some(notice) = notice
            {
                let said: String = notice.text.chars().take(NOTICE_CHARS).collect();
                return Err(closed(&format!("the site says {said:?}")));
            }
        }
        match sources::explain(visit, missing(entry, "preparing the reply")) {
            error if is_off && error.is_about_markup() => Err(closed("its message box is switched off")),
            error => Err(error),
        }
    }

    async fn comes_to_hold(&self, wanted: impl Fn(&str) -> bool) -> Result<bool> {
        let mut wait = Wait::at_most(ECHO);
        while wait.again_in(&self.page.visit.tab).await {
            if wanted(&self.text().await?) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The one match that a person would see. A page may keep a hidden twin for another width.
pub(in crate::pages) async fn visible(visit: &Visit, entry: &Entry) -> Result<Option<Element>> {
    // A guess or a mend that goes by the composer's name can fit another box, such as "Message your co-host".
    let is_another_box = |found: &Element| {
        let candidate = &entry.candidates[found.candidate];
        entry.name == "composer.box"
            && (candidate.grade == Grade::C || candidate.is_override)
            && Control::Composer.is_never_called(&visit.pack, found)
    };
    only(
        entry,
        visit.all(entry).await?.into_iter().filter(|found| found.visible && !is_another_box(found)).collect(),
    )
}

pub(super) fn takes_text(field: &Element) -> bool {
    !field.disabled
        && field.attribute("contenteditable") != "false"
        && !field.attributes.contains_key("readonly")
}

/// The site sends an editable element's `innerText`, in which a blank line that Chrome has wrapped in
/// a block counts twice.
fn reads_alike(field: &Element, text: &ReplyText) -> bool {
    !field.attributes.contains_key("contenteditable") || text.is_exactly(&field.text)
}

fn closed(sign: &str) -> PageError {
    PageError::new(Code::ThreadClosed, format!("this thread takes no more messages: {sign}"))
}

fn too_long(text: &ReplyText, limit: Option<usize>) -> PageError {
    let length = text.as_str().chars().count();
    let why = match limit {
        Some(limit) if length > limit => format!("this thread takes at most {limit}"),
        Some(limit) => format!("this thread takes at most {limit}, of which an emoji may count as several"),
        None => "the site keeps Send off for it, though not for a shorter text".into(),
    };
    PageError::new(
        Code::TooLong,
        format!("the reply has {length} characters, and {why}; shorten it or split it"),
    )
}
