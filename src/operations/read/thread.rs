//! Reading one thread, and looking for a text in it.

use super::{Reader, Reads};
use crate::{
    domain::{Code, ReplyText, Scope, Thread, ThreadId, Trip, copies},
    pages::{Need, Purpose, Reading, ThreadPage, read},
    runtime::{Failure, Read, Result},
    wire::{Lack, LastInbound, ThreadResult, VerifyResult},
};

/// The most messages that one read loads.
const LARGEST_LIMIT: usize = 5000;

#[derive(Debug)]
pub struct ThreadQuery {
    pub id: ThreadId,
    /// Without it, as many as the page shows at first.
    pub limit: Option<usize>,
    pub mark_read: bool,
}

impl ThreadQuery {
    pub fn latest(id: ThreadId) -> Self {
        Self { id, limit: None, mark_read: false }
    }

    pub fn whole(id: ThreadId) -> Self {
        Self { limit: Some(LARGEST_LIMIT), ..Self::latest(id) }
    }
}

impl Reads {
    pub async fn thread(
        &self,
        reader @ Reader { caller, account, .. }: &Reader,
        query: &ThreadQuery,
        screenshot: bool,
    ) -> Result<Read<ThreadResult>> {
        if query.limit.is_some_and(|limit| !(1..=LARGEST_LIMIT).contains(&limit)) {
            return Err(Failure::new(
                Code::InvalidRequest,
                format!("a thread's `limit` is from 1 to {LARGEST_LIMIT}"),
            ));
        }
        if query.mark_read {
            caller.require_any(&[Scope::Propose, Scope::Approve])?;
            self.settings.check_not_stopped(account)?;
        }
        let stored = async {
            let is_current =
                self.memory.thread(account, &query.id).await?.is_some_and(|known| known.is_current);
            let has_enough = |Thread { messages, has_older, .. }: &Thread| {
                !has_older || query.limit.is_none_or(|limit| limit <= messages.len())
            };
            Ok(self
                .memory
                .conversation(account, &query.id)
                .await?
                .filter(|read| is_current && has_enough(&read.value.value)))
        };
        if let Some(stored) = reader.accept(screenshot || query.mark_read, stored).await? {
            return Ok(stored.map(|reading| self.thread_result(query, reading)));
        }
        let purpose = if query.mark_read { Purpose::MarkRead } else { Purpose::Read };
        let read = self.sessions.read(account, purpose, screenshot, |session, visit| {
            Box::pin(async move {
                let page = ThreadPage::open(visit, &query.id).await?;
                page.await_panel().await?;
                let reading = page.read_latest(Need::Either, query.limit.unwrap_or(0)).await?;
                if query.mark_read {
                    page.let_mark_read().await?;
                }
                let mut warnings =
                    session.warnings(reading.viewer.as_ref(), reading.disagreements.clone()).await?;
                warnings.extend(reading.value.unrecognised_warning());
                Ok((reading, warnings))
            })
        });
        let read = async {
            let read = read.await?;
            self.memory.see_thread(account, &query.id, &read).await;
            Ok::<_, Failure>(read)
        };
        let read = self.sharing.share(format!("{} {query:?} {screenshot}", account.name), read).await?;
        Ok(read.map_noting(|reading, caveats| {
            let loaded = reading.value.messages.len();
            if reading.value.has_older && query.limit.is_some_and(|limit| loaded < limit) {
                caveats.lack(
                    Lack::Messages,
                    format!("the thread would load no more than its latest {loaded} messages"),
                );
            }
            self.thread_result(query, reading)
        }))
    }

    fn thread_result(&self, query: &ThreadQuery, reading: Reading<Thread>) -> ThreadResult {
        let Reading { value: mut thread, source, dom, .. } = reading;
        let last = thread.last_inbound().cloned();
        // A translation is in the account's language, for which there are more likely to be cues.
        let intent = last.as_ref().and_then(|last| {
            [&last.details.translated_text, &last.text]
                .into_iter()
                .find_map(|text| read::intent(&self.pack.get(), text.as_ref()?))
        });
        thread.keep_latest(query.limit.unwrap_or(usize::MAX));
        ThreadResult {
            thread_id: query.id.clone(),
            intent,
            last_inbound: last.map(|last| LastInbound { at: last.at, text: last.text }),
            guest: thread.guest,
            listing_id: thread.listing_id,
            reservation_id: thread.reservation_id,
            reservation: Some(thread.trip).filter(|trip| *trip != Trip::default()),
            messages_count: thread.messages.len(),
            messages: thread.messages,
            has_older: thread.has_older,
            source,
            dom_messages: dom.map(|dom| dom.messages),
        }
    }

    /// Pages back until it finds the text, since "not there" leads a caller to send it again.
    pub async fn verify_sent(
        &self,
        Reader { account, .. }: &Reader,
        id: &ThreadId,
        text: &ReplyText,
        screenshot: bool,
    ) -> Result<Read<VerifyResult>> {
        let enough = |thread: &Thread| {
            // A copy at the very top may have a twin just before it.
            let first = copies(&thread.messages, text).next();
            first.is_some() && first != thread.messages.first() || thread.messages.len() >= LARGEST_LIMIT
        };
        let read = self.sessions.read(account, Purpose::Fresh, screenshot, |session, visit| {
            Box::pin(async move {
                let reading = ThreadPage::open(visit, id).await?.read_back(Need::Either, enough).await?;
                let messages = &reading.value.messages[..];
                // Past the responses' last message, a bubble may be one that the site never stored.
                let stored = match messages.iter().rposition(|message| message.sender_id.is_some()) {
                    Some(last) => &messages[..=last],
                    None => messages,
                };
                let found: Vec<_> = copies(stored, text).collect();
                let result = VerifyResult {
                    thread_id: id.clone(),
                    present: !found.is_empty(),
                    copies: found.len(),
                    visible_at: found.last().and_then(|message| message.at),
                    has_older: reading.value.has_older,
                    source: reading.source,
                };
                Ok((result, session.warnings(reading.viewer.as_ref(), reading.disagreements).await?))
            })
        });
        let mut read = read.await?;
        if read.value.has_older && !read.value.present {
            read.caveats.lack(
                Lack::Messages,
                "the thread's older messages were not searched, so the text may be among them",
            );
        }
        Ok(read)
    }
}
