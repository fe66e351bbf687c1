//! What is remembered of a thread, from the inbox's rows and from the thread itself. This is a stored record.

use chrono::{DateTime, NaiveDate, SubsecRound, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use crate::domain::{
    Baseline, Direction, Message, MessageId, MessageKind, Operation, Thread, ThreadId, ThreadSummary, Trip,
};

const SNIPPET_CHARS: usize = 200;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct KnownThread {
    pub row: ThreadSummary,
    pub trip: Trip,
    /// The last day on which the site showed it.
    pub seen_on: NaiveDate,
    /// When the reading began that gave the row its last message. One that began earlier knows less.
    changed_at: DateTime<Utc>,
    /// Its messages have been read, and nothing newer has been heard of.
    pub is_current: bool,
    /// They have been read back to the first.
    pub is_whole: bool,
    /// The last day on which it could not be read unasked.
    pub failed_on: Option<NaiveDate>,
    /// No message up to this time needs a reply.
    settled_until: Option<DateTime<Utc>>,
    /// Its last message is a scheduled one, which answers nobody.
    #[serde(default)]
    pub ends_in_a_scheduled: bool,
}

impl KnownThread {
    pub fn new(id: ThreadId) -> Self {
        Self {
            row: ThreadSummary::new(id),
            trip: Trip::default(),
            seen_on: NaiveDate::default(),
            changed_at: DateTime::default(),
            is_current: false,
            is_whole: false,
            failed_on: None,
            settled_until: None,
            ends_in_a_scheduled: false,
        }
    }

    /// Whether a search looks through all of its messages.
    pub fn is_covered(&self) -> bool {
        self.is_whole && self.is_current
    }

    /// What a row leaves blank stays as it was known.
    pub fn see_row(&mut self, row: &ThreadSummary, read_at: DateTime<Utc>) {
        if read_at < self.changed_at {
            return;
        }
        let (old, row) = (self.row.clone(), row.clone());
        let is_news =
            row.at > old.at || old.snippet.is_some() && row.snippet.is_some() && row.snippet != old.snippet;
        let asks_anew = is_news && (row.request || row.last != Some(Direction::System));
        // A notice from the site answers no guest, though it may be the answer to a request.
        let is_behind_a_notice =
            row.last == Some(Direction::System) && old.waiting_since.is_some() && !(old.request && is_news);
        self.ends_in_a_scheduled &= !is_news;
        let is_behind_a_notice =
            is_behind_a_notice || self.ends_in_a_scheduled && old.waiting_since.is_some();
        let waited_since = old.waiting_since;
        self.row = ThreadSummary {
            guest: row.guest.or(old.guest),
            reservation_id: row.reservation_id.or(old.reservation_id),
            listing_id: row.listing_id.or(old.listing_id),
            archived: row.archived.or(old.archived),
            last: if is_news { row.last } else { row.last.or(old.last) },
            at: if is_news { row.at } else { old.at },
            no_reply_needed: old.no_reply_needed && !asks_anew,
            ..row
        };
        if is_news {
            (self.is_current, self.failed_on, self.changed_at) = (false, None, read_at);
        }
        self.seen_on = read_at.date_naive();
        self.wait_since(waited_since.or(self.row.at), is_behind_a_notice);
    }

    /// `overlaps` tells whether one of its messages had been read before, so that none can be missing between.
    /// The `scheduled` messages are ours, and answer nobody.
    pub fn see_thread(
        &mut self,
        thread: &Thread,
        scheduled: &[MessageId],
        overlaps: bool,
        read_at: DateTime<Utc>,
    ) {
        let row = &mut self.row;
        row.guest = thread.guest.clone().or(row.guest.take());
        row.listing_id = thread.listing_id.clone().or(row.listing_id.take());
        row.reservation_id = thread.reservation_id.clone().or(row.reservation_id.take());
        if thread.trip != Trip::default() {
            self.trip = thread.trip;
        }
        (self.seen_on, self.is_whole) =
            (read_at.date_naive(), !thread.has_older || self.is_whole && overlaps);
        // A thread can lag behind its row. The time of a reply of ours is by our own clock.
        let shows_the_last = |message: &Message| {
            message.at.is_none()
                || message.at >= row.at
                || message.text.as_deref().map(snippet) == row.snippet
        };
        if read_at < self.changed_at
            || row.at.is_some() && !thread.messages.iter().rev().take(3).any(shows_the_last)
        {
            return;
        }
        self.is_current = true;
        // Of the cards only a request asks anything, and only until the next card.
        let last_card = thread.messages.iter().rfind(|message| message.kind == MessageKind::Card);
        let counts = |message: &&Message| {
            message.kind != MessageKind::Card || message.details.request && Some(*message) == last_card
        };
        let mut said = Vec::from_iter(thread.messages.iter().filter(counts));
        let is_scheduled = |message: &&Message| message.id.as_ref().is_some_and(|id| scheduled.contains(id));
        self.ends_in_a_scheduled = said.last().is_some_and(is_scheduled);
        if let Some(last) = said.last().filter(|last| last.at >= row.at) {
            if last.at > row.at {
                (row.at, row.snippet, row.no_reply_needed) =
                    (last.at, last.text.as_deref().map(snippet), false);
                self.changed_at = read_at;
            }
            (row.last, row.request) = (Some(last.direction), last.details.request);
        }
        said.retain(|message| !is_scheduled(message));
        let is_open =
            |message: &&&Message| message.direction != Direction::Outbound && message.at > self.settled_until;
        let unanswered = Vec::from_iter(said.iter().rev().take_while(is_open));
        let first = unanswered.last().and_then(|first| first.at);
        let may_be_earlier = row.waiting_since.filter(|_| thread.has_older && unanswered.len() == said.len());
        let since = [first, may_be_earlier, row.at].into_iter().flatten().min();
        self.wait_since(since, !unanswered.is_empty());
    }

    /// A reply of ours, pressed `at`, has been seen in the thread.
    pub fn see_reply(&mut self, text: &str, at: DateTime<Utc>) {
        let row = &mut self.row;
        if row.at <= Some(at) {
            (row.last, row.at, row.snippet) =
                (Some(Direction::Outbound), Some(at.trunc_subsecs(0)), Some(snippet(text)));
            (row.request, row.no_reply_needed, row.waiting_since) = (false, false, None);
            (self.is_current, self.changed_at, self.ends_in_a_scheduled) = (false, at, false);
        }
    }

    /// If the row's last message is this scheduled reply, a guest who waited at its press waits on.
    pub fn see_scheduled(&mut self, operation: &Operation) {
        let (Some(reply), Some(press)) = (operation.reply(), operation.presses.first()) else { return };
        let Some(Baseline::Thread { unanswered, .. }) =
            press.baseline.as_ref().filter(|_| reply.occasion.is_some())
        else {
            return;
        };
        // A row may cut its last message short, or put a name before it.
        let start: String = snippet(reply.text.as_str()).chars().take(20).collect();
        let is_it = self.row.last == Some(Direction::Outbound)
            && self.row.snippet.as_ref().is_none_or(|shown| shown.contains(&start))
            && self
                .row
                .at
                .zip(press.attempted_at)
                .is_none_or(|(shown, at)| (shown - at).abs() < TimeDelta::minutes(5));
        if is_it && !self.row.no_reply_needed {
            self.ends_in_a_scheduled = true;
            self.row.waiting_since =
                unanswered.iter().copied().filter(|at| Some(*at) > self.settled_until).min();
        }
    }

    /// Says, or takes back, that the thread needs no reply.
    pub fn settle(&mut self, is_settled: bool) {
        (self.row.no_reply_needed, self.settled_until) = (is_settled, self.row.at.filter(|_| is_settled));
        // Only the messages tell since when the guest has waited.
        self.is_current &= is_settled;
        self.wait_since(self.row.waiting_since.or(self.row.at), false);
    }

    /// Drops the words of a last message that is older than `oldest`.
    pub fn forget_words_before(&mut self, oldest: DateTime<Utc>) {
        if self.row.at.is_some_and(|at| at < oldest) {
            self.row.snippet = None;
        }
    }

    /// `is_unanswered` if the guest waits although the last message is not theirs.
    fn wait_since(&mut self, since: Option<DateTime<Utc>>, is_unanswered: bool) {
        self.row.waiting_since = None;
        self.row.waiting_since =
            since.filter(|_| self.row.awaits_reply() || is_unanswered && !self.row.no_reply_needed);
    }
}

/// As the inbox's responses give it.
fn snippet(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ").chars().take(SNIPPET_CHARS).collect()
}

#[cfg(test)]
mod tests {
    use super::{Direction::*, *};
    use crate::domain::MessageDetails;

    fn at(minute: i64) -> DateTime<Utc> {
        DateTime::from_timestamp(60 * minute, 0).unwrap()
    }

    fn row(last: Direction, minute: i64) -> ThreadSummary {
        let (last, at, snippet) = (Some(last), Some(at(minute)), Some(format!("Said at {minute}")));
        ThreadSummary { last, at, snippet, ..ThreadSummary::new("1".parse().unwrap()) }
    }

    fn thread(said: &[(Direction, i64)]) -> Thread {
        let message = |&(direction, minute): &(Direction, i64)| Message {
            id: minute.to_string().parse().ok(),
            kind: if direction == System { MessageKind::Card } else { MessageKind::Text },
            direction,
            sender: None,
            sender_id: None,
            at: Some(at(minute)),
            text: Some(format!("Said at {minute}")),
            details: MessageDetails::default(),
        };
        Thread { messages: said.iter().map(message).collect(), ..Thread::default() }
    }

    fn waiting_since(minute: i64) -> KnownThread {
        let mut known = KnownThread::new("1".parse().unwrap());
        known.see_row(&row(Inbound, minute), at(minute));
        known
    }

    #[test]
    fn a_guest_who_chases_has_waited_since_the_first_unanswered_message() {
        let mut known = waiting_since(10);
        known.see_row(&row(Inbound, 20), at(21));
        assert_eq!((known.row.waiting_since, known.is_current), (Some(at(10)), false));
        known.see_thread(
            &thread(&[(Outbound, 1), (Inbound, 5), (Inbound, 10), (Inbound, 20), (System, 22)]),
            &[],
            false,
            at(23),
        );
        assert_eq!((known.row.waiting_since, known.is_covered()), (Some(at(5)), true));

        // The host answered in Airbnb's app between two looks.
        known.see_row(&row(Inbound, 40), at(41));
        known.see_thread(&thread(&[(Inbound, 20), (Outbound, 30), (Inbound, 40)]), &[], true, at(42));
        assert_eq!(known.row.waiting_since, Some(at(40)));
    }

    #[test]
    fn a_notice_answers_no_guest_and_a_thread_that_lags_behind_its_row_is_not_current() {
        let mut known = waiting_since(10);
        known.see_row(&row(System, 11), at(12));
        assert_eq!(known.row.waiting_since, Some(at(10)));
        known.see_thread(&thread(&[(Outbound, 1)]), &[], false, at(13));
        assert!(known.row.awaits_reply() && !known.is_current);
        known.see_thread(&thread(&[(Inbound, 9), (Outbound, 10), (System, 11)]), &[], false, at(14));
        assert!(!known.row.awaits_reply() && known.is_current);

        let mut asked = KnownThread::new("1".parse().unwrap());
        asked.see_row(&ThreadSummary { request: true, ..row(System, 20) }, at(21));
        asked.see_row(&row(System, 22), at(23));
        assert!(!asked.row.awaits_reply());
    }

    #[test]
    fn no_reply_is_needed_only_until_the_guest_writes_again() {
        let mut known = waiting_since(10);
        known.settle(true);
        known.see_row(&row(Inbound, 10), at(11));
        known.see_thread(&thread(&[(Inbound, 10)]), &[], false, at(12));
        assert!(!known.row.awaits_reply() && known.row.waiting_since.is_none());

        let (mut by_thread, mut in_the_same_second, mut by_request) =
            (known.clone(), known.clone(), known.clone());
        by_thread.see_thread(&thread(&[(Inbound, 10), (Inbound, 20)]), &[], true, at(21));
        assert_eq!(by_thread.row.waiting_since, Some(at(20)));
        in_the_same_second
            .see_row(&ThreadSummary { snippet: Some("And".into()), ..row(Inbound, 10) }, at(13));
        by_request.see_row(&ThreadSummary { request: true, ..row(System, 20) }, at(21));
        assert!(in_the_same_second.row.awaits_reply() && by_request.row.awaits_reply());
    }

    #[test]
    fn a_reply_ends_the_wait_unless_the_guest_has_written_since_and_no_older_reading_undoes_it() {
        let mut known = waiting_since(10);
        known.see_reply("Yes", at(5));
        assert!(known.row.awaits_reply());
        known.see_reply("Yes", at(15));
        known.see_row(&row(Inbound, 10), at(14));
        assert!(!known.row.awaits_reply());
    }
}
