//! The inbox's rows and their order, and each thread as it was last read.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};

use super::{Look, Memory};
use crate::{
    domain::{
        Account, Code, Direction, Inbox, KnownThread, Operation, Source, Thread, ThreadId, ThreadSummary,
        scheduled_messages, search_words,
    },
    pages::Reading,
    runtime::{Failure, Read, Result},
    store::{KnownText, Said},
};

/// The most messages of a thread that are kept for showing. All are kept for searching.
const MOST_SHOWN: usize = 500;

/// A reaction lifts an old thread without changing its last message, so one unchanged row proves nothing.
const WITNESSES: usize = 3;

/// What a reading of rows was of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum List {
    Inbox,
    /// Only its top, as the watcher reads it.
    Glance,
    Archive,
    /// The site left rows out, so it says nothing of those that it lacks.
    Filtered,
}

#[derive(Clone, Serialize, Deserialize)]
struct Order {
    ids: Vec<ThreadId>,
    /// How many rows the last reading had, and whether those were all. A glance is no such reading.
    rows_read: usize,
    was_whole: bool,
    /// When `ids` was last read to its end. `None` if rows may be missing from it.
    whole_at: Option<DateTime<Utc>>,
    glanced_at: DateTime<Utc>,
    source: Source,
}

pub struct StoredInbox {
    /// In the site's order.
    pub threads: Vec<KnownThread>,
    pub whole_at: Option<DateTime<Utc>>,
    /// When its top was last read.
    pub glanced_at: DateTime<Utc>,
    rows_read: usize,
    was_whole: bool,
    source: Source,
}

impl StoredInbox {
    /// As the last reading, unless that had fewer than `depth` rows.
    pub fn reading(self, depth: usize) -> Option<Reading<Inbox>> {
        let fresh = if self.was_whole { usize::MAX } else { self.rows_read };
        let threads = self.threads.into_iter().take(fresh).map(|known| known.row).collect();
        (fresh >= depth)
            .then(|| stored(Inbox { viewer: None, threads, has_more: Some(!self.was_whole) }, self.source))
    }
}

fn stored<T>(value: T, source: Source) -> Reading<T> {
    Reading { value, source, viewer: None, disagreements: Vec::new(), unread: None, dom: None }
}

impl List {
    fn subject(self) -> &'static str {
        if self == Self::Archive { "archive" } else { "inbox" }
    }
}

impl Memory {
    /// Also gives each row what only the memory knows: since when its guest waits, and whether a reply is needed.
    pub async fn see_rows(&self, account: &Account, list: List, read: &mut Read<Reading<Inbox>>) {
        for row in read.value.value.threads.iter_mut().filter(|row| row.awaits_reply()) {
            row.waiting_since = row.at;
        }
        self.remember(&account.name, self.keep_rows(account, list, read)).await;
    }

    async fn keep_rows(&self, account: &Account, list: List, read: &mut Read<Reading<Inbox>>) -> Result<()> {
        let (mut known, oldest) = (self.threads(account).await?, self.settings.retention.oldest_reading());
        let old = self.look::<Order>(account, list.subject()).await?;
        let is_in_turn =
            list != List::Filtered && old.as_ref().is_none_or(|old| old.value.glanced_at <= read.read_at);
        let order = is_in_turn.then(|| order(list, read, old, &known));
        let (mut changed, mut old_names, mut names) = (Vec::new(), Vec::new(), Vec::new());
        let has_schedules = self.store.has_scheduled_replies().await?;
        for row in read.value.value.threads.iter_mut().filter(|row| row.hosting) {
            let before =
                known.remove(&row.thread_id).unwrap_or_else(|| KnownThread::new(row.thread_id.clone()));
            let mut now = before.clone();
            now.see_row(row, read.read_at);
            if has_schedules && now.row.last == Some(Direction::Outbound) && now.row.at != before.row.at {
                let replies = self.store.replies_to(&account.site.key(), &row.thread_id).await?;
                let last = replies.iter().max_by_key(|reply| reply.attempted_at());
                last.inspect(|last| now.see_scheduled(last));
            }
            now.forget_words_before(oldest);
            // A reply of ours that was proven meanwhile is left for the next reading to show.
            if now.row.awaits_reply() || now.row.no_reply_needed {
                row.no_reply_needed = now.row.no_reply_needed;
                row.waiting_since = now
                    .row
                    .waiting_since
                    .filter(|_| now.ends_in_a_scheduled || row.last != Some(Direction::Outbound));
            }
            if now.row.guest != before.row.guest {
                old_names.extend(before.row.guest.is_some().then(|| name_of(&before.row)));
                names.push(name_of(&now.row));
            }
            changed.extend((now != before).then_some(now));
        }
        let Some(mut transaction) = self.store.begin_remembering(&account.name).await? else { return Ok(()) };
        transaction.put_threads(&account.name, &changed).await?;
        transaction.replace_texts(&account.name, &old_names, &names).await?;
        if let Some(order) = order {
            order.put(&mut transaction, account, list.subject()).await?;
        }
        Ok(transaction.commit().await?)
    }

    pub async fn see_thread(&self, account: &Account, id: &ThreadId, read: &Read<Reading<Thread>>) {
        self.remember(&account.name, self.keep_thread(account, id, read)).await;
    }

    async fn keep_thread(
        &self,
        account: &Account,
        id: &ThreadId,
        read: &Read<Reading<Thread>>,
    ) -> Result<()> {
        let (thread, name, oldest) =
            (&read.value.value, &account.name, self.settings.retention.oldest_reading());
        let is_outdated = self.conversation(account, id).await?.is_some_and(|old| old.read_at > read.read_at);
        let mut known = self.thread(account, id).await?.unwrap_or_else(|| KnownThread::new(id.clone()));
        let texts = self.store.texts_of(name, id).await?.into_iter();
        let mut texts = BTreeMap::from_iter(
            texts.map(|text| (text.said.as_ref().map(|said| said.message_id.clone()), text)),
        );
        let overlaps =
            thread.messages.iter().any(|message| message.id.is_some() && texts.contains_key(&message.id));
        let scheduled = scheduled_messages(&self.store.replies_to(&account.site.key(), id).await?);
        known.see_thread(thread, &scheduled, overlaps, read.read_at);
        known.forget_words_before(oldest);

        // With the name among its words, "maria parking" finds Maria's question.
        let guest = known.row.guest.clone().unwrap_or_default();
        let messages = thread.messages.iter().filter(|message| message.id.is_some()).map(|message| {
            let said = message.id.clone().zip(message.text.clone()).map(|(message_id, text)| Said {
                message_id,
                at: message.at.unwrap_or(read.read_at),
                direction: message.direction,
                text: Vec::from_iter([text].into_iter().chain(message.details.translated_text.clone()))
                    .join("\n"),
            });
            let text = said.filter(|said| said.at >= oldest).map(|said| KnownText {
                thread_id: id.clone(),
                words: search_words(&format!("{guest} {}", said.text)).join(" "),
                said: Some(said),
            });
            (message.id.clone(), text)
        });
        let (mut old, mut new) = (Vec::new(), Vec::new());
        for (key, text) in messages.chain([(None, Some(name_of(&known.row)))]) {
            let before = texts.remove(&key);
            if before != text {
                old.extend(before);
                new.extend(text);
            }
        }

        let Some(mut transaction) = self.store.begin_remembering(name).await? else { return Ok(()) };
        transaction.put_threads(name, &[known]).await?;
        transaction.replace_texts(name, &old, &new).await?;
        if !is_outdated {
            let mut shown = thread.clone();
            shown.keep_latest(MOST_SHOWN);
            let since = shown.messages.iter().find_map(|message| message.at);
            let look = Look::of(read, (shown, read.value.source));
            transaction.put_look(name, &format!("thread {id}"), (read.read_at, since), &look).await?;
        }
        Ok(transaction.commit().await?)
    }

    pub(super) async fn see_reply(
        &self,
        account: &Account,
        operation: &Operation,
        at: DateTime<Utc>,
    ) -> Result<()> {
        let Some(reply) = operation.reply() else { return Ok(()) };
        let Some(mut known) = self.thread(account, &reply.thread_id).await? else { return Ok(()) };
        known.see_reply(reply.text.as_str(), at);
        known.see_scheduled(operation);
        self.put_thread(account, known).await
    }

    /// Says, or takes back, that a thread needs no reply. `last_at` is the time of the last message that was read.
    pub async fn settle(
        &self,
        account: &Account,
        id: &ThreadId,
        is_settled: bool,
        last_at: Option<DateTime<Utc>>,
    ) -> Result<ThreadSummary> {
        let _alone = self.alone(&account.name).await;
        let unknown = || Failure::new(Code::NotFound, "this thread has not been read");
        let mut known = self.thread(account, id).await?.ok_or_else(unknown)?;
        if is_settled && last_at.is_some() && known.row.at > last_at && known.row.awaits_reply() {
            return Err(Failure::new(
                Code::BasisChanged,
                "the guest has written since; read the thread again",
            ));
        }
        known.settle(is_settled);
        self.put_thread(account, known.clone()).await.map(|()| known.row)
    }

    /// So that a thread which cannot be read is not tried again unasked on this day.
    pub async fn note_failure(&self, account: &Account, id: &ThreadId, today: NaiveDate) {
        let keep = async {
            let Some(mut known) = self.thread(account, id).await? else { return Ok(()) };
            known.failed_on = Some(today);
            self.put_thread(account, known).await
        };
        self.remember(&account.name, keep).await;
    }

    async fn put_thread(&self, account: &Account, known: KnownThread) -> Result<()> {
        let Some(mut transaction) = self.store.begin_remembering(&account.name).await? else { return Ok(()) };
        transaction.put_threads(&account.name, &[known]).await?;
        Ok(transaction.commit().await?)
    }

    pub async fn inbox(&self, account: &Account, list: List) -> Result<Option<Read<StoredInbox>>> {
        let Some(order) = self.look::<Order>(account, list.subject()).await? else { return Ok(None) };
        let mut known = self.threads(account).await?;
        let belongs = |known: &KnownThread| {
            known.row.archived.is_none_or(|archived| archived == (list == List::Archive))
        };
        Ok(Some(order.map(|Order { ids, rows_read, was_whole, whole_at, glanced_at, source }| {
            let threads = ids.iter().filter_map(|id| known.remove(id)).filter(belongs).collect();
            StoredInbox { threads, whole_at, glanced_at, rows_read, was_whole, source }
        })))
    }

    pub(super) async fn has_the_whole_inbox(&self, account: &Account) -> Result<bool> {
        Ok(self
            .look::<Order>(account, List::Inbox.subject())
            .await?
            .is_some_and(|order| order.value.whole_at.is_some()))
    }

    pub(super) async fn threads(&self, account: &Account) -> Result<BTreeMap<ThreadId, KnownThread>> {
        let all = self.store.known_threads(&account.name).await?;
        Ok(all.into_iter().map(|known| (known.row.thread_id.clone(), known)).collect())
    }

    pub async fn thread(&self, account: &Account, id: &ThreadId) -> Result<Option<KnownThread>> {
        Ok(self.store.known_thread(&account.name, id).await?)
    }

    /// The thread that a reservation's card was seen in.
    pub async fn thread_of(&self, account: &Account, code: &str) -> Result<Option<ThreadId>> {
        let mut all = self.threads(account).await?.into_iter();
        Ok(all.find(|(_, known)| known.row.reservation_id.as_deref() == Some(code)).map(|(id, _)| id))
    }

    pub async fn conversation(
        &self,
        account: &Account,
        id: &ThreadId,
    ) -> Result<Option<Read<Reading<Thread>>>> {
        let look = self.look(account, &format!("thread {id}")).await?;
        Ok(look.map(|look| look.map(|(thread, source)| stored(thread, source))))
    }
}

fn name_of(row: &ThreadSummary) -> KnownText {
    let words = search_words(row.guest.as_deref().unwrap_or_default()).join(" ");
    KnownText { thread_id: row.thread_id.clone(), words, said: None }
}

/// The rows that were read, and then the older ones that were known. One that should have been among the first has left the list.
fn order(
    list: List,
    read: &Read<Reading<Inbox>>,
    old: Option<Read<Order>>,
    known: &BTreeMap<ThreadId, KnownThread>,
) -> Look<Order> {
    let Reading { value: Inbox { threads, has_more, .. }, source, .. } = &read.value;
    let mut ids = Vec::from_iter(threads.iter().filter(|row| row.hosting).map(|row| row.thread_id.clone()));
    let is_whole = *has_more == Some(false);
    let mut whole_at = is_whole.then_some(read.read_at);
    if let Some(old) = old.as_ref().filter(|_| !is_whole) {
        let places = BTreeMap::from_iter(old.value.ids.iter().zip(0_usize..));
        let place_if_unchanged = |row: &ThreadSummary| {
            places
                .get(&row.thread_id)
                .copied()
                .filter(|_| known.get(&row.thread_id).is_some_and(|known| row.at <= known.row.at))
        };
        let mut unchanged = Vec::from_iter(threads.iter().filter_map(place_if_unchanged));
        unchanged.sort_unstable();
        let (passed, seen) = (
            unchanged.iter().nth_back(WITNESSES - 1).copied().unwrap_or(0),
            BTreeSet::from_iter(ids.clone()),
        );
        ids.extend(old.value.ids[passed..].iter().filter(|id| !seen.contains(id)).cloned());
        // Otherwise rows that neither has may lie between the two.
        let joins = unchanged.len() >= WITNESSES && threads.last().and_then(place_if_unchanged).is_some();
        whole_at = old.value.whole_at.filter(|_| joins);
    }
    let order = Order {
        ids,
        rows_read: threads.len(),
        was_whole: is_whole,
        whole_at,
        glanced_at: read.read_at,
        source: *source,
    };
    match old.filter(|_| list == List::Glance && !is_whole) {
        Some(old) => {
            let Order { rows_read, was_whole, source, .. } = old.value;
            Look::of(&old, Order { rows_read, was_whole: was_whole && whole_at.is_some(), source, ..order })
        }
        None => Look::of(read, order),
    }
}
