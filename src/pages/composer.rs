//! The box in which a reply is written.

use std::time::Duration;

use super::{PageError, Ready, ThreadPage, Visit, error::Result, gates, visit::missing, writes::Write};
use crate::{
    browser::{Element, Wait},
    domain::{Code, ReplyText},
};

/// An editor may take a few frames to show what it was given.
const ECHO: Duration = Duration::from_secs(2);

pub struct Composer<'a> {
    page: &'a ThreadPage<'a>,
}

impl<'a> Composer<'a> {
    pub async fn of(page: &'a ThreadPage<'a>) -> Result<Self> {
        let composer = Self { page };
        composer.field().await?;
        gates::require_no_dialog(page.visit).await?;
        Ok(composer)
    }

    /// What the box holds, which may be a draft that a person left.
    pub async fn text(&self) -> Result<String> {
        Ok(self.field().await?.value.trim().to_owned())
    }

    /// Replaces the box's contents with `text`, and reads it back.
    pub async fn write(&self, text: &ReplyText) -> Result<Ready> {
        let (visit, send) = (self.page.visit, self.page.visit.pack.entry("composer.send"));
        visit.tab.fill(&self.field().await?.handle, text.as_str()).await?;
        if !self.comes_to_hold(text).await? && text.as_str().contains('\n') {
            // Should Shift+Enter ever send, the guard blocks it: there is no permit yet.
            visit.tab.fill_by_lines(&self.field().await?.handle, text.as_str()).await?;
        }
        if !self.comes_to_hold(text).await? {
            visit.tab.fill(&self.field().await?.handle, "").await?;
            return Err(PageError::new(
                Code::ReadBackDiffers,
                "the composer did not hold exactly the approved text",
            ));
        }
        let mut watch = visit.watch();
        while watch.again().await? {
            let Some(button) = visit.single(send).await?.filter(|button| !button.disabled) else { continue };
            let ready = Ready::at(visit, button, Write::Reply(self.page.id.clone(), text.clone())).await?;
            if !self.page.is_here().await? || !text.is_exactly(&self.text().await?) {
                return Err(PageError::new(
                    Code::ReadBackDiffers,
                    "the thread or the composer changed before the press",
                ));
            }
            return Ok(ready);
        }
        Err(missing(send, "waiting for Send to be enabled").into())
    }

    /// Takes `text` out of the box again, if that is what it holds.
    pub async fn withdraw(visit: &Visit, text: &ReplyText) -> Result<()> {
        if let Some(field) = visit.single(visit.pack.entry("composer.box")).await?
            && text.is_like(&field.value)
        {
            visit.tab.fill(&field.handle, "").await?;
        }
        Ok(())
    }

    async fn field(&self) -> Result<Element> {
        self.page.visit.one(self.page.visit.pack.entry("composer.box"), "preparing the reply").await
    }

    async fn comes_to_hold(&self, text: &ReplyText) -> Result<bool> {
        let mut wait = Wait::at_most(ECHO);
        while wait.again_in(&self.page.visit.tab).await {
            if text.is_exactly(&self.text().await?) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
