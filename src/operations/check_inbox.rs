//! The prioritised inbox.

use serde::Serialize;
use utoipa::ToSchema;

use super::{Failure, Gateway, Read, Result};
use crate::{
    domain::{Account, Code, Inbox, Source, ThreadId, ThreadSummary, prioritise},
    pages::{InboxPage, InboxView, Purpose, Reading},
};

const DEFAULT_LIMIT: usize = 50;
const LARGEST_LIMIT: usize = 1000;
/// A waiting guest is found this far down the list, however few threads are asked for.
const LEAST_DEPTH: usize = 105;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum InboxFilter {
    All,
    Unread,
    AwaitingReply,
}

#[derive(Serialize, ToSchema)]
pub struct InboxResult {
    /// Unread inbound first, then inbound awaiting a reply, then the rest; newest first within each.
    pub threads: Vec<ThreadSummary>,
    /// The ids of those whose guest is waiting for a reply.
    pub needs_attention: Vec<ThreadId>,
    /// There are threads that were not read, or not returned.
    pub has_more: bool,
    pub source: Source,
    /// The page's own rows, when they disagree with its responses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dom_threads: Option<Vec<ThreadSummary>>,
}

impl Gateway {
    pub async fn check_inbox(
        &self,
        account: &Account,
        limit: Option<usize>,
        filter: InboxFilter,
        screenshot: bool,
    ) -> Result<Read<InboxResult>> {
        let limit = limit.unwrap_or(DEFAULT_LIMIT);
        if !(1..=LARGEST_LIMIT).contains(&limit) {
            return Err(Failure::new(Code::InvalidRequest, format!("`limit` is from 1 to {LARGEST_LIMIT}")));
        }
        self.read_page(account, Purpose::Read, screenshot, |session, visit| {
            Box::pin(async move {
                let reading = InboxPage::filtered(visit, &InboxView::default())
                    .await?
                    .read(limit.max(LEAST_DEPTH))
                    .await?;
                let warnings =
                    session.warnings(reading.viewer.as_ref(), reading.disagreements.clone()).await?;
                Ok((arrange(reading, limit, filter), warnings))
            })
        })
        .await
    }
}

fn arrange(reading: Reading<Inbox>, limit: usize, filter: InboxFilter) -> InboxResult {
    let mut threads = reading.value.threads;
    threads.retain(|thread| match filter {
        _ if !thread.hosting => false,
        InboxFilter::All => true,
        InboxFilter::Unread => thread.unread,
        InboxFilter::AwaitingReply => thread.awaits_reply(),
    });
    prioritise(&mut threads);
    let has_more = threads.len() > limit || reading.value.has_more != Some(false);
    threads.truncate(limit);
    InboxResult {
        needs_attention: threads
            .iter()
            .filter(|thread| thread.awaits_reply())
            .map(|thread| thread.thread_id.clone())
            .collect(),
        threads,
        has_more,
        source: reading.source,
        dom_threads: reading.dom.map(|dom| dom.threads),
    }
}
