//! Reading one thread, and looking for a text in it.

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Gateway, Read, Result};
use crate::{
    domain::{Account, Intent, ListingId, Message, ReplyText, Source, Thread, ThreadId, copies},
    pages::{Need, Purpose, Reading, ThreadPage, read},
};

#[derive(Serialize, ToSchema)]
pub struct ThreadResult {
    pub thread_id: ThreadId,
    pub guest: Option<String>,
    pub listing_id: Option<ListingId>,
    pub reservation_id: Option<String>,
    /// The latest, oldest first.
    pub messages: Vec<Message>,
    pub messages_count: usize,
    pub has_older: bool,
    pub last_inbound: Option<LastInbound>,
    /// A hint from cue words in the last inbound message; null when unsure.
    pub intent: Option<Intent>,
    pub source: Source,
    /// The page's own bubbles, when they disagree with its responses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dom_messages: Option<Vec<Message>>,
}

#[derive(Serialize, ToSchema)]
pub struct LastInbound {
    pub at: Option<DateTime<Utc>>,
    pub text: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct VerifyResult {
    pub thread_id: ThreadId,
    /// Among the latest messages from the host's side, letter case and white space aside.
    pub present: bool,
    pub copies: usize,
    /// The time of the latest copy.
    pub visible_at: Option<DateTime<Utc>>,
    /// Older messages exist and were not searched.
    pub has_older: bool,
    pub source: Source,
}

impl Gateway {
    pub async fn read_thread(
        &self,
        account: &Account,
        id: &ThreadId,
        mark_read: bool,
        screenshot: bool,
    ) -> Result<Read<ThreadResult>> {
        let purpose = if mark_read { Purpose::MarkRead } else { Purpose::Read };
        let read = self.load_thread(account, id, purpose, Need::Either, screenshot).await?;
        Ok(read.map(|Reading { value: thread, source, dom, .. }| {
            let last_inbound = thread
                .last_inbound()
                .map(|message| LastInbound { at: message.at, text: message.text.clone() });
            ThreadResult {
                thread_id: id.clone(),
                intent: last_inbound
                    .as_ref()
                    .and_then(|last| read::intent(&self.pack, last.text.as_deref()?)),
                last_inbound,
                guest: thread.guest,
                listing_id: thread.listing_id,
                reservation_id: thread.reservation_id,
                messages_count: thread.messages.len(),
                messages: thread.messages,
                has_older: thread.has_older,
                source,
                dom_messages: dom.map(|dom| dom.messages),
            }
        }))
    }

    pub async fn verify_sent(
        &self,
        account: &Account,
        id: &ThreadId,
        text: &ReplyText,
        screenshot: bool,
    ) -> Result<Read<VerifyResult>> {
        let read = self.load_thread(account, id, Purpose::Fresh, Need::Either, screenshot).await?;
        Ok(read.map(|Reading { value: thread, source, .. }| {
            let found: Vec<_> = copies(&thread.messages, text).collect();
            VerifyResult {
                thread_id: id.clone(),
                present: !found.is_empty(),
                copies: found.len(),
                visible_at: found.last().and_then(|message| message.at),
                has_older: thread.has_older,
                source,
            }
        }))
    }

    pub(super) async fn load_thread(
        &self,
        account: &Account,
        id: &ThreadId,
        purpose: Purpose,
        need: Need,
        screenshot: bool,
    ) -> Result<Read<Reading<Thread>>> {
        self.read_page(account, purpose, screenshot, |session, visit| {
            Box::pin(async move {
                let page = ThreadPage::open(visit, id).await?;
                let reading = page.read(need).await?;
                if purpose == Purpose::MarkRead {
                    page.let_mark_read().await?;
                }
                let warnings =
                    session.warnings(reading.viewer.as_ref(), reading.disagreements.clone()).await?;
                Ok((reading, warnings))
            })
        })
        .await
    }
}
