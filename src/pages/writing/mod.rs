//! All that a write asks of the site's pages. `chrome` answers with the page objects, and the tests of the
//! write path's rules answer from memory.

mod chrome;

use async_trait::async_trait;
use chrono::{DateTime, NaiveDate, Utc};

use super::{
    BlockedRequest, Need, Reading,
    calendar::{View, Way},
    error::Result,
};
use crate::domain::{
    Amount, Attempt, Change, Edit, Listing, ListingId, MessageId, NightMap, Nights, PersonId, Reaction,
    ReplyText, Rows, Thread, ThreadId,
};

/// One guarded tab.
#[async_trait]
pub trait Pages: Send + Sync {
    /// Loads the inbox, which says who is signed in.
    async fn viewer(&self) -> Result<PersonId>;
    async fn thread<'a>(&'a self, id: &'a ThreadId) -> Result<Box<dyn Conversation<'a> + 'a>>;
    /// Takes `text` out of the message box again, if that is what it holds.
    async fn withdraw(&self, text: &ReplyText) -> Result<()>;
    async fn calendar<'a>(&'a self, view: View) -> Result<Box<dyn CalendarPage<'a> + 'a>>;
    /// The calendar that was last kept in this tab, as it was left.
    fn resume_calendar<'a>(&'a self) -> Option<Box<dyn CalendarPage<'a> + 'a>>;
    /// Begins the load that `enter_price` needs.
    fn preload_price_form(&self, edit: &Edit);
    /// `standing` are the nights as they have just been read.
    async fn enter_price<'a>(
        &'a self,
        edit: &Edit,
        price: Amount,
        standing: &NightMap,
    ) -> Result<Box<dyn Button + 'a>>;
    async fn screenshot(&self) -> Result<Vec<u8>>;
    /// Nothing that the tab has told is older than this.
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
    /// These nights of the edit's listings, before a press. Fails if the page contradicts the site's answers.
    async fn basis(&mut self, edit: &Edit, nights: Nights) -> Result<NightMap>;
    /// The same after a press, from a source that can prove the edit.
    async fn proof(&mut self, edit: &Edit, nights: Nights) -> Result<NightMap>;
    async fn show(&mut self, listing: &ListingId, date: NaiveDate) -> Result<()>;
    async fn show_edit(&mut self, edit: &Edit, date: NaiveDate) -> Result<()>;
    /// Enters the edit and reads it back. `standing` are the nights as they have just been read.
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
