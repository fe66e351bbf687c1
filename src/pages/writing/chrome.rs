//! The page objects, as a write sees them.

use async_trait::async_trait;
use chrono::{DateTime, NaiveDate, Utc};

use super::{Button, CalendarPage, Conversation, Pages, Picture};
use crate::{
    domain::{
        Attempt, Change, Edit, Listing, ListingId, MessageId, NightMap, Nights, PersonId, Reaction,
        ReplyText, Rows, Thread, ThreadId,
    },
    pages::{
        BlockedRequest, Composer, InboxPage, Need, Reading, Ready, ThreadPage, Visit,
        calendar::{Calendar, View, Way},
        error::Result,
    },
};

#[async_trait]
impl Pages for Visit {
    async fn viewer(&self) -> Result<PersonId> {
        InboxPage::open(self).await?.viewer().await
    }

    async fn signed_in(&self) -> Option<PersonId> {
        Self::signed_in(self).await
    }

    async fn thread<'a>(&'a self, id: &'a ThreadId) -> Result<Box<dyn Conversation<'a> + 'a>> {
        Ok(Box::new(ThreadPage::open(self, id).await?))
    }

    async fn withdraw(&self, text: &ReplyText) -> Result<()> {
        Composer::withdraw(self, text).await
    }

    async fn calendar<'a>(&'a self, view: View) -> Result<Box<dyn CalendarPage<'a> + 'a>> {
        Ok(Box::new(Calendar::open_at(self, view).await?))
    }

    fn resume_calendar<'a>(&'a self) -> Option<Box<dyn CalendarPage<'a> + 'a>> {
        Some(Box::new(Calendar::resume(self)?))
    }

    fn has_kept_a_calendar(&self) -> bool {
        self.kept_calendar().is_some()
    }

    fn hurry(&self) {
        Self::hurry(self);
    }

    async fn screenshot(&self) -> Result<Vec<u8>> {
        Ok(self.tab.screenshot().await?)
    }

    fn read_since(&self) -> DateTime<Utc> {
        Self::read_since(self)
    }

    fn blocked(&self) -> Vec<BlockedRequest> {
        Self::blocked(self)
    }

    fn blame_on_the_guard(&self) -> Option<String> {
        Self::blame_on_the_guard(self)
    }

    async fn end(self: Box<Self>) {
        self.tab.close().await;
    }

    fn leave(self: Box<Self>) {
        self.tab.leave();
    }
}

#[async_trait]
impl<'a> Conversation<'a> for ThreadPage<'a> {
    async fn read(&self, need: Need, lost: Vec<MessageId>) -> Result<Reading<Thread>> {
        ThreadPage::read(&self.disregarding(lost), need).await
    }

    async fn read_back_to(&self, last: &MessageId) -> Result<Thread> {
        Ok(self.read_back(Need::Responses, |thread| thread.holds(last)).await?.value)
    }

    async fn unsent_text(&self) -> Result<String> {
        Composer::on(self).settled_text().await
    }

    async fn write(&self, text: &ReplyText) -> Result<Box<dyn Button + 'a>> {
        Ok(Box::new((self.visit, Composer::on(self).write(text).await?)))
    }

    fn keep(&self) {
        self.visit.keep_page();
    }
}

#[async_trait]
impl<'a> CalendarPage<'a> for Calendar<'a> {
    fn has_grid(&self) -> bool {
        Self::has_grid(self)
    }

    fn rows(&self) -> Rows {
        Self::rows(self)
    }

    fn listings_seen(&self) -> &[Listing] {
        Self::listings_seen(self)
    }

    async fn listings(&mut self) -> Result<Vec<Listing>> {
        Self::listings(self).await
    }

    async fn named_nights(&mut self, changes: &[Change]) -> Result<NightMap> {
        Self::named_nights(self, changes).await
    }

    async fn renew(&mut self, edit: &Edit, nights: Nights) -> Result<bool> {
        Self::renew(self, edit, nights).await
    }

    async fn basis(&mut self, edit: &Edit, nights: Nights) -> Result<NightMap> {
        Self::basis(self, &Vec::from_iter(edit.listings().cloned()), nights, &[edit.setting]).await
    }

    async fn proof(&mut self, edit: &Edit, nights: Nights) -> Result<NightMap> {
        let listings = Vec::from_iter(edit.listings().cloned());
        Ok(Self::proof(self, &listings, nights, &[edit.setting]).await?.nights.into())
    }

    async fn show(&mut self, listing: &ListingId, date: NaiveDate) -> Result<()> {
        Self::show(self, listing, date).await
    }

    async fn picture(&mut self, edit: &Edit, date: NaiveDate) -> Result<Picture> {
        Self::picture(self, edit, date).await
    }

    async fn prepare(
        self: Box<Self>,
        edit: &'a Edit,
        standing: &NightMap,
        way: Way,
    ) -> Result<Box<dyn Button + 'a>> {
        Ok(Box::new((self.visit, Self::prepare(*self, edit, standing, way).await?)))
    }

    fn keep(self: Box<Self>) {
        Self::keep(*self);
    }
}

#[async_trait]
impl Button for (&Visit, Ready) {
    async fn press(self: Box<Self>, attempt: Attempt) -> (Reaction, String) {
        self.1.press(self.0, attempt).await
    }
}
