//! All that a write asks of the site's pages. `chrome` answers with the page objects, and the tests of the
//! write path's rules answer from memory.

mod chrome;

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use chrono::{DateTime, NaiveDate, Utc};

use super::{
    BlockedRequest, Need, Reading,
    calendar::{View, Way},
    error::Result,
};
use crate::domain::{
    Attempt, Change, Edit, Focus, Listing, ListingId, MessageId, NightMap, Nights, PersonId, Reaction,
    ReplyText, Rows, Thread, ThreadId,
};

/// How long a reading may lie before its press is begun.
pub const FRESH_FOR: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Picture {
    pub png: Arc<[u8]>,
    pub taken_at: DateTime<Utc>,
    pub focus: Option<Focus>,
}

impl Picture {
    pub fn now(png: Vec<u8>) -> Self {
        Self { png: png.into(), taken_at: Utc::now(), focus: None }
    }
}

/// One guarded tab.
#[async_trait]
pub trait Pages: Send + Sync {
    /// Loads the inbox, which says who is signed in.
    async fn viewer(&self) -> Result<PersonId>;
    /// Who the site has told this tab's page is signed in. It loads nothing.
    async fn signed_in(&self) -> Option<PersonId>;
    async fn thread<'a>(&'a self, id: &'a ThreadId) -> Result<Box<dyn Conversation<'a> + 'a>>;
    /// Takes `text` out of the message box again, if that is what it holds.
    async fn withdraw(&self, text: &ReplyText) -> Result<()>;
    async fn calendar<'a>(&'a self, view: View) -> Result<Box<dyn CalendarPage<'a> + 'a>>;
    /// The calendar that was last kept in this tab, as it was left.
    fn resume_calendar<'a>(&'a self) -> Option<Box<dyn CalendarPage<'a> + 'a>>;
    fn has_kept_a_calendar(&self) -> bool;
    /// From now on its loads do not wait for the account's pace.
    fn hurry(&self);
    async fn screenshot(&self) -> Result<Vec<u8>>;
    /// Nothing that a write is about to rest on is older than this.
    fn read_since(&self) -> DateTime<Utc>;
    fn blocked(&self) -> Vec<BlockedRequest>;
    /// Names the blocked requests that the page may have needed.
    fn blame_on_the_guard(&self) -> Option<String>;
    /// Returns once the page is gone.
    async fn end(self: Box<Self>);
    /// Ends a visit that went well, without waiting.
    fn leave(self: Box<Self>);
}

#[async_trait]
pub trait Conversation<'a>: Send + Sync {
    /// The latest messages, as if the page did not draw the `lost` ones.
    async fn read(&self, need: Need, lost: Vec<MessageId>) -> Result<Reading<Thread>>;
    /// The messages that the site's answers hold, back to `last` if it can be reached.
    async fn read_back_to(&self, last: &MessageId) -> Result<Thread>;
    /// Waits for the message box, and returns what it holds, which may be a draft that a person left.
    async fn unsent_text(&self) -> Result<String>;
    /// Replaces that with `text`, and reads it back.
    async fn write(&self, text: &ReplyText) -> Result<Box<dyn Button + 'a>>;
    /// This load serves the next who opens the thread in its tab.
    fn keep(&self);
}

#[async_trait]
pub trait CalendarPage<'a>: Send + Sync {
    fn has_grid(&self) -> bool;
    /// Empty unless there is a grid on which nights can be selected.
    fn rows(&self) -> Rows;
    fn listings_seen(&self) -> &[Listing];
    /// All of the account's.
    async fn listings(&mut self) -> Result<Vec<Listing>>;
    /// Every night that `changes` name, provided that this account may change them.
    async fn named_nights(&mut self, changes: &[Change]) -> Result<NightMap>;
    /// Makes sure, without a load, that the edit's nights were told within [`FRESH_FOR`]. False if it cannot.
    async fn renew(&mut self, edit: &Edit, nights: Nights) -> Result<bool>;
    /// These nights of the edit's listings, before a press. Fails if the page contradicts the site's answers.
    async fn basis(&mut self, edit: &Edit, nights: Nights) -> Result<NightMap>;
    /// The same after a press, from a source that can prove the edit.
    async fn proof(&mut self, edit: &Edit, nights: Nights) -> Result<NightMap>;
    async fn show(&mut self, listing: &ListingId, date: NaiveDate) -> Result<()>;
    /// Shows the edit's nights, or at least `date`.
    async fn picture(&mut self, edit: &Edit, date: NaiveDate) -> Result<Picture>;
    /// Enters the edit and reads it back. `standing` are the nights as they have just been read.
    /// A calendar that can serve another press is kept.
    async fn prepare(
        self: Box<Self>,
        edit: &'a Edit,
        standing: &NightMap,
        way: Way,
    ) -> Result<Box<dyn Button + 'a>>;
    /// Leaves it for [`Pages::resume_calendar`].
    fn keep(self: Box<Self>);
}

/// Send or Save, on a page that holds exactly what was approved.
#[async_trait]
pub trait Button: Send {
    /// Returns the site's reaction, with a note for the record.
    async fn press(self: Box<Self>, attempt: Attempt) -> (Reaction, String);
}
