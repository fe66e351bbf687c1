//! What the watcher remembers of an inbox, and what is new against that. This is a stored record.

use std::collections::BTreeMap;

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::domain::{Message, MessageId, Thread, ThreadId, ThreadSummary};

/// At pauses that double from a minute: for about 17 hours.
const MOST_TRIES: u32 = 10;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct InboxMarks {
    /// The time of the latest message that any row has shown. `None` before the first look.
    pub newest: Option<DateTime<Utc>>,
    threads: BTreeMap<ThreadId, ThreadMark>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ThreadMark {
    /// Of its row when it was last seen. Times have only seconds, so the snippet counts too.
    digest: String,
    /// Everything up to this message has been told, or without it everything up to this time.
    told: Option<MessageId>,
    told_until: DateTime<Utc>,
    /// Set while the thread has yet to be read, even if its row goes out of view.
    due: Option<Due>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Due {
    row_at: DateTime<Utc>,
    tries: u32,
    not_before: DateTime<Utc>,
}

fn digest(row: &ThreadSummary) -> String {
    hex::encode(&Sha256::digest(json!([row.at, row.last, row.snippet]).to_string())[..8])
}

impl InboxMarks {
    /// Takes in a look at the inbox, and returns the threads to read now, oldest first.
    pub fn look(&mut self, rows: &[ThreadSummary], now: DateTime<Utc>) -> Vec<(ThreadId, ThreadMark)> {
        self.threads.retain(|id, mark| mark.due.is_some() || rows.iter().any(|row| row.thread_id == *id));
        for row in rows.iter().filter(|row| row.hosting) {
            let at = row.at.unwrap_or_default();
            let mark = self.threads.entry(row.thread_id.clone()).or_insert_with(|| {
                let (digest, told_until) = match self.newest {
                    // Had that second's message been there at the last look, its row would be known.
                    Some(newest) if at >= newest => (String::new(), newest - TimeDelta::seconds(1)),
                    _ => (digest(row), at),
                };
                ThreadMark { digest, told: None, told_until, due: None }
            });
            if mark.digest != digest(row) {
                (mark.digest, mark.due) = (digest(row), Some(Due { row_at: at, tries: 0, not_before: now }));
            }
        }
        let times = rows.iter().map(|row| row.at).chain([self.newest, Some(DateTime::UNIX_EPOCH)]);
        self.newest = times.max().flatten();
        let mut due = Vec::from_iter(self.threads.clone());
        due.retain(|(_, mark)| mark.due.as_ref().is_some_and(|due| due.not_before <= now));
        due.sort_by_key(|(_, mark)| mark.due.as_ref().map(|due| due.row_at));
        due
    }

    /// Notes that all of the thread has been told, or with `None` that it could not be read.
    pub fn tell(&mut self, id: &ThreadId, thread: Option<&Thread>, now: DateTime<Utc>) {
        let Some(mark) = self.threads.get_mut(id) else { return };
        if let Some(last) = thread.and_then(|thread| thread.messages.last()) {
            (mark.told, mark.told_until) =
                (last.id.clone(), mark.told_until.max(last.at.unwrap_or_default()));
        }
        // A thread can lag behind its row, and must then be read again too.
        mark.due.take_if(|due| thread.is_some() && mark.told_until >= due.row_at || due.tries >= MOST_TRIES);
        if let Some(due) = &mut mark.due {
            (due.not_before, due.tries) = (now + TimeDelta::minutes(1 << due.tries), due.tries + 1);
        }
    }
}

impl ThreadMark {
    /// The messages that have not been told. All of them, if the thread has not been read far enough back.
    pub fn news<'a>(&self, thread: &'a Thread) -> &'a [Message] {
        let messages = &thread.messages;
        let by_id = messages.iter().rposition(|message| message.id.is_some() && message.id == self.told);
        let by_time =
            || messages.iter().rposition(|message| message.at.is_some_and(|at| at <= self.told_until));
        &messages[by_id.or_else(by_time).map_or(0, |last| last + 1)..]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::{Direction, MessageDetails, MessageKind};

    fn row(id: &str, at: i64, snippet: &str) -> ThreadSummary {
        ThreadSummary {
            last: Some(Direction::Inbound),
            at: DateTime::from_timestamp(at, 0),
            snippet: Some(snippet.into()),
            ..ThreadSummary::new(id.parse().unwrap())
        }
    }

    /// A message at each of these times, numbered from 1.
    fn thread(times: &[i64]) -> Thread {
        let message = |(at, id): (&i64, u8)| Message {
            id: id.to_string().parse().ok(),
            kind: MessageKind::Text,
            direction: Direction::Inbound,
            sender: None,
            sender_id: None,
            at: DateTime::from_timestamp(*at, 0),
            text: None,
            details: MessageDetails::default(),
        };
        Thread { messages: times.iter().zip(1..).map(message).collect(), ..Thread::default() }
    }

    #[test]
    fn each_message_after_the_first_look_is_news_once() {
        let (mut marks, mut now) = (InboxMarks::default(), DateTime::UNIX_EPOCH);
        let mut news = |rows: &[ThreadSummary], times: &[i64]| {
            now += TimeDelta::minutes(1);
            let (due, thread) = (marks.look(rows, now), thread(times));
            due.iter().for_each(|(id, _)| marks.tell(id, Some(&thread), now));
            Vec::from_iter(due.iter().map(|(_, mark)| mark.news(&thread).len()))
        };
        assert_eq!(news(&[row("1", 10, "a"), row("2", 20, "a")], &[]), [0; 0]);
        assert_eq!(news(&[row("1", 30, "b")], &[5, 10, 25, 30]), [2]);
        assert_eq!(news(&[row("1", 30, "c")], &[5, 10, 25, 30, 30]), [1], "within one second");
        assert_eq!(
            news(&[row("1", 30, "c"), row("3", 4, "a")], &[4]),
            [0; 0],
            "an old thread comes into view"
        );
        assert_eq!(news(&[row("4", 40, "a")], &[3, 40]), [1], "an old thread is written to");
        assert_eq!(news(&[row("4", 50, "b")], &[3, 40]), [0], "the thread lags");
        assert_eq!(news(&[row("4", 50, "b")], &[3, 40, 50]), [1]);
    }

    #[test]
    fn a_thread_stays_due_out_of_view_and_waits_longer_after_each_failure() {
        let (mut marks, minute) = (InboxMarks::default(), |n| DateTime::UNIX_EPOCH + TimeDelta::minutes(n));
        marks.look(&[row("1", 10, "a")], minute(0));
        assert_eq!(marks.look(&[row("1", 30, "b"), row("2", 20, "a")], minute(0)).len(), 2);
        marks.tell(&"1".parse().unwrap(), Some(&thread(&[10, 30])), minute(0));
        let is_tried = |n: &i64| {
            let due = marks.look(&[row("1", 30, "b")], minute(*n));
            due.iter().for_each(|(id, _)| marks.tell(id, None, minute(*n)));
            due.iter().any(|(id, mark)| id.as_str() == "2" && mark.news(&thread(&[5, 20])).len() == 1)
        };
        assert_eq!(Vec::from_iter((0..9).filter(is_tried)), [0, 1, 3, 7]);
    }
}
