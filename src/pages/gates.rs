//! What can stand in front of a page: sign-in, challenges, rate limits, banners and dialogs.

use std::time::Instant;

use super::{PageError, Unreadable, Visit, error::Result, visit::not_yet};
use crate::{browser::Element, domain::Code, selectors::Entry};

pub const AIRLOCK: u16 = 420;
pub const TOO_MANY_REQUESTS: u16 = 429;

/// Fails if the site wants a person. Otherwise clears the notices that we know.
pub async fn check(visit: &Visit) -> Result<()> {
    let (pack, answers) = (&visit.pack, visit.tab.answers());
    let is_clear = is_clear(visit).await?;
    *visit.gates_checked() = Some((Instant::now(), answers));
    if !is_clear {
        dismiss(visit, pack.entry("overlay.cookie_banner"), pack.entry("overlay.only_necessary")).await?;
        if let Some(button) = showing(visit, &[pack.entry("overlay.translation_close")]).await?.first() {
            not_yet(visit.tab.click(&button.handle).await)?;
        }
        dismiss(visit, pack.entry("overlay.translation_notice"), pack.entry("overlay.close")).await?;
        dismiss(visit, pack.entry("overlay.dialog"), pack.entry("overlay.got_it")).await?;
    }
    Ok(())
}

/// The gates that show in an answer's status, for which the page need not be asked.
pub fn check_statuses(visit: &Visit) -> Result<()> {
    if visit.tab.anything_refused_with(TOO_MANY_REQUESTS) {
        return Err(PageError::new(Code::RateLimited, "the site answered that there are too many requests"));
    }
    if visit.tab.anything_refused_with(AIRLOCK) { Err(challenged()) } else { Ok(()) }
}

fn challenged() -> PageError {
    PageError::new(Code::Challenged, "the site asks for a check that only a person may answer")
}

/// Fails if the site wants a person. Otherwise tells whether the page is free of banners and dialogs.
pub async fn is_clear(visit: &Visit) -> Result<bool> {
    check_statuses(visit)?;
    shows_no_gate(visit).await
}

/// As [`is_clear`], by what the page shows now, whatever the site has answered before.
pub async fn shows_no_gate(visit: &Visit) -> Result<bool> {
    let pack = &visit.pack;
    let signed_out = || Err(PageError::new(Code::SignedOut, "the site asks for a sign-in"));
    let (challenge, sign_in) = (pack.entry("gate.challenge"), pack.entry("gate.sign_in"));
    let (banner, dialog) = (pack.entry("overlay.cookie_banner"), pack.entry("overlay.dialog"));
    let (headings, obstacles) = ([pack.entry("gate.heading")], [challenge, sign_in, banner, dialog]);
    let (path, headings, obstacles) =
        tokio::try_join!(visit.path(), showing(visit, &headings), showing(visit, &obstacles))?;
    if pack.entry("gate.challenge_address").is_match(&path) {
        return Err(challenged());
    }
    let is_prompt =
        |element: &Element| element.text.lines().any(|line| pack.entry("gate.prompt").is_match(line));
    let is_clear = obstacles.is_empty();
    if headings.iter().chain(&obstacles).any(is_prompt)
        || !is_clear && !showing(visit, &[challenge]).await?.is_empty()
    {
        return Err(challenged());
    }
    if pack.entry("gate.sign_in_address").is_match(&path)
        || !is_clear && !showing(visit, &[sign_in]).await?.is_empty()
    {
        return signed_out();
    }
    Ok(is_clear)
}

/// Waits for the known notices to go, and fails on any other dialog.
pub async fn require_no_dialog(visit: &Visit) -> Result<()> {
    // Something is about to be pressed, so no earlier look will do.
    *visit.gates_checked() = None;
    let mut watch = visit.watch();
    while watch.again().await? {
        if !has_dialog(visit).await? {
            return Ok(());
        }
    }
    let covered = Unreadable::new("", "a dialog that we do not know covers the page; see the screenshot");
    let covered =
        covered.in_language(visit.pack.entry("language.messaging"), visit.language().await.as_deref());
    Err(PageError::new(Code::UnknownDialog, covered.problem))
}

pub async fn has_dialog(visit: &Visit) -> Result<bool> {
    Ok(!showing(visit, &[visit.pack.entry("overlay.dialog")]).await?.is_empty())
}

/// The visible matches of every candidate, not only of the first that has any.
async fn showing(visit: &Visit, entries: &[&Entry]) -> Result<Vec<Element>> {
    let css: Vec<_> = entries.iter().flat_map(|entry| entry.texts()).collect();
    let mut found = visit.matching(&[css.join(", ")]).await?;
    found.retain(|element| element.visible);
    Ok(found)
}

async fn dismiss(visit: &Visit, notice: &Entry, word: &Entry) -> Result<()> {
    for notice in showing(visit, &[notice]).await? {
        let buttons = visit.within(&notice.handle, visit.pack.entry("overlay.button")).await?;
        if let Some(button) = buttons.iter().find(|button| word.is_match(&button.text)) {
            not_yet(visit.tab.click(&button.handle).await)?;
        }
    }
    Ok(())
}
