//! The site in memory, in place of Chrome and the page objects. A page shows the site as it was at its load.

use std::{
    io::Cursor,
    sync::{Arc, Mutex},
};

use async_trait::async_trait;
use chrono::{DateTime, NaiveDate, TimeDelta, Utc};
use image::{GrayImage, ImageFormat};

use super::{
    COTTAGE, STUDIO,
    site::{Record, Site, Step, Write},
};
use crate::{
    domain::{
        AccountName, Attempt, Change, Edit, Listing, ListingId, MessageId, NightMap, Nights, PersonId,
        Reaction, ReplyText, Rows, Source, Thread, ThreadId,
    },
    pages::{
        BlockedRequest, Need, PageError, Reading,
        calendar::{View, Way},
        writing::{Button, CalendarPage, Conversation, Pages, Picture},
    },
    runtime::{self, Browser, Browsers, TabSetup, clock},
};

type Result<T> = std::result::Result<T, PageError>;

struct Tab {
    site: Site,
    opened: DateTime<Utc>,
    kept: Mutex<Option<Record>>,
    listings: [Listing; 2],
}

struct ThreadPage<'a>(&'a Tab, Record, &'a ThreadId);

struct Calendar<'a>(&'a Tab, Record);

#[async_trait]
impl Browsers for Site {
    async fn turn(&self, _: &AccountName) -> runtime::Result<Arc<dyn Browser>> {
        Ok(Arc::new(self.clone()))
    }
}

#[async_trait]
impl Browser for Site {
    async fn fresh_tab(&self, _: TabSetup) -> runtime::Result<Box<dyn Pages>> {
        let listings = [(COTTAGE, "Sample Cottage"), (STUDIO, "Sample Studio")].map(|(id, name)| Listing {
            listing_id: id.parse().unwrap(),
            name: name.into(),
            nickname: None,
            currency: "USD".parse().ok(),
        });
        Ok(Box::new(Tab { site: self.clone(), opened: clock::now(), kept: Mutex::default(), listings }))
    }

    fn is_awaited(&self) -> bool {
        false
    }
}

impl Tab {
    fn replace_kept(&self, record: Option<Record>) -> Option<Record> {
        std::mem::replace(&mut self.kept.lock().unwrap(), record)
    }

    async fn enter(&self, write: Write) -> Result<Box<dyn Button + '_>> {
        self.site.reach(Step::Entry).await;
        Ok(Box::new((&self.site, write)))
    }
}

#[async_trait]
impl Pages for Tab {
    async fn viewer(&self) -> Result<PersonId> {
        Ok(self.site.load().await?.viewer.parse().unwrap())
    }

    async fn signed_in(&self) -> Option<PersonId> {
        self.site.record().viewer.parse().ok()
    }

    async fn thread<'a>(&'a self, id: &'a ThreadId) -> Result<Box<dyn Conversation<'a> + 'a>> {
        let record = if let Some(kept) = self.replace_kept(None) { kept } else { self.site.load().await? };
        Ok(Box::new(ThreadPage(self, record, id)))
    }

    async fn withdraw(&self, _: &ReplyText) -> Result<()> {
        Ok(())
    }

    async fn calendar<'a>(&'a self, _: View) -> Result<Box<dyn CalendarPage<'a> + 'a>> {
        Ok(Box::new(Calendar(self, self.site.load().await?)))
    }

    fn resume_calendar<'a>(&'a self) -> Option<Box<dyn CalendarPage<'a> + 'a>> {
        Some(Box::new(Calendar(self, self.replace_kept(None)?)))
    }

    fn has_kept_a_calendar(&self) -> bool {
        self.kept.lock().unwrap().is_some()
    }

    fn hurry(&self) {}

    /// No two are alike.
    async fn screenshot(&self) -> Result<Vec<u8>> {
        let (pixels, mut png) = (self.site.new_id().to_be_bytes().into(), Cursor::new(Vec::new()));
        GrayImage::from_raw(2, 2, pixels).unwrap().write_to(&mut png, ImageFormat::Png).unwrap();
        Ok(png.into_inner())
    }

    fn read_since(&self) -> DateTime<Utc> {
        self.opened - TimeDelta::minutes((self.site.frozen_at() > Some(self.opened)).into())
    }

    fn blocked(&self) -> Vec<BlockedRequest> {
        Vec::new()
    }

    fn blame_on_the_guard(&self) -> Option<String> {
        None
    }

    async fn end(self: Box<Self>) {}

    fn leave(self: Box<Self>) {}
}

#[async_trait]
impl<'a> Conversation<'a> for ThreadPage<'a> {
    async fn read(&self, _: Need, _: Vec<MessageId>) -> Result<Reading<Thread>> {
        let (value, viewer) = (self.1.threads[self.2.as_str()].clone(), self.1.viewer.parse().ok());
        Ok(Reading {
            value,
            viewer,
            source: Source::Both,
            disagreements: Vec::new(),
            unread: None,
            dom: None,
        })
    }

    async fn read_back_to(&self, _: &MessageId) -> Result<Thread> {
        Ok(self.1.threads[self.2.as_str()].clone())
    }

    async fn unsent_text(&self) -> Result<String> {
        Ok(String::new())
    }

    async fn write(&self, text: &ReplyText) -> Result<Box<dyn Button + 'a>> {
        self.0.enter(Write::Reply(self.2.to_string(), text.as_str().into())).await
    }

    fn keep(&self) {
        self.0.replace_kept(Some(self.1.clone()));
    }
}

#[async_trait]
impl<'a> CalendarPage<'a> for Calendar<'a> {
    fn has_grid(&self) -> bool {
        true
    }

    fn rows(&self) -> Rows {
        self.0.listings.iter().map(|listing| listing.listing_id.clone()).zip(0..).collect()
    }

    fn listings_seen(&self) -> &[Listing] {
        &self.0.listings
    }

    async fn listings(&mut self) -> Result<Vec<Listing>> {
        Ok(self.0.listings.to_vec())
    }

    async fn named_nights(&mut self, changes: &[Change]) -> Result<NightMap> {
        let places = changes
            .iter()
            .flat_map(|change| change.nights().unwrap().dates().map(move |date| (&change.listing_id, date)));
        Ok(places.map(|(listing, date)| self.1.night(listing, date)).collect())
    }

    async fn renew(&mut self, _: &Edit, _: Nights) -> Result<bool> {
        self.1 = self.0.site.answer()?;
        Ok(true)
    }

    async fn basis(&mut self, edit: &Edit, nights: Nights) -> Result<NightMap> {
        Ok(Edit { nights, ..edit.clone() }
            .places()
            .map(|(listing, date)| self.1.night(listing, date))
            .collect())
    }

    async fn proof(&mut self, edit: &Edit, nights: Nights) -> Result<NightMap> {
        self.basis(edit, nights).await
    }

    async fn show(&mut self, _: &ListingId, _: NaiveDate) -> Result<()> {
        Ok(())
    }

    async fn picture(&mut self, _: &Edit, _: NaiveDate) -> Result<Picture> {
        Ok(Picture::now(self.0.screenshot().await?))
    }

    async fn prepare(self: Box<Self>, edit: &'a Edit, _: &NightMap, _: Way) -> Result<Box<dyn Button + 'a>> {
        self.0.replace_kept(Some(self.1));
        self.0.enter(Write::Nights(edit.clone())).await
    }

    fn keep(self: Box<Self>) {
        self.0.replace_kept(Some(self.1));
    }
}

#[async_trait]
impl Button for (&Site, Write) {
    async fn press(self: Box<Self>, _: Attempt) -> (Reaction, String) {
        (self.0.receive(self.1).await, "one request left".into())
    }
}
