//! The prioritised inbox.

use super::{Reader, Reads, thread::ThreadQuery};
use crate::{
    domain::{Code, Inbox, ListingId, Scope, Source, ThreadSummary, prioritise},
    operations::memory::List,
    pages::{InboxPage, InboxView, Purpose, Reading},
    runtime::{Failure, Read, Result},
    wire::{Caveats, DoneBody, DoneResult, InboxResult, Lack, SearchResult, Searched},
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum InboxOrder {
    Urgency,
    /// The site's own, which needs no times.
    Latest,
}

pub struct InboxQuery {
    pub limit: Option<usize>,
    pub offset: Option<usize>,
    pub filter: InboxFilter,
    pub order: InboxOrder,
    pub listing_id: Option<ListingId>,
    pub archived: bool,
}

impl Reads {
    pub async fn inbox(
        &self,
        reader @ Reader { account, .. }: &Reader,
        query: &InboxQuery,
        screenshot: bool,
    ) -> Result<Read<InboxResult>> {
        let (depth, view) = (query.depth()?, &query.view());
        let whole = if view.archived { List::Archive } else { List::Inbox };
        let list = if view.unread || view.listing.is_some() { List::Filtered } else { whole };
        let stored = async {
            let Some(Read { value, read_at, caveats, screenshots }) =
                self.memory.inbox(account, whole).await?
            else {
                return Ok(None);
            };
            // The site's own filters search the whole list.
            let reading = value.reading(if list == List::Filtered { usize::MAX } else { depth });
            Ok(reading.map(|value| Read { value, read_at, caveats, screenshots }))
        };
        if let Some(stored) = reader.accept(screenshot, stored).await? {
            return Ok(stored.map_noting(|reading, caveats| query.arrange(reading, depth, caveats)));
        }
        let read = self.sessions.read(account, Purpose::Read, screenshot, |session, visit| {
            Box::pin(async move {
                let reading = InboxPage::filtered(visit, view).await?.read(depth).await?;
                let warnings =
                    session.warnings(reading.viewer.as_ref(), reading.disagreements.clone()).await?;
                Ok((reading, warnings))
            })
        });
        let read = async {
            let mut read = read.await?;
            note_lacks(&read.value, depth, &mut read.caveats);
            self.memory.see_rows(account, list, &mut read).await;
            Ok::<_, Failure>(read)
        };
        let key = format!("{} {view:?} {depth} {screenshot}", account.name);
        Ok(self
            .sharing
            .share(key, read)
            .await?
            .map_noting(|reading, caveats| query.arrange(reading, depth, caveats)))
    }

    /// Looks through what is stored, and loads no page.
    pub async fn search(
        &self,
        Reader { account, .. }: &Reader,
        words: &str,
        query: &InboxQuery,
    ) -> Result<Read<SearchResult>> {
        query.depth()?;
        if query.filter != InboxFilter::All || query.archived || query.offset.is_some() {
            return Err(Failure::new(
                Code::InvalidRequest,
                "a search is narrowed only by `listing_id` and `limit`",
            ));
        }
        let found = self
            .memory
            .search(account, words, query.listing_id.as_ref(), query.limit.unwrap_or(DEFAULT_LIMIT))
            .await?;
        let (Searched { threads, of, inbox_has_more }, mut caveats) = (found.searched, Caveats::default());
        if threads < of || inbox_has_more {
            let more = if inbox_has_more { ", and the inbox may hold more" } else { "" };
            caveats.lack(
                Lack::Messages,
                format!("only {threads} of the {of} known threads have been read in full{more}"),
            );
        }
        Ok(Read::new(found, caveats))
    }

    /// "No reply needed", until the guest writes again. The site is not told.
    pub async fn settle(
        &self,
        reader @ Reader { caller, account, .. }: &Reader,
        body: DoneBody,
    ) -> Result<DoneResult> {
        caller.require_any(&[Scope::Propose, Scope::Approve])?;
        if self.memory.thread(account, &body.thread_id).await?.is_none() {
            self.thread(reader, &ThreadQuery::latest(body.thread_id.clone()), false).await?;
        }
        Ok(DoneResult {
            thread: self.memory.settle(account, &body.thread_id, !body.undo, body.last_at).await?,
        })
    }
}

impl InboxQuery {
    /// The latest rows in the site's order. With `None`, all of them are read.
    pub fn latest(limit: Option<usize>) -> Self {
        let offset = limit.is_none().then_some(0);
        Self {
            limit,
            offset,
            filter: InboxFilter::All,
            order: InboxOrder::Latest,
            listing_id: None,
            archived: false,
        }
    }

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

    fn arrange(&self, reading: Reading<Inbox>, depth: usize, caveats: &mut Caveats) -> InboxResult {
        let (mut threads, is_whole) = (reading.value.threads, reading.value.has_more == Some(false));
        let loaded = threads.len();
        threads.retain(|thread| self.admits(thread));
        if self.order == InboxOrder::Urgency {
            prioritise(&mut threads);
        }
        let start = self.offset.unwrap_or(0);
        let end = start + self.limit.unwrap_or(DEFAULT_LIMIT);
        let is_cut = threads.len() > end;
        if !is_whole
            && loaded >= depth
            && (self.order == InboxOrder::Urgency || self.filter == InboxFilter::AwaitingReply)
        {
            let further = if depth < GREATEST_DEPTH {
                "`offset=0` goes further"
            } else {
                "narrow the list by `listing_id`"
            };
            let why = format!(
                "only the latest {loaded} threads were searched, so a guest further down may be waiting; {further}"
            );
            caveats.lack(Lack::Threads, why);
        }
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

/// Where the list broke off, and what the page's rows leave blank where they stand in for its responses.
fn note_lacks(reading: &Reading<Inbox>, depth: usize, caveats: &mut Caveats) {
    let threads = &reading.value.threads;
    let (all, is_drawn) = (threads.len(), reading.source == Source::Dom);
    let count =
        |is_blank: &dyn Fn(&ThreadSummary) -> bool| threads.iter().filter(|row| is_blank(row)).count();
    let undated = count(&|row| row.at.is_none() && (is_drawn || row.last.is_some()));
    let unsigned = count(&|row| is_drawn && row.last.is_none() && !row.unread);
    if is_drawn && all > 0 {
        caveats
            .lack(Lack::Fields, "only the inbox's rows could be read, which name no listing or reservation");
    }
    if undated > 0 {
        caveats.lack(
            Lack::Times,
            format!("no time is shown for {undated} of {all} threads, so they keep the site's order"),
        );
    }
    if unsigned > 0 {
        let why = format!(
            "who wrote last is not shown for {unsigned} of {all} threads, so a guest there may be waiting"
        );
        caveats.lack(Lack::Senders, why);
    }
    if reading.value.has_more != Some(false) && all < depth {
        let cause = reading.unread.as_ref().map(|why| format!(" ({why})")).unwrap_or_default();
        let why = format!(
            "the list stopped after its latest {all} threads{cause}, so a guest further down may be waiting"
        );
        caveats.lack_gravely(Lack::Threads, why);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Reads `loaded` answered threads.
    fn caveats(filter: InboxFilter, order: InboxOrder, loaded: usize, has_more: bool) -> (Vec<Lack>, bool) {
        let thread = |id: usize| {
            let row = json!({ "thread_id": (id + 1).to_string(), "last": "outbound", "at": "2030-02-01T10:00:00Z", "unread": false });
            serde_json::from_value(row).unwrap()
        };
        let value =
            Inbox { viewer: None, threads: (0..loaded).map(thread).collect(), has_more: Some(has_more) };
        let reading = Reading {
            value,
            source: Source::Responses,
            viewer: None,
            disagreements: Vec::new(),
            unread: None,
            dom: None,
        };
        let query =
            InboxQuery { limit: None, offset: None, filter, order, listing_id: None, archived: false };
        let mut caveats = Caveats::default();
        note_lacks(&reading, LEAST_DEPTH, &mut caveats);
        query.arrange(reading, LEAST_DEPTH, &mut caveats);
        (caveats.partial, caveats.human_action_needed)
    }

    #[test]
    fn a_search_that_ends_early_says_so_and_needs_a_person_only_if_the_list_broke_off() {
        for (filter, order) in [
            (InboxFilter::All, InboxOrder::Urgency),
            (InboxFilter::Archived, InboxOrder::Urgency),
            (InboxFilter::AwaitingReply, InboxOrder::Urgency),
            (InboxFilter::AwaitingReply, InboxOrder::Latest),
        ] {
            assert_eq!(caveats(filter, order, LEAST_DEPTH, false), (vec![], false));
            assert_eq!(caveats(filter, order, LEAST_DEPTH, true), (vec![Lack::Threads], false));
            assert_eq!(caveats(filter, order, 15, true), (vec![Lack::Threads], true));
        }
        assert_eq!(caveats(InboxFilter::All, InboxOrder::Latest, LEAST_DEPTH, true), (vec![], false));
    }
}
