//! The prioritised inbox.

use serde::Serialize;
use utoipa::ToSchema;

use super::{Failure, Gateway, Read, Result};
use crate::{
    domain::{Account, Code, Inbox, ListingId, Source, ThreadId, ThreadSummary, prioritise},
    pages::{InboxPage, InboxView, Purpose, Reading},
};

const DEFAULT_LIMIT: usize = 50;
const LARGEST_LIMIT: usize = 1000;
/// A waiting guest is found this far down the list, however few threads are asked for.
const LEAST_DEPTH: usize = 105;
const GREATEST_DEPTH: usize = 5000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum InboxFilter {
    All,
    Unread,
    AwaitingReply,
    Archived,
}

pub struct InboxQuery {
    pub limit: Option<usize>,
    pub offset: Option<usize>,
    pub filter: InboxFilter,
    pub listing_id: Option<ListingId>,
    pub archived: bool,
}

#[derive(Serialize, ToSchema)]
pub struct InboxResult {
    /// Unread inbound first, then inbound awaiting a reply, then the rest; newest first within each.
    pub threads: Vec<ThreadSummary>,
    /// The ids of those whose guest is waiting for a reply.
    pub needs_attention: Vec<ThreadId>,
    /// There are threads that were not read, or not returned.
    pub has_more: bool,
    /// The `offset` of the next page. Null beside `has_more` if only part of the list was read: page from `offset=0`.
    pub next_offset: Option<usize>,
    pub source: Source,
    /// The page's own rows, when they disagree with its responses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dom_threads: Option<Vec<ThreadSummary>>,
}

impl Gateway {
    pub async fn check_inbox(
        &self,
        account: &Account,
        query: &InboxQuery,
        screenshot: bool,
    ) -> Result<Read<InboxResult>> {
        let (depth, view) = (query.depth()?, &query.view());
        let read = self.read_page(account, Purpose::Read, screenshot, |session, visit| {
            Box::pin(async move {
                let reading = InboxPage::filtered(visit, view).await?.read(depth).await?;
                let warnings =
                    session.warnings(reading.viewer.as_ref(), reading.disagreements.clone()).await?;
                Ok((reading, warnings))
            })
        });
        let key = format!("{} {view:?} {depth} {screenshot}", account.name);
        Ok(self.reads.share(key, read).await?.map(|reading| query.arrange(reading)))
    }
}

impl InboxQuery {
    /// How many of the site's rows to load. Pages must all be cut from one order, so each loads them all.
    fn depth(&self) -> Result<usize> {
        let refuse = |why| Err(Failure::new(Code::InvalidRequest, why));
        match (self.limit.unwrap_or(DEFAULT_LIMIT), self.offset) {
            (limit, _) if !(1..=LARGEST_LIMIT).contains(&limit) => {
                refuse(format!("`limit` is from 1 to {LARGEST_LIMIT}"))
            }
            (_, Some(GREATEST_DEPTH..)) => {
                refuse(format!("`offset` is below {GREATEST_DEPTH}; narrow the list by `listing_id`"))
            }
            (_, Some(_)) => Ok(GREATEST_DEPTH),
            (limit, None) => Ok(limit.max(LEAST_DEPTH)),
        }
    }

    fn view(&self) -> InboxView {
        InboxView {
            unread: self.filter == InboxFilter::Unread,
            archived: self.is_archive(),
            listing: self.listing_id.clone(),
            code: None,
        }
    }

    fn is_archive(&self) -> bool {
        self.archived || self.filter == InboxFilter::Archived
    }

    /// The site has filtered already, but may have stopped knowing one of its filters.
    fn admits(&self, thread: &ThreadSummary) -> bool {
        let listings = self.listing_id.as_ref().zip(thread.listing_id.as_ref());
        thread.hosting
            && thread.archived.is_none_or(|archived| archived == self.is_archive())
            && listings.is_none_or(|(wanted, own)| wanted == own)
            && match self.filter {
                InboxFilter::All | InboxFilter::Archived => true,
                InboxFilter::Unread => thread.unread,
                InboxFilter::AwaitingReply => thread.awaits_reply(),
            }
    }

    fn arrange(&self, reading: Reading<Inbox>) -> InboxResult {
        let (mut threads, is_whole) = (reading.value.threads, reading.value.has_more == Some(false));
        threads.retain(|thread| self.admits(thread));
        prioritise(&mut threads);
        let start = self.offset.unwrap_or(0);
        let end = start + self.limit.unwrap_or(DEFAULT_LIMIT);
        let is_cut = threads.len() > end;
        let threads: Vec<_> = threads.into_iter().take(end).skip(start).collect();
        let waiting = threads.iter().filter(|thread| thread.awaits_reply());
        InboxResult {
            needs_attention: waiting.map(|thread| thread.thread_id.clone()).collect(),
            threads,
            has_more: is_cut || !is_whole,
            next_offset: (is_cut && (is_whole || self.offset.is_some())).then_some(end),
            source: reading.source,
            dom_threads: reading.dom.map(|dom| dom.threads),
        }
    }
}
